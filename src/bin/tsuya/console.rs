//! What the command says, and how it ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use tsuya_formats::printable;

pub enum Failure {
    /// An input or output failed.
    File(String),
    Usage(String),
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

    pub fn report(self) -> ExitCode {
        if let Self::File(message) | Self::Usage(message) = &self {
            say(format!("error: {message}"));
        }
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

impl From<tsuya::Error> for Failure {
    fn from(error: tsuya::Error) -> Self {
        Self::File(error.to_string())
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
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(bytes)
        .and_then(|()| stdout.flush())
        .map_err(|error| Failure::unwritable(Path::new("standard output"), error))
}
