//! Scores records row for row, for a caller that holds them in memory.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::columns::columns;
use super::record::ScoredRecord;
use super::{Format, quotes};
use crate::corpus::Record;
use crate::model::Scorer;
use crate::run::Detector;

/// The name of each column, and that of its `Kind`.
pub fn column_kinds(detector: &Detector, kept: &[String]) -> Vec<(String, String)> {
    let columns = columns(kept, detector);
    columns.into_iter().map(|column| (column.name, format!("{:?}", column.kind))).collect()
}

/// A bad record keeps its place and its cause.
pub fn score_rows(
    detector: &Detector,
    records: Vec<Result<Record, String>>,
) -> Result<Vec<Result<ScoredRecord, String>>> {
    let articles = Vec::from_iter(records.iter().flatten().map(|record| record.article.borrowed()));
    let mut predictions = detector.predict(&articles)?.into_iter();
    let mut scored = |Record { id, headline, body, kept, .. }| {
        let mut prediction = predictions.next().expect("a prediction for each article");
        quotes::restore(&mut prediction.evidence, &body);
        ScoredRecord { id, headline, prediction, kept }
    };
    Ok(records.into_iter().map(|record| record.map(&mut scored)).collect())
}

/// The line that `incong score` writes, with its line feed.
pub fn json_line(detector: &Detector, record: &ScoredRecord, kept: &[String]) -> Result<Vec<u8>> {
    let mut line = Vec::new();
    Format::Jsonl.write(record, &columns(kept, detector), &mut line).map(|()| line)
}

/// For a good record, the line that `incong score` writes. For a bad one, its cause as `error`.
pub fn json_lines(detector: &Detector, records: Vec<Result<Record, String>>, kept: &[String]) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for row in score_rows(detector, records)? {
        match row {
            Ok(record) => lines.extend(json_line(detector, &record, kept)?),
            Err(cause) => writeln!(lines, "{}", json!({"error": cause}))?,
        }
    }
    Ok(lines)
}
