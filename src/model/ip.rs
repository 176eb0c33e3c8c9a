//! The independent paragraph method (equation 6): each paragraph meets the headline alone, its sentences being
//! the chunks, and the article gets the highest score.

use rayon::prelude::*;

use super::{Matcher, Model, Verdict, cost, probability};
use crate::dataset::{Pairs, Story};
use crate::text::sentences;

pub struct Ip<'a>(pub &'a dyn Matcher);

impl Model for Ip<'_> {
    fn judge_in_batches(&self, stories: &[Story], bytes: usize) -> Vec<Verdict> {
        let split: Vec<Vec<_>> =
            stories.par_iter().map(|story| story.paragraphs.iter().map(|text| sentences(text)).collect()).collect();
        let (mut batches, mut room) = (Vec::<Pairs>::new(), 0);
        for (story, paragraphs) in stories.iter().zip(split) {
            for (place, chunks) in paragraphs.into_iter().enumerate() {
                if room == 0 {
                    batches.push(Pairs::default());
                    room = bytes;
                }
                let pairs = batches.last_mut().expect("one is open");
                pairs.headlines.extend((place == 0 || pairs.pairs.is_empty()).then_some(story.headline));
                room = room.saturating_sub(chunks.iter().map(|chunk| cost(chunk) + 32).sum());
                pairs.push_body(chunks);
            }
        }
        let mut scores = self.0.logits(&batches).into_iter().map(probability);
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
