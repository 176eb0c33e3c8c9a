//! One trained model, behind the cleansing that its training data had.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::doubts::{View, temper};
use super::{Best, Calibration, Run, Score};
use crate::config::Config;
use crate::corpus::Article;
use crate::corpus::cleanse::{Cleanser, Cleansing};
use crate::dataset::Story;
use crate::encoder::transformer::Transformer;
use crate::features::Stored;
use crate::model::graph::Graph;
use crate::model::shallow::Shallow;
use crate::model::{Architecture, Design, Matcher, Model, Neural, Verdict};
use crate::nn::{Backend, Builder, tensors};
use crate::system::progress::note;
use crate::text::Tokenizer;

pub struct Single {
    cleanser: Cleanser,
    model: Held,
    calibration: Option<Calibration>,
    tempers: bool,
}

enum Held {
    Matcher(Design, Box<dyn Matcher>),
    Graph(Box<Graph>),
}

/// What scoring needs of a run.
pub struct Parts {
    pub design: Design,
    pub config: Config,
    pub tokenizer: Tokenizer,
    pub cleansing: Cleansing,
    pub weights: (Best, Stored),
    pub transformer: Option<Transformer>,
}

impl Single {
    pub fn open(run: &Run, backend: Backend) -> Result<(Self, Best)> {
        let (config, tokenizer, design, path) = (run.config()?, run.tokenizer()?, run.about().design, run.weights()?);
        let (weights, cleansing, transformer) = (tensors::read(&path)?, run.cleansing()?, run.transformer(backend)?);
        Self::new(Parts { design, config, tokenizer, cleansing, weights, transformer }, backend)
            .with_context(|| format!("{} does not belong to this run", path.display()))
    }

    pub fn new(parts: Parts, backend: Backend) -> Result<(Self, Best)> {
        let Parts { design, config, tokenizer, cleansing, weights: (best, weights), transformer } = parts;
        let is_narrow = design.is_shallow() || design.model == Architecture::Graph;
        if is_narrow && transformer.is_none() && backend != backend.without_int8() {
            note(format!("{} has no weights that int8 would make faster, and scores as in f32", design.name()));
        }
        let builder = Builder::stored(if is_narrow { backend.without_int8() } else { backend }, &weights);
        let model = if design.is_shallow() {
            backend.say_unused_by(&design.name());
            Held::Matcher(design, Box::new(Shallow::new(design.model, &config, tokenizer, &weights)?))
        } else if design.model == Architecture::Graph {
            Held::Graph(Graph::new(&config, tokenizer, &weights, builder, transformer)?.into())
        } else {
            Held::Matcher(design, Box::new(Neural::new(design.model, &config, tokenizer, builder)?))
        };
        let tempers = design.model == Architecture::Graph && cleansing.sees_furniture();
        Ok((Self { cleanser: Cleanser::new(cleansing)?, model, calibration: best.calibration, tempers }, best))
    }

    pub fn score(&self, articles: &[Article], batch_bytes: usize) -> Vec<Score> {
        let cleanser = &self.cleanser;
        let rules: Vec<_> = articles.par_iter().map(|article| cleanser.judge(article)).collect();
        let views = Vec::from_iter(articles.iter().zip(&rules).map(|(article, rules)| {
            // A body that is all furniture is read as it stands.
            let all_furniture = rules.iter().all(Option::is_some);
            (article, rules.iter().map(|rule| all_furniture || rule.is_none()).collect())
        }));
        let mut scores = self.read(&views, batch_bytes);
        if self.tempers {
            temper(&views, &rules, &mut scores, |views| self.read(views, batch_bytes));
        }
        scores
    }

    fn read(&self, views: &[View], batch_bytes: usize) -> Vec<Score> {
        let places = |is_read: &[bool]| Vec::from_iter((0..is_read.len()).filter(|&place| is_read[place]));
        let kept = Vec::from_iter(views.iter().map(|(article, is_read)| (*article, places(is_read))));
        let stories = Vec::from_iter(kept.iter().map(|(article, kept)| {
            let paragraphs = Vec::from_iter(kept.iter().map(|&place| article.paragraphs[place].as_str()));
            Story { headline: &article.headline, paragraphs: if kept.is_empty() { vec![""] } else { paragraphs } }
        }));
        let verdicts = match &self.model {
            Held::Matcher(design, matcher) => design.wrap(&**matcher).judge_in_batches(&stories, batch_bytes),
            Held::Graph(graph) => graph.judge_in_batches(&stories, batch_bytes),
        };
        let score = |((article, kept), verdict): ((&Article, Vec<usize>), Verdict)| {
            let spread = |scores: Vec<f64>| {
                let mut all = vec![None; article.paragraphs.len()];
                kept.into_iter().zip(scores).for_each(|(place, score)| all[place] = Some(score));
                all
            };
            Score {
                score: self.calibration.map_or(verdict.score, |calibration| calibration.apply(verdict.score)),
                flagged: false,
                headline_score: verdict.headline,
                paragraph_scores: verdict.paragraphs.map(spread),
            }
        };
        kept.into_iter().zip(verdicts).map(score).collect()
    }
}
