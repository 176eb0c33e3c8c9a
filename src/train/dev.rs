//! Passes over the dev split.

use std::time::Instant;

use anyhow::{Context, Result};
use rand::seq::SliceRandom;

use crate::config::Placement;
use crate::dataset::{Dataset, Example, Split, Store, Story};
use crate::eval::Scored;
use crate::model::Model;
use crate::optim::{Logistic, logit};
use crate::run::{Best, Calibration};
use crate::system::random::rng;

/// The most of a budget in minutes that all the passes over dev take.
pub const DEV_SHARE: f64 = 0.08;
/// Examples between two looks at the clock.
const BLOCK: usize = 128;

pub struct Dev {
    store: Store,
    examples: Vec<Example>,
    placement: Placement,
}

impl Dev {
    pub fn open(dataset: &Dataset) -> Result<Self> {
        let (store, mut examples) = (dataset.articles(Split::Dev)?, dataset.examples(Split::Dev)?);
        examples.shuffle(&mut rng(0, "dev", 0));
        // The classes are spread evenly, so that any first part of the examples has both, in their true shares.
        let (mut seen, mut ranked) = ([0.0; 2], Vec::new());
        for example in examples {
            ranked.push((seen[usize::from(example.label)], example));
            seen[usize::from(ranked[ranked.len() - 1].1.label)] += 1.0;
        }
        let rank = |(before, example): &(f64, Example)| before / seen[usize::from(example.label)];
        ranked.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        let examples = ranked.into_iter().map(|(_, example)| example).collect();
        Ok(Self { store, examples, placement: dataset.about().dataset.implant })
    }

    /// The first `most` examples with their labels, in blocks, for as long as `seconds` allow.
    pub fn blocks(&self, most: usize, seconds: Option<f64>) -> impl Iterator<Item = (Vec<Story<'_>>, Vec<bool>)> {
        let (began, blocks) = (Instant::now(), self.examples[..most.min(self.examples.len())].chunks(BLOCK));
        let in_time = move |at: usize| at == 0 || seconds.is_none_or(|seconds| began.elapsed().as_secs_f64() < seconds);
        blocks.enumerate().take_while(move |block| in_time(block.0)).map(|(_, block)| {
            block.iter().map(|example| (example.story(&self.store, self.placement), example.label == 1)).unzip()
        })
    }

    pub fn score(&self, model: &dyn Model, most: usize, seconds: Option<f64>, bytes: usize) -> Scored {
        let verdicts = self
            .blocks(most, seconds)
            .flat_map(|(stories, labels)| model.judge_in_batches(&stories, bytes).into_iter().zip(labels));
        verdicts.map(|(verdict, label)| (verdict.score, label)).collect()
    }
}

/// What a run stores of how it did on dev.
pub fn best(step: u64, scored: &Scored) -> Result<Best> {
    Ok(Best {
        step,
        dev_auroc: scored.auroc().context("the dev split has only one class")?,
        threshold: scored.best_threshold(),
        threshold_at_1_percent: scored.threshold_at(0.01),
        threshold_at_5_percent: scored.threshold_at(0.05),
        calibration: None,
    })
}

/// The same, once the scores have been calibrated.
pub fn calibrated(step: u64, scored: &Scored) -> Result<Best> {
    let (logits, labels): (Vec<_>, Vec<_>) = scored.0.iter().map(|&(score, label)| (logit(score), label)).unzip();
    let Logistic { weights, bias } = Logistic::fit(&[logits], &labels);
    let calibration = Calibration { slope: weights[0], offset: bias };
    let scored = scored.0.iter().map(|&(score, label)| (calibration.apply(score), label)).collect();
    Ok(Best { calibration: Some(calibration), ..best(step, &scored)? })
}
