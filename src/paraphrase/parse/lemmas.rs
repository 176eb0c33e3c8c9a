//! A lemmatiser that is learned from a treebank: for each tag, rules that replace a word's ending, and their exceptions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::paraphrase::tree::{Sentence, Word};

/// The most letters at the end of a word that choose its rule.
const MAX_SUFFIX: usize = 5;

/// An ending, and what replaces it in the lemma.
type Edit = [String; 2];

/// The rules for each pair of UPOS and XPOS.
#[derive(Default, Serialize, Deserialize)]
pub struct Lemmatiser(BTreeMap<String, Rules>);

#[derive(Default, Serialize, Deserialize)]
struct Rules {
    keeps_capitals: bool,
    /// The longest suffix that is listed decides.
    suffixes: BTreeMap<String, Edit>,
    /// The lemmas that the rules get wrong, by their form in lower case.
    exceptions: BTreeMap<String, String>,
}

fn tag(word: &Word) -> String {
    format!("{} {}", word.upos, word.xpos)
}

/// From the empty suffix to the longest.
fn suffixes(form: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(form.char_indices().rev().take(MAX_SUFFIX).map(|(at, _)| &form[at..]))
}

fn edit(form: &str, lemma: &str) -> Edit {
    let shared = form.chars().zip(lemma.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>();
    [form, lemma].map(|word| word[shared..].into())
}

/// For each key, the value that it has most often.
fn commonest<K: Ord, V: Ord>(pairs: impl Iterator<Item = (K, V)>) -> impl Iterator<Item = (K, V)> {
    let mut counts = BTreeMap::<K, BTreeMap<V, usize>>::new();
    pairs.for_each(|(key, value)| *counts.entry(key).or_default().entry(value).or_default() += 1);
    counts.into_iter().filter_map(|(key, values)| Some((key, values.into_iter().min_by_key(|value| !value.1)?.0)))
}

impl Rules {
    fn learn(words: &[&Word]) -> Self {
        let capitals =
            |text: fn(&Word) -> &str| words.iter().filter(|word| text(word).contains(char::is_uppercase)).count();
        let keeps_capitals = 2 * capitals(|word| &word.lemma) > capitals(|word| &word.form);
        let mut rules = Self { keeps_capitals, ..Self::default() };
        // Each form counts once for the rules, since unseen words inflect like rare ones and not like "is" and "has".
        let lexicon = BTreeMap::from_iter(commonest(words.iter().map(|word| (word.form.to_lowercase(), &word.lemma))));
        let votes = lexicon.iter().flat_map(|(form, lemma)| {
            let edit = edit(form, &lemma.to_lowercase());
            let ending = edit[0].len();
            suffixes(form)
                .filter(move |suffix| suffix.len() >= ending)
                .map(move |suffix| ((suffix.len(), suffix), edit.clone()))
        });
        for ((_, suffix), edit) in commonest(votes) {
            if rules.edit(suffix) != Some(&edit) {
                rules.suffixes.insert(suffix.into(), edit);
            }
        }
        for word in words {
            let form = word.form.to_lowercase();
            if word.lemma == *lexicon[&form] && rules.lemma(&word.form).as_ref() != Some(&word.lemma) {
                rules.exceptions.insert(form, word.lemma.clone());
            }
        }
        rules
    }

    fn edit(&self, form: &str) -> Option<&Edit> {
        suffixes(form).filter_map(|suffix| self.suffixes.get(suffix)).last()
    }

    fn lemma(&self, form: &str) -> Option<String> {
        let lower = form.to_lowercase();
        if let Some(lemma) = self.exceptions.get(&lower) {
            return Some(lemma.clone());
        }
        let ([old, new], form) = (self.edit(&lower)?, if self.keeps_capitals { form } else { &lower });
        Some(form.strip_suffix(old).filter(|stem| !stem.is_empty()).map_or(form.into(), |stem| format!("{stem}{new}")))
    }
}

impl Lemmatiser {
    pub fn learn(treebank: &[Sentence]) -> Self {
        let mut by_tag = BTreeMap::<_, Vec<_>>::new();
        for word in treebank.iter().flat_map(|sentence| &sentence.words).filter(|word| !word.lemma.is_empty()) {
            by_tag.entry(tag(word)).or_default().push(word);
        }
        Self(by_tag.into_iter().map(|(tag, words)| (tag, Rules::learn(&words))).collect())
    }

    /// Returns `None` if no word with a lemma in the treebank has the same tags.
    pub fn lemma(&self, word: &Word) -> Option<String> {
        self.0.get(&tag(word))?.lemma(&word.form)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(entry: &str) -> Word {
        let part = |at| entry.split('/').nth(at).unwrap_or_default().to_string();
        Word { form: part(0), upos: part(1), lemma: part(2), ..Word::default() }
    }

    #[test]
    fn unseen_words_inflect_like_those_with_the_same_ending() {
        let seen = "Walks/VERB/walk sings/VERB/sing tries/VERB/try went/VERB/go Émile/PROPN/Émile rain/NOUN";
        let lemmatiser = Lemmatiser::learn(&[Sentence::new(seen.split(' ').map(word)).unwrap()]);
        let lemma = |entry| lemmatiser.lemma(&word(entry)).unwrap_or("_".into());
        assert_eq!(
            ["Hikes/VERB", "dries/VERB", "WENT/VERB", "s/VERB", "İzmir/PROPN", "rains/NOUN"].map(lemma),
            ["hike", "dry", "go", "s", "İzmir", "_"]
        );
    }
}
