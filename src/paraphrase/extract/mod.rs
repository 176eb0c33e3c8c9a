//! Stage 4: from the paths between supernodes to ranked classes of templates.

mod classes;
mod evidence;
mod templates;
mod witnesses;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::tree::{Cluster, Lines};
use super::wordnet::WordNet;
use crate::corpus::Reading;
use crate::encoder::transformer::Transformer;

/// A line of the output.
#[derive(Serialize, Deserialize)]
pub struct Class {
    pub rank: usize,
    /// The sum of that of the pairs which brought its templates in.
    pub evidence: f64,
    /// The stories that show any of its pairs.
    pub support: usize,
    pub templates: Vec<Member>,
    pub pairs: Vec<Link>,
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    pub path: String,
    pub words: String,
    /// The stories that show it with another of the class.
    pub support: usize,
    pub examples: Vec<String>,
}

/// Two templates that were seen between the same supernodes.
#[derive(Serialize, Deserialize)]
pub struct Link {
    /// Places in the class, from 0.
    pub templates: [usize; 2],
    pub evidence: f64,
    pub support: usize,
}

/// What a pair needs.
#[derive(Clone, Copy)]
pub struct Least {
    pub support: usize,
    pub evidence: f64,
}

/// Of aligned clusters, the best first.
pub fn mine(clusters: &[Cluster], encoder: &Transformer, wordnet: &WordNet, least: Least) -> Vec<Class> {
    let sightings = witnesses::collect(clusters);
    classes::merge(&evidence::weigh(&sightings, encoder, wordnet, least))
}

pub fn read(path: &std::path::Path) -> Result<Vec<Class>> {
    let (mut lines, mut classes) = (Lines::open(path, &Reading::default())?, Vec::new());
    while let Some((number, line)) = lines.next()? {
        let place = || format!("{}: line {number} is not a class that `incong paraphrase mine` wrote", lines.name);
        let line = line.map_err(anyhow::Error::msg).with_context(place)?;
        if !line.trim().is_empty() {
            classes.push(serde_json::from_str(&line).with_context(place)?);
        }
    }
    Ok(classes)
}
