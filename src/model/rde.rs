//! The recurrent dual encoder: equation 1 of Yoon et al. (2019). Headline and body share one GRU.

use anyhow::Result;
use tch::Tensor;

use super::bilinear::Bilinear;
use super::contrast::{Contrast, OVER_WORDS};
use super::neural::Network;
use super::tokens::Tokens;
use crate::config::{ModelConfig, Start};
use crate::nn::{Builder, Gru, Pass, Reading};

pub struct Rde {
    words: Gru,
    bilinear: Bilinear,
}

impl Rde {
    pub fn new(builder: &mut Builder, config: &ModelConfig) -> Result<Self> {
        if let Some(start) = Contrast::new(config, &OVER_WORDS, config.embedding, config.word_hidden) {
            return Ok(Self { words: start.gru(builder, "words")?, bilinear: start.bilinear(builder, config, 1)? });
        }
        let memory = (config.start != Start::Random).then_some(config.memory);
        let words = Gru::new(builder, "words", config.embedding, config.word_hidden, memory)?;
        Ok(Self { words, bilinear: Bilinear::new(builder, config, config.word_hidden)? })
    }
}

impl Network for Rde {
    fn logits(&self, pass: &mut Pass, words: &Tensor, tokens: &Tokens) -> Tensor {
        let last_states = self.words.read(pass, words, &tokens.sequences(), Reading::Last);
        self.bilinear.logits(pass, last_states, tokens)
    }
}
