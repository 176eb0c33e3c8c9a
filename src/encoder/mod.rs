//! Encoders of text that are trained apart from the models that use them.

pub mod vectors;
