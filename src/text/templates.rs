//! The records of a classes file, which `paraphrase mine` writes and `features.paraphrases` names.

use serde::{Deserialize, Serialize};

/// Templates that say the same thing. Each line of the file is one class, as JSON.
#[derive(Serialize, Deserialize)]
pub struct Class {
    pub rank: usize,
    /// The summed evidence of the pairs that added templates to this class.
    pub evidence: f64,
    /// The number of stories in which any of its pairs occurs.
    pub support: usize,
    pub templates: Vec<Member>,
    pub pairs: Vec<Link>,
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    pub path: String,
    pub words: String,
    /// The number of stories in which this template is paired with another of the class.
    pub support: usize,
    pub examples: Vec<String>,
}

/// Two templates that were seen between the same supernodes.
#[derive(Serialize, Deserialize)]
pub struct Link {
    /// Indices into the class's templates, from 0.
    pub templates: [usize; 2],
    pub evidence: f64,
    pub support: usize,
    /// If the entailment model confirmed the pair, the lower of its two probabilities.
    pub entailment: Option<f64>,
}
