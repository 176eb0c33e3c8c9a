//! Progress and warnings on standard error: a bar on a terminal, a line now and then elsewhere.

use std::fmt::Display;
use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, ProgressBar, ProgressFinish, ProgressStyle};

const LINE_EVERY: Duration = Duration::from_secs(30);
const TICKS: u64 = 1000;

/// A line on standard error. Losing it, as to a closed pipe, is no reason to lose the work.
pub fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// A time left, as `HH:MM:SS left`.
pub fn left(seconds: f64) -> String {
    format!("{} left", FormattedDuration(Duration::try_from_secs_f64(seconds).unwrap_or_default()))
}

pub struct Progress {
    bar: ProgressBar,
    last_line: Instant,
}

impl Progress {
    /// For work of a known size.
    pub fn bar() -> Self {
        Self::styled("{bar:24} {percent:>3}% {wide_msg}")
    }

    /// For a stream.
    pub fn spinner() -> Self {
        Self::styled("{spinner} {wide_msg}")
    }

    fn styled(template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("a valid template");
        let bar = ProgressBar::new(TICKS).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, last_line: Instant::now() }
    }

    /// `done` runs from 0 to 1.
    pub fn show(&mut self, done: f64, message: String) {
        if self.bar.is_hidden() && self.last_line.elapsed() >= LINE_EVERY {
            self.last_line = Instant::now();
            note(&message);
        }
        self.bar.set_position((done * TICKS as f64) as u64);
        self.bar.set_message(message);
    }

    /// A line that stays.
    pub fn note(&self, message: impl Display) {
        self.bar.suspend(|| note(message));
    }
}
