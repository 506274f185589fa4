//! What passes between a supervisor and its worker. The worker has the same arguments, and the same standard input and
//! error. Its standard output carries a line for each message.

use std::io::{self, Write};
use std::sync::LazyLock;

/// In a worker's environment: the index of the input to start at.
pub const FIRST_INPUT: &str = "TSUYA_WORKER";

static FIRST: LazyLock<Option<usize>> = LazyLock::new(|| std::env::var(FIRST_INPUT).ok()?.parse().ok());

pub fn is_worker() -> bool {
    FIRST.is_some()
}

pub fn first_input() -> usize {
    FIRST.unwrap_or(0)
}

pub enum Message {
    /// So many bytes follow, for the real standard output.
    Output(u64),
    /// An input has ended, and all has been said about it.
    Done,
    Failed,
    /// It only finds out whether anyone is listening.
    Heartbeat,
}

impl Message {
    /// Outside a worker, it does nothing.
    pub fn send(&self) -> io::Result<()> {
        match self {
            _ if !is_worker() => Ok(()),
            Self::Output(length) => writeln!(io::stdout(), "output {length}"),
            Self::Done => writeln!(io::stdout(), "done"),
            Self::Failed => writeln!(io::stdout(), "failed"),
            Self::Heartbeat => writeln!(io::stdout()),
        }
    }

    /// `None` for what a driver or another library has printed.
    pub fn parse(line: &str) -> Option<Self> {
        Some(match line.trim_end() {
            "done" => Self::Done,
            "failed" => Self::Failed,
            "" => Self::Heartbeat,
            other => Self::Output(other.strip_prefix("output ")?.parse().ok()?),
        })
    }
}

/// Outside a worker, it is just written.
pub fn write_to_supervisor(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    Message::Output(bytes.len() as u64).send()?;
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}
