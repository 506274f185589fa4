//! Ctrl-C ends the command at once, but never while it has a temporary file.

use std::sync::Mutex;

static WRITING: Mutex<()> = Mutex::new(());

pub fn install() {
    // Without a handler, the signal's default action ends the process just as well.
    let _ = ctrlc::set_handler(|| {
        let _writing = WRITING.lock();
        crate::console::say("\ninterrupted");
        std::process::exit(130);
    });
}

pub fn postponed<T>(write: impl FnOnce() -> T) -> T {
    let _writing = WRITING.lock();
    write()
}
