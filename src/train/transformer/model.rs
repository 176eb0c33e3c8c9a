//! The fine-tuned transformer as it is trained, and its loss.

use anyhow::Result;
use tch::{Reduction, Tensor};

use crate::config::TransformerConfig;
use crate::dataset::{Batch, Pairs};
use crate::encoder::transformer::{AdaptedLayers, Keep};
use crate::model::Matcher;
use crate::model::transformer::{Features, Head, PairTexts};
use crate::nn::{Builder, Pass, SharedWeights, StepOutput};
use crate::system::random::Rng;
use crate::train::lora::{Encoded, Lora};

/// The pairs whose states are held at a time when they are only scored.
const SCORED_AT_A_TIME: usize = 256;

/// One thread's handles to the trained weights.
pub struct Network {
    layers: AdaptedLayers,
    pub head: Head,
}

impl Network {
    pub fn new(lora: &Lora, mut builder: Builder) -> Result<Self> {
        let layers = lora.top.adapted_layers(&mut builder)?;
        Ok(Self { layers, head: Head::new(builder, lora.lower.width())? })
    }

    fn logits(&self, lora: &Lora, pass: &mut Pass, pairs: &[Encoded], dropout: f64) -> Tensor {
        let (states, texts) = lora.inputs(pairs);
        let states = self.layers.run(pass, &states, &texts, dropout, Keep::All);
        let features = Features::new(pass, &states, pairs.iter().map(|encoded| &encoded.pair));
        self.head.logits(pass, &features, dropout)
    }
}

pub struct TransformerModel {
    pub lora: Lora,
    /// The adapters and the head.
    pub weights: SharedWeights,
    pub config: TransformerConfig,
}

impl TransformerModel {
    fn network(&self) -> Result<Network> {
        Network::new(&self.lora, self.weights.builder())
    }

    /// An example of several pairs has the highest of their logits, so only that pair has a gradient.
    fn highest_pairs(&self, batch: &Batch) -> Result<Vec<usize>> {
        let pairs = Vec::from_iter(0..batch.examples.len());
        if pairs.len() == batch.labels.len() {
            return Ok(pairs);
        }
        let logits = self.logits(std::slice::from_ref(&batch.pairs))?;
        let examples = pairs.chunk_by(|&a, &b| batch.examples[a] == batch.examples[b]);
        Ok(examples.filter_map(|own| own.iter().copied().max_by(|&a, &b| logits[a].total_cmp(&logits[b]))).collect())
    }

    /// `rng` is for dropout.
    pub fn gradients(&self, batch: &Batch, rng: Rng) -> Result<StepOutput> {
        let (pairs, texts) = (self.highest_pairs(batch)?, PairTexts::new(&batch.pairs, self.config.tokens));
        let encoded = self.lora.encode(&Vec::from_iter(pairs.iter().map(|&pair| texts.get(pair))))?;
        self.lora.gradients(pairs.len(), rng, |chunk, rng| {
            let (network, pairs, encoded) = (self.network()?, &pairs[chunk.clone()], &encoded[chunk]);
            let mut pass = Pass::training(&network.head.weights, rng);
            let logits = network.logits(&self.lora, &mut pass, encoded, self.config.dropout);
            let [labels, weights] = [&batch.labels, &batch.weights].map(|values| {
                pass.backend.tensor(&Vec::from_iter(pairs.iter().map(|&pair| values[batch.examples[pair]])))
            });
            let loss = logits.binary_cross_entropy_with_logits(&labels, Some(&weights), None, Reduction::Sum);
            Ok(pass.finish(&loss, encoded.iter().map(|encoded| encoded.pair.ids.len()).sum()))
        })
    }
}

impl Matcher for TransformerModel {
    fn logits(&self, batches: &[Pairs]) -> Result<Vec<f32>> {
        let mut logits = Vec::new();
        for pairs in batches {
            for texts in PairTexts::new(pairs, self.config.tokens).all().chunks(SCORED_AT_A_TIME) {
                logits.extend(self.lora.score(&self.lora.encode(texts)?, |chunk| {
                    Ok(self.network()?.logits(&self.lora, &mut Pass::scoring(self.weights.backend), chunk, 0.0))
                })?);
            }
        }
        Ok(logits)
    }
}
