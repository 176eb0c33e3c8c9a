//! The layers that networks are built of. Each runs on our kernels on the CPU, and on libtorch's operators on a GPU.

mod attention;
mod backend;
mod embedding;
mod gru;
pub mod init;
mod linear;
#[cfg(test)]
mod parity;
mod pass;
mod weights;

pub use crate::kernel::gru::Reading;
pub use backend::{Backend, Device, to_vec};
pub use gru::Gru;
pub use pass::{Gradients, Pass};
pub use weights::{Builder, Weights};
