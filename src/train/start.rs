//! A network before its first step, with embeddings from static vectors or from a Gaussian.

use std::time::Instant;

use anyhow::Result;
use tch::Tensor;

use super::budget::Budget;
use super::checkpoint::{Checkpoint, State};
use crate::config::Config;
use crate::dataset::Store;
use crate::encoder::vectors::Learner;
use crate::model::Neural;
use crate::nn::{Backend, Builder, init};
use crate::optim::Adam;
use crate::run::Run;
use crate::system::interrupt;
use crate::system::progress::{Progress, left};
use crate::system::random::rng;
use crate::text::Tokenizer;

/// The most of a budget in minutes that the static vectors take.
const VECTORS_SHARE: f64 = 0.2;

/// `seconds` is the budget of the whole command.
pub fn fresh(run: &Run, config: &Config, store: &Store, backend: Backend, seconds: Option<f64>) -> Result<Checkpoint> {
    let (tokenizer, model) = (run.tokenizer()?, &config.model);
    let embedding = match config.vectors.steps {
        0 => init::gaussian(
            &mut rng(config.seed, "embedding", 0),
            &[tokenizer.len(), model.embedding],
            model.embedding_scale,
        ),
        _ => vectors(config, store, &tokenizer, backend, seconds.map(|seconds| seconds * VECTORS_SHARE))?,
    };
    let neural =
        Neural::new(run.about().design.model, config, tokenizer, Builder::fresh(backend, config.seed, embedding))?;
    Ok(Checkpoint { adam: Adam::new(&neural.weights), neural, state: State::default() })
}

fn vectors(
    config: &Config,
    store: &Store,
    tokenizer: &Tokenizer,
    backend: Backend,
    seconds: Option<f64>,
) -> Result<Tensor> {
    let (began, mut bar) = (Instant::now(), Progress::bar());
    let mut learner = Learner::new(backend, store, tokenizer, config)?;
    let budget = Budget::new(learner.steps(), began, seconds, 0.0);
    let (mut steps, mut loss) = (0, f64::NAN);
    while let progress @ ..1.0 = budget.progress(steps) {
        interrupt::check()?;
        loss = learner.step(steps, progress);
        steps += 1;
        bar.show(
            progress,
            format!("static vectors: step {steps}, loss {loss:.3}, {}", left(budget.forecast(progress))),
        );
    }
    bar.note(format!("static vectors: {steps} steps in {:.0} s, loss {loss:.3}", began.elapsed().as_secs_f64()));
    Ok(learner.finish(config.model.embedding_scale))
}
