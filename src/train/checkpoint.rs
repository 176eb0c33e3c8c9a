//! Everything that the rest of a run depends on, in one file, so that it is whole or the one before it is.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::Session;
use crate::features::Stored;
use crate::nn::{Backend, Builder, Weights, tensors};
use crate::optim::Adam;
use crate::run::{self, Best, Run};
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

/// Where a command begins: at the run's checkpoint, or with none at the beginning.
pub struct Start {
    path: PathBuf,
    stored: Option<Stored>,
    pub state: State,
    /// The budget in time of this command.
    pub seconds: Option<f64>,
}

const CHECKPOINT: &str = "checkpoint.safetensors";
/// What the graph model has learned before its first step.
pub const GROUNDWORK: &str = "groundwork.safetensors";
pub const ENCODINGS: &str = "encodings.safetensors";

pub fn write(run: &Run, state: &State, weights: &Weights, adam: &Adam) -> Result<()> {
    let named = weights.named().map(|(name, weight)| (name.to_string(), weight));
    tensors::write(&run.folder.join(CHECKPOINT), state, named.chain(adam.named(weights)))
}

impl Start {
    pub fn read(Session { job, run, config, .. }: &Session) -> Result<Self> {
        let path = run.folder.join(CHECKPOINT);
        let (state, stored): (Option<State>, _) = path.exists().then(|| tensors::read(&path)).transpose()?.unzip();
        let seconds = match &state {
            Some(state) if job.max_minutes.is_none() => state.seconds_left,
            _ => job.seconds(config),
        };
        Ok(Self { path, stored, state: state.unwrap_or_default(), seconds })
    }

    /// `embedding` is called only at the beginning.
    pub fn builder(&self, backend: Backend, seed: u64, embedding: impl FnOnce() -> Result<Tensor>) -> Result<Builder> {
        Ok(match &self.stored {
            Some(stored) => Builder::stored(backend, stored),
            None => Builder::fresh(backend, seed, embedding()?),
        })
    }

    pub fn adam(&self, weights: &Weights) -> Result<Adam> {
        self.stored.as_ref().map_or_else(|| Ok(Adam::new(weights)), |stored| self.check(Adam::restore(weights, stored)))
    }

    /// Blames the checkpoint if something could not be made of it.
    pub fn check<T>(&self, made: Result<T>) -> Result<T> {
        made.with_context(|| format!("{} does not belong to this run", self.path.display()))
    }
}

/// A finished run needs no checkpoint, nor what a kill left of a write. One that stays does no harm.
pub fn remove(run: &Run) {
    let files = [CHECKPOINT, GROUNDWORK, ENCODINGS].map(|name| run.folder.join(name));
    for file in files.iter().chain([&run.folder.join(run::WEIGHTS)]).map(|file| partial(file)).chain(files.clone()) {
        let _ = fs::remove_file(file);
    }
}
