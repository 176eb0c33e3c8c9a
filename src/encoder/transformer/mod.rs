//! Pretrained transformers of the BERT family, read from Hugging Face checkpoints.

mod attention;
mod bert;
mod checkpoint;
mod classifier;
mod config;
mod encodings;
mod frozen;
mod layer;
mod pair_encoder;
#[cfg(test)]
mod parity;
mod pieces;
mod sentence;
mod source;
#[cfg(test)]
mod tests;
mod tuning;

pub use self::bert::{Bert, Keep};
pub use self::classifier::{CrossEncoder, HeadNames};
pub use self::encodings::{CachedEncoder, Encodings};
pub use self::frozen::{batches_by_length, tokens_at_a_time};
pub use self::pair_encoder::PairEncoder;
pub use self::pieces::{Pair, Splitter};
pub use self::sentence::Transformer;
pub use self::source::{CONFIG, Source, TOKENIZER, TOKENIZER_CONFIG};
pub use self::tuning::{AdaptedLayers, OUTPUT_BIAS, TopLayers, Tunable, merge_adapters};
