//! One trained model, behind the cleansing that its training data had.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{Best, Calibration, Run, Score, tensors};
use crate::config::Config;
use crate::corpus::Article;
use crate::corpus::cleanse::{Cleanser, Cleansing};
use crate::dataset::Story;
use crate::encoder::transformer::Transformer;
use crate::features::Stored;
use crate::model::graph::Graph;
use crate::model::shallow::Shallow;
use crate::model::{Architecture, Design, Matcher, Model, Neural, Verdict};
use crate::nn::{Backend, Builder};
use crate::text::Tokenizer;

pub struct Single {
    cleanser: Cleanser,
    model: Held,
    calibration: Option<Calibration>,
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
        let builder = Builder::stored(backend, &weights);
        let model = if design.is_shallow() {
            backend.say_unused_by(&design.name());
            Held::Matcher(design, Box::new(Shallow::new(design.model, &config, tokenizer, &weights)?))
        } else if design.model == Architecture::Graph {
            Held::Graph(Graph::new(&config, tokenizer, &weights, builder, transformer)?.into())
        } else {
            Held::Matcher(design, Box::new(Neural::new(design.model, &config, tokenizer, builder)?))
        };
        Ok((Self { cleanser: Cleanser::new(cleansing)?, model, calibration: best.calibration }, best))
    }

    pub fn score(&self, articles: &[Article]) -> Vec<Score> {
        let cleanser = &self.cleanser;
        let kept: Vec<_> = articles.par_iter().map(|article| kept_paragraphs(cleanser, article)).collect();
        let stories = articles.iter().zip(&kept).map(|(article, kept)| {
            let paragraphs = Vec::from_iter(kept.iter().map(|&place| article.paragraphs[place].as_str()));
            Story { headline: &article.headline, paragraphs: if kept.is_empty() { vec![""] } else { paragraphs } }
        });
        let stories = Vec::from_iter(stories);
        let verdicts = match &self.model {
            Held::Matcher(design, matcher) => design.wrap(&**matcher).judge_in_batches(&stories),
            Held::Graph(graph) => graph.judge_in_batches(&stories),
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
        articles.iter().zip(kept).zip(verdicts).map(score).collect()
    }
}

/// A body that is all furniture is scored as it stands.
fn kept_paragraphs(cleanser: &Cleanser, article: &Article) -> Vec<usize> {
    let rules = cleanser.judge(article);
    let all_furniture = rules.iter().all(Option::is_some);
    (0..rules.len()).filter(|&place| all_furniture || rules[place].is_none()).collect()
}
