//! A matrix product.

use tch::Tensor;

use super::{Backend, Pass};
use crate::kernel::{floats, floats_mut, linear};

impl Pass {
    /// `x wᵀ`: [rows, inputs] and [outputs, inputs] give [rows, outputs].
    pub fn linear(&mut self, x: &Tensor, w: &Tensor) -> Tensor {
        let Backend::Kernels(isa) = self.backend else { return x.matmul(&w.tr()) };
        let (x, w) = (x.contiguous(), w.contiguous());
        let (inputs, mut y) = (x.size()[1] as usize, self.backend.empty(x.size()[0] as usize, w.size()[0] as usize));
        linear::forward(isa, floats(&x), floats(&w), inputs, floats_mut(&mut y));
        self.record(y, [x, w], move |[x, w], dy, [dx, dw]| linear::backward(isa, x, w, inputs, dy, dx, dw))
    }
}
