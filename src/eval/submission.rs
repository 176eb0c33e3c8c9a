//! Writes predicted stances in the format that the Fake News Challenge's scorer reads.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Cases;
use crate::dataset::Dataset;
use crate::model::Prediction;
use crate::system::files::replace;
use crate::system::progress::note;
use crate::text::inert;

/// Refuses data that no submission can be written for.
pub fn check(cases: &Cases) -> Result<()> {
    let data = cases.path.display();
    ensure!(
        cases.has_stances(),
        "{data} holds no stances, so there is no --submission to write: name with --data a stances file of FNC-1, or \
         a dataset that this release built of one"
    );
    ensure!(cases.skipped == 0, "{data} has bad rows, and the challenge's scorer needs a stance for every row");
    if cases.fingerprint.is_some() && Dataset::open(&cases.path)?.records_skipped() > 0 {
        note(format!(
            "warning: {data} was built without some bad rows: the submission lacks any that were of this split"
        ));
    }
    Ok(())
}

pub fn write(path: &Path, cases: &Cases, predictions: &[Prediction]) -> Result<()> {
    let rows = || cases.labels.iter().filter_map(|label| label.claim.fnc.as_deref());
    replace(path, |file| {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(["Headline", "Body ID", "Stance"])?;
        for (row, prediction) in rows().zip(predictions) {
            let stance = prediction.stance.context("the run gives no stances")?;
            writer.write_record([&row.headline, &row.body_id, &stance.to_string()])?;
        }
        Ok(writer.flush()?)
    })?;
    let name = path.display();
    note(format!("wrote the submission: {name}"));
    if rows().flat_map(|row| [&row.headline, &row.body_id]).any(|text| inert(text) != *text) {
        note(format!(
            "warning: do not open {name} in a spreadsheet: the scorer needs its text unchanged, and some begins as a \
             formula does"
        ));
    }
    Ok(())
}
