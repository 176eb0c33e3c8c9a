//! Annealed Gibbs sampling: each word in turn draws its supernode, with the scores as log probabilities.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;

use super::problem::{Problem, UNIT};
use super::supergraph::{Place, Supergraph, by_side};
use crate::system::random::Rng;

/// The weight of a new supernode, against 1 for any other that scores the same.
const NEW_SUPERNODE: f64 = 0.1;
/// The temperature starts at 1, and falls by this factor each sweep down to the coldest.
const COOLING: f64 = 0.75;
const COLDEST: f64 = 0.1;
/// It has converged when this many sweeps at the coldest have not raised the best score by this share.
const QUIET_SWEEPS: usize = 3;
const RISE: f64 = 0.001;
pub const MAX_SWEEPS: usize = 100;
/// A word is offered the supernodes of those with which it is more consistent than this.
const HOPELESS: i32 = -6 * UNIT as i32;

pub struct Sample {
    /// The best that was met, numbered from 0 as they first come.
    pub supernodes: Vec<Vec<u32>>,
    pub converged: bool,
}

pub fn sample(problem: &Problem, rng: &mut Rng) -> Sample {
    let mut graph = Supergraph::new(problem);
    let places =
        Vec::from_iter((0..problem.sides.len()).flat_map(|at| (0..problem.words(at)).map(move |word| (at, word))));
    let (mut best, mut quiet) = ((0, graph.supernodes.clone()), 0);
    for sweep in 0..MAX_SWEEPS {
        let temperature = COOLING.powi(sweep as i32).max(COLDEST);
        for &place in &places {
            // At first each headline meets only the supergraph of those before it.
            let peers = peers(problem, place, HOPELESS).filter(|peer| sweep > 0 || peer.0 < place.0);
            let offers = BTreeSet::from_iter(peers.map(|peer| graph.of(peer)));
            draw(&mut graph, place, offers, temperature, rng);
        }
        merge(problem, &mut graph, &places);
        let has_risen = (graph.score - best.0) as f64 > RISE * best.0 as f64;
        quiet = if has_risen || temperature > COLDEST { 0 } else { quiet + 1 };
        if graph.score > best.0 {
            best = (graph.score, graph.supernodes.clone());
        }
        if quiet == QUIET_SWEEPS {
            break;
        }
    }
    let mut numbers = BTreeMap::new();
    for supernode in best.1.iter_mut().flatten() {
        let next = numbers.len() as u32;
        *supernode = *numbers.entry(*supernode).or_insert(next);
    }
    Sample { supernodes: best.1, converged: quiet == QUIET_SWEEPS }
}

/// The words of compared headlines whose consistency with this one is over `least`.
fn peers<'a>(problem: &'a Problem, (headline, word): Place, least: i32) -> impl Iterator<Item = Place> + 'a {
    problem.sides[headline].iter().flat_map(move |&(at, side)| {
        let other = problem.comparisons[at].headlines[1 - side];
        (0..problem.words(other))
            .filter(move |&theirs| problem.node(at, by_side(side, word, theirs)) > least)
            .map(move |theirs| (other, theirs))
    })
}

/// A supernode that holds another word of the headline is offered too. That word then takes the place of this one, or
/// stands alone if that scores more: else two like words could never change partners.
fn draw(graph: &mut Supergraph, place: Place, offers: BTreeSet<u32>, temperature: f64, rng: &mut Rng) {
    if offers.is_empty() {
        return;
    }
    let (old, alone, spare) = (graph.of(place), graph.fresh(), graph.fresh());
    graph.assign(place, alone);
    // By the Gumbel-max trick.
    let mut noisy = |score: i64| score as f64 / f64::from(UNIT) / temperature - (-rng.random::<f64>().ln()).ln();
    let mut best = (noisy(graph.score) + NEW_SUPERNODE.ln(), alone, None);
    for offer in offers {
        let ousted = graph.member(place.0, offer).map(|word| (place.0, word));
        ousted.into_iter().for_each(|ousted| graph.assign(ousted, spare));
        graph.assign(place, offer);
        let (mut score, mut refuge) = (graph.score, spare);
        if let Some(ousted) = ousted {
            graph.assign(ousted, old);
            (score, refuge) = (score, refuge).max((graph.score, old));
        }
        let key = noisy(score);
        if key > best.0 {
            best = (key, offer, ousted.map(|ousted| (ousted, refuge)));
        }
        graph.assign(place, alone);
        ousted.into_iter().for_each(|ousted| graph.assign(ousted, offer));
    }
    best.2.into_iter().for_each(|(ousted, refuge)| graph.assign(ousted, refuge));
    graph.assign(place, best.1);
}

/// Joins two supernodes where that raises the score. One word at a time, many "hit" would never reach many "strike".
fn merge(problem: &Problem, graph: &mut Supergraph, places: &[Place]) {
    let mut members = BTreeMap::<u32, Vec<Place>>::new();
    places.iter().for_each(|&place| members.entry(graph.of(place)).or_default().push(place));
    let pairs = places.iter().flat_map(|&place| peers(problem, place, 0).map(move |peer| [place, peer]));
    let pairs = BTreeSet::from_iter(pairs.map(|pair| pair.map(|place| graph.of(place))).filter(|[a, b]| a < b));
    for mut pair in pairs {
        pair.sort_by_key(|supernode| members[supernode].len());
        let ([small, large], before) = (pair, graph.score);
        let (moved, left): (Vec<Place>, _) =
            members[&small].iter().partition(|place| graph.member(place.0, large).is_none());
        moved.iter().for_each(|&place| graph.assign(place, large));
        if graph.score > before {
            members.insert(small, left);
            members.entry(large).or_default().extend(moved);
        } else {
            moved.iter().for_each(|&place| graph.assign(place, small));
        }
    }
}
