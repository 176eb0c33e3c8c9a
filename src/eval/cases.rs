//! The labelled articles that runs are measured on: a split of a dataset, or a file, which is read once for all runs.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::Scored;
use crate::config::Placement;
use crate::corpus::{Article, Label, Reader, Reading};
use crate::dataset::{self, Dataset, Example, Split, Store};
use crate::model::{BATCH_BYTES, Prediction, Scorer};
use crate::run::{Detector, Run};
use crate::system::interrupt;
use crate::system::progress::{Progress, left, note};
use crate::system::random::{permutation, rng};
use crate::text::count_words;

enum Articles {
    Stored(Store, Vec<Example>, Placement),
    Read(Vec<Article>),
}

pub struct Cases {
    pub path: PathBuf,
    /// Of a dataset.
    pub fingerprint: Option<String>,
    pub labels: Vec<Label>,
    /// Each article's id, as JSON.
    pub ids: Vec<String>,
    /// The bad records of a file.
    pub skipped: u64,
    articles: Articles,
}

impl Cases {
    pub fn open(path: &Path, split: Split, reading: &Reading) -> Result<Self> {
        if dataset::KIND.manifest_path(path).exists() {
            let dataset = Dataset::open(path)?;
            let examples = dataset.examples(split)?;
            let (labels, placement) = (examples.iter().map(Example::truth).collect(), dataset.about().dataset.implant);
            let (stored_ids, fingerprint) = (dataset.ids(split)?, Some(dataset.fingerprint()));
            let ids = examples.iter().map(|example| stored_ids[example.target].clone()).collect();
            let articles = Articles::Stored(dataset.articles(split)?, examples, placement);
            return Ok(Self { path: path.into(), fingerprint, labels, ids, skipped: 0, articles });
        }
        let source = reading.labelled(vec![path.into()]);
        let mut reader = Reader::new(&source)?;
        reading.begin_rejects(0)?;
        let mut read = (Vec::new(), Vec::new(), Vec::new());
        while let Some(records) = Some(reader.batch(BATCH_BYTES)?).filter(|records| !records.is_empty()) {
            read.extend(
                records.into_iter().filter_map(|record| Some((record.label?, record.id.to_string(), record.article))),
            );
        }
        let ((labels, ids, articles), skipped) = (read, reader.position.skipped);
        Ok(Self { path: path.into(), fingerprint: None, labels, ids, skipped, articles: Articles::Read(articles) })
    }

    pub fn has_stances(&self) -> bool {
        self.labels.iter().all(|label| label.claim.fnc.is_some())
    }

    /// Gives each article's score its label.
    pub fn scored(&self, scores: impl Iterator<Item = f64>) -> Scored {
        scores.zip(self.labels.iter().map(Label::is_incongruent)).collect()
    }

    pub fn warn_if_foreign(&self, run: &Run) {
        if self.fingerprint.as_ref().is_some_and(|fingerprint| *fingerprint != run.about().dataset_fingerprint) {
            let (run, data) = (run.folder.display(), self.path.display());
            note(format!(
                "warning: {run} was trained on another dataset: if {data} is of the same articles, it has seen some"
            ));
        }
    }

    fn article(&self, at: usize) -> Article<&str> {
        match &self.articles {
            Articles::Stored(store, examples, placement) => examples[at].article(store, *placement),
            Articles::Read(articles) => articles[at].borrowed(),
        }
    }

    /// Each body's words and paragraphs.
    pub fn lengths(&self) -> Vec<[usize; 2]> {
        let lengths = |Article { paragraphs, .. }: Article<&str>| {
            [paragraphs.iter().map(|text| count_words(text)).sum(), paragraphs.len()]
        };
        (0..self.labels.len()).into_par_iter().map(|at| lengths(self.article(at))).collect()
    }

    pub fn score(&self, detector: &Detector) -> Result<Vec<Prediction>> {
        self.score_under(detector, |at| at)
    }

    /// Each body under the headline of another article.
    pub fn score_shuffled(&self, detector: &Detector) -> Result<Vec<Prediction>> {
        let ring = permutation(self.labels.len(), &mut rng(0, "shuffled headlines", 0));
        let mut next = vec![0; ring.len()];
        (0..ring.len()).for_each(|at| next[ring[at]] = ring[(at + 1) % ring.len()]);
        self.score_under(detector, |at| next[at])
    }

    fn score_under(&self, detector: &Detector, headline_of: impl Fn(usize) -> usize) -> Result<Vec<Prediction>> {
        let (count, mut scores, mut progress) = (self.labels.len(), Vec::new(), Progress::bar());
        let article = |at| Article { headline: self.article(headline_of(at)).headline, ..self.article(at) };
        let began = Instant::now();
        while scores.len() < count {
            interrupt::check()?;
            scores.extend(
                detector
                    .predict(&Vec::from_iter((scores.len()..count).take(detector.block_bytes / 2048).map(article)))?,
            );
            progress.show(
                scores.len() as f64 / count as f64,
                format!(
                    "scored {} of {count} articles, {}",
                    scores.len(),
                    left(began.elapsed().as_secs_f64() * (count as f64 / scores.len() as f64 - 1.0))
                ),
            );
        }
        Ok(scores)
    }
}

/// Another dataset in its place may hold the run's training articles among its test set.
pub fn own_dataset(run: &Run) -> Result<PathBuf> {
    let (path, name) = (&run.about().dataset, run.folder.display());
    let dataset = Dataset::open(path).with_context(|| format!("cannot open the dataset of {name}, so give --data"))?;
    ensure!(
        dataset.fingerprint() == run.about().dataset_fingerprint,
        "{} has changed since {name} was trained on it: to use it anyway, name it with --data",
        path.display()
    );
    Ok(path.clone())
}
