//! The list of model kinds, and how each is opened for scoring.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::graph::Graph;
use super::ip::Ip;
use super::shallow::Shallow;
use super::whole::Whole;
use super::{Matcher, Neural, SharedScorer};
use crate::config::{Config, Scope};
use crate::encoder::transformer::{CachedEncoder, Transformer};
use crate::nn::tensors::Stored;
use crate::nn::{Backend, Builder};
use crate::system::progress::note;
use crate::text::Tokenizer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    /// Support vector machine on the Talos features
    Svm,
    /// Gradient-boosted trees on the Talos features
    Xgb,
    /// Convolutional dual encoder
    Cde,
    /// Recurrent dual encoder
    Rde,
    /// Attentive hierarchical dual encoder
    Ahde,
    /// Hierarchical recurrent encoder
    Hre,
    /// A pretrained transformer, fine-tuned to read the headline and the body as one pair
    Transformer,
    /// A graph of the headline and the paragraphs: the most accurate
    Graph,
    /// An entailment model tuned to find headlines that mislead about their own story
    Claim,
    /// An entailment model tuned to give the four stances of FNC-1
    Stance,
    #[value(skip)]
    Ensemble,
}

/// Which model a run holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelKind {
    pub model: Architecture,
    pub ip: bool,
}

/// What a run stores of its model.
pub struct ModelParts {
    pub config: Config,
    pub tokenizer: Tokenizer,
    pub weights: Stored,
    pub transformer: Option<Transformer>,
}

impl ModelKind {
    /// Such as `ahde-ip`.
    pub fn name(self) -> String {
        format!("{:?}{}", self.model, if self.ip { "-ip" } else { "" }).to_lowercase()
    }

    /// The `[for.SCOPE]` tables of a config that apply: the one named as the model is, and IP's.
    pub fn scopes(self) -> Vec<Scope> {
        let own = serde_json::to_value(self.model).and_then(serde_json::from_value).ok();
        own.into_iter().chain(self.ip.then_some(Scope::Ip)).collect()
    }

    /// Whether the model learns from features, and is not a network.
    pub fn is_shallow(self) -> bool {
        matches!(self.model, Architecture::Svm | Architecture::Xgb)
    }

    /// Whether the model is a transformer that reads two texts as one pair.
    pub fn is_cross_encoder(self) -> bool {
        matches!(self.model, Architecture::Transformer | Architecture::Claim | Architecture::Stance)
    }

    /// The model reads about `batch_bytes` of text at a time, which bounds its memory.
    pub fn open(self, parts: ModelParts, backend: Backend, batch_bytes: usize) -> Result<SharedScorer> {
        let ModelParts { config, tokenizer, weights, transformer } = parts;
        let is_narrow = self.is_shallow() || self.model == Architecture::Graph;
        if is_narrow && transformer.is_none() && backend != backend.without_int8() {
            note(format!("{} has no weights that int8 would make faster, and scores as in f32", self.name()));
        }
        let builder = Builder::stored(if is_narrow { backend.without_int8() } else { backend }, &weights);
        Ok(match self.model {
            Architecture::Svm | Architecture::Xgb => {
                backend.note_if_gpu_unused(&self.name());
                self.wrap(Arc::new(Shallow::new(self.model, &config, tokenizer, &weights)?), batch_bytes)
            }
            Architecture::Cde | Architecture::Rde | Architecture::Ahde | Architecture::Hre => {
                self.wrap(Arc::new(Neural::new(self.model, &config, tokenizer, builder)?), batch_bytes)
            }
            Architecture::Graph => {
                let encoder = transformer.map(|transformer| CachedEncoder::new(transformer, Default::default()));
                Arc::new(Graph::new(&config, tokenizer, &weights, builder, encoder, batch_bytes)?)
            }
            Architecture::Transformer | Architecture::Claim | Architecture::Stance | Architecture::Ensemble => {
                bail!("{} is opened as a stack of its own", self.name())
            }
        })
    }

    /// Scores articles with `matcher`: each paragraph alone under IP, and else the whole body at once.
    pub fn wrap(self, matcher: Arc<dyn Matcher>, batch_bytes: usize) -> SharedScorer {
        if self.ip { Arc::new(Ip { matcher, batch_bytes }) } else { Arc::new(Whole { matcher, batch_bytes }) }
    }
}
