//! English: its stop words, by whose share it is told from other languages, and its stems.

use std::sync::LazyLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use xxhash_rust::xxh3::xxh3_64;

use super::{fold, for_each_word};

static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| stop_words::get("en").iter().copied().collect());

/// Stop words that are also common words of another language, or a letter that an apostrophe leaves.
const BORROWED: &[&str] = &[
    "a", "am", "an", "as", "at", "by", "d", "do", "don", "for", "had", "has", "haven", "he", "her", "i", "in", "is",
    "m", "ma", "me", "men", "my", "no", "o", "of", "on", "or", "over", "re", "s", "so", "t", "to", "ve", "was", "we",
    "will", "y",
];
/// An article is told by about this many of its first words.
const ENOUGH: f64 = 150.0;

pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.contains(word)
}

/// A hash of the stem of a folded word.
pub fn stem(word: &str) -> u64 {
    xxh3_64(Stemmer::create(Algorithm::English).stem(word).as_bytes())
}

/// Leaves out stop words, marks and single letters.
pub fn for_each_stem(text: &str, mut visit: impl FnMut(u64)) {
    for_each_word(&fold(text), |word| {
        if word.len() > 1 && word.contains(char::is_alphanumeric) && !is_stop_word(word) {
            visit(stem(word));
        }
    });
}

#[derive(Default)]
pub struct Tally {
    words: f64,
    /// The words in another script than the Latin.
    unlatin: f64,
    /// The stop words that English alone has.
    telling: f64,
}

impl Tally {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut tally = Self::default();
        for line in lines {
            for_each_word(&fold(line), |word| {
                if let Some(first) = word.chars().next().filter(|first| first.is_alphabetic()) {
                    tally.words += 1.0;
                    tally.unlatin += f64::from(first > '\u{24f}');
                    tally.telling += f64::from(is_stop_word(word) && !BORROWED.contains(&word));
                }
            });
            if tally.words >= ENOUGH {
                break;
            }
        }
        tally
    }

    /// A fifth of the words of English prose are telling. A text too short to say is not foreign.
    pub fn is_foreign(&self) -> bool {
        self.unlatin > self.words / 2.0 || (self.words >= 15.0 && self.telling < 0.03 * self.words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_of_english_are_foreign_and_short_english_is_not() {
        let is_foreign = |text| Tally::of([text].into_iter()).is_foreign();
        for text in [
            "De veerboot is in de haven en we weten niet of hij morgen weer vaart, want er was storm over het eiland.",
            "Die Fähre ist am Montag in den Hafen gekommen, was an sich so niemand erwartet hatte, sagte der Kapitän.",
            "El ferry llegó a la isla y no volverá a salir hasta el lunes, según me dijo el capitán del puerto.",
            "여객선 운항 재개",
        ] {
            assert!(is_foreign(text), "{text}");
        }
        for text in [
            "Ferry fares frozen",
            "Fares on the island ferry (서울호) stay as they are until spring, the harbour board said on Monday.",
        ] {
            assert!(!is_foreign(text), "{text}");
        }
    }
}
