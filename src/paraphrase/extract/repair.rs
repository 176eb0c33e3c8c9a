//! Corrects what a parser often gets wrong in the words of a template.

use crate::paraphrase::tree::Sentence;
use crate::paraphrase::wordnet::WordNet;
use crate::text::fold;

/// Adverbs that change the meaning of the verb before them. Treebanks call many of them modifiers and not particles.
const PARTICLES: [&str; 14] =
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
        words[at].lemma = wordnet.lemma(&words[at]);
    }
}
