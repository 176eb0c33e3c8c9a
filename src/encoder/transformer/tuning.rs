//! Tunes a transformer: adapters on its top layers and, for a classifier, on its head's hidden layer, under a new
//! output layer.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tch::Tensor;

use super::attention::Attention;
use super::bert::Keep;
use super::checkpoint::LayerNames;
use super::classifier::HeadNames;
use super::config::BertConfig;
use super::layer::{BertLayer, Projection, pretrained_linear};
use crate::kernel::adapter::FrozenLinear;
use crate::kernel::floats;
use crate::nn::tensors::{Stored, stored};
use crate::nn::{Adapted, Backend, Builder, EMBEDDING, Linear, Pass, SharedWeights, Weights, init};
use crate::text::Ragged;

/// The output layer's weight is stored as the embedding, with a row for each label. This is its bias.
pub const OUTPUT_BIAS: &str = "output_bias";
const DOWN: &str = ".adapter_down";
const UP: &str = ".adapter_up";

impl Projection for Adapted {
    fn apply(&self, pass: &mut Pass, rows: &Tensor) -> Tensor {
        Adapted::apply(self, pass, rows)
    }
}

/// Adds the adapters to the weights that they were trained beside. DeBERTa's position tables were projected before
/// this, as they were in training.
pub fn merge_adapters(weights: &mut Stored, tuned: &Stored) -> Result<()> {
    for (name, down) in tuned.iter().filter_map(|(name, down)| Some((name.strip_suffix(DOWN)?, down))) {
        let (change, name) = (stored(tuned, &format!("{name}{UP}"))?.f_matmul(down)?, format!("{name}.weight"));
        let weight = stored(weights, &name)?;
        ensure!(weight.size() == change.size(), "the adapter of {name} has another shape");
        weights.insert(name, weight + change);
    }
    Ok(())
}

/// Adds the adapters of a classifier, and puts its new output layer in place.
pub fn merge(weights: &mut Stored, config: &BertConfig, tuned: &Stored) -> Result<()> {
    merge_adapters(weights, tuned)?;
    let output = HeadNames::of(config)?.output;
    weights.insert(format!("{output}.weight"), stored(tuned, EMBEDDING)?.shallow_clone());
    weights.insert(format!("{output}.bias"), stored(tuned, OUTPUT_BIAS)?.shallow_clone());
    Ok(())
}

/// The frozen weights that the adapters stand beside. Threads can share it.
pub struct Tunable {
    config: BertConfig,
    pub layers: Range<usize>,
    rank: usize,
    frozen: SharedWeights,
    packed: BTreeMap<String, Arc<FrozenLinear>>,
}

impl Tunable {
    /// Tunes the top `layers` layers, but never the first of all.
    pub fn new(config: BertConfig, weights: &Stored, layers: usize, rank: usize, backend: Backend) -> Result<Self> {
        let (depth, hidden) = (config.num_hidden_layers, HeadNames::of(&config)?.hidden);
        ensure!(depth > 1, "it has only one layer");
        let layers = depth.saturating_sub(layers).max(1)..depth;
        let prefixes =
            layers.clone().map(|layer| LayerNames::new(config.family(), layer).prefix).chain([hidden.into()]);
        let prefixes = Vec::from_iter(prefixes.map(|prefix| prefix + "."));
        let own = weights.iter().filter(|(name, _)| prefixes.iter().any(|prefix| name.starts_with(prefix)));
        let own = Stored::from_iter(own.map(|(name, weight)| (name.clone(), weight.to(backend.device()))));
        let mut packed = BTreeMap::new();
        if let Backend::Kernels(isa) = backend {
            let linears = own.iter().filter(|(_, weight)| weight.dim() == 2).filter_map(|(name, weight)| {
                let name = name.strip_suffix(".weight")?;
                Some((name, floats(weight), floats(own.get(&format!("{name}.bias"))?)))
            });
            // The head is in floats when it scores.
            let pack = |(name, weight, bias): (&str, _, _)| {
                (name.into(), Arc::new(FrozenLinear::new(isa.with_int8(isa.int8 && name != hidden), weight, bias)))
            };
            packed = Vec::from_iter(linears).into_par_iter().map(pack).collect();
        }
        let frozen = SharedWeights::new(backend.without_int8(), own.iter().map(|(name, weight)| (&**name, weight)));
        Ok(Self { config, layers, rank, frozen, packed })
    }

    fn adapt(&self, tuned: &mut Builder, name: &str, linear: Linear) -> Result<Adapted> {
        let (outputs, inputs) = linear.weight.size2().map(|(outputs, inputs)| (outputs as usize, inputs as usize))?;
        let (down, up) = ([self.rank, inputs], [outputs, self.rank]);
        Ok(Adapted {
            down: tuned.dense(&format!("{name}{DOWN}"), &down, |rng| {
                init::uniform(rng, &down, (inputs as f64).sqrt().recip())
            })?,
            up: tuned.dense(&format!("{name}{UP}"), &up, |_| init::zeros(&up))?,
            packed: self.packed.get(name).cloned(),
            frozen: linear,
        })
    }

    /// One thread's handles to the top layers. `tuned` holds their adapters, unless it may draw them.
    pub fn adapted_layers(&self, tuned: &mut Builder) -> Result<AdaptedLayers> {
        let (mut frozen, mut adapt) = (self.frozen.builder(), |name: &str, linear| self.adapt(tuned, name, linear));
        let layers = self.layers.clone().map(|layer| BertLayer::new(&self.config, layer, &mut frozen, &mut adapt));
        Ok(AdaptedLayers { config: self.config.clone(), layers: layers.collect::<Result<_>>()? })
    }

    /// The same with a classifier's head, whose output layer `tuned` holds.
    pub fn network(&self, mut tuned: Builder, labels: usize) -> Result<TopLayers> {
        let (width, names) = (self.config.hidden_size, HeadNames::of(&self.config)?);
        let layers = self.adapted_layers(&mut tuned)?;
        let hidden = pretrained_linear(&mut self.frozen.builder(), names.hidden, &[width, width])?;
        let hidden = self.adapt(&mut tuned, names.hidden, hidden)?;
        let bias = tuned.pretrained(OUTPUT_BIAS, &[labels]).context("it has no output layer")?;
        Ok(TopLayers { layers, hidden, activation: names.activation, bias, weights: tuned.finish(labels, width)? })
    }
}

pub struct AdaptedLayers {
    config: BertConfig,
    layers: Vec<BertLayer<Adapted>>,
}

impl AdaptedLayers {
    /// The last layer's states, from the states [tokens, width] that the frozen layers gave for `texts`.
    pub fn run(&self, pass: &mut Pass, states: &Tensor, texts: &Ragged, dropout: f64, keep: Keep) -> Tensor {
        let attention = Attention::new(&self.config, pass.backend, texts);
        let firsts = pass.backend.indices((0..texts.len()).map(|text| texts.span(text).start));
        let mut states = pass.dropout(states, dropout);
        for (at, layer) in self.layers.iter().enumerate() {
            let only_first = keep == Keep::First && at + 1 == self.layers.len();
            states = layer.forward(pass, &states, &attention, only_first.then_some(&firsts));
        }
        states
    }
}

pub struct TopLayers {
    layers: AdaptedLayers,
    hidden: Adapted,
    activation: fn(&Tensor) -> Tensor,
    bias: Tensor,
    /// Those that are trained.
    pub weights: Weights,
}

impl TopLayers {
    /// [texts, labels], from the states [tokens, width] that the frozen layers gave for `texts`.
    pub fn logits(&self, pass: &mut Pass, states: &Tensor, texts: &Ragged, dropout: f64) -> Tensor {
        let states = self.layers.run(pass, states, texts, dropout, Keep::First);
        let pooled = (self.activation)(&self.hidden.apply(pass, &states));
        let output = pass.embed(&self.weights.embedding, (0..self.bias.numel() as u32).collect(), 0.0);
        pass.dropout(&pooled, dropout).matmul(&output.tr()) + &self.bias
    }
}
