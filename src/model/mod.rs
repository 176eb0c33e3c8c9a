//! The models, and the [`Scorer`] trait that they share with every other stage of scoring.

mod ahde;
mod bilinear;
mod cde;
mod contrast;
mod fault_words;
pub mod graph;
mod hre;
mod ip;
mod kind;
mod neural;
mod prediction;
mod rde;
pub mod shallow;
mod svm;
#[cfg(test)]
mod tests;
mod tokens;
pub mod transformer;
mod whole;
mod xgb;

use std::sync::Arc;

use anyhow::Result;

pub use self::kind::{Architecture, ModelKind, ModelParts};
pub use self::neural::{Layers, Neural};
pub use self::prediction::{Evidence, Fault, Prediction};
pub use self::tokens::Tokens;
use crate::corpus::Article;
use crate::dataset::Pairs;
use crate::optim::sigmoid;

/// The text given to a model at a time: enough to keep its kernels busy, and little to hold.
pub const BATCH_BYTES: usize = 1 << 20;

/// A model, or a stage around another scorer.
pub trait Scorer: Send + Sync {
    /// One prediction for each article, in order. It does not depend on the other articles.
    fn predict(&self, articles: &[Article<&str>]) -> Result<Vec<Prediction>>;
}

/// Compares headlines with bodies. A matcher can read whole articles, or be wrapped in IP.
pub trait Matcher: Send + Sync {
    /// For each pair of each batch, the log-odds that it is incongruent. No batch is empty.
    fn logits(&self, batches: &[Pairs]) -> Result<Vec<f32>>;
}

/// Training keeps one handle to a model, and gives another to the pass over dev.
pub type SharedScorer = Arc<dyn Scorer>;

/// What a text counts for in the bytes of a batch: its length, and a fixed overhead.
fn cost(text: &str) -> usize {
    text.len() + 32
}

/// In double precision, where high scores stay apart.
fn probability(logit: f32) -> f64 {
    sigmoid(logit.into())
}
