//! What is written of an article.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::run::Score;

/// In their order. Kept fields follow.
pub const OWN_FIELDS: [&str; 6] = ["id", "headline", "score", "flagged", "headline_score", "paragraph_scores"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Line {
    pub id: Box<RawValue>,
    pub headline: String,
    pub score: f64,
    pub flagged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headline_score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paragraph_scores: Option<Vec<Option<f64>>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Option<Box<RawValue>>>,
}

impl Line {
    pub fn new(id: Box<RawValue>, headline: String, score: Score, kept: Vec<Option<Box<RawValue>>>) -> Self {
        let Score { score, flagged, headline_score, paragraph_scores } = score;
        Self { id, headline, score, flagged, headline_score, paragraph_scores, kept }
    }
}

/// A line, with what a reader of it needs.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub line: Line,
    pub outlet: Option<String>,
    pub url: Option<String>,
    pub paragraphs: Vec<String>,
}

/// A string's text, or else the JSON.
pub fn plain(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().into())
}
