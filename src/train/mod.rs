//! Training: beginning or resuming a run, the loop, its budget and its checkpoints.

mod adapt;
mod budget;
mod checkpoint;
mod claim;
mod classifier;
mod dev;
mod dual_encoder;
pub mod ensemble;
mod graph;
mod log;
mod lora;
mod precompute;
mod rows;
mod session;
mod shallow;
mod stance;
mod trainer;
mod transformer;
mod vectors;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use tch::Tensor;

pub use self::checkpoint::Checkpoint;
use self::dev::Dev;
use self::session::Session;
pub use self::trainer::{Trainable, Trainer};
use crate::config::{Config, Layers, Scope};
use crate::dataset::{Dataset, Origin, Training};
use crate::encoder::transformer::{Source, Transformer};
use crate::eval::warn_of_small_dev;
use crate::features::paraphrases;
use crate::model::{Architecture, ModelKind};
use crate::nn::{Backend, Device, Precision};
use crate::run::{self, About, DevResult, FalseAlarms, Pretrained, RESULT, Run, RunFiles, Start};
use crate::system::files::resolved;
use crate::system::folder::{check_outside, lock};
use crate::system::progress::note;
use crate::system::{checked_json, interrupt};
use crate::text::Tokenizer;

pub struct TrainOptions {
    pub kind: ModelKind,
    /// The model to adapt. [`Start::kind`] then gives `kind`, and `data` may be a file of articles.
    pub from: Option<Start>,
    pub data: PathBuf,
    pub out: PathBuf,
    pub settings: Layers,
    /// Bounds this command, from `began`, whether or not it resumes.
    pub max_minutes: Option<f64>,
    pub began: Instant,
    pub resume: bool,
    pub overwrite: bool,
    pub device: Device,
    pub precision: Precision,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub steps: u64,
    pub tokens: u64,
    pub seconds: f64,
    pub stopped_early: bool,
    pub best: DevResult,
}

/// Adds to the error of an interrupted command how to go on.
pub fn advise_resume(error: anyhow::Error) -> anyhow::Error {
    if interrupt::requested() { anyhow!("{error:#}: the same command with --resume goes on") } else { error }
}

impl TrainOptions {
    pub fn train(&self) -> Result<Outcome> {
        let (backend, dataset) = (Backend::open_in(self.device, self.precision)?, self.dataset()?);
        let pretrained = self.from.as_ref().map(|start| self.pretrained(start, &dataset)).transpose()?;
        let begin = if self.resume { Self::reopen } else { Self::create };
        let (run, config, vectors) = begin(self, &dataset, pretrained.as_ref())?;
        let (_alone, result) = (lock(&run.folder)?, run.folder.join(RESULT));
        if result.exists() {
            run.weights()?;
            note(format!("{} has already finished", run.folder.display()));
            if let Some(minutes) = self.max_minutes.filter(|&minutes| minutes != config.train.max_minutes) {
                note(format!("warning: it was not given {minutes} minutes at its start: for that, name another --out"));
            }
            return checked_json::read(&result);
        }
        let (training, dev) = (&Training::open(&dataset)?, Dev::open(&dataset)?);
        let session = Session { options: self, run: &run, config: &config, training, dev, vectors, backend, steps: 0 };
        let outcome = match (self.kind.model, pretrained) {
            (_, Some(pretrained)) => adapt::train(session, &dataset, pretrained),
            (Architecture::Svm | Architecture::Xgb, None) => shallow::train(session),
            (Architecture::Transformer, None) => transformer::train(session),
            (Architecture::Graph, None) => graph::train(session),
            (Architecture::Claim, None) => claim::train(session, None),
            (Architecture::Stance, None) => stance::train(session),
            _ => dual_encoder::train(session),
        };
        let outcome = outcome.map_err(advise_resume)?;
        checked_json::write(&result, &outcome)?;
        checkpoint::remove(&run);
        warn_of_small_dev(run.folder.display(), &outcome.best);
        Ok(outcome)
    }

    /// The budget in time of a run that begins now.
    fn seconds(&self, config: &Config) -> Option<f64> {
        Some(self.max_minutes.unwrap_or(config.train.max_minutes) * 60.0).filter(|&seconds| seconds > 0.0)
    }

    fn scopes(&self, dataset: &Dataset) -> Vec<Scope> {
        let adapting = self.from.as_ref().map(|_| Scope::Adapt);
        let origin = dataset.about().origin;
        let whole = (origin == Origin::Built && !self.kind.ip).then_some(Scope::Whole);
        [&self.kind.scopes(), origin.scopes(), whole.as_slice(), adapting.as_slice()].concat()
    }

    /// The user's settings and time limit, with `base` for the rest.
    fn config_over(&self, base: Config, dataset: &Dataset) -> Result<Config> {
        let mut config = dataset.resolve_config(&self.settings, base, &self.scopes(dataset))?;
        config.train.max_minutes = self.max_minutes.unwrap_or(config.train.max_minutes);
        Ok(config)
    }

    fn about(&self, dataset: &Dataset) -> About {
        About { kind: self.kind, dataset: self.data.clone(), dataset_fingerprint: dataset.fingerprint(), from: None }
    }

    /// Checks that a new run can take the place of `out`, and that neither `input` nor another is lost with that.
    fn check_out(&self, input: &Path) -> Result<()> {
        let unfinished = run::KIND.manifest_path(&self.out).exists() && !self.out.join(RESULT).exists();
        ensure!(
            self.overwrite || !unfinished,
            "an unfinished run already exists at {}: go on with --resume, name another --out, or replace it with \
             --overwrite",
            self.out.display()
        );
        run::KIND.check_free(&self.out, self.overwrite)?;
        // The old run's own settings may be given, since the new run stores them again.
        let file = self.settings.file.iter().filter(|file| resolved(file) != resolved(&self.out.join(run::CONFIG)));
        check_outside(&self.out, &Vec::from_iter([self.data.clone(), input.into()].into_iter().chain(file.cloned())))
    }

    fn create(&self, dataset: &Dataset, pretrained: Option<&Pretrained>) -> Result<(Run, Config, Option<Tensor>)> {
        if let Some((start, pretrained)) = self.from.as_ref().zip(pretrained) {
            let (run, config) = self.create_adapted(dataset, start, pretrained)?;
            return Ok((run, config, None));
        }
        let mut config = self.config_over(Config::defaults(&self.scopes(dataset)), dataset)?;
        if self.kind.ip && dataset.about().origin == Origin::Built {
            config.check_for_ip()?;
        }
        self.check_out(&config.vectors.file)?;
        // A damaged dataset must show before a run is made, or an old one replaced.
        dataset.verify()?;
        let tokenizer = Tokenizer::learn(&dataset.words()?, &config.tokenizer);
        let vectors = vectors::from_file(&config, &tokenizer)?;
        config.model.embedding = vectors.as_ref().map_or(config.model.embedding, |table| table.size()[1] as usize);
        let wanted = self.kind.model == Architecture::Graph && !config.graph.transformer.is_empty();
        let transformer = wanted.then(|| Source::find(&config.graph.transformer)).transpose()?;
        // As with the dataset, a fault must show now.
        transformer.iter().try_for_each(|source| Transformer::open(source, Backend::open(Device::Cpu)?).map(drop))?;
        let is_stance = self.kind.model == Architecture::Stance;
        let related = if is_stance { stance::prepare(self, &config, dataset)? } else { None };
        let transformer = if is_stance || self.kind.model == Architecture::Claim {
            claim::choose_model(&mut config, dataset, &self.out)?
        } else if self.kind.model == Architecture::Transformer {
            transformer::choose_model(&mut config.transformer, dataset)?
        } else {
            transformer
        };
        if self.kind.is_shallow() {
            paraphrases::read(&config)?;
        }
        let files = RunFiles {
            config: &config,
            tokenizer: &tokenizer,
            cleansing: &dataset.cleansing()?,
            false_alarms: &FalseAlarms::default(),
            transformer: transformer.as_ref(),
            related: related.as_ref(),
        };
        Ok((Run::create(&self.out, self.overwrite, self.about(dataset), files)?, config, vectors))
    }

    fn reopen(&self, dataset: &Dataset, pretrained: Option<&Pretrained>) -> Result<(Run, Config, Option<Tensor>)> {
        if run::KIND.check_free(&self.out, false).is_ok() {
            note(format!("nothing to resume at {}: starting from the beginning", self.out.display()));
            return self.create(dataset, pretrained);
        }
        let (run, name) = (Run::open(&self.out)?, self.out.display());
        let about = run.about();
        ensure!(about.kind == self.kind, "{name} holds {}, not {}", about.kind.name(), self.kind.name());
        ensure!(
            about.from.as_ref().map(|from| &from.checksum) == pretrained.map(|model| &model.checksum),
            "{name} began {}: a resumed run keeps that",
            about.from.as_ref().map_or("with no --from".into(), |from| format!("--from {}, as it was then", from.name))
        );
        ensure!(
            about.dataset_fingerprint == dataset.fingerprint(),
            "{} is not the dataset that {name} began on, which was at {}: name that one with --data",
            self.data.display(),
            about.dataset.display()
        );
        let config = run.config()?;
        let mut asked = dataset.resolve_config(&self.settings, config.clone(), &self.scopes(dataset))?;
        if !config.vectors.file.as_os_str().is_empty() {
            asked.model.embedding = config.model.embedding;
        }
        let changed = config.differences(&asked)?.join("; ");
        ensure!(changed.is_empty(), "{name} began with {changed}: a resumed run keeps its settings");
        Ok((run, config, None))
    }
}
