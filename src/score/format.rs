//! Lines as JSON, as CSV, and as a table to read.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use comfy_table::{Table, presets};
use serde_json::value::RawValue;

use super::line::{Entry, Line, OWN_FIELDS, plain};
use crate::text::{inert, tidy};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Jsonl,
    Csv,
    Tsv,
    Parquet,
    Table,
}

impl Format {
    pub fn named(path: &Path) -> Result<Self> {
        Ok(match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "parquet" => Self::Parquet,
            ending @ ("gz" | "zst" | "xz" | "zip" | "xlsx" | "html" | "db" | "sqlite") => {
                bail!("--out {}: scores are written as .jsonl, .csv, .tsv or .parquet, not .{ending}", path.display())
            }
            _ => Self::Jsonl,
        })
    }

    pub fn header(self, kept: &[String], is_file: bool) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Self::Csv | Self::Tsv = self {
            // Without the mark, Excel reads a file in the system's legacy encoding.
            bytes.extend(if is_file { "\u{feff}" } else { "" }.as_bytes());
            self.row(OWN_FIELDS.into_iter().chain(kept.iter().map(String::as_str)).map(inert), &mut bytes)?;
        }
        Ok(bytes)
    }

    /// Quotes all text, so that a spreadsheet that splits at semicolons finds no formula inside a cell.
    fn row(self, cells: impl Iterator<Item = String>, out: &mut Vec<u8>) -> Result<()> {
        let mut writer = csv::WriterBuilder::new();
        writer.delimiter(if self == Self::Tsv { b'\t' } else { b',' }).quote_style(csv::QuoteStyle::NonNumeric);
        Ok(writer.from_writer(out).write_record(cells)?)
    }

    /// For Parquet, the JSON that is converted at the end.
    pub fn write(self, line: &Line, kept: &[String], out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Csv | Self::Tsv => return self.row(cells(line)?, out),
            Self::Jsonl if !kept.is_empty() => {
                serde_json::to_writer(&mut *out, &Line { kept: Vec::new(), ..line.clone() })?;
                out.pop();
                for (name, value) in kept.iter().zip(&line.kept) {
                    write!(
                        out,
                        ",{}:{}",
                        serde_json::to_string(name)?,
                        value.as_deref().map_or("null", RawValue::get)
                    )?;
                }
                out.push(b'}');
            }
            _ => serde_json::to_writer(&mut *out, line)?,
        }
        Ok(writeln!(out)?)
    }

    pub fn ranking(self, entries: &[Entry], kept: &[String]) -> Result<Vec<u8>> {
        if self == Self::Table {
            return Ok(table(entries, kept).into());
        }
        let mut bytes = Vec::new();
        entries.iter().try_for_each(|entry| self.write(&entry.line, kept, &mut bytes)).map(|()| bytes)
    }
}

fn cells(line: &Line) -> Result<impl Iterator<Item = String>> {
    let cell = |value: &RawValue| if value.get().starts_with('"') { inert(&plain(value)) } else { plain(value) };
    let own = [
        cell(&line.id),
        inert(&line.headline),
        line.score.to_string(),
        line.flagged.to_string(),
        line.headline_score.map(|score| score.to_string()).unwrap_or_default(),
        line.paragraph_scores.as_ref().map(serde_json::to_string).transpose()?.unwrap_or_default(),
    ];
    Ok(own.into_iter().chain(line.kept.iter().map(move |value| value.as_deref().map(cell).unwrap_or_default())))
}

/// On one line, with nothing that a terminal would obey. A wide character counts twice.
fn clipped(text: &str, width: usize) -> String {
    let (text, mut used) = (tidy(&text.replace(char::is_control, " ")), 0);
    let is_over = |&(_, c): &(usize, char)| {
        used += if c >= '\u{2e80}' { 2 } else { 1 };
        used >= width
    };
    let end = text.char_indices().find(is_over);
    end.map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

fn table(entries: &[Entry], kept: &[String]) -> String {
    const WIDTH: usize = 64;
    let row = |(Entry { line, paragraphs, .. }, rank): (&Entry, usize)| {
        let scores = line.paragraph_scores.iter().flatten().enumerate().filter_map(|(at, score)| Some((at, (*score)?)));
        let why = match scores.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((_, score)) if line.headline_score > Some(score.max(0.5)) => "\n  the headline does not fit".into(),
            Some((at, 0.5..)) => format!("\n  {}", clipped(&format!("¶{} {}", at + 1, paragraphs[at]), WIDTH - 2)),
            _ => String::new(),
        };
        let values = kept.iter().zip(&line.kept).filter_map(|(name, value)| Some((name.as_str(), value.as_deref()?)));
        let values = [("id", &*line.id)].into_iter().chain(values);
        let values = values.map(|(name, value)| format!("\n  {}", clipped(&format!("{name}: {}", plain(value)), 200)));
        let article = format!("{}{why}{}", clipped(&line.headline, WIDTH), String::from_iter(values));
        [rank.to_string(), format!("{:.3}{}", line.score, if line.flagged { "*" } else { "" }), article]
    };
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(["#", "Score", "Article (* is flagged)"]);
    table.add_rows(entries.iter().zip(1..).map(row)).trim_fmt() + "\n"
}
