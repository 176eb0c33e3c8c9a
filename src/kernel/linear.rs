//! `y = x wᵀ` and its gradients, over all threads. `x` is [rows, inputs] and `w` [outputs, inputs].

use rayon::prelude::*;

use super::isa::Isa;
use super::matmul::{Matrix, Packed, add_outer_products};

/// Rows in one thread's turn.
const ROWS: usize = 64;

fn multiply(x: &[f32], inputs: usize, w: &Packed, y: &mut [f32], outputs: usize) {
    let blocks = x.par_chunks(ROWS * inputs).zip(y.par_chunks_mut(ROWS * outputs));
    blocks.for_each(|(x, y)| w.multiply(Matrix::new(x, inputs), y, outputs, false));
}

pub fn forward(isa: Isa, x: &[f32], w: &[f32], inputs: usize, y: &mut [f32]) {
    multiply(x, inputs, &Packed::transposed(isa, Matrix::new(w, inputs)), y, w.len() / inputs);
}

pub fn backward(isa: Isa, x: &[f32], w: &[f32], inputs: usize, dy: &[f32], dx: &mut [f32], dw: &mut [f32]) {
    /// Rows of `dw` in one thread's turn. Each turn packs `x` again.
    const OUTPUTS: usize = 192;
    let (x, outputs) = (Matrix::new(x, inputs), w.len() / inputs);
    let weights = |(block, dw): (usize, &mut [f32])| {
        dw.fill(0.0);
        add_outer_products(isa, Matrix::strided(&dy[block * OUTPUTS..], x.rows, dw.len() / inputs, outputs), x, dw);
    };
    rayon::join(
        || dw.par_chunks_mut(OUTPUTS * inputs).enumerate().for_each(weights),
        || multiply(dy, outputs, &Packed::new(isa, Matrix::new(w, inputs)), dx, inputs),
    );
}
