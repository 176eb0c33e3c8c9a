//! Arithmetic on single vectors, for code outside the kernels whose inner loop it is.

use super::isa::Isa;
use super::math;

#[derive(Clone, Copy)]
pub struct Vectors(pub Isa);

impl Vectors {
    pub fn dot(self, a: &[f32], b: &[f32]) -> f32 {
        self.0.vectorise(
            #[inline(always)]
            || math::dot(a, b),
        )
    }

    pub fn add_scaled(self, sum: &mut [f32], scale: f32, values: &[f32]) {
        self.0.vectorise(
            #[inline(always)]
            || math::add_scaled(sum, scale, values),
        )
    }
}
