//! Options that several subcommands share.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::config::Layers;
use crate::corpus::cleanse::NamedLines;
use crate::model::BATCH_BYTES;
use crate::nn::{Device, Precision};
use crate::run::{Claims, Detector, DetectorOptions};

#[derive(clap::Args)]
pub struct Settings {
    /// A TOML file of settings, such as configs/paper.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// One setting, over the file's; may be repeated. docs/config.md lists them
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    /// The seed of all randomness [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in train.epochs=3")?;
    Ok((key.trim().into(), value.trim().into()))
}

pub fn minutes(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&minutes| minutes > 0.0 && minutes <= 1e7).ok_or("give a number of minutes above 0")
}

impl Settings {
    pub fn layers(self) -> Layers {
        let seed = self.seed.map(|seed| ("seed".into(), seed.to_string()));
        Layers { file: self.config, values: self.set.into_iter().chain(seed).collect() }
    }
}

#[derive(clap::Args)]
pub struct ThreadCount {
    /// CPU threads [default: all cores]
    #[arg(id = "threads", long = "threads", global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub count: Option<u16>,
}

#[derive(clap::Args)]
pub struct Hardware {
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    pub device: Device,
}

#[derive(clap::Args)]
pub struct Model {
    /// The folder that train made [default: the built-in detector]
    #[arg(long, value_name = "DIR")]
    pub run: Option<PathBuf>,
    /// Flag the scores that this percentage of the congruent articles of the run's dev split reached; with
    /// --claims, of published articles
    #[arg(long, value_name = "PERCENT", default_value = "1", value_parser = PossibleValuesParser::new(["1", "5"]).try_map(|percent| percent.parse::<u8>()))]
    pub false_alarms: u8,
}

impl Model {
    pub fn open(&self, scoring: &Scoring, claims: Option<Claims>) -> anyhow::Result<Detector> {
        let (options, lines) =
            (DetectorOptions { false_alarms: self.false_alarms, ..scoring.detector() }, scoring.set_aside()?);
        Ok(options.open(self.run.as_deref())?.checking(claims.as_ref())?.setting_aside(&lines))
    }
}

#[derive(clap::Args)]
pub struct Scoring {
    #[command(flatten)]
    hardware: Hardware,
    /// What the products of weights are taken in [default: f32, and on the CPU int8 for --claims and a tuned
    /// transformer]
    #[arg(long)]
    precision: Option<Precision>,
    /// Also find headlines that mislead about their own story, and quote the proof. It downloads an entailment model
    /// on first use, and is far slower
    #[arg(long)]
    claims: bool,
    /// Like --claims and several times as fast in English, where a small model first clears most articles. It misses
    /// some of what --claims finds
    #[arg(long, conflicts_with = "claims")]
    claims_fast: bool,
    /// The entailment model for --claims, by its Hugging Face id or its folder; or a run of `train --model claim`
    /// [default: one for English, and one for other languages]
    #[arg(long, value_name = "ID|DIR|RUN")]
    pub claims_model: Option<String>,
    /// The kilobytes of text that a model reads at a time, at most the default; fewer need less memory
    #[arg(long, value_name = "N", default_value_t = MOST_KB, value_parser = clap::value_parser!(u16).range(1..=MOST_KB.into()))]
    batch_kb: u16,
    /// A line of the site's to leave unscored wherever it is a paragraph, or a file of such lines; may be repeated. A
    /// final * stands for any ending
    #[arg(long, value_name = "LINE|FILE")]
    pub set_aside: Vec<String>,
}

const MOST_KB: u16 = (BATCH_BYTES >> 10) as u16;

impl Scoring {
    pub fn claims(&self) -> Option<Claims> {
        let is_on = self.claims || self.claims_fast || self.claims_model.is_some();
        is_on.then(|| Claims { model: self.claims_model.clone(), is_fast: self.claims_fast, loads_now: false })
    }

    pub fn set_aside(&self) -> anyhow::Result<Arc<NamedLines>> {
        NamedLines::read(&self.set_aside).map(Arc::new)
    }

    pub fn detector(&self) -> DetectorOptions {
        DetectorOptions {
            device: self.hardware.device,
            precision: self.precision,
            batch_bytes: usize::from(self.batch_kb) << 10,
            false_alarms: 1,
        }
    }
}
