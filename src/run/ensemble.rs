//! Several runs as one: a weighted sum of their log-odds. It holds a copy of each, and so needs no other folder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{About, Detector, DetectorOptions, DevResult, KIND, RESULT, Run, builtin};
use crate::corpus::Article;
use crate::corpus::cleanse::Cleansing;
use crate::model::{Architecture, Prediction, Scorer};
use crate::optim::{Logistic, logit, sigmoid};
use crate::system::files::{copy, read_json, write_json};

/// An ensemble's `result.json`.
#[derive(Serialize, Deserialize)]
pub struct EnsembleWeights {
    /// The runs that were copied, as they were typed.
    pub members: Vec<PathBuf>,
    /// The labelled file that stood in for dev, if one did.
    pub file: Option<PathBuf>,
    #[serde(flatten)]
    pub logistic: Logistic,
    pub best: DevResult,
}

pub struct Ensemble {
    members: Vec<Detector>,
    logistic: Logistic,
}

fn member(at: usize) -> String {
    format!("members/{at}")
}

pub fn create(folder: &Path, overwrite: bool, about: About, weights: &EnsembleWeights) -> Result<()> {
    let staged = KIND.stage(folder, overwrite)?;
    for (at, run) in weights.members.iter().enumerate() {
        for name in Run::open(run)?.scoring_files()? {
            copy(&run.join(&name), &staged.path().join(member(at)).join(&name))?;
        }
    }
    write_json(&staged.path().join(RESULT), weights)?;
    staged.finish(about, [RESULT.into()])
}

impl Run {
    pub fn ensemble_weights(&self) -> Result<EnsembleWeights> {
        read_json(&self.manifest.verified(&self.folder, RESULT)?)
    }

    /// The cleansing that scoring applies; of an ensemble, that of its first member.
    pub(super) fn scoring_cleansing(&self) -> Result<Cleansing> {
        match self.about().kind.model {
            Architecture::Ensemble => Run::open(&self.folder.join(member(0)))?.scoring_cleansing(),
            Architecture::Claim => builtin::cleansing(),
            _ => self.cleansing(),
        }
    }

    /// The names of the files that scoring reads. It fails if there are no weights yet.
    pub fn scoring_files(&self) -> Result<Vec<PathBuf>> {
        let mut names = Vec::from_iter(self.manifest.files.keys().map(PathBuf::from));
        names.push(KIND.manifest_path(Path::new("")));
        if self.about().kind.model != Architecture::Ensemble {
            names.extend(self.weights()?.file_name().map(PathBuf::from));
            return Ok(names);
        }
        for folder in (0..self.ensemble_weights()?.members.len()).map(member) {
            let inner = Run::open(&self.folder.join(&folder))?.scoring_files()?;
            names.extend(inner.into_iter().map(|name| Path::new(&folder).join(name)));
        }
        Ok(names)
    }
}

/// All members take one precision, in fitting too. `eval` reports it, and a resumed `score` checks it.
pub fn open_member(folder: &Path, options: DetectorOptions) -> Result<Detector> {
    let options = DetectorOptions { precision: Some(options.precision.unwrap_or_default()), ..options };
    Ok(options.open(Some(folder))?.without_crawler_faults())
}

impl Ensemble {
    pub(super) fn open(run: &Run, options: DetectorOptions) -> Result<(Self, DevResult)> {
        let EnsembleWeights { members, logistic, best, .. } = run.ensemble_weights()?;
        let members = (0..members.len()).map(|at| open_member(&run.folder.join(member(at)), options));
        Ok((Self { members: members.collect::<Result<_>>()?, logistic }, best))
    }
}

impl Scorer for Ensemble {
    fn predict(&self, articles: &[Article<&str>]) -> Result<Vec<Prediction>> {
        let all = self.members.iter().map(|member| member.predict(articles)).collect::<Result<Vec<_>>>()?;
        let combine = |(at, article): (usize, &Article<&str>)| {
            let scores = Vec::from_iter(all.iter().map(|scores| &scores[at]));
            // The headline and each paragraph get the weighted mean of the members that scored them.
            let mean = |part: &dyn Fn(&Prediction) -> Option<f64>| {
                let own = |(score, weight): (&&Prediction, &f64)| Some([logit(part(score)?), *weight]);
                let terms = scores.iter().zip(&self.logistic.weights).filter_map(own);
                let [sum, total] =
                    terms.fold([0.0; 2], |[sum, total], [logit, weight]| [sum + logit * weight, total + weight]);
                (total > 0.0).then(|| sigmoid(sum / total))
            };
            let paragraph = |place: usize| mean(&|score| score.paragraph_scores.as_ref()?[place]);
            let has_paragraphs = scores.iter().any(|score| score.paragraph_scores.is_some());
            Prediction {
                score: sigmoid(self.logistic.logit(scores.iter().map(|score| logit(score.score)))),
                headline_score: mean(&|score| score.headline_score),
                paragraph_scores: has_paragraphs.then(|| (0..article.paragraphs.len()).map(paragraph).collect()),
                ..Prediction::default()
            }
        };
        Ok(articles.iter().enumerate().map(combine).collect())
    }
}
