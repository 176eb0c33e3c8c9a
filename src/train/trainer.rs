//! The training loop of every network: steps, passes over dev, early stopping and checkpoints.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use tch::Tensor;

use super::budget::Budget;
use super::checkpoint::{self, Checkpoint, State};
use super::dev::DEV_SHARE;
use super::log::{Log, LogEntry};
use crate::config::TrainConfig;
use crate::nn::{StepOutput, Weights, read_every, to_vec};
use crate::optim::decay;
use crate::run::DevResult;
use crate::system::interrupt;
use crate::system::progress::{Progress, left, note};
use crate::system::random::{Rng, rng};

/// A network with its loss.
pub trait Trainable {
    type Batch: Send;

    fn weights(&self) -> &Weights;

    /// `rng` is for dropout.
    fn gradients(&self, batch: &Self::Batch, rng: Rng) -> Result<StepOutput>;

    /// Of the weight of this name, when `progress`, from 0 to 1, of the budget is spent.
    fn learning_rate(&self, weight: &str, progress: f64) -> f64;
}

/// Chooses among the weights that training passes through.
pub trait Validator {
    /// Scores the first `most` examples of dev, or as many as `seconds` allow, and says how many that was.
    fn measure(&self, step: u64, most: usize, seconds: Option<f64>) -> Result<(DevResult, usize)>;

    /// Stores the weights as the best so far.
    fn store(&self, weights: &Weights, result: &DevResult) -> Result<()>;
}

pub struct Trainer<'a> {
    /// Where the checkpoint and the log go.
    pub folder: &'a Path,
    pub config: &'a TrainConfig,
    pub seed: u64,
    /// The most steps to take.
    pub steps: u64,
    /// When the command began, since its budget in time counts from then.
    pub began: Instant,
    /// With none, training ends with the weights of its last step.
    pub validator: Option<&'a dyn Validator>,
}

impl Trainer<'_> {
    /// Trains `model` in place, from `checkpoint` on. `sampler` gives the batch of a step, and runs on another thread
    /// during the step before.
    pub fn fit<M: Trainable>(
        &self,
        model: &M,
        mut sampler: impl FnMut(u64) -> M::Batch + Send,
        checkpoint: Checkpoint,
    ) -> Result<State> {
        let mut adam = checkpoint.adam(model.weights())?;
        let mut budget = Budget::new(self.steps, self.began, checkpoint.seconds, checkpoint.state.progress);
        let mut state = checkpoint.into_state();
        // A pass over dev that is both the first and the last has none before it to show how long it takes.
        let is_only_pass = self.validator.is_some() && self.config.dev_passes == 1;
        budget.reserve =
            budget.seconds.filter(|_| is_only_pass).map_or(state.seconds_to_end, |all| 1.5 * DEV_SHARE * all);
        let (mut log, mut bar, mut saved) = (Log::open(self.folder, state.steps)?, Progress::bar(), Instant::now());
        let (mut next, mut unread, mut recent_loss) = (None, Vec::new(), None);
        loop {
            let (began, step) = (Instant::now(), state.steps);
            let batch = next.take().unwrap_or_else(|| sampler(step));
            let output = rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = Some(sampler(step + 1)));
                model.gradients(&batch, rng(self.seed, "dropout", step))
            })?;
            let (progress, clip) = (state.progress, (self.config.clip, self.config.clip_norm));
            decay(model.weights(), |name| self.config.weight_decay * model.learning_rate(name, progress));
            adam.update(model.weights(), &output.gradients, step, |name| model.learning_rate(name, progress), clip);
            state.steps += 1;
            state.tokens += output.tokens as u64;
            state.seconds += began.elapsed().as_secs_f64();
            state.progress = progress.max(budget.progress(state.steps));
            let is_due = step.is_multiple_of(read_every(&output.loss)) || state.progress >= 1.0;
            unread.push((LogEntry::after(&state, model.learning_rate("", progress)), output.loss));

            let pass = |progress: f64| (progress * self.config.dev_passes as f64 + 1e-9).floor();
            let validator = self.validator.filter(|_| pass(state.progress) > pass(state.measured_at));
            let saves = saved.elapsed().as_secs_f64() >= self.config.checkpoint_seconds;
            if !(is_due || validator.is_some() || saves || interrupt::requested()) {
                continue;
            }
            let mut entries = read_losses(std::mem::take(&mut unread), &mut state)?;
            let mut entry = entries.pop().expect("this step's");
            if let Some(validator) = validator {
                entry.dev_auroc = Some(self.validate(validator, model.weights(), &mut state, &mut budget)?);
            }
            entries.iter().chain([&entry]).try_for_each(|entry| log.write(entry))?;

            let patience = self.config.patience;
            if state.progress >= 1.0 || (patience > 0 && state.passes_without_gain >= patience) {
                return Ok(state);
            }
            let loss = *recent_loss.insert(recent_loss.map_or(entry.loss, |loss: f64| 0.95 * loss + 0.05 * entry.loss));
            let (speed, left) = (entry.tokens as f64 / entry.seconds, left(budget.forecast(state.progress)));
            bar.show(state.progress, format!("step {}, loss {loss:.3}, {speed:.0} tokens/s, {left}", entry.step));

            // Asked only now, so that a Ctrl-C during the pass over dev costs no further step.
            let stops = interrupt::requested();
            if saves || stops {
                state.seconds_left = budget.seconds_left();
                checkpoint::write(self.folder, &state, model.weights(), &adam)?;
                saved = Instant::now();
            }
            if stops {
                bail!("interrupted after step {}", entry.step);
            }
        }
    }

    /// Passes over dev, stores the weights if they are the best so far, and gives their AUROC.
    fn validate(
        &self,
        validator: &dyn Validator,
        weights: &Weights,
        state: &mut State,
        budget: &mut Budget,
    ) -> Result<f64> {
        let began = Instant::now();
        // Every pass reads the same examples: as many as the first had time for.
        let limit = budget.seconds.filter(|_| state.dev_size.is_none());
        let limit = limit.map(|seconds| seconds * DEV_SHARE / self.config.dev_passes as f64);
        let (found, size) =
            validator.measure(state.steps, state.dev_size.unwrap_or(self.config.dev_examples), limit)?;
        (state.dev_size, state.measured_at) = (Some(size), state.progress);

        let (merit, before) = (found.merit().unwrap_or(0.0), state.best.and_then(|best| best.merit()).unwrap_or(-1.0));
        state.passes_without_gain = if merit > before { 0 } else { state.passes_without_gain + 1 };
        if merit >= before {
            validator.store(weights, state.best.insert(found))?;
        }
        let mark = if merit >= before { ", the best so far" } else { "" };
        note(format!("step {}: {} on {size} dev articles{mark}", state.steps, found.describe()));
        let ending = began.elapsed().as_secs_f64() + state.seconds / state.steps as f64;
        state.seconds_to_end = 1.5 * ending + 0.2;
        budget.reserve = budget.reserve.max(state.seconds_to_end);
        Ok(found.dev_auroc.unwrap_or(0.0))
    }
}

/// Fills in the losses of these steps. It waits for the device to finish them, which counts as time of the last.
fn read_losses(steps: Vec<(LogEntry, Tensor)>, state: &mut State) -> Result<Vec<LogEntry>> {
    let (began, (mut entries, losses)): (_, (Vec<_>, Vec<_>)) = (Instant::now(), steps.into_iter().unzip());
    for (entry, loss) in entries.iter_mut().zip(to_vec(&Tensor::stack(&losses, 0))) {
        ensure!(loss.is_finite(), "the loss is {loss} at step {}: lower train.learning_rate", entry.step);
        entry.loss = loss.into();
    }
    state.seconds += began.elapsed().as_secs_f64();
    entries.last_mut().into_iter().for_each(|entry| entry.seconds = state.seconds);
    Ok(entries)
}
