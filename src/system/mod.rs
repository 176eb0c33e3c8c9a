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

/// Finishes each item on this thread, while other threads prepare the next.
pub fn ahead<T: Sync, P: Send, R>(
    items: &[T],
    prepare: impl Fn(&T) -> P + Sync,
    mut finish: impl FnMut(&T, P) -> R,
) -> Vec<R> {
    let mut next = items.first().map(&prepare);
    let step = |(at, item): (usize, &T)| {
        let prepared = next.take().expect("the step before has prepared it");
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = items.get(at + 1).map(&prepare));
            finish(item, prepared)
        })
    };
    items.iter().enumerate().map(step).collect()
}
