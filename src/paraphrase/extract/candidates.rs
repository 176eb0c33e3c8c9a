//! Finds where two headlines of a cluster put different templates between the same two supernodes.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::templates::{self, Occurrence, Statement, Wording};
use super::word_order;
use crate::paraphrase::tree::Cluster;
use crate::text::capitalised;
use crate::text::english::stem;

/// Between two supernodes only the commonest templates are paired, and only the first few occurrences of each.
const MAX_TEMPLATES: usize = 30;
const MAX_OCCURRENCES: usize = 4;

/// The paths of two templates in sorted order, and whether X in the one is Y in the other.
pub type Key = ([String; 2], bool);

/// An occurrence of a pair of templates in one cluster.
pub struct Instance {
    pub cluster: usize,
    pub headlines: [String; 2],
    /// Two wordings for each template: as it is, and with its slots swapped.
    pub wordings: [[Wording; 2]; 2],
    /// The lemmas of each template, beginning with the head of its path.
    pub content: [Vec<String>; 2],
    /// The lemmas that fill the slots, regardless of which is X and which is Y.
    pub fillers: [String; 2],
    /// The confidence, from 0 to 1, that the two headlines say the same thing between these slots.
    pub weight: f64,
    /// The confidence, from 0 to 1, that the two paths are sound, judged by their syntax alone.
    pub reliability: f64,
    /// Each template as a sentence, both with the same words in their slots.
    pub statements: [String; 2],
    /// Such an instance is wrong too often to count unless the entailment model confirms its pair.
    pub is_doubtful: bool,
}

pub struct Candidates {
    /// The instances of each pair: at most one for each cluster, in the order of the clusters.
    pub pairs: BTreeMap<Key, Vec<Instance>>,
    /// For each template, the number of clusters in which it is paired with any other beyond doubt.
    pub cluster_counts: BTreeMap<String, usize>,
}

pub fn collect(clusters: &[Cluster]) -> Candidates {
    let found: Vec<_> = clusters.par_iter().enumerate().map(|(at, cluster)| in_cluster(at, cluster)).collect();
    let mut candidates = Candidates { pairs: BTreeMap::new(), cluster_counts: BTreeMap::new() };
    for pairs in found {
        let plain = pairs.iter().filter(|(_, instance)| !instance.is_doubtful);
        let paths = std::collections::BTreeSet::from_iter(plain.flat_map(|(key, _)| &key.0));
        paths.into_iter().for_each(|path| *candidates.cluster_counts.entry(path.clone()).or_default() += 1);
        pairs.into_iter().for_each(|(key, instance)| candidates.pairs.entry(key).or_default().push(instance));
    }
    candidates
}

fn in_cluster(number: usize, cluster: &Cluster) -> BTreeMap<Key, Instance> {
    let sizes = cluster.supernode_sizes();
    let parsed = cluster.headlines.iter().flat_map(|headline| templates::of(headline, &sizes));
    let guessed = cluster.headlines.iter().flat_map(|headline| word_order::of(headline, &sizes));
    let occurrences = Vec::from_iter(parsed.chain(guessed));
    let mut superedges = BTreeMap::<_, BTreeMap<_, Vec<&Occurrence>>>::new();
    for found in &occurrences {
        let [xs, ys] = &found.mentions;
        let between_slots = xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y]));
        // If a lone verb is aligned, one aligned slot will do: "Mayor defends fees" and "Mayor shields plan".
        let ([x, y], verb) = (found.slots, found.content[0].0);
        let beside_verb = [[x, verb], [verb, y]].into_iter().filter(|_| found.is_clause && found.content.len() == 1);
        for [x, y] in between_slots.chain(beside_verb).filter(|[x, y]| x != y) {
            let templates = superedges.entry([x.min(y), x.max(y)]).or_default();
            templates.entry((&found.wordings[0].path, x)).or_default().push(found);
        }
    }
    let mut instances = BTreeMap::<Key, Instance>::new();
    for templates in superedges.into_values() {
        let mut templates = Vec::from_iter(templates);
        templates.sort_by_key(|(_, occurrences)| !occurrences.len());
        templates.truncate(MAX_TEMPLATES);
        let all = || {
            templates
                .iter()
                .flat_map(|(key, occurrences)| occurrences.iter().take(MAX_OCCURRENCES).map(move |&found| (key, found)))
        };
        for ((ours, a), (theirs, b)) in all().flat_map(|a| all().map(move |b| (a, b))) {
            if ours.0 >= theirs.0 || std::ptr::eq(a.headline, b.headline) {
                continue;
            }
            let is_crossed = ours.1 != theirs.1;
            let is_doubtful = match judge(a, b, is_crossed) {
                Verdict::Plain => false,
                Verdict::Doubtful => true,
                Verdict::Rejected => continue,
            };
            let weight = weight(a, b, is_crossed);
            let key = ([a, b].map(|found| found.wordings[0].path.clone()), is_crossed);
            if instances.get(&key).is_none_or(|known| (!known.is_doubtful, known.weight) < (!is_doubtful, weight)) {
                let mut fillers = a.fillers.each_ref().map(|lemmas| lemmas[lemmas.len() - 1].clone());
                fillers.sort();
                let instance = Instance {
                    cluster: number,
                    headlines: [a, b].map(|found| found.headline.text()),
                    wordings: [a, b].map(|found| found.wordings.clone()),
                    content: [a, b].map(|found| found.content.iter().map(|word| word.1.clone()).collect()),
                    fillers,
                    weight,
                    reliability: reliability(a, b, is_crossed),
                    statements: statements(&a.statement, &b.statement, is_crossed),
                    is_doubtful,
                };
                instances.insert(key, instance);
            }
        }
    }
    instances
}

fn statements(a: &Statement, b: &Statement, is_crossed: bool) -> [String; 2] {
    [(a, false), (b, is_crossed)].map(|(statement, is_swapped)| {
        let fill = |letter: char| match "XY".find(letter) {
            Some(slot) => a.fillers[slot ^ usize::from(is_swapped)].clone(),
            None => letter.into(),
        };
        capitalised(&statement.pattern.chars().map(fill).collect::<String>()) + "."
    })
}

/// The stem of a lemma, ignoring any particle.
fn root(lemma: &str) -> u64 {
    stem(lemma.split('_').next().unwrap_or(lemma))
}

/// Is highest for two verbs whose slots have the same relations. Other paths are trusted less, because a parser's
/// commonest error in headlines is to take a verb for a noun.
fn reliability(a: &Occurrence, b: &Occurrence, is_crossed: bool) -> f64 {
    let alone = |ours: &Occurrence, theirs: &Occurrence| {
        let own = ours.content.iter().filter(|word| theirs.content.iter().all(|other| other.1 != word.1)).count();
        let [x, y] = ours.slot_edges.each_ref().map(|edge| &*edge.0);
        let is_vague = |step: &&str| {
            ["nn", "nmod", "obl", "amod", "advmod", "acl", "advcl"].iter().any(|vague| step.get(1..) == Some(vague))
        };
        let penalties = [
            ours.content.len() > 1,
            own > 1,
            own > 2,
            !ours.is_clause,
            x == y,
            ours.wordings[0].path.split(' ').any(|step| is_vague(&step)),
        ];
        0.8f64.powi(penalties.into_iter().filter(|&applies| applies).count() as i32)
    };
    let is_one_frame = (0..2).all(|end| a.slot_edges[end].0 == b.slot_edges[end ^ usize::from(is_crossed)].0);
    alone(a, b) * alone(b, a) * if is_one_frame { 0.8 } else { 0.5 }
}

#[derive(Clone, Copy)]
enum Verdict {
    Plain,
    /// It counts only if the entailment model confirms it.
    Doubtful,
    /// It is trivial, or cannot be a paraphrase.
    Rejected,
}

fn judge(a: &Occurrence, b: &Occurrence, is_crossed: bool) -> Verdict {
    let ends = [0, 1].map(|end| (end, end ^ usize::from(is_crossed)));
    let holds = |whole: &Occurrence, part: &Occurrence| {
        part.content.iter().all(|ours| whole.content.iter().any(|theirs| root(&ours.1) == root(&theirs.1)))
    };
    // If both templates reach a slot through the same word and relation, they are just a shorter pair with the same
    // words added to each. A unit after a number, as in "Y years", is an exception.
    let is_padded =
        |&(ours, theirs): &(usize, usize)| a.slot_edges[ours] == b.slot_edges[theirs] && a.slot_edges[ours].0 != ">num";
    let is_shifted = |&(ours, theirs): &(usize, usize)| a.slots[ours] != b.slots[theirs];
    let corresponds = |&(ours, theirs): &(usize, usize)| {
        a.slot_edges[ours].0 == b.slot_edges[theirs].0
            || a.mentions[ours].iter().any(|supernode| b.mentions[theirs].contains(supernode))
    };
    let has_slot_of =
        |ours: &Occurrence, theirs: &Occurrence| ours.content.iter().any(|word| theirs.slots.contains(&word.0));
    let (are_clauses, words) = (a.is_clause && b.is_clause, a.content.len() + b.content.len());
    let doubtful_if =
        |can_be_paraphrase| if are_clauses && can_be_paraphrase { Verdict::Doubtful } else { Verdict::Rejected };
    let doubts = [
        // "X love Y" and "X profess love for Y"
        (holds(a, b) || holds(b, a)).then(|| doubtful_if(words <= 3 && root(&a.content[0].1) != root(&b.content[0].1))),
        // "X raise bid for Y" and "X raise offer for Y": there is no shorter pair, since a verb is no slot.
        ends.iter().any(is_padded).then(|| doubtful_if(words <= 4 && !is_padded(&ends[1]))),
        // Y is "jobs data" and "jobs report", or two things in the same relation to aligned verbs.
        ends.iter().any(is_shifted).then(|| {
            doubtful_if(words <= 3 && ends.iter().all(corresponds) && !has_slot_of(a, b) && !has_slot_of(b, a))
        }),
    ];
    match Vec::from_iter(doubts.into_iter().flatten())[..] {
        _ if a.is_negated != b.is_negated => Verdict::Rejected,
        [] if a.is_guessed || b.is_guessed => Verdict::Doubtful,
        [] => Verdict::Plain,
        [verdict] => verdict,
        _ => Verdict::Rejected,
    }
}

fn weight(a: &Occurrence, b: &Occurrence, is_crossed: bool) -> f64 {
    let ends = [0, 1].map(|end| (end, end ^ usize::from(is_crossed)));
    let is_filled_alike =
        |&&(ours, theirs): &&(usize, usize)| a.fillers[ours].iter().any(|lemma| b.fillers[theirs].contains(lemma));
    let aligned = |ours: &Occurrence, theirs: &Occurrence| {
        ours.content.iter().filter(|word| theirs.content.iter().any(|other| other.0 == word.0)).count()
    };
    let share = (aligned(a, b) + aligned(b, a)) as f64 / (a.content.len() + b.content.len()) as f64;
    [0.3, 0.7, 1.0][ends.iter().filter(is_filled_alike).count()] * (0.3 + 0.7 * share)
}
