//! `incong score`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::{Hardware, Reading};
use crate::corpus::Source;
use crate::score::Job;
use crate::system::interrupt;

/// Score articles from 0 to 1, high being incongruent, as JSON Lines in input order
#[derive(clap::Args)]
#[command(after_help = "Examples:
  incong score articles.jsonl
  incong score crawl.jsonl.gz --run runs/graph --out scores.jsonl")]
pub struct Arguments {
    /// JSON Lines or CSV with a headline and a body, plain or compressed; - is standard input
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// The folder that train made [default: the built-in detector, for English]
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// Flag the scores that this percentage of the congruent articles of the run's dev split reached
    #[arg(long, value_name = "PERCENT", default_value = "1", value_parser = PossibleValuesParser::new(["1", "5"]).try_map(|percent| percent.parse::<u8>()))]
    false_alarms: u8,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The arithmetic to score in
    #[arg(long, default_value = "f32", value_parser = ["f32"])]
    precision: String,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    hardware: Hardware,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        if self.out.is_some() {
            interrupt::listen()?;
        }
        let source = Source { paths: self.input, strict: self.reading.strict, labelled: false };
        Job { source, run: self.run, false_alarms: self.false_alarms, out: self.out, device: self.hardware.device }
            .score()
    }
}
