//! Writes and reads predicted stances in the format that the Fake News Challenge's scorer reads.

use std::collections::VecDeque;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::Cases;
use crate::corpus::{Stance, StanceRow, excerpt, fnc};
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
         a dataset that was built of one"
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
        writer.write_record(fnc::COLUMNS)?;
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

/// Joins a submission's rows, in any order, to the pairs of `cases`. A pair's score is 1 if it is called unrelated, else 0.
pub fn join(rows: &[StanceRow], cases: &Cases) -> Result<Vec<Prediction>> {
    fn pair(row: &StanceRow) -> [&str; 2] {
        [row.headline.trim(), fnc::key(&row.body_id)]
    }
    let shown =
        |[headline, id]: [&str; 2]| format!("the headline {} with the Body ID {}", excerpt(headline), excerpt(id));
    // The challenge's own data repeats some pairs.
    let (mut stances, data) = (HashMap::<_, VecDeque<_>>::default(), cases.path.display());
    rows.iter().for_each(|row| stances.entry(pair(row)).or_default().push_back(row.stance));
    let mut each = Vec::new();
    for row in cases.labels.iter().filter_map(|label| label.claim.fnc.as_deref()) {
        let Some(stance) = stances.get_mut(&pair(row)).and_then(VecDeque::pop_front) else {
            bail!("it has no row for {}, which {data} has", shown(pair(row)))
        };
        let flagged = stance == Stance::Unrelated;
        each.push(Prediction {
            score: u8::from(flagged).into(),
            flagged,
            stance: Some(stance),
            ..Prediction::default()
        });
    }
    // Others may have a row for a pair that was skipped here.
    let extra = rows.len() - each.len();
    ensure!(extra as u64 <= cases.skipped, "{extra} of its rows are repeated, or are not in {data}");
    Ok(each)
}
