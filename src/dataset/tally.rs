//! Counts the words of the training split, from which a run learns its vocabulary.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::text::{WordCounts, fold, for_each_word};

#[derive(Default)]
pub struct Tally(HashMap<Box<str>, u64>);

impl Tally {
    pub fn add(&mut self, lines: &[&str]) {
        let count = |lines: &[&str]| {
            let mut counts = HashMap::<Box<str>, u64>::default();
            for line in lines {
                for_each_word(&fold(line), |word| match counts.get_mut(word) {
                    Some(count) => *count += 1,
                    None => drop(counts.insert(word.into(), 1)),
                });
            }
            counts
        };
        let counts: Vec<_> = lines.par_chunks(lines.len() / rayon::current_num_threads() + 1).map(count).collect();
        counts.into_iter().flatten().for_each(|(word, count)| *self.0.entry(word).or_default() += count);
    }

    pub fn finish(self) -> WordCounts {
        WordCounts::new(self.0.iter().map(|(word, count)| (&**word, *count)))
    }
}
