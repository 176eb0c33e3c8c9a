//! The English detector inside the program. scripts/builtin.sh makes its files.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::single::{Parts, Single};
use super::{Best, tensors};
use crate::corpus::{Article, excerpt};
use crate::model::{Architecture, Design};
use crate::nn::Backend;
use crate::system::progress::note;
use crate::text::english::Tally;

pub const DESIGN: Design = Design { model: Architecture::Graph, ip: false };

const CONFIG: &[u8] = include_bytes!("../../builtin/config.toml.zst");
const TOKENIZER: &[u8] = include_bytes!("../../builtin/tokenizer.json.zst");
const CLEANSING: &[u8] = include_bytes!("../../builtin/cleansing.json.zst");
const WEIGHTS: &[u8] = include_bytes!("../../builtin/weights.safetensors.zst");

const _: () = assert!(CONFIG.len() + TOKENIZER.len() + CLEANSING.len() + WEIGHTS.len() <= 8_000_000);

pub fn open(backend: Backend) -> Result<(Single, Best)> {
    let open = || {
        let [config, tokenizer, cleansing, weights] = [CONFIG, TOKENIZER, CLEANSING, WEIGHTS].map(zstd::decode_all);
        let parts = Parts {
            design: DESIGN,
            config: toml::from_slice(&config?)?,
            tokenizer: serde_json::from_slice(&tokenizer?)?,
            cleansing: serde_json::from_slice(&cleansing?)?,
            weights: tensors::parse(&weights?)?,
            transformer: None,
        };
        Single::new(parts, backend)
    };
    open().context("the built-in detector is damaged")
}

/// Counts the articles that are not in the built-in detector's language, and warns of the first.
#[derive(Default)]
pub struct Strangers {
    found: usize,
    all: usize,
}

impl Strangers {
    pub fn look_at(&mut self, articles: &[Article]) {
        let is_stranger = |article: &&Article| {
            Tally::of([&article.headline].into_iter().chain(&article.paragraphs).map(String::as_str)).is_foreign()
        };
        let found: Vec<_> = articles.par_iter().filter(is_stranger).collect();
        if let Some(first) = found.first().filter(|_| self.found == 0) {
            note(format!(
                "warning: the article {} does not look like English, and the built-in detector knows no other language. \
                 Train one on news in that language with `incong build-dataset news.jsonl` and `incong train --model \
                 graph`, and score with --run runs/graph",
                excerpt(&first.headline)
            ));
        }
        (self.found, self.all) = (self.found + found.len(), self.all + articles.len());
    }

    pub fn sum_up(&self) {
        if self.found > 1 {
            note(format!("warning: {} of the {} articles do not look like English", self.found, self.all));
        }
    }
}
