//! Finds a sentence encoder's files, in a folder or on the Hugging Face hub.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hf_hub::{HFClientSync, HFError};
use tch::Tensor;

use super::bert::{Shape, plain};
use crate::system::files::{cannot_read, read_json};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
/// The three that sentence-transformers adds, and a plain encoder lacks.
pub const MODULES: &str = "modules.json";
pub const POOLING: &str = "1_Pooling/config.json";
pub const LENGTH: &str = "sentence_bert_config.json";

const NEEDED: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
const OPTIONAL: [&str; 3] = [MODULES, POOLING, LENGTH];

/// A folder, and the names of the encoder's files in it.
pub struct Source {
    pub folder: PathBuf,
    pub files: Vec<&'static str>,
}

impl Source {
    /// `name` is a folder if there is one, and else an id.
    pub fn find(name: &str) -> Result<Self> {
        if Path::new(name).is_dir() {
            return Self::in_folder(name.into());
        }
        let is_id = name.split('/').count() <= 2 && name.split('/').all(|part| part.starts_with(char::is_alphanumeric));
        ensure!(is_id, "the transformer {name} is neither a folder nor a Hugging Face id");
        let folder = download(name, true).or_else(|_| download(name, false));
        Self::in_folder(folder.with_context(|| format!("there is no folder {name}, and it cannot be downloaded"))?)
    }

    pub fn in_folder(folder: PathBuf) -> Result<Self> {
        for name in NEEDED {
            ensure!(folder.join(name).is_file(), "{} is no sentence encoder: it has no {name}", folder.display());
        }
        Ok(Self {
            files: NEEDED.into_iter().chain(OPTIONAL).filter(|name| folder.join(name).is_file()).collect(),
            folder,
        })
    }

    pub fn unusable(&self, name: &str) -> String {
        format!("cannot use {}", self.folder.join(name).display())
    }

    pub fn shape(&self) -> Result<Shape> {
        Shape::from_json(read_json(&self.folder.join(CONFIG))?).with_context(|| self.unusable(CONFIG))
    }

    pub fn weights(&self) -> Result<BTreeMap<String, Tensor>> {
        let path = self.folder.join(WEIGHTS);
        plain(Tensor::read_safetensors(&path).with_context(|| cannot_read(&path))?)
            .with_context(|| self.unusable(WEIGHTS))
    }
}

/// Gives the folder in the hub's cache.
fn download(id: &str, only_cached: bool) -> Result<PathBuf> {
    let (owner, name) = hf_hub::split_id(id);
    let model = HFClientSync::new()?.model(owner, name);
    let get = |file: &str| model.download_file().filename(file).local_files_only(only_cached).send();
    let mut folder = PathBuf::new();
    for file in NEEDED {
        folder = get(file)?.with_file_name("");
    }
    for file in OPTIONAL {
        match get(file) {
            Err(HFError::EntryNotFound { .. }) => {}
            other => drop(other?),
        }
    }
    Ok(folder)
}
