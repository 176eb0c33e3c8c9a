//! What every command needs of the machine: files, signals, progress and seeded randomness.

pub mod files;
pub mod folder;
pub mod interrupt;
pub mod matrix;
pub mod panics;
pub mod progress;
pub mod random;

/// Cuts `items` into runs, each of which ends with the item that brings its size to `full`.
pub fn batches<T>(items: &[T], full: usize, size: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    let mut sum = 0;
    items.split_inclusive(move |item| {
        sum = if sum >= full { 0 } else { sum } + size(item);
        sum >= full
    })
}
