//! Data augmentation: rewrites a treebank's sentences in the grammar and casing of headlines.

use rand::RngExt;

use crate::paraphrase::tree::{Sentence, Word};
use crate::system::random::Rng;
use crate::text::english::is_stop_word;
use crate::text::{capitalised, fold};

/// The probabilities that a training sentence is rewritten as a headline, and that its casing is changed.
const HEADLINES: f64 = 0.25;
const RECASED: f64 = 0.25;

/// Returns a random variant of the sentence, which is most often the sentence unchanged.
pub fn draw(sentence: &Sentence, rng: &mut Rng) -> Sentence {
    recased(if rng.random_bool(HEADLINES) { headline(sentence) } else { sentence.clone() }, rng)
}

/// Sometimes puts the sentence in lower case, Title Case or capitals.
pub fn recased(mut sentence: Sentence, rng: &mut Rng) -> Sentence {
    let style = rng.random_bool(RECASED).then(|| rng.random_range(0..8));
    for Word { form, .. } in &mut sentence.words {
        match style {
            Some(0..4) => *form = form.to_lowercase(),
            Some(4..6) if form.len() < 4 && is_stop_word(form) => {}
            Some(4..7) => *form = capitalised(form),
            Some(_) => *form = form.to_uppercase(),
            None => {}
        }
    }
    sentence
}

/// Rewrites a sentence as a headline: drops articles, auxiliaries and the full stop, uses the present tense, and
/// replaces "will" with "to".
pub fn headline(sentence: &Sentence) -> Sentence {
    let words = &sentence.words;
    let is_kept = |at: &usize| {
        let (word, form) = (&words[*at], fold(&words[*at].form));
        let is_spare = match word.role() {
            "det" => ["a", "an", "the"].contains(&&*form),
            "aux" | "cop" => ["is", "are", "was", "were", "has", "have", "had", "been"].contains(&&*form),
            "punct" => form == ".",
            _ => false,
        };
        !is_spare || word.head.is_none() || words.iter().any(|other| other.head == Some(*at))
    };
    let kept = Vec::from_iter((0..words.len()).filter(is_kept));
    let restyle = |&at: &usize| {
        let mut word =
            Word { head: words[at].head.and_then(|head| kept.binary_search(&head).ok()), ..words[at].clone() };
        let subject = words.iter().find(|other| other.head == Some(at) && other.role() == "nsubj");
        if word.form == "will" && word.role() == "aux" && word.xpos == "MD" {
            [word.form, word.upos, word.xpos, word.relation] = ["to", "PART", "TO", "mark"].map(String::from);
        } else if let Some(subject) =
            subject.filter(|_| word.xpos == "VBD" && word.upos == "VERB" && !word.lemma.is_empty())
        {
            let is_plural = subject.xpos.ends_with('S') || ["i", "we", "you", "they"].contains(&&*fold(&subject.form));
            present(&mut word, is_plural);
        }
        word
    };
    Sentence { words: kept.iter().map(restyle).collect(), ..Sentence::default() }
}

/// Puts a verb that has a lemma in the present tense.
pub fn present(verb: &mut Word, is_plural: bool) {
    (verb.form, verb.xpos) =
        if is_plural { (verb.lemma.clone(), "VBP".into()) } else { (third_person(&verb.lemma), "VBZ".into()) };
}

fn third_person(verb: &str) -> String {
    match verb.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if verb == "have" => "has".into(),
        None if verb == "be" => "is".into(),
        None if ["s", "x", "z", "ch", "sh", "o"].iter().any(|ending| verb.ends_with(ending)) => format!("{verb}es"),
        None => format!("{verb}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paraphrase::tree::sketch;

    #[test]
    fn a_headline_keeps_the_tree_of_the_words_that_it_keeps() {
        let mut sentence = sketch(
            "The/DET/2/det mayor/NOUN/3/nsubj denied/VERB/0/root/VBD a/DET/5/det pier/NOUN/7/nsubj:pass \
             was/AUX/7/aux:pass sold/VERB/3/ccomp ./PUNCT/3/punct",
        );
        sentence.words[2].lemma = "deny".into();
        let mut expected = sketch("mayor/NOUN/2/nsubj denies/VERB/0/root/VBZ pier/NOUN/4/nsubj:pass sold/VERB/2/ccomp");
        expected.words[1].lemma = "deny".into();
        assert_eq!(headline(&sentence), expected);
    }
}
