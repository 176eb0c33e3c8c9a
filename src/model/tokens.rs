//! Headlines and bodies as the ids that a network reads.

use rayon::prelude::*;

use crate::dataset::Pairs;
use crate::text::{Ragged, Tokenizer};

pub struct Tokens<'a> {
    /// The distinct tokens.
    pub ids: Vec<u32>,
    /// Every headline, then every chunk of a body, as places in `ids`.
    pub chunks: Ragged,
    /// The rows of `chunks` that make up each headline, and then each body.
    pub texts: Ragged,
    pub headlines: usize,
    pub pairs: &'a [[u32; 2]],
}

impl<'a> Tokens<'a> {
    /// A headline is cut at `chunk_tokens`, and a longer chunk goes on as the next. A body is cut at `body_tokens`.
    pub fn new(tokenizer: &Tokenizer, pairs: &'a Pairs, chunk_tokens: usize, body_tokens: usize) -> Self {
        let encode = |texts: &[&str], mut left: usize| {
            let mut chunks = Ragged::default();
            for text in texts {
                let ids = if left > 0 { tokenizer.encode(text) } else { break };
                ids[..left.min(ids.len())].chunks(chunk_tokens).for_each(|chunk| chunks.push(chunk.iter().copied()));
                left = left.saturating_sub(ids.len());
            }
            chunks
        };
        let headlines = pairs.headlines.par_iter().map(|headline| encode(&[headline], chunk_tokens));
        let encoded: Vec<_> = headlines.chain(pairs.bodies.par_iter().map(|body| encode(body, body_tokens))).collect();
        let (mut chunks, mut texts) = (Ragged::default(), Ragged::default());
        for text in &encoded {
            texts.push(chunks.len() as u32..(chunks.len() + text.len()) as u32);
            text.rows().for_each(|chunk| chunks.push(chunk.iter().copied()));
        }
        let (ids, chunks) = chunks.distinct();
        Self { ids, chunks, texts, headlines: pairs.headlines.len(), pairs: &pairs.pairs }
    }
}
