//! Equation 1 of Yoon et al. (2019): the logit of a pair is `hᵀ M b + bias`, for the encodings of headline and body.

use anyhow::Result;
use tch::Tensor;

use super::tokens::Tokens;
use crate::config::{ModelConfig, Start};
use crate::nn::{Builder, Pass, init};
use crate::system::random::Rng;

/// The squared length to which `model.unit` scales encodings. At initialisation, the logit of a pair is minus this
/// number times their cosine, plus the bias.
const SQUARED_LENGTH: f64 = 20.0;
/// The cosine of static vectors at which a pair is about as likely to be congruent as not.
const NEUTRAL_COSINE: f64 = 0.18;

pub struct Bilinear {
    /// `M`, stored transposed.
    matrix: Tensor,
    pub bias: Tensor,
    unit: bool,
}

impl Bilinear {
    pub fn new(builder: &mut Builder, config: &ModelConfig, width: usize) -> Result<Self> {
        let matrix = |rng: &mut Rng| match config.start {
            Start::Matching | Start::Contrast => -Tensor::eye(width as i64, tch::kind::FLOAT_CPU),
            Start::Random if config.bilinear_bound > 0.0 => init::uniform(rng, &[width, width], config.bilinear_bound),
            Start::Random => init::uniform(rng, &[width, width], (width as f64).sqrt().recip()),
        };
        // Adam would need thousands of steps to move the bias this far, and would distort the encodings to compensate
        // in the meantime.
        let offset = if config.unit && config.start != Start::Random { SQUARED_LENGTH * NEUTRAL_COSINE } else { 0.0 };
        Self::starting_from(builder, config, width, matrix, offset)
    }

    /// `matrix` and `offset` are the starting values of `Mᵀ` and of the bias, if `builder` has none stored.
    pub fn starting_from(
        builder: &mut Builder,
        config: &ModelConfig,
        width: usize,
        matrix: impl FnOnce(&mut Rng) -> Tensor,
        offset: f64,
    ) -> Result<Self> {
        let matrix = builder.dense("match.bilinear", &[width, width], matrix)?;
        Ok(Self { matrix, bias: builder.dense("match.bias", &[1], |_| init::zeros(&[1]) + offset)?, unit: config.unit })
    }

    /// Normalises the encodings if `model.unit` is set.
    pub fn scaled(&self, encodings: Tensor) -> Tensor {
        if !self.unit {
            return encodings;
        }
        // They are also centred, because CDE's values are all positive and all grow with the length of a text.
        let encodings = &encodings - encodings.mean_dim(1, true, None);
        let squares = encodings.square().sum_dim_intlist(1, true, None);
        encodings * ((squares + 1e-6) / SQUARED_LENGTH).rsqrt()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::nn::Backend;

    #[test]
    fn each_recipe_starts_the_matrix_within_its_own_bound() {
        for (recipe, bound) in [("configs/paper.toml", 0.05), ("configs/official.toml", 0.25)] {
            let config = Config::read(recipe.as_ref()).unwrap().model;
            let builder = &mut Builder::fresh(Backend::REFERENCE, 1, init::zeros(&[1, 1]));
            let largest = Bilinear::new(builder, &config, 400).unwrap().matrix.abs().max().double_value(&[]);
            assert!((largest - bound).abs() < 1e-3, "{recipe}: {largest}");
        }
    }
}
