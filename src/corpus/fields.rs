//! The fields of a record, the names that they go by, and what makes their values good.

use serde_json::value::{RawValue, to_raw_value};

use super::{Article, Label, Record};

const MAX_PARAGRAPHS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Id,
    Headline,
    Body,
    Category,
    Label,
    Type,
    Implanted,
}

impl Field {
    pub const ALL: [Field; 7] =
        [Field::Id, Field::Headline, Field::Body, Field::Category, Field::Label, Field::Type, Field::Implanted];

    /// Best first.
    fn names(self) -> &'static [&'static str] {
        match self {
            Field::Id => &["id"],
            Field::Headline => &["headline", "title", "제목"],
            Field::Body => &["body", "maintext", "text", "content", "article", "본문"],
            Field::Category => &["category"],
            Field::Label => &["label"],
            Field::Type => &["type"],
            Field::Implanted => &["implanted"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Which of `keys` holds this field, in any letter case.
    pub fn find(self, keys: &[impl AsRef<str>]) -> Option<usize> {
        self.names().iter().find_map(|name| position(keys, name))
    }

    /// Names the first field that `keys` lack. `noun` is what the format calls a field.
    pub fn missing(keys: &[impl AsRef<str>], labelled: bool, noun: &str) -> Option<String> {
        let mut needed = [Field::Headline, Field::Body].into_iter().chain(labelled.then_some(Field::Label));
        let field = needed.find(|field| field.find(keys).is_none())?;
        let (name, names) = (field.name(), field.names().join(", "));
        Some(format!("no {name} {noun}: looked for {names}; found {}", listed(keys)))
    }
}

pub fn position(keys: &[impl AsRef<str>], name: &str) -> Option<usize> {
    keys.iter().position(|key| key.as_ref().trim().eq_ignore_ascii_case(name))
}

/// The first few keys, for a message.
pub fn listed(keys: &[impl AsRef<str>]) -> String {
    Vec::from_iter(keys.iter().take(12).map(|key| excerpt(key.as_ref()))).join(", ")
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
    /// Stands for the headline and body, where they came as token ids.
    pub tokenised: Option<Article>,
    pub category: String,
    pub label: String,
    pub kind: String,
    pub implanted: String,
}

impl Values {
    pub fn into_record(self, file: &str, line: u64, labelled: bool) -> Result<Record, String> {
        let article = self.tokenised.unwrap_or_else(|| Article::new(&self.headline, &self.body));
        if article.headline.is_empty() {
            return Err("the headline is empty".into());
        }
        match article.paragraphs.len() {
            0 => return Err("the body is empty".into()),
            1..=MAX_PARAGRAPHS => {}
            count => return Err(format!("the body has {count} paragraphs, over the limit of {MAX_PARAGRAPHS}")),
        }
        let label = Label::parse(&self.label, &self.kind, &self.implanted, article.paragraphs.len());
        Ok(Record {
            id: self.id.unwrap_or_else(|| text_id(&format!("{file}:{line}"))),
            headline: self.headline,
            article,
            category: Some(crate::text::tidy(&self.category)).filter(|category| !category.is_empty()),
            label: if labelled { Some(label?) } else { label.ok() },
        })
    }
}

pub fn text_id(id: &str) -> Box<RawValue> {
    to_raw_value(id).expect("a string is valid JSON")
}
