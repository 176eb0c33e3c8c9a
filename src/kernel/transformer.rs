//! A transformer's layer, for scoring: its weights are packed once, and a thread takes a few texts through all of it.

use rayon::prelude::*;

use super::buffer::Buffer;
use super::isa::Isa;
use super::linear::Weight;
use super::math::{add, dot, exp, gelu, sum};
use super::matmul::{Matrix, Packed};
use crate::system::batches;

/// Tokens in one thread's turn: enough to repay reading the weights, and few enough to stay in the cache.
const TOKENS: usize = 128;

struct Dense {
    weight: Weight,
    bias: Vec<f32>,
}

pub struct Layer {
    isa: Isa,
    heads: usize,
    epsilon: f32,
    /// Queries, keys and values together; attention's output; and the two of the feed-forward network.
    dense: [Dense; 4],
    /// A weight and a bias after attention, and after that network.
    norms: [[Vec<f32>; 2]; 2],
}

impl Layer {
    /// `parts` are the weights and biases of query, key, value, output, its norm, two dense layers and their norm.
    pub fn new(isa: Isa, parts: [[&[f32]; 2]; 8], heads: usize, epsilon: f32) -> Self {
        let dense = |parts: &[[&[f32]; 2]]| {
            let [weight, bias] = [0, 1].map(|at| Vec::from_iter(parts.iter().map(|part| part[at])).concat());
            Dense { weight: Weight::new(isa, Matrix::new(&weight, weight.len() / bias.len())), bias }
        };
        let (dense, norms) =
            ([0..3, 3..4, 5..6, 6..7].map(|span| dense(&parts[span])), [4, 7].map(|at| parts[at].map(Vec::from)));
        Self { isa, heads, epsilon, dense, norms }
    }

    fn width(&self) -> usize {
        self.norms[0][0].len()
    }

    /// The states of texts of these lengths lie end to end.
    pub fn forward(&self, mut states: &[f32], lengths: &[usize], mut out: &mut [f32]) {
        let turns = Vec::from_iter(batches(lengths, TOKENS, |&length| length).map(|lengths| {
            let size = ..lengths.iter().sum::<usize>() * self.width();
            (lengths, states.split_off(size).zip(out.split_off_mut(size)).expect("a row for each token"))
        }));
        turns.into_par_iter().with_max_len(1).for_each(|(lengths, (states, out))| self.turn(states, lengths, out));
    }

    fn turn(&self, states: &[f32], lengths: &[usize], out: &mut [f32]) {
        let ([projection, output, up, down], width) = (&self.dense, self.width());
        let rows = states.len() / width;
        let (mut wide, mut narrow) = (Buffer::new(rows * up.bias.len().max(3 * width)), Buffer::new(2 * rows * width));
        let (attended, middle) = narrow.split_at_mut(rows * width);
        self.apply(
            projection,
            states,
            &mut wide,
            #[inline(always)]
            |_, _| {},
        );
        let mut first = 0;
        for &length in lengths {
            self.attend(&wide[first * 3 * width..][..length * 3 * width], &mut attended[first * width..]);
            first += length;
        }
        self.apply(
            output,
            attended,
            middle,
            #[inline(always)]
            |at, row| self.norm(0, row, &states[at * width..]),
        );
        self.apply(
            up,
            middle,
            &mut wide,
            #[inline(always)]
            |_, row| {
                for value in row {
                    *value = gelu(*value);
                }
            },
        );
        self.apply(
            down,
            &wide[..rows * up.bias.len()],
            out,
            #[inline(always)]
            |at, row| self.norm(1, row, &middle[at * width..]),
        );
    }

    /// `then` gets each row of the result, with its number.
    #[inline(always)]
    fn apply(&self, dense: &Dense, x: &[f32], y: &mut [f32], then: impl Fn(usize, &mut [f32])) {
        let (x, outputs) = (Matrix::new(x, dense.weight.inputs()), dense.bias.len());
        dense.weight.multiply(x, y, outputs);
        self.isa.vectorise(
            #[inline(always)]
            || {
                for (at, row) in y.chunks_exact_mut(outputs).take(x.rows).enumerate() {
                    add(row, &dense.bias);
                    then(at, row);
                }
            },
        );
    }

    #[inline(always)]
    fn norm(&self, which: usize, row: &mut [f32], residual: &[f32]) {
        add(row, residual);
        let ([weight, bias], mean) = (&self.norms[which], sum(row) / row.len() as f32);
        for value in row.iter_mut() {
            *value -= mean;
        }
        let scale = (dot(row, row) / row.len() as f32 + self.epsilon).sqrt().recip();
        for ((value, weight), bias) in row.iter_mut().zip(weight).zip(bias) {
            *value = *value * scale * weight + bias;
        }
    }

    /// For one text, whose rows each hold a query, a key and a value.
    fn attend(&self, projected: &[f32], out: &mut [f32]) {
        let (width, size) = (self.width(), self.width() / self.heads);
        let (length, scale) = (projected.len() / (3 * width), (size as f32).sqrt().recip());
        // Padded to whole vectors with scores that get no weight.
        let stride = length.next_multiple_of(16);
        let mut scores = vec![0.0; length * stride];
        for head in (0..width).step_by(size) {
            let [queries, keys, values] =
                [0, 1, 2].map(|part| Matrix::strided(&projected[part * width + head..], length, size, 3 * width));
            Packed::transposed(self.isa, keys).multiply(queries, &mut scores, stride, false);
            self.isa.vectorise(
                #[inline(always)]
                || {
                    for row in scores.chunks_exact_mut(stride) {
                        row[length..].fill(-1e30);
                        softmax(row, scale);
                    }
                },
            );
            Packed::new(self.isa, values).multiply(
                Matrix::strided(&scores, length, length, stride),
                &mut out[head..],
                width,
                false,
            );
        }
    }
}

#[inline(always)]
fn softmax(row: &mut [f32], scale: f32) {
    let mut lanes = [f32::MIN; 16];
    for block in row.as_chunks::<16>().0 {
        for (highest, &value) in lanes.iter_mut().zip(block) {
            *highest = if value > *highest { value } else { *highest };
        }
    }
    let highest = lanes.into_iter().fold(f32::MIN, f32::max);
    for value in row.iter_mut() {
        *value = exp((*value - highest) * scale);
    }
    let share = sum(row).recip();
    for value in row {
        *value *= share;
    }
}
