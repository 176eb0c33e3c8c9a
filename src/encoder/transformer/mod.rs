//! A pretrained sentence encoder of the BERT family.

mod bert;
mod encodings;
mod pieces;
mod source;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::Value;
use tch::Tensor;

pub use self::bert::{Bert, Shape};
pub use self::encodings::Encodings;
pub use self::pieces::Splitter;
pub use self::source::{CONFIG, Source, TOKENIZER};
use self::source::{LENGTH, MODULES, POOLING, WEIGHTS};
use crate::nn::{Backend, Builder, Pass, Weights, to_vec};
use crate::system::batches;
use crate::system::files::read_json;
use crate::text::Ragged;

/// Tokens encoded at a time: enough for every thread, or for a GPU.
pub fn tokens_at_a_time(backend: Backend) -> usize {
    if backend.device().is_cuda() { 32_768 } else { 4096.max(512 * rayon::current_num_threads()) }
}

pub struct Transformer {
    splitter: Splitter,
    bert: Bert,
    weights: Weights,
    /// Whether a text is its first token's state, and not the mean of all.
    first_token: bool,
    /// A lower bound than [`tokens_at_a_time`], to save memory.
    pub most_tokens: Cell<usize>,
}

impl Transformer {
    pub fn open(source: &Source, backend: Backend) -> Result<Self> {
        let optional =
            |name| if source.files.contains(&name) { read_json(&source.folder.join(name)) } else { Ok(Value::Null) };
        let (shape, mut builder) = (source.shape()?, Builder::stored(backend, &source.weights()?));
        let build =
            || anyhow::Ok((Bert::new(&shape, &mut builder)?, builder.finish(shape.vocab_size, shape.hidden_size)?));
        let (bert, weights) = build().with_context(|| source.unusable(WEIGHTS))?;

        for module in optional(MODULES)?.as_array().into_iter().flatten() {
            let kind = module["type"].as_str().unwrap_or_default();
            let is_run = [".Transformer", ".Pooling", ".Normalize"].iter().any(|known| kind.ends_with(known));
            ensure!(is_run, "{}: incong cannot run its module {}", source.unusable(MODULES), module["type"]);
        }
        let pooling = optional(POOLING)?;
        let pools =
            |flag: &str, name: &str| pooling[format!("pooling_mode_{flag}")] == true || pooling["pooling_mode"] == name;
        let (first_token, mean) = (pools("cls_token", "cls"), pooling.is_null() || pools("mean_tokens", "mean"));
        ensure!(
            first_token != mean,
            "{}: it pools neither by the mean nor by the first token",
            source.unusable(POOLING)
        );
        let splitter = Splitter::open(source, &shape, optional(LENGTH)?["max_seq_length"].as_u64())?;
        Ok(Self { splitter, bert, weights, first_token, most_tokens: usize::MAX.into() })
    }

    fn states(&self, texts: &Ragged) -> (Pass, Vec<Tensor>) {
        let mut pass = Pass::scoring(self.weights.backend);
        let tokens = pass.embed_each(&self.weights.embedding, texts);
        let states = self.bert.states(&mut pass, tokens, texts);
        (pass, states)
    }

    /// A vector for each text, which is cut at the encoder's length.
    pub fn encode(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        let (splitter, tokens) = (&self.splitter, tokens_at_a_time(self.weights.backend).min(self.most_tokens.get()));
        let ids: Vec<_> = texts.par_iter().map(|text| splitter.text(text)).collect();
        let (mut order, mut vectors) = (Vec::from_iter(0..ids.len()), vec![Vec::new(); ids.len()]);
        order.sort_by_key(|&text| ids[text].len());
        let most = if self.first_token { 1 } else { usize::MAX };
        let pool = |batch: &[usize]| {
            let texts = Ragged::from_iter(batch.iter().map(|&text| ids[text].iter().copied()));
            let pooled =
                Ragged::from_iter((0..batch.len()).map(|text| texts.span(text).take(most).map(|at| at as u32)));
            let (mut pass, states) = self.states(&texts);
            pass.sum_bags(&states[states.len() - 1], &pooled)
        };
        // A GPU is waited for only once it has all the batches.
        let sums = Vec::from_iter(batches(&order, tokens, |&text| ids[text].len()).map(pool));
        let (sums, width) = (Vec::from_iter(sums.iter().flat_map(to_vec)), self.weights.embedding.size()[1] as usize);
        for (&text, sum) in order.iter().zip(sums.chunks(width)) {
            vectors[text] = sum.iter().map(|value| value / ids[text].len().min(most) as f32).collect();
        }
        vectors
    }

    /// For each sentence, the sums of its words' pieces, [words, width]: out of context, halfway, and at the end.
    pub fn encode_words(&self, sentences: &[Vec<&str>]) -> Vec<[Vec<f32>; 3]> {
        let splitter = &self.splitter;
        let pieces: Vec<_> = sentences.par_iter().map(|words| splitter.words(words.iter().copied())).collect();
        let (mut order, mut vectors) = (Vec::from_iter(0..pieces.len()), vec![<[_; 3]>::default(); pieces.len()]);
        order.sort_by_key(|&at| pieces[at].values().len());
        for batch in batches(&order, tokens_at_a_time(self.weights.backend), |&at| pieces[at].values().len()) {
            let (texts, words) = splitter.lay(batch.iter().map(|&at| &pieces[at]));
            let (mut pass, states) = self.states(&texts);
            let bare = self
                .weights
                .embedding
                .index_select(0, &pass.backend.indices(texts.values().iter().map(|&id| id as usize)));
            for (depth, states) in [&bare, &states[states.len() / 2], &states[states.len() - 1]].into_iter().enumerate()
            {
                let sums = to_vec(&pass.sum_bags(states, &words));
                let mut rows = sums.chunks(sums.len() / words.len());
                batch
                    .iter()
                    .for_each(|&at| vectors[at][depth] = Vec::from_iter(rows.by_ref().take(pieces[at].len())).concat());
            }
        }
        vectors
    }
}
