//! Training: beginning or resuming a run, the loop, its budget and its checkpoints.

mod budget;
mod checkpoint;
mod dev;
mod log;
mod start;
mod trainer;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::config::{Config, Layers};
use crate::dataset::Dataset;
use crate::model::Design;
use crate::nn::{Backend, Device};
use crate::run::{self, About, Best, Run};
use crate::system::files::{read_json, write_json};
use crate::system::folder::{check_outside, lock};
use crate::system::interrupt;
use crate::system::progress::note;
use crate::text::Tokenizer;

/// Its presence marks a run as finished.
const RESULT: &str = "result.json";

pub struct Job {
    pub design: Design,
    pub data: PathBuf,
    pub out: PathBuf,
    pub settings: Layers,
    /// Bounds this command, from `began`, whether or not it resumes.
    pub max_minutes: Option<f64>,
    pub began: Instant,
    pub resume: bool,
    pub overwrite: bool,
    pub device: Device,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub steps: u64,
    pub tokens: u64,
    pub seconds: f64,
    pub stopped_early: bool,
    pub best: Best,
}

impl Job {
    pub fn train(&self) -> Result<Outcome> {
        let (backend, dataset) = (Backend::open(self.device)?, Dataset::open(&self.data)?);
        let (run, config) = if self.resume { self.reopen(&dataset) } else { self.create(&dataset) }?;
        let (_alone, result) = (lock(&run.folder)?, run.folder.join(RESULT));
        if result.exists() {
            run.weights()?;
            note(format!("{} has already finished", run.folder.display()));
            return read_json(&result);
        }
        let outcome = trainer::train(self, &run, &config, &dataset, backend).map_err(|error| {
            if interrupt::requested() { anyhow!("{error:#}: the same command with --resume goes on") } else { error }
        })?;
        write_json(&result, &outcome)?;
        checkpoint::remove(&run);
        Ok(outcome)
    }

    /// The settings for cleansing and examples are the dataset's, whatever the user's say.
    fn resolve(&self, base: Config, dataset: &Dataset) -> Result<Config> {
        let (cleanse, made_by) = (&dataset.about().cleanse, &dataset.about().dataset);
        let with_datasets = |config| Config { cleanse: cleanse.clone(), dataset: made_by.clone(), ..config };
        let asked = self.settings.over(with_datasets(base))?;
        let config = with_datasets(asked.clone());
        let ignored = config.differences(&asked)?.join("; ");
        if !ignored.is_empty() {
            note(format!(
                "warning: {} was built with {ignored}; only build-dataset can change that",
                self.data.display()
            ));
        }
        Ok(config)
    }

    fn create(&self, dataset: &Dataset) -> Result<(Run, Config)> {
        let mut config = self.resolve(Config::default(), dataset)?;
        config.train.max_minutes = self.max_minutes.unwrap_or(config.train.max_minutes);
        if self.design.ip {
            config.check_for_ip()?;
        }
        let unfinished = run::KIND.manifest_path(&self.out).exists() && !self.out.join(RESULT).exists();
        ensure!(
            self.overwrite || !unfinished,
            "an unfinished run already exists at {}: go on with --resume, name another --out, or replace it with \
             --overwrite",
            self.out.display()
        );
        run::KIND.check_free(&self.out, self.overwrite)?;
        check_outside(&self.out, std::slice::from_ref(&self.data))?;
        // A damaged dataset must show before a run is made, or an old one replaced.
        dataset.verify()?;
        let tokenizer = Tokenizer::learn(&dataset.words()?, &config.tokenizer);
        let about =
            About { design: self.design, dataset: self.data.clone(), dataset_fingerprint: dataset.fingerprint() };
        Ok((Run::create(&self.out, self.overwrite, about, &config, &tokenizer, &dataset.cleansing()?)?, config))
    }

    fn reopen(&self, dataset: &Dataset) -> Result<(Run, Config)> {
        if run::KIND.check_free(&self.out, false).is_ok() {
            note(format!("nothing to resume at {}: starting from the beginning", self.out.display()));
            return self.create(dataset);
        }
        let (run, name) = (Run::open(&self.out)?, self.out.display());
        let (about, config) = (run.about(), run.config()?);
        ensure!(about.design == self.design, "{name} holds {}, not {}", about.design.name(), self.design.name());
        ensure!(
            about.dataset_fingerprint == dataset.fingerprint(),
            "{} is not the dataset that {name} began on, which was at {}: name that one with --data",
            self.data.display(),
            about.dataset.display()
        );
        let changed = config.differences(&self.resolve(config.clone(), dataset)?)?.join("; ");
        ensure!(changed.is_empty(), "{name} began with {changed}: a resumed run keeps its settings");
        Ok((run, config))
    }
}
