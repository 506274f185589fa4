//! Looking into a picture that has come out blank, as far as the limits leave room for that.

use std::time::{Duration, Instant};

use tsuya::{Camera, Check, Limits, Reason, Scene, Settings, printable};

use super::Job;
use crate::batch::watchdog;
use crate::console::Failure;
use crate::flags::values::maybe;
use crate::{console, input, interrupt};

/// The time for its small renders, and under a time limit.
const ALLOWANCE: Duration = Duration::from_secs(20);
const SHORT_ALLOWANCE: Duration = Duration::from_secs(2);
/// It may load or build the scene so many times, and have this many copies of it at once.
const BUILDS: u32 = 4;
const COPIES: u64 = 3;

impl Job<'_> {
    /// The picture has been written, so a signal need not wait. A scene that was dropped is loaded again.
    pub(super) fn tell_why_blank(&mut self, settings: &Settings, camera: &Camera) {
        if std::mem::replace(&mut self.is_diagnosed, true) || interrupt::has_arrived() {
            return;
        }
        let reason = match self
            .limits_of_diagnosis()
            .map(|limits| interrupt::allowed(|| self.diagnose(settings, camera, limits)))
        {
            Some(Ok(check)) => check.problems().first().map(|problem| problem.message().to_owned()),
            Some(Err(failure)) if !matches!(failure, Failure::Input(Reason::Timeout | Reason::TooLarge, _)) => None,
            _ => Some("`tsuya check` may tell why".to_owned()),
        };
        let warning =
            reason.map(|reason| printable(format!("{}: the picture is blank: {reason}", self.input.display())));
        self.report.warnings.extend(warning.inspect(console::warn));
    }

    /// `None` if it would put the input past its own.
    fn limits_of_diagnosis(&self) -> Option<Limits> {
        let (arguments, built) = (self.plan.arguments, Instant::now() + self.preparation * BUILDS);
        let end = built + if arguments.budget.time_limit.is_some() { SHORT_ALLOWANCE } else { ALLOWANCE };
        let fits =
            arguments.serving.max_memory.is_none_or(|most| watchdog::resident() + COPIES * self.scene_bytes < most);
        let limits = arguments.serving.limits(Some(maybe(end, self.deadline, Instant::min)));
        (fits && self.deadline.is_none_or(|deadline| built < deadline)).then_some(limits)
    }

    fn diagnose(&self, settings: &Settings, camera: &Camera, limits: Limits) -> Result<Check, Failure> {
        let check = |scene: &Scene| Check::new(scene, camera, &settings.clone().with_limits(limits));
        let look = self.plan.arguments.picture.look().with_limits(limits);
        Ok(match &self.scene {
            Some(scene) => check(scene),
            None => check(&input::load_series(&self.plan.series, self.input, &look)?.0),
        }?)
    }
}
