//! How training ended, and how runs measure.

use std::path::{Path, PathBuf};

use super::{analyses, paired, seeds, stances, table};
use crate::eval::Evaluation;
use crate::model::{Architecture, ModelKind};
use crate::run::ensemble::EnsembleWeights;
use crate::train::Outcome;

pub fn trained(kind: ModelKind, run: &Path, outcome: &Outcome) -> String {
    let Outcome { steps, tokens, seconds, best, .. } = outcome;
    let (run, speed) = (run.display(), *tokens as f64 / seconds);
    let Some(auroc) = best.dev_auroc else {
        let option = if kind.model == Architecture::Claim { "--claims-model" } else { "--run" };
        let trained = if *steps > 0 {
            format!("Trained for {steps} steps at {speed:.0} tokens a second.\n")
        } else {
            String::new()
        };
        return format!(
            "{trained}{run} holds the adapted model, with the thresholds that it had: score with {option} {run}"
        );
    };
    if kind.is_shallow() {
        return format!("{run} holds the best candidate of {steps}: AUROC {auroc:.4} on dev.");
    }
    let early = if outcome.stopped_early { ", and stopped early as dev no longer gained" } else { "" };
    format!(
        "Trained for {steps} steps at {speed:.0} tokens a second{early}.\n\
         {run} holds the weights of step {}: {} on dev.",
        best.step,
        best.describe()
    )
}

pub fn ensemble(run: &Path, weights: &EnsembleWeights, aurocs: &[f64]) -> String {
    let members = weights.members.iter().zip(&weights.logistic.weights).zip(aurocs);
    let rows = members
        .map(|((run, weight), auroc)| vec![run.display().to_string(), format!("{weight:.3}"), format!("{auroc:.4}")]);
    let (table, auroc) = (table(&["Run", "Weight", "AUROC"], 1, rows), weights.best.dev_auroc.unwrap_or(f64::NAN));
    let chosen =
        |file: &PathBuf| format!("{}, which chose its weights and threshold: test it on others", file.display());
    let data = weights.file.as_ref().map_or("dev".into(), chosen);
    format!("{table}\n\n{} holds their ensemble: AUROC {auroc:.4} on {data}.", run.display())
}

pub fn compare(evaluations: &[Evaluation]) -> String {
    let [runs, seeds, by_kind, controls] =
        [analyses::runs, seeds::sheet, analyses::by_kind, analyses::controls].map(|sheet| sheet(evaluations));
    let [paired, _] = paired::sheets(evaluations);
    let [stances, confusion] = stances::sheets(evaluations);
    let sheets = [runs, stances, confusion, seeds, paired, by_kind, controls];
    let filled = sheets.iter().filter(|sheet| !sheet.rows.is_empty());
    Vec::from_iter(filled.map(|sheet| format!("{}\n\n{}", sheet.table(|text| text.into()), sheet.note))).join("\n\n")
}
