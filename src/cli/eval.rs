//! `incong eval`

use std::path::PathBuf;

use anyhow::Result;

use super::options::{Hardware, Reading};
use crate::dataset::Split;
use crate::eval::Job;
use crate::report;
use crate::run::Run;

/// Measure the accuracy and AUROC of runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  incong eval runs/ahde runs/ahde-ip --data labelled.jsonl")]
pub struct Arguments {
    /// Folders that train made
    #[arg(required = true)]
    run: Vec<PathBuf>,
    /// A dataset, or a file of articles with a label, 1 being incongruent [default: each run's dataset]
    #[arg(long, value_name = "DATASET|FILE")]
    data: Option<PathBuf>,
    /// The part of a dataset to measure on
    #[arg(long, default_value = "test")]
    split: Split,
    /// Print a line of JSON for each run, instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    hardware: Hardware,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        // A mistyped run shows now, and not after the others have been measured.
        self.run.iter().try_for_each(|run| Run::open(run)?.weights().map(drop))?;
        let job = Job { data: self.data, split: self.split, strict: self.reading.strict, device: self.hardware.device };
        let mut evaluations = self.run.iter().map(|run| job.evaluate(run));
        if self.json {
            return evaluations.try_for_each(|evaluation| super::print(&serde_json::to_string(&evaluation?)?));
        }
        super::print(&report::runs::compare(&evaluations.collect::<Result<Vec<_>>>()?))
    }
}
