//! Learns paraphrases from clusters of headlines, after Kale (2007): one folder a stage, over what they share.

pub mod tree;
pub mod wordnet;

pub mod clean;

pub mod parse;

pub mod align;

pub mod extract;

pub mod input;

/// What the parser starts from unless it is given another, and what the aligner's weights were fitted to.
pub const ENCODER: &str = "sentence-transformers/all-MiniLM-L6-v2";
