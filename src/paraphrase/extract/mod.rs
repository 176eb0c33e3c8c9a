//! Stage 4: extracts templates from the paths between supernodes, and groups them into ranked classes.

mod candidates;
mod classes;
mod confirm;
mod evidence;
mod repair;
mod templates;
mod word_order;

use anyhow::Result;

pub use self::confirm::Entailment;
use super::tree::Cluster;
use super::wordnet::WordNet;
use crate::encoder::transformer::Transformer;
use crate::text::templates::Class;

/// The minimum support and evidence that a pair of templates needs to be kept.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub support: usize,
    pub evidence: f64,
    /// The probability of entailment that confirms a pair, in each direction.
    pub entailment: f64,
}

/// Finds the classes of templates in aligned clusters, sorted by decreasing evidence.
pub fn mine(
    clusters: &mut [Cluster],
    encoder: &Transformer,
    wordnet: &WordNet,
    entailment: Option<&Entailment>,
    thresholds: Thresholds,
) -> Result<Vec<Class>> {
    clusters
        .iter_mut()
        .flat_map(|cluster| &mut cluster.headlines)
        .for_each(|headline| repair::repair(headline, wordnet));
    let candidates = candidates::collect(clusters);
    let mut pairs = match entailment {
        None => evidence::score(&candidates, encoder, wordnet, thresholds),
        Some(model) => {
            let repeated = evidence::score(
                &candidates,
                encoder,
                wordnet,
                Thresholds { support: thresholds.support.max(2), ..thresholds },
            );
            confirm::confirm(&candidates, repeated, &|pairs| model.probabilities(pairs), thresholds)?
        }
    };
    pairs.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    Ok(classes::merge(&pairs))
}
