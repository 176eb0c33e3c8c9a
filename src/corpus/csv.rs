//! CSV and TSV: with a header, or with none as the generator of the paper's authors writes it.

use anyhow::Result;

use super::delimited::{self, Head, Header};
use super::fields::{Field, Values, text_id};
use super::label::says_incongruent;
use super::{Row, Rows};

/// What the header of the authors' CSV would be, if `head` opens such a file.
pub fn authors_header(head: &Head) -> Option<Header> {
    if head.header(|names| Field::missing(names, false, "column")).is_ok() {
        return None;
    }
    let fit = |cells: &[String]| cells[0].trim().parse::<f64>().is_ok() && says_incongruent(&cells[3]).is_ok();
    head.implied_header(&["id", "headline", "body", "label"], fit)
}

pub fn rows(head: Head, labelled: bool) -> Result<Rows> {
    let authors = authors_header(&head);
    // Their text may mark the ends of sentences and paragraphs.
    let marked = authors.is_some();
    let plain = move |text: String| if marked { text.replace("<EOS>", " ").replace("<EOP>", "\n\n") } else { text };
    let header = authors.map_or_else(|| head.header(|names| Field::missing(names, labelled, "column")), Ok)?;
    let columns = Field::ALL.map(|field| field.find(&header.names));
    let values = move |[id, headline, body, category, label, kind, implanted]: [String; 7]| {
        let id = Some(id.trim()).filter(|id| !id.is_empty()).map(text_id);
        Values { id, headline: plain(headline), body: plain(body), tokenised: None, category, label, kind, implanted }
    };
    let rows = delimited::rows(head, header, columns)?;
    Ok(Box::new(rows.map(move |row| row.map(|(line, cells)| Row { line, values: cells.map(values) }))))
}
