//! Merges pairs into classes. A template may be in several, as "hit" is with "strike" and with "reach".

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::{Pair, stories};
use super::{Class, Link, Member};

const EXAMPLES: usize = 3;
/// A pair with less evidence is kept only if neither template is in a class yet.
const FIRM: f64 = 0.25;

/// A path, and whether its slots are exchanged.
type Turned<'a> = (&'a str, bool);

/// `pairs` come best first. Each adds a template to the first class in which it is paired with over half of the
/// members, which keeps a chain of pairs from drifting, and else begins a class.
pub fn merge(pairs: &[Pair]) -> Vec<Class> {
    let by_key = BTreeMap::from_iter(
        pairs.iter().enumerate().map(|(at, pair)| ((&*pair.key.0[0], &*pair.key.0[1], pair.key.1), at)),
    );
    let between = |a: Turned, b: Turned| by_key.get(&(a.0.min(b.0), a.0.max(b.0), a.1 != b.1)).copied();
    let (mut groups, mut holders) = (Vec::<Vec<Turned>>::new(), BTreeMap::<&str, Vec<(usize, bool)>>::new());
    let (mut owners, mut evidence) = (vec![None; pairs.len()], vec![0.0; pairs.len()]);
    for (at, pair) in pairs.iter().enumerate() {
        if owners[at].is_some() || pair.evidence < FIRM && pair.key.0.iter().any(|path| holders.contains_key(&**path)) {
            continue;
        }
        let ([a, b], is_crossed) = (pair.key.0.each_ref().map(String::as_str), pair.key.1);
        let offers = [(a, b), (b, a)].into_iter().flat_map(|(known, new)| {
            holders
                .get(known)
                .into_iter()
                .flatten()
                .map(move |&(group, is_turned)| (group, (new, is_turned != is_crossed)))
        });
        let fits = |&(group, new): &(usize, Turned)| {
            let members: &Vec<Turned> = &groups[group];
            members.iter().all(|member| member.0 != new.0)
                && 2 * members
                    .iter()
                    .filter(|&&member| between(member, new).is_some_and(|pair| pairs[pair].evidence >= FIRM))
                    .count()
                    > members.len()
        };
        let (group, new) = offers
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
            holders.entry(new.0).or_default().push((group, new.1));
        }
    }
    // A class that another has since grown to hold goes into that one.
    let home = |group: usize| {
        let (path, is_turned) = groups[group][0];
        let holds = |&&(other, there): &&(usize, bool)| {
            groups[group].iter().all(|&(path, ours)| groups[other].contains(&(path, ours ^ is_turned ^ there)))
        };
        holders[path].iter().filter(holds).min_by_key(|other| !groups[other.0].len()).map_or(group, |other| other.0)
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

fn class(members: &[Turned], pairs: &[&Pair], evidence: f64) -> Class {
    let member = |&(path, is_turned): &Turned| {
        let sides = pairs.iter().filter_map(|pair| Some((pair, pair.key.0.iter().position(|ours| ours == path)?)));
        let seen =
            Vec::from_iter(sides.flat_map(|(pair, side)| pair.witnesses.iter().map(move |&witness| (witness, side))));
        let (mut wordings, mut shown) = (BTreeMap::new(), BTreeSet::new());
        seen.iter().for_each(|(witness, side)| {
            *wordings.entry(&witness.wordings[*side][usize::from(is_turned)]).or_insert(0) += 1
        });
        let wording = wordings.into_iter().max_by_key(|entry| entry.1).expect("the pair that brought it in").0;
        let examples =
            seen.iter().map(|(witness, side)| &witness.headlines[*side]).filter(|headline| shown.insert(*headline));
        Member {
            path: wording.path.clone(),
            words: wording.words.clone(),
            support: stories(seen.iter().map(|seen| seen.0)).len(),
            examples: examples.take(EXAMPLES).cloned().collect(),
        }
    };
    let link = |pair: &&Pair| {
        let mut templates =
            pair.key.0.each_ref().map(|path| members.iter().position(|member| member.0 == path).unwrap_or(0));
        templates.sort_unstable();
        Link { templates, evidence: rounded(pair.evidence), support: pair.witnesses.len() }
    };
    Class {
        rank: 0,
        evidence: rounded(evidence),
        support: stories(pairs.iter().flat_map(|pair| pair.witnesses.iter().copied())).len(),
        templates: members.iter().map(member).collect(),
        pairs: pairs.iter().map(link).collect(),
    }
}
