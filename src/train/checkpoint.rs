//! The state that training resumes from. It is one file, replaced atomically, so a kill leaves the previous one intact.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tch::Tensor;

use crate::nn::tensors::Stored;
use crate::nn::{Backend, Builder, Weights, tensors};
use crate::optim::Adam;
use crate::run::{self, DevResult, Run};
use crate::system::files::{cannot_write, partial};

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub steps: u64,
    pub tokens: u64,
    /// In steps alone.
    pub seconds: f64,
    pub progress: f64,
    /// Of a budget in minutes.
    pub seconds_left: Option<f64>,
    /// What the latest pass over dev showed that the end of training needs.
    #[serde(default)]
    pub seconds_to_end: f64,
    /// The share of the budget at the latest pass over dev.
    pub measured_at: f64,
    /// The examples that a pass reads, once the first has settled it.
    pub dev_size: Option<usize>,
    pub best: Option<DevResult>,
    pub passes_without_gain: u64,
}

/// Where training goes on from. If no file was stored, that is the beginning.
pub struct Checkpoint {
    path: PathBuf,
    stored: Option<Stored>,
    pub state: State,
    /// The budget in time of this command.
    pub seconds: Option<f64>,
}

const CHECKPOINT: &str = "checkpoint.safetensors";
/// What the graph model has learned before its first step. Unfinished runs of every release have it under this name.
pub const PRECOMPUTED: &str = "groundwork.safetensors";
pub const ENCODINGS: &str = "encodings.safetensors";

pub fn write(folder: &Path, state: &State, weights: &Weights, adam: &Adam) -> Result<()> {
    let named = weights.named().map(|(name, weight)| (name.to_string(), weight));
    tensors::write(&folder.join(CHECKPOINT), state, named.chain(adam.named(weights)))
}

impl Checkpoint {
    /// `seconds` is the budget in time. Unless it `is_new`, a resumed job gets what was left of it.
    pub fn read(folder: &Path, seconds: Option<f64>, is_new: bool) -> Result<Self> {
        let path = folder.join(CHECKPOINT);
        let (state, stored): (Option<State>, _) = path.exists().then(|| tensors::read(&path)).transpose()?.unzip();
        let seconds = match &state {
            Some(state) if !is_new => state.seconds_left,
            _ => seconds,
        };
        Ok(Self { path, stored, state: state.unwrap_or_default(), seconds })
    }

    pub fn exists(folder: &Path) -> bool {
        folder.join(CHECKPOINT).exists()
    }

    pub fn discard(folder: &Path) -> Result<()> {
        let path = folder.join(CHECKPOINT);
        if path.exists() { fs::remove_file(&path).with_context(|| cannot_write(&path)) } else { Ok(()) }
    }

    /// Words to end a message with; none at the beginning.
    pub fn describe(&self) -> String {
        if self.state.steps > 0 { format!(", resuming after step {}", self.state.steps) } else { String::new() }
    }

    /// Frees the tensors.
    pub fn into_state(self) -> State {
        self.state
    }

    /// The stored weights, or else at the beginning those of `fresh`.
    pub fn builder_or(&self, backend: Backend, fresh: impl FnOnce() -> Result<Builder>) -> Result<Builder> {
        self.stored.as_ref().map_or_else(fresh, |stored| Ok(Builder::stored(backend, stored)))
    }

    /// `embedding` is called only at the beginning.
    pub fn builder(&self, backend: Backend, seed: u64, embedding: impl FnOnce() -> Result<Tensor>) -> Result<Builder> {
        self.builder_or(backend, || Ok(Builder::fresh(backend, seed, embedding()?)))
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
    let _ = fs::remove_dir_all(run.folder.join(super::lora::STATES));
    let files = [CHECKPOINT, PRECOMPUTED, ENCODINGS].map(|name| run.folder.join(name));
    for file in files.iter().chain([&run.folder.join(run::WEIGHTS)]).map(|file| partial(file)).chain(files.clone()) {
        let _ = fs::remove_file(file);
    }
}
