//! Equation 1 of Yoon et al. (2019): the logit of a pair is `hᵀ M b + bias`, for the encodings of headline and body.

use anyhow::Result;
use tch::Tensor;

use super::tokens::Tokens;
use crate::config::{ModelConfig, Start};
use crate::nn::{Builder, Pass, init};

/// The squared length that `model.unit` gives encodings: at the start, the logit is minus this times their cosine.
const SHARPNESS: f64 = 20.0;
/// The cosine of static vectors at which a pair is about as likely to be congruent as not.
const EVEN: f64 = 0.18;

pub struct Bilinear {
    /// Transposed.
    matrix: Tensor,
    pub bias: Tensor,
    unit: bool,
}

impl Bilinear {
    pub fn new(builder: &mut Builder, config: &ModelConfig, width: usize) -> Result<Self> {
        let matrix = builder.dense("match.bilinear", &[width, width], |rng| match config.start {
            Start::Matching => -Tensor::eye(width as i64, tch::kind::FLOAT_CPU),
            Start::Random => init::uniform(rng, &[width, width], (width as f64).sqrt().recip()),
        })?;
        // Adam would take thousands of steps to get there, and bend the encodings to stand in for it meanwhile.
        let offset = if config.unit && config.start == Start::Matching { SHARPNESS * EVEN } else { 0.0 };
        Ok(Self { matrix, bias: builder.dense("match.bias", &[1], |_| init::zeros(&[1]) + offset)?, unit: config.unit })
    }

    /// Encodings as they are compared.
    pub fn scaled(&self, encodings: Tensor) -> Tensor {
        if !self.unit {
            return encodings;
        }
        // Centred too, since CDE's values are all positive, and rise together with a text's length.
        let encodings = &encodings - encodings.mean_dim(1, true, None);
        let squares = encodings.square().sum_dim_intlist(1, true, None);
        encodings * ((squares + 1e-6) / SHARPNESS).rsqrt()
    }

    /// `Mᵀ h` for each headline.
    pub fn queries(&self, pass: &mut Pass, headlines: &Tensor) -> Tensor {
        pass.linear(headlines, &self.matrix)
    }

    /// `encodings` has a row for each text.
    pub fn logits(&self, pass: &mut Pass, encodings: Tensor, tokens: &Tokens) -> Tensor {
        let sizes = [tokens.headlines, tokens.texts.len() - tokens.headlines].map(|size| size as i64);
        let mut sides = self.scaled(encodings).split_with_sizes(sizes, 0);
        sides[0] = self.queries(pass, &sides[0]);
        let pairs = tokens.pairs.iter().map(|&[headline, body]| [headline, tokens.headlines as u32 + body]);
        pass.dots(&Tensor::cat(&sides, 0), pairs.collect()) + &self.bias
    }
}
