//! Writes a dataset's sets out for other programs. The folder appears whole or not at all.

mod jsonl;
mod npy;
mod pickle;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use self::jsonl::jsonl;
pub use self::npy::npy;
use crate::system::files::cannot_write;
use crate::system::folder::{is_free, stage_beside};
use crate::system::progress::note;

/// An export has no mark by which to know it again, so nothing is ever replaced.
pub fn check_free(out: &Path) -> Result<()> {
    ensure!(is_free(out), "{} already exists: export to a new folder", out.display());
    Ok(())
}

/// `write` fills a folder that has an empty one in it for each of `inner`.
fn write_folder(out: &Path, inner: &[&str], write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let (target, _staging, folder) = stage_beside(out)?;
    inner.iter().try_for_each(|name| fs::create_dir_all(folder.join(name))).with_context(|| cannot_write(out))?;
    write(&folder)?;
    fs::rename(&folder, target).with_context(|| cannot_write(out))?;
    note(format!("exported to {}", out.display()));
    Ok(())
}
