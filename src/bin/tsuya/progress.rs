//! How far a render has come: a bar on a terminal, and now and then a line in a log.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::console;

const STEPS: u64 = 10_000;
const SECONDS_BETWEEN_LINES: u64 = 10;

pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    step: AtomicU64,
    lines: AtomicU64,
}

impl Progress {
    pub fn new(name: String) -> Self {
        let style =
            ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {msg}").expect("the template is valid");
        let bar = ProgressBar::new(STEPS).with_style(style).with_prefix(name);
        Self { bar, start: Instant::now(), step: AtomicU64::new(0), lines: AtomicU64::new(0) }
    }

    /// `done` runs from 0 to 1.
    pub fn show(&self, done: f64) {
        let step = (done * STEPS as f64) as u64;
        if self.step.fetch_max(step, Ordering::Relaxed) >= step {
            return;
        }
        let elapsed = self.start.elapsed();
        let left = || format!("{} left", HumanDuration(elapsed.mul_f64((1.0 - done) / done)));
        let line = elapsed.as_secs() / SECONDS_BETWEEN_LINES;
        if !self.bar.is_hidden() {
            self.bar.set_position(step);
            self.bar.set_message(format!("{:>15}", left()));
        } else if self.lines.fetch_max(line, Ordering::Relaxed) < line {
            console::say(format!("{}: {:.0}%, {}", self.bar.prefix(), 100.0 * done, left()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
