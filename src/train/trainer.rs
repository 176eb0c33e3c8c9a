//! The loop: steps, passes over dev, early stopping and checkpoints.

use std::time::Instant;

use anyhow::{Result, bail, ensure};
use tch::Tensor;

use super::budget::Budget;
use super::checkpoint::{self, Start, State};
use super::dev::{self, DEV_SHARE, Dev};
use super::graph::GraphPupil;
use super::log::{Line, Log};
use super::pupil::{DualEncoder, Pupil};
use super::{Outcome, Session};
use crate::config::Config;
use crate::dataset::Batches;
use crate::model::{Architecture, BATCH_BYTES};
use crate::nn::{read_every, tensors, to_vec};
use crate::optim::{Adam, rate_factor};
use crate::run::{self, Run};
use crate::system::interrupt;
use crate::system::progress::{Progress, left, note};
use crate::system::random::rng;

struct Trainer<'a> {
    run: &'a Run,
    config: &'a Config,
    pupil: Box<dyn Pupil + 'a>,
    adam: Adam,
    state: State,
    dev: Dev,
    budget: Budget,
    bar: Progress,
}

pub fn train(mut session: Session) -> Result<Outcome> {
    let Session { job, run, config, training, backend, .. } = session;
    let (batches, start) = (Batches::new(training, config, job.design.ip), Start::read(&session)?);
    let steps =
        if config.train.steps > 0 { config.train.steps } else { config.train.epochs * batches.steps_an_epoch() };
    let from =
        if start.state.steps > 0 { format!(", resuming after step {}", start.state.steps) } else { String::new() };
    let (name, device) = (job.design.name(), backend.name());
    note(format!("training {name} on {device} with {} articles, for at most {steps} steps{from}", training.len()));

    let pupil: Box<dyn Pupil> = match job.design.model {
        Architecture::Graph => Box::new(GraphPupil::new(&mut session, &start)?),
        _ => Box::new(DualEncoder::new(&mut session, batches, &start)?),
    };
    let (adam, budget) =
        (start.adam(pupil.weights())?, Budget::new(steps, job.began, start.seconds, start.state.progress));
    let state = State { dev_size: start.state.dev_size.or(pupil.dev_size()), ..start.state };
    drop(start);
    Trainer { run, config, pupil, adam, state, dev: session.dev, budget, bar: Progress::bar() }.finish()
}

impl Trainer<'_> {
    fn finish(mut self) -> Result<Outcome> {
        let (train, mut saved) = (&self.config.train, Instant::now());
        let (mut log, mut recent_loss) = (Log::open(&self.run.folder, self.state.steps)?, None);
        let mut unread = Vec::new();
        loop {
            unread.push(self.step());
            let pass = |progress: f64| (progress * train.dev_passes as f64 + 1e-9).floor();
            let measures = pass(self.state.progress) > pass(self.state.measured_at);
            let stop = interrupt::requested();
            let saves = stop || saved.elapsed().as_secs_f64() >= train.checkpoint_seconds;
            let is_due = (self.state.steps - 1).is_multiple_of(read_every(&unread[0].1)) || self.state.progress >= 1.0;
            if !(is_due || measures || saves) {
                continue;
            }
            let mut lines = self.read(std::mem::take(&mut unread))?;
            let mut line = lines.pop().expect("this step's");
            if measures {
                line.dev_auroc = Some(self.measure()?);
            }
            lines.iter().chain([&line]).try_for_each(|line| log.write(line))?;

            let state = &mut self.state;
            let stopped_early =
                state.progress < 1.0 && train.patience > 0 && state.passes_without_gain >= train.patience;
            if let Some(best) = state.best.filter(|_| state.progress >= 1.0 || stopped_early) {
                return Ok(Outcome {
                    steps: state.steps,
                    tokens: state.tokens,
                    seconds: state.seconds,
                    stopped_early,
                    best,
                });
            }
            let loss = *recent_loss.insert(recent_loss.map_or(line.loss, |loss: f64| 0.95 * loss + 0.05 * line.loss));
            let (speed, left) = (line.tokens as f64 / line.seconds, left(self.budget.forecast(state.progress)));
            self.bar.show(state.progress, format!("step {}, loss {loss:.3}, {speed:.0} tokens/s, {left}", line.step));

            if saves {
                state.seconds_left = self.budget.seconds_left();
                checkpoint::write(self.run, state, self.pupil.weights(), &self.adam)?;
                saved = Instant::now();
            }
            if stop {
                bail!("interrupted after step {}", line.step);
            }
        }
    }

    /// Its line of the log, and the loss that the line still lacks.
    fn step(&mut self) -> (Line, Tensor) {
        let (began, train, state) = (Instant::now(), &self.config.train, &mut self.state);
        let lesson = self.pupil.learn(state.steps, rng(self.config.seed, "dropout", state.steps));
        let rate = train.learning_rate * rate_factor(train.schedule, state.progress);
        self.adam.update(
            self.pupil.weights(),
            &lesson.gradients,
            state.steps,
            [rate, rate * train.embedding_rate],
            (train.clip, train.clip_norm),
        );
        state.steps += 1;
        state.tokens += lesson.tokens as u64;
        state.seconds += began.elapsed().as_secs_f64();
        state.progress = state.progress.max(self.budget.progress(state.steps));
        let (step, tokens, seconds) = (state.steps, state.tokens, state.seconds);
        (Line { step, tokens, seconds, loss: 0.0, learning_rate: Some(rate), dev_auroc: None }, lesson.loss)
    }

    /// Waits for the device to finish these steps, which counts as time of the last.
    fn read(&mut self, steps: Vec<(Line, Tensor)>) -> Result<Vec<Line>> {
        let (began, (mut lines, losses)): (_, (Vec<_>, Vec<_>)) = (Instant::now(), steps.into_iter().unzip());
        for (line, loss) in lines.iter_mut().zip(to_vec(&Tensor::stack(&losses, 0))) {
            ensure!(loss.is_finite(), "the loss is {loss} at step {}: lower train.learning_rate", line.step);
            line.loss = loss.into();
        }
        self.state.seconds += began.elapsed().as_secs_f64();
        lines.last_mut().into_iter().for_each(|line| line.seconds = self.state.seconds);
        Ok(lines)
    }

    /// Passes over dev, and stores the weights if they are the best so far.
    fn measure(&mut self) -> Result<f64> {
        let (began, train, state) = (Instant::now(), &self.config.train, &mut self.state);
        // Every pass reads the same examples: as many as the first had time for.
        let limit = self.budget.seconds.filter(|_| state.dev_size.is_none());
        let limit = limit.map(|seconds| seconds * DEV_SHARE / train.dev_passes as f64);
        // So that one setting bounds the memory of both.
        let bytes = BATCH_BYTES.min(train.batch << 15);
        let scored = self.dev.score(&*self.pupil.model(), state.dev_size.unwrap_or(train.dev_examples), limit, bytes);
        let calibrates = self.run.about().design.model == Architecture::Graph;
        let found = if calibrates { dev::calibrated(state.steps, &scored) } else { dev::best(state.steps, &scored) }?;
        let dev_auroc = found.dev_auroc;
        (state.dev_size, state.measured_at) = (Some(scored.len()), state.progress);

        let before = state.best.map_or(-1.0, |best| best.dev_auroc);
        state.passes_without_gain = if dev_auroc > before { 0 } else { state.passes_without_gain + 1 };
        if dev_auroc >= before {
            let (best, fixed) = (state.best.insert(found), self.pupil.fixed());
            let weights = self.pupil.weights().named().chain(fixed.iter().map(|(name, tensor)| (&**name, tensor)));
            let weights = weights.map(|(name, weight)| (name.to_string(), weight));
            tensors::write(&self.run.folder.join(run::WEIGHTS), best, weights)?;
        }
        let mark = if dev_auroc >= before { ", the best so far" } else { "" };
        self.bar.note(format!("step {}: AUROC {dev_auroc:.4} on {} dev articles{mark}", state.steps, scored.len()));
        let ending = began.elapsed().as_secs_f64() + state.seconds / state.steps as f64;
        self.budget.reserve = self.budget.reserve.max(1.5 * ending + 0.2);
        Ok(dev_auroc)
    }
}
