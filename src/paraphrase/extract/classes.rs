//! Merges pairs of templates into classes. A template may be in several classes: "hit" is in one with "strike" and in
//! another with "reach".

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::{Pair, one_per_story};
use crate::text::templates::{Class, Link, Member};

const EXAMPLES: usize = 3;
const STRONG_EVIDENCE: f64 = 0.25;

/// Any other pair is kept only if neither of its templates is in a class yet.
fn is_strong(pair: &Pair) -> bool {
    pair.entailment.is_some() || pair.evidence >= STRONG_EVIDENCE
}

/// A template's path, and whether its X and Y slots are swapped.
type OrientedPath<'a> = (&'a str, bool);

/// `pairs` must be sorted best first. Each pair adds a template to the first class in which that template is paired
/// with more than half of the members, or else starts a new class. The majority rule keeps a chain of pairs from
/// drifting in meaning.
pub fn merge(pairs: &[Pair]) -> Vec<Class> {
    let by_key = BTreeMap::from_iter(
        pairs.iter().enumerate().map(|(at, pair)| ((&*pair.key.0[0], &*pair.key.0[1], pair.key.1), at)),
    );
    let between = |a: OrientedPath, b: OrientedPath| by_key.get(&(a.0.min(b.0), a.0.max(b.0), a.1 != b.1)).copied();
    let (mut groups, mut memberships) = (Vec::<Vec<OrientedPath>>::new(), BTreeMap::<&str, Vec<(usize, bool)>>::new());
    let (mut owners, mut evidence) = (vec![None; pairs.len()], vec![0.0; pairs.len()]);
    for (at, pair) in pairs.iter().enumerate() {
        if owners[at].is_some() || !is_strong(pair) && pair.key.0.iter().any(|path| memberships.contains_key(&**path)) {
            continue;
        }
        let ([a, b], is_crossed) = (pair.key.0.each_ref().map(String::as_str), pair.key.1);
        let options = [(a, b), (b, a)].into_iter().flat_map(|(known, new)| {
            memberships
                .get(known)
                .into_iter()
                .flatten()
                .map(move |&(group, is_swapped)| (group, (new, is_swapped != is_crossed)))
        });
        let fits = |&(group, new): &(usize, OrientedPath)| {
            let members: &Vec<OrientedPath> = &groups[group];
            members.iter().all(|member| member.0 != new.0)
                && 2 * members
                    .iter()
                    .filter(|&&member| between(member, new).is_some_and(|pair| is_strong(&pairs[pair])))
                    .count()
                    > members.len()
        };
        let (group, new) = options
            .filter(fits)
            .min()
            .map_or((groups.len(), vec![(a, false), (b, is_crossed)]), |(group, new)| (group, vec![new]));
        groups.extend((group == groups.len()).then(Vec::new));
        evidence[group] += pair.evidence;
        for new in new {
            groups[group]
                .iter()
                .filter_map(|&member| between(member, new))
                .for_each(|pair| _ = owners[pair].get_or_insert(group));
            groups[group].push(new);
            memberships.entry(new.0).or_default().push((group, new.1));
        }
    }
    // If another class has since grown to contain all of a class's templates, the two are merged.
    let home = |group: usize| {
        let (path, is_swapped) = groups[group][0];
        let holds = |&&(other, there): &&(usize, bool)| {
            groups[group].iter().all(|&(path, ours)| groups[other].contains(&(path, ours ^ is_swapped ^ there)))
        };
        memberships[path].iter().filter(holds).min_by_key(|other| !groups[other.0].len()).map_or(group, |other| other.0)
    };
    let (homes, mut owned) = (Vec::from_iter((0..groups.len()).map(home)), vec![Vec::new(); groups.len()]);
    pairs
        .iter()
        .zip(owners)
        .for_each(|(pair, owner)| owner.into_iter().for_each(|group| owned[homes[group]].push(pair)));
    let kept = (0..groups.len()).filter(|&group| homes[group] == group);
    let mut classes = Vec::from_iter(kept.map(|group| class(&groups[group], &owned[group], evidence[group])));
    classes.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    classes.iter_mut().zip(1..).for_each(|(class, rank)| class.rank = rank);
    classes
}

fn rounded(evidence: f64) -> f64 {
    (evidence * 1e4).round() / 1e4
}

fn class(members: &[OrientedPath], pairs: &[&Pair], evidence: f64) -> Class {
    let member = |&(path, is_swapped): &OrientedPath| {
        let sides = pairs.iter().filter_map(|pair| Some((pair, pair.key.0.iter().position(|ours| ours == path)?)));
        let seen =
            Vec::from_iter(sides.flat_map(|(pair, side)| pair.instances.iter().map(move |&instance| (instance, side))));
        let (mut wordings, mut shown) = (BTreeMap::new(), BTreeSet::new());
        seen.iter().for_each(|(instance, side)| {
            *wordings.entry(&instance.wordings[*side][usize::from(is_swapped)]).or_insert(0) += 1
        });
        let wording = wordings.into_iter().max_by_key(|entry| entry.1).expect("the pair that brought it in").0;
        let examples =
            seen.iter().map(|(instance, side)| &instance.headlines[*side]).filter(|headline| shown.insert(*headline));
        Member {
            path: wording.path.clone(),
            words: wording.words.clone(),
            support: one_per_story(seen.iter().map(|seen| seen.0)).len(),
            examples: examples.take(EXAMPLES).cloned().collect(),
        }
    };
    let link = |pair: &&Pair| {
        let mut templates =
            pair.key.0.each_ref().map(|path| members.iter().position(|member| member.0 == path).unwrap_or(0));
        templates.sort_unstable();
        Link {
            templates,
            evidence: rounded(pair.evidence),
            support: pair.instances.len(),
            entailment: pair.entailment.map(rounded),
        }
    };
    Class {
        rank: 0,
        evidence: rounded(evidence),
        support: one_per_story(pairs.iter().flat_map(|pair| pair.instances.iter().copied())).len(),
        templates: members.iter().map(member).collect(),
        pairs: pairs.iter().map(link).collect(),
    }
}
