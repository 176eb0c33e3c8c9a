//! JSON Lines: one object a line.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use anyhow::{Context, Result};
use serde_json::value::RawValue;

use super::fields::{Field, Values, excerpt};
use super::{MAX_RECORD_BYTES, Row, Rows, not_utf8, too_long};

pub fn rows(mut text: Box<dyn BufRead>, labelled: bool) -> Rows {
    let (mut line, mut bytes) = (0, Vec::new());
    let mut next = move || -> Result<Option<Row>> {
        loop {
            line += 1;
            bytes.clear();
            let place = || format!("line {line}");
            let read = text.by_ref().take(MAX_RECORD_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
            if read.with_context(place)? == 0 {
                return Ok(None);
            } else if bytes.len() > MAX_RECORD_BYTES && !bytes.ends_with(b"\n") {
                text.skip_until(b'\n').with_context(place)?;
                return Ok(Some(Row { line, values: Err(too_long()) }));
            } else if !bytes.trim_ascii().is_empty() {
                return Ok(Some(Row { line, values: parse(&bytes, labelled) }));
            }
        }
    };
    Box::new(std::iter::from_fn(move || next().transpose()))
}

fn parse(line: &[u8], labelled: bool) -> Result<Values, String> {
    // Files joined with `cat` keep their byte-order marks.
    let line = str::from_utf8(line).map_err(|_| not_utf8())?.trim_start_matches('\u{feff}').trim_end();
    let object: BTreeMap<String, &RawValue> =
        serde_json::from_str(line).map_err(|error| format!("not a JSON object: {}", cause(&error)))?;
    if let Some(missing) = Field::missing(&Vec::from_iter(object.keys()), labelled, "field") {
        return Err(missing);
    }
    let (keys, values): (Vec<_>, Vec<_>) = object.into_iter().filter(|(_, value)| value.get() != "null").unzip();
    let value = |field: Field| field.find(&keys).map(|at| values[at]);
    let text = |field: Field| match value(field).map(RawValue::get) {
        None => Ok(String::new()),
        Some(json) if json.starts_with('"') => {
            serde_json::from_str(json).map_err(|error| format!("in the {}: {}", field.name(), cause(&error)))
        }
        Some(json) => Err(format!("the {} is not text: {}", field.name(), excerpt(json))),
    };
    let any = |field: Field| text(field).unwrap_or_else(|_| value(field).map_or("", RawValue::get).into());
    Ok(Values {
        id: value(Field::Id).filter(|id| id.get() != "\"\"").map(ToOwned::to_owned),
        headline: text(Field::Headline)?,
        body: text(Field::Body)?,
        category: any(Field::Category),
        label: any(Field::Label),
        kind: any(Field::Type),
        implanted: any(Field::Implanted),
        tokenised: None,
    })
}

/// serde's message, less a line number that would contradict ours.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string().replace("at line 1 column", "at column");
    if error.is_data() { "another kind of value".into() } else { message }
}
