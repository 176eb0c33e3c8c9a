//! A cross-encoder: a transformer that reads two texts together, and a head that classifies the pair.

use anyhow::{Context, Result, ensure};
use tch::Tensor;

use super::bert::{Keep, activation};
use super::config::{BertConfig, Family};
use super::layer::pretrained_linear;
use super::pair_encoder::PairEncoder;
use super::source::{Source, WEIGHTS};
use super::tuning::merge;
use crate::nn::tensors::{Stored, stored};
use crate::nn::{Backend, Builder, Linear, Pass, SharedWeights, to_vec};

/// The head is a hidden layer over the first token's state, an activation, and a layer with a row for each label.
pub struct HeadNames {
    pub hidden: &'static str,
    pub activation: fn(&Tensor) -> Tensor,
    pub output: &'static str,
}

impl HeadNames {
    pub fn of(config: &BertConfig) -> Result<Self> {
        let (hidden, function, output) = match config.family() {
            Family::Bert => ("pooler.dense", "tanh", "classifier"),
            Family::Roberta => ("classifier.dense", "tanh", "classifier.out_proj"),
            Family::DistilBert => ("pre_classifier", "relu", "classifier"),
            Family::Deberta => {
                ("pooler.dense", config.deberta.pooler_hidden_act.as_deref().unwrap_or("gelu"), "classifier")
            }
        };
        Ok(Self { hidden, activation: activation(function)?, output })
    }
}

pub struct CrossEncoder {
    encoder: PairEncoder,
    names: HeadNames,
    labels: usize,
    /// Those of the head.
    weights: SharedWeights,
}

impl CrossEncoder {
    /// `tuned` is what training stored, if it has been tuned.
    pub fn open(source: &Source, tuned: Option<&Stored>, labels: usize, backend: Backend) -> Result<Self> {
        let mut weights = source.weights()?;
        if let Some(tuned) = tuned {
            merge(&mut weights, &source.config()?, tuned)
                .with_context(|| format!("the tuned weights are not for {}", source.name))?;
        }
        let weights = &weights;
        let encoder = PairEncoder::new(source, weights, backend)?;
        let build = || {
            let names = HeadNames::of(&encoder.bert.config)?;
            let parts =
                [names.hidden, names.output].map(|name| ["weight", "bias"].map(|part| format!("{name}.{part}")));
            let mut own = Stored::new();
            for name in parts.as_flattened() {
                own.insert(name.clone(), stored(weights, name)?.to(backend.device()));
            }
            let own = SharedWeights::new(backend, own.iter().map(|(name, weight)| (&**name, weight)));
            let model = Self { encoder, names, labels, weights: own };
            model.head(&mut model.weights.builder()).map(|_| model)
        };
        build().with_context(|| source.unusable(WEIGHTS))
    }

    fn head(&self, builder: &mut Builder) -> Result<[Linear; 2]> {
        let width = self.encoder.width();
        let hidden = pretrained_linear(builder, self.names.hidden, &[width, width])?;
        Ok([hidden, pretrained_linear(builder, self.names.output, &[self.labels, width])?])
    }

    /// For each pair, a logit for each label. About `most_tokens` are read at a time.
    pub fn logits(&self, pairs: &[[&str; 2]], most_tokens: usize) -> Result<Vec<Vec<f32>>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let [hidden, output] = self.head(&mut self.weights.builder())?;
        let firsts = self.encoder.encode(pairs, most_tokens, Keep::First, |firsts, _| firsts)?;
        let pass = &mut Pass::scoring(self.weights.backend.without_int8());
        let pooled = (self.names.activation)(&hidden.apply(pass, &firsts));
        let all = to_vec(&output.apply(pass, &pooled));
        ensure!(all.iter().all(|logit| logit.is_finite()), "the model gave a logit that is not a number");
        Ok(all.chunks(self.labels).map(Vec::from).collect())
    }
}
