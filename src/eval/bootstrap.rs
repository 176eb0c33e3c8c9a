//! Accuracy and AUROC with their 95% intervals, by the percentile bootstrap over articles.

use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::metrics::{Scored, auroc};
use crate::system::random::rng;

pub const RESAMPLES: u64 = 1000;

/// The middle 95% of a figure's values in the resamples.
pub fn interval(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some([*values.get(tail)?, values[values.len() - 1 - tail]])
}

#[derive(Clone, Serialize)]
pub struct Figures {
    /// None if the data has one class only.
    pub auroc: Option<f64>,
    pub auroc_interval: Option<[f64; 2]>,
    /// At a threshold that was chosen on dev; none where there is no such threshold.
    pub accuracy: Option<f64>,
    pub accuracy_interval: Option<[f64; 2]>,
    pub accuracy_at_half: Option<f64>,
    pub accuracy_at_half_interval: Option<[f64; 2]>,
}

impl Figures {
    pub fn new(scored: &Scored, threshold: Option<f64>) -> Self {
        let levels = scored.levels();
        let level = |score: f64| levels.partition_point(|level| level.0 < score);
        let articles = Vec::from_iter(scored.0.iter().map(|&(score, label)| (level(score), usize::from(label))));
        let resample = |number| {
            let (rng, mut counts) = (&mut rng(0, "bootstrap", number), vec![[0.0; 2]; levels.len()]);
            for (level, class) in (0..articles.len()).map(|_| articles[rng.random_range(0..articles.len())]) {
                counts[level][class] += 1.0;
            }
            let accuracy = |threshold| {
                let right = counts.iter().enumerate().map(|(at, counts)| counts[usize::from(at >= threshold)]);
                right.sum::<f64>() / articles.len() as f64
            };
            [
                auroc(counts.iter().copied()),
                threshold.map(|at| accuracy(level(at))),
                threshold.map(|_| accuracy(level(0.5))),
            ]
        };
        let resamples: Vec<_> = (0..RESAMPLES).into_par_iter().map(resample).collect();
        let [auroc_interval, accuracy_interval, accuracy_at_half_interval] =
            [0, 1, 2].map(|figure| interval(resamples.iter().filter_map(|figures| figures[figure])));
        let (accuracy, accuracy_at_half) = threshold.map(|at| (scored.accuracy(at), scored.accuracy(0.5))).unzip();
        Self {
            auroc: scored.auroc(),
            auroc_interval,
            accuracy,
            accuracy_interval,
            accuracy_at_half,
            accuracy_at_half_interval,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_intervals_are_as_wide_as_theory_says() {
        let rng = &mut rng(1, "test", 0);
        let scored = Scored::from_iter((0..4000).map(|at| (rng.random::<f64>(), at % 2 == 0)));
        let figures = Figures::new(&scored, Some(0.3));
        // The deviations of the Mann-Whitney statistic and of a share, with no signal.
        let deviations = [(4001.0 / (12.0 * 2e3 * 2e3_f64)).sqrt(), (0.25 / 4e3_f64).sqrt()];
        let found = [(figures.auroc, figures.auroc_interval), (figures.accuracy, figures.accuracy_interval)];
        for ((value, interval), deviation) in found.into_iter().zip(deviations) {
            let ([low, high], value) = (interval.unwrap(), value.unwrap());
            assert!(
                [value - low, high - value].iter().all(|half| (half / deviation - 1.96).abs() < 0.25),
                "{interval:?}"
            );
        }
    }
}
