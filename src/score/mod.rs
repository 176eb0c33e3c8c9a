//! Streams articles through a detector, and their scores out.

mod format;
mod line;
mod page;
mod parquet;
mod sink;
mod state;
mod tally;
mod top;

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow, ensure};
use serde_json::json;

pub use self::format::Format;
pub use self::line::OWN_FIELDS;
use self::line::{Entry, Line};
use self::sink::Sink;
use self::state::State;
use crate::corpus::{Reader, Record, Shard, Source, Unreadable};
use crate::run::{Detector, Engine, Score, Strangers};
use crate::system::files::{check_apart, check_writable, replace, resolved};
use crate::system::progress::{Progress, note};

/// The least time between two checkpoints. They also take at most a twentieth of the time.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);

pub struct Job {
    pub source: Source,
    pub shard: Option<Shard>,
    /// With none, the built-in detector.
    pub run: Option<PathBuf>,
    pub engine: Engine,
    /// The percentage at which to flag: 1 or 5.
    pub false_alarms: u8,
    /// With none, standard output.
    pub out: Option<PathBuf>,
    pub format: Format,
    pub top: Option<usize>,
    pub report: Option<PathBuf>,
    pub resume: bool,
    pub overwrite: bool,
}

impl Job {
    pub fn score(&self) -> Result<()> {
        let mut reader = Reader::new(&self.source)?;
        reader.shard = self.shard;
        self.check_outputs()?;
        let detector = self.detector()?;
        let mut sink = Sink::open(self.out.as_deref(), self.format)?;
        let mut state = self.start(&detector, &mut reader, &mut sink).inspect_err(|_| _ = sink.leave())?;
        let streamed = self.stream(reader, &detector, &mut sink, &mut state);
        let advise = |cause: Error| match cause.downcast_ref::<Unreadable>() {
            Some(_) if state.tally.all.articles > 0 || self.source.paths.iter().any(|path| path.is_dir()) => {
                anyhow!("{cause:#}; mend it, or give --skip-unreadable")
            }
            _ => cause,
        };
        let outcome = match streamed.map_err(advise) {
            Ok(()) => self.finish(&detector, &mut sink, state),
            // With no checkpoint, the ranking and the report would be lost.
            Err(cause) if sink.checkpoint_path().is_none() && state.tally.all.articles > 0 => {
                let _ = self.finish(&detector, &mut sink, state);
                Err(cause)
            }
            failed => failed,
        };
        outcome.map_err(|cause| sink.explain(cause))
    }

    /// Fails now, and not after hours of work.
    fn check_outputs(&self) -> Result<()> {
        let outputs = [("--out", &self.out), ("--report", &self.report), ("--rejects", &self.source.reading.rejects)];
        let outputs = Vec::from_iter(outputs.into_iter().filter_map(|(option, path)| Some((option, path.as_ref()?))));
        for (at, &(option, path)) in outputs.iter().enumerate() {
            check_apart(path, option, &self.source.paths)?;
            let other = outputs[..at].iter().find(|other| resolved(other.1) == resolved(path)).map(|other| other.0);
            ensure!(other.is_none(), "{} and {option} both name {}", other.unwrap_or_default(), path.display());
        }
        self.report.iter().try_for_each(|path| check_writable(path))
    }

    fn detector(&self) -> Result<Detector> {
        let mut detector = self.engine.open(self.run.as_deref())?;
        if self.false_alarms == 5 {
            detector.alarm = detector.best.threshold_at_5_percent;
        }
        Ok(detector)
    }

    fn kept(&self) -> &[String] {
        &self.source.reading.fields.kept
    }

    /// Brings the reader and the files to the last checkpoint, or to their beginning.
    fn start(&self, detector: &Detector, reader: &mut Reader, sink: &mut Sink) -> Result<State> {
        let reading = &self.source.reading;
        let settings = json!({
            "version of incong": env!("CARGO_PKG_VERSION"),
            "--run": serde_json::to_string(&(detector.design, detector.best))?,
            "--false-alarms": self.false_alarms,
            "--precision": format!("{:?}", self.engine.precision),
            "--format": format!("{:?}", self.format),
            "--keep": self.kept(),
            "--top": self.top,
            "--report": self.report.is_some(),
            "--rejects": format!("{:?}", reading.rejects),
            "--shard": format!("{:?}", self.shard),
            "choice of fields": reading.fields.named,
        });
        let shown = self.report.as_ref().map_or(0, |_| page::articles_shown(self.top));
        let fresh = State::new(settings, self.top.unwrap_or(0), shown);
        let state = match sink.checkpoint_path() {
            Some(path) if self.resume => fresh.resumed(&path, reader)?,
            Some(path) if !self.overwrite => fresh.unless_work_is_lost(&path)?,
            _ => fresh,
        };
        sink.begin(state.bytes, &self.format.header(self.kept(), self.out.is_some())?)?;
        reading.begin_rejects(&self.source.paths, state.position.rejected_bytes)?;
        Ok(state)
    }

    fn stream(&self, mut reader: Reader, detector: &Detector, sink: &mut Sink, state: &mut State) -> Result<()> {
        let (began, before, mut progress) = (Instant::now(), state.tally.all.articles, Progress::spinner());
        let (mut strangers, mut due) = (self.run.is_none().then(Strangers::default), began);
        let outcome = loop {
            let batch = reader.batch(detector.block_bytes);
            state.position = reader.position;
            let mut records = match batch {
                Ok(records) if !records.is_empty() => records,
                ended => break ended.map(drop),
            };
            let articles = Vec::from_iter(records.iter_mut().map(|record| record.article.take()));
            strangers.iter_mut().for_each(|strangers| strangers.look_at(&articles));
            let (scores, mut lines) = (detector.score(&articles), Vec::new());
            for ((record, article), score) in records.into_iter().zip(articles).zip(scores) {
                self.take(Record { article, ..record }, score, state, &mut lines)?;
            }
            sink.write(&lines)?;
            let now = Instant::now();
            if now >= due {
                state.save(sink)?;
                due = now + CHECKPOINT_EVERY.max(20 * now.elapsed());
            }
            let count = state.tally.all.articles;
            let speed = (count - before) as f64 / began.elapsed().as_secs_f64();
            progress.show(0.0, format!("scored {count} articles, {speed:.0} a second"));
        };
        strangers.iter().for_each(Strangers::sum_up);
        outcome.and(state.save(sink))
    }

    fn take(&self, record: Record, score: Score, state: &mut State, lines: &mut Vec<u8>) -> Result<()> {
        let Record { id, headline, kept, article, outlet, url, .. } = record;
        state.tally.count(&score, outlet.as_deref().filter(|_| self.report.is_some()));
        let line = Line::new(id, headline, score, kept);
        let entry = |with_text: bool| {
            let paragraphs = if with_text { article.paragraphs.clone() } else { Vec::new() };
            Entry { line: line.clone(), outlet: outlet.clone(), url: url.clone(), paragraphs }
        };
        state.shown.offer(line.score, || entry(true));
        state.top.offer(line.score, || entry(self.format == Format::Table));
        if self.top.is_none() { self.format.write(&line, self.kept(), lines) } else { Ok(()) }
    }

    fn finish(
        &self,
        detector: &Detector,
        sink: &mut Sink,
        State { top, shown, tally, position, .. }: State,
    ) -> Result<()> {
        sink.write(&self.format.ranking(&top.ranked(), self.kept())?)?;
        if let Some(path) = &self.report {
            let about = page::About {
                inputs: self.source.names(),
                run: self.run.as_ref().map(|run| run.display().to_string()),
                alarm: detector.alarm,
                false_alarms: self.false_alarms,
                skipped: position.skipped,
            };
            replace(path, |file| Ok(file.write_all(page::html(&about, &tally, &shown.ranked())?.as_bytes())?))?;
        }
        sink.finish(self.kept())?;
        let written = Vec::from_iter(self.out.iter().chain(&self.report).map(|path| path.display().to_string()));
        if !written.is_empty() {
            let (tally::Count { articles, flagged }, bad) = (tally.all, position.skipped);
            note(format!(
                "articles: {articles}, flagged: {flagged}, bad records: {bad}; wrote {}",
                written.join(" and ")
            ));
        }
        Ok(())
    }
}
