//! The independent paragraph method (equation 6): each paragraph meets the headline alone, its sentences being
//! the chunks, and the article gets the highest score.

use super::{Matcher, Model, Verdict, probability};
use crate::dataset::{Pairs, Story};
use crate::text::sentences;

/// Sentences compared at a time, which bounds memory however short they are.
const SENTENCES: usize = 1 << 14;

pub struct Ip<'a>(pub &'a dyn Matcher);

impl Model for Ip<'_> {
    fn judge(&self, stories: &[Story]) -> Vec<Verdict> {
        let (mut logits, mut pairs, mut waiting) = (Vec::new(), Pairs::default(), 0);
        for story in stories {
            for (place, paragraph) in story.paragraphs.iter().enumerate() {
                if waiting >= SENTENCES {
                    logits.extend(self.0.logits(&std::mem::take(&mut pairs)));
                    waiting = 0;
                }
                if place == 0 || waiting == 0 {
                    pairs.headlines.push(story.headline);
                }
                let chunks = sentences(paragraph);
                waiting += chunks.len();
                pairs.push_body(chunks);
            }
        }
        let mut scores = logits.into_iter().chain(self.0.logits(&pairs)).map(probability);
        let verdict = |story: &Story| {
            let paragraphs: Vec<f64> = scores.by_ref().take(story.paragraphs.len()).collect();
            Verdict {
                score: paragraphs.iter().copied().fold(0.0, f64::max),
                headline: None,
                paragraphs: Some(paragraphs),
            }
        };
        stories.iter().map(verdict).collect()
    }
}
