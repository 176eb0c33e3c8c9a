//! The stance model: a cross-encoder that gives a pair one of FNC-1's four stances. docs/fnc1.md describes it.

mod window;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::window::premise;
use crate::config::Config;
use crate::corpus::{Article, Stance};
use crate::model::{Prediction, Scorer, SharedScorer};
use crate::optim::{logit, sigmoid};

/// For each pair of a premise and a headline, a logit for each of [`Stance::ALL`].
pub type Classify = dyn Fn(&[[&str; 2]]) -> Result<Vec<Vec<f32>>> + Send + Sync;

/// What was fitted and measured on dev.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StanceResult {
    /// Added to the logits of agree, disagree and discuss.
    pub offsets: [f32; 3],
    pub weighted_score: f64,
    pub macro_f1: f64,
}

impl StanceResult {
    /// The mean of the two measures, from 0 to 1. Dev chooses by it, since the weighted score alone hardly rewards
    /// finding the rare stances.
    pub fn merit(&self) -> f64 {
        (self.weighted_score / 100.0 + self.macro_f1) / 2.0
    }
}

/// What the models say of a pair, before any threshold or offset.
#[derive(Clone, Copy)]
pub struct StanceScores {
    /// The chance that it is unrelated.
    pub unrelated: f64,
    /// The logits of agree, disagree and discuss. None if the cross-encoder did not read it.
    pub related: Option<[f32; 3]>,
}

impl StanceScores {
    pub fn decide(&self, threshold: f64, offsets: [f32; 3]) -> Stance {
        let Some(logits) = self.related.filter(|_| self.unrelated < threshold) else { return Stance::Unrelated };
        let shifted = |stance: &Stance| logits[*stance as usize] + offsets[*stance as usize];
        *Stance::ALL[..3].iter().max_by(|a, b| shifted(a).total_cmp(&shifted(b))).expect("three stances")
    }
}

pub struct StanceModel {
    classify: Box<Classify>,
    /// A faster model of related against unrelated, which scores every pair first.
    first_stage: Option<SharedScorer>,
    unrelated_from: f64,
    window_bytes: usize,
}

impl StanceModel {
    pub fn new(classify: Box<Classify>, first_stage: Option<SharedScorer>, config: &Config) -> Self {
        let (unrelated_from, window_bytes) = (config.stance.unrelated_from, config.claim.window_bytes);
        Self { classify, first_stage, unrelated_from, window_bytes }
    }

    pub fn scores(&self, articles: &[Article<&str>]) -> Result<Vec<StanceScores>> {
        let first = self.first_stage.as_ref().map(|model| model.predict(articles)).transpose()?;
        let first = |at: usize| first.as_ref().map(|predictions| predictions[at].score);
        let read = (0..articles.len()).filter(|&at| first(at).is_none_or(|score| score < self.unrelated_from));
        let read = Vec::from_iter(read);
        let premises: Vec<_> = read.par_iter().map(|&at| premise(&articles[at], self.window_bytes)).collect();
        let pairs = Vec::from_iter(read.iter().zip(&premises).map(|(&at, text)| [&**text, articles[at].headline]));

        let unread = |at| StanceScores { unrelated: first(at).unwrap_or(1.0), related: None };
        let mut all = Vec::from_iter((0..articles.len()).map(unread));
        for (at, logits) in read.into_iter().zip((self.classify)(&pairs)?) {
            let related = [logits[0], logits[1], logits[2]];
            let own = -related.iter().map(|&related| f64::from(related - logits[3]).exp()).sum::<f64>().ln();
            let both = first(at).map_or(own, |score| (own + logit(score)) / 2.0);
            all[at] = StanceScores { unrelated: sigmoid(both), related: Some(related) };
        }
        Ok(all)
    }
}

/// The model with what dev chose for it.
pub struct StanceScorer {
    pub model: StanceModel,
    pub threshold: f64,
    pub offsets: [f32; 3],
}

impl Scorer for StanceScorer {
    fn predict(&self, articles: &[Article<&str>]) -> Result<Vec<Prediction>> {
        let predict = |scores: StanceScores| Prediction {
            score: scores.unrelated,
            stance: Some(scores.decide(self.threshold, self.offsets)),
            ..Prediction::default()
        };
        Ok(self.model.scores(articles)?.into_iter().map(predict).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    /// Gives an article the score that its headline spells.
    struct Spelled;

    impl Scorer for Spelled {
        fn predict(&self, articles: &[Article<&str>]) -> Result<Vec<Prediction>> {
            let scored =
                |article: &Article<&str>| Ok(Prediction { score: article.headline.parse()?, ..<_>::default() });
            articles.iter().map(scored).collect()
        }
    }

    #[test]
    fn the_cross_encoder_reads_only_what_the_first_stage_leaves_and_both_count() {
        let classify = |pairs: &[[&str; 2]]| {
            assert!(pairs.iter().all(|pair| pair[1] != "0.995"));
            // The odds of unrelated are 1 to 4.
            Ok(vec![vec![0.0, 0.0, 2f32.ln(), 0.0]; pairs.len()])
        };
        let model = StanceModel::new(Box::new(classify), Some(Arc::new(Spelled)), &Config::default());
        let articles = ["0.995", "0.8", "0.2"].map(|headline| Article::from_parts(headline, vec!["A body."]));
        let scores: [_; 3] = model.scores(&articles).unwrap().try_into().ok().unwrap();
        assert_eq!(scores.map(|scores| (scores.unrelated * 1e3).round()), [995.0, 500.0, 200.0]);
        let decided = |threshold, offsets| scores.map(|scores| scores.decide(threshold, offsets));
        assert_eq!(decided(0.4, [0.0; 3]), [Stance::Unrelated, Stance::Unrelated, Stance::Discuss]);
        assert_eq!(decided(1.0, [0.0, 1.0, 0.0]), [Stance::Unrelated, Stance::Disagree, Stance::Disagree]);
    }
}
