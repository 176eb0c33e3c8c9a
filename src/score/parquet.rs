//! Converts lines to Parquet, a row group at a time.

use std::io::{BufRead, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::Type;

use super::line::{Line, plain};

const SCHEMA: &str = "message scores {
    optional binary id (STRING);
    optional binary headline (STRING);
    optional double score;
    optional boolean flagged;
    optional double headline_score;
    optional group paragraph_scores (LIST) { repeated group list { optional double element; } }
}";
/// Of JSON, in a row group.
const GROUP_BYTES: usize = 4 << 20;

pub fn convert(lines: impl BufRead, kept: &[String], out: impl Write + Send) -> Result<()> {
    let mut columns = parse_message_type(SCHEMA)?.get_fields().to_vec();
    for name in kept {
        let column = Type::primitive_type_builder(name, Physical::BYTE_ARRAY).with_repetition(Repetition::OPTIONAL);
        columns.push(column.with_logical_type(Some(LogicalType::String)).build()?.into());
    }
    let schema = Type::group_type_builder("scores").with_fields(columns).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;
    let mut lines = lines.lines().peekable();
    while lines.peek().is_some() {
        let (mut group, mut bytes) = (Vec::new(), 0);
        while let Some(line) = lines.next_if(|_| bytes < GROUP_BYTES).transpose()? {
            bytes += line.len();
            group.push(serde_json::from_str(&line)?);
        }
        write_group(file.next_row_group()?, &group, kept.len())?;
    }
    Ok(file.close().map(drop)?)
}

type Group<'a, W> = SerializedRowGroupWriter<'a, W>;

fn write_group<W: Write + Send>(mut group: Group<W>, lines: &[Line], kept: usize) -> Result<()> {
    let text = |text: String| ByteArray::from(text.into_bytes());
    flat::<ByteArrayType, W>(&mut group, lines, |line| Some(text(plain(&line.id))))?;
    flat::<ByteArrayType, W>(&mut group, lines, |line| Some(text(line.headline.clone())))?;
    flat::<DoubleType, W>(&mut group, lines, |line| Some(line.score))?;
    flat::<BoolType, W>(&mut group, lines, |line| Some(line.flagged))?;
    flat::<DoubleType, W>(&mut group, lines, |line| line.headline_score)?;

    // Parquet's definition levels: 0 is no list, 2 a null in one, 3 a number. Repetition level 0 begins a row.
    let levels = lines.iter().flat_map(|line| match &line.paragraph_scores {
        Some(scores) => {
            Vec::from_iter(scores.iter().enumerate().map(|(at, s)| (2 + i16::from(s.is_some()), i16::from(at > 0))))
        }
        None => vec![(0, 0)],
    });
    let (defined, repeated): (Vec<_>, Vec<_>) = levels.unzip();
    let scores =
        Vec::from_iter(lines.iter().flat_map(|line| line.paragraph_scores.iter().flatten().flatten().copied()));
    column::<DoubleType, W>(&mut group, &scores, &defined, Some(&repeated))?;

    for at in 0..kept {
        flat::<ByteArrayType, W>(&mut group, lines, |line| line.kept[at].as_deref().map(plain).map(text))?;
    }
    Ok(group.close().map(drop)?)
}

fn flat<T: DataType, W: Write + Send>(
    group: &mut Group<W>,
    lines: &[Line],
    value: impl Fn(&Line) -> Option<T::T>,
) -> Result<()> {
    let values = Vec::from_iter(lines.iter().map(value));
    let defined = Vec::from_iter(values.iter().map(|value| i16::from(value.is_some())));
    column::<T, W>(group, &Vec::from_iter(values.into_iter().flatten()), &defined, None)
}

fn column<T: DataType, W: Write + Send>(
    group: &mut Group<W>,
    values: &[T::T],
    defined: &[i16],
    repeated: Option<&[i16]>,
) -> Result<()> {
    let mut column = group.next_column()?.context("the schema has no more columns")?;
    column.typed::<T>().write_batch(values, Some(defined), repeated)?;
    Ok(column.close()?)
}
