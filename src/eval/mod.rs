//! Measures runs on a dataset or a labelled file.

mod bootstrap;
mod breakdown;
mod cases;
mod curves;
mod metrics;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

pub use self::bootstrap::Figures;
pub use self::breakdown::Group;
use self::breakdown::{Breakdown, Case};
pub use self::cases::{Cases, own_dataset};
use self::curves::Curves;
pub use self::metrics::Scored;
use crate::dataset::Split;
use crate::model::Design;
use crate::nn::Device;
use crate::run::{Detector, Run, Score};
use crate::system::progress::note;

pub struct Job {
    /// A dataset or a labelled file. With none, the dataset that each run was trained on.
    pub data: Option<PathBuf>,
    pub split: Split,
    /// Whether to score the articles again under shuffled headlines.
    pub shuffle: bool,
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
    #[serde(flatten)]
    pub figures: Figures,
    pub threshold: f64,
    pub controls: Controls,
    #[serde(flatten)]
    pub breakdown: Breakdown,
    #[serde(flatten)]
    pub curves: Curves,
}

/// Scores that know nothing of how a headline fits its body. Where they beat chance, the data leaks.
#[derive(Serialize)]
pub struct Controls {
    pub length_in_words: Figures,
    pub length_in_paragraphs: Figures,
    pub shuffled_headlines: Option<Figures>,
}

impl Job {
    /// Gives each run's evaluation to `take` as soon as it is made.
    pub fn evaluate(&self, runs: &[PathBuf], mut take: impl FnMut(Evaluation) -> Result<()>) -> Result<()> {
        // A mistyped run shows now, and not after the others have been measured.
        let open = |folder: &PathBuf| -> Result<_> {
            let run = Run::open(folder)?;
            run.scoring_files()?;
            Ok((self.data.clone().map_or_else(|| own_dataset(&run), Ok)?, run))
        };
        for runs in runs.iter().map(open).collect::<Result<Vec<_>>>()?.chunk_by(|a, b| a.0 == b.0) {
            self.on_one(&runs[0].0, runs.iter().map(|(_, run)| run), &mut take)?;
        }
        Ok(())
    }

    fn on_one<'a>(
        &self,
        data: &Path,
        runs: impl Iterator<Item = &'a Run>,
        mut take: impl FnMut(Evaluation) -> Result<()>,
    ) -> Result<()> {
        let cases = Cases::open(data, self.split, self.strict)?;
        let (lengths, labels) = (cases.lengths(), || cases.labels.iter().map(|label| label.is_incongruent()));
        let [words, paragraphs] = [0, 1]
            .map(|unit| Figures::new(&lengths.iter().map(|length| length[unit] as f64).zip(labels()).collect(), None));
        if words.auroc.is_none() {
            note(format!("warning: {}: every article has the same label, so there is no AUROC", data.display()));
        }
        let scored = |scores: &[Score]| Scored::from_iter(scores.iter().map(|score| score.score).zip(labels()));
        for run in runs {
            cases.warn_if_foreign(run);
            let detector = Detector::open(&run.folder, self.device)?;
            let (scores, threshold) = (cases.score(&detector)?, detector.best.threshold);
            let shuffled = self.shuffle.then(|| cases.score_shuffled(&detector)).transpose()?;
            let case = |at: usize| Case { label: &cases.labels[at], paragraphs: lengths[at][1], score: &scores[at] };
            take(Evaluation {
                run: run.folder.display().to_string(),
                design: detector.design,
                data: data.display().to_string(),
                examples: scores.len(),
                figures: Figures::new(&scored(&scores), Some(threshold)),
                threshold,
                controls: Controls {
                    length_in_words: words.clone(),
                    length_in_paragraphs: paragraphs.clone(),
                    shuffled_headlines: shuffled.map(|scores| Figures::new(&scored(&scores), Some(threshold))),
                },
                breakdown: Breakdown::new(&Vec::from_iter((0..scores.len()).map(case)), threshold),
                curves: Curves::new(&scored(&scores)),
            })?;
        }
        Ok(())
    }
}
