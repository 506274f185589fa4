//! Why something failed, in a word that a program can act on.

use std::fmt::{self, Display};
use std::io;

tsuya_scene::named_enum! {
    /// Why something failed. Its name is the `kind` that `--json-errors` prints.
    #[non_exhaustive]
    pub enum Reason {
        /// A file has a format, a version or a required extension that tsuya doesn't read.
        Unsupported = "unsupported",
        /// A file is cut off, breaks the rules of its format, or holds nothing that can be rendered.
        Damaged = "damaged",
        /// It is past one of tsuya's limits, or needs more memory than there is or than was allowed.
        TooLarge = "too-large",
        /// Time ran out.
        Timeout = "timeout",
        /// A file can't be read or written.
        Io = "io",
        /// What was asked for is out of range, or isn't in the file.
        Invalid = "invalid",
        /// This machine lacks the threads, instructions, device or library that were asked for.
        Machine = "machine",
        /// The progress callback stopped the render.
        Cancelled = "cancelled",
    }
}

impl From<&io::Error> for Reason {
    fn from(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::FileTooLarge | io::ErrorKind::OutOfMemory => Self::TooLarge,
            _ => Self::Io,
        }
    }
}

/// A failure in words that are yet to be put after a file's name, such as "it is cut off".
#[derive(Clone, Debug)]
pub struct Clause(pub Reason, pub String);

impl Display for Clause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.1)
    }
}

impl From<io::Error> for Clause {
    fn from(error: io::Error) -> Self {
        Self((&error).into(), error.to_string())
    }
}

impl From<&tsuya_scene::Invalid> for Reason {
    /// Of a scene that a reader made.
    fn from(invalid: &tsuya_scene::Invalid) -> Self {
        if invalid.key == "objects" { Self::TooLarge } else { Self::Damaged }
    }
}
