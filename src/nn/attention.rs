//! Attention over a body's chunks, guided by a headline.

use tch::{Kind, Tensor};

use super::{Backend, Pass};
use crate::kernel::attention::Attention;
use crate::kernel::{floats, floats_mut};
use crate::text::Ragged;

impl Pass {
    /// For each pair of a headline and a body, `Σ a_i (query · state_i)`, where `a` is the softmax over the body's
    /// chunks of `v · tanh(key_i + query_key)`. `inputs` are the states, keys, queries, query keys and `v`.
    pub fn attend(&mut self, inputs: [&Tensor; 5], bodies: &Ragged, pairs: &[[u32; 2]]) -> Tensor {
        let Backend::Kernels(isa) = self.backend else { return in_libtorch(self.backend, inputs, bodies, pairs) };
        let (inputs, mut logits) = (inputs.map(Tensor::contiguous), self.backend.empty(pairs.len(), 1).view(-1));
        Attention { isa, inputs: inputs.each_ref().map(floats), bodies, pairs }.forward(floats_mut(&mut logits));
        let (bodies, pairs) = (bodies.clone(), pairs.to_vec());
        self.record(logits, inputs, move |inputs, d_logits, gradients| {
            Attention { isa, inputs, bodies: &bodies, pairs: &pairs }.backward(d_logits, gradients)
        })
    }
}

fn in_libtorch(backend: Backend, inputs: [&Tensor; 5], bodies: &Ragged, pairs: &[[u32; 2]]) -> Tensor {
    let [states, keys, queries, query_keys, v] = inputs;
    // A row for each chunk of each pair, so that nothing is padded.
    let rows = pairs.iter().enumerate().flat_map(|(pair, &[headline, body])| {
        bodies.row(body as usize).iter().map(move |&chunk| [pair, headline as usize, chunk as usize])
    });
    let [pair, headline, chunk] = [0, 1, 2].map(|column| backend.indices(rows.clone().map(|row| row[column])));
    let energies = (keys.index_select(0, &chunk) + query_keys.index_select(0, &headline)).tanh().mv(v);
    let matches = (queries.index_select(0, &headline) * states.index_select(0, &chunk)).sum_dim_intlist(1, false, None);
    // An energy is at most the sum of |v|, so in double precision the softmax needs no shift.
    let weights = energies.to_kind(Kind::Double).exp();
    let total = |terms: &Tensor| {
        Tensor::zeros([pairs.len() as i64], (Kind::Double, backend.device())).index_add(0, &pair, terms)
    };
    (total(&(&weights * matches)) / total(&weights)).to_kind(Kind::Float)
}
