//! The tables of FNC-1's four stances.

use super::analyses::names;
use super::sheet::{Cell, Sheet};
use crate::corpus::Stance;
use crate::eval::Evaluation;

/// The totals of each run that gives stances, and its confusion matrix.
pub fn sheets(all: &[Evaluation]) -> [Sheet; 2] {
    let (mut totals, mut classes) = (Vec::new(), Vec::new());
    for (run, figures) in all.iter().filter_map(|e| Some((Cell::text(&e.run), e.stances.as_ref()?))) {
        totals.push(vec![
            run.clone(),
            Cell::Estimate(Some(figures.weighted_score), figures.weighted_score_interval),
            Cell::Estimate(Some(figures.macro_f1), figures.macro_f1_interval),
            Cell::Figure(Some(figures.accuracy)),
        ]);
        for (class, counts) in figures.by_stance.iter().zip(figures.confusion.0) {
            let shares = [class.precision, class.recall, class.f1].map(|share| Cell::Figure(Some(share)));
            classes.push(
                [&[run.clone(), Cell::text(class.stance.to_string())], &counts.map(Cell::Count)[..], &shares].concat(),
            );
        }
    }
    let predicted = Vec::from(Stance::ALL.map(|stance| stance.to_string()));
    [
        Sheet {
            name: "stance_scores",
            title: "The four stances",
            note: "The weighted score is that of the Fake News Challenge, out of 100. In brackets: 95% bootstrap \
                   intervals over bodies.",
            header: names(["Run", "Weighted score", "Macro-F1", "Accuracy"]),
            rows: totals,
            ..Sheet::default()
        },
        Sheet {
            name: "confusion",
            title: "Confusion between stances",
            note: "Each row counts the pairs of one true stance by the stance that was predicted.",
            header: [names(["Run", "True stance"]), predicted, names(["Precision", "Recall", "F1"])].concat(),
            rows: classes,
            ..Sheet::default()
        },
    ]
}
