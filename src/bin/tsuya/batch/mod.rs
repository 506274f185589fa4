//! Takes inputs in turn, so that none of them can stop the others.
//!
//! Neither a decoder nor a failed allocation can be stopped from within a process. So the command starts itself again as
//! a *worker*, whose `watchdog` ends it past a limit, and the `supervisor` starts another at the next input.

mod channel;
mod supervisor;
mod system;
pub mod watchdog;

use std::path::{Path, PathBuf};
use std::time::Instant;

use channel::Message;
pub use channel::{is_worker, write_to_supervisor};
use serde_json::json;
use tsuya::printable;

use crate::console::{self, Failure};
use crate::flags::serving::ServingFlags;

pub struct Batch<'a> {
    pub inputs: &'a [PathBuf],
    pub flags: &'a ServingFlags,
}

impl Batch<'_> {
    /// The outcome of the whole command, if workers have run it. A plain single input is spared the second process.
    pub fn delegate(&self) -> Option<Result<(), Failure>> {
        self.delegate_with(None)
    }

    /// The same, with a variable that is set in the workers' environment.
    pub fn delegate_with(&self, variable: Option<&str>) -> Option<Result<(), Failure>> {
        let ServingFlags { json_errors, deadline, max_memory } = self.flags;
        let is_served = *json_errors || deadline.is_some() || max_memory.is_some();
        let needs_worker = !is_worker() && (is_served || self.inputs.len() > 1 || system::is_memory_limited());
        let program = needs_worker.then(std::env::current_exe)?.ok()?;
        Some(supervisor::run(self, &program, variable).and_then(|failures| self.sum_up(failures)))
    }

    /// Gives `work` each input's index and deadline.
    pub fn run(&self, mut work: impl FnMut(usize, Option<Instant>) -> Result<(), Failure>) -> Result<(), Failure> {
        let (watchdog, mut failures) = (is_worker().then(|| watchdog::start(self.flags)).transpose()?, 0);
        for (index, input) in self.inputs.iter().enumerate().skip(channel::first_input()) {
            let deadline = self.flags.deadline.map(|time| Instant::now() + time);
            watchdog::watch(input, deadline);
            let outcome = work(index, deadline);
            watchdog::rest();
            failures += usize::from(outcome.is_err());
            conclude(input, outcome, self.flags.json_errors);
            if watchdog.as_ref().is_some_and(watchdog::Watchdog::is_bloated) {
                break;
            }
        }
        if is_worker() { Ok(()) } else { self.sum_up(failures) }
    }

    fn sum_up(&self, failures: usize) -> Result<(), Failure> {
        if failures > 0 && self.inputs.len() > 1 {
            console::say(format!("{failures} of the {} inputs failed", self.inputs.len()));
        }
        if failures > 0 { Err(Failure::Reported) } else { Ok(()) }
    }
}

fn conclude(input: &Path, outcome: Result<(), Failure>, json_errors: bool) {
    let message = if outcome.is_ok() { Message::Done } else { Message::Failed };
    if let Err(failure) = outcome
        && let Failure::Told(kind, message) = failure.about(&printable(input.display())).tell()
        && json_errors
    {
        let line = json!({ "input": input.to_string_lossy(), "error": { "kind": kind, "message": message } });
        _ = console::write_to_stdout(format!("{line}\n").as_bytes()).map_err(Failure::report);
    }
    // The watchdog notices a supervisor that is gone.
    _ = message.send();
}
