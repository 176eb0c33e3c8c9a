//! Keeps the outputs of the frozen layers on disk, so that a pair goes through them only once.
//!
//! The file is a series of records: a pair's hash, its count of bytes and its checksum, each in eight bytes, and then
//! its states as 16-bit floats.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::system::files::{cannot_read, cannot_write};
use crate::system::folder::lock;

const HEADER: u64 = 24;

pub struct StateCache {
    path: PathBuf,
    file: File,
    _lock: File,
    most_bytes: u64,
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    /// For each hash, where its states begin, their length and their checksum.
    places: HashMap<u64, (u64, usize, u64)>,
    end: u64,
}

impl StateCache {
    /// Drops a last record that a kill cut short.
    pub fn open(path: &Path, most_bytes: u64) -> Result<Self> {
        let open = || -> Result<_> {
            std::fs::create_dir_all(path.parent().unwrap_or(path))?;
            let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            let (alone, size, mut index, mut header) =
                (lock(path)?, file.metadata()?.len(), Index::default(), [0u64; 3]);
            while file.read_exact_at(bytemuck::cast_slice_mut(&mut header), index.end).is_ok()
                && (1..=size - index.end - HEADER).contains(&header[1])
            {
                index.places.insert(header[0], (index.end + HEADER, header[1] as usize, header[2]));
                index.end += HEADER + header[1];
            }
            file.set_len(index.end)?;
            Ok(Self { path: path.into(), file, _lock: alone, most_bytes, index: Mutex::new(index) })
        };
        open().with_context(|| cannot_write(path))
    }

    /// A damaged record counts as absent, so that its states are computed again.
    pub fn get(&self, key: u64) -> Result<Option<Vec<u8>>> {
        let place = self.index.lock().unwrap_or_else(PoisonError::into_inner).places.get(&key).copied();
        let Some((start, length, checksum)) = place else { return Ok(None) };
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, start).with_context(|| cannot_read(&self.path))?;
        Ok(Some(bytes).filter(|bytes| xxh3_64_with_seed(bytes, key) == checksum))
    }

    /// Does nothing once the file is as large as it may be.
    pub fn put(&self, key: u64, bytes: &[u8]) -> Result<()> {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, end) = (index.end, index.end + HEADER + bytes.len() as u64);
        if end <= self.most_bytes {
            let checksum = xxh3_64_with_seed(bytes, key);
            let record = [bytemuck::cast_slice(&[key, bytes.len() as u64, checksum]), bytes].concat();
            self.file.write_all_at(&record, start).with_context(|| cannot_write(&self.path))?;
            index.places.insert(key, (start + HEADER, bytes.len(), checksum));
            index.end = end;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_outlasts_a_torn_write_and_stays_within_its_size() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("states.bin");
        let cache = StateCache::open(&path, 66).unwrap();
        [(1, "first"), (2, "second"), (3, "too much")]
            .iter()
            .for_each(|(key, text)| cache.put(*key, text.as_bytes()).unwrap());
        assert_eq!([2, 3].map(|key| cache.get(key).unwrap()), [Some(b"second".into()), None]);
        cache.file.set_len(56).unwrap();
        drop(cache);
        let cache = StateCache::open(&path, 66).unwrap();
        assert_eq!([1, 2].map(|key| cache.get(key).unwrap()), [Some(b"first".into()), None]);
    }

    #[test]
    fn no_flipped_bit_gives_other_states() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("states.bin");
        StateCache::open(&path, 99).unwrap().put(1, b"first").unwrap();
        let whole = std::fs::read(&path).unwrap();
        for bit in 0..8 * whole.len() {
            let mut bytes = whole.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            let damaged = folder.path().join(format!("{bit}.bin"));
            std::fs::write(&damaged, bytes).unwrap();
            let cache = StateCache::open(&damaged, 99).unwrap();
            assert!((0..4).all(|key| cache.get(key).unwrap().is_none()), "{bit}");
        }
    }
}
