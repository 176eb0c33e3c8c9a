//! Opens a run of the fine-tuned transformer.

use std::sync::Arc;

use anyhow::Result;

use super::{DetectorOptions, DevResult, Run, stack};
use crate::model::SharedScorer;
use crate::model::transformer::FineTuned;
use crate::nn::tensors;

impl Run {
    pub(super) fn fine_tuned(&self, options: DetectorOptions) -> Result<(SharedScorer, DevResult)> {
        let (kind, config, (best, tuned)) =
            (self.about().kind, self.config()?.transformer, tensors::read(&self.weights()?)?);
        let (source, backend) = (self.pinned_source(&config.downloaded)?, options.claims_backend()?);
        let model = FineTuned::new(&source, &tuned, config.tokens, options.claims_limits().tokens, backend)?;
        let model = kind.wrap(Arc::new(model), options.batch_bytes);
        Ok((stack(kind, model, self.cleansing()?, &self.false_alarms()?, None)?, best))
    }
}
