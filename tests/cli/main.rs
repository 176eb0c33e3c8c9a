//! The `incong` program, end to end.

mod cuda;
mod errors;
mod harness;
mod news;
mod resume;
mod workflow;
