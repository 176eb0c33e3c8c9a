//! The graph model. Its nodes are the headline and the paragraphs; docs/graph.md describes it.

mod channels;
mod input;
mod layout;
mod lesson;
mod lexicon;
mod network;
mod overlap;
mod space;
mod table;
mod terms;
mod words;

use std::cell::{Ref, RefCell};

use anyhow::Result;
use rayon::prelude::*;

pub use self::channels::Knowledge;
use self::input::Input;
use self::layout::Layout;
pub use self::lesson::Exercise;
pub use self::lexicon::{Counts, Lexicon};
use self::network::Logits;
pub use self::network::Network;
pub use self::table::Table;
use super::{Model, Verdict, probability};
use crate::config::{Channel, Config};
use crate::dataset::{Breaks, Story};
use crate::encoder::transformer::{Encodings, Transformer};
use crate::features::Stored;
use crate::kernel::{Isa, Vectors};
use crate::nn::{Builder, Pass, to_vec};
use crate::system::{ahead, batches};
use crate::text::Tokenizer;

/// The names of what a run stores beside the network.
pub const LEXICON: &str = "lexicon";
pub const VECTORS: &str = "vectors";

/// What a node counts for in the bytes of a batch: on the CPU, where a batch should stay in the cache, and on a GPU.
const NODE_BYTES: [usize; 2] = [4096, 256];
/// The encodings that scoring keeps before it forgets them all.
const REMEMBERED: usize = 100_000;

pub struct Graph {
    pub network: Network,
    math: Vectors,
    tokenizer: Tokenizer,
    lexicon: Lexicon,
    table: Option<Table>,
    transformer: Option<Transformer>,
    encodings: RefCell<Encodings>,
    most_encodings: usize,
    without: Vec<Channel>,
}

/// The texts of `stories` that a transformer must encode.
pub fn pieces<'a>(stories: &[Story<'a>]) -> Vec<&'a str> {
    stories.iter().flat_map(|story| Layout::new(story, &Breaks::All).pieces).collect()
}

impl Graph {
    /// `stored` holds the lexicon and the vectors.
    pub fn new(
        config: &Config,
        tokenizer: Tokenizer,
        stored: &Stored,
        builder: Builder,
        transformer: Option<Transformer>,
    ) -> Result<Self> {
        Ok(Self {
            network: Network::new(&config.graph, builder)?,
            math: Vectors(Isa::best()),
            lexicon: Lexicon::read(LEXICON, stored)?,
            table: Table::read(VECTORS, stored, tokenizer.len())?,
            tokenizer,
            transformer,
            encodings: RefCell::default(),
            most_encodings: REMEMBERED,
            without: config.graph.without.clone(),
        })
    }

    /// Takes those that training will need, and never forgets them.
    pub fn keep(&mut self, encodings: Encodings) {
        (self.encodings, self.most_encodings) = (encodings.into(), usize::MAX);
    }

    pub fn encodings(&self) -> Ref<'_, Encodings> {
        self.encodings.borrow()
    }

    pub fn knowledge<'a>(&'a self, encodings: &'a Encodings) -> Knowledge<'a> {
        let Self { math, tokenizer, lexicon, table, without, .. } = self;
        Knowledge { math: *math, tokenizer, lexicon, table: table.as_ref(), encodings, without }
    }

    fn verdicts(layouts: &[Layout], logits: &Logits) -> Vec<Verdict> {
        let (articles, mut nodes) = (to_vec(&logits.articles), to_vec(&logits.nodes).into_iter().map(probability));
        let verdict = |(layout, logits): (&Layout, &[f32])| {
            // A paragraph of several nodes gets the highest of their scores.
            let mut lines = vec![0.0f64; layout.lines[layout.lines.len() - 1] + 1];
            for (pieces, score) in layout.nodes.iter().zip(nodes.by_ref()) {
                layout.lines[pieces.clone()].iter().for_each(|&line| lines[line] = lines[line].max(score));
            }
            let (score, headline) = (probability(logits[0]), Some(probability(logits[1])));
            Verdict { score, headline, paragraphs: Some(lines.split_off(1)) }
        };
        layouts.iter().zip(articles.chunks(2)).map(verdict).collect()
    }
}

impl Model for Graph {
    fn judge_in_batches(&self, stories: &[Story], bytes: usize) -> Vec<Verdict> {
        let layouts: Vec<_> = stories.par_iter().map(|story| Layout::new(story, &Breaks::All)).collect();
        if let Some(transformer) = &self.transformer {
            let encodings = &mut *self.encodings.borrow_mut();
            if encodings.len() > self.most_encodings {
                *encodings = Encodings::default();
            }
            transformer.most_tokens.set(bytes / 32);
            encodings.add(transformer, layouts.iter().flat_map(|layout| layout.pieces.iter().copied()));
        }
        let (encodings, backend) = (self.encodings(), self.network.weights.backend);
        let nodes = bytes.div_ceil(NODE_BYTES[usize::from(backend.device().is_cuda())]);
        let (knowledge, batches) =
            (self.knowledge(&encodings), Vec::from_iter(batches(&layouts, nodes, |layout| layout.nodes.len())));
        let read = |input: Input| self.network.logits(&mut Pass::scoring(backend), &input);
        let logits = ahead(&batches, |layouts| Input::new(knowledge, layouts), read);
        batches.iter().zip(&logits).flat_map(|(layouts, logits)| Self::verdicts(layouts, logits)).collect()
    }
}
