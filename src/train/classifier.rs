//! An entailment model as it is tuned to classify pairs of texts: the claim checker, or the stance model. `[claim]` has
//! the settings of both.

use std::marker::PhantomData;
use std::sync::Arc;

use anyhow::Result;
use tch::{Kind, Tensor};

use super::lora::{Encoded, Lora, STATES};
use super::trainer::Trainable;
use super::{Checkpoint, Session};
use crate::claim::first_output_layer;
use crate::config::TrainConfig;
use crate::encoder::transformer::TopLayers;
use crate::nn::tensors::Stored;
use crate::nn::{Backend, Builder, Pass, SharedWeights, StepOutput, Weights};
use crate::optim::learning_rate;
use crate::system::random::{Rng, rng};

/// The claim checker and the stance model both have four classes. The first starts as entailment, the second as
/// contradiction, and the other two between contradiction and neutral.
const CLASSES: usize = 4;

/// Two texts, and what is known of their class.
pub trait LabelledPair: Send + Sync + Sized {
    fn texts(&self) -> [&str; 2];

    /// The sum of the losses of `pairs`. `log_probabilities` is [pairs, classes].
    fn loss(pairs: &[Self], log_probabilities: &Tensor, backend: Backend) -> Tensor;
}

pub struct PairClassifier {
    lora: Lora,
    /// The adapters and the output layer.
    weights: SharedWeights,
    dropout: f64,
}

impl PairClassifier {
    fn network(&self) -> Result<TopLayers> {
        self.lora.top.network(self.weights.builder(), CLASSES)
    }

    fn logits(&self, network: &TopLayers, pass: &mut Pass, pairs: &[Encoded]) -> Tensor {
        let (states, texts) = self.lora.inputs(pairs);
        network.logits(pass, &states, &texts, self.dropout)
    }

    /// For each pair, a logit for each class.
    pub fn classify(&self, pairs: &[[&str; 2]]) -> Result<Vec<Vec<f32>>> {
        let logits = self.lora.score(&self.lora.encode(pairs)?, |chunk| {
            Ok(self.logits(&self.network()?, &mut Pass::scoring(self.weights.backend), chunk))
        })?;
        Ok(logits.chunks(CLASSES).map(Vec::from).collect())
    }
}

/// The model with the weights that are trained, on pairs of the type `P`.
pub struct Adapters<'a, P> {
    pub model: Arc<PairClassifier>,
    weights: Weights,
    config: &'a TrainConfig,
    pairs: PhantomData<P>,
}

impl<'a, P> Adapters<'a, P> {
    /// With the weights of `checkpoint`; or at the beginning with those of `start`, or else new ones.
    pub fn open(session: &Session<'a>, checkpoint: &Checkpoint, start: Option<&Stored>) -> Result<Self> {
        let Session { run, config, backend, .. } = *session;
        let (source, claim) = (run.claim_source()?, &config.claim);
        let pretrained = source.weights()?;
        let mut lora = Lora::new(&source, &pretrained, claim.layers, claim.rank, backend.with_int8(claim.int8))?;
        let fresh = || match start {
            Some(start) => Ok(Builder::stored(backend, start)),
            None => Ok(Builder::extending(backend, config.seed, &first_output_layer(&source, &pretrained)?)),
        };
        let weights = checkpoint.check(lora.top.network(checkpoint.builder_or(backend, fresh)?, CLASSES))?.weights;
        let cache = if claim.cache.as_os_str().is_empty() { run.folder.join(STATES) } else { claim.cache.clone() };
        lora.keep_states(&source, &cache, claim.cache_gigabytes)?;
        let model = Arc::new(PairClassifier { lora, weights: SharedWeights::of(&weights), dropout: claim.dropout });
        Ok(Self { model, weights, config: &config.train, pairs: PhantomData })
    }
}

impl<P: LabelledPair> Trainable for Adapters<'_, P> {
    type Batch = Vec<P>;

    fn weights(&self) -> &Weights {
        &self.weights
    }

    fn gradients(&self, pairs: &Self::Batch, rng: Rng) -> Result<StepOutput> {
        let (model, share) = (&*self.model, 1.0 / pairs.len() as f64);
        let encoded = model.lora.encode(&Vec::from_iter(pairs.iter().map(P::texts)))?;
        model.lora.gradients(pairs.len(), rng, |chunk, rng| {
            let (network, pairs, encoded) = (model.network()?, &pairs[chunk.clone()], &encoded[chunk]);
            let mut pass = Pass::training(&network.weights, rng);
            let log_probabilities = model.logits(&network, &mut pass, encoded).log_softmax(1, Kind::Float);
            let loss = P::loss(pairs, &log_probabilities, pass.backend) * share;
            Ok(pass.finish(&loss, encoded.iter().map(|encoded| encoded.pair.ids.len()).sum()))
        })
    }

    fn learning_rate(&self, weight: &str, progress: f64) -> f64 {
        learning_rate(self.config, weight, progress)
    }
}

/// Gives the batch of a step. `draw` gives the indices of an epoch's pairs in their order, and `pair` one of those.
pub fn sampler<P>(
    seed: u64,
    steps_an_epoch: usize,
    draw: impl Fn(&mut Rng) -> Vec<usize>,
    pair: impl Fn(usize) -> P,
) -> impl FnMut(u64) -> Vec<P> {
    let mut order = (u64::MAX, Vec::new());
    move |step| {
        let (epoch, at) = (step / steps_an_epoch as u64, step as usize % steps_an_epoch);
        if order.0 != epoch {
            order = (epoch, draw(&mut rng(seed, "order", epoch)));
        }
        let [start, end] = [at, at + 1].map(|at| at * order.1.len() / steps_an_epoch);
        order.1[start..end].iter().map(|&at| pair(at)).collect()
    }
}
