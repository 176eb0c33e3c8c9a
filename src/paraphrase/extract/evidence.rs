//! Weighs each pair of templates by the stories that show it, and by what is known of their words.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Least;
use super::witnesses::{Key, Sightings, Witness};
use crate::encoder::transformer::Transformer;
use crate::kernel::{Isa, Vectors};
use crate::paraphrase::wordnet::{Senses, Synsets, WordNet};

pub struct Pair<'a> {
    pub key: &'a Key,
    /// One for each story.
    pub witnesses: Vec<&'a Witness>,
    pub evidence: f64,
}

/// An aggregator may file a story under several clusters. Two witnesses are of one story if they share a cluster, a
/// headline, or what fills both slots.
pub fn stories<'a>(witnesses: impl IntoIterator<Item = &'a Witness>) -> Vec<&'a Witness> {
    let (mut clusters, mut headlines, mut fillers) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let is_new = |witness: &&'a Witness| {
        let [first, second] = witness.headlines.each_ref().map(|headline| headlines.insert(headline.to_lowercase()));
        clusters.insert(witness.cluster) & fillers.insert(&witness.fillers) & first & second
    };
    witnesses.into_iter().filter(is_new).collect()
}

/// The best first.
pub fn weigh<'a>(sightings: &'a Sightings, encoder: &Transformer, wordnet: &WordNet, least: Least) -> Vec<Pair<'a>> {
    let pairs =
        sightings.pairs.iter().map(|(key, witnesses)| Pair { key, witnesses: stories(witnesses), evidence: 0.0 });
    let mut pairs = Vec::from_iter(pairs.filter(|pair| pair.witnesses.len() >= least.support));
    let texts = BTreeSet::from_iter(pairs.iter().flat_map(|pair| phrases(pair.witnesses[0])).flatten());
    let (math, texts) = (Vectors(Isa::best()), Vec::from_iter(texts.iter().map(String::as_str)));
    let mut vectors = BTreeMap::from_iter(texts.iter().copied().zip(encoder.encode(&texts)));
    vectors.values_mut().for_each(|vector| _ = math.normalise(vector));
    pairs.par_iter_mut().for_each(|pair| {
        let (first, count) = (pair.witnesses[0], pair.witnesses.len() as f64);
        let [whole, differing] = phrases(first).map(|[a, b]| f64::from(math.dot(&vectors[&*a], &vectors[&*b])));
        let seen = pair.witnesses.iter().map(|witness| witness.weight).sum::<f64>();
        let likeness = kinship(first, wordnet).map_or(0.0, |bonus| (whole.midpoint(differing) + bonus).clamp(0.0, 1.0));
        // A template such as "X have Y" meets many rivals by chance.
        let [a, b] = pair.key.0.each_ref().map(|path| sightings.chances[path] as f64);
        // What the words suggest counts for less, the more stories speak.
        pair.evidence = seen * (likeness.powi(2) * first.form).powf(count.recip()) * (count / (a * b).sqrt()).powf(0.2);
    });
    pairs.retain(|pair| pair.evidence > 0.0 && pair.evidence >= least.evidence);
    pairs.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    pairs
}

/// The words of each template; and those that the other lacks.
fn phrases(Witness { content, .. }: &Witness) -> [[String; 2]; 2] {
    [true, false].map(|is_whole| {
        [0, 1].map(|side| {
            let words = content[side].iter().filter(|word| is_whole || !content[1 - side].contains(word));
            Vec::from_iter(words.map(|word| word.replace('_', " "))).join(" ")
        })
    })
}

/// What WordNet adds to the cosine, for the first words that differ. None for opposites, whose vectors are alike.
fn kinship(Witness { content, .. }: &Witness, wordnet: &WordNet) -> Option<f64> {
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
