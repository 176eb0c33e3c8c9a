//! The score and the sampler, on random trees with random or planted consistencies.

use rand::RngExt;

use super::edges::Structure;
use super::problem::{Comparison, Problem};
use super::sampler::sample;
use super::supergraph::Supergraph;
use crate::paraphrase::tree::sketch;
use crate::system::random::{Rng, permutation, rng};

fn tree(words: usize, rng: &mut Rng) -> Structure {
    let word = |at: usize| {
        format!("w/PROPN/{}/{} ", rng.random_range(0..=at), ["nsubj", "obj", "case", "flat"][rng.random_range(0..4)])
    };
    Structure::of(&sketch(&String::from_iter((0..words).map(word))))
}

/// Each headline with the three before it.
fn compared(trees: &[Structure], mut score: impl FnMut([usize; 2], [usize; 2]) -> i32) -> Vec<Comparison> {
    let pairs = (0..trees.len()).flat_map(|b| (b.saturating_sub(3)..b).map(move |a| [a, b]));
    let compare = |headlines: [usize; 2]| {
        let [rows, columns] = headlines.map(|at| trees[at].relations.len());
        Comparison {
            headlines,
            nodes: (0..rows * columns).map(|at| score(headlines, [at / columns, at % columns])).collect(),
        }
    };
    pairs.map(compare).collect()
}

#[test]
fn the_running_score_equals_a_full_recount() {
    for case in 0..20 {
        let rng = &mut rng(1, "test", case);
        let trees = Vec::from_iter((0..6).map(|_| tree(rng.random_range(1..9), rng)));
        let comparisons = compared(&trees, |_, _| rng.random_range(-3000..3000));
        let problem =
            Problem::of(trees.iter().collect(), comparisons, std::array::from_fn(|_| rng.random_range(-999..999)));
        let (mut graph, mut scores) = (Supergraph::new(&problem), std::collections::BTreeSet::new());
        for _ in 0..200 {
            let (headline, supernode) = (rng.random_range(0..6), rng.random_range(0..10));
            if graph.member(headline, supernode).is_none() {
                graph.assign((headline, rng.random_range(0..problem.words(headline))), supernode);
                assert_eq!(graph.score, graph.recount());
                scores.insert(graph.score);
            }
        }
        assert!(scores.len() > 20);
    }
}

#[test]
fn the_sampler_finds_a_planted_alignment_of_synonyms_and_converges() {
    for case in 0..10 {
        let rng = &mut rng(2, "test", case);
        let (trees, meanings): (Vec<_>, Vec<_>) = (0..30).map(|_| (tree(6, rng), permutation(6, rng))).unzip();
        // The first half of the headlines have one word for each meaning, and the second half another.
        let comparisons = compared(&trees, |[a, b], [i, j]| match meanings[a][i] == meanings[b][j] {
            true if a / 15 == b / 15 => 8000,
            true => 300,
            false => rng.random_range(-7000..-1000),
        });
        let found = sample(&Problem::of(trees.iter().collect(), comparisons, [0; _]), rng);
        let first = |meaning: &usize| meanings[0].iter().position(|other| other == meaning).unwrap() as u32;
        assert_eq!(
            found.supernodes,
            Vec::from_iter(meanings.iter().map(|words| Vec::from_iter(words.iter().map(first))))
        );
        assert!(found.converged);
    }
}

#[test]
fn edges_decide_between_like_words() {
    let trees =
        ["the/DET/2/det cat/NOUN/0/root the/DET/4/det dog/NOUN/2/conj"; 2].map(|words| Structure::of(&sketch(words)));
    let comparisons = compared(&trees, |_, [i, j]| if (i % 2, j % 2) == (0, 0) || i + j == 4 { 4000 } else { -9000 });
    let problem =
        Problem::of(trees.iter().collect(), comparisons, std::array::from_fn(|kind| if kind == 0 { 1000 } else { 0 }));
    (0..10).for_each(|seed| assert_eq!(sample(&problem, &mut rng(seed, "test", 0)).supernodes[1], [2, 3, 0, 1]));
}
