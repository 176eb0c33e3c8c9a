//! Reads a file of predictions: an id and a score for each article, in any format that has named fields.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::fields::{excerpt, locate};
use super::inputs::{Event, Located, events};
use super::label::says_incongruent;
use super::row::Raw;
use super::values::{Cell, whole};
use super::{Fields, Reading, Shard, Source, json, not_utf8};
use crate::system::interrupt;

/// A record whose fields are read by name. A field that is absent, empty or null is `None`.
pub struct ScoreRecord<'a> {
    keys: &'a [String],
    cells: &'a [Cell],
}

/// The form in which ids are compared, from an id as JSON. The number 7 and the texts `7` and `7.0` are one id.
pub fn id_key(json: &str) -> String {
    whole(serde_json::from_str::<String>(json).as_deref().unwrap_or(json).trim()).into()
}

impl ScoreRecord<'_> {
    fn text(&self, name: &str) -> Result<Option<String>, String> {
        let found = locate(self.keys, name).filter(|(_, path)| path.is_empty());
        let Some(cell) = found.and_then(|(at, _)| self.cells.get(at)).filter(|cell| !cell.is_empty()) else {
            return Ok(None);
        };
        let text = str::from_utf8(cell.bytes()).map_err(|_| not_utf8())?;
        let unquoted = serde_json::from_str(text).ok().filter(|_| matches!(cell, Cell::Json(_)));
        Ok(Some(unquoted.unwrap_or_else(|| text.into())))
    }

    fn parsed<T>(&self, name: &str, kind: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        let parse =
            |text: String| parse(text.trim()).ok_or_else(|| format!("{name} is {}, not {kind}", excerpt(&text)));
        self.text(name)?.map(parse).transpose()
    }

    /// As [`id_key`] gives it.
    pub fn id(&self) -> Result<String, String> {
        Ok(id_key(&Value::from(self.text("id")?.ok_or("the id is empty")?).to_string()))
    }

    /// It may have a decimal comma.
    pub fn number(&self, name: &str) -> Result<Option<f64>, String> {
        self.parsed(name, "a number", |text| text.replace(',', ".").parse().ok().filter(|&x| f64::is_finite(x)))
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, String> {
        self.parsed(name, "true or false", |text| says_incongruent(text).ok())
    }

    pub fn stance(&self) -> Result<Option<super::Stance>, String> {
        self.text("stance")?.map(|text| super::Stance::parse(&text)).transpose()
    }

    /// `kind` describes `T` in the error.
    pub fn json<T: DeserializeOwned>(&self, name: &str, kind: &str) -> Result<Option<T>, String> {
        self.parsed(name, kind, |text| serde_json::from_str(text).ok())
    }
}

/// Gives `take` each record. `names` are the fields that it reads besides the id, and every record must have the first.
/// A bad record is an error, since its article would have no score.
pub fn read(
    path: &Path,
    reading: &Reading,
    names: &[&str],
    mut take: impl FnMut(ScoreRecord) -> Result<(), String>,
) -> Result<()> {
    let kept = names.iter().map(|name| name.to_string()).collect();
    let fields = Fields { scores_only: true, kept, ..Fields::default() };
    let reading = Reading { fields: fields.clone(), encoding: reading.encoding, ..Reading::default() };
    let mut take_cells = |keys: &[String], cells: &[Cell]| {
        fields.missing(keys, "field").map_or_else(|| take(ScoreRecord { keys, cells }), Err)
    };
    for event in events(Source { paths: vec![path.into()], reading }, Rc::new(|| Some(Shard::WHOLE))) {
        interrupt::check()?;
        let Event::Row(Located { file, unit, row, .. }) = event? else { continue };
        let taken = match &row.raw {
            Raw::Json(bytes) => json::object(bytes).and_then(|(keys, cells)| take_cells(&keys, &cells)),
            Raw::Cells(keys, cells) => take_cells(keys, cells),
            Raw::Bad(cause, _) => Err(cause.clone()),
            _ => Err("it is an article, not an id with a score".into()),
        };
        taken.map_err(|cause| anyhow!("{file}: {unit} {}: {cause}", row.place))?;
    }
    Ok(())
}
