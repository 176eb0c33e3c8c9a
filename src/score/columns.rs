//! The columns of the output. Every format writes from this one list.

use serde_json::Value;
use serde_json::value::RawValue;

use super::record::ScoredRecord;
use crate::run::Detector;

/// The type of a column in Parquet and in Python's frames. CSV holds a list as JSON.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Text,
    Number,
    Boolean,
    Numbers,
    /// A list of `Evidence`.
    Quotes,
}

/// The fields of `Prediction` that come between the headline and the kept fields. This list is closed, since scripts
/// count columns.
const BEFORE_KEPT: [(&str, Kind); 4] = [
    ("score", Kind::Number),
    ("flagged", Kind::Boolean),
    ("headline_score", Kind::Number),
    ("paragraph_scores", Kind::Numbers),
];

/// The fields of `Prediction` that follow the kept fields. A new one goes at the end.
const AFTER_KEPT: &[(&str, Kind)] =
    &[("fault", Kind::Text), ("evidence", Kind::Quotes), (CLAIM_SCORE, Kind::Number), (STANCE, Kind::Text)];

/// The one column that only `--claims` adds.
const CLAIM_SCORE: &str = "claim_score";
/// The one column that only the stance model adds.
const STANCE: &str = "stance";

#[derive(Clone, Copy)]
enum Source {
    Id,
    Headline,
    Prediction,
    Kept(usize),
}

pub struct Column {
    pub name: String,
    pub kind: Kind,
    source: Source,
}

/// Whether `--keep` must refuse this name.
pub fn is_reserved(name: &str) -> bool {
    BEFORE_KEPT.iter().any(|(own, _)| own.eq_ignore_ascii_case(name))
}

/// A kept field wins over a later column of the same name, so that a new column breaks no command.
pub fn columns(kept: &[String], detector: &Detector) -> Vec<Column> {
    let column = |name: &str, kind, source| Column { name: name.into(), kind, source };
    let predicted = |&(name, kind): &(&str, Kind)| column(name, kind, Source::Prediction);
    let is_free = |(name, _): &&(&str, Kind)| !kept.iter().any(|kept| kept.eq_ignore_ascii_case(name));
    let is_given = |(name, _): &&(&str, Kind)| match *name {
        CLAIM_SCORE => detector.checks_claims(),
        STANCE => detector.gives_stances(),
        _ => true,
    };
    [column("id", Kind::Text, Source::Id), column("headline", Kind::Text, Source::Headline)]
        .into_iter()
        .chain(BEFORE_KEPT.iter().map(predicted))
        .chain(kept.iter().enumerate().map(|(at, name)| column(name, Kind::Text, Source::Kept(at))))
        .chain(AFTER_KEPT.iter().filter(is_free).filter(is_given).map(predicted))
        .collect()
}

/// A record's value in one column.
pub enum Cell<'a> {
    /// A field that this model does not give.
    Absent,
    /// An input field, as the JSON that it came as, so that a long number is not rounded.
    Input(&'a RawValue),
    Value(Value),
}

pub fn cells<'a>(record: &'a ScoredRecord, columns: &[Column]) -> serde_json::Result<Vec<Cell<'a>>> {
    let mut prediction = serde_json::to_value(&record.prediction)?;
    let cell = |column: &Column| match column.source {
        Source::Id => Cell::Input(&record.id),
        Source::Headline => Cell::Value(record.headline.as_str().into()),
        Source::Prediction => prediction.get_mut(&column.name).map_or(Cell::Absent, |value| Cell::Value(value.take())),
        Source::Kept(at) => record.kept[at].as_deref().map_or(Cell::Value(Value::Null), Cell::Input),
    };
    Ok(columns.iter().map(cell).collect())
}
