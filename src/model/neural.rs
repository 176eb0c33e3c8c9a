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
use crate::system::ahead;
use crate::system::random::Rng;
use crate::text::Tokenizer;

pub(super) trait Network {
    /// A logit for each pair. `words` holds the embedding of each distinct token.
    fn logits(&self, pass: &mut Pass, words: &Tensor, tokens: &Tokens) -> Tensor;
}

/// The part of a model that turns text into ids, which other threads can do ahead of the network.
pub struct Reader {
    tokenizer: Tokenizer,
    pub(super) config: ModelConfig,
    body_tokens: usize,
}

impl Reader {
    /// For training, which cuts long bodies.
    pub fn read(&self, batch: &Batch) -> Tokens {
        Tokens::new(&self.tokenizer, &batch.pairs, &self.config, self.body_tokens)
    }
}

pub struct Neural {
    pub reader: Reader,
    network: Box<dyn Network>,
    pub weights: Weights,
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
        let reader = Reader { tokenizer, config: config.model.clone(), body_tokens: config.train.body_tokens };
        Ok(Self { reader, network, weights })
    }

    fn forward(&self, pass: &mut Pass, tokens: &Tokens) -> Tensor {
        let words = pass.embed(&self.weights.embedding, tokens.ids.clone(), self.reader.config.dropout);
        self.network.logits(pass, &words, tokens)
    }

    /// `tokens` are those that the reader made of `batch`.
    pub fn learn(&self, batch: &Batch, tokens: &Tokens, rng: Rng) -> Lesson {
        let mut pass = Pass::training(&self.weights, rng);
        let mut logits = self.forward(&mut pass, tokens);
        if batch.labels.len() < batch.examples.len() {
            logits = max_by_group(&logits, &pass.backend.indices(batch.examples.iter().copied()), batch.labels.len());
        }
        let [labels, weights] = [&batch.labels, &batch.weights].map(|values| pass.backend.tensor(values));
        let loss = logits.binary_cross_entropy_with_logits(&labels, Some(&weights), None, Reduction::Sum);
        Lesson { gradients: pass.backward(&loss), loss: loss.detach(), tokens: tokens.chunks.values().len() }
    }
}

impl Matcher for Neural {
    fn logits(&self, batches: &[Pairs]) -> Vec<f32> {
        let Reader { tokenizer, config, .. } = &self.reader;
        let read = |pairs: &Pairs| Tokens::new(tokenizer, pairs, config, usize::MAX);
        let logits = ahead(batches, read, |tokens| self.forward(&mut Pass::scoring(self.weights.backend), &tokens));
        // Only now is a GPU waited for.
        logits.iter().flat_map(to_vec).collect()
    }
}
