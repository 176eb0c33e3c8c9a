//! An entailment model, and what its labels say of a claim.

use anyhow::{Context, Result};

use super::tuned::{CLASSES, verdict};
use crate::encoder::transformer::{CONFIG, CrossEncoder, Source};
use crate::model::Fault;
use crate::nn::Backend;
use crate::nn::tensors::Stored;

/// What a model makes of one claim against one window.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The log-odds that the window does not back the claim.
    pub logit: f32,
    /// The likeliest fault, where the model can name it.
    pub fault: Option<Fault>,
}

/// Whatever reads claims against premises.
pub trait Verifier: Send + Sync {
    /// Each pair is a premise and a claim.
    fn verify(&self, pairs: &[[&str; 2]]) -> Result<Vec<Verdict>>;
}

/// Where a model has each label among its logits.
#[derive(Clone, Copy)]
pub struct NliLabels {
    pub count: usize,
    pub entailment: usize,
    /// Contradiction; or in a model of two labels, the one that is not entailment.
    pub contradiction: usize,
    pub neutral: Option<usize>,
}

impl NliLabels {
    /// From the model's config.
    pub fn of(source: &Source) -> Result<Self> {
        let names = source.config()?.labels();
        let find = |start: &str| names.iter().position(|name| name.to_lowercase().starts_with(start));
        let labels = find("entail").and_then(|entailment| {
            let contradiction = find("contradict").or((names.len() == 2).then(|| 1 - entailment))?;
            Some(Self { count: names.len(), entailment, contradiction, neutral: find("neutral") })
        });
        labels.with_context(|| {
            format!(
                "{}: it is not an entailment model, since its id2label is {names:?} and not entailment, neutral and \
                 contradiction. Name a model that was tuned on MNLI or the like",
                source.unusable(CONFIG)
            )
        })
    }

    /// Honest headlines are often neutral, so contradiction less entailment ranks better than the chance of entailment.
    fn verdict(self, logits: &[f32]) -> Verdict {
        let contradiction = logits[self.contradiction];
        let contradicts = self.neutral.is_some_and(|neutral| contradiction > logits[neutral]);
        Verdict { logit: contradiction - logits[self.entailment], fault: contradicts.then_some(Fault::Contradicted) }
    }
}

pub struct Entailment {
    model: CrossEncoder,
    /// None for a tuned model, whose logits are those of [`CLASSES`].
    labels: Option<NliLabels>,
    /// About this many tokens are read at a time.
    most_tokens: usize,
}

impl Entailment {
    /// `tuned` is what training stored.
    pub fn open(source: &Source, tuned: Option<&Stored>, backend: Backend, most_tokens: usize) -> Result<Self> {
        let labels = tuned.is_none().then(|| NliLabels::of(source)).transpose()?;
        let count = labels.map_or(CLASSES.len(), |labels| labels.count);
        Ok(Self { model: CrossEncoder::open(source, tuned, count, backend)?, labels, most_tokens })
    }
}

impl Verifier for Entailment {
    fn verify(&self, pairs: &[[&str; 2]]) -> Result<Vec<Verdict>> {
        let read = |logits: &Vec<f32>| self.labels.map_or_else(|| verdict(logits), |labels| labels.verdict(logits));
        Ok(self.model.logits(pairs, self.most_tokens)?.iter().map(read).collect())
    }
}
