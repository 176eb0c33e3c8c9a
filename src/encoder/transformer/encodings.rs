//! The texts that a transformer has encoded, so that none is encoded twice.

use anyhow::Result;
use foldhash::HashMap;
use tch::Tensor;
use xxhash_rust::xxh3::xxh3_64;

use super::Transformer;
use crate::nn::to_vec;

#[derive(Default)]
pub struct Encodings {
    /// From the hash of a text to its row.
    rows: HashMap<u64, usize>,
    values: Vec<f32>,
}

impl Encodings {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn get(&self, text: &str) -> Option<&[f32]> {
        let width = self.values.len().checked_div(self.len())?;
        Some(&self.values[self.rows.get(&xxh3_64(text.as_bytes()))? * width..][..width])
    }

    /// Encodes those of `texts` that are new.
    pub fn add<'a>(&mut self, transformer: &Transformer, texts: impl Iterator<Item = &'a str>) {
        let is_new = |text: &&str| {
            let next = self.rows.len();
            *self.rows.entry(xxh3_64(text.as_bytes())).or_insert(next) == next
        };
        self.values.extend(transformer.encode(&Vec::from_iter(texts.filter(is_new))).concat());
    }

    /// The hashes and their rows, end to end.
    pub fn tensors(&self) -> [Tensor; 2] {
        let mut keys = vec![0; self.len()];
        self.rows.iter().for_each(|(&key, &row)| keys[row] = key as i64);
        [Tensor::from_slice(&keys), Tensor::from_slice(&self.values)]
    }

    pub fn from_tensors([keys, values]: [&Tensor; 2]) -> Result<Self> {
        Ok(Self {
            rows: Vec::<i64>::try_from(keys)?.into_iter().map(|key| key as u64).zip(0..).collect(),
            values: to_vec(values),
        })
    }
}
