//! What a supervisor asks of the operating system.

pub use own::*;

#[cfg(unix)]
mod own {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, ExitStatus};

    use rustix::process::{Pid, Resource, Signal, getrlimit, kill_process};
    use signal_hook::consts::{SIGABRT, SIGKILL};

    /// As by `ulimit -v`.
    pub fn is_memory_limited() -> bool {
        [Resource::As, Resource::Data].into_iter().any(|resource| getrlimit(resource).current.is_some())
    }

    /// Rust aborts when an allocation fails, and the system kills the process that has taken most.
    pub fn ran_out_of_memory(status: ExitStatus) -> bool {
        matches!(status.signal(), Some(SIGABRT | SIGKILL))
    }

    pub fn pass_on_signal(worker: &Child) {
        _ = kill_process(Pid::from_child(worker), Signal::TERM);
    }
}

#[cfg(not(unix))]
mod own {
    use std::process::{Child, ExitStatus};

    pub fn is_memory_limited() -> bool {
        false
    }

    /// Rust aborts when an allocation fails, which on Windows has this status.
    pub fn ran_out_of_memory(status: ExitStatus) -> bool {
        status.code() == Some(0xC000_0409_u32.cast_signed())
    }

    /// Ctrl-C reaches every process of a console.
    pub fn pass_on_signal(_: &Child) {}
}
