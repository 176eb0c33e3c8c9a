//! Sentences with their dependency trees, the files that hold them, and their collapsed graphs.

pub mod conllu;
mod graph;
mod tokens;

pub use graph::{Graph, NEGATING_ADVERBS, Node};

/// The most words in a sentence. The time to parse and align it grows with the square of its length.
const MAX_WORDS: usize = 500;

/// The key of the comment that names a cluster.
pub const CLUSTER: &str = "cluster";

/// A line of CoNLL-U. Unknown fields are empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub form: String,
    pub lemma: String,
    pub upos: String,
    pub xpos: String,
    pub features: String,
    /// The index of the head word, from 0. It is `None` for a root, and in a sentence that has not been parsed.
    pub head: Option<usize>,
    pub relation: String,
    pub graph: String,
    pub misc: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence {
    /// The comment lines, each with its `#`.
    pub comments: Vec<String>,
    pub words: Vec<Word>,
    /// The lines of multiword tokens, each with the index of its first word.
    pub ranges: Vec<(usize, String)>,
}

/// The headlines of one story.
#[derive(Clone)]
pub struct Cluster {
    pub name: String,
    pub headlines: Vec<Sentence>,
}

impl Word {
    /// The word's relation without its subtype.
    pub fn role(&self) -> &str {
        self.relation.split(':').next().unwrap_or_default()
    }

    pub fn note(&self, key: &str) -> Option<&str> {
        self.misc.split('|').find_map(|note| note.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn set_note(&mut self, key: &str, value: impl std::fmt::Display) {
        let others = self.misc.split('|').filter(|note| !note.is_empty() && note.split('=').next() != Some(key));
        self.misc = Vec::from_iter(others.chain([&*format!("{key}={value}")])).join("|");
    }
}

impl Sentence {
    /// Fails if there are no words or too many.
    pub fn new(words: impl Iterator<Item = Word>) -> Result<Self, String> {
        let words = Vec::from_iter(words.take(MAX_WORDS + 1));
        match words.len() {
            0 => Err("the sentence is empty".into()),
            1..=MAX_WORDS => Ok(Self { words, ..Self::default() }),
            _ => Err(format!("the sentence is longer than the limit of {MAX_WORDS} words")),
        }
    }

    /// Makes a sentence from tokens that are separated by spaces.
    pub fn tokenised(text: &str) -> Result<Self, String> {
        Self::new(text.split_whitespace().map(|form| Word { form: form.into(), ..Word::default() }))
    }

    pub fn forms(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| &*word.form)
    }

    pub fn has_tree(&self) -> bool {
        self.words.iter().all(|word| !word.relation.is_empty() && !word.upos.is_empty())
    }

    /// The value of a comment `# key = value`.
    pub fn comment(&self, key: &str) -> Option<&str> {
        let pairs = self.comments.iter().filter_map(|line| line[1..].split_once('='));
        pairs.filter(|pair| pair.0.trim() == key).map(|pair| pair.1.trim()).next()
    }

    pub fn set_comment(&mut self, key: &str, value: impl std::fmt::Display) {
        self.comments.retain(|line| line[1..].split('=').next().map(str::trim) != Some(key));
        self.comments.push(format!("# {key} = {value}"));
    }

    pub fn cluster(&self) -> Option<&str> {
        self.comment(CLUSTER).or(self.comment("newdoc id"))
    }

    pub fn text(&self) -> String {
        self.comment("text").map_or_else(|| Vec::from_iter(self.forms()).join(" "), String::from)
    }

    /// Finds a word that is its own ancestor, if there is one.
    fn in_a_cycle(&self) -> Option<usize> {
        let climb = |word| std::iter::successors(Some(word), |&word: &usize| self.words[word].head);
        (0..self.words.len()).find_map(|word| climb(word).nth(self.words.len()))
    }
}

/// Builds a sentence from words written as `form/UPOS/head/relation`, optionally followed by `/XPOS`. Heads count from
/// 1.
#[cfg(test)]
pub fn sketch(words: &str) -> Sentence {
    let word = |word: &str| {
        let part = |at| word.split('/').nth(at).unwrap_or_default().to_string();
        let head = part(2).parse::<usize>().unwrap().checked_sub(1);
        Word { form: part(0), upos: part(1), head, relation: part(3), xpos: part(4), ..Word::default() }
    };
    Sentence::new(words.split_whitespace().map(word)).unwrap()
}
