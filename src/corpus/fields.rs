//! The fields of a record, the names that they go by, and what makes their values good.

use serde_json::value::{RawValue, to_raw_value};

use super::{Article, Record};

const MAX_PARAGRAPHS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Id,
    Headline,
    Body,
    Category,
    Label,
}

impl Field {
    pub const ALL: [Field; 5] = [Field::Id, Field::Headline, Field::Body, Field::Category, Field::Label];

    /// Best first.
    fn names(self) -> &'static [&'static str] {
        match self {
            Field::Id => &["id"],
            Field::Headline => &["headline", "title", "제목"],
            Field::Body => &["body", "maintext", "text", "content", "article", "본문"],
            Field::Category => &["category"],
            Field::Label => &["label"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Which of `keys` holds this field, in any letter case.
    pub fn find(self, keys: &[impl AsRef<str>]) -> Option<usize> {
        self.names().iter().find_map(|name| keys.iter().position(|key| key.as_ref().trim().eq_ignore_ascii_case(name)))
    }

    /// Names the first field that `keys` lack. `noun` is what the format calls a field.
    pub fn missing(keys: &[impl AsRef<str>], labelled: bool, noun: &str) -> Option<String> {
        let mut needed = [Field::Headline, Field::Body].into_iter().chain(labelled.then_some(Field::Label));
        let field = needed.find(|field| field.find(keys).is_none())?;
        let found: Vec<String> = keys.iter().take(12).map(|key| excerpt(key.as_ref())).collect();
        let (name, names) = (field.name(), field.names().join(", "));
        Some(format!("no {name} {noun}: looked for {names}; found {}", found.join(", ")))
    }
}

/// Someone's text, short and with no control characters, for a message.
pub fn excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(30).collect::<String>())
}

/// One record's values, unchecked.
#[derive(Default)]
pub struct Values {
    pub id: Option<Box<RawValue>>,
    pub headline: String,
    pub body: String,
    pub category: String,
    pub label: String,
}

impl Values {
    pub fn into_record(self, file: &str, line: u64, labelled: bool) -> Result<Record, String> {
        let article = Article::new(&self.headline, &self.body);
        if article.headline.is_empty() {
            return Err("the headline is empty".into());
        }
        match article.paragraphs.len() {
            0 => return Err("the body is empty".into()),
            1..=MAX_PARAGRAPHS => {}
            count => return Err(format!("the body has {count} paragraphs, over the limit of {MAX_PARAGRAPHS}")),
        }
        Ok(Record {
            id: self.id.unwrap_or_else(|| text_id(&format!("{file}:{line}"))),
            headline: self.headline,
            article,
            category: Some(crate::text::tidy(&self.category)).filter(|category| !category.is_empty()),
            label: labelled.then(|| label(&self.label)).transpose()?,
        })
    }
}

pub fn text_id(id: &str) -> Box<RawValue> {
    to_raw_value(id).expect("a string is valid JSON")
}

fn label(text: &str) -> Result<bool, String> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "incongruent" => Ok(true),
        "false" | "congruent" => Ok(false),
        other => match other.replace(',', ".").parse::<f64>() {
            Ok(1.0) => Ok(true),
            Ok(0.0) => Ok(false),
            _ => Err(format!("the label is {}, not 1 (incongruent) or 0", excerpt(text))),
        },
    }
}
