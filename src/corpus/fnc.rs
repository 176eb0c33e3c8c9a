//! The Fake News Challenge (FNC-1): a file of stances, joined on `Body ID` with the file of bodies beside it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::HashMap;

use super::delimited::{self, Head};
use super::fields::{excerpt, listed, position};
use super::row::{Raw, Row, Rows};
use super::values::Values;
use super::{Fields, Reading, Stance, StanceRow, not_utf8, open_text};
use crate::system::files::cannot_read;

/// Of a file of stances, and of a submission.
pub const COLUMNS: [&str; 3] = ["Headline", "Body ID", "Stance"];

/// The file `NAME.csv` in `folder`, plain or compressed.
pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    ["", ".zst", ".gz", ".xz"]
        .iter()
        .map(|ending| folder.join(format!("{name}.csv{ending}")))
        .find(|path| path.exists())
}

fn missing(names: &[String], wanted: &[&str]) -> Option<String> {
    let name = wanted.iter().find(|name| position(names, name).is_none())?;
    Some(format!("no {name} column; found {}", listed(names)))
}

/// The number of a row's first line, and either the text of the selected cells or the reason why the row is bad.
type Cells<const COUNT: usize> = (u64, Result<[String; COUNT], String>);

/// The first `needed` columns are required.
fn columns<const COUNT: usize>(
    head: Head,
    wanted: [&'static str; COUNT],
    needed: usize,
) -> Result<impl Iterator<Item = Result<Cells<COUNT>>>> {
    let header = head.header(|names| missing(names, &wanted[..needed]))?;
    let columns = wanted.map(|name| position(&header.names, name));
    let texts = move |record: csv::ByteRecord| {
        let mut texts = [const { String::new() }; COUNT];
        for (text, column) in texts.iter_mut().zip(columns) {
            *text = str::from_utf8(column.map_or(&[][..], |column| &record[column])).map_err(|_| not_utf8())?.into();
        }
        Ok(texts)
    };
    let rows = delimited::rows(head, header)?;
    Ok(rows.map(move |row| row.map(|(line, cells)| (line, cells.map_err(|bad| bad.0).and_then(texts)))))
}

pub(super) fn is_stances(path: &Path, head: &Head, fields: &Fields) -> bool {
    let named = path.file_name().is_some_and(|name| name.to_string_lossy().contains("stances"));
    named && !head.names_articles(fields)
}

/// A data frame may write the id 7 as 7.0.
pub fn key(id: &str) -> &str {
    id.trim().trim_end_matches(".0")
}

/// Returns the bodies by id, and a description of the first bad row, which may explain why a body is missing later.
fn bodies(path: &Path, reading: &Reading) -> Result<(HashMap<String, String>, String)> {
    let (mut bodies, mut first_bad) = (HashMap::default(), None);
    for row in columns(Head::read(open_text(path, reading.encoding)?)?, ["Body ID", "articleBody"], 2)? {
        match row? {
            (line, Ok([id, body])) => {
                let known = bodies.entry(key(&id).to_string()).or_insert_with(|| body.clone());
                ensure!(*known == body, "line {line}: an earlier body also has the Body ID {}", excerpt(&id));
            }
            (line, Err(cause)) => drop(first_bad.get_or_insert(format!(", whose line {line} is bad: {cause}"))),
        }
    }
    Ok((bodies, first_bad.unwrap_or_default()))
}

/// The name, without its endings, of the file of bodies that belongs to a file of stances.
fn bodies_name(stances: &Path) -> Option<String> {
    Some(format!("{}bodies", stances.file_name()?.to_string_lossy().split_once("stances")?.0))
}

/// The file of bodies that is read with this file, if it is one of stances.
pub fn bodies_beside(stances: &Path) -> Option<PathBuf> {
    find(stances.parent()?, &bodies_name(stances)?)
}

/// Reads a submission to the challenge. Returns `None` for a file that lacks its columns, or has `score_field` too.
pub fn submission(path: &Path, score_field: &str, reading: &Reading) -> Result<Option<Vec<StanceRow>>> {
    let head = Head::read(open_text(path, reading.encoding)?)?;
    if !head.header(|names| missing(names, &COLUMNS)).is_ok_and(|header| position(&header.names, score_field).is_none())
    {
        return Ok(None);
    }
    let row =
        |[headline, body_id, stance]: [String; 3]| Ok(StanceRow { headline, body_id, stance: Stance::parse(&stance)? });
    let rows = columns(head, COLUMNS, COLUMNS.len())?.map(|cells| {
        let (line, cells) = cells?;
        cells.and_then(row).map_err(|cause| anyhow!("line {line}: {cause}"))
    });
    rows.collect::<Result<_>>().map(Some)
}

pub(super) fn rows(path: &Path, head: Head, reading: &Reading) -> Result<Rows> {
    let labelled = reading.fields.labelled;
    let stances = columns(head, COLUMNS, 2 + usize::from(labelled))?;
    let name = bodies_name(path).unwrap_or_default();
    let file = bodies_beside(path).with_context(|| format!("its bodies should be beside it, in {name}.csv"))?;
    let (bodies, bad) = bodies(&file, reading).with_context(|| cannot_read(&file))?;
    let values = move |[headline, id, stance]: [String; 3]| {
        let absent = || format!("the Body ID {} is not in {}{bad}", excerpt(&id), file.display());
        let stance = Stance::parse(&stance);
        let stance = if labelled { Some(stance?) } else { stance.ok() };
        let label = stance.map_or("", |stance| if stance == Stance::Unrelated { "1" } else { "0" });
        let body = bodies.get(key(&id)).ok_or_else(absent)?.clone();
        let fnc = stance.map(|stance| Box::new(StanceRow { headline: headline.clone(), body_id: id, stance }));
        Ok(Values { headline, body, label: label.into(), fnc, ..Values::default() })
    };
    Ok(Box::new(stances.map(move |row| row.map(|(place, cells)| Row { place, raw: Raw::of(cells.and_then(&values)) }))))
}
