//! Draws the pairs of an epoch.
//!
//! FNC-1 sets each body under up to fifty headlines that say much the same, and three quarters of its pairs are
//! unrelated and easy. Reading them all would take several times as long, and teach the commonest stories by heart.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use crate::claim::{Body, Overlap, Sentence};
use crate::corpus::{Article, Stance};
use crate::system::random::Rng;

pub struct Epochs {
    /// The related pairs, grouped by their body and their stance.
    groups: Vec<Vec<usize>>,
    /// Each unrelated pair with its weight in the draw, and how many are drawn.
    unrelated: Vec<(usize, f64)>,
    unrelated_drawn: usize,
}

/// How many pairs of a group are drawn: the square root of its size, rounded.
fn drawn(group: &[usize]) -> usize {
    (group.len() as f64).sqrt().round() as usize
}

/// High if the body has many of the headline's words, since only such unrelated pairs are hard.
fn weight(article: &Article<&str>) -> f64 {
    let body = Body(article.paragraphs.iter().map(|&text| Sentence { paragraph: 0, text }).collect());
    (0.1 + f64::from(Overlap::new(&body, article.headline).coverage())).powi(4)
}

impl Epochs {
    pub fn new(examples: &[(Article<&str>, Stance)], unrelated_share: f64) -> Self {
        let (unrelated, related): (Vec<_>, Vec<_>) =
            (0..examples.len()).partition(|&at| examples[at].1 == Stance::Unrelated);
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        related
            .into_iter()
            .for_each(|at| groups.entry((&examples[at].0.paragraphs, examples[at].1)).or_default().push(at));
        let related: usize = groups.values().map(|group| drawn(group)).sum();
        let wanted = (related as f64 * unrelated_share / (1.0 - unrelated_share)).ceil() as usize;
        Self {
            groups: groups.into_values().collect(),
            unrelated_drawn: wanted.min(unrelated.len()),
            unrelated: unrelated.into_par_iter().map(|at| (at, weight(&examples[at].0))).collect(),
        }
    }

    /// The pairs of each epoch.
    pub fn len(&self) -> usize {
        self.groups.iter().map(|group| drawn(group)).sum::<usize>() + self.unrelated_drawn
    }

    pub fn draw(&self, rng: &mut Rng) -> Vec<usize> {
        // A weighted draw without replacement (Efraimidis and Spirakis 2006).
        let keys = self.unrelated.iter().map(|&(at, weight)| (rng.random::<f64>().ln() / weight, at));
        let mut keys = Vec::from_iter(keys);
        keys.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut order = Vec::from_iter(keys[..self.unrelated_drawn].iter().map(|key| key.1));
        for group in &self.groups {
            order.extend(group.sample(rng, drawn(group)));
        }
        order.shuffle(rng);
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::random::rng;

    #[test]
    fn an_epoch_has_the_root_of_each_group_and_mostly_hard_unrelated_pairs() {
        let pair = |headline, stance| (Article::from_parts(headline, vec!["The ferry sank at Dunmere."]), stance);
        let examples = [
            vec![pair("Ferry sinks", Stance::Agree); 16],
            vec![pair("Ferry is afloat", Stance::Disagree)],
            vec![pair("Dunmere ferry fares rise", Stance::Unrelated); 10],
            vec![pair("Taxes fall", Stance::Unrelated); 100],
        ];
        let epochs = Epochs::new(&examples.concat(), 0.5);
        let order = epochs.draw(&mut rng(1, "test", 0));
        let counts = [0..16, 16..17, 17..27].map(|range| order.iter().filter(|&at| range.contains(at)).count());
        assert!(epochs.len() == 10 && order.len() == 10 && counts[..2] == [4, 1] && counts[2] >= 4, "{order:?}");
        assert_ne!(epochs.draw(&mut rng(1, "test", 1)), order);
    }
}
