//! How many samples each round of a render adds, and when a deadline ends them. The bits don't depend on it.

use std::time::{Duration, Instant};

use crate::Settings;

/// A round with fewer samples than this leaves lanes and queues short of work.
const ROUND_SAMPLES: u32 = 16;
/// A render with more samples than this in all starts with small rounds, so that it soon has a whole picture.
const LONG_RENDER: u64 = 100_000_000;
/// In seconds for a million pixels: to gather and encode them, and for one thread to denoise them.
const WRITING: f64 = 0.15;
const DENOISING: f64 = 1.5;
/// A picture may be this late for the sake of its denoising.
const LENIENCE: Duration = Duration::from_millis(500);

pub struct Pace {
    starts_small: bool,
    deadline: Option<Instant>,
    /// What developing and writing will take.
    finishing: Duration,
    /// When the last round began, and how many samples it added.
    last: Option<(Instant, u32)>,
}

impl Pace {
    /// If it `is_timed`, the caller may end it at any moment.
    pub fn new(settings: &Settings, is_timed: bool) -> Self {
        let (pixels, deadline) = (settings.size().map(u64::from).iter().product::<u64>(), settings.limits.0.deadline);
        let denoising = if settings.inner.denoises() { DENOISING / rayon::current_num_threads() as f64 } else { 0.0 };
        Self {
            starts_small: is_timed || pixels * u64::from(settings.samples()) > LONG_RENDER,
            deadline,
            finishing: Duration::from_secs_f64(pixels as f64 * 1e-6 * (WRITING + denoising)),
            last: None,
        }
    }

    /// For samples, when the least that any tile has is `done`. The first may take all the time that there is.
    fn time_left(&self, done: u32) -> Option<Duration> {
        let left = self.deadline?.saturating_duration_since(Instant::now());
        Some(if done == 0 { left } else { left.saturating_sub(self.finishing) })
    }

    pub fn is_up(&self, done: u32) -> bool {
        self.time_left(done) == Some(Duration::ZERO)
    }

    pub fn has_time_to_denoise(&self) -> bool {
        self.deadline
            .is_none_or(|deadline| (Instant::now() + self.finishing).saturating_duration_since(deadline) <= LENIENCE)
    }

    /// The count that the next round brings tiles to, or `None` if there is no time for one. A wave can't be stopped
    /// half way, so under a deadline a round has only as many samples as will fit at the last one's speed.
    pub fn next_round(&mut self, done: u32) -> Option<u32> {
        let usual = match done {
            0 if self.starts_small => 1,
            1..4 => 4,
            _ => (done + 1 + done / 8).next_multiple_of(ROUND_SAMPLES),
        };
        let fitting = match (self.time_left(done), self.last) {
            (None, _) => u32::MAX,
            (Some(left), None) => u32::from(!left.is_zero()),
            (Some(left), Some((start, samples))) => {
                (left.div_duration_f64(start.elapsed()) * f64::from(samples)) as u32
            }
        };
        let samples = fitting.min(usual - done);
        self.last = Some((Instant::now(), samples));
        (samples > 0).then_some(done + samples)
    }
}
