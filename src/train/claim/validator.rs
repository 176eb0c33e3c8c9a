//! Measures the claim model on dev, and fits its thresholds.

use std::sync::Arc;

use anyhow::Result;

use crate::claim::{
    Checker, MOST_WINDOWS, SCORE_AT_1_PERCENT, SCORE_AT_5_PERCENT, Settings, Verdict, Verifier, verdict,
};
use crate::config::ClaimConfig;
use crate::eval::Scored;
use crate::nn::Weights;
use crate::optim::logit;
use crate::run::{DevResult, Run, cleansed_for_claims};
use crate::train::classifier::PairClassifier;
use crate::train::dev::{Dev, best, store_weights};
use crate::train::trainer::Validator;

/// The share of honest articles whose whole body is read.
const REREAD: f64 = 0.08;

impl Verifier for PairClassifier {
    fn verify(&self, pairs: &[[&str; 2]]) -> Result<Vec<Verdict>> {
        Ok(self.classify(pairs)?.iter().map(|logits| verdict(logits)).collect())
    }
}

pub struct ClaimValidator<'a> {
    pub run: &'a Run,
    pub dev: &'a Dev,
    pub model: Arc<PairClassifier>,
    pub config: &'a ClaimConfig,
}

impl Validator for ClaimValidator<'_> {
    /// The AUROC is of the first reading. The second costs several times as much, and only the thresholds need it, so
    /// only honest articles get it.
    fn measure(&self, step: u64, most: usize, seconds: Option<f64>) -> Result<(DevResult, usize)> {
        // With these, a score is the model's own chance of a fault.
        let [at_5_percent, at_1_percent] = [SCORE_AT_5_PERCENT, SCORE_AT_1_PERCENT].map(logit);
        let (window_bytes, backs_below) = (self.config.window_bytes, self.config.backs_below as f32);
        let mut settings =
            Settings { window_bytes, reread_from: f32::INFINITY, backs_below, at_5_percent, at_1_percent };
        let stack = |settings| {
            cleansed_for_claims(Arc::new(Checker {
                verifier: self.model.clone(),
                settings,
                most_windows: MOST_WINDOWS,
            }))
        };
        let first = self.dev.score(&*stack(settings)?, most, seconds.map(|both| both / 2.0))?;

        let gate = first.threshold_at(REREAD);
        settings.reread_from = logit(gate) as f32;
        let articles = self.dev.blocks(first.len(), None).flat_map(|block| block.0).zip(&first.0).enumerate();
        let reread = articles.filter(|(_, (_, (score, is_misleading)))| !is_misleading && *score >= gate);
        let (places, reread): (Vec<_>, Vec<_>) = reread.map(|(at, (article, _))| (at, article)).unzip();
        let mut both = Scored(first.0.clone());
        places.into_iter().zip(stack(settings)?.predict(&reread)?).for_each(|(at, found)| both.0[at].0 = found.score);

        // No article is flagged without the second reading.
        settings.at_5_percent = logit(both.threshold_at(0.05)).max(settings.reread_from.into());
        settings.at_1_percent = logit(both.threshold_at(0.01)).max(settings.at_5_percent + 0.5);
        let result = DevResult {
            threshold: settings.claim_score(logit(both.choose_threshold())),
            threshold_at_5_percent: SCORE_AT_5_PERCENT,
            threshold_at_1_percent: SCORE_AT_1_PERCENT,
            claim: Some(settings),
            ..best(step, &first)?
        };
        Ok((result, first.len()))
    }

    fn store(&self, weights: &Weights, result: &DevResult) -> Result<()> {
        store_weights(self.run, result, weights.named())
    }
}
