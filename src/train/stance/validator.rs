//! Measures the stance model on dev, and fits its threshold and offsets.

use anyhow::Result;

use crate::eval::{Confusion, Scored};
use crate::nn::Weights;
use crate::run::{DevResult, Run};
use crate::stance::{StanceModel, StanceResult};
use crate::train::dev::{Dev, best, store_weights};
use crate::train::trainer::Validator;

/// The offsets that are tried for agree and for disagree.
const OFFSETS: [f32; 9] = [-2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0];
/// The merit that an offset of 1 must gain. Dev has few stories, so a small gain there is chance.
const PENALTY: f64 = 0.005;

pub struct StanceValidator<'a> {
    pub run: &'a Run,
    pub dev: &'a Dev,
    pub model: StanceModel,
}

impl Validator for StanceValidator<'_> {
    fn measure(&self, step: u64, most: usize, seconds: Option<f64>) -> Result<(DevResult, usize)> {
        let (mut scores, mut labels) = (Vec::new(), Vec::new());
        for (articles, are_unrelated) in self.dev.blocks(most, seconds) {
            scores.extend(self.model.scores(&articles)?);
            labels.extend(are_unrelated);
        }
        let result = best(step, &Scored::from_iter(scores.iter().map(|scores| scores.unrelated).zip(labels)))?;
        let under = |offsets| {
            let predicted = scores.iter().map(|scores| scores.decide(result.threshold, offsets));
            let confusion = Confusion::from_iter(self.dev.stances().zip(predicted));
            StanceResult { offsets, weighted_score: confusion.weighted_score(), macro_f1: confusion.macro_f1() }
        };
        let penalised = |result: &StanceResult| {
            result.merit() - PENALTY * result.offsets.iter().map(|&offset| f64::from(offset.abs())).sum::<f64>()
        };
        let all = OFFSETS.into_iter().flat_map(|agree| OFFSETS.map(|disagree| under([agree, disagree, 0.0])));
        let stance = all.max_by(|a, b| penalised(a).total_cmp(&penalised(b)));
        Ok((DevResult { stance, ..result }, scores.len()))
    }

    fn store(&self, weights: &Weights, result: &DevResult) -> Result<()> {
        store_weights(self.run, result, weights.named())
    }
}
