//! The models. `eval` and `score` know only [`Model`]: stories in, scores out.

mod ahde;
mod ip;
mod neural;
#[cfg(test)]
mod tests;
mod tokens;
mod whole;

use serde::{Deserialize, Serialize};

pub use self::neural::Neural;
use crate::dataset::{Pairs, Story};

/// The text given to a model at a time: enough to keep its kernels busy, and little to hold.
pub const BATCH_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    /// Attentive hierarchical dual encoder
    Ahde,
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

    /// The model that scores articles with `matcher`.
    pub fn wrap<'a>(self, matcher: &'a dyn Matcher) -> Box<dyn Model + 'a> {
        if self.ip { Box::new(ip::Ip(matcher)) } else { Box::new(whole::Whole(matcher)) }
    }
}

/// Scores from 0 to 1; high is incongruent.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub score: f64,
    /// One for each paragraph, where the model has them.
    pub paragraphs: Option<Vec<f64>>,
}

pub trait Model {
    /// A story's verdict does not depend on the other stories.
    fn judge(&self, stories: &[Story]) -> Vec<Verdict>;

    /// For any number of stories, in bounded memory.
    fn judge_in_batches(&self, stories: &[Story]) -> Vec<Verdict> {
        let mut bytes = 0;
        let ends_batch = |story: &Story| {
            // Every piece of text also costs a fixed amount.
            bytes += story.paragraphs.iter().chain([&story.headline]).map(|text| text.len() + 32).sum::<usize>();
            let full = bytes > BATCH_BYTES;
            bytes = if full { 0 } else { bytes };
            full
        };
        stories.split_inclusive(ends_batch).flat_map(|batch| self.judge(batch)).collect()
    }
}

/// Compares headlines with bodies. Whatever does can read whole articles, or be wrapped in IP.
pub trait Matcher {
    /// For each pair, the log-odds that it is incongruent.
    fn logits(&self, pairs: &Pairs) -> Vec<f32>;
}

/// In double precision, where high scores stay apart.
fn probability(logit: f32) -> f64 {
    1.0 / (1.0 + (-f64::from(logit)).exp())
}
