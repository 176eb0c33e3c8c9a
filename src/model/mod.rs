//! The models. `eval` and `score` know only [`Model`]: stories in, scores out.

mod ahde;
mod bilinear;
mod cde;
pub mod graph;
mod hre;
mod ip;
mod neural;
mod rde;
pub mod shallow;
mod svm;
#[cfg(test)]
mod tests;
mod tokens;
mod whole;
mod xgb;

use serde::{Deserialize, Serialize};
use tch::Tensor;

pub use self::neural::Neural;
pub use self::tokens::Tokens;
use crate::config::Scope;
use crate::dataset::{Pairs, Story};
use crate::nn::Gradients;
use crate::optim::sigmoid;

/// The text given to a model at a time: enough to keep its kernels busy, and little to hold.
pub const BATCH_BYTES: usize = 1 << 20;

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
    /// A graph of the headline and the paragraphs: the most accurate
    Graph,
    #[value(skip)]
    Ensemble,
}

/// Which model a run holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub model: Architecture,
    pub ip: bool,
}

impl Design {
    /// Such as `ahde-ip`.
    pub fn name(self) -> String {
        format!("{:?}{}", self.model, if self.ip { "-ip" } else { "" }).to_lowercase()
    }

    /// The `[for.SCOPE]` tables of a config that apply.
    pub fn scopes(self) -> Vec<Scope> {
        let models = [Scope::Svm, Scope::Xgb, Scope::Cde, Scope::Rde, Scope::Ahde, Scope::Hre, Scope::Graph];
        models.get(self.model as usize).copied().into_iter().chain(self.ip.then_some(Scope::Ip)).collect()
    }

    /// Whether the model learns from features, and is no network.
    pub fn is_shallow(self) -> bool {
        matches!(self.model, Architecture::Svm | Architecture::Xgb)
    }

    /// The model that scores articles with `matcher`.
    pub fn wrap<'a>(self, matcher: &'a dyn Matcher) -> Box<dyn Model + 'a> {
        if self.ip { Box::new(ip::Ip(matcher)) } else { Box::new(whole::Whole(matcher)) }
    }
}

/// Scores from 0 to 1; high is incongruent.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub score: f64,
    /// That the headline does not fit the body as a whole, where the model says.
    pub headline: Option<f64>,
    /// One for each paragraph, where the model has them.
    pub paragraphs: Option<Vec<f64>>,
}

/// What one batch teaches a network.
pub struct Lesson {
    /// Still on the device, since to read it is to wait for the whole step.
    pub loss: Tensor,
    pub gradients: Gradients,
    /// Unpadded.
    pub tokens: usize,
}

pub trait Model {
    /// Reads about `bytes` of text at a time, which bounds its memory. A verdict does not depend on the other stories.
    fn judge_in_batches(&self, stories: &[Story], bytes: usize) -> Vec<Verdict>;

    #[cfg(test)]
    fn judge(&self, stories: &[Story]) -> Vec<Verdict> {
        self.judge_in_batches(stories, BATCH_BYTES)
    }
}

impl<M: Model> Model for &M {
    fn judge_in_batches(&self, stories: &[Story], bytes: usize) -> Vec<Verdict> {
        M::judge_in_batches(self, stories, bytes)
    }
}

/// In bytes of a batch. Every piece of text also costs a fixed amount.
fn cost(text: &str) -> usize {
    text.len() + 32
}

/// Compares headlines with bodies. Whatever does can read whole articles, or be wrapped in IP.
pub trait Matcher {
    /// For each pair of each batch, the log-odds that it is incongruent. No batch is empty.
    fn logits(&self, batches: &[Pairs]) -> Vec<f32>;
}

/// In double precision, where high scores stay apart.
fn probability(logit: f32) -> f64 {
    sigmoid(logit.into())
}
