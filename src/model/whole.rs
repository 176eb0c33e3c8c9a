//! Compares a headline with its whole body, the paragraphs being the chunks.

use super::{Matcher, Model, Verdict, probability};
use crate::dataset::{Pairs, Story};

pub struct Whole<'a>(pub &'a dyn Matcher);

impl Model for Whole<'_> {
    fn judge(&self, stories: &[Story]) -> Vec<Verdict> {
        let mut pairs = Pairs::default();
        for story in stories {
            pairs.headlines.push(story.headline);
            pairs.push_body(story.paragraphs.clone());
        }
        self.0
            .logits(&pairs)
            .into_iter()
            .map(|logit| Verdict { score: probability(logit), headline: None, paragraphs: None })
            .collect()
    }
}
