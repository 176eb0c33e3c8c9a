//! Opens a run of the stance model, and the copy of its first stage that it holds.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{DetectorOptions, DevResult, RELATED, Run};
use crate::corpus::Stance;
use crate::encoder::transformer::CrossEncoder;
use crate::model::SharedScorer;
use crate::nn::tensors;
use crate::stance::{StanceModel, StanceScorer};

impl Run {
    /// The run that `--related` named, if any.
    pub fn first_stage(&self, options: DetectorOptions) -> Result<Option<SharedScorer>> {
        if !self.manifest.files.keys().any(|name| name.starts_with(RELATED)) {
            return Ok(None);
        }
        Ok(Some(Arc::new(options.open(Some(&self.folder.join(RELATED)))?.without_crawler_faults())))
    }

    pub(super) fn stance_scorer(&self, options: DetectorOptions) -> Result<(SharedScorer, DevResult)> {
        let ((best, tuned), name): ((DevResult, _), _) = (tensors::read(&self.weights()?)?, self.folder.display());
        let result = best.stance.with_context(|| format!("the weights of {name} are not a stance model's"))?;
        let encoder =
            CrossEncoder::open(&self.claim_source()?, Some(&tuned), Stance::ALL.len(), options.claims_backend()?)
                .with_context(|| format!("cannot open {name}"))?;
        let most_tokens = options.claims_limits().tokens;
        let classify = Box::new(move |pairs: &[[&str; 2]]| encoder.logits(pairs, most_tokens));
        let model = StanceModel::new(classify, self.first_stage(options)?, &self.config()?);
        Ok((Arc::new(StanceScorer { model, threshold: best.threshold, offsets: result.offsets }), best))
    }
}
