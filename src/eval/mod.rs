//! Measures a run on a dataset or a labelled file.

mod metrics;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

pub use self::metrics::Scored;
use crate::corpus::{Article, Reader, Source};
use crate::dataset::{Dataset, Split, Story};
use crate::model::{BATCH_BYTES, Design};
use crate::nn::Device;
use crate::run::{Detector, Run};
use crate::system::progress::{Progress, note};

pub struct Job {
    /// A dataset or a labelled file. With none, the dataset that the run was trained on.
    pub data: Option<PathBuf>,
    pub split: Split,
    pub strict: bool,
    pub device: Device,
}

#[derive(Serialize)]
pub struct Evaluation {
    pub run: String,
    #[serde(flatten)]
    pub design: Design,
    pub data: String,
    pub examples: usize,
    /// None if the data has one class only.
    pub auroc: Option<f64>,
    /// At `threshold`, which was chosen on dev.
    pub accuracy: f64,
    pub accuracy_at_half: f64,
    pub threshold: f64,
}

impl Job {
    pub fn evaluate(&self, run: &Path) -> Result<Evaluation> {
        let detector = Detector::open(run, self.device)?;
        let data = self.data.clone().map_or_else(|| own_dataset(run), Ok)?;
        let scored =
            if data.is_dir() { self.score_dataset(&detector, run, &data) } else { self.score_file(&detector, &data) }?;
        let (threshold, auroc) = (detector.best.threshold, scored.auroc());
        if auroc.is_none() {
            note(format!("warning: {}: every article has the same label, so there is no AUROC", data.display()));
        }
        Ok(Evaluation {
            run: run.display().to_string(),
            design: detector.design,
            data: data.display().to_string(),
            examples: scored.len(),
            auroc,
            accuracy: scored.accuracy(threshold),
            accuracy_at_half: scored.accuracy(0.5),
            threshold,
        })
    }

    fn score_dataset(&self, detector: &Detector, run: &Path, folder: &Path) -> Result<Scored> {
        let dataset = Dataset::open(folder)?;
        if dataset.fingerprint() != Run::open(run)?.about().dataset_fingerprint {
            let (run, data) = (run.display(), folder.display());
            note(format!(
                "warning: {run} was trained on another dataset: if {data} is of the same articles, it has seen some"
            ));
        }
        let (store, examples) = (dataset.articles(self.split)?, dataset.examples(self.split)?);
        let (mut scored, mut progress) = (Scored::default(), Progress::bar());
        for block in examples.chunks(512) {
            let stories = block.iter().map(|example| example.story(&store, dataset.about().dataset.implant));
            let articles = Vec::from_iter(stories.map(|Story { headline, paragraphs }| Article {
                headline: headline.into(),
                paragraphs: paragraphs.into_iter().map(String::from).collect(),
            }));
            block
                .iter()
                .zip(detector.score(&articles))
                .for_each(|(example, s)| scored.push(s.score, example.label == 1));
            let message = format!("scored {} of {} articles", scored.len(), examples.len());
            progress.show(scored.len() as f64 / examples.len() as f64, message);
        }
        Ok(scored)
    }

    fn score_file(&self, detector: &Detector, path: &Path) -> Result<Scored> {
        let mut reader = Reader::new(&Source { paths: vec![path.into()], strict: self.strict, labelled: true })?;
        let (mut scored, mut progress) = (Scored::default(), Progress::spinner());
        while let records @ [_, ..] = &reader.batch(BATCH_BYTES)?[..] {
            let scores = detector.score(&Vec::from_iter(records.iter().map(|record| record.article.clone())));
            records.iter().zip(scores).for_each(|(record, score)| scored.push(score.score, record.label == Some(true)));
            progress.show(0.0, format!("scored {} articles", scored.len()));
        }
        Ok(scored)
    }
}

/// Another dataset in its place may hold the run's training articles among its test set.
fn own_dataset(folder: &Path) -> Result<PathBuf> {
    let run = Run::open(folder)?;
    let (path, name) = (&run.about().dataset, folder.display());
    let dataset = Dataset::open(path).with_context(|| format!("cannot open the dataset of {name}, so give --data"))?;
    anyhow::ensure!(
        dataset.fingerprint() == run.about().dataset_fingerprint,
        "{} has changed since {name} was trained on it: to use it anyway, name it with --data",
        path.display()
    );
    Ok(path.clone())
}
