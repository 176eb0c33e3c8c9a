//! Streams the good records of some files, and counts and reports the bad ones.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Record, Rows, npy, source};
use crate::system::files::cannot_read;
use crate::system::progress::note;

/// Bad records of one file that are reported one by one. A file of millions must not flood a log.
const REPORTED: u64 = 1000;

/// Files of articles, and how to read them.
#[derive(Clone, Default)]
pub struct Source {
    /// `-` is standard input.
    pub paths: Vec<PathBuf>,
    /// Stop at a bad record.
    pub strict: bool,
    /// A record must have a label.
    pub labelled: bool,
}

impl Source {
    /// The paths, for a message.
    pub fn names(&self) -> String {
        self.paths.iter().map(|path| name(path)).collect::<Vec<_>>().join(", ")
    }
}

fn name(path: &Path) -> String {
    if path == "-" { "stdin".into() } else { path.display().to_string() }
}

struct OpenFile {
    name: String,
    rows: Rows,
    /// What a place in it is called.
    unit: &'static str,
    good: u64,
    bad: u64,
    /// Reports wait for a good record: a file with none gets one error, not a list.
    unreported: Vec<String>,
}

impl OpenFile {
    fn next(&mut self, source: &Source) -> Result<Option<Record>> {
        while let Some(row) = self.rows.next().transpose().with_context(|| cannot_read(self.name.as_ref()))? {
            match row.values.and_then(|values| values.into_record(&self.name, row.line, source.labelled)) {
                Ok(record) => {
                    self.good += 1;
                    self.report();
                    return Ok(Some(record));
                }
                Err(cause) if source.strict => bail!("{}: {} {}: {cause}", self.name, self.unit, row.line),
                Err(cause) => {
                    self.bad += 1;
                    self.unreported
                        .extend((self.bad <= REPORTED).then(|| format!("{} {}: {cause}", self.unit, row.line)));
                    if self.good > 0 {
                        self.report();
                    }
                }
            }
        }
        match (self.good, self.unreported.first()) {
            (0, Some(first)) => bail!("{} has no good record, and {} bad. The first: {first}", self.name, self.bad),
            (0, None) => bail!("{} has no records", self.name),
            _ if self.bad == 0 => {}
            _ => {
                let unlisted =
                    if self.bad > REPORTED { format!("; the first {REPORTED} are listed") } else { "".into() };
                note(format!("{}: skipped {} of {} records{unlisted}", self.name, self.bad, self.bad + self.good));
            }
        }
        Ok(None)
    }

    fn report(&mut self) {
        self.unreported.drain(..).for_each(|problem| note(format!("warning: {}: {problem}; skipped", self.name)));
    }
}

pub struct Reader {
    source: Source,
    opened: usize,
    file: Option<OpenFile>,
    /// Waits while the good records before it are used.
    failure: Option<anyhow::Error>,
    /// Bad records in the files read to their end.
    pub skipped: u64,
}

impl Reader {
    /// Fails now on a mistyped path, not hours later when its turn comes.
    pub fn new(source: &Source) -> Result<Self> {
        for path in source.paths.iter().filter(|path| *path != "-") {
            let kind = path.metadata().with_context(|| cannot_read(path))?;
            ensure!(!kind.is_dir(), "{} is a folder: name the files of articles in it", path.display());
        }
        Ok(Self { source: source.clone(), opened: 0, file: None, failure: None, skipped: 0 })
    }

    /// The next records, about `bytes` of text; none at the end.
    pub fn batch(&mut self, bytes: usize) -> Result<Vec<Record>> {
        let (mut records, mut size) = (Vec::new(), 0);
        while size < bytes && self.failure.is_none() {
            match self.next() {
                Ok(Some(record)) => {
                    // Every piece of text also costs a fixed amount further on.
                    size +=
                        record.article.paragraphs.iter().chain([&record.headline]).map(|p| p.len() + 32).sum::<usize>();
                    records.push(record);
                }
                Ok(None) => break,
                Err(error) => self.failure = Some(error),
            }
        }
        self.failure.take_if(|_| records.is_empty()).map_or(Ok(records), Err)
    }

    fn next(&mut self) -> Result<Option<Record>> {
        loop {
            if let Some(file) = &mut self.file {
                if let Some(record) = file.next(&self.source)? {
                    return Ok(Some(record));
                }
                self.skipped += file.bad;
                self.file = None;
            }
            let Some(path) = self.source.paths.get(self.opened) else { return Ok(None) };
            self.opened += 1;
            let name = name(path);
            let rows = source::open(path, self.source.labelled).with_context(|| cannot_read(name.as_ref()))?;
            let unit = if npy::is_matrix(path) { "row" } else { "line" };
            self.file = Some(OpenFile { name, rows, unit, good: 0, bad: 0, unreported: Vec::new() });
        }
    }
}

#[cfg(test)]
mod tests;
