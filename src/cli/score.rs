//! `incong score`

use std::path::PathBuf;

use anyhow::Result;

use super::options::{Hardware, Reading};
use crate::corpus::Source;
use crate::score::Job;
use crate::system::interrupt;

/// Score articles from 0 to 1, high being incongruent, as JSON Lines in input order
#[derive(clap::Args)]
#[command(after_help = "Example:\n  incong score crawl.jsonl.gz --run runs/ahde-ip --out scores.jsonl")]
pub struct Arguments {
    /// JSON Lines or CSV with a headline and a body, plain or compressed; - is standard input
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// The folder that train made
    #[arg(long, value_name = "DIR")]
    run: PathBuf,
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
        Job { source, run: self.run, out: self.out, device: self.hardware.device }.score()
    }
}
