//! A network with its supply of batches: what the loop needs to know of either.

use anyhow::Result;

use super::checkpoint::Start;
use super::{Session, start};
use crate::dataset::{Batch, Batches};
use crate::features::Stored;
use crate::model::{Design, Lesson, Model, Neural, Tokens};
use crate::nn::Weights;
use crate::system::random::Rng;

pub trait Pupil {
    fn weights(&self) -> &Weights;

    /// What scoring needs besides the weights.
    fn fixed(&self) -> Stored {
        Stored::new()
    }

    /// From the batch of this step. `rng` is for dropout.
    fn learn(&mut self, step: u64, rng: Rng) -> Lesson;

    fn model(&self) -> Box<dyn Model + '_>;

    /// How many examples of dev it can be measured on, if not all.
    fn dev_size(&self) -> Option<usize> {
        None
    }
}

/// One of the paper's networks.
pub struct DualEncoder<'a> {
    design: Design,
    neural: Neural,
    batches: Batches<'a>,
    /// The batch of the next step.
    next: Option<(Batch<'a>, Tokens)>,
}

impl<'a> DualEncoder<'a> {
    pub fn new(session: &mut Session<'a>, batches: Batches<'a>, from: &Start) -> Result<Self> {
        let Session { job, run, config, training, backend, .. } = *session;
        let tokenizer = run.tokenizer()?;
        let embedding =
            || start::vectors(config, &training.texts(), &tokenizer, session.vectors.take(), backend, from.seconds);
        let builder = from.builder(backend, config.seed, embedding)?;
        Ok(Self {
            design: job.design,
            neural: from.check(Neural::new(job.design.model, config, tokenizer, builder))?,
            batches,
            next: None,
        })
    }
}

impl Pupil for DualEncoder<'_> {
    fn weights(&self) -> &Weights {
        &self.neural.weights
    }

    fn learn(&mut self, step: u64, rng: Rng) -> Lesson {
        let Self { neural, batches, next, .. } = self;
        let reader = &neural.reader;
        let mut prepare = |step| {
            let batch = batches.batch(step);
            let tokens = reader.read(&batch);
            (batch, tokens)
        };
        let (batch, tokens) = next.take().unwrap_or_else(|| prepare(step));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| *next = Some(prepare(step + 1)));
            neural.learn(&batch, &tokens, rng)
        })
    }

    fn model(&self) -> Box<dyn Model + '_> {
        self.design.wrap(&self.neural)
    }
}
