//! The four classes of the Fake News Challenge.

use serde::{Deserialize, Serialize};

/// What a body makes of its headline, in the classes of the Fake News Challenge (FNC-1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    /// The body agrees with the headline.
    Agree,
    /// The body disagrees with it.
    Disagree,
    /// The body is about the same claim, and takes no position.
    Discuss,
    /// The body is about something else.
    Unrelated,
}

impl Stance {
    pub(crate) const ALL: [Self; 4] = [Self::Agree, Self::Disagree, Self::Discuss, Self::Unrelated];

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|stance| stance.to_string().eq_ignore_ascii_case(text.trim()));
        let text = || super::excerpt(text);
        found.ok_or_else(|| format!("the stance is {}, not agree, disagree, discuss or unrelated", text()))
    }
}

/// As the challenge spells it, such as `discuss`.
impl std::fmt::Display for Stance {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// A row of a stances file. The challenge's scorer wants the headline and the id back exactly as they were written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StanceRow {
    pub headline: String,
    pub body_id: String,
    pub stance: Stance,
}
