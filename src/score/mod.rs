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
use crate::run::{Detector, Score};
use crate::system::interrupt;
use crate::system::progress::Progress;

pub struct Job {
    pub source: Source,
    pub run: PathBuf,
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
        let (reader, detector) = (Reader::new(&self.source)?, Detector::open(&self.run, self.device)?);
        let mut sink = Sink::open(self.out.as_deref(), &self.source.paths)?;
        let streamed = stream(reader, &detector, &mut sink);
        sink.finish(streamed)
    }
}

fn stream(mut reader: Reader, detector: &Detector, sink: &mut Sink) -> Result<()> {
    let (began, mut progress, mut count) = (Instant::now(), Progress::spinner(), 0);
    loop {
        let records = reader.batch(BATCH_BYTES)?;
        interrupt::check()?;
        if records.is_empty() {
            return Ok(());
        }
        let (names, articles): (Vec<_>, Vec<_>) = records.into_iter().map(|r| ((r.id, r.headline), r.article)).unzip();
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
