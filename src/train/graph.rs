//! The graph model in training: each batch is of one fold, and is read with what was learned from the others.

use anyhow::Result;

use super::Session;
use super::checkpoint::Start;
use super::groundwork::{self, BLIND_VECTORS, lexicon_without};
use super::pupil::Pupil;
use crate::config::Config;
use crate::dataset::{Drills, FOLDS, Folds, HELD_OUT};
use crate::features::Stored;
use crate::model::graph::{Exercise, Graph, Knowledge, LEXICON, Lexicon, Network, Table, VECTORS};
use crate::model::{Lesson, Model};
use crate::nn::Weights;
use crate::system::random::{Rng, rng};

pub struct GraphPupil<'a> {
    graph: Graph,
    fixed: Stored,
    supply: Supply<'a>,
    /// The batch of the next step.
    next: Option<Exercise>,
    dev_size: Option<usize>,
}

struct Supply<'a> {
    config: &'a Config,
    drills: Drills<'a>,
    /// For each fold, that of the others.
    lexicons: Vec<Lexicon>,
    blind: Option<Table>,
    /// The share of steps on the held-out fold, unless the others can be read with all of the channels too.
    held_out: Option<f64>,
}

impl<'a> GraphPupil<'a> {
    pub fn new(session: &mut Session<'a>, start: &Start) -> Result<Self> {
        let Session { run, config, training, backend, .. } = *session;
        let (mut folds, tokenizer, transformer) =
            (Folds::new(training, config)?, run.tokenizer()?, run.transformer(backend)?);
        let (encoded, mut ground) = groundwork::lay(session, &folds, transformer.as_ref(), start.seconds)?;
        let lexicons = (0..FOLDS).map(|fold| Lexicon::read(&lexicon_without(fold), &ground)).collect::<Result<_>>()?;
        let blind = Table::read(BLIND_VECTORS, &ground, tokenizer.len())?;

        let builder = start.builder(backend, config.seed, || Ok(Network::embeddings(&config.graph)))?;
        let mut graph = start.check(Graph::new(config, tokenizer, &ground, builder, transformer))?;
        let mut uneven = blind.is_some();
        if let Some(encoded) = &encoded {
            graph.keep(groundwork::encodings(run)?);
            uneven |= !encoded.all;
            folds.truncate(HELD_OUT, encoded.held_out);
        }
        ground.retain(|name, _| name.split_once('.').is_some_and(|(name, _)| [LEXICON, VECTORS].contains(&name)));
        let held_out = uneven.then_some(config.graph.held_out_steps);
        let supply = Supply { config, drills: Drills::new(folds, config), lexicons, blind, held_out };
        Ok(Self { graph, fixed: ground, supply, next: None, dev_size: encoded.map(|encoded| encoded.dev) })
    }
}

impl Supply<'_> {
    fn exercise(&self, knowledge: Knowledge, step: u64) -> Exercise {
        let rng = &mut rng(self.config.seed, "drills", step);
        let fold = self.drills.fold(self.held_out, rng);
        let drills = Vec::from_iter((0..self.config.train.batch).map(|_| self.drills.draw(fold, rng)));
        let table = self.blind.as_ref().filter(|_| fold == HELD_OUT);
        Exercise::new(Knowledge { lexicon: &self.lexicons[fold], table, ..knowledge }, &drills)
    }
}

impl Pupil for GraphPupil<'_> {
    fn weights(&self) -> &Weights {
        &self.graph.network.weights
    }

    fn fixed(&self) -> Stored {
        self.fixed.iter().map(|(name, tensor)| (name.clone(), tensor.shallow_clone())).collect()
    }

    fn learn(&mut self, step: u64, rng: Rng) -> Lesson {
        let Self { graph, supply, next, .. } = self;
        let encodings = graph.encodings();
        let knowledge = graph.knowledge(&encodings);
        let exercise = next.take().unwrap_or_else(|| supply.exercise(knowledge, step));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| *next = Some(supply.exercise(knowledge, step + 1)));
            exercise.teach(&graph.network, rng)
        })
    }

    fn model(&self) -> Box<dyn Model + '_> {
        Box::new(&self.graph)
    }

    fn dev_size(&self) -> Option<usize> {
        self.dev_size
    }
}
