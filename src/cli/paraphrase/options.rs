//! Options that several stages share.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::claim::Defaults;
use crate::cli::options::Hardware;
use crate::cli::paths::Paths;
use crate::corpus::{self, DateOrder, Field, Source};
use crate::encoder::transformer::{self, Transformer};
use crate::nn::Backend;
use crate::paraphrase::ENCODER;
use crate::paraphrase::align::{Aligner, Scorers};
use crate::paraphrase::extract::Entailment;
use crate::paraphrase::parse::Parser;
use crate::paraphrase::tree::Cluster;
use crate::paraphrase::wordnet::WordNet;
use crate::run::DetectorOptions;
use crate::system::interrupt;
use crate::system::progress::note;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct Headlines {
    /// The field with the story's name [default: cluster; with none, headlines are grouped by words and date]
    #[arg(long, value_name = "FIELD")]
    cluster_field: Option<String>,
    /// The field with the date, for that grouping
    #[arg(long, value_name = "FIELD")]
    date_field: Option<String>,
    /// The order of day, month and year in a date such as 01/02/2024
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    #[command(flatten)]
    reading: crate::cli::reading::Records,
}

impl Headlines {
    pub fn of(self, paths: Vec<PathBuf>) -> Source {
        let mut reading: corpus::Reading = self.reading.resolve();
        reading.fields.named[Field::Cluster as usize] = self.cluster_field;
        reading.fields.named[Field::Date as usize] = self.date_field;
        reading.fields.date_order = self.date_order;
        Source { paths, reading }
    }
}

#[derive(clap::Args)]
pub struct WordNetOptions {
    /// WordNet's dict folder [default: WNSEARCHDIR, that of scripts/setup.sh, or /usr/share/wordnet]
    #[arg(long, value_name = "DIR")]
    wordnet: Option<PathBuf>,
}

impl WordNetOptions {
    pub fn open(&self) -> Result<WordNet> {
        WordNet::open(self.wordnet.as_deref())
    }
}

#[derive(clap::Args)]
pub struct Resources {
    /// The folder that train-parser made. CoNLL-U with trees needs none
    #[arg(long, value_name = "DIR")]
    parser: Option<PathBuf>,
    /// The sentence encoder that gives words their vectors. Another than the default needs its own --weights
    #[arg(long, value_name = "ID|DIR", default_value = ENCODER)]
    encoder: String,
    /// The seed of all randomness
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    #[command(flatten)]
    dictionary: WordNetOptions,
    #[command(flatten)]
    hardware: Hardware,
}

pub struct Models {
    parser: Option<Parser>,
    pub encoder: Transformer,
    pub wordnet: WordNet,
}

impl Resources {
    pub fn paths(&self) -> Paths {
        Paths::default().stored(&self.parser).stored([&self.encoder])
    }

    /// Runs as that of `--claims` does: in int8 on the CPU. Mining can do without it, so a failed download of the default
    /// model is only a warning.
    pub fn entailment(&self, name: Option<&str>) -> Result<Option<Entailment>> {
        let source = match name.map_or_else(|| Defaults::get().english.source(), transformer::Source::find) {
            Err(cause) if name.is_none() && !interrupt::requested() => {
                note(format!("warning: mining as with --no-entailment, for want of the entailment model: {cause:#}"));
                return Ok(None);
            }
            source => source?,
        };
        Entailment::open(&source, DetectorOptions::on(self.hardware.device).claims_backend()?).map(Some)
    }

    pub fn open(&self) -> Result<Models> {
        let backend = Backend::open(self.hardware.device)?;
        Ok(Models {
            parser: self.parser.as_ref().map(|folder| Parser::open(folder, backend)).transpose()?,
            wordnet: self.dictionary.open()?,
            encoder: Transformer::open(&transformer::Source::find(&self.encoder)?, backend)?,
        })
    }
}

impl Models {
    pub fn parser(&self) -> Result<&Parser> {
        self.parser.as_ref().context("the input has no trees: name with --parser a folder that train-parser made")
    }

    /// Parses the headlines that have no tree yet.
    pub fn parse(&self, clusters: &mut [Cluster]) -> Result<()> {
        let bare = Vec::from_iter(
            clusters.iter_mut().flat_map(|cluster| &mut cluster.headlines).filter(|headline| !headline.has_tree()),
        );
        if bare.is_empty() { Ok(()) } else { self.parser()?.parse(bare) }
    }
}

#[derive(clap::Args)]
pub struct AlignerOptions {
    /// Score words alone, and not the paths between them
    #[arg(long)]
    no_edges: bool,
    /// Weights that fit-aligner wrote [default: built in]
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,
}

impl AlignerOptions {
    pub fn aligner<'a>(&self, Models { encoder, wordnet, .. }: &'a Models, seed: u64) -> Result<Aligner<'a>> {
        Ok(Aligner { encoder, wordnet, scorer: Scorers::choose(self.weights.as_deref(), !self.no_edges)?, seed })
    }
}

/// Refuses a file name whose extension implies a format that the stage does not write.
pub fn plain_file(name: &str) -> Result<PathBuf, String> {
    let others = ["csv", "tsv", "xlsx", "parquet", "gz", "zst", "xz"];
    match others.into_iter().find(|ending| name.to_lowercase().ends_with(&format!(".{ending}"))) {
        Some(ending) => Err(format!("this stage does not write .{ending} files")),
        None => Ok(name.into()),
    }
}
