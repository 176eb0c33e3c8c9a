//! Examples of the built-in checker's own training, which adapting adds so that the model does not forget them.

use anyhow::Result;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::Deserialize;

use crate::corpus::{Article, ClaimLabel, Label, LabelType};
use crate::system::random::Rng;

const ARTICLES: &str = include_str!("../../../data/claims/invented-articles.jsonl");

#[derive(Deserialize)]
struct InventedArticle {
    body: String,
    pairs: Vec<Headlines>,
}

#[derive(Deserialize)]
struct Headlines {
    faithful: String,
    backed_by: Option<usize>,
    misleading: String,
    kind: String,
    shown_by: Option<usize>,
}

/// Invented articles, each under a faithful and a misleading headline: as many as bring the rarer label up to a third
/// of all examples, or all that there are. With marks of one label alone, the model would learn to give it always.
pub fn examples(honest: usize, misleading: usize, rng: &mut Rng) -> Result<Vec<(Article, Label)>> {
    let count = honest.max(misleading).saturating_sub(2 * honest.min(misleading));
    let mut lines = Vec::from_iter(ARTICLES.lines());
    lines.shuffle(rng);
    let mut examples = Vec::new();
    for line in lines.into_iter().take(count) {
        let InventedArticle { body, pairs } = serde_json::from_str(line)?;
        let Some(Headlines { faithful, backed_by, misleading, kind, shown_by }) = pairs.choose(rng) else { continue };
        let label = |fault, kind, paragraph| Label {
            fault,
            claim: ClaimLabel { kind, paragraph, fnc: None },
            ..Label::congruent()
        };
        examples.push((Article::new(faithful, &body), label(LabelType::None, None, *backed_by)));
        examples.push((Article::new(misleading, &body), label(LabelType::Unknown, Some(kind.clone()), *shown_by)));
    }
    Ok(examples)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::random::rng;

    #[test]
    fn the_rarer_label_comes_to_a_third_and_every_line_can_be_read() {
        let added = |honest, misleading| examples(honest, misleading, &mut rng(1, "test", 0)).unwrap();
        let misleading = |all: Vec<(Article, Label)>| all.iter().filter(|both| both.1.is_incongruent()).count();
        assert_eq!([added(47, 3), added(3, 47), added(20, 10)].map(misleading), [41, 41, 0]);
        assert_eq!(added(100_000, 0).len(), 2 * ARTICLES.lines().count());
    }
}
