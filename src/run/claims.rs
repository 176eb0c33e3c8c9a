//! Opens the claim checker, and joins its score with another model's, so that one ranking covers every fault.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::cleansed::Cleansed;
use super::crawler_faults::OnlyContradictionsIfCutOff;
use super::{DevResult, KIND, Run, builtin};
use crate::claim::{ByLanguage, Checker, Defaults, Limits, OnlyEnglish, Screened};
use crate::corpus::Article;
use crate::corpus::cleanse::Cleanser;
use crate::encoder::transformer::Source;
use crate::model::{Architecture, Prediction, Scorer, SharedScorer};
use crate::nn::{Backend, tensors};
use crate::optim::{logit, sigmoid};
use crate::system::files::Checksum;
use crate::system::progress::note;

/// With the screen, the second reading would take most of the time if it covered the whole body.
const FAST_WINDOWS: usize = 2;

/// The claim checker always reads behind the built-in cleansing, in training too.
pub fn claim_cleanser() -> Result<Cleanser> {
    Cleanser::new(builtin::cleansing()?)
}

pub fn cleansed_for_claims(checker: SharedScorer) -> Result<SharedScorer> {
    Ok(Arc::new(OnlyContradictionsIfCutOff(Arc::new(Cleansed { cleanser: claim_cleanser()?, inner: checker }))))
}

impl Run {
    /// The entailment model that a run of the claim checker was tuned from.
    pub fn claim_source(&self) -> Result<Source> {
        self.pinned_source(&self.config()?.claim.downloaded)
    }

    pub(super) fn checker(&self, backend: Backend, limits: Limits) -> Result<(SharedScorer, DevResult)> {
        let (name, kind) = (self.folder.display(), self.about().kind);
        ensure!(
            kind.model == Architecture::Claim,
            "{name} holds {}, and not a claim checker: give it to --run",
            kind.name()
        );
        let (best, tuned): (DevResult, _) = tensors::read(&self.weights()?)?;
        let settings = best.claim.with_context(|| format!("the weights of {name} are not a claim checker's"))?;
        let checker = Checker::open(&self.claim_source()?, Some(&tuned), settings, backend, limits)?;
        Ok((Arc::new(checker), best))
    }
}

/// Which claim checker a command asks for.
#[derive(Clone, Default)]
pub struct Claims {
    /// A run, a folder or a Hugging Face id. With none, the default for each article's language.
    pub model: Option<String>,
    /// Whether English articles must pass the screen first.
    pub is_fast: bool,
    /// Whether every default model is loaded at once, and not when an article first needs it. If the one for other
    /// languages cannot be, it is not tried again.
    pub loads_now: bool,
}

impl Claims {
    /// The checker, and the names and revisions of its models.
    pub fn open(&self, backend: Backend, limits: Limits) -> Result<(SharedScorer, String)> {
        let defaults = Defaults::get();
        let limits = if self.is_fast { Limits { windows: FAST_WINDOWS, ..limits } } else { limits };
        // A default model is loaded by its first call, even with no articles.
        let ready = |model: SharedScorer| if self.loads_now { model.predict(&[]).map(|_| model) } else { Ok(model) };
        let (mut english, other, mut names) = match &self.model {
            Some(name) => open_named(name, backend, limits).map(|(checker, name)| (checker.clone(), checker, name))?,
            None => (
                ready(defaults.open_english(backend, limits))?,
                ready(defaults.open_multilingual(backend, limits)).unwrap_or_else(only_english),
                format!("{} and {}, tuned", defaults.english.name(), defaults.multilingual.name()),
            ),
        };
        if self.is_fast {
            english = Arc::new(Screened { screen: ready(defaults.open_screen(backend, limits))?, checker: english });
            names += &format!(", screened by {}", defaults.screen.name());
        }
        Ok((cleansed_for_claims(Arc::new(ByLanguage { english, other }))?, names))
    }
}

fn only_english(cause: anyhow::Error) -> SharedScorer {
    note(format!("warning: only English articles can be checked: {cause:#}"));
    Arc::new(OnlyEnglish)
}

fn open_named(name: &str, backend: Backend, limits: Limits) -> Result<(SharedScorer, String)> {
    if KIND.manifest_path(Path::new(name)).exists() {
        let run = Run::open(Path::new(name))?;
        return Ok((run.checker(backend, limits)?.0, format!("{name}@{}", Checksum::of(&run.weights()?)?)));
    }
    let source = Source::find(name)?;
    let checker = Checker::open(&source, None, Defaults::get().untuned, backend, limits)?;
    note(format!("warning: the thresholds were not fitted to {name}, so --false-alarms is only a rough guide"));
    let identity = if source.is_downloaded() { source.identity()? } else { format!("{name}@{}", source.identity()?) };
    Ok((Arc::new(checker), identity))
}

pub struct WithClaims {
    pub base: SharedScorer,
    pub base_result: DevResult,
    pub checker: SharedScorer,
}

impl WithClaims {
    /// The base model's score on the scale of `claim_score`.
    fn base_share(&self, score: f64) -> f64 {
        /// Under the claim checker's, which so gets most of the 1% of false alarms.
        const AT_1_PERCENT: f64 = 0.8;
        /// What counts of the part above the threshold. The top of a ranking is thus the claim checker's, whose
        /// highest scores are more often right.
        const ABOVE_THRESHOLD: f64 = 0.02;
        let shift = logit(AT_1_PERCENT) - logit(self.base_result.threshold_at_1_percent.min(1.0));
        let (share, threshold) = (sigmoid(logit(score) + shift), Defaults::get().threshold_at_1_percent);
        share.min(threshold + (share - threshold) * ABOVE_THRESHOLD)
    }
}

impl Scorer for WithClaims {
    fn predict(&self, articles: &[Article<&str>]) -> Result<Vec<Prediction>> {
        let (bases, claims) = (self.base.predict(articles)?, self.checker.predict(articles)?);
        let join = |(base, claim): (Prediction, Prediction)| {
            let share = self.base_share(base.score);
            // A headline from another story is unsupported too, but the base model has the better name for it.
            let is_base_fault = share > claim.score || base.score >= self.base_result.threshold_at_1_percent;
            Prediction {
                score: share.max(claim.score),
                fault: claim.fault.filter(|_| !is_base_fault),
                evidence: claim.evidence,
                claim_score: claim.claim_score,
                ..base
            }
        };
        Ok((bases, claims).into_par_iter().map(join).collect())
    }
}
