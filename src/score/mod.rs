//! Streams articles through a detector, and their scores out as JSON Lines in input order.

mod sink;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use serde::Serialize;
use serde_json::value::RawValue;

use self::sink::Sink;
use crate::corpus::{Reader, Source};
use crate::model::BATCH_BYTES;
use crate::nn::Device;
use crate::run::{Detector, Score, Strangers};
use crate::system::interrupt;
use crate::system::progress::Progress;

pub struct Job {
    pub source: Source,
    /// With none, the built-in detector.
    pub run: Option<PathBuf>,
    /// The percentage at which to flag: 1 or 5.
    pub false_alarms: u8,
    /// With none, standard output.
    pub out: Option<PathBuf>,
    pub device: Device,
}

#[derive(Serialize)]
struct Line {
    id: Box<RawValue>,
    headline: String,
    #[serde(flatten)]
    score: Score,
}

impl Job {
    pub fn score(&self) -> Result<()> {
        let reader = Reader::new(&self.source)?;
        let mut detector = self
            .run
            .as_ref()
            .map_or_else(|| Detector::built_in(self.device), |run| Detector::open(run, self.device))?;
        if self.false_alarms == 5 {
            detector.alarm = detector.best.threshold_at_5_percent;
        }
        let mut strangers = self.run.is_none().then(Strangers::default);
        let mut sink = Sink::open(self.out.as_deref(), &self.source.paths)?;
        let streamed = stream(reader, &detector, &mut strangers, &mut sink);
        strangers.iter().for_each(Strangers::sum_up);
        sink.finish(streamed)
    }
}

fn stream(mut reader: Reader, detector: &Detector, strangers: &mut Option<Strangers>, sink: &mut Sink) -> Result<()> {
    let (began, mut progress, mut count) = (Instant::now(), Progress::spinner(), 0);
    loop {
        let records = reader.batch(BATCH_BYTES)?;
        interrupt::check()?;
        if records.is_empty() {
            return Ok(());
        }
        let (names, articles): (Vec<_>, Vec<_>) = records.into_iter().map(|r| ((r.id, r.headline), r.article)).unzip();
        strangers.iter_mut().for_each(|strangers| strangers.look_at(&articles));
        let mut lines = Vec::new();
        for ((id, headline), score) in names.into_iter().zip(detector.score(&articles)) {
            serde_json::to_writer(&mut lines, &Line { id, headline, score })?;
            lines.push(b'\n');
        }
        sink.write(&lines)?;
        count += articles.len();
        progress.show(
            0.0,
            format!("scored {count} articles, {:.0} a second", count as f64 / began.elapsed().as_secs_f64()),
        );
    }
}
