//! The measures of FNC-1's four stances: the challenge's weighted score, macro-F1 and the confusion matrix.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use serde::Serialize;

use super::bootstrap::{RESAMPLES, interval};
use crate::corpus::{Label, Stance};
use crate::model::Prediction;
use crate::system::random::rng;

/// Counts of pairs, with a row for each true stance and a column for each predicted one.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Confusion(pub [[usize; 4]; 4]);

/// From the true and the predicted stance of each pair.
impl FromIterator<(Stance, Stance)> for Confusion {
    fn from_iter<I: IntoIterator<Item = (Stance, Stance)>>(pairs: I) -> Self {
        let mut counts = Self::default();
        pairs.into_iter().for_each(|(truth, predicted)| counts.0[truth as usize][predicted as usize] += 1);
        counts
    }
}

/// What the challenge's scorer gives for one pair.
fn points(truth: Stance, predicted: Stance) -> f64 {
    match [truth, predicted].map(|stance| stance == Stance::Unrelated) {
        [true, true] => 0.25,
        [false, false] if truth == predicted => 1.0,
        [false, false] => 0.25,
        _ => 0.0,
    }
}

/// It is 0 where there is nothing to divide by, as in scikit-learn.
fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Confusion {
    /// The sum over all pairs of `value`, which is given the true and the predicted stance.
    fn sum(&self, value: fn(Stance, Stance) -> f64) -> f64 {
        let cells = Stance::ALL.into_iter().flat_map(|truth| Stance::ALL.map(|predicted| (truth, predicted)));
        cells
            .map(|(truth, predicted)| self.0[truth as usize][predicted as usize] as f64 * value(truth, predicted))
            .sum()
    }

    fn most_points(&self) -> f64 {
        self.sum(|truth, _| points(truth, truth))
    }

    /// The points as a percentage of the most that can be had.
    pub fn weighted_score(&self) -> f64 {
        100.0 * self.sum(points) / self.most_points()
    }

    pub fn macro_f1(&self) -> f64 {
        Stance::ALL.map(|stance| self.of(stance).f1).iter().sum::<f64>() / 4.0
    }

    fn of(&self, stance: Stance) -> ClassFigures {
        let at = stance as usize;
        let (right, examples, predicted) =
            (self.0[at][at], self.0[at].iter().sum(), self.0.iter().map(|row| row[at]).sum());
        let (precision, recall) = (ratio(right, predicted), ratio(right, examples));
        ClassFigures { stance, examples, precision, recall, f1: ratio(2 * right, examples + predicted) }
    }

    fn plus(mut self, other: &Self) -> Self {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(sum, count)| *sum += count);
        self
    }
}

#[derive(Serialize)]
pub struct ClassFigures {
    pub stance: Stance,
    pub examples: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

#[derive(Serialize)]
pub struct StanceFigures {
    pub weighted_score: f64,
    /// The intervals resample bodies, since the pairs of one body are far from independent.
    pub weighted_score_interval: Option<[f64; 2]>,
    /// What the challenge's scorer prints as TEST and as MAX.
    pub points: f64,
    pub most_points: f64,
    pub macro_f1: f64,
    pub macro_f1_interval: Option<[f64; 2]>,
    pub accuracy: f64,
    pub by_stance: [ClassFigures; 4],
    pub confusion: Confusion,
}

impl StanceFigures {
    /// None unless every pair has a true and a predicted stance.
    pub fn new(labels: &[Label], predictions: &[Prediction]) -> Option<Self> {
        let mut bodies = BTreeMap::<&str, Vec<_>>::new();
        for (label, prediction) in labels.iter().zip(predictions) {
            let row = label.claim.fnc.as_ref()?;
            bodies.entry(&row.body_id).or_default().push((row.stance, prediction.stance?));
        }
        let bodies = Vec::from_iter(bodies.into_values().map(Confusion::from_iter));
        let all = bodies.iter().copied().reduce(|sum, body| sum.plus(&body))?;
        let resample = |number| {
            let rng = &mut rng(0, "bootstrap", number);
            bodies.iter().filter_map(|_| bodies.choose(rng)).fold(Confusion::default(), Confusion::plus)
        };
        let resamples = Vec::from_iter((0..RESAMPLES).map(resample));
        Some(Self {
            weighted_score: all.weighted_score(),
            weighted_score_interval: interval(resamples.iter().map(Confusion::weighted_score)),
            points: all.sum(points),
            most_points: all.most_points(),
            macro_f1: all.macro_f1(),
            macro_f1_interval: interval(resamples.iter().map(Confusion::macro_f1)),
            accuracy: all.sum(|truth, predicted| f64::from(truth == predicted)) / labels.len() as f64,
            by_stance: Stance::ALL.map(|stance| all.of(stance)),
            confusion: all,
        })
    }
}
