//! Options that several subcommands share.

use std::path::PathBuf;

use crate::config::Layers;
use crate::nn::Device;

#[derive(clap::Args)]
pub struct Settings {
    /// A TOML file of settings, such as configs/paper.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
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

impl Settings {
    pub fn layers(self) -> Layers {
        let seed = self.seed.map(|seed| ("seed".into(), seed.to_string()));
        Layers { file: self.config, values: self.set.into_iter().chain(seed).collect() }
    }
}

#[derive(clap::Args)]
pub struct Hardware {
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    pub device: Device,
}
