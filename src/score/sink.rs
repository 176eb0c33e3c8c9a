//! Where scores go. A file gets its name only when it is complete.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use crate::system::files::{cannot_write, partial};

pub enum Sink {
    /// Standard output, a pipe or a device, with its name.
    Stream(PathBuf, Box<dyn Write>),
    File {
        path: PathBuf,
        file: File,
        bytes: u64,
    },
}

impl Sink {
    pub fn open(out: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let Some(out) = out.filter(|out| *out != "-") else {
            return Ok(Sink::Stream("standard output".into(), Box::new(io::stdout())));
        };
        if out.exists() && !out.is_file() {
            return Ok(Sink::Stream(out.into(), Box::new(File::create(out).with_context(|| cannot_write(out))?)));
        }
        let path = fs::canonicalize(out).unwrap_or(out.into());
        let is_input = inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == path));
        ensure!(!is_input, "{} is an input, and the scores would replace it: name another --out", out.display());
        Ok(Sink::File { file: File::create(partial(&path)).with_context(|| cannot_write(out))?, path, bytes: 0 })
    }

    /// `lines` are whole lines, and a file gets all of them or none.
    pub fn write(&mut self, lines: &[u8]) -> Result<()> {
        match self {
            Sink::Stream(name, out) => {
                out.write_all(lines).and_then(|()| out.flush()).with_context(|| cannot_write(name))
            }
            Sink::File { path, file, bytes } => {
                file.write_all(lines)
                    .inspect_err(|_| drop(file.set_len(*bytes)))
                    .with_context(|| cannot_write(path))?;
                *bytes += lines.len() as u64;
                Ok(())
            }
        }
    }

    /// After a failure, the scores so far stay in `FILE.partial`: they may be hours of work.
    pub fn finish(self, outcome: Result<()>) -> Result<()> {
        let Sink::File { path, file, bytes } = self else { return outcome };
        match outcome {
            Ok(()) => {
                file.sync_all().and_then(|()| fs::rename(partial(&path), &path)).with_context(|| cannot_write(&path))
            }
            Err(cause) if bytes > 0 => Err(anyhow!("{cause:#}; the scores so far are in {}", partial(&path).display())),
            Err(cause) => {
                let _ = fs::remove_file(partial(&path));
                Err(cause)
            }
        }
    }
}
