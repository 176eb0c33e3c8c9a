//! Stage 2: a biaffine dependency parser and tagger on a sentence encoder, and the folder that stores it.

mod clauses;
mod decode;
pub mod file;
mod headlinese;
mod lemmas;
mod network;
pub mod train;

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use self::lemmas::Lemmatiser;
use self::network::{Network, Tagsets};
use super::tree::Sentence;
use crate::encoder::transformer::{CONFIG, Source, TOKENIZER, TOKENIZER_CONFIG, batches_by_length, tokens_at_a_time};
use crate::nn::{Backend, Builder, tensors};
use crate::system::files::read_json;
use crate::system::folder::Kind;
use crate::system::interrupt;

static KIND: Kind = Kind { noun: "parser", format_version: 1, command: "incong paraphrase train-parser" };
const WEIGHTS: &str = "weights.safetensors";
/// The first release did not write this file, and its parsers give no lemmas.
const LEMMAS: &str = "lemmas.json";

pub struct Parser {
    network: Network,
    lemmatiser: Lemmatiser,
}

impl Parser {
    fn new(mut network: Network, lemmatiser: Lemmatiser) -> Self {
        network.bert.freeze(network.weights.backend);
        Self { network, lemmatiser }
    }

    pub fn open(folder: &Path, backend: Backend) -> Result<Self> {
        let manifest = KIND.open::<serde_json::Map<_, _>>(folder)?;
        let optional = manifest.files.contains_key(TOKENIZER_CONFIG).then_some(TOKENIZER_CONFIG);
        let files = Vec::from_iter([CONFIG, TOKENIZER].into_iter().chain(optional));
        files.iter().try_for_each(|name| manifest.verified(folder, name).map(drop))?;
        let (source, path) =
            (Source { name: folder.display().to_string(), folder: folder.into(), files }, folder.join(WEIGHTS));
        let (tagsets, weights): (Tagsets, _) = tensors::read(&path)?;
        let network = Network::new(&source, tagsets, Builder::stored(backend, &weights));
        let network = network.with_context(|| format!("{} does not belong to this parser", path.display()))?;
        let lemmatiser = manifest.files.contains_key(LEMMAS).then(|| read_json(&manifest.verified(folder, LEMMAS)?));
        Ok(Self::new(network, lemmatiser.transpose()?.unwrap_or_default()))
    }

    /// Gives each word its tags, its head and its relation, and a lemma if it has none.
    pub fn parse<'a>(&self, sentences: impl IntoIterator<Item = &'a mut Sentence>) -> Result<()> {
        let (mut sentences, splitter) = (Vec::from_iter(sentences), &self.network.splitter);
        let pieces: Vec<_> = sentences.par_iter().map(|sentence| splitter.words(sentence.forms())).collect();
        let lengths = Vec::from_iter(pieces.iter().map(|pieces| pieces.values().len()));
        for batch in &batches_by_length(&lengths, tokens_at_a_time(self.network.weights.backend)) {
            interrupt::check()?;
            let mut predictions = self
                .network
                .predict(&Vec::from_iter(batch.iter().map(|&at| (&*sentences[at], &pieces[at]))))
                .into_iter();
            for &at in batch {
                for (word, prediction) in sentences[at].words.iter_mut().zip(&mut predictions) {
                    (word.head, [word.upos, word.xpos, word.relation]) = prediction;
                    if word.lemma.is_empty() {
                        word.lemma = self.lemmatiser.lemma(word).unwrap_or_default();
                    }
                }
            }
        }
        Ok(())
    }
}
