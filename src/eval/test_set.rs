//! The figures of a list of predictions, on articles whose labels are known.

use serde::Serialize;

use super::breakdown::{Breakdown, Case};
use super::claims::ClaimFigures;
use super::curves::Curves;
use super::paired::Paired;
use super::predictions::Predictions;
use super::size::warn_of_small_test;
use super::stances::StanceFigures;
use super::{Cases, Figures, Scored, Training};
use crate::model::{Architecture, ModelKind, Prediction};
use crate::nn::Precision;
use crate::system::progress::note;

#[derive(Serialize)]
pub struct Evaluation {
    pub run: String,
    /// These two, and `arithmetic`, are unknown for a file of predictions.
    pub model: Option<Architecture>,
    pub ip: Option<bool>,
    pub data: String,
    pub examples: usize,
    /// What it was scored in.
    pub arithmetic: Option<Precision>,
    #[serde(flatten)]
    pub figures: Figures,
    pub threshold: f64,
    /// By `headline_score`, where the model has it and the data has wrong headlines.
    pub headline_auroc: Option<f64>,
    #[serde(flatten)]
    pub claims: ClaimFigures,
    /// Where both the data and the predictions have FNC-1's stances.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stances: Option<StanceFigures>,
    pub controls: Controls,
    #[serde(flatten)]
    pub breakdown: Breakdown,
    #[serde(flatten)]
    pub curves: Curves,
    /// Against each earlier run that met the same articles.
    pub paired: Vec<Paired>,
    #[serde(skip)]
    pub training: Option<Training>,
}

impl Evaluation {
    pub fn kind(&self) -> Option<ModelKind> {
        Some(ModelKind { model: self.model?, ip: self.ip? })
    }
}

/// Scores that know nothing of how a headline fits its body.
#[derive(Serialize)]
pub struct Controls {
    pub length_in_words: Figures,
    pub length_in_paragraphs: Figures,
    pub shuffled_headlines: Option<Figures>,
}

/// Cases, with what is the same for every run that is measured on them.
pub struct TestSet {
    pub cases: Cases,
    /// Of each body.
    pub paragraphs: Vec<usize>,
    /// In words and in paragraphs.
    by_length: [Figures; 2],
}

impl TestSet {
    pub fn new(cases: Cases) -> Self {
        let lengths = cases.lengths();
        let by_length = [0, 1].map(|unit| cases.scored(lengths.iter().map(|length| length[unit] as f64)));
        let (sizes, data) = (by_length[0].class_sizes(), cases.path.display());
        if sizes.contains(&0) {
            note(format!("warning: {data}: every article has the same label, so there is no AUROC"));
        }
        warn_of_small_test(data, sizes);
        let paragraphs = lengths.iter().map(|length| length[1]).collect();
        Self { cases, paragraphs, by_length: by_length.map(|scored| Figures::new(&scored, None)) }
    }

    /// Leaves empty what only a model can say of itself, and the paired tests.
    pub fn measure(&self, run: String, Predictions { each, threshold }: &Predictions) -> Evaluation {
        let (labels, scored) = (&self.cases.labels, self.cases.scored(each.iter().map(|found| found.score)));
        let case = |at: usize| Case { label: &labels[at], paragraphs: self.paragraphs[at], score: &each[at] };
        // An implant leaves the headline right, and so is on neither side.
        let headlines = each.iter().zip(labels).filter(|(_, label)| !label.fault.is_implant());
        let headlines = headlines.filter_map(|(found, label)| Some((found.headline_score?, label.is_incongruent())));
        let [length_in_words, length_in_paragraphs] = self.by_length.clone();
        Evaluation {
            run,
            model: None,
            ip: None,
            data: self.cases.path.display().to_string(),
            examples: each.len(),
            arithmetic: None,
            figures: Figures::new(&scored, Some(*threshold)),
            threshold: *threshold,
            headline_auroc: Scored::from_iter(headlines).auroc(),
            claims: ClaimFigures::new(labels, each),
            stances: StanceFigures::new(labels, each),
            controls: Controls { length_in_words, length_in_paragraphs, shuffled_headlines: None },
            breakdown: Breakdown::new(&Vec::from_iter((0..each.len()).map(case)), *threshold),
            curves: Curves::new(&scored),
            paired: Vec::new(),
            training: None,
        }
    }

    /// Measures predictions that were made under shuffled headlines. Every headline is wrong there, and a model that
    /// sees this gives every article its highest score. Only its paragraphs' scores still show what it finds in a body.
    pub fn measure_shuffled(&self, each: &[Prediction], threshold: f64) -> Figures {
        let of_body = |found: &Prediction| {
            found.paragraph_scores.iter().flatten().flatten().copied().reduce(f64::max).unwrap_or(found.score)
        };
        Figures::new(&self.cases.scored(each.iter().map(of_body)), Some(threshold))
    }
}
