//! Writes the files of `eval --report`.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::sheet::Sheet;
use super::{analyses, html, latex};
use crate::eval::Evaluation;
use crate::system::files::{cannot_write, replace};
use crate::system::progress::note;

const TITLE: &str = "Headline incongruence: evaluation";

/// Fails now, and not after the runs have been measured.
pub fn check(folder: &Path) -> Result<()> {
    let file = folder.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir());
    ensure!(file.is_none(), "{} is a file: --report takes a folder", file.unwrap_or(folder).display());
    Ok(())
}

/// It replaces an earlier report's files, all of them, and leaves any others.
pub fn write(folder: &Path, evaluations: &[Evaluation]) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
    let write = |name: &str, bytes: &[u8]| replace(&folder.join(name), |file| Ok(file.write_all(bytes)?));
    let sheets = analyses::all(evaluations);
    sheets.iter().try_for_each(|sheet| write(&format!("{}.csv", sheet.name), &sheet.csv()?))?;
    let filled = || sheets.iter().filter(|sheet| !sheet.rows.is_empty());
    let tables =
        |format: fn(&Sheet) -> String| Vec::from_iter(filled().filter(|s| !s.only_plotted).map(format)).join("\n");
    write("report.md", format!("# {TITLE}\n\n{}", tables(Sheet::markdown)).as_bytes())?;
    write("report.tex", tables(latex::table).as_bytes())?;
    write("report.html", html::page(TITLE, filled())?.as_bytes())?;
    note(format!("wrote the report: {}", folder.join("report.html").display()));
    Ok(())
}
