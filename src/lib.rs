//! Finds news articles whose headline does not match the body.
//!
//! The `incong` program builds datasets and trains runs. This library scores articles, with such a run
//! ([`Detector::open`]) or with the built-in detector:
//!
//! ```
//! use incong::{Article, Detector, Device};
//!
//! let detector = Detector::built_in(Device::Auto)?;
//! let article = Article::new("Ferry fares frozen", "Fares stay as they are.\n\nBook your yoga retreat today.");
//! let scores = detector.try_score(&[article])?;
//! println!("{} {:?}", scores[0].score, scores[0].paragraph_scores);
//! # anyhow::Ok(())
//! ```

#![warn(missing_docs)]

// A module imports only from those above it.

mod config;
mod system;

mod text;

mod corpus;

mod dataset;

mod kernel;

mod nn;

mod optim;

mod encoder;

mod features;

mod model;

mod claim;

mod stance;

mod run;

mod eval;

mod train;

mod paraphrase;

mod web;

mod score;

mod report;

mod serve;

mod cli;

#[doc(hidden)]
pub use cli::{binding, main};
pub use corpus::{Article, Stance};
pub use model::{Evidence, Fault, Prediction};
pub use nn::Device;
pub use run::Detector;

/// Another name for [`Prediction`].
pub type Score = Prediction;
