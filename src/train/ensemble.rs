//! Builds an ensemble: fits a weight for each finished run on the dev split, and stores them as one run.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::corpus::Reading;
use crate::dataset::Split;
use crate::eval::{Cases, Scored, own_dataset, warn_of_small_dev};
use crate::model::{Architecture, ModelKind};
use crate::nn::Device;
use crate::optim::{Logistic, logit, sigmoid};
use crate::run::ensemble::{self, EnsembleWeights};
use crate::run::{self, About, DetectorOptions, Run};
use crate::system::folder::check_outside;

pub struct EnsembleOptions {
    pub runs: Vec<PathBuf>,
    /// A dataset or a labelled file. The default is the dataset that the runs were trained on.
    pub data: Option<PathBuf>,
    pub out: PathBuf,
    pub overwrite: bool,
    pub reading: Reading,
    pub device: Device,
}

impl EnsembleOptions {
    /// Fits and stores the ensemble. Returns its weights, and each member's AUROC on dev.
    pub fn fit(&self) -> Result<(EnsembleWeights, Vec<f64>)> {
        run::KIND.check_free(&self.out, self.overwrite)?;
        check_outside(&self.out, &Vec::from_iter(self.runs.iter().chain(&self.data).cloned()))?;
        let runs = self.runs.iter().map(|run| Run::open(run)).collect::<Result<Vec<_>>>()?;
        for run in &runs {
            run.scoring_files()?;
            let is_checker = run.about().kind.model == Architecture::Claim;
            ensure!(
                !is_checker,
                "{} is a claim checker: join it to a run with --claims-model instead",
                run.folder.display()
            );
            let same = run.about().dataset_fingerprint == runs[0].about().dataset_fingerprint;
            let (one, other) = (runs[0].folder.display(), run.folder.display());
            ensure!(
                same || self.data.is_some(),
                "{one} and {other} have different datasets: name with --data one to weigh them on"
            );
        }
        let data = self.data.clone().map_or_else(|| own_dataset(&runs[0]), Ok)?;
        let cases = Cases::open(&data, Split::Dev, &self.reading)?;
        let labels = Vec::from_iter(cases.labels.iter().map(|label| label.is_incongruent()));
        let scored = |logits: &[f64]| Scored::from_iter(logits.iter().map(|&logit| sigmoid(logit)).zip(labels.clone()));
        let auroc = |scored: &Scored| scored.auroc().with_context(|| format!("{} has only one class", data.display()));

        let (mut inputs, mut aurocs) = (Vec::new(), Vec::new());
        for run in &runs {
            cases.warn_if_foreign(run);
            let scores = cases.score(&ensemble::open_member(&run.folder, DetectorOptions::on(self.device))?)?;
            let logits = Vec::from_iter(scores.iter().map(|score| logit(score.score)));
            aurocs.push(auroc(&scored(&logits))?);
            inputs.push(logits);
        }
        let logistic = Logistic::fit(&inputs, &labels);
        let all =
            scored(&Vec::from_iter((0..labels.len()).map(|at| logistic.logit(inputs.iter().map(|input| input[at])))));
        let best = super::dev::best(0, &all)?;
        warn_of_small_dev(self.out.display(), &best);
        let file = cases.fingerprint.is_none().then(|| data.clone());
        let weights = EnsembleWeights { members: self.runs.clone(), file, logistic, best };

        // A file that the weights were fitted on must not become the default for later evaluation.
        let first = runs[0].about();
        let (dataset, dataset_fingerprint) = match cases.fingerprint {
            Some(fingerprint) => (data, fingerprint),
            None => (first.dataset.clone(), first.dataset_fingerprint.clone()),
        };
        let ip = runs.iter().all(|run| run.about().kind.ip);
        let about =
            About { kind: ModelKind { model: Architecture::Ensemble, ip }, dataset, dataset_fingerprint, from: None };
        ensemble::create(&self.out, self.overwrite, about, &weights)?;
        Ok((weights, aurocs))
    }
}
