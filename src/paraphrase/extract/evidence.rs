//! Scores each pair of templates by the stories in which it occurs and by how similar the templates' words are.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Thresholds;
use super::candidates::{Candidates, Instance, Key};
use crate::encoder::transformer::Transformer;
use crate::kernel::{Isa, Vectors};
use crate::paraphrase::wordnet::{Senses, Synsets, WordNet};

pub struct Pair<'a> {
    pub key: &'a Key,
    /// One instance for each story.
    pub instances: Vec<&'a Instance>,
    pub evidence: f64,
    /// If the entailment model confirmed the pair, the lower of its two probabilities.
    pub entailment: Option<f64>,
}

/// Keeps one instance for each story, since an aggregator may file a story under several clusters. Two instances belong
/// to the same story if they share a cluster, a headline, or the fillers of both slots.
pub fn one_per_story<'a>(instances: impl IntoIterator<Item = &'a Instance>) -> Vec<&'a Instance> {
    let (mut clusters, mut headlines, mut fillers) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let is_new = |instance: &&'a Instance| {
        let [first, second] = instance.headlines.each_ref().map(|headline| headlines.insert(headline.to_lowercase()));
        clusters.insert(instance.cluster) & fillers.insert(&instance.fillers) & first & second
    };
    instances.into_iter().filter(is_new).collect()
}

/// Returns the pairs that reach the thresholds without the entailment model.
pub fn score<'a>(
    candidates: &'a Candidates,
    encoder: &Transformer,
    wordnet: &WordNet,
    thresholds: Thresholds,
) -> Vec<Pair<'a>> {
    let pairs = candidates.pairs.iter().map(|(key, instances)| Pair {
        key,
        instances: one_per_story(instances.iter().filter(|instance| !instance.is_doubtful)),
        evidence: 0.0,
        entailment: None,
    });
    let mut pairs = Vec::from_iter(pairs.filter(|pair| pair.instances.len() >= thresholds.support.max(1)));
    let texts = BTreeSet::from_iter(pairs.iter().flat_map(|pair| phrases(pair.instances[0])).flatten());
    let (math, texts) = (Vectors(Isa::best()), Vec::from_iter(texts.iter().map(String::as_str)));
    let mut vectors = BTreeMap::from_iter(texts.iter().copied().zip(encoder.encode(&texts)));
    vectors.values_mut().for_each(|vector| _ = math.normalise(vector));
    pairs.par_iter_mut().for_each(|pair| {
        let (first, count) = (pair.instances[0], pair.instances.len() as f64);
        let [whole, differing] = phrases(first).map(|[a, b]| f64::from(math.dot(&vectors[&*a], &vectors[&*b])));
        let seen = pair.instances.iter().map(|instance| instance.weight).sum::<f64>();
        let similarity =
            wordnet_bonus(first, wordnet).map_or(0.0, |bonus| (whole.midpoint(differing) + bonus).clamp(0.0, 1.0));
        // A common template such as "X have Y" is paired with many others by chance, so it is discounted.
        let [a, b] = pair.key.0.each_ref().map(|path| candidates.cluster_counts[path] as f64);
        // The more stories support a pair, the less the similarity of its words matters.
        pair.evidence =
            seen * (similarity.powi(2) * first.reliability).powf(count.recip()) * (count / (a * b).sqrt()).powf(0.2);
    });
    pairs.retain(|pair| pair.evidence > 0.0 && pair.evidence >= thresholds.evidence);
    pairs
}

/// Returns two pairs of phrases: all the words of each template, and only the words that the other template lacks.
fn phrases(Instance { content, .. }: &Instance) -> [[String; 2]; 2] {
    [true, false].map(|is_whole| {
        [0, 1].map(|side| {
            let words = content[side].iter().filter(|word| is_whole || !content[1 - side].contains(word));
            Vec::from_iter(words.map(|word| word.replace('_', " "))).join(" ")
        })
    })
}

/// The bonus that is added to the cosine if WordNet relates the first words in which the templates differ. Returns
/// `None` for antonyms, which the cosine cannot reject because their vectors are similar.
fn wordnet_bonus(Instance { content, .. }: &Instance, wordnet: &WordNet) -> Option<f64> {
    let [a, b] = [0, 1].map(|side| content[side].iter().find(|word| !content[1 - side].contains(word)));
    let [a, b] = [a?, b?].map(|lemma| wordnet.senses(lemma));
    let either = |kind: fn(&Senses) -> &Synsets| a.all.meets(kind(&b)) || b.all.meets(kind(&a));
    match () {
        () if a.main.meets(&b.main) => Some(0.35),
        () if a.all.meets(&b.all) => Some(0.25),
        () if either(|senses| &senses.opposite) => None,
        () if either(|senses| &senses.near) || either(|senses| &senses.derived) => Some(0.15),
        () => Some(0.0),
    }
}
