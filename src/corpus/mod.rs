//! Articles in: one file a format, and cleansing.

pub mod cleanse;
mod csv;
mod delimited;
mod fields;
pub mod fnc;
mod jsonl;
mod label;
pub mod npy;
mod reader;
mod source;

pub use fields::excerpt;
pub use label::{Fault, Label};
pub use reader::{Reader, Source};
pub use source::{is_authors_csv, open_text};

use crate::text;

/// The most bytes of text in one record.
const MAX_RECORD_BYTES: usize = 8 << 20;

/// A headline and the paragraphs of its body.
#[derive(Clone, Debug, PartialEq)]
pub struct Article {
    pub(crate) headline: String,
    pub(crate) paragraphs: Vec<String>,
}

impl Article {
    /// Splits `body` at `<p>` or blank lines where it has them, else at newlines.
    pub fn new(headline: &str, body: &str) -> Self {
        Self { headline: text::tidy(headline), paragraphs: text::paragraphs(body) }
    }

    /// The body's paragraphs, in the order of [`Score::paragraph_scores`](crate::Score::paragraph_scores).
    pub fn paragraphs(&self) -> &[String] {
        &self.paragraphs
    }
}

/// An article as a file gave it.
#[derive(Debug)]
pub struct Record {
    /// JSON, so that a number stays the number that it was. With no id in the file, `FILE:LINE`.
    pub id: Box<serde_json::value::RawValue>,
    /// Untidied, for output.
    pub headline: String,
    pub article: Article,
    pub category: Option<String>,
    /// Always there if the source is labelled.
    pub label: Option<Label>,
}

/// What a format finds at one place in a file.
struct Row {
    line: u64,
    /// Or why the record is bad.
    values: Result<fields::Values, String>,
}

/// The rows of one file. An error here means that no more of the file can be read.
type Rows = Box<dyn Iterator<Item = anyhow::Result<Row>>>;

fn not_utf8() -> String {
    "the text is not valid UTF-8: save the file as UTF-8".into()
}

fn too_long() -> String {
    format!("the record is longer than the limit of {} MiB", MAX_RECORD_BYTES >> 20)
}
