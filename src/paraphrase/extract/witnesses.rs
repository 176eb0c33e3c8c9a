//! Finds where two headlines of a cluster put different templates between the same two supernodes.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::templates::{self, Occurrence, Wording};
use crate::paraphrase::tree::Cluster;
use crate::text::english::stem;

/// Of the templates between two supernodes, the commonest are paired; and of each, its first few occurrences.
const TEMPLATES: usize = 30;
const OCCURRENCES: usize = 4;

/// Two templates by their paths, in order, and whether X in the one is Y in the other.
pub type Key = ([String; 2], bool);

/// What one cluster shows of a pair.
pub struct Witness {
    pub cluster: usize,
    pub headlines: [String; 2],
    /// For each template: as it is, and with its slots exchanged.
    pub wordings: [[Wording; 2]; 2],
    /// The lemmas of each template, its top first.
    pub content: [Vec<String>; 2],
    /// What fills the slots, in no order.
    pub fillers: [String; 2],
    /// From 0 to 1: how surely the two headlines say the same thing there.
    pub weight: f64,
    /// From 0 to 1: how far the two paths can be trusted, whatever their words mean.
    pub form: f64,
}

pub struct Sightings {
    /// At most one witness a cluster, in the clusters' order.
    pub pairs: BTreeMap<Key, Vec<Witness>>,
    /// For each template, the clusters in which it has any rival.
    pub chances: BTreeMap<String, usize>,
}

pub fn collect(clusters: &[Cluster]) -> Sightings {
    let found: Vec<_> = clusters.par_iter().enumerate().map(|(at, cluster)| in_cluster(at, cluster)).collect();
    let mut sightings = Sightings { pairs: BTreeMap::new(), chances: BTreeMap::new() };
    for pairs in found {
        let paths = std::collections::BTreeSet::from_iter(pairs.keys().flat_map(|key| &key.0));
        paths.into_iter().for_each(|path| *sightings.chances.entry(path.clone()).or_default() += 1);
        pairs.into_iter().for_each(|(key, witness)| sightings.pairs.entry(key).or_default().push(witness));
    }
    sightings
}

fn in_cluster(number: usize, cluster: &Cluster) -> BTreeMap<Key, Witness> {
    let sizes = cluster.supernode_sizes();
    let occurrences = Vec::from_iter(cluster.headlines.iter().flat_map(|headline| templates::of(headline, &sizes)));
    let mut superedges = BTreeMap::<_, BTreeMap<_, Vec<&Occurrence>>>::new();
    for found in &occurrences {
        let [x, y] = found.slots;
        superedges
            .entry([x.min(y), x.max(y)])
            .or_default()
            .entry((&found.wordings[0].path, x))
            .or_default()
            .push(found);
    }
    let mut witnesses = BTreeMap::<Key, Witness>::new();
    for templates in superedges.into_values() {
        let mut templates = Vec::from_iter(templates.into_values());
        templates.sort_by_key(|occurrences| !occurrences.len());
        templates.truncate(TEMPLATES);
        let all = || templates.iter().flat_map(|occurrences| occurrences.iter().take(OCCURRENCES));
        for (a, b) in
            all().flat_map(|a| all().map(move |b| (a, b))).filter(|(a, b)| a.wordings[0].path < b.wordings[0].path)
        {
            let is_crossed = a.slots != b.slots;
            let Some(weight) = weight(a, b, is_crossed) else { continue };
            let key = ([a, b].map(|found| found.wordings[0].path.clone()), is_crossed);
            if witnesses.get(&key).is_none_or(|known| known.weight < weight) {
                let mut fillers = a.fillers.each_ref().map(|lemmas| lemmas[lemmas.len() - 1].clone());
                fillers.sort();
                let witness = Witness {
                    cluster: number,
                    headlines: [a, b].map(|found| found.headline.text()),
                    wordings: [a, b].map(|found| found.wordings.clone()),
                    content: [a, b].map(|found| found.content.iter().map(|word| word.1.clone()).collect()),
                    fillers,
                    weight,
                    form: form(a, b, is_crossed),
                };
                witnesses.insert(key, witness);
            }
        }
    }
    witnesses
}

/// Of a lemma, less any particle.
fn root(lemma: &str) -> u64 {
    stem(lemma.split('_').next().unwrap_or(lemma))
}

/// Best for two verbs in one frame. Parsers err most on headlines' verbs that they take for nouns.
fn form(a: &Occurrence, b: &Occurrence, is_crossed: bool) -> f64 {
    let alone = |ours: &Occurrence, theirs: &Occurrence| {
        let own = ours.content.iter().filter(|word| theirs.content.iter().all(|other| other.1 != word.1)).count();
        let [x, y] = ours.approaches.each_ref().map(|approach| &*approach.0);
        let is_vague = |step: &&str| {
            ["nn", "nmod", "obl", "amod", "advmod", "acl", "advcl"].iter().any(|vague| step.get(1..) == Some(vague))
        };
        let doubts = [
            ours.content.len() > 1,
            own > 1,
            own > 2,
            !ours.is_clause,
            x == y,
            ours.wordings[0].path.split(' ').any(|step| is_vague(&step)),
        ];
        0.8f64.powi(doubts.into_iter().filter(|&doubt| doubt).count() as i32)
    };
    let is_one_frame = (0..2).all(|end| a.approaches[end].0 == b.approaches[end ^ usize::from(is_crossed)].0);
    alone(a, b) * alone(b, a) * if is_one_frame { 0.8 } else { 0.5 }
}

/// None for a pair that is trivial, or that cannot be a paraphrase.
fn weight(a: &Occurrence, b: &Occurrence, is_crossed: bool) -> Option<f64> {
    let ends = [0, 1].map(|end| (end, end ^ usize::from(is_crossed)));
    let holds = |whole: &Occurrence, part: &Occurrence| {
        part.content.iter().all(|ours| whole.content.iter().any(|theirs| root(&ours.1) == root(&theirs.1)))
    };
    // Two that end alike are a shorter pair with the same words added to each, as a unit is not.
    let is_padded =
        |&(ours, theirs): &(usize, usize)| a.approaches[ours] == b.approaches[theirs] && a.approaches[ours].0 != ">num";
    if holds(a, b) || holds(b, a) || ends.iter().any(is_padded) || a.is_negated != b.is_negated {
        return None;
    }
    let is_filled_alike =
        |&&(ours, theirs): &&(usize, usize)| a.fillers[ours].iter().any(|lemma| b.fillers[theirs].contains(lemma));
    let aligned = |ours: &Occurrence, theirs: &Occurrence| {
        ours.content.iter().filter(|word| theirs.content.iter().any(|other| other.0 == word.0)).count()
    };
    let share = (aligned(a, b) + aligned(b, a)) as f64 / (a.content.len() + b.content.len()) as f64;
    Some([0.3, 0.7, 1.0][ends.iter().filter(is_filled_alike).count()] * (0.3 + 0.7 * share))
}
