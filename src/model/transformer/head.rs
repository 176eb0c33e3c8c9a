//! The head of the fine-tuned transformer: one linear layer over pooled states, and two measures of similarity.
//!
//! A head on the first token alone starts from chance, and takes thousands of steps to learn that the two texts are to
//! be compared. The similarities tell pairs apart before any training, so the adapters learn from the first step on.

use anyhow::Result;
use foldhash::HashSet;
use tch::{Kind, Tensor};

use crate::encoder::transformer::{OUTPUT_BIAS, Pair};
use crate::nn::tensors::Stored;
use crate::nn::{Builder, EMBEDDING, Pass, Weights, init};
use crate::optim::Logistic;
use crate::text::Ragged;

/// How many vectors are pooled from a pair's states. Their weights are stored as the embedding, a row for each.
const VECTORS: usize = 5;
const SIMILARITY: &str = "similarity";

/// What the head reads of each pair.
pub struct Features {
    /// [pairs, 5, width]: the first token, the headline, the body, the headline's tokens that the body has too, and the
    /// product of headline and body. None is much longer than 1, whatever the encoder.
    vectors: Tensor,
    /// [pairs, 2]: the cosine of headline and body, and the share of the headline's tokens that the body has too.
    pub similarities: Tensor,
}

impl Features {
    /// `states` are the last layer's for `pairs`, end to end.
    pub fn new<'a>(pass: &mut Pass, states: &Tensor, pairs: impl IntoIterator<Item = &'a Pair>) -> Self {
        let (mut bags, mut shares, mut first) = (Ragged::default(), Vec::new(), 0);
        for Pair { ids, texts: [headline, body], .. } in pairs {
            let in_body = HashSet::from_iter(&ids[body.clone()]);
            let shared = Vec::from_iter(headline.clone().filter(|&at| in_body.contains(&ids[at])));
            shares.push(shared.len() as f32 / headline.len().max(1) as f32);
            for bag in [vec![0], headline.clone().collect(), body.clone().collect(), shared] {
                bags.push(bag.into_iter().map(|at| (first + at) as u32));
            }
            first += ids.len();
        }
        let (shares, width) = (pass.backend.tensor(&shares), states.size()[1]);
        let sums = pass.sum_bags(states, &bags).view([-1, 4, width]);
        // An empty bag stays 0.
        let units = &sums * (sums.square().sum_dim_intlist(2, true, Kind::Float) + 1e-6).rsqrt();
        let [first, headline, body, shared] = [0, 1, 2, 3].map(|at| units.select(1, at));
        let product = &headline * &body;
        let similarities = Tensor::stack(&[&product.sum_dim_intlist(1, false, Kind::Float), &shares], 1);
        let vectors = [first, headline, body, shared * shares.unsqueeze(1), product * (width as f64).sqrt()];
        Self { vectors: Tensor::stack(&vectors, 1), similarities }
    }
}

pub struct Head {
    similarity: Tensor,
    bias: Tensor,
    /// All that the builder gave, the adapters too.
    pub weights: Weights,
}

impl Head {
    pub fn new(mut builder: Builder, width: usize) -> Result<Self> {
        let (similarity, bias) = (builder.pretrained(SIMILARITY, &[2])?, builder.pretrained(OUTPUT_BIAS, &[1])?);
        Ok(Self { similarity, bias, weights: builder.finish(VECTORS, width)? })
    }

    /// The weights to start from: a logistic regression on the `similarities` of some examples, with 0 for the rest.
    pub fn start(similarities: &[[f32; 2]], is_incongruent: &[bool], width: usize) -> Stored {
        // Negated, since the regression's weights are positive.
        let inputs = [0, 1].map(|at| Vec::from_iter(similarities.iter().map(|both| -f64::from(both[at]))));
        let Logistic { weights, bias } = Logistic::fit(&inputs, is_incongruent);
        Stored::from([
            (SIMILARITY.into(), Tensor::from_slice(&[-weights[0] as f32, -weights[1] as f32])),
            (OUTPUT_BIAS.into(), Tensor::from_slice(&[bias as f32])),
            (EMBEDDING.into(), init::zeros(&[VECTORS, width])),
        ])
    }

    /// For each pair, the log-odds that it is incongruent. Each is summed alone, and so does not depend on its batch.
    pub fn logits(&self, pass: &mut Pass, features: &Features, dropout: f64) -> Tensor {
        let rows = pass.embed(&self.weights.embedding, (0..VECTORS as u32).collect(), 0.0).flatten(0, 1);
        let vectors = pass.dropout(&features.vectors.flatten(1, 2), dropout);
        let sum = |terms: Tensor| terms.sum_dim_intlist(1, false, Kind::Float);
        sum(vectors * rows) + sum(&features.similarities * &self.similarity) + &self.bias
    }
}
