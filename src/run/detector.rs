//! A run made ready to score articles as they were crawled: the outermost stage, and the library's public face.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::claims::{Claims, WithClaims, cleansed_for_claims};
use super::crawler_faults::CrawlerFaults;
use super::ensemble::Ensemble;
use super::flagged::Flagged;
use super::set_aside::SetAside;
use super::{DevResult, Run, builtin, stack};
use crate::claim::{Defaults, Limits, MOST_WINDOWS};
use crate::corpus::Article;
use crate::corpus::cleanse::{Cleansing, NamedLines};
use crate::model::{Architecture, BATCH_BYTES, ModelKind, Prediction, Scorer, SharedScorer};
use crate::nn::{Backend, Device, Precision};
use crate::system::batches;
use crate::system::panics::caught;

/// How a detector is run.
#[derive(Clone, Copy)]
pub struct DetectorOptions {
    pub device: Device,
    /// With none, f32; but int8 for a cross-encoder on the CPU.
    pub precision: Option<Precision>,
    /// The text that a model reads at a time.
    pub batch_bytes: usize,
    /// The percentage of congruent articles that may be flagged: 1 or 5.
    pub false_alarms: u8,
}

/// The text to score at a time. A GPU gets several batches, so that each is prepared while it reads the last. A
/// cross-encoder gets a few seconds of work, so that progress shows and a checkpoint is never far behind.
fn block_bytes(backend: Backend, has_cross_encoder: bool) -> usize {
    match (has_cross_encoder, backend.device().is_cuda()) {
        (false, false) => BATCH_BYTES,
        (false, true) => 16 * BATCH_BYTES,
        (true, false) => (128 << 10) * rayon::current_num_threads(),
        (true, true) => 2 * BATCH_BYTES,
    }
}

impl DetectorOptions {
    pub fn on(device: Device) -> Self {
        Self { device, precision: None, batch_bytes: BATCH_BYTES, false_alarms: 1 }
    }

    /// With no run, the built-in detector.
    pub fn open(self, run: Option<&Path>) -> Result<Detector> {
        let (backend, run) =
            (Backend::open_in(self.device, self.precision.unwrap_or_default())?, run.map(Run::open).transpose()?);
        let kind = run.as_ref().map_or(builtin::KIND, |run| run.about().kind);
        let (scorer, best) = match &run {
            Some(run) if kind.model == Architecture::Ensemble => {
                let (ensemble, best) = Ensemble::open(run, self)?;
                (Arc::new(ensemble) as SharedScorer, best)
            }
            Some(run) if kind.model == Architecture::Claim => {
                let (checker, best) = run.checker(self.claims_backend()?, self.claims_limits())?;
                (cleansed_for_claims(checker)?, best)
            }
            Some(run) if kind.model == Architecture::Transformer => run.fine_tuned(self)?,
            Some(run) if kind.model == Architecture::Stance => run.stance_scorer(self)?,
            _ => {
                let (parts, cleansing, best) = run.as_ref().map_or_else(builtin::read, |run| run.read(backend))?;
                let model = kind.open(parts, backend, self.batch_bytes).with_context(|| match &run {
                    Some(run) => format!("{} does not belong to this run", run.folder.join(super::WEIGHTS).display()),
                    None => "the built-in detector is damaged".into(),
                })?;
                let false_alarms = run.as_ref().map(Run::false_alarms).transpose()?.unwrap_or_default();
                (stack(kind, model, cleansing, &false_alarms, best.calibration)?, best)
            }
        };
        let block_bytes = block_bytes(backend, kind.is_cross_encoder());
        let stack = Flagged { threshold: self.threshold(&best), inner: scorer };
        Ok(Detector {
            options: self,
            kind,
            claims_model: None,
            best,
            stack,
            block_bytes,
            cleansing: run.as_ref().map_or_else(builtin::cleansing, Run::scoring_cleansing)?,
            set_aside: Arc::default(),
            names_crawler_faults: true,
        })
    }

    fn threshold(self, result: &DevResult) -> f64 {
        if self.false_alarms == 5 { result.threshold_at_5_percent } else { result.threshold_at_1_percent }
    }

    pub(super) fn claims_limits(self) -> Limits {
        Limits { tokens: self.batch_bytes / 32, windows: MOST_WINDOWS }
    }

    /// Where and in what a cross-encoder runs, such as the claim checker.
    pub fn claims_backend(self) -> Result<Backend> {
        match (Backend::open_in(self.device, self.precision.unwrap_or_default())?, self.precision) {
            (Backend::Kernels(isa), None) => Ok(Backend::Kernels(isa.with_int8(true))),
            (backend, _) => Ok(backend),
        }
    }
}

/// A trained model, with the cleansing that its training data had. Threads can share one.
///
/// The work runs on rayon's global pool. libtorch's own threads spin while they wait and slow that pool down, so a
/// program should call `tch::set_num_threads(1)` or set `OMP_NUM_THREADS=1`.
pub struct Detector {
    options: DetectorOptions,
    pub(crate) kind: ModelKind,
    /// The names and revisions of the claim checker's models, if it is on.
    pub(crate) claims_model: Option<String>,
    pub(crate) best: DevResult,
    stack: Flagged,
    /// The text to give it at a time.
    pub(crate) block_bytes: usize,
    /// A copy of what the stack applies.
    pub(crate) cleansing: Cleansing,
    pub(crate) set_aside: Arc<NamedLines>,
    names_crawler_faults: bool,
}

impl Detector {
    /// Opens the folder that `incong train` or `incong ensemble` wrote.
    pub fn open(run: impl AsRef<Path>, device: Device) -> Result<Self> {
        DetectorOptions::on(device).open(Some(run.as_ref()))
    }

    /// The graph model that is part of this library, for any language. It needs no file and no network.
    pub fn built_in(device: Device) -> Result<Self> {
        DetectorOptions::on(device).open(None)
    }

    /// Adds the claim checker, which finds headlines that mislead about their own story. It is far slower.
    ///
    /// `model` is an entailment model's Hugging Face id or folder, or a run of `incong train --model claim`.
    /// With `None`, each article gets the default for its
    /// language, which is downloaded when it is first needed.
    pub fn with_claims(self, model: Option<&str>) -> Result<Self> {
        self.checking(Some(&Claims { model: model.map(String::from), ..Claims::default() }))
    }

    /// Adds the claim checker that a command asks for, if any.
    pub(crate) fn checking(self, claims: Option<&Claims>) -> Result<Self> {
        let Some(claims) = claims else { return Ok(self) };
        ensure!(
            !self.checks_claims(),
            "this run is a claim checker already: give it to --claims-model, or leave out --claims"
        );
        let (backend, defaults) = (self.options.claims_backend()?, Defaults::get());
        let (checker, name) = claims.open(backend, self.options.claims_limits())?;
        let joint = WithClaims { base: self.stack.inner, base_result: self.best, checker };
        let best = DevResult {
            threshold: defaults.threshold_at_5_percent,
            threshold_at_5_percent: defaults.threshold_at_5_percent,
            threshold_at_1_percent: defaults.threshold_at_1_percent,
            ..self.best
        };
        let block_bytes = block_bytes(backend, true) * if claims.is_fast { 4 } else { 1 };
        let stack = Flagged { threshold: self.options.threshold(&best), inner: Arc::new(joint) };
        Ok(Self { claims_model: Some(name), best, stack, block_bytes, ..self })
    }

    pub(crate) fn checks_claims(&self) -> bool {
        self.claims_model.is_some() || self.kind.model == Architecture::Claim
    }

    pub(crate) fn gives_stances(&self) -> bool {
        self.kind.model == Architecture::Stance
    }

    /// Whether it has a cross-encoder, which is slow and runs on [`DetectorOptions::claims_backend`].
    pub(crate) fn has_cross_encoder(&self) -> bool {
        self.claims_model.is_some() || self.kind.is_cross_encoder()
    }

    pub(crate) fn setting_aside(self, lines: &Arc<NamedLines>) -> Self {
        Self { set_aside: lines.clone(), ..self }
    }

    /// Takes every body for a whole article, as training does.
    pub(crate) fn without_crawler_faults(self) -> Self {
        Self { names_crawler_faults: false, ..self }
    }

    /// The score from which an article is flagged.
    pub(crate) fn threshold(&self) -> f64 {
        self.stack.threshold
    }

    /// A prediction for each article, which depends on that article alone. Many at a time are faster.
    ///
    /// It fails if the device does, as when a GPU is out of memory, or if a claim model cannot be downloaded.
    pub fn try_score(&self, articles: &[Article]) -> Result<Vec<Prediction>> {
        let articles = Vec::from_iter(articles.iter().map(Article::borrowed));
        // tch reports libtorch's errors as panics.
        caught(|| self.predict(&articles)).map_err(|cause| anyhow!("scoring failed: {cause}"))?
    }

    /// The same as [`Detector::try_score`].
    ///
    /// # Panics
    /// Where that fails.
    pub fn score(&self, articles: &[Article]) -> Vec<Prediction> {
        self.try_score(articles).unwrap_or_else(|cause| panic!("{cause:#}"))
    }
}

impl Scorer for Detector {
    fn predict(&self, articles: &[Article<&str>]) -> Result<Vec<Prediction>> {
        let bytes = |article: &Article<&str>| article.paragraphs.iter().map(|text| text.len()).sum();
        let mut predictions = Vec::with_capacity(articles.len());
        let inner: &dyn Scorer = if self.names_crawler_faults { &CrawlerFaults(&self.stack) } else { &self.stack };
        for block in batches(articles, self.block_bytes, bytes) {
            predictions.extend(SetAside { lines: &self.set_aside, inner }.predict(block)?);
        }
        Ok(predictions)
    }
}
