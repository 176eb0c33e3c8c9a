//! Labelled examples, made from plain articles or imported: building, storing, batching and exporting them.

mod batch;
mod batches;
mod build;
mod candidates;
mod dedup;
mod donors;
mod example;
mod export;
mod folds;
mod implant;
mod import;
mod job;
mod paragraphs;
mod sample;
mod sampler;
mod sets;
mod splits;
mod store;
mod summary;
mod temporary;
#[cfg(test)]
mod tests;
mod texts;
mod training;
mod word_counter;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use self::batch::{Batch, Pairs};
pub use self::batches::Batches;
pub use self::example::Example;
pub use self::folds::{FOLDS, Folds, HELD_OUT};
pub use self::job::BuildOptions;
use self::paragraphs::ParagraphSet;
pub use self::sample::{Breaks, Sample};
pub use self::sampler::Sampler;
pub use self::store::Store;
pub use self::summary::{Lengths, SetSummary, Summary};
pub use self::temporary::MOST_IN_MEMORY;
#[cfg(test)]
pub use self::tests::built_from;
pub use self::texts::Texts;
pub use self::training::Training;
use crate::config::{CleanseConfig, Config, DatasetConfig, Layers, Scope};
use crate::corpus::cleanse::Cleansing;
use crate::system::files::{map, read_json, read_text};
use crate::system::folder::{Kind, Manifest};
use crate::system::progress::note;
use crate::text::WordCounts;

pub static KIND: Kind = Kind { noun: "dataset", format_version: 1, command: "incong build-dataset" };

const CLEANSING: &str = "cleansing.json";
const WORDS: &str = "words.json";
const WHOLE: &str = "whole.jsonl";
const PAIRS: &str = "pairs.bin";
/// The folder of an imported paragraph set, and the file of its labels.
const PARAGRAPHS: &str = "train/paragraphs";
const LABELS: &str = "labels.bin";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Split {
    Train,
    Dev,
    Test,
}

impl Split {
    const ALL: [Split; 3] = [Split::Train, Split::Dev, Split::Test];

    pub fn name(self) -> &'static str {
        ["train", "dev", "test"][self as usize]
    }

    fn file(self, name: &str) -> String {
        format!("{}/{name}", self.name())
    }
}

/// Where a dataset's labels are from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// We made them by implanting paragraphs into a plain corpus.
    Built,
    Labelled,
    /// They came with the data, whose text is given as token ids.
    Ids,
}

impl Origin {
    /// The `[for.SCOPE]` tables of a config that apply.
    pub fn scopes(self) -> &'static [Scope] {
        &[Scope::Labelled, Scope::Ids][..self as usize]
    }
}

/// The settings that a dataset was made with, and a summary of the result.
#[derive(Serialize, Deserialize)]
pub struct About {
    pub origin: Origin,
    seed: u64,
    pub cleanse: CleanseConfig,
    pub dataset: DatasetConfig,
    summary: Summary,
}

impl About {
    fn new(origin: Origin, config: &Config, summary: Summary) -> Self {
        Self { origin, seed: config.seed, cleanse: config.cleanse.clone(), dataset: config.dataset.clone(), summary }
    }
}

/// A stored dataset. Each file is checked against the manifest when it is first asked for.
pub struct Dataset {
    folder: PathBuf,
    manifest: Manifest<About>,
    verified: RefCell<BTreeSet<String>>,
    /// Whether a file's articles count as congruent only because they had no labels.
    is_unlabelled: bool,
    /// Holds `folder`, if that is deleted with this.
    _scratch: Option<tempfile::TempDir>,
}

impl Dataset {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            folder: folder.into(),
            manifest: KIND.open(folder)?,
            verified: RefCell::default(),
            is_unlabelled: false,
            _scratch: None,
        })
    }

    pub fn about(&self) -> &About {
        &self.manifest.about
    }

    /// The bad records of the files that it was built from.
    pub fn records_skipped(&self) -> u64 {
        self.about().summary.records_skipped
    }

    /// Whether its articles came with no labels.
    pub fn is_corpus(&self) -> bool {
        self.is_unlabelled || self.about().origin == Origin::Built
    }

    /// Applies `settings` over `base`. The cleansing and dataset sections always come from this dataset, and the user's
    /// values for them are ignored.
    pub fn resolve_config(&self, settings: &Layers, base: Config, scopes: &[Scope]) -> Result<Config> {
        let About { origin, cleanse, dataset, .. } = self.about();
        let with_ours = |config| Config { cleanse: cleanse.clone(), dataset: dataset.clone(), ..config };
        let asked = settings.over(with_ours(base), scopes)?;
        let config = with_ours(asked.clone());
        let ignored = config.differences(&asked)?.join("; ");
        if !ignored.is_empty() && *origin == Origin::Built {
            let name = self.folder.display();
            note(format!("warning: {name} was built with {ignored}; only building it again can change that"));
        }
        Ok(config)
    }

    /// Returns a hash that is equal for datasets with the same contents.
    pub fn fingerprint(&self) -> String {
        let files = serde_json::to_vec(&self.manifest.files).expect("a map of strings is valid JSON");
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64_with_seed(&files, self.is_unlabelled.into()))
    }

    /// Checks every file now.
    pub fn verify(&self) -> Result<()> {
        self.manifest.files.keys().try_for_each(|name| self.file(name).map(drop))
    }

    fn file(&self, name: &str) -> Result<PathBuf> {
        if !self.verified.borrow().contains(name) {
            self.manifest.verified(&self.folder, name)?;
            self.verified.borrow_mut().insert(name.into());
        }
        Ok(self.folder.join(name))
    }

    pub fn cleansing(&self) -> Result<Cleansing> {
        read_json(&self.file(CLEANSING)?)
    }

    /// The words of the training split.
    pub fn words(&self) -> Result<WordCounts> {
        read_json(&self.file(WORDS)?)
    }

    pub fn articles(&self, split: Split) -> Result<Store> {
        Store::open(|name| self.file(&split.file(name)))
    }

    /// Returns `None` if the articles came with no paragraph labels.
    fn paragraphs(&self, split: Split) -> Result<Option<ParagraphSet>> {
        let imported = |name: &str| format!("{PARAGRAPHS}/{name}");
        Ok(if self.about().origin == Origin::Built {
            Some(ParagraphSet::Built(map(&self.file(&split.file(PAIRS))?)?))
        } else if split == Split::Train && self.manifest.files.contains_key(&imported(LABELS)) {
            let store = Store::open(|name| self.file(&imported(name)))?;
            Some(ParagraphSet::Imported(store, map(&self.file(&imported(LABELS))?)?))
        } else {
            None
        })
    }

    /// Each article's id, as JSON.
    pub fn ids(&self, split: Split) -> Result<Vec<String>> {
        Ok(read_text(&self.file(&split.file(store::FILES[3]))?)?.lines().map(String::from).collect())
    }

    /// Returns the whole-article set. It is in random order, or in file order if it was imported.
    pub fn examples(&self, split: Split) -> Result<Vec<Example>> {
        let path = self.file(&split.file(WHOLE))?;
        let examples = read_text(&path)?.lines().map(serde_json::from_str).collect::<Result<_, _>>();
        examples.with_context(|| format!("{} is damaged", path.display()))
    }
}
