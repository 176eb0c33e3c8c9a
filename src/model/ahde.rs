//! The attentive hierarchical dual encoder: equations 3 to 5 of Yoon et al. (2019).
//!
//! Headline and body share both GRUs. The headline is a text of one chunk.

use anyhow::Result;
use tch::Tensor;

use super::neural::Network;
use super::tokens::Tokens;
use crate::config::{ModelConfig, Start};
use crate::nn::{Builder, Gru, Pass, Reading, init};
use crate::text::Ragged;

pub struct Ahde {
    words: Gru,
    forward: Gru,
    backward: Gru,
    /// The paper's `W^B`, `W^H`, `v`, `M` (transposed) and `b`.
    body_key: Tensor,
    headline_key: Tensor,
    energy: Tensor,
    bilinear: Tensor,
    bias: Tensor,
}

impl Ahde {
    pub fn new(builder: &mut Builder, config: &ModelConfig) -> Result<Self> {
        let &ModelConfig { embedding, word_hidden, paragraph_hidden, start, .. } = config;
        let (matching, width) = (start == Start::Matching, 2 * paragraph_hidden);
        let bound = (width as f64).sqrt().recip();
        let words = Gru::new(builder, "words", embedding, word_hidden, matching.then_some([1.0, 5.0]))?;
        let mut upper = |name| Gru::new(builder, name, word_hidden, paragraph_hidden, matching.then_some([-1.0, 1.0]));
        let (forward, backward) = (upper("chunks.forward")?, upper("chunks.backward")?);
        let mut uniform = |name, shape: &[usize]| builder.dense(name, shape, |rng| init::uniform(rng, shape, bound));
        Ok(Self {
            words,
            forward,
            backward,
            body_key: uniform("attention.body", &[width, width])?,
            headline_key: uniform("attention.headline", &[width, width])?,
            energy: uniform("attention.energy", &[width])?,
            bilinear: builder.dense("match.bilinear", &[width, width], |rng| match start {
                Start::Matching => -Tensor::eye(width as i64, tch::kind::FLOAT_CPU),
                Start::Random => init::uniform(rng, &[width, width], bound),
            })?,
            bias: builder.dense("match.bias", &[1], |_| init::zeros(&[1]))?,
        })
    }
}

impl Network for Ahde {
    fn logits(&self, pass: &mut Pass, words: &Tensor, tokens: &Tokens) -> Tensor {
        // Equation 3: h_p is [chunks, word_hidden], and u_p is [chunks, 2 paragraph_hidden].
        let chunks = self.words.read(pass, words, &tokens.chunks, Reading::Last);
        let forward = self.forward.read(pass, &chunks, &tokens.texts, Reading::Forward);
        let backward = self.backward.read(pass, &chunks, &tokens.texts, Reading::Backward);
        let states = Tensor::cat(&[forward, backward], 1);
        let headlines = states.narrow(0, 0, tokens.headlines as i64);

        // Equations 4 and 5.
        let (keys, query_keys) = (pass.linear(&states, &self.body_key), pass.linear(&headlines, &self.headline_key));
        let queries = pass.linear(&headlines, &self.bilinear);
        let bodies = Ragged::from_iter(tokens.texts.rows().skip(tokens.headlines).map(|body| body.iter().copied()));
        pass.attend([&states, &keys, &queries, &query_keys, &self.energy], &bodies, tokens.pairs) + &self.bias
    }
}
