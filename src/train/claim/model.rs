//! The claim model as it is trained, and its loss.

use anyhow::Result;
use tch::{Kind, Tensor};

use crate::claim::{CLASSES, TrainingPair, Verdict, Verifier, verdict};
use crate::encoder::transformer::TopLayers;
use crate::nn::{Pass, SharedWeights, StepOutput};
use crate::system::random::Rng;
use crate::train::lora::{Encoded, Lora};

/// The weight in the loss of naming the fault, where that of finding one is 1.
const FAULT_WEIGHT: f64 = 0.3;

pub struct ClaimModel {
    pub lora: Lora,
    /// The adapters and the output layer.
    pub weights: SharedWeights,
    pub dropout: f64,
}

impl ClaimModel {
    fn network(&self) -> Result<TopLayers> {
        self.lora.top.network(self.weights.builder(), CLASSES.len())
    }

    fn logits(&self, network: &TopLayers, pass: &mut Pass, pairs: &[Encoded]) -> Tensor {
        let (states, texts) = self.lora.inputs(pairs);
        network.logits(pass, &states, &texts, self.dropout)
    }

    /// The mean loss of `pairs` and its gradients.
    pub fn gradients(&self, pairs: &[&TrainingPair], rng: Rng) -> Result<StepOutput> {
        let encoded = self.lora.encode(&Vec::from_iter(pairs.iter().map(|pair| [&*pair.premise, &pair.claim])))?;
        let share = 1.0 / pairs.len() as f64;
        self.lora.gradients(pairs.len(), rng, |chunk, rng| {
            let (network, pairs, encoded) = (self.network()?, &pairs[chunk.clone()], &encoded[chunk]);
            let mut pass = Pass::training(&network.weights, rng);
            let log_probabilities = self.logits(&network, &mut pass, encoded).log_softmax(1, Kind::Float);
            let loss = |allows: fn(&TrainingPair, usize) -> bool| {
                let mask = pairs
                    .iter()
                    .flat_map(|pair| (0..CLASSES.len()).map(move |class| if allows(pair, class) { 0.0 } else { -1e4 }));
                -(&log_probabilities + pass.backend.tensor(&Vec::from_iter(mask)).view_as(&log_probabilities))
                    .logsumexp(1, false)
                    .sum(None)
            };
            let (found, named) =
                (loss(|pair, class| pair.classes[0] == (class == 0)), loss(|pair, class| pair.classes[class]));
            let loss = (found * (1.0 - FAULT_WEIGHT) + named * FAULT_WEIGHT) * share;
            Ok(pass.finish(&loss, encoded.iter().map(|encoded| encoded.pair.ids.len()).sum()))
        })
    }
}

impl Verifier for ClaimModel {
    fn verify(&self, pairs: &[[&str; 2]]) -> Result<Vec<Verdict>> {
        let logits = self.lora.score(&self.lora.encode(pairs)?, |chunk| {
            Ok(self.logits(&self.network()?, &mut Pass::scoring(self.weights.backend), chunk))
        })?;
        Ok(logits.chunks(CLASSES.len()).map(verdict).collect())
    }
}
