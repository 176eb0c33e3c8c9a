//! Articles in: one file a format, and cleansing.

mod arc;
mod article;
pub mod cleanse;
pub mod crawler_faults;
mod csv;
mod date;
mod delimited;
pub mod dictionary;
mod feed;
mod feed_item;
mod fetch;
mod fields;
pub mod fnc;
mod format;
mod hive;
mod html;
mod inputs;
mod json;
mod label;
mod lines;
mod literal;
pub mod memory;
mod message;
mod nested;
pub mod npy;
pub mod para_test;
mod parquet;
mod path;
mod pipe;
mod reader;
mod rejects;
mod response;
mod row;
pub mod scores;
mod shard;
mod source;
mod sqlite;
mod sqlite_file;
mod stance;
mod stream;
mod values;
mod warc;
mod wet;
mod xlsx;

pub use article::Article;
pub use date::{DateOrder, day};
pub use fetch::{fetch, url_scheme};
pub use fields::{Field, Fields, excerpt};
pub use format::{has_labels, is_authors_csv, is_known};
pub use inputs::Unreadable;
pub use label::{ClaimLabel, Label, LabelType};
pub use lines::{Lines, is_blank};
pub use message::{Item, Message, MessageError};
pub use reader::{Position, Reader};
pub use rejects::Rejected;
use serde_json::value::RawValue;
pub use shard::Shard;
pub use source::{Reading, Source, name as source_name};
pub use stance::{Stance, StanceRow};
pub use stream::open_text;

/// The most bytes of text in one record.
pub const MAX_RECORD_BYTES: usize = 8 << 20;

/// An article as a file gave it.
#[derive(Debug)]
pub struct Record {
    /// JSON, so that a number stays the number that it was. With no id in the file, `FILE:ROW`.
    pub id: Box<RawValue>,
    pub has_id: bool,
    /// These two are as the file has them, for output, except that a headline loses its HTML tags.
    pub headline: String,
    pub body: String,
    pub article: Article,
    pub category: Option<String>,
    pub outlet: Option<String>,
    pub url: Option<String>,
    /// With [`Fields::dated`]: as the file has it.
    pub date: Option<String>,
    /// With [`Fields::headlines_only`]: the story that it tells, and else its date, as a count of days.
    pub cluster: Option<String>,
    pub day: Option<i32>,
    /// Always there if the source is labelled.
    pub label: Option<Label>,
    /// Why the record's label, if it has one, cannot be used.
    pub label_error: Option<String>,
    /// One for each of [`Fields::kept`].
    pub kept: Vec<Option<Box<RawValue>>>,
}

impl Record {
    /// Checks it as a record of a file named `source` is checked.
    pub fn of_text(source: &str, headline: String, body: String) -> Result<Self, String> {
        values::Values { headline, body, ..Default::default() }.into_record(source, 1, &Fields::default())
    }
}

pub fn not_utf8() -> String {
    "the text is not valid UTF-8: name its encoding with --encoding, or save the file as UTF-8".into()
}

pub fn too_long() -> String {
    format!("the record is longer than the limit of {} MiB", MAX_RECORD_BYTES >> 20)
}
