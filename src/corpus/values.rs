//! Picks a record's values out of its cells, and says what makes them good.

use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::fields::{excerpt, locate};
use super::literal::listed_texts;
use super::path::{Found, follow, items};
use super::{Article, ClaimLabel, Field, Fields, Label, Record, StanceRow, date, json, not_utf8};
use crate::text::{has_tags, tidy};

const MAX_PARAGRAPHS: usize = 10_000;

#[derive(Clone)]
pub enum Cell {
    /// Checked only if it is read.
    Text(Vec<u8>),
    Json(Box<RawValue>),
}

impl Cell {
    pub const EMPTY: Self = Self::Text(Vec::new());

    pub fn json(value: &Value) -> Self {
        match value {
            Value::String(text) => Self::Text(text.clone().into()),
            other => Self::Json(raw(other)),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(bytes) => bytes,
            Self::Json(json) => json.get().as_bytes(),
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Text(bytes) => bytes.trim_ascii().is_empty(),
            Self::Json(json) => ["null", "\"\""].contains(&json.get()),
        }
    }

    /// Bytes that a database did not call text. Sixteen that cannot be printed are a UUID.
    pub fn binary(bytes: &[u8]) -> Self {
        let is_text =
            str::from_utf8(bytes).is_ok_and(|text| text.chars().all(|c| !c.is_control() || c.is_whitespace()));
        bytes.try_into().ok().filter(|_| !is_text).map_or_else(|| Self::Text(bytes.into()), Self::uuid)
    }

    pub fn uuid(bytes: [u8; 16]) -> Self {
        let hex = format!("{:032x}", u128::from_be_bytes(bytes));
        Self::Text([0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &hex[group]).join("-").into())
    }

    /// The cell must hold JSON, but may hold it as text.
    fn follow(&self, key: &str, path: &str) -> Option<Found> {
        follow(key, &serde_json::from_slice(self.bytes()).ok()?, path)
    }

    /// The paragraphs of a body as Fundus saves it: the summary, and then those of each section.
    fn fundus_paragraphs(&self) -> Option<Self> {
        let body: Value = self.bytes().starts_with(b"{").then(|| serde_json::from_slice(self.bytes()).ok())??;
        let sections = follow("", &body, "sections[].paragraphs[]")?.value;
        let summary = body.get("summary").into_iter().flat_map(items);
        Some(Self::json(&summary.chain(items(&sections)).cloned().collect()))
    }

    /// A list of texts is their paragraphs.
    fn text(&self, field: Field) -> Result<String, String> {
        if field == Field::Body
            && let Some(paragraphs) = self.fundus_paragraphs()
        {
            return paragraphs.text(field);
        }
        let json = match self {
            Self::Text(bytes) => {
                let text = str::from_utf8(bytes).map_err(|_| not_utf8())?;
                let list = if field == Field::Body { listed_texts(text) } else { None };
                return Ok(list.map_or_else(|| text.into(), |texts| texts.join("\n\n")));
            }
            Self::Json(json) => json.get(),
        };
        let not_text = || format!("the {} is not text: {}", field.name(), excerpt(json));
        match json.as_bytes()[0] {
            b'"' => {
                serde_json::from_str(json).map_err(|error| format!("in the {}: {}", field.name(), json::cause(&error)))
            }
            b'[' => {
                let texts: Vec<Option<String>> = serde_json::from_str(json).map_err(|_| not_text())?;
                Ok(Vec::from_iter(texts.into_iter().flatten()).join("\n\n"))
            }
            b'{' => Err(format!("{}; --{}-field can name a part of it", not_text(), field.name())),
            _ => Err(not_text()),
        }
    }

    /// On one line.
    fn to_json(&self) -> Result<Box<RawValue>, String> {
        match self {
            Self::Text(bytes) => Ok(raw(str::from_utf8(bytes).map_err(|_| not_utf8())?)),
            Self::Json(json) => RawValue::from_string(json.get().replace(['\r', '\n'], "")).map_err(|e| e.to_string()),
        }
    }
}

/// Refuses a record whose headline and body would each be joined from several articles.
fn check_single(fields: &Fields, keys: &[String], cells: &[Cell]) -> Result<(), String> {
    let located = |field| fields.names(field).find_map(|name| locate(keys, name));
    let [headline, body] = [Field::Headline, Field::Body].map(located);
    let is_list =
        |at: usize| cells.get(at).is_some_and(|cell| matches!(cell, Cell::Json(json) if json.get().starts_with('[')));
    if headline.is_none_or(|(at, path)| path.is_empty() && !is_list(at)) && body.is_none_or(|(_, path)| path.is_empty())
    {
        return Ok(());
    }
    let found = |(at, path): (usize, &str)| cells.get(at)?.follow(&keys[at], path);
    let (headline, body) = (headline.and_then(found), body.and_then(found));
    let count = |found: &Found| found.value.as_array().map_or(1, Vec::len);
    let run_in_step = headline.as_ref().zip(body.as_ref()).is_some_and(|(headline, body)| {
        let is_same_list = headline.joined_list == body.joined_list;
        is_same_list && (headline.joined_list.is_some() || count(headline) > 1 && count(headline) == count(body))
    });
    if run_in_step || headline.iter().chain(&body).any(|found| found.joins_articles) {
        return Err("its fields would join several articles into one. In a JSON file, name the headline and the body \
                    inside the same list, as in items[].title and items[].text; else save one article a record"
            .into());
    }
    Ok(())
}

fn raw(value: &(impl serde::Serialize + ?Sized)) -> Box<RawValue> {
    to_raw_value(value).expect("text and values are valid JSON")
}

/// One record's values, unchecked.
#[derive(Clone, Default)]
pub struct Values {
    pub id: Option<Box<RawValue>>,
    pub headline: String,
    pub body: String,
    /// Stands for the headline and body, where they came as token ids.
    pub tokenised: Option<Article>,
    pub category: String,
    pub outlet: String,
    pub url: String,
    pub label: String,
    pub label_type: String,
    pub kind: String,
    pub paragraph: String,
    pub implanted: String,
    pub fnc: Option<Box<StanceRow>>,
    /// None if the record has no such field.
    pub cluster: Option<String>,
    pub date: String,
    pub kept: Vec<Option<Box<RawValue>>>,
}

impl Values {
    pub fn pick(fields: &Fields, keys: &[String], cells: &[Cell]) -> Result<Self, String> {
        check_single(fields, keys, cells)?;
        let by_name = |name: &str| {
            let (at, path) = locate(keys, name)?;
            let cell = cells.get(at)?;
            let cell = if path.is_empty() { cell.clone() } else { Cell::json(&cell.follow("", path)?.value) };
            Some(cell).filter(|cell| !cell.is_empty())
        };
        let cell = |field| fields.names(field).find_map(by_name);
        let text = |field| cell(field).map_or(Ok(String::new()), |cell| cell.text(field));
        let any = |field| match cell(field) {
            Some(cell @ Cell::Json(_)) if cell.bytes()[0] != b'"' => Ok(String::from_utf8_lossy(cell.bytes()).into()),
            _ => text(field),
        };
        let id = match cell(Field::Id) {
            Some(Cell::Text(id)) => Some(Cell::Text(id.trim_ascii().into())),
            other => other,
        };
        let kept = fields.kept.iter().map(|name| by_name(name).as_ref().map(Cell::to_json).transpose());
        Ok(Self {
            id: id.as_ref().map(Cell::to_json).transpose()?,
            headline: text(Field::Headline)?,
            body: text(Field::Body)?,
            tokenised: None,
            category: any(Field::Category)?,
            outlet: text(Field::Outlet).unwrap_or_default(),
            url: text(Field::Url).unwrap_or_default(),
            label: any(Field::Label)?,
            label_type: any(Field::Type)?,
            kind: any(Field::Kind).unwrap_or_default(),
            paragraph: any(Field::Paragraph).unwrap_or_default(),
            implanted: any(Field::Implanted)?,
            fnc: None,
            cluster: fields.has(Field::Cluster, keys).then(|| any(Field::Cluster)).transpose()?,
            date: if fields.headlines_only { any(Field::Date)? } else { any(Field::Date).unwrap_or_default() },
            kept: kept.collect::<Result<_, _>>()?,
        })
    }

    pub fn into_record(self, file: &str, place: u64, fields: &Fields) -> Result<Record, String> {
        let article = self.tokenised.unwrap_or_else(|| Article::new(&self.headline, &self.body));
        if article.headline.is_empty() {
            return Err("the headline is empty".into());
        }
        match article.paragraphs.len() {
            0 if !fields.headlines_only => return Err("the body is empty".into()),
            0..=MAX_PARAGRAPHS => {}
            count => return Err(format!("the body has {count} paragraphs, over the limit of {MAX_PARAGRAPHS}")),
        }
        let label = Label::parse(&self.label, &self.label_type, &self.implanted, article.paragraphs.len());
        let label = label.map(|label| Label {
            claim: ClaimLabel {
                fnc: self.fnc,
                ..ClaimLabel::parse(&self.kind, whole(&self.paragraph), article.paragraphs.len())
            },
            ..label
        });
        let given = |text: &str| Some(tidy(text)).filter(|text| !text.is_empty());
        let outlets = [host(&self.outlet), Some(self.outlet), host(&self.url)];
        Ok(Record {
            has_id: self.id.is_some(),
            id: self.id.unwrap_or_else(|| raw(&format!("{file}:{place}"))),
            headline: if has_tags(&self.headline) { article.headline.clone() } else { self.headline },
            body: self.body,
            article,
            category: given(&self.category),
            outlet: outlets.into_iter().find_map(|name| given(name?.trim_start_matches("www."))),
            url: given(&self.url),
            date: given(&self.date),
            day: given(&self.date)
                .filter(|_| fields.headlines_only && self.cluster.is_none())
                .map(|date| date::day(&date, fields.date_order))
                .transpose()?,
            cluster: self.cluster.map(|cluster| given(whole(&cluster)).ok_or("the cluster is empty")).transpose()?,
            label_error: label.as_ref().err().filter(|_| !self.label.trim().is_empty()).cloned(),
            label: if fields.labelled { Some(label?) } else { label.ok() },
            kept: self.kept,
        })
    }
}

/// pandas writes whole numbers as 1.0 in a column that has gaps.
pub fn whole(name: &str) -> &str {
    name.strip_suffix(".0").filter(|number| number.parse::<i64>().is_ok()).unwrap_or(name)
}

/// In lower case, with no user name, password or port.
fn host(url: &str) -> Option<String> {
    let authority = url.split_once("://")?.1.split(['/', '\\', '?', '#']).next()?.rsplit('@').next()?.trim();
    let port = authority.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
    Some(port.map_or(authority, |(host, _)| host).trim_end_matches('.').to_lowercase())
}
