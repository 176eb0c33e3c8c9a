//! Training batches. Each is a function of the seed and its step, so a resumed run meets the same ones.

use anyhow::Result;
use memmap2::Mmap;
use rand::{RngExt, SeedableRng};

use super::example::{Example, Story};
use super::implant::Implanter;
use super::sets::Pair;
use super::{Dataset, PAIRS, Split, Store};
use crate::config::{Config, Examples, Placement, TrainConfig};
use crate::system::files::map;
use crate::system::random::{Rng, permutation, rng, subset};
use crate::text::sentences;

/// Headlines and bodies, and which to compare. Each is encoded once, however many pairs it is in.
#[derive(Default)]
pub struct Pairs<'a> {
    pub headlines: Vec<&'a str>,
    /// Each body's chunks: an article's paragraphs or, under IP, a paragraph's sentences.
    pub bodies: Vec<Vec<&'a str>>,
    /// A headline and a body.
    pub pairs: Vec<[u32; 2]>,
}

impl<'a> Pairs<'a> {
    /// Adds a body, paired with the latest headline.
    pub fn push_body(&mut self, chunks: Vec<&'a str>) {
        self.pairs.push([self.headlines.len() as u32 - 1, self.bodies.len() as u32]);
        self.bodies.push(chunks);
    }
}

#[derive(Default)]
pub struct Batch<'a> {
    pub pairs: Pairs<'a>,
    /// For each pair: 1 if it is incongruent, and its share of the loss.
    pub labels: Vec<f32>,
    pub weights: Vec<f32>,
}

enum Supply<'a> {
    StoredWhole(Vec<Example>),
    StoredPairs(Mmap),
    FreshWhole(Implanter<'a>),
    FreshPairs,
}

pub struct Batches<'a> {
    store: &'a Store,
    supply: Supply<'a>,
    placement: Placement,
    config: &'a TrainConfig,
    seed: u64,
    /// The current round over the articles, and their order in it.
    round: (u64, Vec<usize>),
}

impl<'a> Batches<'a> {
    /// `store` is the dataset's training split.
    pub fn new(dataset: &'a Dataset, store: &'a Store, config: &'a Config, ip: bool) -> Result<Self> {
        let made_by = &dataset.about().dataset;
        let supply = match (config.train.examples, ip) {
            (Examples::Stored, false) => Supply::StoredWhole(dataset.examples(Split::Train)?),
            (Examples::Stored, true) => Supply::StoredPairs(map(&dataset.file(&Split::Train.file(PAIRS))?)?),
            (Examples::Fresh, false) => Supply::FreshWhole(Implanter::new(store, made_by)),
            (Examples::Fresh, true) => Supply::FreshPairs,
        };
        let count = if let Supply::StoredWhole(examples) = &supply { examples.len() } else { store.len() };
        let round = (0, permutation(count, &mut rng(config.seed, "order", 0)));
        Ok(Self { store, supply, placement: made_by.implant, config: &config.train, seed: config.seed, round })
    }

    /// Never leaves an article alone in a batch.
    fn steps_a_round(&self) -> usize {
        self.round.1.len().div_ceil(self.config.batch).min(self.round.1.len() / 2)
    }

    /// The steps that read about as much text as the split holds.
    pub fn steps_an_epoch(&self) -> u64 {
        let rounds = match self.supply {
            Supply::FreshPairs => {
                self.store.paragraph_count() as f64 / (self.store.len() * self.config.paragraphs) as f64
            }
            _ => 1.0,
        };
        (rounds.max(1.0) * self.steps_a_round() as f64) as u64
    }

    pub fn batch(&mut self, step: u64) -> Batch<'a> {
        let (count, steps) = (self.round.1.len(), self.steps_a_round());
        let (round, at) = (step / steps as u64, step as usize % steps);
        if round != self.round.0 {
            self.round = (round, permutation(count, &mut rng(self.seed, "order", round)));
        }
        let chosen = &self.round.1[at * count / steps..(at + 1) * count / steps];
        let (store, mut batch, rng) = (self.store, Batch::default(), &mut rng(self.seed, "batch", step));
        for &item in chosen {
            match &self.supply {
                Supply::StoredWhole(examples) => self.push_whole(&examples[item], &mut batch),
                Supply::FreshWhole(implanter) => self.push_whole(&fresh(implanter, item, rng), &mut batch),
                Supply::StoredPairs(pairs) => {
                    batch.pairs.headlines.push(store.headline(item));
                    let pairs = &bytemuck::cast_slice::<_, Pair>(pairs)[store.paragraph_span(item)];
                    let mut words = 0;
                    for pair in pairs {
                        let paragraph = &store.body(pair.article as usize)[pair.paragraph as usize];
                        batch.pairs.push_body(sentences(store.text(paragraph)));
                        batch.labels.push(f32::from(pair.article != pair.headline));
                        words += paragraph.words as usize;
                        if words >= self.config.body_tokens {
                            break;
                        }
                    }
                }
                Supply::FreshPairs => {
                    let body = store.body(item);
                    batch.pairs.headlines.push(store.headline(item));
                    for place in subset(body.len(), self.config.paragraphs, rng) {
                        batch.pairs.push_body(sentences(store.text(&body[place])));
                        batch.labels.push(0.0);
                    }
                }
            }
        }
        batch.weights = vec![1.0 / batch.labels.len() as f32; batch.labels.len()];
        if self.config.examples == Examples::Fresh {
            self.add_negatives(chosen, &mut batch);
        }
        batch
    }

    fn push_whole(&self, example: &Example, batch: &mut Batch<'a>) {
        let Story { headline, paragraphs } = example.story(self.store, self.placement);
        batch.pairs.headlines.push(headline);
        batch.pairs.push_body(paragraphs);
        batch.labels.push(example.label.into());
    }

    /// Pairs each body with other headlines of the batch too, and gives each class half of the loss.
    fn add_negatives(&self, articles: &[usize], batch: &mut Batch) {
        let own = batch.labels.len();
        for at in 0..own {
            let [headline, body] = batch.pairs.pairs[at];
            let others = (1..articles.len()).map(|offset| (headline as usize + offset) % articles.len());
            let group = |headline: usize| self.store.group(articles[headline]);
            let others = others.filter(|&other| group(other) != group(headline as usize)).take(self.config.negatives);
            batch.pairs.pairs.extend(others.map(|other| [other as u32, body]));
        }
        batch.labels.resize(batch.pairs.pairs.len(), 1.0);
        // Congruent pairs, implants and negatives. The last two split their half, if both are there.
        let kind = |at: usize| if at < own { batch.labels[at] as usize } else { 2 };
        let mut counts = [0.0; 3];
        (0..batch.labels.len()).for_each(|at| counts[kind(at)] += 1.0);
        let share = |kind: usize| if kind > 0 && counts[1] * counts[2] > 0.0 { 0.25 } else { 0.5 };
        batch.weights = (0..batch.labels.len()).map(|at| share(kind(at)) / counts[kind(at)]).collect();
    }
}

/// Intact half of the time.
fn fresh(implanter: &Implanter, target: usize, rng: &mut Rng) -> Example {
    if rng.random_bool(0.5) {
        return Example::intact(target);
    }
    let implant = if rng.random_bool(implanter.config.swapped_headlines) { None } else { implanter.draw(target, rng) };
    let mut donors = implanter.donors.draws(target, Rng::from_rng(rng));
    implant.unwrap_or_else(|| Example::swapped(target, donors.next().expect("the draws never end")))
}
