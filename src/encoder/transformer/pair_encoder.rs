//! A transformer that reads two texts together, with no head.

use anyhow::{Context, Result};
use rayon::prelude::*;
use tch::Tensor;

use super::bert::Keep;
use super::checkpoint::SECOND_SEGMENT;
use super::frozen::{FrozenBert, batches_by_length, tokens_at_a_time};
use super::pieces::{Pair, Splitter};
use super::source::{Source, WEIGHTS};
use crate::nn::tensors::Stored;
use crate::nn::{Backend, Pass, SharedWeights};
use crate::system::interrupt;
use crate::text::Ragged;

pub struct PairEncoder {
    pub splitter: Splitter,
    pub bert: FrozenBert,
    /// The embedding of the second segment, if the model has one.
    weights: SharedWeights,
}

impl PairEncoder {
    /// `weights` are those of `source`, perhaps tuned.
    pub fn new(source: &Source, weights: &Stored, backend: Backend) -> Result<Self> {
        let config = source.config()?;
        let splitter = Splitter::open(source, &config)?;
        let bert = FrozenBert::new(config, weights, backend).with_context(|| source.unusable(WEIGHTS))?;
        let second = weights.get(SECOND_SEGMENT).map(|second| second.to(backend.device()));
        let weights = SharedWeights::new(backend, second.iter().map(|second| (SECOND_SEGMENT, second)));
        Ok(Self { splitter, bert, weights })
    }

    /// Reads this many tokens of a pair, or as many as there are positions. A sentence encoder's own limit is lower.
    pub fn cut_at(&mut self, tokens: usize) -> Result<()> {
        self.splitter.cut_at(tokens.min(self.bert.config.positions()))
    }

    pub fn width(&self) -> usize {
        self.bert.config.hidden_size
    }

    pub fn tokenize(&self, pairs: &[[&str; 2]]) -> Result<Vec<Pair>> {
        pairs.par_iter().map(|&pair| self.splitter.pair(pair)).collect()
    }

    /// The states of these pairs, end to end, after the first `layers` layers.
    pub fn states(&self, pairs: &[&Pair], layers: usize, keep: Keep) -> Tensor {
        let backend = self.bert.backend();
        let texts = Ragged::from_iter(pairs.iter().map(|pair| pair.ids.iter().copied()));
        let (pass, (bert, mut tokens)) = (&mut Pass::scoring(backend), self.bert.look_up(&texts));
        if let Ok(second) = self.weights.builder().pretrained(SECOND_SEGMENT, &[self.width()]) {
            let segments = Vec::from_iter(pairs.iter().flat_map(|pair| &pair.segments).map(|&id| f32::from(id > 0)));
            tokens += backend.tensor(&segments).unsqueeze(1) * second;
        }
        let states = bert.embed(pass, tokens, &texts);
        bert.run(pass, states, &texts, 0..layers, keep)
    }

    /// Takes the pairs through all layers, about `most_tokens` at a time. `reduce` makes a row for each pair of a batch
    /// from the batch's states. The result has those rows in the order of `pairs`, which must not be empty.
    pub fn encode(
        &self,
        pairs: &[[&str; 2]],
        most_tokens: usize,
        keep: Keep,
        reduce: impl Fn(Tensor, &[&Pair]) -> Tensor,
    ) -> Result<Tensor> {
        let (backend, pairs) = (self.bert.backend(), self.tokenize(pairs)?);
        let lengths = Vec::from_iter(pairs.iter().map(|pair| pair.ids.len()));
        let batches = batches_by_length(&lengths, tokens_at_a_time(backend).min(most_tokens));
        let mut rows = Vec::new();
        for batch in &batches {
            interrupt::check()?;
            let pairs = Vec::from_iter(batch.iter().map(|&at| &pairs[at]));
            rows.push(reduce(self.states(&pairs, self.bert.config.num_hidden_layers, keep), &pairs));
        }
        let mut places = vec![0; pairs.len()];
        batches.iter().flatten().enumerate().for_each(|(place, &at)| places[at] = place);
        Ok(Tensor::cat(&rows, 0).index_select(0, &backend.indices(places)))
    }
}
