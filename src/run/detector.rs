//! A run made ready to score articles as they were crawled.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;

use super::{Best, Run, tensors};
use crate::corpus::Article;
use crate::corpus::cleanse::Cleanser;
use crate::dataset::Story;
use crate::model::{Design, Neural, Verdict};
use crate::nn::{Backend, Builder, Device};

/// How badly an article's body fits its headline.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// From 0 to 1; high is incongruent.
    pub score: f64,
    /// Where the model has them: one for each of [`Article::paragraphs`], `None` for one that cleansing set aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paragraph_scores: Option<Vec<Option<f64>>>,
}

/// A trained model, with the cleansing that its training data had.
pub struct Detector {
    pub(crate) design: Design,
    pub(crate) best: Best,
    cleanser: Cleanser,
    neural: Neural,
}

impl Detector {
    /// Opens the folder that `incong train` wrote.
    pub fn open(run: impl AsRef<Path>, device: Device) -> Result<Self> {
        let (backend, run) = (Backend::open(device)?, Run::open(run.as_ref())?);
        let (config, tokenizer, design, path) = (run.config()?, run.tokenizer()?, run.about().design, run.weights()?);
        let (best, weights) = tensors::read(&path)?;
        let neural = Neural::new(design.model, &config, tokenizer, Builder::stored(backend, weights));
        let neural = neural.with_context(|| format!("{} does not belong to this run", path.display()))?;
        Ok(Self { design, best, cleanser: Cleanser::new(run.cleansing()?)?, neural })
    }

    /// A score for each article, which depends on that article alone. Many at a time are faster.
    pub fn score(&self, articles: &[Article]) -> Vec<Score> {
        let cleanser = &self.cleanser;
        let kept: Vec<_> = articles.par_iter().map(|article| kept_paragraphs(cleanser, article)).collect();
        let stories = articles.iter().zip(&kept).map(|(article, kept)| {
            let paragraphs = Vec::from_iter(kept.iter().map(|&place| article.paragraphs[place].as_str()));
            Story { headline: &article.headline, paragraphs: if kept.is_empty() { vec![""] } else { paragraphs } }
        });
        let verdicts = self.design.wrap(&self.neural).judge_in_batches(&Vec::from_iter(stories));
        let score = |((article, kept), verdict): ((&Article, Vec<usize>), Verdict)| {
            let spread = |scores: Vec<f64>| {
                let mut all = vec![None; article.paragraphs.len()];
                kept.into_iter().zip(scores).for_each(|(place, score)| all[place] = Some(score));
                all
            };
            Score { score: verdict.score, paragraph_scores: verdict.paragraphs.map(spread) }
        };
        articles.iter().zip(kept).zip(verdicts).map(score).collect()
    }
}

/// A body that is all furniture is scored as it stands.
fn kept_paragraphs(cleanser: &Cleanser, article: &Article) -> Vec<usize> {
    let rules = cleanser.judge(article);
    let all_furniture = rules.iter().all(Option::is_some);
    (0..rules.len()).filter(|&place| all_furniture || rules[place].is_none()).collect()
}
