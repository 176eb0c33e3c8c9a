//! What the neural models share: a tokenizer and an embedding table in front of a network, and the loss behind it.

use anyhow::{Result, bail};
use tch::{Reduction, Tensor};

use super::ahde::Ahde;
use super::cde::Cde;
use super::hre::Hre;
use super::rde::Rde;
use super::tokens::Tokens;
use super::{Architecture, Lesson, Matcher};
use crate::config::{Config, ModelConfig};
use crate::dataset::{Batch, Pairs};
use crate::nn::{Builder, Pass, Weights, max_by_group, to_vec};
use crate::system::random::Rng;
use crate::text::Tokenizer;

pub(super) trait Network {
    /// A logit for each pair. `words` holds the embedding of each distinct token.
    fn logits(&self, pass: &mut Pass, words: &Tensor, tokens: &Tokens) -> Tensor;
}

pub struct Neural {
    tokenizer: Tokenizer,
    network: Box<dyn Network>,
    pub weights: Weights,
    pub(super) config: ModelConfig,
    body_tokens: usize,
}

impl Neural {
    pub fn new(
        architecture: Architecture,
        config: &Config,
        tokenizer: Tokenizer,
        mut builder: Builder,
    ) -> Result<Self> {
        let network: Box<dyn Network> = match architecture {
            Architecture::Cde => Box::new(Cde::new(&mut builder, &config.model)?),
            Architecture::Rde => Box::new(Rde::new(&mut builder, &config.model)?),
            Architecture::Ahde => Box::new(Ahde::new(&mut builder, &config.model)?),
            Architecture::Hre => Box::new(Hre::new(&mut builder, &config.model)?),
            _ => bail!("{architecture:?} is no dual encoder"),
        };
        let weights = builder.finish(tokenizer.len(), config.model.embedding)?;
        Ok(Self { tokenizer, network, weights, config: config.model.clone(), body_tokens: config.train.body_tokens })
    }

    fn forward(&self, pass: &mut Pass, pairs: &Pairs, body_tokens: usize) -> (Tensor, usize) {
        let tokens = Tokens::new(&self.tokenizer, pairs, &self.config, body_tokens);
        let words = pass.embed(&self.weights.embedding, tokens.ids.clone(), self.config.dropout);
        (self.network.logits(pass, &words, &tokens), tokens.chunks.values().len())
    }

    pub fn learn(&self, batch: &Batch, rng: Rng) -> Lesson {
        let mut pass = Pass::training(&self.weights, rng);
        let (mut logits, tokens) = self.forward(&mut pass, &batch.pairs, self.body_tokens);
        if batch.labels.len() < batch.examples.len() {
            logits = max_by_group(&logits, &pass.backend.indices(batch.examples.iter().copied()), batch.labels.len());
        }
        let [labels, weights] = [&batch.labels, &batch.weights].map(|values| pass.backend.tensor(values));
        let loss = logits.binary_cross_entropy_with_logits(&labels, Some(&weights), None, Reduction::Sum);
        Lesson { gradients: pass.backward(&loss), loss: loss.double_value(&[]), tokens }
    }
}

impl Matcher for Neural {
    fn logits(&self, pairs: &Pairs) -> Vec<f32> {
        if pairs.pairs.is_empty() {
            return Vec::new();
        }
        to_vec(&self.forward(&mut Pass::scoring(self.weights.backend), pairs, usize::MAX).0)
    }
}
