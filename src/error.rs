//! What can go wrong.

use std::fmt::{self, Display};
use std::path::Path;

use tsuya_formats::{Reason, printable};

/// A failure, with a message for the user that names the cause and the mend.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    reason: Reason,
    message: String,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file can't be read, or what it holds can't be rendered.
    Input,
    /// A value given in code can't be rendered.
    Invalid,
    /// A file can't be written.
    Output,
    /// This machine lacks the memory, threads, instructions or library that were asked for.
    Machine,
    /// The progress callback stopped the render.
    Cancelled,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let reason = match kind {
            ErrorKind::Input => Reason::Damaged,
            ErrorKind::Invalid => Reason::Invalid,
            ErrorKind::Output => Reason::Io,
            ErrorKind::Machine => Reason::Machine,
            ErrorKind::Cancelled => Reason::Cancelled,
        };
        Self { kind, reason, message: message.to_string() }
    }

    pub(crate) fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    pub(crate) fn input(error: tsuya_formats::Error) -> Self {
        Self::new(ErrorKind::Input, &error).because(error.reason())
    }

    pub(crate) fn invalid(invalid: tsuya_scene::Invalid) -> Self {
        Self::new(ErrorKind::Invalid, invalid)
    }

    pub(crate) fn output(path: &Path, cause: impl Display) -> Self {
        Self::new(ErrorKind::Output, printable(format!("{} can't be written: {cause}", path.display())))
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Why it happened, such as that a file is damaged or too large.
    pub fn reason(&self) -> Reason {
        self.reason
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
