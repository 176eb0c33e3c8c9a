//! The `incong` program, end to end.

mod builtin;
mod cuda;
mod errors;
mod exchange;
mod graph;
mod harness;
mod models;
mod news;
mod report;
mod resume;
mod workflow;
