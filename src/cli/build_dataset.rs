//! `incong build-dataset`

use std::path::PathBuf;

use anyhow::Result;

use super::options::{Reading, Settings};
use crate::config::Config;
use crate::corpus::Source;
use crate::system::interrupt;
use crate::{dataset, report};

/// Cleanse articles, and make labelled train, dev and test sets of them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  incong build-dataset news.jsonl.zst more.csv --out dataset")]
pub struct Arguments {
    /// JSON Lines or CSV with a headline and a body, plain or compressed; - is standard input
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// The folder to make
    #[arg(long, value_name = "DIR", default_value = "dataset")]
    out: PathBuf,
    /// Replace a dataset that is already there
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: Reading,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let config = self.settings.layers().over(Config::default())?;
        let source = Source { paths: self.corpus, strict: self.reading.strict, labelled: false };
        interrupt::listen()?;
        super::print(&report::dataset::describe(&dataset::build(&source, &config, &self.out, self.overwrite)?))
    }
}
