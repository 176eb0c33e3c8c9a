//! Passes over the dev split.

use std::time::Instant;

use anyhow::Result;

use crate::config::Placement;
use crate::dataset::{Dataset, Example, Split, Store};
use crate::eval::Scored;
use crate::model::Model;

/// Examples between two looks at the clock.
const BLOCK: usize = 128;

pub struct Dev {
    store: Store,
    examples: Vec<Example>,
    placement: Placement,
}

impl Dev {
    pub fn open(dataset: &Dataset) -> Result<Self> {
        let (store, examples) = (dataset.articles(Split::Dev)?, dataset.examples(Split::Dev)?);
        // The classes take turns, so that any first part of the examples has both.
        let (mut seen, mut ranked) = ([0; 2], Vec::new());
        for example in examples {
            seen[usize::from(example.label)] += 1;
            ranked.push((seen[usize::from(example.label)], example));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let examples = ranked.into_iter().map(|(_, example)| example).collect();
        Ok(Self { store, examples, placement: dataset.about().dataset.implant })
    }

    /// Scores the first `most` examples, or as many as `seconds` allow.
    pub fn score(&self, model: &dyn Model, most: usize, seconds: Option<f64>) -> Scored {
        let (began, mut scored) = (Instant::now(), Scored::default());
        for block in self.examples[..most.min(self.examples.len())].chunks(BLOCK) {
            let stories = Vec::from_iter(block.iter().map(|example| example.story(&self.store, self.placement)));
            let verdicts = model.judge_in_batches(&stories);
            block.iter().zip(verdicts).for_each(|(example, verdict)| scored.push(verdict.score, example.label == 1));
            if seconds.is_some_and(|seconds| began.elapsed().as_secs_f64() > seconds) {
                break;
            }
        }
        scored
    }
}
