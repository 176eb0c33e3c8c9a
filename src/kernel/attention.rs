//! Equations 4 and 5 of Yoon et al. (2019), fused, for any list of headline and body pairs.
//!
//! With the query `q = Mᵀ u^H`, the logit is `Σ a_i (q · u_i)`, so the pooled body is never built.

use rayon::prelude::*;

use super::buffer::Buffer;
use super::isa::Isa;
use super::math::{add, add_scaled, dot, tanh};
use crate::config::Energy;
use crate::text::Ragged;

/// The backward pass sums this many separate gradients, whatever the number of threads.
const SHARDS: usize = 4;

pub struct Attention<'a> {
    pub isa: Isa,
    /// The states `u_i` and their keys, [chunks, width]; the queries and their keys, [headlines, width]; and `v`.
    pub inputs: [&'a [f32]; 5],
    /// A dot product of the two keys takes no `v`.
    pub energy: Energy,
    /// The chunks of each body.
    pub bodies: &'a Ragged,
    /// A headline and a body.
    pub pairs: &'a [[u32; 2]],
}

/// One pair's values for each chunk.
#[derive(Default)]
struct Scratch {
    /// [chunks, width]
    tanhs: Vec<f32>,
    weights: Vec<f32>,
    matches: Vec<f32>,
}

#[inline(always)]
fn row(values: &[f32], row: u32, width: usize) -> &[f32] {
    &values[row as usize * width..][..width]
}

impl Attention<'_> {
    pub fn forward(&self, logits: &mut [f32]) {
        logits.par_iter_mut().zip(self.pairs).for_each_init(Scratch::default, |scratch, (logit, &pair)| {
            *logit = self.isa.vectorise(
                #[inline(always)]
                || self.logit(pair, scratch),
            );
        });
    }

    /// Fills the gradient of each of the inputs.
    pub fn backward(&self, d_logits: &[f32], mut gradients: [&mut [f32]; 5]) {
        let size = self.pairs.len().div_ceil(SHARDS);
        let shard = |(pairs, d_logits): (&[[u32; 2]], &[f32])| {
            let (mut sums, mut scratch) = (self.inputs.map(|input| Buffer::zeros(input.len())), Scratch::default());
            for (&pair, &d_logit) in pairs.iter().zip(d_logits) {
                self.isa.vectorise(
                    #[inline(always)]
                    || self.add_gradients(pair, d_logit, &mut scratch, sums.each_mut().map(|sum| &mut sum[..])),
                );
            }
            sums
        };
        let shards: Vec<_> = self.pairs.par_chunks(size).zip(d_logits.par_chunks(size)).map(shard).collect();
        gradients.par_iter_mut().enumerate().for_each(|(at, sum)| {
            sum.fill(0.0);
            shards.iter().for_each(|shard| add(sum, &shard[at]));
        });
    }

    #[inline(always)]
    fn logit(&self, [headline, body]: [u32; 2], scratch: &mut Scratch) -> f32 {
        let [states, keys, queries, query_keys, v] = self.inputs;
        let (chunks, width) = (self.bodies.row(body as usize), v.len());
        let Scratch { tanhs, weights, matches } = scratch;
        tanhs.resize(chunks.len() * width, 0.0);
        weights.clear();
        matches.clear();
        for (&chunk, tanhs) in chunks.iter().zip(tanhs.chunks_exact_mut(width)) {
            matches.push(dot(row(queries, headline, width), row(states, chunk, width)));
            let (key, query_key) = (row(keys, chunk, width), row(query_keys, headline, width));
            weights.push(match self.energy {
                // A lone chunk has all the weight, whatever its energy.
                _ if chunks.len() == 1 => 0.0,
                Energy::Dot => dot(key, query_key),
                Energy::Additive => {
                    for ((out, a), b) in tanhs.iter_mut().zip(key).zip(query_key) {
                        *out = tanh(a + b);
                    }
                    dot(tanhs, v)
                }
            });
        }
        let highest = weights.iter().copied().fold(f32::MIN, f32::max);
        weights.iter_mut().for_each(|energy| *energy = (*energy - highest).exp());
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        weights.iter().zip(matches).map(|(weight, value)| weight * *value).sum()
    }

    #[inline(always)]
    fn add_gradients(&self, pair: [u32; 2], d_logit: f32, scratch: &mut Scratch, gradients: [&mut [f32]; 5]) {
        let logit = self.logit(pair, scratch);
        let ([states, keys, queries, query_keys, v], [d_states, d_keys, d_queries, d_query_keys, d_v]) =
            (self.inputs, gradients);
        let (chunks, width) = (self.bodies.row(pair[1] as usize), v.len());
        let headline = pair[0] as usize * width;
        for (at, &chunk) in chunks.iter().enumerate() {
            let (d_match, place) = (d_logit * scratch.weights[at], chunk as usize * width);
            add_scaled(&mut d_states[place..], d_match, row(queries, pair[0], width));
            add_scaled(&mut d_queries[headline..], d_match, row(states, chunk, width));
            let d_energy = d_match * (scratch.matches[at] - logit);
            if self.energy == Energy::Dot {
                add_scaled(&mut d_keys[place..], d_energy, row(query_keys, pair[0], width));
                add_scaled(&mut d_query_keys[headline..], d_energy, row(keys, chunk, width));
            } else if chunks.len() > 1 {
                let tanhs = &mut scratch.tanhs[at * width..][..width];
                add_scaled(d_v, d_energy, tanhs);
                for (value, v) in tanhs.iter_mut().zip(v) {
                    *value = d_energy * v * (1.0 - *value * *value);
                }
                add(&mut d_keys[place..], tanhs);
                add(&mut d_query_keys[headline..], tanhs);
            }
        }
    }
}
