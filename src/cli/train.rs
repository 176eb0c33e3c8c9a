//! `incong train`

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::{Hardware, Settings, minutes};
use super::paths::Paths;
use crate::model::{Architecture, ModelKind};
use crate::nn::Precision;
use crate::report;
use crate::run::Start;
use crate::train::TrainOptions;

/// Train a model on a dataset, or adapt one to your marks
#[derive(clap::Args)]
#[command(after_help = "Examples:
  incong train --model graph --max-minutes 15
  incong train --from built-in --data marks.jsonl
  incong train --model ahde --ip --config configs/paper.toml")]
pub struct Arguments {
    /// The model to train
    #[arg(long, required_unless_present = "from")]
    model: Option<Architecture>,
    /// Adapt this model to --data, instead of training a new one. built-in is the built-in detector, or
    /// with --model claim the built-in claim checker
    #[arg(long, value_name = "built-in|RUN", conflicts_with_all = ["ip", "transformer"])]
    from: Option<PathBuf>,
    /// Compare the headline with each paragraph alone: the independent paragraph method
    #[arg(long)]
    ip: bool,
    /// By its Hugging Face id or its folder: the encoder that --model transformer fine-tunes, a sentence encoder for the
    /// graph model, or the entailment model that the claim checker or the stance model is tuned from
    #[arg(long, value_name = "ID|DIR")]
    transformer: Option<String>,
    /// For --model stance: a faster run, such as runs/xgb, that rules out most unrelated pairs first
    #[arg(long, value_name = "RUN")]
    related: Option<String>,
    /// The folder that build-dataset made. With --from, also the marks that the report saved, or a file of articles
    #[arg(long, value_name = "DIR|FILE", default_value = "dataset")]
    data: PathBuf,
    /// The folder to make [default: runs/MODEL, runs/MODEL-ip or runs/MODEL-adapted]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// End the whole command within this time, and fit the learning rate's schedule to it
    #[arg(long, value_name = "N", value_parser = minutes)]
    max_minutes: Option<f64>,
    /// Go on from the run's last checkpoint
    #[arg(long)]
    resume: bool,
    /// Replace a run that is already there
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    /// What the products of weights are taken in; bf16 is for a GPU
    #[arg(long, default_value = "f32", value_parser = PossibleValuesParser::new(["f32", "bf16"]).try_map(|name| Precision::from_str(&name, false)))]
    precision: Precision,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    hardware: Hardware,
}

fn wrong_usage(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let from = self.from.map(Start::from);
        let kind = match &from {
            Some(start) => start.kind(self.model)?,
            None => ModelKind { model: self.model.expect("it is required without --from"), ip: self.ip },
        };
        let is_graph = kind.model == Architecture::Graph;
        let reads_windows = matches!(kind.model, Architecture::Claim | Architecture::Stance);
        if is_graph && self.ip {
            wrong_usage("--model graph takes no --ip: it scores each paragraph already, in the light of the others");
        } else if reads_windows && self.ip {
            wrong_usage(
                &format!("--model {:?} takes no --ip: it chooses the sentences to read", kind.model).to_lowercase(),
            );
        } else if !is_graph && !reads_windows && kind.model != Architecture::Transformer && self.transformer.is_some() {
            wrong_usage("--transformer is for --model transformer, graph, claim and stance alone");
        } else if kind.model != Architecture::Stance && self.related.is_some() {
            wrong_usage("--related is for --model stance alone");
        }
        let key = match kind.model {
            Architecture::Graph => "graph.transformer",
            Architecture::Transformer => "transformer.encoder",
            _ => "claim.transformer",
        };
        let Self { data, max_minutes, resume, overwrite, precision, hardware: Hardware { device }, .. } = self;
        let name = kind.name() + if from.is_some() { "-adapted" } else { "" };
        let out = self.out.unwrap_or_else(|| Path::new("runs").join(name));
        let runs = from.iter().filter_map(Start::folder).chain(self.related.as_deref().map(Path::new)).chain([&*out]);
        Paths::default().data(Some(&data)).stored(runs).inputs(&self.settings.config).stdout().check()?;
        let (mut settings, began) = (self.settings.layers(), Instant::now());
        for (key, name) in [(key, self.transformer), ("stance.related", self.related)] {
            settings.values.extend(name.map(|name| (key.into(), toml::Value::from(name).to_string())));
        }
        let job =
            TrainOptions { kind, from, data, out, settings, max_minutes, began, resume, overwrite, device, precision };
        super::process::listen_for_signals()?;
        super::print(&report::runs::trained(kind, &job.out, &job.train()?))
    }
}
