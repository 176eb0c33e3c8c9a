//! A run made ready to score articles as they were crawled.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::ensemble::Ensemble;
use super::single::Single;
use super::{Best, Run, builtin};
use crate::corpus::Article;
use crate::model::{Architecture, BATCH_BYTES, Design};
use crate::nn::{Backend, Device, Precision};
use crate::system::batches;

/// How badly an article's body fits its headline.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// From 0 to 1; high is incongruent.
    pub score: f64,
    /// Whether `score` is one that only 1% of the congruent articles of the run's dev split reached.
    pub flagged: bool,
    /// Where the model has it: from 0 to 1, high if the headline does not fit the body as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headline_score: Option<f64>,
    /// Where the model has them: one for each of [`Article::paragraphs`], `None` for one that cleansing set aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paragraph_scores: Option<Vec<Option<f64>>>,
}

/// How a detector works, whatever it finds.
#[derive(Clone, Copy)]
pub struct Engine {
    pub device: Device,
    pub precision: Precision,
    /// The text that a model reads at a time.
    pub batch_bytes: usize,
}

impl Engine {
    pub fn on(device: Device) -> Self {
        Self { device, precision: Precision::F32, batch_bytes: BATCH_BYTES }
    }

    /// With no run, the built-in detector.
    pub fn open(self, run: Option<&Path>) -> Result<Detector> {
        let (backend, run) = (Backend::open_in(self.device, self.precision)?, run.map(Run::open).transpose()?);
        let single = |(single, best): (Single, Best)| (Scorer::Single(single.into()), best);
        let design = run.as_ref().map_or(builtin::DESIGN, |run| run.about().design);
        let (scorer, best) = match &run {
            None => single(builtin::open(backend)?),
            Some(run) if design.model == Architecture::Ensemble => {
                Ensemble::open(run, self).map(|(ensemble, best)| (Scorer::Ensemble(ensemble), best))?
            }
            Some(run) => single(Single::open(run, backend)?),
        };
        let block_bytes = if backend.device().is_cuda() { 16 * BATCH_BYTES } else { BATCH_BYTES };
        Ok(Detector {
            design,
            best,
            alarm: best.threshold_at_1_percent,
            scorer,
            batch_bytes: self.batch_bytes,
            block_bytes,
        })
    }
}

/// A trained model, with the cleansing that its training data had.
pub struct Detector {
    pub(crate) design: Design,
    pub(crate) best: Best,
    /// The score from which an article is flagged.
    pub(crate) alarm: f64,
    scorer: Scorer,
    batch_bytes: usize,
    /// The text to give it at a time. A GPU gets several batches, so that each is prepared while it reads the last.
    pub(crate) block_bytes: usize,
}

enum Scorer {
    Single(Box<Single>),
    Ensemble(Ensemble),
}

impl Detector {
    /// Opens the folder that `incong train` or `incong ensemble` wrote.
    pub fn open(run: impl AsRef<Path>, device: Device) -> Result<Self> {
        Engine::on(device).open(Some(run.as_ref()))
    }

    /// The graph model for English that is part of this library. It needs no file and no network.
    pub fn built_in(device: Device) -> Result<Self> {
        Engine::on(device).open(None)
    }

    /// A score for each article, which depends on that article alone. Many at a time are faster.
    pub fn score(&self, articles: &[Article]) -> Vec<Score> {
        let bytes = |article: &Article| article.paragraphs.iter().map(String::len).sum();
        let mut scores =
            Vec::from_iter(batches(articles, self.block_bytes, bytes).flat_map(|batch| match &self.scorer {
                Scorer::Single(single) => single.score(batch, self.batch_bytes),
                Scorer::Ensemble(ensemble) => ensemble.score(batch),
            }));
        scores.iter_mut().for_each(|score| score.flagged = score.score >= self.alarm);
        scores
    }
}
