//! What is known of a labelled article.

use serde::{Deserialize, Serialize};

use super::StanceRow;
use super::fields::excerpt;

/// What was done to an article.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LabelType {
    None,
    /// One foreign paragraph.
    Type1,
    /// Consecutive foreign paragraphs, together.
    Type2,
    /// Foreign paragraphs that were not consecutive, scattered in their order.
    Type3,
    /// The same, out of order.
    Type4,
    /// The donor's headline.
    Headline,
    /// The article came labelled as incongruent, with no more said.
    Unknown,
}

impl LabelType {
    pub fn is_implant(self) -> bool {
        (LabelType::Type1..=LabelType::Type4).contains(&self)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub fault: LabelType,
    /// The places of the foreign paragraphs, ascending, where they are known.
    pub implanted: Vec<usize>,
    pub claim: ClaimLabel,
}

/// What a set of misleading headlines, or of stances, may say of an article besides its label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClaimLabel {
    /// Such as `cause` or `faithful`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The one that shows the fault or backs the headline, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paragraph: Option<usize>,
    /// Of a pair of FNC-1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fnc: Option<Box<StanceRow>>,
}

impl ClaimLabel {
    /// Other people's fields of these names mean other things, so a value that is not ours is unknown.
    pub(super) fn parse(kind: &str, paragraph: &str, paragraphs: usize) -> Self {
        let kind = Some(crate::text::tidy(kind).to_lowercase()).filter(|kind| (1..=40).contains(&kind.len()));
        Self { kind, paragraph: paragraph.trim().parse().ok().filter(|&paragraph| paragraph < paragraphs), fnc: None }
    }
}

impl Label {
    pub fn congruent() -> Self {
        Self { fault: LabelType::None, implanted: Vec::new(), claim: ClaimLabel::default() }
    }

    pub fn is_incongruent(&self) -> bool {
        self.fault != LabelType::None
    }

    /// From the fields of an article with this many paragraphs. Other people's `type` fields mean other things, so
    /// one that is not ours is unknown, and no fault of the record.
    pub(super) fn parse(label: &str, kind: &str, implanted: &str, paragraphs: usize) -> Result<Self, String> {
        if !says_incongruent(label)? {
            return Ok(Self::congruent());
        }
        let kind = kind.trim().to_lowercase();
        let named = |fault: &LabelType| fault.name().trim_start_matches("type") == kind.trim_start_matches("type");
        let fault = [LabelType::Type1, LabelType::Type2, LabelType::Type3, LabelType::Type4, LabelType::Headline]
            .into_iter()
            .find(named);
        let places = if implanted.trim().is_empty() { Ok(Vec::new()) } else { serde_json::from_str(implanted) };
        let places = places.ok().filter(|places: &Vec<usize>| places.iter().all(|&place| place < paragraphs));
        let mut implanted = places.ok_or_else(|| {
            format!("implanted is {}, not a list of paragraph numbers below {paragraphs}", excerpt(implanted))
        })?;
        implanted.sort_unstable();
        implanted.dedup();
        Ok(Self { fault: fault.unwrap_or(LabelType::Unknown), implanted, claim: ClaimLabel::default() })
    }
}

pub(super) fn says_incongruent(label: &str) -> Result<bool, String> {
    match label.trim().to_ascii_lowercase().as_str() {
        "true" | "incongruent" => Ok(true),
        "false" | "congruent" => Ok(false),
        other => match other.replace(',', ".").parse::<f64>() {
            Ok(1.0) => Ok(true),
            Ok(0.0) => Ok(false),
            _ => Err(format!("the label is {}, not 1 (incongruent) or 0", excerpt(label))),
        },
    }
}
