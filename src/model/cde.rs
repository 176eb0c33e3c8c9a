//! The convolutional dual encoder: equation 2 of Yoon et al. (2019). Headline and body share the filters.

use anyhow::Result;
use tch::Tensor;

use super::bilinear::Bilinear;
use super::neural::Network;
use super::tokens::Tokens;
use crate::config::{ModelConfig, Start};
use crate::nn::{Builder, Pass, init};
use crate::system::random::Rng;

pub struct Cde {
    /// For each width: [taps, filters, embedding].
    filters: Vec<Tensor>,
    bias: Tensor,
    bilinear: Bilinear,
}

impl Cde {
    pub fn new(builder: &mut Builder, config: &ModelConfig) -> Result<Self> {
        let &ModelConfig { embedding, filters: count, start, .. } = config;
        let filters = config.widths.iter().enumerate().map(|(at, &taps)| {
            let shape = [taps, count, embedding];
            builder.dense(&format!("filters.{at}"), &shape, |rng| match start {
                // Glorot and Bengio's bound.
                Start::Random => init::uniform(rng, &shape, (6.0 / (taps * (embedding + count)) as f64).sqrt()),
                Start::Matching => opposites(rng, count, embedding).repeat([taps as i64, 1, 1]) / (taps as f64).sqrt(),
            })
        });
        let (filters, width) = (filters.collect::<Result<_>>()?, count * config.widths.len());
        let bias = builder.dense("filters.bias", &[width], |_| init::zeros(&[width]))?;
        // The max of a filter less that of its opposite follows the text's sum, and no longer its length.
        let differences = || {
            let signs = opposed(Tensor::eye(count.div_ceil(2) as i64, tch::kind::FLOAT_CPU), count);
            -Tensor::block_diag(&Vec::from_iter(config.widths.iter().map(|_| signs.matmul(&signs.tr()))))
                * (100.0 / width as f64)
        };
        Ok(Self { filters, bias, bilinear: Bilinear::starting_at(builder, config, width, differences)? })
    }
}

/// `rows` and then their negatives, `count` in all.
fn opposed(rows: Tensor, count: usize) -> Tensor {
    Tensor::cat(&[&rows, &-&rows], 0).narrow(0, 0, count as i64)
}

fn opposites(rng: &mut Rng, count: usize, embedding: usize) -> Tensor {
    opposed(init::orthogonal(rng, count.div_ceil(2), embedding), count)
}

impl Network for Cde {
    fn logits(&self, pass: &mut Pass, words: &Tensor, tokens: &Tokens) -> Tensor {
        let texts = tokens.sequences();
        let pooled = Vec::from_iter(self.filters.iter().map(|filters| pass.convolve(words, filters, &texts)));
        // The bias and the ReLU keep the order of values, so they can follow the max.
        self.bilinear.logits(pass, (Tensor::cat(&pooled, 1) + &self.bias).relu(), tokens)
    }
}
