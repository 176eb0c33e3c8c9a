//! Opens a file or standard input as text, whatever its compression, and tells its format.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::delimited::Head;
use super::{Rows, csv, fnc, jsonl, npy};
use crate::system::files::decoded;

/// The first `count` bytes, and a reader that still has them.
fn peek(mut input: Box<dyn Read>, count: u64) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut head = Vec::new();
    input.by_ref().take(count).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(input))))
}

fn decompressed(input: Box<dyn Read>) -> io::Result<Box<dyn Read>> {
    let (magic, input) = peek(input, 4)?;
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(input)),
        // A frame, or the skippable one that pzstd opens with.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Box::new(zstd::Decoder::new(input)?),
        [0xfd, b'7', b'z', b'X'] => Box::new(liblzma::read::XzDecoder::new_multi_decoder(input)),
        _ => input,
    })
}

pub fn open_text(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let bytes: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    Ok(Box::new(BufReader::with_capacity(1 << 16, decoded(decompressed(bytes)?))))
}

/// Such a file is labelled by its nature. A pipe cannot be looked into, and is taken not to be one.
pub fn is_authors_csv(path: &Path) -> bool {
    let head = || Head::read(open_text(path)?);
    path.is_file() && head().is_ok_and(|head| csv::authors_header(&head).is_some())
}

pub fn open(path: &Path, labelled: bool) -> Result<Rows> {
    if npy::is_matrix(path) {
        return npy::rows(path, labelled);
    }
    let (head, text) = peek(open_text(path)?, 16)?;
    let text: Box<dyn BufRead> = Box::new(BufReader::with_capacity(1 << 16, text));
    let table = |text| match Head::read(text)? {
        head if fnc::is_stances(path, &head) => fnc::rows(path, head, labelled),
        head => csv::rows(head, labelled),
    };

    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let named = |endings: &[&str]| name.split('.').skip(1).any(|ending| endings.contains(&ending));
    let binary = [&b"PK\x03\x04"[..], b"PAR1", b"BZh", b"SQLite format"].iter().any(|magic| head.starts_with(magic));
    ensure!(!binary, "it is not JSON Lines or CSV, plain or compressed with gzip, zstd or xz");
    match head.trim_ascii_start().first() {
        _ if named(&["csv", "tsv"]) => table(text),
        Some(b'{') => Ok(jsonl::rows(text, labelled)),
        _ if named(&["jsonl", "ndjson"]) => Ok(jsonl::rows(text, labelled)),
        Some(b'[') => bail!("it is a JSON array, not JSON Lines: convert it with `jq -c '.[]'`"),
        _ => table(text),
    }
}
