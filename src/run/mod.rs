//! What a trained model stores, and the detector that it opens as. docs/formats.md lists the files.

mod builtin;
mod calibrated;
mod claims;
mod cleansed;
mod crawler_faults;
mod detector;
pub mod ensemble;
mod false_alarms;
mod flagged;
mod postprocess;
mod pretrained;
mod repeats;
mod set_aside;
mod site_name;
mod stack;
mod stance;
mod transformer;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use self::calibrated::Calibration;
pub use self::claims::{Claims, claim_cleanser, cleansed_for_claims};
pub use self::cleansed::mask;
pub use self::detector::{Detector, DetectorOptions};
pub use self::false_alarms::FalseAlarms;
pub use self::pretrained::{BUILT_IN, Pretrained, Start};
pub use self::repeats::RepeatCheck;
pub use self::stack::stack;
use crate::claim::Settings;
use crate::config::Config;
use crate::corpus::cleanse::Cleansing;
use crate::encoder::transformer::{Source, Transformer};
use crate::model::{ModelKind, ModelParts};
use crate::nn::{Backend, tensors};
use crate::stance::StanceResult;
use crate::system::files::{copy, read_json, replace, write_compact_json, write_json};
use crate::system::folder::{Kind, Manifest};
use crate::text::Tokenizer;

pub static KIND: Kind = Kind { noun: "run", format_version: 1, command: "incong train" };

pub const CONFIG: &str = "config.toml";
const TOKENIZER: &str = "tokenizer.json";
const CLEANSING: &str = "cleansing.json";
/// Only a run that was adapted to marks has it.
const FALSE_ALARMS: &str = "false-alarms.json";
/// The folder of a copy of the run's transformer.
const TRANSFORMER: &str = "transformer";
/// The folder of a copy of the stance model's first stage.
const RELATED: &str = "related";
pub const WEIGHTS: &str = "weights.safetensors";
pub const LOG: &str = "log.jsonl";
/// Its presence marks a run as finished.
pub const RESULT: &str = "result.json";

#[derive(Serialize, Deserialize)]
pub struct About {
    #[serde(flatten)]
    pub kind: ModelKind,
    /// As it was typed.
    pub dataset: PathBuf,
    pub dataset_fingerprint: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Adapted>,
}

/// The model that a run was adapted from.
#[derive(Serialize, Deserialize)]
pub struct Adapted {
    /// As it was typed.
    pub name: String,
    pub checksum: String,
}

/// What is stored with the weights that did best on dev.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DevResult {
    pub step: u64,
    /// None for a run that was adapted with too little of dev. Its thresholds are those of the model that it came from.
    pub dev_auroc: Option<f64>,
    /// The score from which an article counts as incongruent, as chosen on dev.
    pub threshold: f64,
    /// The scores that 1% and 5% of the congruent articles of dev reach.
    pub threshold_at_1_percent: f64,
    pub threshold_at_5_percent: f64,
    /// The congruent and incongruent articles that all this was measured on. Earlier releases did not store it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dev_sizes: Option<[usize; 2]>,
    /// Of the graph model. The thresholds are of scores that have been through it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
    /// Of the claim checker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<Settings>,
    /// Of the stance model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stance: Option<StanceResult>,
}

impl DevResult {
    /// What training chooses the best weights by.
    pub fn merit(&self) -> Option<f64> {
        self.stance.map(|stance| stance.merit()).or(self.dev_auroc)
    }

    /// Such as `AUROC 0.9512`.
    pub fn describe(&self) -> String {
        let stances = |found: StanceResult| {
            format!("weighted score {:.2}, macro-F1 {:.3}, ", found.weighted_score, found.macro_f1)
        };
        format!("{}AUROC {:.4}", self.stance.map(stances).unwrap_or_default(), self.dev_auroc.unwrap_or(0.0))
    }
}

/// What training does not change.
pub struct RunFiles<'a> {
    pub config: &'a Config,
    pub tokenizer: &'a Tokenizer,
    pub cleansing: &'a Cleansing,
    pub false_alarms: &'a FalseAlarms,
    pub transformer: Option<&'a Source>,
    pub related: Option<&'a Run>,
}

pub struct Run {
    pub folder: PathBuf,
    manifest: Manifest<About>,
}

impl Run {
    pub fn create(folder: &Path, overwrite: bool, about: About, files: RunFiles) -> Result<Self> {
        let RunFiles { config, tokenizer, cleansing, false_alarms, transformer, related } = files;
        let staged = KIND.stage(folder, overwrite)?;
        replace(&staged.path().join(CONFIG), |file| Ok(file.write_all(toml::to_string(config)?.as_bytes())?))?;
        write_compact_json(&staged.path().join(TOKENIZER), tokenizer)?;
        write_compact_json(&staged.path().join(CLEANSING), cleansing)?;
        let mut names = [CONFIG, TOKENIZER, CLEANSING].map(String::from).to_vec();
        if !false_alarms.is_empty() {
            write_json(&staged.path().join(FALSE_ALARMS), false_alarms)?;
            names.push(FALSE_ALARMS.into());
        }
        for (source, file) in transformer.iter().flat_map(|source| source.files.iter().map(move |file| (source, file)))
        {
            names.push(format!("{TRANSFORMER}/{file}"));
            copy(&source.folder.join(file), &staged.path().join(TRANSFORMER).join(file))?;
        }
        if let Some(run) = related {
            for file in run.scoring_files()? {
                names.push(format!("{RELATED}/{}", file.display()));
                copy(&run.folder.join(&file), &staged.path().join(RELATED).join(&file))?;
            }
        }
        staged.finish(about, names)?;
        Self::open(folder)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { folder: folder.into(), manifest: KIND.open(folder)? })
    }

    pub fn about(&self) -> &About {
        &self.manifest.about
    }

    pub fn config(&self) -> Result<Config> {
        Config::read(&self.manifest.verified(&self.folder, CONFIG)?)
    }

    pub fn tokenizer(&self) -> Result<Tokenizer> {
        read_json(&self.manifest.verified(&self.folder, TOKENIZER)?)
    }

    pub fn cleansing(&self) -> Result<Cleansing> {
        read_json(&self.manifest.verified(&self.folder, CLEANSING)?)
    }

    pub fn false_alarms(&self) -> Result<FalseAlarms> {
        if !self.manifest.files.contains_key(FALSE_ALARMS) {
            return Ok(FalseAlarms::default());
        }
        read_json(&self.manifest.verified(&self.folder, FALSE_ALARMS)?)
    }

    fn transformer_source(&self) -> Result<Option<Source>> {
        let files = self.manifest.files.keys().filter(|name| name.starts_with(TRANSFORMER));
        let files = files.map(|name| self.manifest.verified(&self.folder, name)).collect::<Result<Vec<_>>>()?;
        (!files.is_empty()).then(|| Source::in_folder(self.folder.join(TRANSFORMER))).transpose()
    }

    /// The transformer that the run was tuned from: the id and revision of the setting `downloaded`, or else its copy.
    pub fn pinned_source(&self, downloaded: &str) -> Result<Source> {
        match downloaded.split_once('@') {
            Some((id, revision)) => Source::on_hub(id, Some(revision)),
            None => self.transformer_source()?.with_context(|| format!("{} has no transformer", self.folder.display())),
        }
    }

    pub fn transformer(&self, backend: Backend) -> Result<Option<Transformer>> {
        self.transformer_source()?.map(|source| Transformer::open(&source, backend)).transpose()
    }

    /// All that scoring needs.
    fn read(&self, backend: Backend) -> Result<(ModelParts, Cleansing, DevResult)> {
        let (config, tokenizer, (best, weights)) =
            (self.config()?, self.tokenizer()?, tensors::read(&self.weights()?)?);
        let parts = ModelParts { config, tokenizer, weights, transformer: self.transformer(backend)? };
        Ok((parts, self.cleansing()?, best))
    }

    /// The path of the best weights.
    pub fn weights(&self) -> Result<PathBuf> {
        let path = self.folder.join(WEIGHTS);
        let advice = "an unfinished run goes on with `incong train --resume`, and a finished one must be trained again";
        path.exists().then(|| path.clone()).with_context(|| format!("{} is missing: {advice}", path.display()))
    }
}
