//! Gathering the samples of one view.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tsuya::{Budget, Event, Film, Reason, Renderer};

use super::Job;
use crate::batch::watchdog;
use crate::console::{self, Failure};
use crate::flags::values::maybe;
use crate::interrupt;
use crate::progress::Progress;
use crate::report::Stage;

/// Past a time limit, the first sample of every pixel is waited for as long again, but at least this long.
const OVERTIME: Duration = Duration::from_secs(10);

impl Job<'_> {
    /// Under a deadline, each of the views that are `left` gets an equal share of the time.
    pub(super) fn budget(&self, checkpoint: Option<&Path>, left: usize) -> Budget {
        let flags = &self.plan.arguments.budget;
        let share = self.deadline.filter(|_| left > 1).map(|deadline| {
            let share = deadline.saturating_duration_since(Instant::now()) / left as u32;
            share.saturating_sub(self.finishing.unwrap_or(share / 2))
        });
        let limit = share.into_iter().chain(flags.time_limit).min();
        maybe(maybe(flags.budget(), limit, Budget::with_time_limit), checkpoint, Budget::with_checkpoint)
    }

    /// Until the budget is spent or a signal has arrived.
    pub(super) fn refine(
        &mut self,
        budget: &Budget,
        renderer: &Renderer,
        film: &mut Film,
        name: String,
    ) -> Result<(), Failure> {
        let (arguments, start) = (self.plan.arguments, Instant::now());
        let patience =
            arguments.budget.time_limit.filter(|_| self.deadline.is_none()).map(|limit| limit + limit.max(OVERTIME));
        if arguments.checkpoint.is_some() {
            watchdog::waive_deadline();
        }
        let (bar, report) = (Progress::new(name), Mutex::new(&mut self.report));
        let outcome = budget.refine(renderer, film, |event| {
            match event {
                Event::Progress(done) => bar.show(done),
                Event::Saved(time) => report.lock().expect("charging doesn't panic").charge(Stage::Write, time),
                Event::SaveFailed(error) => console::warn(&format!("{error}; the render goes on")),
                _ => {}
            }
            let ends = interrupt::has_arrived() || patience.is_some_and(|patience| start.elapsed() > patience);
            if ends { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        watchdog::waive_deadline();
        self.report.lap(Stage::Render);
        outcome?;
        if film.is_finished() || interrupt::has_arrived() {
            return Ok(());
        }
        let problem = format!("some pixels have no sample after {:.0} s", start.elapsed().as_secs_f64());
        Err(Failure::Input(Reason::Timeout, format!("{problem}: raise --time-limit, or choose a smaller size")))
    }
}
