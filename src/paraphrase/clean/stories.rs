//! Groups headlines into stories, in one pass by date: each joins the story of the recent headline most like it.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::text::english::for_each_stem;

/// The least cosine of TF-IDF with that headline, and with the story's first, which keeps a story from drifting.
const NEAREST: f32 = 0.4;
const FIRST: f32 = 0.2;
/// A story takes headlines for this many days after its first.
const DAYS: i32 = 2;
/// A headline is compared with this many of the latest that have each of its terms, which keeps the time linear.
const LATEST: usize = 100;

/// For each headline, which may have a day, the first headline of its story.
pub fn group(headlines: &[(&str, Option<i32>)]) -> Vec<usize> {
    let vectors = vectors(headlines);
    let cosine = |a: usize, b: usize| {
        let weight = |term| vectors[b].iter().find(|entry| entry.0 == term).map_or(0.0, |entry| entry.1);
        vectors[a].iter().map(|&(term, ours)| ours * weight(term)).sum::<f32>()
    };
    let mut order = Vec::from_iter(0..headlines.len());
    order.sort_by_key(|&at| headlines[at].1.unwrap_or(i32::MAX));
    let mut holders = HashMap::<u64, Vec<(usize, f32)>>::default();
    let (mut firsts, mut cosines) = (vec![0; headlines.len()], HashMap::default());
    for at in order {
        for &(term, ours) in &vectors[at] {
            let holders = holders.entry(term).or_default();
            holders
                .iter()
                .rev()
                .take(LATEST)
                .for_each(|&(other, theirs)| *cosines.entry(other).or_insert(0.0) += ours * theirs);
            holders.push((at, ours));
        }
        let fits = |&(other, nearness): &(usize, f32)| {
            let first = firsts[other];
            let is_recent = headlines[at].1.zip(headlines[first].1).is_none_or(|(day, began)| day - began <= DAYS);
            nearness >= NEAREST && is_recent && cosine(at, first) >= FIRST
        };
        let nearest = cosines.drain().filter(fits).max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        firsts[at] = nearest.map_or(at, |(other, _)| firsts[other]);
    }
    firsts
}

/// Of length 1.
fn vectors(headlines: &[(&str, Option<i32>)]) -> Vec<Vec<(u64, f32)>> {
    let terms = |headline: &(&str, _)| {
        let mut terms = Vec::new();
        for_each_stem(headline.0, |stem| terms.push(stem));
        terms.sort_unstable();
        terms.dedup();
        terms
    };
    let (terms, mut counts): (Vec<_>, _) = (headlines.par_iter().map(terms).collect(), HashMap::default());
    terms.iter().flatten().for_each(|&term| *counts.entry(term).or_insert(0.0) += 1.0);
    // As if among a thousand others, since in a small file the words of a story would seem common.
    let idf = |term: &u64| f32::ln((headlines.len() + 1000) as f32 / counts[term]);
    let vector = |terms: &Vec<u64>| {
        let length = terms.iter().map(|term| idf(term).powi(2)).sum::<f32>().sqrt();
        terms.iter().map(|term| (*term, idf(term) / length)).collect()
    };
    terms.iter().map(vector).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_story_is_alike_in_words_and_near_in_time() {
        let headlines = [
            ("Storm shuts Alder harbour", Some(11)),
            ("Council raises bus fares", Some(10)),
            ("Alder harbour shut by storms", Some(10)),
            ("Storm shuts Alder harbour again", Some(40)),
            ("Bus fares raised", None),
        ];
        assert_eq!(super::group(&headlines), [2, 1, 2, 3, 1]);
    }
}
