//! CSV and TSV with a header, as spreadsheets save them: any usual delimiter, title lines, empty rows.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, bail};
use csv::{ByteRecord, ReaderBuilder};
use regex::bytes::Regex;

use super::fields::{Field, Values, text_id};
use super::{MAX_RECORD_BYTES, Row, Rows, not_utf8, too_long};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header is looked for in this many bytes.
const HEAD_BYTES: u64 = 1 << 16;

/// Keeps the bytes of the record being read. The parser accepts any quoting and any length, so that a
/// stray quote would silently swallow the rows after it; with these bytes, both can be checked.
struct Tap {
    text: Box<dyn Read>,
    unread: VecDeque<u8>,
}

impl Read for Tap {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.len() > MAX_RECORD_BYTES {
            return Err(io::Error::other(format!("{}: is a closing quote missing?", too_long())));
        }
        let count = self.text.read(buffer)?;
        self.unread.extend(&buffer[..count]);
        Ok(count)
    }
}

fn parser<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

struct Header {
    delimiter: u8,
    names: Vec<String>,
    /// The bytes up to its end.
    end: u64,
}

/// The first row, under any delimiter, that names the fields; else what is missing from the likeliest one.
fn find_header(head: &[u8], labelled: bool) -> Result<Header> {
    let mut rows = Vec::new();
    for delimiter in DELIMITERS {
        let (mut parser, mut record) = (parser(head, delimiter), ByteRecord::new());
        while parser.read_byte_record(&mut record)? {
            let names = record.iter().map(|name| String::from_utf8_lossy(name).into()).collect();
            rows.push(Header { delimiter, names, end: parser.position().byte() });
        }
    }
    let known = |row: &Header| Field::ALL.iter().filter(|field| field.find(&row.names).is_some()).count();
    let missing = |row: &Header| Field::missing(&row.names, labelled, "column");
    let best = rows.into_iter().min_by_key(|row| (missing(row).is_some(), known(row) == 0, row.end, !row.names.len()));
    let best = best.context("it is empty")?;
    match missing(&best) {
        None => Ok(best),
        Some(_) if best.names.iter().any(|name| name.contains(['\u{fffd}', '\0'])) => bail!(not_utf8()),
        Some(cause) => bail!("line {}: {cause}", Lines::default().pass(head[..best.end as usize].trim_ascii_end())),
    }
}

/// Counts lines that end in LF, CR or both.
#[derive(Default)]
struct Lines {
    ended: u64,
    last: u8,
}

impl Lines {
    /// The number of the line that `bytes` lead to.
    fn pass(&mut self, bytes: &[u8]) -> u64 {
        for &byte in bytes {
            self.ended += u64::from(byte == b'\r' || (byte == b'\n' && self.last != b'\r'));
            self.last = byte;
        }
        self.ended + 1
    }
}

pub fn rows(mut text: Box<dyn BufRead>, labelled: bool) -> Result<Rows> {
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let header = find_header(&head, labelled)?;
    let columns = Field::ALL.map(|field| field.find(&header.names));
    let cell = format!(r#"(?:"(?:[^"]|"")*" *|(?:[^"\x{0:02x}][^\x{0:02x}]*)?)"#, header.delimiter);
    let well_quoted = Regex::new(&format!(r"(?-u)\A{cell}(?:\x{:02x}{cell})*\z", header.delimiter))?;

    let tap = Tap { text: Box::new(io::Cursor::new(head).chain(text)), unread: Default::default() };
    let (mut parser, mut record) = (parser(tap, header.delimiter), ByteRecord::new());
    let (mut lines, mut unquoted) = (Lines::default(), VecDeque::new());
    let mut next = move || -> Result<Option<Row>> {
        loop {
            if let Some((line, record)) = unquoted.pop_front() {
                return Ok(Some(Row { line, values: values(&record, &header.names, columns) }));
            }
            let start = parser.position().byte();
            let more = parser.read_byte_record(&mut record);
            if !more.with_context(|| format!("line {}", lines.ended + 1))? {
                return Ok(None);
            }
            let end = parser.position().byte();
            let raw: Vec<u8> = parser.get_mut().unread.drain(..(end - start) as usize).collect();
            let is_text = |byte: &u8| !b"\r\n".contains(byte);
            let from = raw.iter().position(is_text).unwrap_or(0);
            let to = raw.iter().rposition(is_text).map_or(from, |last| last + 1);
            let [line, last, _] = [&raw[..from], &raw[from..to], &raw[to..]].map(|part| lines.pass(part));
            let repeats_header = || record.iter().eq(header.names.iter().map(String::as_bytes));
            if end <= header.end || record.as_slice().trim_ascii().is_empty() || repeats_header() {
                continue;
            }
            let values = if well_quoted.is_match(&raw[from..to]) {
                values(&record, &header.names, columns)
            } else if let Some(rows) = plain_tsv(&raw[from..to], &header) {
                unquoted.extend((line..).zip(rows));
                continue;
            } else {
                Err(format!("a quote is not closed or not doubled, in the record that ends on line {last}"))
            };
            return Ok(Some(Row { line, values }));
        }
    };
    Ok(Box::new(std::iter::from_fn(move || next().transpose())))
}

/// TSV is often written with no quoting, so that a quote is text. These lines are such rows if each has every cell.
fn plain_tsv(lines: &[u8], header: &Header) -> Option<Vec<ByteRecord>> {
    let row = |line: &[u8]| {
        let record = ByteRecord::from_iter(line.split(|&byte| byte == b'\t'));
        (header.delimiter == b'\t' && record.len() == header.names.len()).then_some(record)
    };
    lines.split(|&byte| byte == b'\n').map(row).collect()
}

fn values(record: &ByteRecord, names: &[String], columns: [Option<usize>; 5]) -> Result<Values, String> {
    let named = names.iter().rposition(|name| !name.trim().is_empty()).map_or(0, |last| last + 1);
    let spills = record.iter().skip(named).any(|cell| !cell.trim_ascii().is_empty());
    if spills || record.len() < named {
        return Err(format!("the row has {} columns, and the header has {named}", record.len()));
    }
    let [id, headline, body, category, label] = columns.map(|column| {
        str::from_utf8(column.map_or(&[][..], |column| &record[column])).map(String::from).map_err(|_| not_utf8())
    });
    let id = Some(id?).filter(|id| !id.trim().is_empty()).map(|id| text_id(id.trim()));
    Ok(Values { id, headline: headline?, body: body?, category: category?, label: label? })
}
