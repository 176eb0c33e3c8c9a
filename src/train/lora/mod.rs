//! A pretrained transformer as it is tuned on pairs of texts: frozen lower layers, whose outputs can be kept, under top
//! layers with low-rank adapters (LoRA).

mod states;

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use rand::RngExt;
use rayon::prelude::*;
use tch::{Device, Kind, Tensor};
use xxhash_rust::xxh3::xxh3_64;

use self::states::StateCache;
use crate::encoder::transformer::{Keep, Pair, PairEncoder, Source, Tunable, batches_by_length, tokens_at_a_time};
use crate::kernel::bytes;
use crate::nn::tensors::Stored;
use crate::nn::{Backend, Gradients, StepOutput, to_vec};
use crate::system::random::{self, Rng};
use crate::text::Ragged;

/// In a run's folder, the kept outputs of the frozen layers.
pub const STATES: &str = "states";

/// Ties a new run to `source`. A download's id and revision go into the setting `downloaded`. A folder is given back, to
/// be copied into the run.
pub fn pin(source: Source, downloaded: &mut String) -> Option<Source> {
    let is_folder = !source.is_downloaded();
    *downloaded = if is_folder { String::new() } else { source.name.clone() };
    is_folder.then_some(source)
}

pub struct Lora {
    pub lower: PairEncoder,
    pub top: Tunable,
    cache: Option<StateCache>,
}

/// A pair's tokens, and their states after the frozen layers as 16-bit floats.
pub struct Encoded {
    pub pair: Pair,
    states: Vec<u8>,
}

impl Lora {
    /// `pretrained` are the weights of `source`. The top `layers` get adapters of this `rank`.
    pub fn new(source: &Source, pretrained: &Stored, layers: usize, rank: usize, backend: Backend) -> Result<Self> {
        let lower = PairEncoder::new(source, pretrained, backend)?;
        let top = Tunable::new(source.config()?, pretrained, layers, rank, backend);
        Ok(Self { lower, top: top.with_context(|| format!("cannot tune {}", source.name))?, cache: None })
    }

    /// Keeps the outputs of the frozen layers in `folder`, unless a GPU computes them, which is faster than a disk.
    pub fn keep_states(&mut self, source: &Source, folder: &Path, gigabytes: f64) -> Result<()> {
        let (model, layers, backend) = (source.identity()?, self.top.layers.start, self.backend());
        let key = format!("{model} {layers} {:?} {}", backend.precision(), env!("CARGO_PKG_VERSION"));
        let path = folder.join(format!("{:016x}.bin", xxh3_64(key.as_bytes())));
        let open = || StateCache::open(&path, (gigabytes * 1e9) as u64);
        self.cache = (!backend.device().is_cuda()).then(open).transpose()?;
        Ok(())
    }

    fn backend(&self) -> Backend {
        self.lower.bert.backend()
    }

    /// The states are rounded whether they were kept or not, so that the cache changes no result.
    pub fn encode(&self, pairs: &[[&str; 2]]) -> Result<Vec<Encoded>> {
        let pairs = self.lower.tokenize(pairs)?;
        let key = |pair: &Pair| xxh3_64(bytemuck::cast_slice(&pair.ids));
        let kept = pairs.iter().map(|pair| self.cache.as_ref().map_or(Ok(None), |cache| cache.get(key(pair))));
        let mut states = kept.collect::<Result<Vec<_>>>()?;
        let missing = Vec::from_iter((0..pairs.len()).filter(|&at| states[at].is_none()));
        let lengths = Vec::from_iter(missing.iter().map(|&at| pairs[at].ids.len()));
        for batch in batches_by_length(&lengths, tokens_at_a_time(self.backend())) {
            let own = Vec::from_iter(batch.iter().map(|&at| &pairs[missing[at]]));
            let rounded = self.lower.states(&own, self.top.layers.start, Keep::All).to_kind(Kind::Half).to(Device::Cpu);
            let (mut rest, row) = (bytes(&rounded), 2 * self.lower.width());
            for (&at, pair) in batch.iter().zip(own) {
                let own = rest.split_off(..pair.ids.len() * row).expect("a row for each token");
                self.cache.iter().try_for_each(|cache| cache.put(key(pair), own))?;
                states[missing[at]] = Some(own.into());
            }
        }
        Ok(pairs.into_iter().zip(states.into_iter().flatten()).map(|(pair, states)| Encoded { pair, states }).collect())
    }

    /// What the top layers read: the states [tokens, width] of these pairs end to end, and their tokens.
    pub fn inputs(&self, pairs: &[Encoded]) -> (Tensor, Ragged) {
        let texts = Ragged::from_iter(pairs.iter().map(|encoded| encoded.pair.ids.iter().copied()));
        let bytes = Vec::from_iter(pairs.iter().map(|pair| &pair.states[..])).concat();
        let shape = [texts.values().len(), self.lower.width()].map(|size| size as i64);
        (Tensor::from_data_size(&bytes, &shape, Kind::Half).to(self.backend().device()).to_kind(Kind::Float), texts)
    }

    /// Shares `count` pairs among the threads. On the CPU each thread takes single pairs, which need no padding; or a
    /// few for a narrow model, whose time would else go to libtorch's bookkeeping. On a GPU one thread takes all, so
    /// that only one chunk is in its memory at a time.
    fn chunks(&self, count: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
        let (size, fewest) = match self.lower.width() {
            _ if self.backend().device().is_cuda() => (64, usize::MAX),
            ..512 => (4, 1),
            _ => (1, 1),
        };
        let chunk = move |at: usize| at * size..count.min((at + 1) * size);
        (0..count.div_ceil(size)).into_par_iter().with_min_len(fewest).with_max_len(1).map(chunk)
    }

    /// The values that `logits` gives for each chunk of `pairs`, end to end.
    pub fn score(&self, pairs: &[Encoded], logits: impl Fn(&[Encoded]) -> Result<Tensor> + Sync) -> Result<Vec<f32>> {
        let parts = self.chunks(pairs.len()).map(|chunk| Ok(to_vec(&logits(&pairs[chunk])?)));
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Sums the loss and the gradients that `part` gives for each chunk of a batch of `count` pairs. `part` also gets a
    /// generator for dropout.
    pub fn gradients(
        &self,
        count: usize,
        mut rng: Rng,
        part: impl Fn(Range<usize>, Rng) -> Result<StepOutput> + Sync,
    ) -> Result<StepOutput> {
        let seed = rng.random();
        let parts =
            self.chunks(count).enumerate().map(|(at, chunk)| part(chunk, random::rng(seed, "dropout", at as u64)));
        // Summed in order, so that the threads change no bit.
        let add = |a: StepOutput, b: StepOutput| {
            let dense = a.gradients.dense.into_iter().zip(b.gradients.dense).map(|(a, b)| a + b).collect();
            let gradients = Gradients { dense, rows: a.gradients.rows + b.gradients.rows, ids: a.gradients.ids };
            StepOutput { loss: a.loss + b.loss, gradients, tokens: a.tokens + b.tokens }
        };
        Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().reduce(add).expect("a batch is not empty"))
    }
}
