//! Ends a worker whose input overruns a limit where the library can't look, or whose supervisor is gone.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tsuya::{Reason, printable};

use super::channel::Message;
use crate::console::Failure;
use crate::flags::serving::ServingFlags;

/// Past the deadline, the library has this long to stop by itself.
const GRACE: Duration = Duration::from_millis(500);
const HEARTBEAT: Duration = Duration::from_millis(20);
/// How often memory is measured. A thread fills only a few megabytes meanwhile.
const TICK: Duration = Duration::from_millis(2);
/// What the allocator may keep of earlier inputs, in bytes and as a share of the limit.
const MOST_KEPT: u64 = 256 << 20;
const KEPT_SHARE: u64 = 8;

/// The input that is being worked on, and its deadline. The watchdog doesn't act while another holds this.
static WATCHED: Mutex<Option<(PathBuf, Option<Instant>)>> = Mutex::new(None);

fn watched() -> MutexGuard<'static, Option<(PathBuf, Option<Instant>)>> {
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn watch(input: &Path, deadline: Option<Instant>) {
    *watched() = Some((input.to_owned(), deadline));
}

pub fn rest() {
    *watched() = None;
}

/// For work that is worth finishing late, such as writing a picture that is whole.
pub fn waive_deadline() {
    watched().iter_mut().for_each(|(_, deadline)| *deadline = None);
}

/// For brief work that would leave a temporary file behind.
pub fn held_off<T>(work: impl FnOnce() -> T) -> T {
    let _held = watched();
    work()
}

/// Of this process, in bytes.
pub fn resident() -> u64 {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64)
}

#[derive(Clone, Copy)]
pub struct Watchdog {
    /// What the program takes before any input.
    base: u64,
    max_memory: Option<u64>,
    json_errors: bool,
}

pub fn start(&ServingFlags { json_errors, max_memory, .. }: &ServingFlags) -> Result<Watchdog, Failure> {
    let watchdog = Watchdog { base: resident(), max_memory, json_errors };
    let thread = std::thread::Builder::new().spawn(move || watchdog.patrol());
    thread
        .map(|_| watchdog)
        .map_err(|error| Failure::Input(Reason::Machine, format!("a thread can't be started: {error}")))
}

impl Watchdog {
    fn taken(&self) -> u64 {
        resident().saturating_sub(self.base)
    }

    /// Whether so much of earlier inputs is still held that the next deserves a new worker.
    pub fn is_bloated(&self) -> bool {
        self.taken() > self.max_memory.map_or(MOST_KEPT, |most| MOST_KEPT.min(most / KEPT_SHARE))
    }

    fn patrol(self) {
        let mut last_beat = Instant::now();
        loop {
            std::thread::sleep(if self.max_memory.is_some() { TICK } else { HEARTBEAT });
            let watched = watched();
            if let Some((input, deadline)) = &*watched
                && let Some((reason, problem)) = self.overrun(*deadline)
            {
                // Nothing more is to be said about this input.
                let _silence = std::io::stdout().lock();
                let failure = Failure::Input(reason, printable(format!("{}: {problem}", input.display())));
                super::conclude(input, Err(failure), self.json_errors);
                signal_hook::low_level::exit(0);
            } else if last_beat.elapsed() >= HEARTBEAT {
                Message::Heartbeat.send().unwrap_or_else(|_| signal_hook::low_level::exit(1));
                last_beat = Instant::now();
            }
        }
    }

    fn overrun(&self, deadline: Option<Instant>) -> Option<(Reason, String)> {
        // The program itself counts, but for no more than half of a small limit.
        if let Some(most) = self.max_memory.filter(|&most| resident() > most.max(self.base + most / 2)) {
            return Some((Reason::TooLarge, format!("it needs more memory than the limit of {} MiB", most >> 20)));
        }
        (deadline?.elapsed() > GRACE).then(|| (Reason::Timeout, "the deadline has passed".to_owned()))
    }
}
