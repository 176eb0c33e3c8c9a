//! How training ended, and how runs measure.

use std::path::Path;

use super::table;
use crate::eval::Evaluation;
use crate::train::Outcome;

pub fn trained(run: &Path, outcome: &Outcome) -> String {
    let Outcome { steps, tokens, seconds, best, .. } = outcome;
    let early = if outcome.stopped_early { ", and stopped early as dev no longer gained" } else { "" };
    format!(
        "Trained for {steps} steps at {:.0} tokens a second{early}.\n{} holds the weights of step {}: AUROC {:.4} on dev.",
        *tokens as f64 / seconds,
        run.display(),
        best.step,
        best.dev_auroc
    )
}

pub fn compare(evaluations: &[Evaluation]) -> String {
    let row = |e: &Evaluation| {
        let figures = [e.auroc, Some(e.accuracy), Some(e.threshold), Some(e.accuracy_at_half)];
        let figures = figures.map(|figure| figure.map_or("-".into(), |figure| format!("{figure:.4}")));
        [e.run.clone(), e.design.name(), e.data.clone(), e.examples.to_string()].into_iter().chain(figures).collect()
    };
    let columns = ["Run", "Model", "Data", "Articles", "AUROC", "Accuracy", "Dev threshold", "Accuracy at 0.5"];
    table(&columns, 3, evaluations.iter().map(row))
}
