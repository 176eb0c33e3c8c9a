//! Stage 2: a biaffine dependency parser and tagger on a sentence encoder, and the folder that stores it.

mod decode;
pub mod file;
mod headlinese;
mod network;
pub mod train;

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use self::network::{Network, Tagsets};
use super::tree::Sentence;
use crate::encoder::transformer::{CONFIG, Source, TOKENIZER, tokens_at_a_time};
use crate::nn::{Backend, Builder, tensors};
use crate::system::folder::Kind;
use crate::system::{batches, interrupt};

static KIND: Kind = Kind { noun: "parser", format_version: 1, command: "incong paraphrase train-parser" };
const WEIGHTS: &str = "weights.safetensors";

pub struct Parser(Network);

impl Parser {
    pub fn open(folder: &Path, backend: Backend) -> Result<Self> {
        let manifest = KIND.open::<serde_json::Map<_, _>>(folder)?;
        [CONFIG, TOKENIZER].iter().try_for_each(|name| manifest.verified(folder, name).map(drop))?;
        let (source, path) = (Source { folder: folder.into(), files: Vec::new() }, folder.join(WEIGHTS));
        let (tagsets, weights): (Tagsets, _) = tensors::read(&path)?;
        let network = Network::new(&source, tagsets, Builder::stored(backend, &weights));
        network.map(Self).with_context(|| format!("{} does not belong to this parser", path.display()))
    }

    /// Gives each word its tags, its head and its relation.
    pub fn parse<'a>(&self, sentences: impl IntoIterator<Item = &'a mut Sentence>) -> Result<()> {
        let (mut sentences, splitter) = (Vec::from_iter(sentences), &self.0.splitter);
        let pieces: Vec<_> = sentences.par_iter().map(|sentence| splitter.words(sentence.forms())).collect();
        let mut order = Vec::from_iter(0..pieces.len());
        order.sort_by_key(|&at| pieces[at].values().len());
        for batch in batches(&order, tokens_at_a_time(self.0.weights.backend), |&at| pieces[at].values().len()) {
            interrupt::check()?;
            let mut guesses =
                self.0.guess(&Vec::from_iter(batch.iter().map(|&at| (&*sentences[at], &pieces[at])))).into_iter();
            for &at in batch {
                for (word, guess) in sentences[at].words.iter_mut().zip(&mut guesses) {
                    (word.head, [word.upos, word.xpos, word.relation]) = guess;
                }
            }
        }
        Ok(())
    }
}
