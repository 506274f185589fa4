//! Ctrl-C and SIGTERM end the command at once, unless it has samples to save or a temporary file.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

pub const STATUS: u8 = 130;

static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static ARRIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn install() {
    for signal in [SIGINT, SIGTERM] {
        // Without a handler, the signal's default action ends the process just as well.
        _ = flag::register_conditional_shutdown(signal, STATUS.into(), ENDS_AT_ONCE.clone());
        _ = flag::register(signal, ARRIVED.clone());
    }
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
