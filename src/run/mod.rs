//! What a trained model stores, and the detector that it opens as. docs/formats.md lists the files.

mod detector;
pub mod ensemble;
mod single;
pub mod tensors;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use self::detector::{Detector, Score};
use crate::config::Config;
use crate::corpus::cleanse::Cleansing;
use crate::model::Design;
use crate::system::files::{read_json, replace, write_compact_json};
use crate::system::folder::{Kind, Manifest};
use crate::text::Tokenizer;

pub static KIND: Kind = Kind { noun: "run", format_version: 1, command: "incong train" };

const CONFIG: &str = "config.toml";
const TOKENIZER: &str = "tokenizer.json";
const CLEANSING: &str = "cleansing.json";
pub const WEIGHTS: &str = "weights.safetensors";
/// Its presence marks a run as finished.
pub const RESULT: &str = "result.json";

#[derive(Serialize, Deserialize)]
pub struct About {
    #[serde(flatten)]
    pub design: Design,
    /// As it was typed.
    pub dataset: PathBuf,
    pub dataset_fingerprint: String,
}

/// What is stored with the weights that did best on dev.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Best {
    pub step: u64,
    pub dev_auroc: f64,
    /// The score from which an article counts as incongruent: the one most accurate on dev.
    pub threshold: f64,
}

pub struct Run {
    pub folder: PathBuf,
    manifest: Manifest<About>,
}

impl Run {
    /// Writes the files that training does not change.
    pub fn create(
        folder: &Path,
        overwrite: bool,
        about: About,
        config: &Config,
        tokenizer: &Tokenizer,
        cleansing: &Cleansing,
    ) -> Result<Self> {
        let staged = KIND.stage(folder, overwrite)?;
        replace(&staged.path().join(CONFIG), |file| Ok(file.write_all(toml::to_string(config)?.as_bytes())?))?;
        write_compact_json(&staged.path().join(TOKENIZER), tokenizer)?;
        write_compact_json(&staged.path().join(CLEANSING), cleansing)?;
        staged.finish(about, [CONFIG, TOKENIZER, CLEANSING].map(String::from))?;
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

    fn cleansing(&self) -> Result<Cleansing> {
        read_json(&self.manifest.verified(&self.folder, CLEANSING)?)
    }

    /// The path of the best weights.
    pub fn weights(&self) -> Result<PathBuf> {
        let path = self.folder.join(WEIGHTS);
        let advice = "an unfinished run goes on with `incong train --resume`, and a finished one must be trained again";
        path.exists().then(|| path.clone()).with_context(|| format!("{} is missing: {advice}", path.display()))
    }
}
