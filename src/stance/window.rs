//! Chooses the part of a body that the stance model reads.

use std::sync::LazyLock;

use regex::Regex;

use crate::claim::{Body, Overlap};
use crate::corpus::Article;

/// The shares of a window for the opening of the body, and at most for sentences that refute.
const OPENING: f64 = 0.4;
const REFUTING: f64 = 0.3;

/// A sentence that calls a story false often shares no word with its headline, so overlap alone would miss it.
static REFUTES: LazyLock<Regex> = LazyLock::new(|| {
    let stems = "hoax|fake|false|debunk|den(y|ie|ial)|bogus|untrue|not true|satir|prank|fabricat|refut|retract|staged|\
                 no evidence|update|correction|turn(s|ed) out";
    Regex::new(&format!(r"(?i-u)\b({stems})")).expect("valid")
});

/// About `bytes` of the body, in its order: the opening, sentences that refute, and those that bear most on the
/// headline.
pub fn premise(article: &Article<&str>, bytes: usize) -> String {
    let body = Body::new(article);
    let (overlap, length) = (Overlap::new(&body, article.headline), |at: usize| body.0[at].text.len());
    let (share, all) = (|share: f64| (share * bytes as f64) as usize, Vec::from_iter(0..body.0.len()));
    let mut window = crate::system::batches(&all, share(OPENING), |&at| length(at)).next().unwrap_or_default().to_vec();
    for (only_refuting, most) in [(true, share(REFUTING)), (false, bytes)] {
        let is_wanted = |at: &usize| !window.contains(at) && (!only_refuting || REFUTES.is_match(body.0[*at].text));
        let left = bytes.saturating_sub(window.iter().map(|&at| length(at)).sum());
        let chosen = overlap.choose(all.iter().copied().filter(is_wanted).collect(), most.min(left));
        window.extend(chosen);
    }
    body.premise(&window)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_opening_a_refutation_and_the_headline_s_words() {
        let opening = "A strange report went round the harbour town on Monday.";
        let (relevant, refuting) = ("A giant crab was said to sit by the pier.", "It was all a HOAX, police said.");
        let filler = Vec::from_iter((0..30).map(|day| format!("The weather stayed dry on day {day}.")));
        let paragraphs = [opening].into_iter().chain(filler.iter().map(String::as_str)).chain([relevant, refuting]);
        let article = Article::from_parts("Giant crab seen at pier", paragraphs.collect());
        assert_eq!(premise(&article, 120), [opening, relevant, refuting].join(" "));
        assert_eq!(premise(&Article::from_parts("Giant crab", vec!["Giant crab"]), 120), "");
    }
}
