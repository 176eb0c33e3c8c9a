//! Turns Ctrl-C into a request that long jobs answer at a safe point.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From here on the first Ctrl-C or `kill` asks, and the second ends the process at once.
pub fn listen() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, REQUESTED.clone())?;
        flag::register(signal, REQUESTED.clone())?;
    }
    // With a handler, passing `ulimit -f` fails the write, as a full disk does, and no longer kills.
    flag::register(SIGXFSZ, Arc::default())?;
    Ok(())
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

pub fn check() -> Result<()> {
    ensure!(!requested(), "interrupted");
    Ok(())
}
