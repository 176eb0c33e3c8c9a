//! A pretrained transformer that was fine-tuned to read a headline and a body as one pair of texts.

mod head;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, ensure};

pub use self::head::{Features, Head};
use super::Matcher;
use crate::dataset::Pairs;
use crate::encoder::transformer::{Keep, PairEncoder, Source, merge_adapters};
use crate::nn::tensors::Stored;
use crate::nn::{Backend, Builder, Pass, SharedWeights, to_vec};

/// More than the mean length of a token in any language. Text past this is never read, so it is not tokenised either.
const BYTES_A_TOKEN: usize = 16;

/// The headline and the body of each pair as two texts, each long enough to fill `tokens`.
pub struct PairTexts<'a> {
    pairs: &'a Pairs<'a>,
    bodies: Vec<String>,
    most_bytes: usize,
}

impl<'a> PairTexts<'a> {
    pub fn new(pairs: &'a Pairs<'a>, tokens: usize) -> Self {
        Self {
            pairs,
            bodies: pairs.bodies.iter().map(|chunks| chunks.join(" ")).collect(),
            most_bytes: tokens * BYTES_A_TOKEN,
        }
    }

    pub fn get(&self, pair: usize) -> [&str; 2] {
        let [headline, body] = self.pairs.pairs[pair].map(|at| at as usize);
        [self.pairs.headlines[headline], &self.bodies[body]]
            .map(|text| &text[..text.floor_char_boundary(self.most_bytes)])
    }

    pub fn all(&self) -> Vec<[&str; 2]> {
        (0..self.pairs.pairs.len()).map(|pair| self.get(pair)).collect()
    }
}

/// The model as it scores, with the adapters added into the pretrained weights.
pub struct FineTuned {
    encoder: PairEncoder,
    head: SharedWeights,
    /// The most tokens of a pair, and about how many are read at a time.
    pair_tokens: usize,
    batch_tokens: usize,
}

impl FineTuned {
    /// `tuned` is what training stored.
    pub fn new(
        source: &Source,
        tuned: &Stored,
        pair_tokens: usize,
        batch_tokens: usize,
        backend: Backend,
    ) -> Result<Self> {
        let (mut weights, mismatch) = (source.weights()?, || format!("the tuned weights are not for {}", source.name));
        merge_adapters(&mut weights, tuned).with_context(mismatch)?;
        let mut encoder = PairEncoder::new(source, &weights, backend)?;
        encoder.cut_at(pair_tokens)?;
        let head = Head::new(Builder::frozen(backend, tuned), encoder.width()).with_context(mismatch)?;
        Ok(Self { encoder, head: SharedWeights::of(&head.weights), pair_tokens, batch_tokens })
    }
}

impl Matcher for FineTuned {
    fn logits(&self, batches: &[Pairs]) -> Result<Vec<f32>> {
        let (head, mut all) = (Head::new(self.head.builder(), self.encoder.width())?, Vec::new());
        for pairs in batches {
            let texts = PairTexts::new(pairs, self.pair_tokens);
            let logits = self.encoder.encode(&texts.all(), self.batch_tokens, Keep::All, |states, pairs| {
                let pass = &mut Pass::scoring(self.head.backend);
                let features = Features::new(pass, &states, pairs.iter().copied());
                head.logits(pass, &features, 0.0)
            })?;
            all.extend(to_vec(&logits));
        }
        ensure!(all.iter().all(|logit| logit.is_finite()), "the model gave a logit that is not a number");
        Ok(all)
    }
}
