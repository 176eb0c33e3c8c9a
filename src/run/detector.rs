//! A run made ready to score articles as they were crawled.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::ensemble::Ensemble;
use super::single::Single;
use super::{Best, Run, builtin};
use crate::corpus::Article;
use crate::model::{Architecture, Design};
use crate::nn::{Backend, Device};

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

/// A trained model, with the cleansing that its training data had.
pub struct Detector {
    pub(crate) design: Design,
    pub(crate) best: Best,
    /// The score from which an article is flagged.
    pub(crate) alarm: f64,
    scorer: Scorer,
}

enum Scorer {
    Single(Box<Single>),
    Ensemble(Ensemble),
}

impl Detector {
    /// Opens the folder that `incong train` or `incong ensemble` wrote.
    pub fn open(run: impl AsRef<Path>, device: Device) -> Result<Self> {
        let (backend, run) = (Backend::open(device)?, Run::open(run.as_ref())?);
        let design = run.about().design;
        let (scorer, best) = if design.model == Architecture::Ensemble {
            Ensemble::open(&run, device).map(|(ensemble, best)| (Scorer::Ensemble(ensemble), best))?
        } else {
            Single::open(&run, backend).map(|(single, best)| (Scorer::Single(single.into()), best))?
        };
        Ok(Self::new(design, best, scorer))
    }

    /// The graph model for English that is part of this library. It needs no file and no network.
    pub fn built_in(device: Device) -> Result<Self> {
        let (single, best) = builtin::open(Backend::open(device)?)?;
        Ok(Self::new(builtin::DESIGN, best, Scorer::Single(single.into())))
    }

    fn new(design: Design, best: Best, scorer: Scorer) -> Self {
        Self { design, best, alarm: best.threshold_at_1_percent, scorer }
    }

    /// A score for each article, which depends on that article alone. Many at a time are faster.
    pub fn score(&self, articles: &[Article]) -> Vec<Score> {
        let mut scores = match &self.scorer {
            Scorer::Single(single) => single.score(articles),
            Scorer::Ensemble(ensemble) => ensemble.score(articles),
        };
        scores.iter_mut().for_each(|score| score.flagged = score.score >= self.alarm);
        scores
    }
}
