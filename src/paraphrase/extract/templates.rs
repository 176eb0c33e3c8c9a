//! Finds the templates of one headline. A template is a path in its graph from one noun or number to another, with a
//! slot at each end.

use std::collections::BTreeMap;

use crate::paraphrase::align::anchor;
use crate::paraphrase::tree::{Graph, Node, Sentence};
use crate::text::fold;

/// The most nodes between the slots.
const MAX_INNER_NODES: usize = 3;
pub const SLOT_TAGS: [&str; 4] = ["NOUN", "PROPN", "NUM", "SYM"];
/// Relations that do not say how two things are related, or that a parser falls back on when it cannot analyse a
/// phrase.
const EXCLUDED_RELATIONS: [&str; 9] =
    ["conj", "parataxis", "list", "appos", "dep", "discourse", "vocative", "ccomp", "rcmod"];
/// X is the slot whose relation comes earliest in this list.
const X_RELATIONS: [&str; 5] = ["nsubj", "poss", "nn", "nsubjpass", "dobj"];
/// The dependents that can name the same thing as their head: "jobs" in "jobs data", or "2,000" in "2,000 points".
const MENTION_RELATIONS: [&str; 4] = ["nn", "num", "conj", "appos"];
/// The most supernodes that one slot is looked up under.
const MAX_MENTIONS: usize = 3;

/// One way in which a template is written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wording {
    /// As in the paper: `X <nsubj hit >dobj Y`.
    pub path: String,
    pub words: String,
}

pub struct Occurrence<'a> {
    pub headline: &'a Sentence,
    /// The template as it is, and with X and Y swapped. The first wording's path identifies the template.
    pub wordings: [Wording; 2],
    /// For X and Y: the supernode, and the lemmas that fill it.
    pub slots: [u32; 2],
    pub fillers: [Vec<String>; 2],
    /// For X and Y: the supernodes of the slot and of its modifiers, if another headline has them too.
    pub mentions: [Vec<u32>; 2],
    pub statement: Statement,
    /// Whether the tree has no such path: X is another verb's subject, or the template comes from the word order.
    pub is_guessed: bool,
    /// The supernode and lemma of each word of the template except prepositions, beginning with the head of the path.
    pub content: Vec<(u32, String)>,
    /// For X and Y: the edge that leads to the slot, and the name of the node at that edge's other end.
    pub slot_edges: [(String, String); 2],
    pub is_negated: bool,
    /// Whether the head of the path is a verb or an adjective.
    pub is_clause: bool,
}

/// A template as a sentence for the entailment model.
#[derive(Clone)]
pub struct Statement {
    /// In lower case but for X and Y. A clause is in the future tense, where no verb needs to agree with its subject.
    pub pattern: String,
    /// The headline's words for X and Y.
    pub fillers: [String; 2],
}

struct PathFinder<'a> {
    sentence: &'a Sentence,
    graph: Graph,
    children: Vec<Vec<usize>>,
    supernodes: Vec<u32>,
    sizes: &'a BTreeMap<u32, usize>,
}

pub fn of<'a>(sentence: &'a Sentence, sizes: &'a BTreeMap<u32, usize>) -> Vec<Occurrence<'a>> {
    let graph = Graph::of(sentence);
    let mut children = vec![Vec::new(); graph.nodes.len()];
    graph
        .nodes
        .iter()
        .enumerate()
        .for_each(|(at, node)| node.parent.into_iter().for_each(|parent| children[parent].push(at)));
    let supernodes = Vec::from_iter(graph.nodes.iter().map(|node| anchor(sentence, node, sizes)));
    let mut finder = PathFinder { sentence, graph, children, supernodes, sizes };
    let slots = Vec::from_iter((0..finder.supernodes.len()).filter(|&at| finder.is_slot(at)));
    let ends = slots.iter().enumerate().flat_map(|(at, &a)| slots[at + 1..].iter().map(move |&b| (a, b)));
    let mut found = Vec::from_iter(ends.filter_map(|(a, b)| finder.occurrence(finder.path(a, b)?)));
    // "Port plans to cut fees" and "Port shuts pier and cuts fees" also have the template "X cut Y".
    for verb in 0..finder.supernodes.len() {
        let Some(subject) = finder.shared_subject(verb).filter(|subject| slots.contains(subject)) else { continue };
        let parent = finder.graph.nodes[subject].parent.replace(verb);
        let grandparent = finder.graph.nodes[verb].parent.take();
        finder.children[verb].push(subject);
        let role = if finder.is_passive(verb) { "nsubjpass" } else { "nsubj" };
        let relation = std::mem::replace(&mut finder.graph.nodes[subject].relation, role.into());
        let paths = slots.iter().filter_map(|&slot| finder.path(subject, slot)).filter(|path| path[1] == verb);
        found.extend(paths.filter_map(|path| Some(Occurrence { is_guessed: true, ..finder.occurrence(path)? })));
        finder.children[verb].pop();
        finder.graph.nodes[subject].relation = relation;
        (finder.graph.nodes[subject].parent, finder.graph.nodes[verb].parent) = (parent, grandparent);
    }
    found
}

impl<'a> PathFinder<'a> {
    fn node(&self, at: usize) -> &Node {
        &self.graph.nodes[at]
    }

    fn upos(&self, at: usize) -> &str {
        &self.sentence.words[self.node(at).word].upos
    }

    /// The node's relation without its preposition or conjunction.
    fn role(&self, at: usize) -> &str {
        self.node(at).relation.split('_').next().unwrap_or_default()
    }

    fn child(&self, at: usize, relation: &str) -> Option<usize> {
        self.children[at].iter().copied().find(|&child| self.node(child).relation == relation)
    }

    fn is_slot(&self, at: usize) -> bool {
        // As in "falls to a low".
        let is_nominal = self.upos(at) == "ADJ" && ["prep", "dobj"].contains(&self.role(at));
        (SLOT_TAGS.contains(&self.upos(at)) || is_nominal) && !self.mentions(at, &[]).is_empty()
    }

    fn mentions(&self, slot: usize, path: &[usize]) -> Vec<u32> {
        let is_mention = |at: &usize| MENTION_RELATIONS.contains(&self.role(*at)) && !path.contains(at);
        let nodes = [slot].into_iter().chain(self.children[slot].iter().rev().copied().filter(is_mention));
        let is_shared = |supernode: &u32| self.sizes.get(supernode) > Some(&1);
        nodes.map(|at| self.supernodes[at]).filter(is_shared).take(MAX_MENTIONS).collect()
    }

    /// For a verb with no subject of its own, that of the verb that it follows or completes.
    fn shared_subject(&self, verb: usize) -> Option<usize> {
        let parent = self.node(verb).parent.filter(|_| self.upos(verb) == "VERB")?;
        let completes =
            self.role(verb) == "xcomp" && ["dobj", "iobj"].iter().all(|object| self.child(parent, object).is_none());
        let lacks_one = ["nsubj", "nsubjpass"].iter().all(|subject| self.child(verb, subject).is_none());
        self.child(parent, "nsubj")
            .or(self.child(parent, "nsubjpass"))
            .filter(|_| lacks_one && (completes || ["conj", "parataxis", "advcl"].contains(&self.role(verb))))
    }

    /// For a verb with no subject of its own, as in "Mayor arrested and charged with fraud".
    fn is_passive(&self, verb: usize) -> bool {
        self.sentence.words[self.node(verb).word].xpos == "VBN" && self.child(verb, "dobj").is_none()
    }

    fn lemmas(&self, at: usize) -> Vec<String> {
        let words = self.node(at).words.iter().map(|&word| &self.sentence.words[word]);
        words.map(|word| fold(if word.lemma.is_empty() { &word.form } else { &word.lemma })).collect()
    }

    fn name(&self, at: usize) -> String {
        format!("{}{}", if self.node(at).is_negated { "not_" } else { "" }, self.lemmas(at).join("_"))
    }

    /// The path from X to Y, if one to `MAX_INNER_NODES` nodes lie between them. A path with no node between its slots
    /// expresses a rule of grammar, not a paraphrase.
    fn path(&self, a: usize, b: usize) -> Option<Vec<usize>> {
        let climb = |from| {
            Vec::from_iter(std::iter::successors(Some(from), |&at| self.node(at).parent).take(MAX_INNER_NODES + 2))
        };
        let (up, down) = (climb(a), climb(b));
        let (top, below) =
            up.iter().enumerate().find_map(|(top, at)| Some((top, down.iter().position(|other| other == at)?)))?;
        let mut path = Vec::from_iter(up[..=top].iter().chain(down[..below].iter().rev()).copied());
        let rank = |end: usize, is_top: bool| {
            X_RELATIONS
                .iter()
                .position(|first| is_top || *first == self.node(end).relation)
                .unwrap_or(X_RELATIONS.len())
        };
        if rank(b, below == 0) < rank(a, top == 0) {
            path.reverse();
        }
        (3..=MAX_INNER_NODES + 2).contains(&path.len()).then_some(path)
    }

    /// The step between two neighbours: `<` leads up to a head, and `>` down to a dependent.
    fn step(&self, from: usize, to: usize) -> String {
        if self.node(from).parent == Some(to) {
            format!("<{}", self.node(from).relation)
        } else {
            format!(">{}", self.node(to).relation)
        }
    }

    fn occurrence(&self, path: Vec<usize>) -> Option<Occurrence<'a>> {
        let (ends, inner) = ([path[0], path[path.len() - 1]], &path[1..path.len() - 1]);
        let top = *path.iter().find(|&&at| self.node(at).parent.is_none_or(|parent| !path.contains(&parent)))?;
        let is_loose = |&at: &usize| at != top && EXCLUDED_RELATIONS.contains(&self.role(at));
        let is_general = |&at: &usize| ["VERB", "NOUN", "ADJ", "ADV"].contains(&self.upos(at));
        if path.iter().any(is_loose) || !inner.iter().all(is_general) {
            return None;
        }
        // "X raise to Y" is incomplete without what is raised, so objects that hang off the path are included.
        let beside = inner.iter().flat_map(|&at| &self.children[at]).copied().filter(|at| !path.contains(at));
        // "X urge Y" is complete without what Y is urged to do.
        let has_object = ends.iter().any(|&end| ["dobj", "iobj"].contains(&self.role(end)));
        let beside = beside.filter(|&at| !(has_object && self.role(at) == "xcomp" && self.upos(at) == "VERB"));
        let objects =
            Vec::from_iter(beside.filter(|&at| ["dobj", "xcomp", "ccomp"].contains(&&*self.node(at).relation)));
        if objects.iter().any(|&at| !["NOUN", "ADJ"].contains(&self.upos(at)))
            || inner.len() + objects.len() > MAX_INNER_NODES
        {
            return None;
        }
        let nodes = [&path[..], &objects].concat();
        let wording = |slots: [&str; 2]| {
            let mut text = String::from(slots[0]);
            for step in path.windows(2) {
                text += &format!(
                    " {} {}",
                    self.step(step[0], step[1]),
                    if step[1] == ends[1] { slots[1].into() } else { self.name(step[1]) }
                );
                let objects = objects.iter().filter(|&&at| self.node(at).parent == Some(step[1]));
                text.extend(objects.map(|&at| format!(" (>{} {})", self.node(at).relation, self.name(at))));
            }
            Wording { path: text, words: self.words(&nodes, top, ends, slots, "") }
        };
        let mut content = Vec::from_iter(inner.iter().chain(&objects).copied());
        content.sort_by_key(|&at| at != top);
        let has_subject =
            path.iter().any(|&at| self.node(at).parent == Some(top) && self.role(at).starts_with("nsubj"));
        let auxiliary = match self.upos(top) == "VERB" && !self.is_participle(top, top) {
            _ if !has_subject => "",
            true => "will",
            false => "will be",
        };
        let filler = |at: usize| {
            Vec::from_iter(self.node(at).words.iter().map(|&word| &*self.sentence.words[word].form)).join(" ")
        };
        Some(Occurrence {
            statement: Statement {
                pattern: self.words(&nodes, top, ends, ["X", "Y"], auxiliary),
                fillers: ends.map(filler),
            },
            mentions: ends.map(|at| self.mentions(at, &path)),
            is_guessed: false,
            headline: self.sentence,
            wordings: [["X", "Y"], ["Y", "X"]].map(wording),
            slots: ends.map(|at| self.supernodes[at]),
            fillers: ends.map(|at| self.lemmas(at)),
            is_clause: ["VERB", "ADJ"].contains(&self.upos(top)),
            is_negated: content.iter().any(|&at| self.node(at).is_negated),
            content: content.into_iter().map(|at| (self.supernodes[at], self.lemmas(at).join("_"))).collect(),
            slot_edges: [(inner[0], ends[0]), (inner[inner.len() - 1], ends[1])]
                .map(|(from, to)| (self.step(from, to), self.name(from))),
        })
    }

    fn is_participle(&self, at: usize, top: usize) -> bool {
        let (has, xpos) =
            (|relation| self.child(at, relation).is_some(), &*self.sentence.words[self.node(at).word].xpos);
        // Without an auxiliary, "Pier struck by gale" is often parsed as active.
        let has_agent = ["VBN", "VBD"].contains(&xpos) && has("prep_by") && !has("dobj");
        has("nsubjpass") || has_agent || ["VBN", "VBG"].contains(&xpos) && at != top
    }

    /// The template's words in the order of the headline, with the `auxiliary` before its head. A verb is written as its
    /// lemma unless it is a participle.
    fn words(&self, nodes: &[usize], top: usize, ends: [usize; 2], slots: [&str; 2], auxiliary: &str) -> String {
        let (words, mut parts) = (&self.sentence.words, Vec::new());
        for &at in nodes {
            let node = self.node(at);
            let is_marked = at != top && (node.relation.contains('_') || ["poss", "xcomp"].contains(&&*node.relation));
            parts.extend(node.markers.iter().filter(|_| is_marked).map(|&word| (word, fold(&words[word].form))));
            if let Some(end) = ends.iter().position(|&end| end == at) {
                parts.push((node.word, slots[end].into()));
                continue;
            }
            if at == top && !auxiliary.is_empty() {
                parts.push((node.word, auxiliary.into()));
            }
            parts.extend(node.is_negated.then(|| (node.word, "not".into())));
            let as_lemma = self.upos(at) == "VERB" && !self.is_participle(at, top);
            parts.extend(
                node.words
                    .iter()
                    .zip(self.lemmas(at))
                    .map(|(&word, lemma)| (word, if as_lemma { lemma } else { fold(&words[word].form) })),
            );
        }
        parts.sort_by_key(|part| part.0);
        Vec::from_iter(parts.into_iter().map(|part| part.1)).join(" ").replace(" 's", "'s")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paraphrase::tree::sketch;
    use crate::paraphrase::wordnet::INSTALLED;

    fn templates(words: &str) -> Vec<String> {
        let mut sentence = sketch(words);
        sentence.words.iter_mut().for_each(|word| word.lemma = INSTALLED.lemma(word));
        let sizes = [(0, 2)].into();
        let all = of(&sentence, &sizes);
        all.iter().map(|found| format!("{} = {}", found.wordings[0].words, found.wordings[0].path)).collect()
    }

    #[test]
    fn a_passive_verb_stays_passive_with_another_verb_s_subject() {
        let all = templates(
            "Mayor/NOUN/2/nsubj:pass arrested/VERB/0/root/VBN and/CCONJ/4/cc charged/VERB/2/conj/VBN with/ADP/6/case \
             fraud/NOUN/4/obl",
        );
        assert_eq!(all, ["X charged with Y = X <nsubjpass charge >prep_with Y"]);
    }

    #[test]
    fn they_are_written_as_the_papers_are() {
        assert_eq!(
            templates("Forger/NOUN/2/nsubj gets/VERB/0/root nine/NUM/4/nummod years/NOUN/2/obj"),
            ["X get Y years = X <nsubj get >dobj year >num Y", "X get Y = X <nsubj get >dobj Y"]
        );
        assert_eq!(
            templates(
                "Pier/NOUN/3/nsubj:pass not/PART/3/advmod struck/VERB/0/root by/ADP/5/case gale/NOUN/3/obl:agent"
            ),
            ["X not struck by Y = X <nsubjpass not_strike >prep_by Y"]
        );
        assert_eq!(
            templates("Port/NOUN/2/nsubj cuts/VERB/0/root fee/NOUN/2/obj to/ADP/5/case 5/NUM/2/obl")[1],
            "X cut fee to Y = X <nsubj cut (>dobj fee) >prep_to Y"
        );
    }
}
