//! Ctrl-C and the like end the command at once, unless it has samples to save or a temporary file.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::*;
use signal_hook::flag;

pub const STATUS: u8 = 130;

static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static ARRIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn install() {
    for signal in [SIGINT, SIGTERM].into_iter().chain(other_signals()) {
        // Without a handler, the signal's default action ends the process just as well.
        _ = flag::register_conditional_shutdown(signal, STATUS.into(), ENDS_AT_ONCE.clone());
        _ = flag::register(signal, ARRIVED.clone());
    }
    // Past `ulimit -f`, a write then fails as on a full disk.
    #[cfg(unix)]
    let _ = flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)));
}

/// Those of a closed terminal, and those that schedulers send before they kill. One that came ignored, as under
/// `nohup`, stays so. Only Linux tells that without unsafe code, so elsewhere SIGHUP is left as it is.
#[cfg(unix)]
fn other_signals() -> impl Iterator<Item = i32> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let ignored = mask.unwrap_or(1 << (SIGHUP - 1));
    [SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU].into_iter().filter(move |signal| ignored & (1 << (signal - 1)) == 0)
}

#[cfg(not(unix))]
fn other_signals() -> impl Iterator<Item = i32> {
    std::iter::empty()
}

pub fn has_arrived() -> bool {
    ARRIVED.load(Ordering::Relaxed)
}

/// A signal takes effect once `work` is done, which may ask whether one [`has_arrived`].
pub fn postponed<T>(work: impl FnOnce() -> T) -> T {
    let is_outermost = ENDS_AT_ONCE.swap(false, Ordering::SeqCst);
    let outcome = work();
    ENDS_AT_ONCE.store(is_outermost, Ordering::SeqCst);
    if is_outermost && has_arrived() {
        crate::console::say("interrupted");
        std::process::exit(STATUS.into());
    }
    outcome
}

/// For what may wait for ever, within work that is postponed.
pub fn allowed<T>(work: impl FnOnce() -> T) -> T {
    let before = ENDS_AT_ONCE.swap(true, Ordering::SeqCst);
    let outcome = work();
    ENDS_AT_ONCE.store(before, Ordering::SeqCst);
    outcome
}
