//! The consistency of an edge of one headline with the path between the same two supernodes in another.
//!
//! Each pairing of a sort of edge with a shape of path is a kind, and each kind has a weight.

use xxhash_rust::xxh3::xxh3_64;

use crate::paraphrase::tree::{Graph, Sentence};

/// Edges of the tree: to a function word or mark, within a name, and between two nodes. Then to the next word, and to
/// the one after it.
const TREE_SORTS: usize = 3;
const SORTS: usize = TREE_SORTS + 2;
const SHAPES: usize = 8;
pub const KINDS: usize = SORTS * SHAPES;

/// For each word, its partner in the other headline.
pub type Links = [Option<u16>];

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    sort: usize,
}

pub struct Structure {
    /// A hash of each word's relation, as collapsed.
    pub relations: Vec<u64>,
    /// Those at each word.
    edges: Vec<Vec<Edge>>,
    /// For each word, for each other: the shape of the path from the one to the other.
    shapes: Vec<u8>,
}

impl Structure {
    pub fn of(sentence: &Sentence) -> Self {
        let (words, graph) = (&sentence.words, Graph::of(sentence));
        let own_node = |at: usize| graph.node_of[at].map(|node| &graph.nodes[node]).filter(|node| node.word == at);
        let relation = |at: usize| xxh3_64(own_node(at).map_or(&words[at].relation, |node| &node.relation).as_bytes());
        let mut edges = vec![Vec::new(); words.len()];
        for (to, word) in words.iter().enumerate() {
            let sort = usize::from(graph.node_of[to].is_some()) + usize::from(own_node(to).is_some());
            for (from, sort) in
                [(word.head, sort), (to.checked_sub(1), TREE_SORTS), (to.checked_sub(2), TREE_SORTS + 1)]
            {
                from.into_iter()
                    .flat_map(|from| [(from, from), (to, from)])
                    .for_each(|(at, from)| edges[at].push(Edge { from, to, sort }));
            }
        }
        let ancestors = |at| std::iter::successors(Some(at), |&at: &usize| words[at].head).take(4).enumerate();
        let shape = |from: usize, to: usize| {
            let steps = ancestors(from).find_map(|(up, top)| Some((up, ancestors(to).find(|found| found.1 == top)?.0)));
            match steps {
                Some((0, 1)) => 1,
                Some((1, 0)) => 2,
                Some((1, 1)) => 3,
                Some((0, 2)) => 4,
                Some((2, 0)) => 5,
                Some((up, down)) if up + down == 3 => 6,
                _ => 7,
            }
        };
        let shapes = (0..words.len())
            .flat_map(|from| (0..words.len()).map(move |to| (from, to)))
            .map(|(from, to)| shape(from, to))
            .collect();
        Self { relations: (0..words.len()).map(relation).collect(), edges, shapes }
    }

    /// Of an edge of ours whose ends are aligned with the words `from` and `to` of `other`.
    fn kind(&self, edge: Edge, other: &Self, from: usize, to: usize) -> usize {
        let shape = if edge.sort < TREE_SORTS {
            let shape = other.shapes[from * other.relations.len() + to];
            if shape == 1 && self.relations[edge.to] == other.relations[to] { 0 } else { shape.into() }
        } else {
            match to as isize - from as isize {
                ahead @ 1..=3 => ahead as usize - 1,
                4..=6 => 3,
                7.. => 4,
                -1 => 5,
                -3..=-2 => 6,
                _ => 7,
            }
        };
        edge.sort * SHAPES + shape
    }

    /// The kinds that our edges at `word` take if it is aligned with `partner`, the other words being as they are.
    pub fn kinds_at<'a>(
        &'a self,
        word: usize,
        other: &'a Self,
        partner: usize,
        links: &'a Links,
    ) -> impl Iterator<Item = usize> {
        self.edges[word].iter().filter_map(move |&edge| {
            let [from, to] =
                [edge.from, edge.to].map(|end| if end == word { Some(partner) } else { links[end].map(usize::from) });
            from.zip(to).filter(|(from, to)| from != to).map(|(from, to)| self.kind(edge, other, from, to))
        })
    }

    /// The kind of each of our edges that has both ends aligned.
    #[cfg(test)]
    pub fn kinds(&self, other: &Self, links: &Links) -> Vec<usize> {
        let edges =
            self.edges.iter().enumerate().flat_map(|(at, edges)| edges.iter().filter(move |edge| edge.to == at));
        edges
            .filter_map(|&edge| Some(self.kind(edge, other, links[edge.from]?.into(), links[edge.to]?.into())))
            .collect()
    }
}
