//! The `incong` program, end to end.

mod cuda;
mod errors;
mod exchange;
mod harness;
mod models;
mod news;
mod report;
mod resume;
mod workflow;
