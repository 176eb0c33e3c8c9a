//! Finds templates by word order: a verb between two nouns, perhaps with a particle and a preposition.
//!
//! A parser often finds a headline's verb and still attaches its phrases wrongly, and the tree then has no such path.

use std::collections::BTreeMap;

use super::repair::PARTICLES;
use super::templates::{self, Occurrence, SLOT_TAGS};
use crate::paraphrase::align::supernode;
use crate::paraphrase::tree::{NEGATING_ADVERBS, Sentence, Word};
use crate::text::fold;

/// The most words that a slot is looked up under.
const MAX_MENTIONS: usize = 4;
/// These are prepositions before a noun, whatever the parser took them for.
const PREPOSITIONS: [&str; 3] = ["after", "before", "on"];

fn is_verb(word: &Word) -> bool {
    word.upos == "VERB" && !["amod", "compound"].contains(&word.role())
}

fn is_noun(word: &Word) -> bool {
    SLOT_TAGS.contains(&&*word.upos)
}

fn is_preposition(word: &Word) -> bool {
    word.upos == "ADP" || PREPOSITIONS.contains(&&*fold(&word.form))
}

fn ends_clause(word: &Word) -> bool {
    is_verb(word) || ["SCONJ", "AUX"].contains(&&*word.upos) || [",", ";", ":"].contains(&&*word.form)
}

/// The words that fill a slot, and those of them or beside them that another headline has too, the likeliest head first.
struct Slot {
    words: Vec<usize>,
    shared: Vec<usize>,
}

struct Finder<'a> {
    words: &'a [Word],
    sizes: &'a BTreeMap<u32, usize>,
}

pub fn of<'a>(sentence: &'a Sentence, sizes: &BTreeMap<u32, usize>) -> Vec<Occurrence<'a>> {
    let finder = Finder { words: &sentence.words, sizes };
    let occurrence = |verb: usize| {
        let (clause, slots) = finder.clause(verb)?;
        let mentions = slots.map(|slot| {
            slot.shared.iter().take(MAX_MENTIONS).filter_map(|&at| supernode(&sentence.words[at])).collect()
        });
        let found = templates::of(&clause, sizes).pop()?;
        Some(Occurrence { headline: sentence, mentions, is_guessed: true, ..found })
    };
    (0..sentence.words.len()).filter(|&at| is_verb(&sentence.words[at])).filter_map(occurrence).collect()
}

impl Finder<'_> {
    fn is_shared(&self, at: usize) -> bool {
        supernode(&self.words[at]).is_some_and(|supernode| self.sizes.get(&supernode) > Some(&1))
    }

    /// The shared nouns before the verb, from the nearest clause that has any.
    fn subject(&self, verb: usize) -> Option<Slot> {
        let is_wanted = |at: &usize| is_noun(&self.words[*at]) && self.is_shared(*at);
        let head = (0..verb).rfind(is_wanted)?;
        let shared = (0..=head).rev().take_while(|&at| !ends_clause(&self.words[at])).filter(is_wanted).collect();
        let start = (0..=head).rev().take_while(|&at| is_noun(&self.words[at])).last()?;
        Some(Slot { words: (start..=head).collect(), shared })
    }

    /// The noun phrase from `start` on. "Bid for Alder" and "Alder's bid" both mention Alder.
    fn object(&self, start: usize) -> Option<Slot> {
        let is_inside = |word: &Word| {
            let continues = !is_preposition(word) || ["of", "for"].contains(&&*fold(&word.form));
            !ends_clause(word) && continues && word.xpos != "TO"
        };
        let end = start + self.words[start..].iter().take_while(|word| is_inside(word)).count();
        let first_end = (start..end).find(|&at| is_preposition(&self.words[at])).unwrap_or(end);
        let can_fill = |at: &usize| is_noun(&self.words[*at]) || self.words[*at].upos == "ADJ";
        let words = Vec::from_iter((start..first_end).filter(can_fill));
        let shared = (start..first_end).rev().chain(first_end..end).filter(|at| can_fill(at) && self.is_shared(*at));
        Some(Slot { shared: shared.collect(), words }).filter(|slot| !slot.words.is_empty() && !slot.shared.is_empty())
    }

    /// The verb and its two slots as a sentence of their own, with the tree that their order suggests.
    fn clause(&self, verb: usize) -> Option<(Sentence, [Slot; 2])> {
        let words = self.words;
        let has_particle = words.get(verb + 1).zip(words.get(verb + 2)).is_some_and(|(word, next)| {
            let is_parsed_so = word.relation == "compound:prt" && !PREPOSITIONS.contains(&&*fold(&word.form));
            is_parsed_so || PARTICLES.contains(&&*fold(&word.form)) && is_preposition(next)
        });
        let next = verb + 1 + usize::from(has_particle);
        let preposition = words.get(next).filter(|word| is_preposition(word));
        let (subject, object) = (self.subject(verb)?, self.object(next + usize::from(preposition.is_some()))?);
        // In "rises after fees fall", the noun is the next verb's subject.
        let is_subject = words.get(object.words.last()? + 1).is_some_and(is_verb);
        if is_subject && preposition.is_some_and(|word| word.upos == "SCONJ") {
            return None;
        }
        let is_passive = preposition.is_some() && words[verb].xpos == "VBN";
        let is_negation = |word: &&Word| word.head == Some(verb) && NEGATING_ADVERBS.contains(&&*fold(&word.form));

        let attached = |word: &Word, head, relation: &str| Word { head, relation: relation.into(), ..word.clone() };
        let noun = |slot: &Slot, at: usize, head: usize, relation: &str| {
            // A slot is one node, which stands under the supernode of its first shared word.
            let mut first = attached(&words[slot.words[0]], Some(head), relation);
            (first.upos, first.misc) = ("NOUN".into(), words[slot.shared[0]].misc.clone());
            let rest = slot.words[1..].iter().map(|&word| attached(&words[word], Some(at), "flat"));
            Vec::from_iter([first].into_iter().chain(rest))
        };
        let negation = words[..verb].iter().find(is_negation);
        let root = subject.words.len() + usize::from(negation.is_some());
        let mut clause = noun(&subject, 0, root, if is_passive { "nsubj:pass" } else { "nsubj" });
        clause.extend(negation.map(|word| attached(word, Some(root), "advmod")));
        clause.push(attached(&words[verb], None, "root"));
        clause.extend(has_particle.then(|| attached(&words[verb + 1], Some(root), "compound:prt")));
        let at = clause.len() + usize::from(preposition.is_some());
        clause.extend(preposition.map(|word| attached(word, Some(at), "case")));
        clause.extend(noun(&object, at, root, if preposition.is_some() { "obl" } else { "obj" }));
        Some((Sentence { words: clause, ..Sentence::default() }, [subject, object]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paraphrase::tree::sketch;
    use crate::paraphrase::wordnet::INSTALLED;

    /// Each word is its own supernode, and is in another headline too.
    fn found(words: &str) -> Vec<(String, [String; 2])> {
        let mut sentence = sketch(words);
        for (at, word) in sentence.words.iter_mut().enumerate() {
            word.lemma = INSTALLED.lemma(word);
            word.set_note("Supernode", at + 1);
        }
        let sizes = BTreeMap::from_iter((0..20).map(|supernode| (supernode, 2)));
        let all = of(&sentence, &sizes).into_iter();
        all.map(|found| (found.wordings[0].path.clone(), found.statement.fillers)).collect()
    }

    #[test]
    fn a_wrong_tree_does_not_hide_a_template() {
        let expected = |path: &str, x: &str, y: &str| [(path.into(), [x.into(), y.into()])];
        assert_eq!(
            found("Pound/NOUN/2/nsubj gains/VERB/0/root on/ADV/4/compound:prt jobs/NOUN/2/obj data/NOUN/4/obj"),
            expected("X <nsubj gain >prep_on Y", "Pound", "jobs data")
        );
        assert_eq!(
            found(
                "Port/NOUN/0/root chief/NOUN/1/appos never/ADV/4/advmod backs/VERB/1/acl away/ADV/4/advmod \
                 from/ADP/7/case fees/NOUN/1/nmod in/ADP/9/case May/PROPN/7/nmod"
            ),
            expected("X <nsubj not_back_away >prep_from Y", "Port chief", "fees")
        );
        assert_eq!(
            found("Pier/NOUN/2/nsubj struck/VERB/0/root/VBN by/ADP/4/case gale/NOUN/1/nmod"),
            expected("X <nsubjpass strike >prep_by Y", "Pier", "gale")
        );
    }

    #[test]
    fn a_verb_needs_a_noun_of_its_own_on_each_side() {
        let next_clause = "Pound/NOUN/2/nsubj gains/VERB/0/root after/SCONJ/5/mark fees/NOUN/5/nsubj fall/VERB/2/advcl";
        for words in [next_clause, "Go/VERB/0/root", "Pound/NOUN/2/nsubj gains/VERB/0/root on/ADP/2/advmod"] {
            assert_eq!(found(words), [], "{words}");
        }
    }
}
