//! The claim checker: an entailment model reads what a headline claims against sentences of the body. docs/claims.md
//! describes it.

mod cascade;
mod checker;
mod defaults;
mod entailment;
mod evidence;
mod examples;
mod headline;
#[cfg(test)]
mod tests;
mod tuned;

pub use self::cascade::{ByLanguage, OnlyEnglish, Screened};
pub use self::checker::{Checker, Limits, MOST_WINDOWS, SCORE_AT_1_PERCENT, SCORE_AT_5_PERCENT, Settings};
pub use self::defaults::Defaults;
pub use self::entailment::{NliLabels, Verdict, Verifier};
pub use self::evidence::{Body, Overlap, Sentence};
pub use self::examples::{TrainingPair, training_pairs};
pub use self::tuned::{CLASSES, first_output_layer, verdict};
