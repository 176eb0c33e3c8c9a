//! A pretrained sentence encoder of the BERT family. It is never trained further.

mod bert;
mod encodings;
mod source;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use serde_json::Value;
use tch::Tensor;
use tokenizers::{Tokenizer, TruncationParams};

use self::bert::{Bert, Shape};
pub use self::encodings::Encodings;
pub use self::source::Source;
use self::source::{CONFIG, LENGTH, MODULES, POOLING, TOKENIZER, WEIGHTS};
use crate::nn::{Backend, to_vec};
use crate::system::batches;
use crate::system::files::{cannot_read, read_json, read_text};
use crate::text::tokenised::readable;

/// Tokens encoded at a time on the CPU, where more would leave the cache, and on a GPU.
const TOKENS: [usize; 2] = [768, 32_768];

pub struct Transformer {
    tokenizer: Tokenizer,
    bert: Bert,
    /// Whether a text is its first token's state, and not the mean of all.
    first_token: bool,
    tokens_at_a_time: usize,
}

impl Transformer {
    pub fn open(Source { folder, files }: &Source, backend: Backend) -> Result<Self> {
        let (path, unusable) = (|name| folder.join(name), |name| format!("cannot use {}", folder.join(name).display()));
        let optional = |name| if files.contains(&name) { read_json(&path(name)) } else { Ok(Value::Null) };
        let shape = Shape::from_json(read_json(&path(CONFIG))?).with_context(|| unusable(CONFIG))?;
        let weights = Tensor::read_safetensors(path(WEIGHTS)).with_context(|| cannot_read(&path(WEIGHTS)))?;
        let bert = Bert::new(backend, shape, weights).with_context(|| unusable(WEIGHTS))?;

        for module in optional(MODULES)?.as_array().into_iter().flatten() {
            let kind = module["type"].as_str().unwrap_or_default();
            let is_run = [".Transformer", ".Pooling", ".Normalize"].iter().any(|known| kind.ends_with(known));
            ensure!(is_run, "{}: incong cannot run its module {}", unusable(MODULES), module["type"]);
        }
        let pooling = optional(POOLING)?;
        let pools =
            |flag: &str, name: &str| pooling[format!("pooling_mode_{flag}")] == true || pooling["pooling_mode"] == name;
        let (first_token, mean) = (pools("cls_token", "cls"), pooling.is_null() || pools("mean_tokens", "mean"));
        ensure!(first_token != mean, "{}: it pools neither by the mean nor by the first token", unusable(POOLING));

        let [known, positions] = bert.limits();
        let max_length =
            optional(LENGTH)?["max_seq_length"].as_u64().map_or(positions, |most| (most as usize).clamp(4, positions));
        let prepare = |json: String| -> tokenizers::Result<Tokenizer> {
            let mut tokenizer: Tokenizer = json.parse()?;
            tokenizer
                .with_padding(None)
                .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
            // One that fails on a character that it does not know fails here.
            tokenizer.encode_fast("\u{10348}", true)?;
            Ok(tokenizer)
        };
        let tokenizer =
            prepare(read_text(&path(TOKENIZER))?).map_err(|cause| anyhow!("{}: {cause}", unusable(TOKENIZER)))?;
        let fits = tokenizer.get_vocab(true).values().all(|&id| (id as usize) < known);
        ensure!(fits, "{}: it has more tokens than the {known} of the weights", unusable(TOKENIZER));
        Ok(Self { tokenizer, bert, first_token, tokens_at_a_time: TOKENS[usize::from(backend.device().is_cuda())] })
    }

    /// A vector for each text, which is cut at the encoder's length.
    pub fn encode(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        let tokenizer = &self.tokenizer;
        let tokenise = |text: &&str| {
            let ids = tokenizer.encode_fast(readable(text), true).map(|encoding| encoding.get_ids().to_vec());
            ids.ok().filter(|ids| !ids.is_empty()).unwrap_or(vec![0])
        };
        let ids: Vec<_> = texts.par_iter().map(tokenise).collect();
        let (mut order, mut vectors) = (Vec::from_iter(0..ids.len()), vec![Vec::new(); ids.len()]);
        order.sort_by_key(|&text| ids[text].len());
        for batch in batches(&order, self.tokens_at_a_time, |&text| ids[text].len()) {
            let runs = self.bert.states(&Vec::from_iter(batch.iter().map(|&text| &ids[text][..])));
            let pool = |run: &Tensor| if self.first_token { run.select(1, 0) } else { run.mean_dim(1, false, None) };
            let pooled = to_vec(&Tensor::cat(&Vec::from_iter(runs.iter().map(pool)), 0));
            batch
                .iter()
                .zip(pooled.chunks(pooled.len() / batch.len()))
                .for_each(|(&text, row)| vectors[text] = row.to_vec());
        }
        vectors
    }
}
