//! What every command needs of the machine: files, signals, progress and seeded randomness.

pub mod files;
pub mod folder;
pub mod interrupt;
pub mod matrix;
pub mod progress;
pub mod random;
