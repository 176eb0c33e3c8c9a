//! The attentive hierarchical dual encoder: equations 3 to 5 of Yoon et al. (2019).
//!
//! Headline and body share both GRUs. The headline is a text of one chunk.

use anyhow::Result;
use tch::Tensor;

use super::bilinear::Bilinear;
use super::contrast::{Contrast, OVER_CHUNKS};
use super::neural::Network;
use super::tokens::Tokens;
use crate::config::{Energy, ModelConfig, Start};
use crate::nn::{AttentionEnergy, Builder, Gru, Pass, Reading, init};
use crate::text::Ragged;

pub struct Ahde {
    words: Gru,
    forward: Gru,
    backward: Gru,
    /// The paper's `W^B`, `W^H` and `v`. Dot-product attention has none of them.
    attention: Option<[Tensor; 3]>,
    bilinear: Bilinear,
}

impl Ahde {
    pub fn new(builder: &mut Builder, config: &ModelConfig) -> Result<Self> {
        let &ModelConfig { embedding, word_hidden, paragraph_hidden, start, .. } = config;
        let (matching, width) = (start != Start::Random, 2 * paragraph_hidden);
        let words = Gru::new(builder, "words", embedding, word_hidden, matching.then_some(config.memory))?;
        let contrast = Contrast::new(config, &OVER_CHUNKS, word_hidden, paragraph_hidden);
        let mut upper = |name| match &contrast {
            Some(start) => start.gru(builder, name),
            None => Gru::new(builder, name, word_hidden, paragraph_hidden, matching.then_some([-1.0, 1.0])),
        };
        let (forward, backward) = (upper("chunks.forward")?, upper("chunks.backward")?);
        let bound = (width as f64).sqrt().recip();
        let mut uniform = |name, shape: &[usize]| builder.dense(name, shape, |rng| init::uniform(rng, shape, bound));
        let attention = match config.attention {
            Energy::Dot => None,
            Energy::Additive => Some([
                uniform("attention.body", &[width, width])?,
                uniform("attention.headline", &[width, width])?,
                uniform("attention.energy", &[width])?,
            ]),
        };
        let bilinear = match contrast {
            Some(start) => start.bilinear(builder, config, 2)?,
            None => Bilinear::new(builder, config, width)?,
        };
        Ok(Self { words, forward, backward, attention, bilinear })
    }
}

impl Network for Ahde {
    fn logits(&self, pass: &mut Pass, words: &Tensor, tokens: &Tokens) -> Tensor {
        // Equation 3: h_p is [chunks, word_hidden], and u_p is [chunks, 2 paragraph_hidden].
        let chunks = self.words.read(pass, words, &tokens.chunks, Reading::Last);
        let forward = self.forward.read(pass, &chunks, &tokens.texts, Reading::Forward);
        let backward = self.backward.read(pass, &chunks, &tokens.texts, Reading::Backward);
        let states = self.bilinear.scaled(Tensor::cat(&[forward, backward], 1));
        let headlines = states.narrow(0, 0, tokens.headlines as i64);

        // Equations 4 and 5.
        let queries = self.bilinear.queries(pass, &headlines);
        let bodies = Ragged::from_iter(tokens.texts.rows().skip(tokens.headlines).map(|body| body.iter().copied()));
        let logits = match &self.attention {
            Some([body_key, headline_key, v]) => {
                let (keys, query_keys) = (pass.linear(&states, body_key), pass.linear(&headlines, headline_key));
                let energy = AttentionEnergy::Additive { keys: &keys, query_keys: &query_keys, v };
                pass.attend(&states, &queries, energy, &bodies, &tokens.pairs)
            }
            None => {
                let energy = AttentionEnergy::Dot { keys: &states, query_keys: &headlines };
                pass.attend(&states, &queries, energy, &bodies, &tokens.pairs)
            }
        };
        logits + &self.bilinear.bias
    }
}
