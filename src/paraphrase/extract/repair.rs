//! Corrects what a parser often gets wrong in the words of a template.

use crate::paraphrase::tree::{Sentence, Word};
use crate::paraphrase::wordnet::WordNet;
use crate::text::fold;

/// Adverbs that change the meaning of the verb before them. Treebanks call many of them modifiers and not particles.
pub const PARTICLES: [&str; 14] =
    ["ahead", "apart", "aside", "away", "back", "down", "forward", "higher", "lower", "off", "on", "out", "over", "up"];
/// A particle that is further from its verb belongs to another clause, as in "Stocks gain after data, oil up".
const MAX_PARTICLE_DISTANCE: usize = 3;

/// Checks each lemma in WordNet, and joins a verb with its particle, so that "step down from" is not read as "step from".
pub fn repair(headline: &mut Sentence, wordnet: &WordNet) {
    let words = &mut headline.words;
    for at in 0..words.len() {
        let (word, form) = (&words[at], fold(&words[at].form));
        let follows_verb = word.head.is_some_and(|head| head + 1 == at && words[head].upos == "VERB");
        if follows_verb && word.role() == "advmod" && PARTICLES.contains(&&*form) {
            (words[at].relation, words[at].lemma) = ("compound:prt".into(), form);
        } else if word.relation == "compound:prt" && word.head.is_some_and(|head| at > head + MAX_PARTICLE_DISTANCE) {
            words[at].relation = "advmod".into();
        }
        if let Some(noun) = skipped_noun(words, at) {
            words[at].head = Some(noun);
        }
        words[at].lemma = wordnet.lemma(&words[at]);
    }
}

/// If this is a preposition that was attached past a noun which then has none, that noun: "Alder" in "bid for Alder to $5".
fn skipped_noun(words: &[Word], at: usize) -> Option<usize> {
    let head = words[at].head.filter(|_| words[at].role() == "case")?;
    let is_bare = |noun: usize| !words.iter().any(|word| word.head == Some(noun) && word.role() == "case");
    let modifies_earlier =
        |word: &Word| ["obl", "nmod"].contains(&&*word.relation) && word.head.is_some_and(|head| head < at);
    // Under its own dependent, the preposition would close a cycle.
    let is_leaf = words.iter().all(|word| word.head != Some(at));
    (at + 1..head).find(|&noun| is_leaf && modifies_earlier(&words[noun]) && is_bare(noun))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paraphrase::tree::sketch;
    use crate::paraphrase::wordnet::INSTALLED;

    #[test]
    fn particles_and_prepositions_go_to_their_own_words() {
        let mut headline = sketch(
            "Port/NOUN/2/nsubj backs/VERB/0/root away/ADV/2/advmod from/ADP/7/case Alder/PROPN/2/obl in/ADP/7/case \
             fog/NOUN/2/obl up/ADP/2/compound:prt",
        );
        repair(&mut headline, &INSTALLED);
        let arcs = [2, 3, 5, 7].map(|at| (headline.words[at].head.unwrap(), &*headline.words[at].relation));
        assert_eq!(arcs, [(1, "compound:prt"), (4, "case"), (6, "case"), (1, "advmod")]);
    }
}
