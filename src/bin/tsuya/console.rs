//! What the command says, and how it ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use tsuya::{Choice, Reason, printable};

pub enum Failure {
    /// A file can't be read or written.
    File(String),
    Input(Reason, String),
    /// A worker has died, and not for lack of memory.
    Crash(String),
    Usage(String),
    /// It has been printed. The kind and the message are kept for `--json-errors`.
    Told(&'static str, String),
    /// Some inputs failed, and each has had its message.
    Reported,
}

impl Failure {
    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::File(printable(format!("{} can't be written: {cause}", path.display())))
    }

    pub fn usage(message: impl Display) -> Self {
        Self::Usage(printable(message))
    }

    /// Names the input where a limit's message doesn't.
    pub fn about(self, input: &str) -> Self {
        match self {
            Self::Input(reason @ (Reason::TooLarge | Reason::Timeout), message) if !message.starts_with(input) => {
                Self::Input(reason, format!("{input}: {message}"))
            }
            other => other,
        }
    }

    /// Prints it, unless that has been done.
    pub fn tell(self) -> Self {
        let (kind, message) = match self {
            Self::File(message) => (Reason::Io.name(), message),
            Self::Input(reason, message) => (reason.name(), message),
            Self::Crash(message) => ("crash", message),
            Self::Usage(message) => (Reason::Invalid.name(), message),
            Self::Told(..) | Self::Reported => return self,
        };
        say(format!("error: {message}"));
        Self::Told(kind, message)
    }

    pub fn report(self) -> ExitCode {
        let status = if matches!(self, Self::Usage(_)) { 2 } else { 1 };
        self.tell();
        ExitCode::from(status)
    }
}

impl From<tsuya::Error> for Failure {
    fn from(error: tsuya::Error) -> Self {
        Self::Input(error.reason(), error.to_string())
    }
}

/// A line on standard error. A closed terminal is no reason to lose a render, so a failure is ignored.
pub fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn warn(warning: &impl Display) {
    say(format!("warning: {warning}"));
}

pub fn write_to_stdout(bytes: &[u8]) -> Result<(), Failure> {
    crate::batch::write_to_supervisor(bytes).map_err(|error| Failure::unwritable(Path::new("standard output"), error))
}
