//! The loop: steps, passes over dev, early stopping and checkpoints.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::budget::Budget;
use super::checkpoint::{Checkpoint, State};
use super::dev::{DEV_SHARE, Dev};
use super::log::{Line, Log};
use super::{Outcome, Session, start};
use crate::config::Config;
use crate::dataset::Batches;
use crate::model::Neural;
use crate::nn::Builder;
use crate::optim::{Adam, rate_factor};
use crate::run::{self, Best, Run, tensors};
use crate::system::interrupt;
use crate::system::progress::{Progress, left, note};
use crate::system::random::rng;

struct Trainer<'a> {
    run: &'a Run,
    config: &'a Config,
    now: Checkpoint,
    batches: Batches<'a>,
    dev: Dev,
    budget: Budget,
    bar: Progress,
}

pub fn train(Session { job, run, config, training, dev, vectors, backend }: Session) -> Result<Outcome> {
    let batches = Batches::new(training, config, job.design.ip);
    let steps =
        if config.train.steps > 0 { config.train.steps } else { config.train.epochs * batches.steps_an_epoch() };
    let resumed = Checkpoint::read(run, config, backend)?;
    let seconds = match &resumed {
        Some(resumed) if job.max_minutes.is_none() => resumed.state.seconds_left,
        _ => job.seconds(config),
    };
    let from =
        resumed.as_ref().map_or(String::new(), |resumed| format!(", resuming after step {}", resumed.state.steps));
    let (name, device) = (job.design.name(), backend.name());
    note(format!("training {name} on {device} with {} articles, for at most {steps} steps{from}", training.len()));

    let fresh = || -> Result<_> {
        let tokenizer = run.tokenizer()?;
        let embedding = start::vectors(config, &training.texts(), &tokenizer, vectors, backend, seconds)?;
        let neural = Neural::new(job.design.model, config, tokenizer, Builder::fresh(backend, config.seed, embedding))?;
        Ok(Checkpoint { adam: Adam::new(&neural.weights), neural, state: State::default() })
    };
    let now = resumed.map_or_else(fresh, Ok)?;
    let budget = Budget::new(steps, job.began, seconds, now.state.progress);
    Trainer { run, config, now, batches, dev, budget, bar: Progress::bar() }.finish()
}

impl Trainer<'_> {
    fn finish(mut self) -> Result<Outcome> {
        let (train, mut saved) = (&self.config.train, Instant::now());
        let (mut log, mut recent_loss) = (Log::open(&self.run.folder, self.now.state.steps)?, None);
        loop {
            let mut line = self.step()?;
            let pass = |progress: f64| (progress * train.dev_passes as f64 + 1e-9).floor();
            if pass(self.now.state.progress) > pass(self.now.state.measured_at) {
                line.dev_auroc = Some(self.measure()?);
            }
            log.write(&line)?;

            let state = &mut self.now.state;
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

            let stop = interrupt::requested();
            if stop || saved.elapsed().as_secs_f64() >= train.checkpoint_seconds {
                state.seconds_left = self.budget.seconds_left();
                self.now.write(self.run)?;
                saved = Instant::now();
            }
            if stop {
                bail!("interrupted after step {}", line.step);
            }
        }
    }

    fn step(&mut self) -> Result<Line> {
        let (began, train, Checkpoint { neural, adam, state }) = (Instant::now(), &self.config.train, &mut self.now);
        let lesson = neural.learn(&self.batches.batch(state.steps), rng(self.config.seed, "dropout", state.steps));
        ensure!(
            lesson.loss.is_finite(),
            "the loss is {} at step {}: lower train.learning_rate",
            lesson.loss,
            state.steps + 1
        );
        let rate = train.learning_rate * rate_factor(train.schedule, state.progress);
        adam.update(
            &neural.weights,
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
        Ok(Line { step, tokens, seconds, loss: lesson.loss, learning_rate: Some(rate), dev_auroc: None })
    }

    /// Passes over dev, and stores the weights if they are the best so far.
    fn measure(&mut self) -> Result<f64> {
        let (began, train, Checkpoint { neural, state, .. }) = (Instant::now(), &self.config.train, &mut self.now);
        // Every pass reads the same examples: as many as the first had time for.
        let limit = self.budget.seconds.filter(|_| state.dev_size.is_none());
        let limit = limit.map(|seconds| seconds * DEV_SHARE / train.dev_passes as f64);
        let model = self.run.about().design.wrap(neural);
        let scored = self.dev.score(&*model, state.dev_size.unwrap_or(train.dev_examples), limit);
        let dev_auroc = scored.auroc().context("the dev split has only one class")?;
        (state.dev_size, state.measured_at) = (Some(scored.len()), state.progress);

        let before = state.best.map_or(-1.0, |best| best.dev_auroc);
        state.passes_without_gain = if dev_auroc > before { 0 } else { state.passes_without_gain + 1 };
        if dev_auroc >= before {
            let best = state.best.insert(Best { step: state.steps, dev_auroc, threshold: scored.best_threshold() });
            let weights = neural.weights.named().map(|(name, weight)| (name.to_string(), weight));
            tensors::write(&self.run.folder.join(run::WEIGHTS), best, weights)?;
        }
        let mark = if dev_auroc >= before { ", the best so far" } else { "" };
        self.bar.note(format!("step {}: AUROC {dev_auroc:.4} on {} dev articles{mark}", state.steps, scored.len()));
        let ending = began.elapsed().as_secs_f64() + state.seconds / state.steps as f64;
        self.budget.reserve = self.budget.reserve.max(1.5 * ending + 0.2);
        Ok(dev_auroc)
    }
}
