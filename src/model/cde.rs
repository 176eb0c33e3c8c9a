//! The convolutional dual encoder: equation 2 of Yoon et al. (2019). Headline and body share the filters.

use anyhow::Result;
use tch::Tensor;

use super::bilinear::Bilinear;
use super::neural::Network;
use super::tokens::Tokens;
use crate::config::{ModelConfig, Start};
use crate::nn::{Builder, Pass, init};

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
                // Each filter sums its window along one direction.
                Start::Matching | Start::Contrast => {
                    init::orthogonal(rng, count, embedding).repeat([taps as i64, 1, 1]) / (taps as f64).sqrt()
                }
            })
        });
        let (filters, width) = (filters.collect::<Result<_>>()?, count * config.widths.len());
        // With a negative bias, a filter responds only to a window that lies well along its direction.
        let offset = if start == Start::Contrast { -1.0 } else { 0.0 };
        let bias = builder.dense("filters.bias", &[width], |_| init::zeros(&[width]) + offset)?;
        Ok(Self { filters, bias, bilinear: Bilinear::new(builder, config, width)? })
    }
}

impl Network for Cde {
    fn logits(&self, pass: &mut Pass, words: &Tensor, tokens: &Tokens) -> Tensor {
        let texts = tokens.sequences();
        let pooled = Vec::from_iter(self.filters.iter().map(|filters| pass.convolve(words, filters, &texts)));
        // Adding the bias and applying the ReLU are monotonic, so they can be done after the max.
        self.bilinear.logits(pass, (Tensor::cat(&pooled, 1) + &self.bias).relu(), tokens)
    }
}
