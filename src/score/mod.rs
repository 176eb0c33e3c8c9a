//! Streams articles through a detector, and their scores out.

mod columns;
mod examples;
mod format;
mod outlet;
mod page;
mod parquet;
mod quotes;
mod record;
mod rows;
mod settings;
mod sink;
mod state;
mod table;
mod tally;
mod top;
mod verdict;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow};

pub use self::columns::is_reserved;
use self::columns::{Column, columns};
pub use self::format::Format;
use self::record::{Entry, ScoredRecord};
pub use self::rows::{column_kinds, json_line, json_lines, score_rows};
use self::sink::Sink;
pub use self::sink::working_files;
use self::state::State;
pub use self::verdict::{needs_claims, verdict};
use crate::corpus::cleanse::NamedLines;
use crate::corpus::{Reader, Record, Shard, Source, Unreadable};
use crate::model::{Fault, Prediction, Scorer};
use crate::run::{Claims, Detector, DetectorOptions, RepeatCheck};
use crate::system::files::{check_writable, replace};
use crate::system::progress::{Progress, left, note};

/// The least time between two checkpoints. They also take at most a twentieth of the time.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);

pub struct ScoreOptions {
    pub source: Source,
    pub shard: Option<Shard>,
    /// With none, the built-in detector.
    pub run: Option<PathBuf>,
    pub detector: DetectorOptions,
    pub claims: Option<Claims>,
    /// With none, standard output.
    pub out: Option<PathBuf>,
    pub set_aside: Arc<NamedLines>,
    pub format: Format,
    pub top: Option<usize>,
    pub report: Option<PathBuf>,
    pub resume: bool,
    pub overwrite: bool,
}

impl ScoreOptions {
    pub fn score(&self) -> Result<()> {
        let source = &self.source;
        let mut reader = self.shard.map_or_else(|| Reader::new(source), |shard| Reader::of_shard(source, shard))?;
        // This fails now, and not after hours of work.
        self.report.iter().try_for_each(|path| check_writable(path))?;
        let detector =
            self.detector.open(self.run.as_deref())?.checking(self.claims.as_ref())?.setting_aside(&self.set_aside);
        let mut sink = Sink::open(self.out.as_deref(), self.format, self.report.is_some())?;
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

    fn columns(&self, detector: &Detector) -> Vec<Column> {
        columns(self.kept(), detector)
    }

    fn kept(&self) -> &[String] {
        &self.source.reading.fields.kept
    }

    /// Brings the reader and the files to the last checkpoint, or to their beginning.
    fn start(&self, detector: &Detector, reader: &mut Reader, sink: &mut Sink) -> Result<State> {
        let reading = &self.source.reading;
        let settings = sink.checkpoint_path().map(|_| self.settings(detector, reader)).transpose()?.unwrap_or_default();
        let shown = self.report.as_ref().map_or(0, |_| page::articles_shown(self.top));
        let fresh = State::new(settings, self.top.unwrap_or(0), shown);
        let state = match sink.checkpoint_path() {
            Some(path) if self.resume => fresh.resumed(&path, reader, reading, sink)?,
            Some(path) if !self.overwrite => fresh.unless_work_is_lost(&path)?,
            _ => fresh,
        };
        sink.begin(state.written, &self.format.header(&self.columns(detector), self.out.is_some())?)?;
        reading.begin_rejects(state.position.rejected.bytes)?;
        Ok(state)
    }

    fn stream(&self, mut reader: Reader, detector: &Detector, sink: &mut Sink, state: &mut State) -> Result<()> {
        // Counting the rows takes a thousandth of the time of checking their claims, and gives the time left.
        let rows = detector.has_cross_encoder().then(|| reader.count_rows()).flatten();
        let (began, before, mut progress) = (
            Instant::now(),
            state.tally.all.articles,
            if rows.is_some() { Progress::bar() } else { Progress::spinner() },
        );
        let first_row = reader.position.rows;
        let (mut due, columns) = (began, self.columns(detector));
        let mut repeats = RepeatCheck::default();
        let outcome = loop {
            let batch = reader.batch(detector.block_bytes);
            let records = match batch {
                Ok(records) if !records.is_empty() => records,
                ended => {
                    state.position = reader.position;
                    break ended.map(drop);
                }
            };
            let articles = Vec::from_iter(records.iter().map(|record| record.article.borrowed()));
            let (predictions, mut lines) = match detector.predict(&articles) {
                Ok(predictions) => (predictions, Vec::new()),
                // The checkpoint then stays before this batch.
                Err(cause) => break Err(cause),
            };
            repeats.look_at(&articles, &predictions);
            state.position = reader.position;
            for (record, prediction) in records.into_iter().zip(predictions) {
                let scored = self.rank(record, prediction, state);
                if self.top.is_none() {
                    self.format.write(&scored, &columns, &mut lines)?;
                }
            }
            sink.write(&lines)?;
            let now = Instant::now();
            if now >= due {
                state.save(sink)?;
                due = now + CHECKPOINT_EVERY.max(20 * now.elapsed());
            }
            let count = state.tally.all.articles;
            let speed = (count - before) as f64 / began.elapsed().as_secs_f64();
            let done = rows
                .map(|rows| (state.position.rows - first_row) as f64 / rows.saturating_sub(first_row).max(1) as f64);
            let rest = done.map_or(String::new(), |done| {
                format!(", {}", left(began.elapsed().as_secs_f64() * (1.0 / done - 1.0)))
            });
            let share = rows.map_or(0.0, |rows| state.position.rows as f64 / rows as f64);
            progress.show(share, format!("scored {count} articles, {speed:.0} a second{rest}"));
        };
        repeats.sum_up(detector)?;
        outcome.and(state.save(sink))
    }

    /// Counts an article, and offers it to the rankings.
    fn rank(&self, record: Record, mut prediction: Prediction, state: &mut State) -> ScoredRecord {
        let Record { id, headline, body, kept, article, outlet, url, date, .. } = record;
        let tidy_quotes = prediction.evidence.clone();
        quotes::restore(&mut prediction.evidence, &body);
        let outlet = self.report.as_ref().and_then(|_| outlet::name(outlet.as_deref(), url.as_deref()));
        state.tally.count(&prediction, outlet.as_deref());
        let (score, scored) = (prediction.score, ScoredRecord { id, headline, prediction, kept });
        let entry = |with_text: bool| Entry {
            record: scored.clone(),
            outlet: outlet.clone(),
            url: url.clone(),
            date: date.clone(),
            paragraphs: if with_text { article.paragraphs.clone() } else { Vec::new() },
            quotes: (with_text && tidy_quotes != scored.prediction.evidence).then(|| tidy_quotes.clone()),
        };
        state.examples.of(scored.prediction.fault).unwrap_or(&mut state.shown).offer(score, || entry(true));
        if scored.prediction.fault != Some(Fault::NoArticle) {
            state.top.offer(score, || entry(false));
        }
        scored
    }

    fn finish(
        &self,
        detector: &Detector,
        sink: &mut Sink,
        State { top, shown, examples, tally, position, .. }: State,
    ) -> Result<()> {
        // A ranking that cannot be written must not cost the report.
        let ranked = sink.write(&self.format.ranking(&top.ranked(), &self.columns(detector), self.kept())?);
        if let Some(path) = &self.report {
            let about = page::About {
                inputs: self.source.names(),
                run: self.run.as_ref().map(|run| run.display().to_string()),
                threshold: detector.threshold(),
                claims_model: detector.claims_model.clone(),
                false_alarms: self.detector.false_alarms,
                skipped: position.skipped,
            };
            let entries = Vec::from_iter(shown.ranked().into_iter().chain(examples.ranked()));
            let page = page::html(&about, &tally, &entries, self.source.reading.fields.date_order)?;
            replace(path, |file| Ok(file.write_all(page.as_bytes())?))?;
        }
        ranked.and_then(|()| sink.finish(&self.columns(detector)))?;
        let written = Vec::from_iter(self.out.iter().chain(&self.report).map(|path| path.display().to_string()));
        if !written.is_empty() {
            note(format!("{}; wrote {}", tally.all.summary(position.skipped), written.join(" and ")));
        } else if tally.all.has_crawler_faults() {
            note(tally.all.summary(position.skipped));
        }
        Ok(())
    }
}
