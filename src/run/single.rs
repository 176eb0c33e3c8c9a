//! One trained model, behind the cleansing that its training data had.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{Best, Run, Score, tensors};
use crate::corpus::Article;
use crate::corpus::cleanse::Cleanser;
use crate::dataset::Story;
use crate::model::shallow::Shallow;
use crate::model::{Design, Matcher, Neural, Verdict};
use crate::nn::{Backend, Builder};

pub struct Single {
    design: Design,
    cleanser: Cleanser,
    matcher: Box<dyn Matcher>,
}

impl Single {
    pub fn open(run: &Run, backend: Backend) -> Result<(Self, Best)> {
        let (config, tokenizer, design, path) = (run.config()?, run.tokenizer()?, run.about().design, run.weights()?);
        let (best, weights) = tensors::read(&path)?;
        let matcher = if design.is_shallow() {
            backend.say_unused_by(&design.name());
            Shallow::new(design.model, &config, tokenizer, &weights).map(|model| Box::new(model) as _)
        } else {
            Neural::new(design.model, &config, tokenizer, Builder::stored(backend, weights))
                .map(|model| Box::new(model) as _)
        };
        let matcher = matcher.with_context(|| format!("{} does not belong to this run", path.display()))?;
        Ok((Self { design, cleanser: Cleanser::new(run.cleansing()?)?, matcher }, best))
    }

    pub fn score(&self, articles: &[Article]) -> Vec<Score> {
        let cleanser = &self.cleanser;
        let kept: Vec<_> = articles.par_iter().map(|article| kept_paragraphs(cleanser, article)).collect();
        let stories = articles.iter().zip(&kept).map(|(article, kept)| {
            let paragraphs = Vec::from_iter(kept.iter().map(|&place| article.paragraphs[place].as_str()));
            Story { headline: &article.headline, paragraphs: if kept.is_empty() { vec![""] } else { paragraphs } }
        });
        let verdicts = self.design.wrap(&*self.matcher).judge_in_batches(&Vec::from_iter(stories));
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
