//! Compares a headline with its whole body, the paragraphs being the chunks.

use super::{Matcher, Model, Verdict, cost, probability};
use crate::dataset::{Pairs, Story};
use crate::system::batches;

pub struct Whole<'a>(pub &'a dyn Matcher);

impl Model for Whole<'_> {
    fn judge_in_batches(&self, stories: &[Story], bytes: usize) -> Vec<Verdict> {
        let batches = batches(stories, bytes, |story| {
            cost(story.headline) + story.paragraphs.iter().copied().map(cost).sum::<usize>()
        });
        let batches = batches.map(|stories| {
            let mut pairs = Pairs::default();
            for story in stories {
                pairs.headlines.push(story.headline);
                pairs.push_body(story.paragraphs.clone());
            }
            pairs
        });
        let logits = self.0.logits(&Vec::from_iter(batches));
        logits
            .into_iter()
            .map(|logit| Verdict { score: probability(logit), headline: None, paragraphs: None })
            .collect()
    }
}
