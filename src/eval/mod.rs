//! Measures runs and files of predictions on a dataset or a labelled file.

mod bootstrap;
mod breakdown;
mod cases;
mod claims;
mod curves;
mod metrics;
mod paired;
mod predictions;
mod size;
mod stances;
mod submission;
mod test_set;
mod threshold;
mod training;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

pub use self::bootstrap::Figures;
pub use self::breakdown::Group;
pub use self::cases::{Cases, own_dataset};
pub use self::metrics::Scored;
use self::paired::Outcomes;
pub use self::paired::{Paired, holm, mean_and_deviation};
use self::predictions::Predictions;
pub use self::size::warn_of_small_dev;
pub use self::stances::Confusion;
pub use self::test_set::Evaluation;
use self::test_set::TestSet;
pub use self::training::{Point, Training};
use crate::corpus::cleanse::NamedLines;
use crate::corpus::{Reading, source_name};
use crate::dataset::Split;
use crate::model::Architecture;
pub use crate::run::BUILT_IN;
use crate::run::{Claims, DetectorOptions, Run};
use crate::system::progress::note;

pub struct EvalOptions {
    /// The folders of runs, or [`BUILT_IN`].
    pub runs: Vec<PathBuf>,
    /// For each of the first runs, the file to write its predictions to.
    pub save_predictions: Vec<PathBuf>,
    /// The file to write the stances to, of the one run that gives them.
    pub submission: Option<PathBuf>,
    /// Files of predictions for `data`.
    pub predictions: Vec<PathBuf>,
    pub score_field: String,
    /// Replaces the threshold of those files.
    pub threshold: Option<f64>,
    /// A dataset or a labelled file. With none, the dataset that each run was trained on.
    pub data: Option<PathBuf>,
    pub split: Split,
    /// Whether to score the articles again under shuffled headlines.
    pub shuffle: bool,
    pub reading: Reading,
    pub set_aside: Arc<NamedLines>,
    pub detector: DetectorOptions,
    pub claims: Option<Claims>,
}

fn gives_stances(run: &Option<Run>) -> bool {
    run.as_ref().is_some_and(|run| run.about().kind.model == Architecture::Stance)
}

impl EvalOptions {
    /// Gives each evaluation to `take` as soon as it is made: those of the runs, then those of the files.
    pub fn evaluate(&self, mut take: impl FnMut(Evaluation) -> Result<()>) -> Result<()> {
        // A mistyped run shows now, and not after the others have been measured.
        let runs = self.runs.iter().map(|folder| self.open(folder)).collect::<Result<Vec<_>>>()?;
        let stance_runs = runs.iter().filter(|run| gives_stances(&run.1)).count();
        ensure!(
            self.submission.is_none() || stance_runs == 1,
            "--submission needs one run of `incong train --model stance`, and {stance_runs} are named"
        );
        let mut groups = Vec::from_iter(runs.chunk_by(|a, b| a.0 == b.0).map(|runs| (&runs[0].0, runs)));
        groups.extend(self.data.iter().filter(|_| runs.is_empty()).map(|data| (data, &runs[..])));

        let (mut earlier, mut saves) = (Vec::<(String, String, Outcomes)>::new(), self.save_predictions.iter());
        for (data, runs) in groups {
            let set = TestSet::new(Cases::open(data, self.split, &self.reading)?);
            let articles = set.cases.fingerprint.clone().unwrap_or_else(|| data.display().to_string());
            let mut compare = |evaluation: Evaluation, Predictions { each, threshold }: &Predictions| {
                let outcomes = Outcomes::new(&set.cases.scored(each.iter().map(|found| found.score)), *threshold);
                let comparable = earlier.iter().enumerate().filter(|(_, other)| other.0 == articles);
                let paired = comparable.map(|(at, (_, name, other))| outcomes.against(other, name, at)).collect();
                earlier.push((articles.clone(), evaluation.run.clone(), outcomes));
                take(Evaluation { paired, ..evaluation })
            };
            // A fault in the ids also shows before any run is scored.
            let files = self.predictions.iter().map(|path| Predictions::read(path, &set, self));
            let files = files.collect::<Result<Vec<_>>>()?;
            if !self.save_predictions.is_empty() {
                predictions::places(&set.cases)?;
            }
            if self.submission.is_some() && runs.iter().any(|run| gives_stances(&run.1)) {
                submission::check(&set.cases)?;
            }
            for (_, run) in runs {
                let (evaluation, predictions) = self.measure(run.as_ref(), &set)?;
                saves.next().map_or(Ok(()), |path| predictions.write(path, &set.cases))?;
                if let Some(path) = self.submission.as_ref().filter(|_| gives_stances(run)) {
                    submission::write(path, &set.cases, &predictions.each)?;
                }
                compare(evaluation, &predictions)?;
            }
            for (path, predictions) in self.predictions.iter().zip(&files) {
                compare(set.measure(source_name(path), predictions), predictions)?;
            }
        }
        Ok(())
    }

    /// Returns the data to measure on, and the run unless it is the built-in detector.
    fn open(&self, folder: &PathBuf) -> Result<(PathBuf, Option<Run>)> {
        if folder == BUILT_IN && !crate::run::KIND.manifest_path(folder).exists() {
            return Ok((self.data.clone().context("the built-in detector has no dataset, so give --data")?, None));
        }
        let run = Run::open(folder)?;
        run.scoring_files()?;
        Ok((self.data.clone().map_or_else(|| own_dataset(&run), Ok)?, Some(run)))
    }

    fn measure(&self, run: Option<&Run>, set: &TestSet) -> Result<(Evaluation, Predictions)> {
        let (cases, folder) = (&set.cases, run.map(|run| &*run.folder));
        run.iter().for_each(|run| cases.warn_if_foreign(run));
        let name = folder.map_or(BUILT_IN.into(), |folder| folder.display().to_string());
        let detector = self.detector.open(folder)?.checking(self.claims.as_ref())?.setting_aside(&self.set_aside);
        // With --claims, the thresholds are not the run's.
        if self.claims.is_none() {
            warn_of_small_dev(&name, &detector.best);
        }
        if detector.gives_stances() && !cases.has_stances() {
            let data = cases.path.display();
            note(format!("warning: {data} holds no stances, so {name} is measured on its score alone"));
        }
        // A dataset is no crawl, and the labels of imported data keep the meaning that its makers gave them.
        let is_crawl = cases.fingerprint.is_none() && detector.cleansing.removes_boilerplate();
        let detector = &if is_crawl { detector } else { detector.without_crawler_faults() };
        let predictions = Predictions { each: cases.score(detector)?, threshold: detector.best.threshold };

        let mut evaluation = set.measure(name, &predictions);
        (evaluation.model, evaluation.ip) = (Some(detector.kind.model), Some(detector.kind.ip));
        evaluation.training = run.map_or(Ok(None), Training::of)?;
        evaluation.claims.claims_model = detector.claims_model.clone();
        evaluation.arithmetic = Some(if detector.has_cross_encoder() {
            self.detector.claims_backend()?.precision()
        } else {
            self.detector.precision.unwrap_or_default()
        });
        // Under another headline the claim checker would read every body to its end, which takes many times as long.
        // The stance model would take twice as long, and it is slow already.
        if self.shuffle && !detector.checks_claims() && !detector.gives_stances() {
            let shuffled = set.measure_shuffled(&cases.score_shuffled(detector)?, predictions.threshold);
            evaluation.controls.shuffled_headlines = Some(shuffled);
        }
        Ok((evaluation, predictions))
    }
}
