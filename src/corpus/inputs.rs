//! The rows of all inputs in order, and of the files in those that are folders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::row::{Raw, Row};
use super::source::name;
use super::{Reading, Source, format};
use crate::system::files::cannot_read;
use crate::system::progress::note;

pub struct Located {
    pub file: Arc<str>,
    /// What a place in the file is called.
    pub unit: &'static str,
    pub row: Row,
}

pub enum Event {
    Row(Located),
    /// Of the input with this name.
    End(String),
}

pub type Events = Box<dyn Iterator<Item = Result<Event>>>;

/// Nothing after an error is to be read.
pub fn events(Source { paths, reading }: Source) -> Events {
    let reading = Arc::new(reading);
    Box::new(paths.into_iter().flat_map(move |path| {
        let rows =
            if *path != *"-" && path.is_dir() { in_folder(&path, reading.clone()) } else { in_file(&path, &reading) };
        rows.chain([Ok(Event::End(name(&path)))])
    }))
}

fn in_file(path: &Path, reading: &Reading) -> Events {
    let file = Arc::<str>::from(name(path));
    let (unit, rows) = format::open(path, reading).unwrap_or_else(|error| ("", Box::new([Err(error)].into_iter())));
    Box::new(rows.map(move |row| {
        let row = row.with_context(|| cannot_read(Path::new(&*file)))?;
        Ok(Event::Row(Located { file: file.clone(), unit, row }))
    }))
}

/// In a folder, a file that may be one article is one record, however broken it is.
fn in_document(path: &Path, reading: &Reading) -> Events {
    let mut events = in_file(path, reading).peekable();
    let cause = match events.peek() {
        Some(Ok(_)) => return Box::new(events),
        Some(Err(error)) => error.root_cause().to_string(),
        None => "it has no records".into(),
    };
    let row = Row { place: 1, raw: Raw::bad(cause) };
    Box::new([Ok(Event::Row(Located { file: name(path).into(), unit: "record", row }))].into_iter())
}

fn in_folder(folder: &Path, reading: Arc<Reading>) -> Events {
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown);
    let (folder, mut others, mut first_other) = (folder.to_owned(), 0, PathBuf::new());
    Box::new(entries.map(Some).chain([None]).flat_map(move |entry| -> Events {
        match entry.map(|entry| entry.map(|entry| (entry.file_type().is_dir(), entry.into_path()))) {
            Some(Err(error)) => return Box::new([Err(error).with_context(|| cannot_read(&folder))].into_iter()),
            Some(Ok((true, _))) => {}
            // news-please stores each page beside the article that it found in it.
            Some(Ok((_, path))) if path.extension() == Some("html".as_ref()) && path.with_added_extension("json").exists() => {}
            Some(Ok((_, path))) if format::is_document(&path) => return in_document(&path, &reading),
            Some(Ok((_, path))) if format::is_known(&path) => return in_file(&path, &reading),
            Some(Ok((_, path))) => {
                others += 1;
                if others == 1 {
                    first_other = path;
                }
            }
            None if others > 0 => note(format!(
                "warning: {}: files whose names say no format of articles are left out: {others}, such as {first_other:?}",
                folder.display()
            )),
            None => {}
        }
        Box::new(std::iter::empty())
    }))
}
