//! Starting weights under which a GRU compares each input with those before it (`model.start = "contrast"`).
//!
//! An implant hardly moves the average of a body, but it is unlike the text before it. Seeing that takes a product of
//! the input and the state, and a GRU that starts as an average gets almost no gradient toward one. Its reset gate does
//! multiply the two, so we start it that way. The equations stay the same, and training may change every weight.
//!
//! For a rotation `x` of the input, the units are, in this order:
//!
//! | Units | They average | |
//! |---|---|---|
//! | `width` | `x`, over a long time | The slow average |
//! | `width` | `x`, over a short time | The fast average |
//! | `width` | `tanh(σ(2x) m)` | `m` is the slow average, less its most recent part |
//! | `width` | `-tanh(σ(-2x) m)` | With the units above, these sum to about a multiple of `x · m` |
//! | The rest but one | A constant, the faster the lower `x · m` is | The counters |
//! | One | A constant | In the headline's encoding, it lets the bilinear form read the body's counters |

use anyhow::Result;
use tch::Tensor;
use tch::kind::FLOAT_CPU;

use super::bilinear::Bilinear;
use crate::config::{ModelConfig, Start};
use crate::nn::{Builder, Gru, init};

/// The gains suit embeddings with a root mean square of 0.5.
pub struct Gains {
    input: f64,
    /// The biases of the update gates of the slow average, the fast one, the products and the counters. A unit remembers
    /// about e^bias inputs.
    memory: [f64; 4],
    /// The weight of the fast average that is taken off the slow one, so that an implant is not compared with itself.
    recent: f64,
    product: f64,
    /// The mean weight of `x · m / width` in a counter's update gate.
    counter: f64,
    /// In the bilinear form: the weight of the headline's fast average times the body's slow one, and that of the
    /// counters' mean.
    output: [f64; 2],
}

pub const OVER_WORDS: Gains = Gains {
    input: 1.0,
    memory: [6.0, 4.1, 2.4, 5.0],
    recent: 0.2,
    product: 40.0,
    counter: 230.0,
    output: [15.0, 14.0],
};
pub const OVER_CHUNKS: Gains =
    Gains { input: 8.0, memory: [1.5, -2.0, -2.0, 2.0], recent: 0.0, product: 2.0, counter: 15.0, output: [0.3, 3.0] };

/// The mean of the counters at which a body starts with a score of about 0.5.
const NEUTRAL_COUNT: f64 = 0.3;

pub struct Contrast {
    gains: &'static Gains,
    inputs: usize,
    hidden: usize,
    width: i64,
}

impl Contrast {
    /// Returns `None` under another start, or if `hidden` is too small to hold one unit of each kind.
    pub fn new(config: &ModelConfig, gains: &'static Gains, inputs: usize, hidden: usize) -> Option<Self> {
        let width = inputs.min(hidden.saturating_sub(2) / 4) as i64;
        (config.start == Start::Contrast && width > 0).then_some(Self { gains, inputs, hidden, width })
    }

    /// The rows or columns of one of the first four kinds of unit or, for 4, of the counters.
    fn units(&self, tensor: &Tensor, dimension: i64, kind: i64) -> Tensor {
        tensor.narrow(dimension, kind * self.width, if kind < 4 { self.width } else { self.counters() })
    }

    fn counters(&self) -> i64 {
        self.hidden as i64 - 1 - 4 * self.width
    }

    fn block(&self, matrix: &Tensor, rows: i64, columns: i64) -> Tensor {
        self.units(&self.units(matrix, 0, rows), 1, columns)
    }

    pub fn gru(&self, builder: &mut Builder, name: &str) -> Result<Gru> {
        let (&Self { gains, inputs, hidden, width }, [r, z, n]) = (self, [0, 1, 2]);
        let w_ih = |rng: &mut _| {
            let (weights, x) = (init::zeros(&[3, hidden, inputs]), init::orthogonal(rng, width as usize, inputs));
            for (gate, kind, factor) in [(n, 0, 1.0), (n, 1, 1.0), (r, 2, 2.0), (r, 3, -2.0)] {
                self.units(&weights.get(gate), 0, kind).copy_(&(&x * (factor * gains.input)));
            }
            weights.flatten(0, 1)
        };
        let w_hh = |_: &mut _| {
            let weights = init::zeros(&[3, hidden, hidden]);
            let spread = Tensor::linspace(0.6, 1.4, self.counters(), FLOAT_CPU).unsqueeze(1);
            for (kind, sign) in [(2, 1.0), (3, -1.0)] {
                let diagonal = Tensor::eye(width, FLOAT_CPU) * (sign * gains.product);
                self.block(&weights.get(n), kind, 0).copy_(&diagonal);
                self.block(&weights.get(n), kind, 1).copy_(&(diagonal * -gains.recent));
                self.block(&weights.get(z), 4, kind).copy_(&(&spread * (gains.counter / width as f64)));
            }
            weights.flatten(0, 1)
        };
        let b_ih = |_: &mut _| {
            let (bias, [slow, fast, product, counter]) = (init::zeros(&[3, hidden]), gains.memory);
            for (kind, memory) in (0..).zip([slow, fast, product, product, counter]) {
                let _ = self.units(&bias.get(z), 0, kind).fill_(memory);
            }
            let _ = bias.get(z).get(-1).fill_(-2.0);
            let _ = bias.get(n).narrow(0, 4 * width, self.counters() + 1).fill_(2.0);
            bias.flatten(0, 1)
        };
        Gru::starting_from(builder, name, inputs, hidden, w_ih, w_hh, b_ih)
    }

    /// For encodings that join the states of `directions` such GRUs.
    pub fn bilinear(&self, builder: &mut Builder, config: &ModelConfig, directions: usize) -> Result<Bilinear> {
        let [headline, counters] = self.gains.output;
        let matrix = |_: &mut _| {
            // A row for each unit of the body, and a column for each of the headline.
            let matrix = init::zeros(&[self.hidden, self.hidden]);
            self.block(&matrix, 0, 1).copy_(&(Tensor::eye(self.width, FLOAT_CPU) * -headline));
            let _ = self.units(&matrix, 0, 4).select(1, -1).fill_(counters / self.counters() as f64);
            Tensor::block_diag(&vec![&matrix; directions])
        };
        Bilinear::starting_from(builder, config, directions * self.hidden, matrix, -NEUTRAL_COUNT * counters)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::config::{Config, Scope, TokenKind, TokenizerConfig};
    use crate::corpus::Article;
    use crate::model::{Architecture, BATCH_BYTES, ModelKind, Neural};
    use crate::nn::Backend;
    use crate::system::random::rng;
    use crate::text::{Tokenizer, WordCounts};

    const RECURRENT: [Architecture; 3] = [Architecture::Rde, Architecture::Ahde, Architecture::Hre];

    /// Forty words that begin with `topic`.
    fn paragraph(topic: char) -> String {
        Vec::from_iter((0..40).map(|word| format!("{topic}{word}"))).join(" ")
    }

    /// Scores bodies with a paragraph for each letter, under a headline of the topic `a`, before any training.
    fn scores<const COUNT: usize>(kind: ModelKind, config: &Config, bodies: [&str; COUNT]) -> [f64; COUNT] {
        let text = ['a', 'b'].map(paragraph).join(" ");
        let words = TokenizerConfig { kind: TokenKind::Word, ..Default::default() };
        let tokenizer = Tokenizer::learn(&WordCounts::new(text.split(' ').map(|word| (word, 5))), &words);
        let (rng, width) = (&mut rng(1, "table", 0), config.model.embedding);
        let topics = init::orthogonal(rng, 2, width) * 0.13 * (width as f64).sqrt();
        let topic = Backend::REFERENCE.indices(tokenizer.tokens().iter().map(|word| word.starts_with('b').into()));
        let table = topics.index_select(0, &topic) + init::gaussian(rng, &[tokenizer.len(), width], 0.48);
        let network = Neural::new(kind.model, config, tokenizer, Builder::fresh(Backend::REFERENCE, 1, table));
        let scorer = kind.wrap(Arc::new(network.unwrap()), BATCH_BYTES);
        bodies.map(|body| {
            let paragraphs = Vec::from_iter(body.chars().map(paragraph));
            let article = Article::from_parts("a1 a2 a3 a4 a5 a6", paragraphs.iter().map(String::as_str).collect());
            scorer.predict(&[article]).unwrap()[0].score
        })
    }

    #[test]
    fn an_untrained_network_sees_a_foreign_paragraph_and_a_wrong_headline() {
        for model in RECURRENT {
            let kind = ModelKind { model, ip: false };
            let config = Config::defaults(&[kind.scopes(), vec![Scope::Whole]].concat());
            let [intact, implanted, wrong_headline] = scores(kind, &config, ["aaaaaaaa", "aaaabaaa", "bbbbbbbb"]);
            assert!(implanted > intact + 0.02, "{model:?}: {implanted} against {intact}");
            assert!(wrong_headline > intact, "{model:?}: {wrong_headline} against {intact}");
        }
    }

    #[test]
    fn any_number_of_units_gives_a_network() {
        for (model, units) in RECURRENT.into_iter().flat_map(|model| [1, 5, 6, 7, 30].map(|units| (model, units))) {
            let sizes = ModelConfig { embedding: 4, word_hidden: units, paragraph_hidden: units, ..Default::default() };
            let config = Config { model: ModelConfig { start: Start::Contrast, ..sizes }, ..Default::default() };
            let [score] = scores(ModelKind { model, ip: false }, &config, ["aba"]);
            assert!((0.0..=1.0).contains(&score), "{model:?} with {units} units");
        }
    }
}
