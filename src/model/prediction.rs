//! What scoring says of an article. ARCHITECTURE.md says how to add a field.

use serde::{Deserialize, Serialize};

use crate::corpus::Stance;

/// How badly an article's body fits its headline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prediction {
    /// From 0 to 1; high is incongruent.
    pub score: f64,
    /// Whether `score` is one that only 1% of the congruent articles of the run's dev split reached.
    pub flagged: bool,
    /// Where the model has it: from 0 to 1, high if the headline does not fit the body as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headline_score: Option<f64>,
    /// Where the model has them: one for each of [`Article::paragraphs`](crate::Article::paragraphs), `None` for one
    /// that cleansing set aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paragraph_scores: Option<Vec<Option<f64>>>,
    /// What is wrong with a flagged article. [`Fault::NoArticle`] and [`Fault::CutOff`] are given without a flag too.
    pub fault: Option<Fault>,
    /// Quotes from the body, the most telling first. An article with a fault has them, and with the claim checker all.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    /// With the claim checker: from 0 to 1, high if the body does not back what the headline says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim_score: Option<f64>,
    /// From a run of the stance model, whose `score` is the chance of [`Stance::Unrelated`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stance: Option<Stance>,
}

impl Prediction {
    /// Numbers the paragraphs as in an article of `count`, of which only those at `places` were scored.
    pub(crate) fn renumber(&mut self, places: &[usize], count: usize) {
        self.evidence.retain(|quote| quote.paragraph < places.len());
        self.evidence.iter_mut().for_each(|quote| quote.paragraph = places[quote.paragraph]);
        if let Some(scores) = &mut self.paragraph_scores {
            let mut all = vec![None; count];
            places.iter().zip(&*scores).for_each(|(&place, score)| all[place] = *score);
            *scores = all;
        }
    }

    /// Its score becomes 0, so that it comes last in any ranking.
    pub(crate) fn mark_as_no_article(&mut self, quote: Evidence) {
        (self.score, self.flagged, self.fault) = (0.0, false, Some(Fault::NoArticle));
        self.claim_score = self.claim_score.and(Some(0.0));
        self.evidence = vec![quote];
    }
}

/// What is wrong with an article.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fault {
    /// The headline is of another story.
    WrongHeadline,
    /// A paragraph is of another story.
    ForeignParagraph,
    /// The body says otherwise than the headline.
    Contradicted,
    /// The headline is more certain, more causal or broader than the body.
    Overstated,
    /// The body does not say what the headline does.
    Unsupported,
    /// The body is not an article: the crawler got a notice, a login wall, an error page or a list of teasers.
    NoArticle,
    /// The body was cut short.
    CutOff,
}

/// As the output spells it, such as `wrong-headline`.
impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// A quote from an article's body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// Its index in [`Article::paragraphs`](crate::Article::paragraphs), from 0.
    pub paragraph: usize,
    /// A part of that paragraph, unchanged.
    pub text: String,
}

impl Evidence {
    /// A paragraph or, of a long one, its first words.
    pub(crate) fn opening(paragraph: usize, text: &str) -> Self {
        const MOST_BYTES: usize = 600;
        let start = &text[..text.floor_char_boundary(MOST_BYTES)];
        let end = start.rfind(' ').filter(|_| start.len() < text.len()).unwrap_or(start.len());
        Self { paragraph, text: text[..end].into() }
    }

    /// A paragraph or, of a long one, its last words.
    pub(crate) fn ending(paragraph: usize, text: &str) -> Self {
        const MOST_BYTES: usize = 200;
        let end = &text[text.ceil_char_boundary(text.len().saturating_sub(MOST_BYTES))..];
        let start = end.find(' ').filter(|&at| end.len() < text.len() && at < MOST_BYTES / 2).map_or(0, |at| at + 1);
        Self { paragraph, text: end[start..].into() }
    }
}
