//! Attention over a body's chunks, guided by a headline.

use tch::{Kind, Tensor};

use super::{Backend, Pass, max_by_group};
use crate::config::Energy;
use crate::kernel::attention::Attention;
use crate::kernel::{floats, floats_mut};
use crate::text::Ragged;

impl Pass {
    /// For each pair of a headline and a body, `Σ a_i (query · state_i)`, where `a` is the softmax over the body's
    /// chunks of `v · tanh(key_i + query_key)`, or of `key_i · query_key`. `inputs` are the states, keys, queries,
    /// query keys and `v`.
    pub fn attend(&mut self, energy: Energy, inputs: [&Tensor; 5], bodies: &Ragged, pairs: &[[u32; 2]]) -> Tensor {
        let Backend::Kernels(isa) = self.backend else {
            return in_libtorch(self.backend, energy, inputs, bodies, pairs);
        };
        let (inputs, mut logits) = (inputs.map(Tensor::contiguous), self.backend.empty(pairs.len(), 1).view(-1));
        let kernel = Attention { isa, inputs: inputs.each_ref().map(floats), energy, bodies, pairs };
        kernel.forward(floats_mut(&mut logits));
        let (bodies, pairs) = (bodies.clone(), pairs.to_vec());
        self.record(logits, inputs, move |inputs, d_logits, gradients| {
            Attention { isa, inputs, energy, bodies: &bodies, pairs: &pairs }.backward(d_logits, gradients)
        })
    }
}

fn in_libtorch(backend: Backend, energy: Energy, inputs: [&Tensor; 5], bodies: &Ragged, pairs: &[[u32; 2]]) -> Tensor {
    let [states, keys, queries, query_keys, v] = inputs;
    // A row for each chunk of each pair, so that nothing is padded.
    let rows = pairs.iter().enumerate().flat_map(|(pair, &[headline, body])| {
        bodies.row(body as usize).iter().map(move |&chunk| [pair, headline as usize, chunk as usize])
    });
    let [pair, headline, chunk] = [0, 1, 2].map(|column| backend.indices(rows.clone().map(|row| row[column])));
    let (keys, query_keys) = (keys.index_select(0, &chunk), query_keys.index_select(0, &headline));
    let energies = match energy {
        Energy::Additive => (keys + query_keys).tanh().mv(v),
        Energy::Dot => (keys * query_keys).sum_dim_intlist(1, false, None),
    };
    let matches = (queries.index_select(0, &headline) * states.index_select(0, &chunk)).sum_dim_intlist(1, false, None);
    let weights = (&energies - max_by_group(&energies.detach(), &pair, pairs.len()).index_select(0, &pair)).exp();
    let zeros = Tensor::zeros([pairs.len() as i64], (Kind::Float, backend.device()));
    zeros.index_add(0, &pair, &(&weights * matches)) / zeros.index_add(0, &pair, &weights)
}
