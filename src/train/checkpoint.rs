//! Everything that the rest of a run depends on, in one file, so that it is whole or the one before it is.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::model::Neural;
use crate::nn::{Backend, Builder};
use crate::optim::Adam;
use crate::run::{self, Best, Run, tensors};
use crate::system::files::partial;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub steps: u64,
    pub tokens: u64,
    /// In steps alone.
    pub seconds: f64,
    pub progress: f64,
    /// Of a budget in minutes.
    pub seconds_left: Option<f64>,
    /// The share of the budget at the latest pass over dev.
    pub measured_at: f64,
    /// The examples that a pass reads, once the first has settled it.
    pub dev_size: Option<usize>,
    pub best: Option<Best>,
    pub passes_without_gain: u64,
}

pub struct Checkpoint {
    pub neural: Neural,
    pub adam: Adam,
    pub state: State,
}

fn path(run: &Run) -> PathBuf {
    run.folder.join("checkpoint.safetensors")
}

impl Checkpoint {
    pub fn write(&self, run: &Run) -> Result<()> {
        let weights = self.neural.weights.named().map(|(name, weight)| (name.to_string(), weight));
        tensors::write(&path(run), &self.state, weights.chain(self.adam.named(&self.neural.weights)))
    }

    /// None if the run stopped before its first.
    pub fn read(run: &Run, config: &Config, backend: Backend) -> Result<Option<Self>> {
        let path = path(run);
        if !path.exists() {
            return Ok(None);
        }
        let (tokenizer, (state, stored)) = (run.tokenizer()?, tensors::read(&path)?);
        let weights = stored.iter().map(|(name, tensor)| (name.clone(), tensor.shallow_clone())).collect();
        let foreign = || format!("{} does not belong to this run", path.display());
        let neural = Neural::new(run.about().design.model, config, tokenizer, Builder::stored(backend, weights));
        let neural = neural.with_context(foreign)?;
        Ok(Some(Self { adam: Adam::restore(&neural.weights, &stored).with_context(foreign)?, neural, state }))
    }
}

/// A finished run needs no checkpoint, nor what a kill left of a write. One that stays does no harm.
pub fn remove(run: &Run) {
    for file in [partial(&path(run)), partial(&run.folder.join(run::WEIGHTS)), path(run)] {
        let _ = fs::remove_file(file);
    }
}
