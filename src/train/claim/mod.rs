//! Trains the claim checker: `incong train --model claim`.

mod replay;
mod validator;

use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tch::Tensor;
use xxhash_rust::xxh3::xxh3_64;

use self::validator::ClaimValidator;
use super::classifier::{Adapters, LabelledPair, sampler};
use super::lora::pin;
use super::{Outcome, Session};
use crate::claim::{CLASSES, Defaults, NliLabels, Settings, TrainingPair, training_pairs};
use crate::config::Config;
use crate::corpus::{Article, Label};
use crate::dataset::{Dataset, Origin, Training};
use crate::encoder::transformer::Source;
use crate::nn::Backend;
use crate::run::{DevResult, Pretrained, claim_cleanser, mask};
use crate::system::folder::check_outside;
use crate::system::random::{permutation, rng};

/// The weight in the loss of naming the fault, where that of finding one is 1.
const FAULT_WEIGHT: f64 = 0.3;

pub fn check_labelled(dataset: &Dataset) -> Result<()> {
    ensure!(
        dataset.about().origin == Origin::Labelled && !dataset.is_corpus(),
        "--model claim learns from labelled headlines: make its dataset with `incong build-dataset --labelled`"
    );
    Ok(())
}

/// Whether nine in ten articles of a sample of train look English.
pub fn is_english(dataset: &Dataset) -> Result<bool> {
    let training = Training::open(dataset)?;
    let sample = Vec::from_iter((0..training.len()).step_by(training.len().div_ceil(200)));
    Ok(sample.iter().filter(|&&at| training.labelled(at).0.looks_english()).count() * 10 >= sample.len() * 9)
}

/// Finds the entailment model for a new run, and writes its id and revision into `config`. A folder is given back,
/// to be copied into the run.
pub fn choose_model(config: &mut Config, dataset: &Dataset, out: &Path) -> Result<Option<Source>> {
    check_outside(out, std::slice::from_ref(&config.claim.cache))?;
    check_labelled(dataset)?;
    let source = if config.claim.transformer.is_empty() {
        Defaults::get().for_language(is_english(dataset)?).0.source()?
    } else {
        Source::find(&config.claim.transformer)?
    };
    NliLabels::of(&source)?;
    Ok(pin(source, &mut config.claim.downloaded))
}

impl LabelledPair for &TrainingPair {
    fn texts(&self) -> [&str; 2] {
        [&self.premise, &self.claim]
    }

    fn loss(pairs: &[Self], log_probabilities: &Tensor, backend: Backend) -> Tensor {
        let loss = |allows: fn(&TrainingPair, usize) -> bool| {
            let mask = pairs
                .iter()
                .flat_map(|pair| (0..CLASSES.len()).map(move |class| if allows(pair, class) { 0.0 } else { -1e4 }));
            -(log_probabilities + backend.tensor(&Vec::from_iter(mask)).view_as(log_probabilities))
                .logsumexp(1, false)
                .sum(None)
        };
        let (found, named) =
            (loss(|pair, class| pair.classes[0] == (class == 0)), loss(|pair, class| pair.classes[class]));
        found * (1.0 - FAULT_WEIGHT) + named * FAULT_WEIGHT
    }
}

/// The training pairs of the whole training split, and with `replays` of earlier examples too. Each article is cleansed
/// as it will be in scoring.
fn all_pairs(session: &Session, replays: bool) -> Result<Vec<TrainingPair>> {
    let (Session { config, training, .. }, cleanser) = (session, claim_cleanser()?);
    let mut articles = Vec::from_iter((0..training.len()).map(|at| training.labelled(at)));
    let misleading = articles.iter().filter(|(_, label)| label.is_incongruent()).count();
    let replay = || replay::examples(articles.len() - misleading, misleading, &mut rng(config.seed, "replay", 0));
    let replayed = if replays { replay()? } else { Vec::new() };
    articles.extend(replayed.iter().map(|(article, label)| (article.borrowed(), label.clone())));
    let pairs = |(article, mut label): (Article<&str>, Label)| {
        let is_read = mask(&cleanser.judge(&article));
        let kept = Vec::from_iter((0..is_read.len()).filter(|&at| is_read[at]));
        label.claim.paragraph = kept.iter().position(|&at| Some(at) == label.claim.paragraph);
        let cleansed = Article::from_parts(article.headline, kept.iter().map(|&at| article.paragraphs[at]).collect());
        // Seeded by the headline, so that a dataset with more articles meets the same pairs, which may be cached.
        training_pairs(
            &cleansed,
            &label,
            &config.claim,
            &mut rng(config.seed, "windows", xxh3_64(article.headline.as_bytes())),
        )
    };
    Ok(articles.into_par_iter().flat_map_iter(pairs).collect())
}

pub fn train(mut session: Session, start: Option<Pretrained>) -> Result<Outcome> {
    let Session { run, config, .. } = session;
    let kept = start.as_ref().map(|start| start.result).filter(|_| !session.dev.sets_thresholds());
    let pairs = all_pairs(&session, kept.is_some())?;
    let has_both = [true, false].iter().all(|&is_backed| pairs.iter().any(|pair| pair.classes[0] == is_backed));
    ensure!(has_both, "{} needs honest and misleading headlines that make a claim", session.options.data.display());
    let steps_an_epoch = pairs.len().div_ceil(config.train.batch);
    let checkpoint = session.begin(steps_an_epoch as u64)?;
    let adapters = Adapters::open(&session, &checkpoint, start.as_ref().map(|start| &start.weights))?;
    let sampler = sampler(config.seed, steps_an_epoch, |rng| permutation(pairs.len(), rng), |at| &pairs[at]);
    let validator = ClaimValidator { run, dev: &session.dev, model: adapters.model.clone(), config: &config.claim };
    let Some(kept) = kept else { return session.fit(&adapters, sampler, checkpoint, &validator) };
    let (window_bytes, backs_below) = (config.claim.window_bytes, config.claim.backs_below as f32);
    let claim = kept.claim.map(|settings| Settings { window_bytes, backs_below, ..settings });
    session.fit_without_dev(&adapters, sampler, checkpoint, &validator, || Ok(DevResult { claim, ..kept }))
}
