//! The English detector inside the program. scripts/builtin.sh makes its files.

use anyhow::{Context, Result};

use super::Best;
use super::single::{Parts, Single};
use crate::model::{Architecture, Design};
use crate::nn::{Backend, tensors};

pub const DESIGN: Design = Design { model: Architecture::Graph, ip: false };

const CONFIG: &[u8] = include_bytes!("../../builtin/config.toml.zst");
const TOKENIZER: &[u8] = include_bytes!("../../builtin/tokenizer.json.zst");
const CLEANSING: &[u8] = include_bytes!("../../builtin/cleansing.json.zst");
const WEIGHTS: &[u8] = include_bytes!("../../builtin/weights.safetensors.zst");

const _: () = assert!(CONFIG.len() + TOKENIZER.len() + CLEANSING.len() + WEIGHTS.len() <= 8_000_000);

pub fn open(backend: Backend) -> Result<(Single, Best)> {
    let open = || {
        let [config, cleansing] = [CONFIG, CLEANSING].map(zstd::decode_all);
        let tokenizer = || anyhow::Ok(serde_json::from_slice(&zstd::decode_all(TOKENIZER)?)?);
        let (weights, tokenizer) = rayon::join(|| zstd::decode_all(WEIGHTS), tokenizer);
        let parts = Parts {
            design: DESIGN,
            config: toml::from_slice(&config?)?,
            tokenizer: tokenizer?,
            cleansing: serde_json::from_slice(&cleansing?)?,
            weights: tensors::parse(&weights?)?,
            transformer: None,
        };
        Single::new(parts, backend)
    };
    open().context("the built-in detector is damaged")
}
