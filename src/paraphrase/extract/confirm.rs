//! Confirms a pair of templates with an entailment model: each, as a sentence, must follow from the other.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Thresholds;
use super::candidates::{Candidates, Instance};
use super::evidence::{Pair, one_per_story};
use crate::claim::NliLabels;
use crate::encoder::transformer::{CrossEncoder, Source};
use crate::nn::Backend;
use crate::system::progress::Progress;

/// The pairs that are read between two reports of progress.
const BLOCK: usize = 256;
/// Alone, these verbs say so little that the model lets them follow from almost any other, so they count for less.
const LIGHT_VERBS: [&str; 13] =
    ["be", "bring", "come", "do", "get", "give", "go", "have", "make", "put", "say", "see", "take"];
const LIGHT_VERB_WEIGHT: f64 = 0.25;

pub struct Entailment {
    model: CrossEncoder,
    labels: NliLabels,
}

impl Entailment {
    pub fn open(source: &Source, backend: Backend) -> Result<Self> {
        let labels = NliLabels::of(source)?;
        Ok(Self { model: CrossEncoder::open(source, None, labels.count, backend)?, labels })
    }

    /// For each premise and hypothesis, the probability of entailment. The claim checker's score would not do, since it
    /// passes two sentences that are merely compatible.
    pub(super) fn probabilities(&self, pairs: &[[&str; 2]]) -> Result<Vec<f64>> {
        let probability = |logits: &Vec<f32>| {
            logits.iter().map(|logit| f64::from(logit - logits[self.labels.entailment]).exp()).sum::<f64>().recip()
        };
        Ok(self.model.logits(pairs, usize::MAX)?.iter().map(probability).collect())
    }
}

type Entails<'a> = &'a dyn Fn(&[[&str; 2]]) -> Result<Vec<f64>>;

/// For each two sentences, the lower probability of the two directions, if it reaches `least`.
fn both_ways(pairs: &[[&str; 2]], entails: Entails, least: f64) -> Result<Vec<Option<f64>>> {
    // Most pairs fail in the first direction, and are not read again.
    let forward = entails(pairs)?;
    let passed = pairs.iter().zip(&forward).filter(|(_, probability)| **probability >= least);
    let mut backward = entails(&Vec::from_iter(passed.map(|(&[a, b], _)| [b, a])))?.into_iter();
    let lower = |first: f64| if first >= least { backward.next().map(|second| first.min(second)) } else { None };
    Ok(forward.into_iter().map(lower).map(|lower| lower.filter(|&lower| lower >= least)).collect())
}

/// A noun with no preposition, or a verb's second subject or object, is most often a wrong parse, as in "X retire Y".
/// The model cannot reject it, because it reads past a missing word.
fn is_misparsed(path: &str) -> bool {
    let steps = Vec::from_iter(path.split(' ').filter(|step| step.starts_with(['<', '>'])));
    steps.iter().any(|step| ["obl", "nmod"].contains(&&step[1..]))
        || steps.windows(2).any(|two| two == ["<nsubj", ">nsubj"] || two == ["<dobj", ">dobj"])
}

fn has_light_verb(instance: &Instance) -> bool {
    instance.content.iter().any(|words| matches!(&words[..], [verb] if LIGHT_VERBS.contains(&&**verb)))
}

/// The instance that the model reads.
fn soundest<'a>(instances: &[&'a Instance]) -> &'a Instance {
    instances.iter().fold(instances[0], |best, &other| if other.weight > best.weight { other } else { best })
}

/// Adds the confirmed pairs to those that several stories show, which need no confirmation.
pub fn confirm<'a>(
    candidates: &'a Candidates,
    repeated: Vec<Pair<'a>>,
    entails: Entails,
    thresholds: Thresholds,
) -> Result<Vec<Pair<'a>>> {
    let unconfirmed = candidates.pairs.iter().filter(|(key, _)| !key.0.iter().any(|path| is_misparsed(path))).map(
        |(key, instances)| {
            let instances = one_per_story(instances);
            let seen: f64 = instances.iter().map(|instance| instance.weight * instance.reliability).sum();
            let evidence = seen * if has_light_verb(instances[0]) { LIGHT_VERB_WEIGHT } else { 1.0 };
            Pair { key, instances, evidence, entailment: None }
        },
    );
    let could_pass = |pair: &Pair| pair.instances.len() >= thresholds.support && pair.evidence >= thresholds.evidence;
    let (all, mut bar) = (Vec::from_iter(unconfirmed.filter(could_pass)), Progress::bar());
    let statements =
        Vec::from_iter(all.iter().map(|pair| soundest(&pair.instances).statements.each_ref().map(String::as_str)));
    let mut verdicts = Vec::new();
    for block in statements.chunks(BLOCK) {
        verdicts.extend(both_ways(block, entails, thresholds.entailment)?);
        bar.show(
            verdicts.len() as f64 / all.len() as f64,
            format!("checked {} of {} pairs for entailment", verdicts.len(), all.len()),
        );
    }
    let mut kept = BTreeMap::from_iter(repeated.into_iter().map(|pair| (pair.key, pair)));
    for (pair, entailment) in all.into_iter().zip(verdicts) {
        let Some(probability) = entailment else { continue };
        let evidence = (pair.evidence * probability).max(kept.get(pair.key).map_or(0.0, |known| known.evidence));
        if evidence >= thresholds.evidence {
            kept.insert(pair.key, Pair { evidence, entailment, ..pair });
        }
    }
    Ok(kept.into_values().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_no_sentence_should_have_is_not_read() {
        assert!(["X <nsubj retire >obl Y", "X <nsubj break (>dobj record) >nsubj Y"].into_iter().all(is_misparsed));
        assert!(!is_misparsed("X <nsubj slip >advcl_as recede >nsubj Y"));
    }

    #[test]
    fn each_sentence_must_follow_from_the_other() {
        let entails = |pairs: &[[&str; 2]]| {
            let probability = |pair: &[&str; 2]| match *pair {
                ["buys", "acquires"] | ["murders", "kills"] => 0.9,
                ["acquires", "buys"] => 0.7,
                _ => 0.1,
            };
            anyhow::Ok(Vec::from_iter(pairs.iter().map(probability)))
        };
        let pairs = [["kills", "murders"], ["murders", "kills"], ["buys", "sells"], ["buys", "acquires"]];
        assert_eq!(both_ways(&pairs, &entails, 0.5).unwrap(), [None, None, None, Some(0.7)]);
    }
}
