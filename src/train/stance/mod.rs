//! Trains the stance model: `incong train --model stance`.

mod epochs;
mod validator;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use tch::{Kind, Tensor};

use self::epochs::Epochs;
use self::validator::StanceValidator;
use super::classifier::{Adapters, LabelledPair, sampler};
use super::{Outcome, Session, TrainOptions};
use crate::config::Config;
use crate::corpus::Stance;
use crate::dataset::{Dataset, Split};
use crate::model::Architecture;
use crate::nn::Backend;
use crate::run::{DetectorOptions, Run};
use crate::stance::{StanceModel, premise};
use crate::system::folder::check_outside;
use crate::system::progress::note;

struct StancePair {
    premise: String,
    headline: String,
    stance: Stance,
}

impl LabelledPair for StancePair {
    fn texts(&self) -> [&str; 2] {
        [&self.premise, &self.headline]
    }

    fn loss(pairs: &[Self], log_probabilities: &Tensor, backend: Backend) -> Tensor {
        let right = pairs.iter().flat_map(|pair| Stance::ALL.map(|stance| f32::from(stance == pair.stance)));
        -(log_probabilities * backend.tensor(&Vec::from_iter(right)).view_as(log_probabilities)).sum(Kind::Float)
    }
}

/// Checks what a new run needs, and gives the run of `stance.related`, which is to be copied into it.
pub fn prepare(options: &TrainOptions, config: &Config, dataset: &Dataset) -> Result<Option<Run>> {
    let data = options.data.display();
    for split in [Split::Train, Split::Dev] {
        ensure!(
            dataset.examples(split)?.iter().all(|example| example.claim.fnc.is_some()),
            "{data} holds no stances, or not for every pair: --model stance needs a dataset that `incong \
             build-dataset` makes of FNC-1's files. If an earlier release built it, build it again"
        );
    }
    let folder = &config.stance.related;
    if folder == Path::new("") {
        note("with no --related, the transformer reads every pair, which takes several times as long");
        return Ok(None);
    }
    check_outside(&options.out, std::slice::from_ref(folder))?;
    let run = DetectorOptions::on(options.device).open(Some(folder)).and_then(|_| Run::open(folder));
    let run = run.context("cannot use --related")?;
    let is_fitted_on_file = run.about().kind.model == Architecture::Ensemble && run.ensemble_weights()?.file.is_some();
    if is_fitted_on_file || run.about().dataset_fingerprint != dataset.fingerprint() {
        let name = folder.display();
        note(format!("warning: {name} was trained on other data, which may hold dev or test pairs of {data}"));
    }
    Ok(Some(run))
}

pub fn train(mut session: Session) -> Result<Outcome> {
    let Session { options, run, config, training, .. } = session;
    let stance = |at| {
        let (article, label) = training.labelled(at);
        Some((article, label.claim.fnc?.stance))
    };
    let examples = &Vec::from_iter((0..training.len()).filter_map(stance));
    let epochs = Epochs::new(examples, config.stance.unrelated_share);
    let steps_an_epoch = epochs.len().div_ceil(config.train.batch);
    let checkpoint = session.begin(steps_an_epoch as u64)?;
    let adapters = Adapters::open(&session, &checkpoint, None)?;
    let pair = |at: usize| {
        let (article, stance) = &examples[at];
        let premise = premise(article, config.claim.window_bytes);
        StancePair { premise, headline: article.headline.into(), stance: *stance }
    };
    let sampler = sampler(config.seed, steps_an_epoch, |rng| epochs.draw(rng), pair);
    let (tuned, first_stage) = (adapters.model.clone(), run.first_stage(DetectorOptions::on(options.device))?);
    let model = StanceModel::new(Box::new(move |pairs| tuned.classify(pairs)), first_stage, config);
    session.fit(&adapters, sampler, checkpoint, &StanceValidator { run, dev: &session.dev, model })
}
