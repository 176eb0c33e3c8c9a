//! The model that `train --from` adapts: one inside the program, or a run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::{DevResult, FalseAlarms, Run, builtin};
use crate::claim::{Defaults, SCORE_AT_1_PERCENT, SCORE_AT_5_PERCENT};
use crate::config::{Config, Scope};
use crate::corpus::cleanse::Cleansing;
use crate::encoder::transformer::Source;
use crate::model::{Architecture, ModelKind};
use crate::nn::tensors::{self, Stored};
use crate::system::files::Checksum;
use crate::text::{Tokenizer, WordCounts};

/// Stands for the name of a run.
pub const BUILT_IN: &str = "built-in";

/// What `--from` names.
#[derive(Clone)]
pub enum Start {
    BuiltIn,
    Run(PathBuf),
}

impl From<PathBuf> for Start {
    fn from(name: PathBuf) -> Self {
        if name.as_os_str() == BUILT_IN { Self::BuiltIn } else { Self::Run(name) }
    }
}

/// A model as it is before it is adapted.
pub struct Pretrained {
    pub config: Config,
    pub tokenizer: Tokenizer,
    pub cleansing: Cleansing,
    pub false_alarms: FalseAlarms,
    pub weights: Stored,
    pub result: DevResult,
    /// The one that a run holds a copy of.
    pub transformer: Option<Source>,
    /// Tells this model from any other.
    pub checksum: String,
}

impl Start {
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::BuiltIn => None,
            Self::Run(folder) => Some(folder),
        }
    }

    pub fn name(&self) -> String {
        self.folder().map_or(BUILT_IN.into(), |folder| folder.display().to_string())
    }

    /// The kind of model that adapting gives. `asked` chooses among the built-in ones, and must agree with a run.
    pub fn kind(&self, asked: Option<Architecture>) -> Result<ModelKind> {
        let kind = match self {
            Self::BuiltIn => ModelKind { model: asked.unwrap_or(builtin::KIND.model), ip: false },
            Self::Run(folder) => Run::open(folder)?.about().kind,
        };
        let (name, model) = (self.name(), kind.name());
        ensure!(
            self.folder().is_some() || matches!(kind.model, Architecture::Graph | Architecture::Claim),
            "there is no built-in {model}: --from built-in takes --model graph or claim"
        );
        ensure!(
            kind.model != Architecture::Ensemble,
            "{name} holds an ensemble, which cannot be adapted: adapt its members, and run `incong ensemble` on those"
        );
        ensure!(kind.model != Architecture::Stance, "{name} holds a stance model, which cannot be adapted");
        ensure!(asked.is_none_or(|asked| asked == kind.model), "{name} holds {model}: leave out --model");
        Ok(kind)
    }

    /// `is_english` chooses between the built-in claim checkers.
    pub fn open(&self, model: Architecture, is_english: impl FnOnce() -> Result<bool>) -> Result<Pretrained> {
        match self {
            Self::Run(folder) => Pretrained::of_run(&Run::open(folder)?),
            Self::BuiltIn if model == Architecture::Claim => Pretrained::built_in_checker(is_english()?),
            Self::BuiltIn => {
                let (parts, cleansing, result) = builtin::read()?;
                Ok(Pretrained::built_in(
                    builtin::WEIGHTS,
                    parts.config,
                    parts.tokenizer,
                    cleansing,
                    parts.weights,
                    result,
                ))
            }
        }
    }
}

fn checksum(bytes: &[u8]) -> String {
    format!("xxh3:{:016x}", xxh3_64(bytes))
}

impl Pretrained {
    fn of_run(run: &Run) -> Result<Self> {
        let (result, weights) = tensors::read(&run.weights()?)?;
        // Runs that were adapted to different marks have the same weights.
        let files = run.scoring_files()?.into_iter().map(|name| Ok(Checksum::of(&run.folder.join(name))?.to_string()));
        Ok(Self {
            config: run.config()?,
            tokenizer: run.tokenizer()?,
            cleansing: run.cleansing()?,
            false_alarms: run.false_alarms()?,
            weights,
            result,
            transformer: run.transformer_source()?,
            checksum: checksum(files.collect::<Result<String>>()?.as_bytes()),
        })
    }

    fn built_in_checker(is_english: bool) -> Result<Self> {
        let (model, bytes) = Defaults::get().for_language(is_english);
        // A failed download must show before a run is made.
        model.source()?;
        let (stored, weights) = tensors::parse(bytes).context("the built-in claim weights are damaged")?;
        let mut config = Config::defaults(&[Scope::Claim]);
        config.claim.downloaded = model.name();
        config.claim.window_bytes = model.settings.window_bytes;
        config.claim.backs_below = model.settings.backs_below.into();
        // The settings were fitted on published articles after training, and replace those stored with the weights.
        let result = DevResult {
            threshold: SCORE_AT_5_PERCENT,
            threshold_at_5_percent: SCORE_AT_5_PERCENT,
            threshold_at_1_percent: SCORE_AT_1_PERCENT,
            claim: Some(model.settings),
            ..stored
        };
        let tokenizer = Tokenizer::learn(&WordCounts::new([]), &config.tokenizer);
        Ok(Self::built_in(bytes, config, tokenizer, Cleansing::default(), weights, result))
    }

    /// A model inside the program is known by the `bytes` of its weights, and holds no marks and no transformer.
    fn built_in(
        bytes: &[u8],
        config: Config,
        tokenizer: Tokenizer,
        cleansing: Cleansing,
        weights: Stored,
        result: DevResult,
    ) -> Self {
        let (false_alarms, checksum) = (FalseAlarms::default(), checksum(bytes));
        Self { config, tokenizer, cleansing, false_alarms, weights, result, transformer: None, checksum }
    }
}
