//! Cuts texts, and sentences of given words, into an encoder's pieces.

use anyhow::{Result, anyhow, ensure};
use tokenizers::{Tokenizer, TruncationParams};

use super::source::TOKENIZER;
use super::{Shape, Source};
use crate::system::files::read_text;
use crate::text::Ragged;
use crate::text::tokenised::readable;

/// Of one word.
const MOST_PIECES: usize = 6;

pub struct Splitter {
    tokenizer: Tokenizer,
    /// The pieces before a text, and after it.
    marks: [Vec<u32>; 2],
    /// How many fit between those.
    room: usize,
}

impl Splitter {
    /// `longest` is the most pieces of a text that the encoder is meant for.
    pub fn open(source: &Source, shape: &Shape, longest: Option<u64>) -> Result<Self> {
        let max_length = longest.map_or(shape.positions(), |most| (most as usize).clamp(4, shape.positions()));
        let prepare = |json: String| -> tokenizers::Result<_> {
            let mut tokenizer: Tokenizer = json.parse()?;
            tokenizer
                .with_padding(None)
                .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
            // One that fails on a character that it does not know fails here.
            tokenizer.encode_fast("\u{10348}", true)?;
            Ok((tokenizer.encode_fast("", true)?.get_ids().to_vec(), tokenizer))
        };
        let (marks, tokenizer) = prepare(read_text(&source.folder.join(TOKENIZER))?)
            .map_err(|cause| anyhow!("{}: {cause}", source.unusable(TOKENIZER)))?;
        let known = shape.vocab_size;
        let fits = tokenizer.get_vocab(true).values().all(|&id| (id as usize) < known);
        ensure!(fits, "{}: it has more tokens than the {known} of the weights", source.unusable(TOKENIZER));
        let (before, after) = marks.split_at(marks.len() / 2);
        Ok(Self {
            tokenizer,
            marks: [before.into(), after.into()],
            room: shape.positions().saturating_sub(marks.len()),
        })
    }

    fn ids(&self, text: &str, marked: bool) -> Vec<u32> {
        let ids = self.tokenizer.encode_fast(text, marked).map(|encoding| encoding.get_ids().to_vec());
        ids.ok().filter(|ids| !ids.is_empty()).unwrap_or(vec![0])
    }

    /// With its marks, and cut at the encoder's length.
    pub fn text(&self, text: &str) -> Vec<u32> {
        self.ids(&readable(text), true)
    }

    /// A row for each word, with at least one piece.
    pub fn words<'a>(&self, words: impl Iterator<Item = &'a str>) -> Ragged {
        let mut pieces = Ragged::default();
        words.for_each(|word| pieces.push(self.ids(&format!(" {word}"), false).into_iter().take(MOST_PIECES)));
        pieces
    }

    /// Texts for the encoder, several for a sentence that is too long for one; and the places in them of each word.
    pub fn lay<'a>(&self, sentences: impl Iterator<Item = &'a Ragged>) -> (Ragged, Ragged) {
        let ([before, after], mut texts, mut places) = (&self.marks, Ragged::default(), Ragged::default());
        for sentence in sentences {
            let mut words = sentence.rows().peekable();
            while words.peek().is_some() {
                let (first, mut text) = (texts.values().len() + before.len(), Vec::new());
                while let Some(word) = words.next_if(|word| text.is_empty() || text.len() + word.len() <= self.room) {
                    places.push((0..word.len()).map(|piece| (first + text.len() + piece) as u32));
                    text.extend(word);
                }
                texts.push(before.iter().chain(&text).chain(after).copied());
            }
        }
        (texts, places)
    }
}
