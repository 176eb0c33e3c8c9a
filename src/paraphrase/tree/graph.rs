//! Collapses a tree into the paper's typed dependency graph, in which a preposition is an edge and a name of several
//! words is one node.

use super::{Sentence, Word};
use crate::text::fold;

pub struct Node {
    /// The head word, which gives the node its position in the tree.
    pub word: usize,
    /// All the node's words in order: the head word, and the rest of its name or its particle.
    pub words: Vec<usize>,
    /// The preposition or conjunction that was collapsed into the edge to the parent.
    pub markers: Vec<usize>,
    pub parent: Option<usize>,
    /// The relation to the parent, named as in the Stanford dependencies, which the paper uses.
    pub relation: String,
    pub is_negated: bool,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    /// For each word, the node that it is part of. Function words and punctuation have none.
    pub node_of: Vec<Option<usize>>,
}

const FUNCTIONS: [&str; 8] = ["punct", "det", "case", "mark", "aux", "cop", "cc", "expl"];

pub const NEGATING_ADVERBS: [&str; 3] = ["not", "n't", "never"];

fn is_negation(word: &Word) -> bool {
    match word.role() {
        "advmod" => NEGATING_ADVERBS.contains(&&*fold(&word.form)),
        role => role == "det" && fold(&word.form) == "no",
    }
}

impl Graph {
    pub fn of(sentence: &Sentence) -> Self {
        let words = &sentence.words;
        let joins_its_head = |word: &Word| {
            let is_name = word.upos == "PROPN" && word.head.is_some_and(|head| words[head].upos == "PROPN");
            ["flat", "fixed", "goeswith"].contains(&word.role())
                || word.relation == "compound:prt"
                || is_name && word.role() == "compound"
        };
        let is_function = |word: &Word| word.head.is_some() && (FUNCTIONS.contains(&word.role()) || is_negation(word));
        // For each word, find the head word of the name or phrase that it is part of, which may be the word itself.
        let up = |&at: &usize| words[at].head.filter(|_| joins_its_head(&words[at]));
        let owners =
            Vec::from_iter((0..words.len()).map(|at| std::iter::successors(Some(at), up).last().unwrap_or(at)));
        let heads = Vec::from_iter((0..words.len()).filter(|&at| owners[at] == at && !is_function(&words[at])));
        let node_of = Vec::from_iter(owners.iter().map(|owner| heads.binary_search(owner).ok()));

        let blank = |&word: &usize| {
            let mut ancestors = std::iter::successors(words[word].head, |&at| words[at].head);
            let parent = ancestors.find_map(|at| node_of[at]);
            Node { word, words: Vec::new(), markers: Vec::new(), parent, relation: String::new(), is_negated: false }
        };
        let mut nodes = Vec::from_iter(heads.iter().map(blank));
        for (at, owner) in owners.iter().map(|&owner| &words[owner]).enumerate() {
            match (node_of[at], owner.head.and_then(|head| node_of[head])) {
                (Some(node), _) => nodes[node].words.push(at),
                (None, Some(node)) if is_negation(owner) => nodes[node].is_negated = true,
                (None, Some(node)) if ["case", "mark", "cc"].contains(&owner.role()) => nodes[node].markers.push(at),
                _ => {}
            }
        }
        for node in &mut nodes {
            let role = words[node.word].role();
            node.markers.retain(|&at| (words[owners[at]].role() == "cc") == (role == "conj"));
            node.markers.retain(|&at| words[at].form.contains(|c: char| c.is_alphabetic() || "'’&".contains(c)));
            let marker = Vec::from_iter(node.markers.iter().map(|&at| fold(&words[at].form))).join("_");
            node.relation = relation(&words[node.word], &marker);
        }
        Self { nodes, node_of }
    }

    /// Writes each node's edge into the DEPS column. The node's other words get a `PartOf` entry in MISC that points to
    /// its head word.
    pub fn annotate(&self, sentence: &mut Sentence) {
        for node in &self.nodes {
            let parent = node.parent.map_or(0, |parent| self.nodes[parent].word + 1);
            sentence.words[node.word].graph = format!("{parent}:{}", node.relation);
            node.words
                .iter()
                .filter(|&&at| at != node.word)
                .for_each(|&at| sentence.words[at].set_note("PartOf", node.word + 1));
        }
    }
}

fn relation(word: &Word, marker: &str) -> String {
    match (&*word.relation, word.role()) {
        ("nmod:poss", _) => "poss".into(),
        ("nsubj:pass", _) => "nsubjpass".into(),
        ("acl:relcl", _) => "rcmod".into(),
        (_, "obj") => "dobj".into(),
        (_, "nummod") => "num".into(),
        (_, "compound") => "nn".into(),
        (_, role) if marker.is_empty() => role.into(),
        (_, "obl" | "nmod") => format!("prep_{marker}"),
        (_, role @ ("advcl" | "acl" | "conj")) => format!("{role}_{marker}"),
        (_, role) => role.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::sketch;
    use super::*;

    #[test]
    fn prepositions_become_edges_and_names_one_node() {
        let sentence = sketch(
            "Port/PROPN/2/compound Alder/PROPN/4/nsubj not/PART/4/advmod giving/VERB/0/root up/ADP/4/compound:prt \
             because/ADP/9/case of/ADP/6/fixed the/DET/9/det fog/NOUN/4/obl and/CCONJ/11/cc ice/NOUN/9/conj",
        );
        let graph = Graph::of(&sentence);
        let shown = graph.nodes.iter().map(|node| (&node.words[..], node.parent, &*node.relation, node.is_negated));
        assert_eq!(
            Vec::from_iter(shown),
            [
                (&[0, 1][..], Some(1), "nsubj", false),
                (&[3, 4], None, "root", true),
                (&[8], Some(1), "prep_because_of", false),
                (&[10], Some(2), "conj_and", false),
            ]
        );
    }
}
