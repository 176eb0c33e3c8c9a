//! Data augmentation: makes up headlines from a treebank's clauses, such as "Council hikes fees as rents rise".
//!
//! In a treebank, a short line with no article and no full stop is nearly always a noun phrase, and a subject is most
//! often a pronoun. A parser that has seen nothing else takes the verb of a headline for a noun.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::headlinese::present;
use crate::paraphrase::tree::{Sentence, Word};
use crate::system::random::Rng;
use crate::text::capitalised;

const MAX_CLAUSE_WORDS: usize = 10;
const MAX_NOUN_PHRASE_WORDS: usize = 3;
/// The probabilities that a verb is replaced by one that is also a noun, that it is in the future ("Council to hike
/// fees"), that it has two subjects ("Council, port hike fees"), and that a second clause follows.
const AMBIGUOUS_VERB: f64 = 0.6;
const FUTURE: f64 = 0.1;
const SECOND_SUBJECT: f64 = 0.06;
const SECOND_CLAUSE: f64 = 0.3;
/// The probability that the subject is a compound in the plural ("Supply fears"). Without these, a parser takes any word
/// in -s after a noun for the verb.
const PLURAL_COMPOUND: f64 = 0.25;
/// The probabilities that the first clause and that the second ends with its verb ("as rents rise").
const NO_COMPLEMENT: [f64; 2] = [0.1, 0.5];

/// A function word's form, UPOS, XPOS and relation.
type Leaf = [&'static str; 4];

const COMMA: Leaf = [",", "PUNCT", ",", "punct"];
const TO: Leaf = ["to", "PART", "TO", "mark"];
/// What may stand between two clauses, and the relation of the second.
const CONNECTIVES: [(Leaf, &str); 4] = [
    (["as", "SCONJ", "IN", "mark"], "advcl"),
    (["after", "SCONJ", "IN", "mark"], "advcl"),
    (COMMA, "parataxis"),
    ([";", "PUNCT", ",", "punct"], "parataxis"),
];

/// A word, with the phrases that depend on it.
#[derive(Clone)]
struct Phrase {
    word: Word,
    before: Vec<Phrase>,
    after: Vec<Phrase>,
}

impl Phrase {
    fn of(words: &[Word], head: usize) -> Self {
        let dependents = |range: std::ops::Range<usize>| {
            range.filter(|&at| words[at].head == Some(head)).map(|at| Self::of(words, at)).collect()
        };
        Self { word: words[head].clone(), before: dependents(0..head), after: dependents(head + 1..words.len()) }
    }

    fn leaf(leaf: Leaf) -> Self {
        let [form, upos, xpos, relation] = leaf.map(String::from);
        Self { word: Word { form, upos, xpos, relation, ..Word::default() }, before: Vec::new(), after: Vec::new() }
    }

    fn dependents(&self) -> impl Iterator<Item = &Self> {
        self.before.iter().chain(&self.after)
    }

    fn len(&self) -> usize {
        1 + self.dependents().map(Self::len).sum::<usize>()
    }

    fn has(&self, role: &str) -> bool {
        self.dependents().any(|phrase| phrase.word.role() == role)
    }

    /// Appends the words in their order, and returns the index of the head.
    fn write(&self, words: &mut Vec<Word>) -> usize {
        let mut dependents = Vec::from_iter(self.before.iter().map(|phrase| phrase.write(words)));
        let head = words.len();
        words.push(Word { head: None, ..self.word.clone() });
        dependents.extend(self.after.iter().map(|phrase| phrase.write(words)));
        dependents.into_iter().for_each(|at| words[at].head = Some(head));
        head
    }

    /// Leaves out what a headline has no room for.
    fn pruned(&self) -> Self {
        let is_kept = |Self { word, .. }: &&Self| match word.role() {
            "punct" => word.xpos == "HYPH",
            "nmod" => word.upos != "PRON",
            role => !["det", "acl", "appos", "parataxis", "discourse", "vocative"].contains(&role),
        };
        let prune = |phrases: &[Self]| phrases.iter().filter(is_kept).map(Self::pruned).collect();
        Self { word: self.word.clone(), before: prune(&self.before), after: prune(&self.after) }
    }

    /// If this is a verb: its subject, the verb, and its complements.
    fn clause(&self) -> Option<Self> {
        let is_verb = self.word.upos == "VERB" && self.word.xpos.starts_with("VB") && !self.word.lemma.is_empty();
        let subject = self.before.iter().find(|phrase| is_verb && phrase.word.role() == "nsubj")?;
        let is_complement = |phrase: &&Self| {
            ["obj", "iobj", "obl", "xcomp", "ccomp", "compound", "advmod"].contains(&phrase.word.role())
        };
        let after = Vec::from_iter(self.after.iter().filter(is_complement).map(Self::pruned));
        let clause = Self { word: self.word.clone(), before: vec![subject.pruned()], after };
        (!clause.after.is_empty() && clause.len() <= MAX_CLAUSE_WORDS).then_some(clause)
    }

    /// If this is a noun that is a subject or an object: the noun and its bare modifiers.
    fn noun_phrase(&self) -> Option<Self> {
        let is_noun = ["NOUN", "PROPN"].contains(&&*self.word.upos) && ["nsubj", "obj"].contains(&self.word.role());
        let is_bare = |phrase: &Self| ["compound", "flat", "amod"].contains(&phrase.word.role());
        is_noun
            .then(|| self.pruned())
            .filter(|phrase| phrase.dependents().all(is_bare) && phrase.len() <= MAX_NOUN_PHRASE_WORDS)
    }
}

/// The parts that headlines are made from.
#[derive(Default)]
pub struct Clauses {
    clauses: Vec<Phrase>,
    noun_phrases: Vec<Phrase>,
    /// Nouns that modify another, and nouns in the plural.
    modifiers: Vec<Word>,
    plurals: Vec<Word>,
    /// The lemmas of verbs that are also nouns: those seen without an object, and those seen with one.
    ambiguous: [Vec<String>; 2],
}

impl Clauses {
    pub fn of(treebank: &[Sentence]) -> Self {
        let words = treebank.iter().flat_map(|sentence| &sentence.words);
        let nouns = BTreeSet::from_iter(words.filter(|word| word.upos == "NOUN").map(|word| &word.lemma));
        let (mut parts, mut ambiguous) = (Self::default(), [BTreeSet::new(), BTreeSet::new()]);
        for Sentence { words, .. } in treebank {
            let roots =
                Vec::from_iter((0..words.len()).filter(|&at| words[at].head.is_none()).map(|at| Phrase::of(words, at)));
            let mut phrases = Vec::from_iter(&roots);
            while let Some(phrase) = phrases.pop() {
                phrases.extend(phrase.dependents());
                parts.clauses.extend(phrase.clause());
                parts.noun_phrases.extend(phrase.noun_phrase());
                let Word { upos, xpos, lemma, relation, .. } = &phrase.word;
                parts.modifiers.extend((relation == "compound").then(|| phrase.word.clone()));
                parts.plurals.extend((xpos == "NNS").then(|| phrase.word.clone()));
                if upos == "VERB" && !lemma.is_empty() && nouns.contains(lemma) {
                    ambiguous[usize::from(phrase.has("obj"))].insert(lemma.clone());
                }
            }
        }
        Self { ambiguous: ambiguous.map(Vec::from_iter), ..parts }
    }

    /// Returns `None` if the treebank has no clause to make one from.
    pub fn headline(&self, rng: &mut Rng) -> Option<Sentence> {
        let mut headline = self.clause("root", rng)?;
        if rng.random_bool(SECOND_CLAUSE) {
            let (connective, relation) = CONNECTIVES.choose(rng)?;
            let mut second = self.clause(relation, rng)?;
            second.before.insert(0, Phrase::leaf(*connective));
            headline.after.push(second);
        }
        let mut sentence = Sentence::default();
        headline.write(&mut sentence.words);
        sentence.words[0].form = capitalised(&sentence.words[0].form);
        Some(sentence)
    }

    /// A random clause with nouns in place of its pronouns, and unless it is passive, in the tense of a headline.
    fn clause(&self, relation: &str, rng: &mut Rng) -> Option<Phrase> {
        let mut clause = self.clauses.choose(rng)?.clone();
        for phrase in clause.before.iter_mut().chain(&mut clause.after).filter(|phrase| phrase.word.upos == "PRON") {
            let mut noun = self.noun_phrases.choose(rng)?.clone();
            noun.word.relation.clone_from(&phrase.word.relation);
            noun.before.splice(0..0, phrase.before.drain(..).filter(|phrase| phrase.word.role() == "case"));
            *phrase = noun;
        }
        clause.word.relation = relation.into();
        if clause.before[0].word.relation == "nsubj:pass" {
            return Some(clause);
        }
        let is_bare = rng.random_bool(NO_COMPLEMENT[usize::from(relation != "root")]);
        if is_bare {
            clause.after.clear();
        }
        if is_bare || !clause.has("xcomp") && !clause.has("ccomp") && rng.random_bool(AMBIGUOUS_VERB) {
            let other = self.ambiguous[usize::from(clause.has("obj"))].choose(rng);
            clause.word.lemma = other.unwrap_or(&clause.word.lemma).clone();
        }
        let subject = &mut clause.before[0];
        if rng.random_bool(PLURAL_COMPOUND)
            && let Some(compound) = self.plural_subject(rng)
        {
            *subject = compound;
        }
        if rng.random_bool(SECOND_SUBJECT) {
            let mut second = self.noun_phrases.choose(rng)?.clone();
            second.word.relation = "conj".into();
            second.before.insert(0, Phrase::leaf(COMMA));
            subject.after.push(second);
        }
        let is_plural = subject.word.xpos.ends_with('S') || subject.has("conj");
        if relation == "root" && rng.random_bool(FUTURE) {
            (clause.word.form, clause.word.xpos) = (clause.word.lemma.clone(), "VB".into());
            clause.before.push(Phrase::leaf(TO));
        } else {
            present(&mut clause.word, is_plural);
        }
        Some(clause)
    }

    fn plural_subject(&self, rng: &mut Rng) -> Option<Phrase> {
        let phrase = |word: Word, before| Phrase { word, before, after: Vec::new() };
        let modifier = phrase(self.modifiers.choose(rng)?.clone(), Vec::new());
        Some(phrase(Word { relation: "nsubj".into(), ..self.plurals.choose(rng)?.clone() }, vec![modifier]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paraphrase::tree::sketch;
    use crate::system::random::rng;

    #[test]
    fn a_headline_has_nouns_for_pronouns_and_a_verb_that_agrees() {
        let mut sentence = sketch(
            "Then/ADV/4/advmod we/PRON/4/nsubj had/AUX/4/aux raised/VERB/0/root/VBN the/DET/6/det toll/NOUN/4/obj/NN \
             ./PUNCT/4/punct",
        );
        assert_eq!(Clauses::of(&[sentence.clone()]).headline(&mut rng(1, "test", 0)), None, "the verb has no lemma");
        sentence.words[3].lemma = "raise".into();
        let clauses = Clauses::of(&[sentence]);
        let shown = |case| {
            let words = clauses.headline(&mut rng(1, "test", case)).unwrap().words;
            let shown = words
                .iter()
                .map(|word| format!("{}/{}/{}", word.form, word.head.map_or(0, |at| at + 1), word.relation));
            Vec::from_iter(shown).join(" ")
        };
        let all = BTreeSet::from_iter((0..500).map(shown));
        for expected in [
            "Toll/2/nsubj raises/0/root toll/2/obj",
            "Toll/2/nsubj raises/0/root",
            "Toll/3/nsubj to/3/mark raise/0/root toll/3/obj",
            "Toll/4/nsubj ,/3/punct toll/1/conj raise/0/root toll/4/obj",
            "Toll/2/nsubj raises/0/root toll/2/obj as/6/mark toll/6/nsubj raises/2/advcl toll/6/obj",
        ] {
            assert!(all.contains(expected), "{all:?}");
        }
    }

    #[test]
    fn a_subject_may_be_a_compound_in_the_plural() {
        let mut sentence = sketch("Fog/NOUN/2/nsubj hit/VERB/0/root/VBD port/NOUN/4/compound/NN fees/NOUN/2/obj/NNS");
        sentence.words[1].lemma = "hit".into();
        let clauses = Clauses::of(&[sentence]);
        let all = BTreeSet::from_iter((0..500).map(|case| clauses.headline(&mut rng(1, "test", case)).unwrap().text()));
        assert!(all.contains("Port fees hit") && all.contains("Fog hits port fees"), "{all:?}");
    }
}
