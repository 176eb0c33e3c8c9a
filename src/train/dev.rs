//! Passes over the dev split.

use std::time::Instant;

use anyhow::{Context, Result};
use rand::seq::SliceRandom;
use tch::Tensor;

use super::trainer::Validator;
use crate::config::Placement;
use crate::corpus::{Article, Stance};
use crate::dataset::{Dataset, Example, Split, Store};
use crate::eval::Scored;
use crate::model::{Architecture, Scorer, SharedScorer};
use crate::nn::Weights;
use crate::nn::tensors::{self, Stored};
use crate::optim::{Logistic, logit};
use crate::run::{Calibration, DevResult, Run, WEIGHTS, stack};
use crate::system::random::rng;

/// The most of a budget in minutes that all the passes over dev take.
pub const DEV_SHARE: f64 = 0.08;
const BLOCK: usize = 128;
/// The congruent articles that it takes to replace the thresholds of a model that is adapted. 1% of them is three.
const FOR_THRESHOLDS: usize = 300;

pub struct Dev {
    store: Store,
    examples: Vec<Example>,
    placement: Placement,
    /// Examples between two looks at the clock.
    pub block: usize,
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
        Ok(Self { store, examples, placement: dataset.about().dataset.implant, block: BLOCK })
    }

    /// Whether a model that is adapted gets its thresholds from here, and does not keep its own.
    pub fn sets_thresholds(&self) -> bool {
        self.examples.iter().filter(|example| example.label == 0).count() >= FOR_THRESHOLDS
    }

    /// The first `most` examples with their labels, in blocks, for as long as `seconds` allow.
    pub fn blocks(&self, most: usize, seconds: Option<f64>) -> impl Iterator<Item = (Vec<Article<&str>>, Vec<bool>)> {
        let (began, blocks) = (Instant::now(), self.examples[..most.min(self.examples.len())].chunks(self.block));
        let in_time = move |at: usize| at == 0 || seconds.is_none_or(|seconds| began.elapsed().as_secs_f64() < seconds);
        blocks.enumerate().take_while(move |block| in_time(block.0)).map(|(_, block)| {
            block.iter().map(|example| (example.article(&self.store, self.placement), example.label == 1)).unzip()
        })
    }

    /// The stances of the examples that have one, in the order of `blocks`.
    pub fn stances(&self) -> impl Iterator<Item = Stance> {
        self.examples.iter().filter_map(|example| Some(example.claim.fnc.as_ref()?.stance))
    }

    pub fn score(&self, scorer: &dyn Scorer, most: usize, seconds: Option<f64>) -> Result<Scored> {
        let mut scored = Vec::new();
        for (articles, labels) in self.blocks(most, seconds) {
            scored.extend(scorer.predict(&articles)?.iter().map(|prediction| prediction.score).zip(labels));
        }
        Ok(Scored(scored))
    }
}

/// Measures a model through the stack that `score` will put around it, so that the thresholds hold there.
pub struct DevValidator<'a> {
    pub run: &'a Run,
    pub dev: &'a Dev,
    pub model: SharedScorer,
    /// What scoring needs besides the trained weights.
    pub fixed: Stored,
}

impl Validator for DevValidator<'_> {
    fn measure(&self, step: u64, mut most: usize, mut seconds: Option<f64>) -> Result<(DevResult, usize)> {
        let (kind, mut calibration) = (self.run.about().kind, None);
        if kind.model == Architecture::Graph {
            // The stages outside calibration compare scores with 0.5, so it must be fitted in a pass of its own.
            let raw = self.dev.score(&*self.model, most, seconds.take().map(|both| both / 2.0))?;
            (most, calibration) = (raw.len(), Some(calibrate(&raw)));
        }
        let scorer = stack(kind, self.model.clone(), self.run.cleansing()?, &self.run.false_alarms()?, calibration)?;
        let scored = self.dev.score(&*scorer, most, seconds)?;
        Ok((DevResult { calibration, ..best(step, &scored)? }, scored.len()))
    }

    fn store(&self, weights: &Weights, result: &DevResult) -> Result<()> {
        store_weights(
            self.run,
            result,
            weights.named().chain(self.fixed.iter().map(|(name, tensor)| (&**name, tensor))),
        )
    }
}

pub fn store_weights<'a>(
    run: &Run,
    result: &DevResult,
    named: impl Iterator<Item = (&'a str, &'a Tensor)>,
) -> Result<()> {
    tensors::write(&run.folder.join(WEIGHTS), result, named.map(|(name, weight)| (name.to_string(), weight)))
}

/// What a run stores of how it did on dev.
pub fn best(step: u64, scored: &Scored) -> Result<DevResult> {
    Ok(DevResult {
        step,
        dev_auroc: Some(scored.auroc().context("the dev split has only one class")?),
        threshold: scored.choose_threshold(),
        threshold_at_1_percent: scored.threshold_at(0.01),
        threshold_at_5_percent: scored.threshold_at(0.05),
        dev_sizes: Some(scored.class_sizes()),
        calibration: None,
        claim: None,
        stance: None,
    })
}

pub fn calibrate(scored: &Scored) -> Calibration {
    let (logits, labels): (Vec<_>, Vec<_>) = scored.0.iter().map(|&(score, label)| (logit(score), label)).unzip();
    let Logistic { weights, bias } = Logistic::fit(&[logits], &labels);
    Calibration { slope: weights[0], offset: bias }
}
