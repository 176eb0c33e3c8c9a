//! Reads and writes files so that errors name them and damage shows.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// UTF-8, or what a byte-order mark says. Invalid bytes pass through, so that the caller can name their place.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub fn read_text(path: &Path) -> Result<String> {
    File::open(path).and_then(|file| io::read_to_string(decoded(file))).with_context(|| cannot_read(path))
}

/// The name under which `path` is written until it is whole.
pub fn partial(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".partial");
    name.into()
}

/// Writes `path` whole or leaves it as it was, whatever happens to the process or the disk.
pub fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
    let partial = partial(path);
    let attempt = || -> Result<()> {
        let mut file = BufWriter::new(File::create(&partial)?);
        write(&mut file)?;
        file.flush()?;
        file.get_ref().sync_all()?;
        Ok(fs::rename(&partial, path)?)
    };
    attempt().inspect_err(|_| drop(fs::remove_file(&partial))).with_context(|| cannot_write(path))
}

/// Makes the folders on the way.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let copied = fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| fs::copy(from, to));
    copied.map(drop).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, |file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        Ok(writeln!(file)?)
    })
}

/// For a file too long for anyone to read.
pub fn write_compact_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, |file| Ok(serde_json::to_writer(file, value)?))
}

pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).with_context(|| format!("{} is damaged", path.display()))
}

/// A buffered file whose errors carry its name.
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
}

impl Output {
    pub fn create(path: PathBuf) -> Result<Self> {
        let file = File::create(&path).with_context(|| cannot_write(&path))?;
        Ok(Self { path, file: BufWriter::with_capacity(1 << 18, file) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).with_context(|| cannot_write(&self.path))
    }

    pub fn write_line(&mut self, line: &str) -> Result<()> {
        self.write(line.as_bytes()).and_then(|()| self.write(b"\n"))
    }

    /// For a scratch file, which need not reach the disk.
    pub fn close(mut self) -> Result<()> {
        self.file.flush().with_context(|| cannot_write(&self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        self.file.flush().and_then(|()| self.file.get_ref().sync_all()).with_context(|| cannot_write(&self.path))
    }
}

/// A file's size and hash, as it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checksum {
    bytes: u64,
    xxh3: String,
}

impl Checksum {
    pub fn of(path: &Path) -> Result<Self> {
        let mut hasher = Xxh3Default::new();
        let bytes = File::open(path)
            .and_then(|file| io::copy(&mut BufReader::with_capacity(1 << 18, file), &mut hasher))
            .with_context(|| cannot_read(path))?;
        Ok(Self { bytes, xxh3: format!("{:016x}", hasher.digest()) })
    }

    pub fn verify(&self, path: &Path) -> Result<()> {
        let (found, name) = (Self::of(path)?, path.display());
        ensure!(found.bytes == self.bytes, "{name} is damaged: it has {} bytes, not {}", found.bytes, self.bytes);
        ensure!(found == *self, "{name} is damaged: its checksum is not the one that it was written with");
        Ok(())
    }
}

#[allow(unsafe_code)]
pub fn map(path: &Path) -> Result<memmap2::Mmap> {
    // SAFETY: only our own finished files are mapped, and they are replaced by renaming, never changed in place.
    File::open(path).and_then(|file| unsafe { memmap2::Mmap::map(&file) }).with_context(|| cannot_read(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        replace(&path, |file| Ok(file.write_all(b"old")?)).unwrap();
        let error = replace(&path, |file| {
            file.write_all(b"half")?;
            Err(io::Error::from(io::ErrorKind::StorageFull).into())
        });
        assert_eq!(error.unwrap_err().to_string(), cannot_write(&path));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
