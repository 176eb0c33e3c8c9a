//! The hierarchical recurrent encoder of Yoon et al. (2019): a chunk is the mean of its words, and a bidirectional
//! GRU reads the chunks. The headline is a text of one chunk, and there is no attention.

use anyhow::Result;
use tch::Tensor;

use super::bilinear::Bilinear;
use super::contrast::{Contrast, OVER_CHUNKS};
use super::neural::Network;
use super::tokens::Tokens;
use crate::config::{ModelConfig, Start};
use crate::nn::{Builder, Gru, Pass, Reading};

pub struct Hre {
    forward: Gru,
    backward: Gru,
    bilinear: Bilinear,
}

impl Hre {
    pub fn new(builder: &mut Builder, config: &ModelConfig) -> Result<Self> {
        if let Some(start) = Contrast::new(config, &OVER_CHUNKS, config.embedding, config.paragraph_hidden) {
            let (forward, backward) = (start.gru(builder, "chunks.forward")?, start.gru(builder, "chunks.backward")?);
            return Ok(Self { forward, backward, bilinear: start.bilinear(builder, config, 2)? });
        }
        let memory = (config.start != Start::Random).then_some([0.0, 2.0]);
        let mut gru = |name| Gru::new(builder, name, config.embedding, config.paragraph_hidden, memory);
        let (forward, backward) = (gru("chunks.forward")?, gru("chunks.backward")?);
        Ok(Self { forward, backward, bilinear: Bilinear::new(builder, config, 2 * config.paragraph_hidden)? })
    }
}

impl Network for Hre {
    fn logits(&self, pass: &mut Pass, words: &Tensor, tokens: &Tokens) -> Tensor {
        let lengths = pass.backend.tensor(&Vec::from_iter(tokens.chunks.rows().map(|chunk| chunk.len() as f32)));
        let means = pass.sum_bags(words, &tokens.chunks) / lengths.unsqueeze(1);
        let reversed = tokens.texts.rows().map(|chunks| chunks.iter().rev().copied()).collect();
        let forward = self.forward.read(pass, &means, &tokens.texts, Reading::Last);
        let backward = self.backward.read(pass, &means, &reversed, Reading::Last);
        self.bilinear.logits(pass, Tensor::cat(&[forward, backward], 1), tokens)
    }
}
