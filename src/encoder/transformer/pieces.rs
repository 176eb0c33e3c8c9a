//! Cuts texts, and sentences of given words, into an encoder's pieces.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, anyhow, ensure};
use tokenizers::{NormalizerWrapper, Tokenizer, TruncationParams};

use super::config::{BertConfig, Family};
use super::source::{LENGTH, Source, TOKENIZER, TOKENIZER_CONFIG};
use crate::system::files::read_text;
use crate::text::Ragged;
use crate::text::tokenised::readable;

/// A word is cut after this many pieces.
const MOST_PIECES: usize = 6;

/// Two texts as a cross-encoder reads them.
pub struct Pair {
    pub ids: Vec<u32>,
    /// For each token, 0 or 1: the text that it is of, in a model that tells them apart.
    pub segments: Vec<u32>,
    /// The places of each text, without the special tokens.
    pub texts: [Range<usize>; 2],
}

pub struct Splitter {
    tokenizer: Tokenizer,
    /// The pieces before a text, and after it.
    special_tokens: [Vec<u32>; 2],
    /// How many fit between those.
    capacity: usize,
    /// Whether a text is put in lower case before the tokenizer sees it.
    lowers: bool,
}

impl Splitter {
    pub fn open(source: &Source, config: &BertConfig) -> Result<Self> {
        // As in sentence-transformers, its own file comes before that of the tokenizer.
        let (outer, inner) = (source.optional(LENGTH)?, source.optional(TOKENIZER_CONFIG)?);
        let longest = outer["max_seq_length"].as_f64().or(inner["model_max_length"].as_f64());
        let max_length = longest.map_or(config.positions(), |most| (most as usize).clamp(8, config.positions()));
        let lower_case = inner["do_lower_case"].as_bool();
        let lowers = outer["do_lower_case"] == true || (config.family() == Family::Deberta && lower_case == Some(true));
        let prepare = |json: String| -> tokenizers::Result<_> {
            let mut tokenizer: Tokenizer = json.parse()?;
            if let (Some(&NormalizerWrapper::BertNormalizer(mut normalizer)), Some(lowercase)) =
                (tokenizer.get_normalizer(), lower_case)
            {
                normalizer.lowercase = lowercase;
                tokenizer.with_normalizer(Some(normalizer));
            }
            tokenizer
                .with_padding(None)
                .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
            // One that fails on a character that it does not know fails here.
            tokenizer.encode_fast("\u{10348}", true)?;
            Ok((tokenizer.encode_fast("", true)?.get_ids().to_vec(), tokenizer))
        };
        let (special_tokens, tokenizer) = prepare(read_text(&source.folder.join(TOKENIZER))?)
            .map_err(|cause| anyhow!("{}: {cause}", source.unusable(TOKENIZER)))?;
        let known = config.vocab_size;
        let fits = tokenizer.get_vocab(true).values().all(|&id| (id as usize) < known);
        ensure!(fits, "{}: it has more tokens than the {known} of the weights", source.unusable(TOKENIZER));
        let (before, after) = special_tokens.split_at(special_tokens.len() / 2);
        Ok(Self {
            tokenizer,
            special_tokens: [before.into(), after.into()],
            capacity: config.positions().saturating_sub(special_tokens.len()),
            lowers,
        })
    }

    /// Cuts texts and pairs at this many tokens from now on. The encoder must have as many positions.
    pub(super) fn cut_at(&mut self, max_length: usize) -> Result<()> {
        let set = self.tokenizer.with_truncation(Some(TruncationParams { max_length, ..Default::default() }));
        set.map(drop).map_err(|cause| anyhow!("cannot cut texts at {max_length} tokens: {cause}"))
    }

    fn cased<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.lowers { text.to_lowercase().into() } else { text.into() }
    }

    fn ids(&self, text: &str, with_special_tokens: bool) -> Vec<u32> {
        let ids = self
            .tokenizer
            .encode_fast(self.cased(text), with_special_tokens)
            .map(|encoding| encoding.get_ids().to_vec());
        ids.ok().filter(|ids| !ids.is_empty()).unwrap_or(vec![0])
    }

    /// With its special tokens, and cut at the encoder's length.
    pub fn text(&self, text: &str) -> Vec<u32> {
        self.ids(&readable(text), true)
    }

    /// If they do not fit, the longer text is cut.
    pub fn pair(&self, texts: [&str; 2]) -> Result<Pair> {
        let [first, second] = texts.map(|text| self.cased(&readable(text)).into_owned());
        let encoding =
            self.tokenizer.encode_fast((first, second), true).map_err(|cause| anyhow!("cannot tokenize: {cause}"))?;
        ensure!(!encoding.is_empty(), "the tokenizer gives no tokens for a pair of texts");
        let owners = encoding.get_sequence_ids();
        let texts = [Some(0), Some(1)].map(|text| {
            let start = owners.iter().position(|&owner| owner == text).unwrap_or(0);
            start..start + owners[start..].iter().take_while(|&&owner| owner == text).count()
        });
        Ok(Pair { ids: encoding.get_ids().into(), segments: encoding.get_type_ids().into(), texts })
    }

    /// A row for each word, with at least one piece.
    pub fn words<'a>(&self, words: impl Iterator<Item = &'a str>) -> Ragged {
        let mut pieces = Ragged::default();
        words.for_each(|word| pieces.push(self.ids(&format!(" {word}"), false).into_iter().take(MOST_PIECES)));
        pieces
    }

    /// Texts for the encoder, several for a sentence that is too long for one; and the places in them of each word.
    pub fn pack<'a>(&self, sentences: impl Iterator<Item = &'a Ragged>) -> (Ragged, Ragged) {
        let ([before, after], mut texts, mut places) = (&self.special_tokens, Ragged::default(), Ragged::default());
        for sentence in sentences {
            let mut words = sentence.rows().peekable();
            while words.peek().is_some() {
                let (first, mut text) = (texts.values().len() + before.len(), Vec::new());
                while let Some(word) = words.next_if(|word| text.is_empty() || text.len() + word.len() <= self.capacity)
                {
                    places.push((0..word.len()).map(|piece| (first + text.len() + piece) as u32));
                    text.extend(word);
                }
                texts.push(before.iter().chain(&text).chain(after).copied());
            }
        }
        (texts, places)
    }
}
