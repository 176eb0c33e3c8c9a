//! `incong eval`

use std::path::PathBuf;

use anyhow::Result;
use clap::error::ErrorKind;

use super::options::Scoring;
use super::paths::Paths;
use super::reading::Reading;
use crate::dataset::{self, Split};
use crate::eval::{BUILT_IN, EvalOptions};
use crate::report;
use crate::system::files::{check_writable, resolved};

/// Compare runs and other people's predictions by accuracy and AUROC, with paired tests and controls
#[derive(clap::Args)]
#[command(after_help = "Examples:
  incong eval runs/ahde runs/ahde-ip --data labelled.jsonl --report report
  incong eval runs/graph --predictions theirs.csv --data dataset")]
pub struct Arguments {
    /// Folders that train or ensemble made, or built-in [default, with --data and no --predictions: built-in]
    #[arg(required_unless_present = "data")]
    run: Vec<PathBuf>,
    /// A dataset, or a file of articles with a label, 1 being incongruent [default: each run's dataset]
    #[arg(long, value_name = "DATASET|FILE")]
    data: Option<PathBuf>,
    /// The part of a dataset to measure on. A file has no parts [default: test]
    #[arg(long)]
    split: Option<Split>,
    /// Also measure the scores in this file, which has an id and a score for each article of --data; may be repeated
    #[arg(long, value_name = "FILE", requires = "data")]
    predictions: Vec<PathBuf>,
    /// The field of --predictions with the score, high being incongruent
    #[arg(long, value_name = "FIELD", default_value = "score", requires = "predictions")]
    score_field: String,
    /// The score from which --predictions count as incongruent [default: the file's threshold field, else 0.5]
    #[arg(long, value_name = "SCORE", requires = "predictions", allow_negative_numbers = true, value_parser = finite)]
    threshold: Option<f64>,
    /// Write a run's predictions in the form that --predictions reads; give it once for each run
    #[arg(long, value_name = "FILE.jsonl", value_parser = json_lines_path)]
    save_predictions: Vec<PathBuf>,
    /// Write the stances that a run of --model stance predicts, as a submission to the Fake News Challenge
    #[arg(long, value_name = "FILE.csv", value_parser = csv_path)]
    submission: Option<PathBuf>,
    /// Print a line of JSON for each run, instead of a table
    #[arg(long)]
    json: bool,
    /// Also write every analysis into this folder: Markdown, CSV, LaTeX, and an HTML page with plots
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Leave out the control with shuffled headlines, which doubles the time. --claims and a stance model leave it out too
    #[arg(long)]
    no_shuffle: bool,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    reading: Reading,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number| f64::is_finite(number)).ok_or("give a number")
}

fn json_lines_path(text: &str) -> Result<PathBuf, &'static str> {
    text.ends_with(".jsonl").then(|| text.into()).ok_or("it is written as JSON Lines, so end its name in .jsonl")
}

fn csv_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_lowercase().ends_with(".csv").then(|| text.into()).ok_or("it is written as CSV, so end its name in .csv")
}

impl Arguments {
    /// Says what is wrong with the arguments together.
    fn conflict(&self) -> Option<String> {
        let is_file = |data: &&PathBuf| (*data == "-" || data.exists()) && !dataset::KIND.manifest_path(data).exists();
        let (saves, runs) = (&self.save_predictions, self.run.len());
        if let Some(file) = self.data.as_ref().filter(is_file).filter(|_| self.split.is_some()) {
            Some(format!(
                "--split chooses a part of a dataset, and {} is not one: leave it out to measure on all of that, or \
                 import that with build-dataset",
                file.display()
            ))
        } else if !saves.is_empty() && saves.len() != runs {
            Some(format!("--save-predictions names {} files for {runs} runs: give it once for each run", saves.len()))
        } else if (1..saves.len()).any(|at| saves[..at].iter().any(|other| resolved(other) == resolved(&saves[at]))) {
            Some("--save-predictions names a file twice: give each run its own".into())
        } else {
            None
        }
    }

    pub fn run(mut self) -> Result<()> {
        if self.run.is_empty() && (self.predictions.is_empty() || self.scoring.claims().is_some()) {
            self.run.push(BUILT_IN.into());
        }
        if let Some(conflict) = self.conflict() {
            super::terminal::exit_with(&clap::Error::raw(ErrorKind::ArgumentConflict, conflict + "\n"));
        }
        let Self { run: runs, data, predictions, save_predictions, score_field, threshold, reading, scoring, .. } =
            self;
        self.report.iter().try_for_each(|folder| report::files::check(folder))?;
        let reading = reading.resolve();
        Paths::default()
            .data(data.as_deref())
            .inputs(&scoring.set_aside)
            .inputs(&predictions)
            .stored(&runs)
            .stored(&scoring.claims_model)
            .outputs("--report", &self.report)
            .replaced("--report", self.report.iter().flat_map(|folder| report::files::paths(folder)))
            .replaced("--save-predictions", &save_predictions)
            .replaced("--submission", &self.submission)
            .outputs("--rejects", &reading.rejects)
            .stdout()
            .check()?;
        save_predictions.iter().chain(&self.submission).try_for_each(|path| check_writable(path))?;
        let (mut evaluations, mut printed) = (Vec::new(), Ok(()));
        EvalOptions {
            runs,
            save_predictions,
            submission: self.submission,
            predictions,
            score_field,
            threshold,
            data,
            split: self.split.unwrap_or(Split::Test),
            shuffle: !self.no_shuffle,
            claims: scoring.claims(),
            reading,
            set_aside: scoring.set_aside()?,
            detector: scoring.detector(),
        }
        .evaluate(|evaluation| {
            let line = serde_json::to_string(&evaluation)?;
            evaluations.push(evaluation);
            match self.json.then(|| super::print(&line)) {
                // A closed pipe must not cost the report.
                Some(Err(cause)) if self.report.is_some() => printed = Err(cause),
                other => other.unwrap_or(Ok(()))?,
            }
            Ok(())
        })?;
        let written = self.report.iter().try_for_each(|folder| report::files::write(folder, &evaluations));
        if !self.json {
            printed = super::print(&report::runs::compare(&evaluations));
        }
        written.and(printed)
    }
}
