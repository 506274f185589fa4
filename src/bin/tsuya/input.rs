//! Loads an input, which `-` takes from standard input.

use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::sync::OnceLock;

use tsuya::{Look, Reason, Scene, Series, Views};

use crate::console::Failure;

/// One more than the library takes, so that it refuses what is longer.
const MAX_BYTES: u64 = (8 << 30) + 1;

pub fn is_stdin(input: &Path) -> bool {
    input.as_os_str() == "-"
}

/// It is kept, because an input may be loaded again.
fn stdin() -> Result<&'static [u8], Failure> {
    static BYTES: OnceLock<io::Result<Vec<u8>>> = OnceLock::new();
    let read = || {
        let (stdin, mut bytes) = (io::stdin().lock(), Vec::new());
        if stdin.is_terminal() {
            return Err(io::Error::other("it is a terminal: pipe a file to tsuya, or name one"));
        }
        stdin.take(MAX_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    };
    BYTES.get_or_init(read).as_deref().map_err(|error| {
        let reason = if error.kind() == io::ErrorKind::OutOfMemory { Reason::TooLarge } else { Reason::Io };
        Failure::Input(reason, format!("standard input can't be read: {error}"))
    })
}

pub fn load_series(series: &Series, input: &Path, look: &Look) -> Result<(Scene, Views), Failure> {
    Ok(if is_stdin(input) { series.load_bytes("stdin", stdin()?, look) } else { series.load(input, look) }?)
}

pub fn load(input: &Path, look: &Look) -> Result<Scene, Failure> {
    Ok(if is_stdin(input) { Scene::load_bytes("stdin", stdin()?, look) } else { Scene::load_with(input, look) }?)
}

/// For a command that passes the input's name on.
pub fn require_file(input: &Path, command: &str) -> Result<(), Failure> {
    if is_stdin(input) { Err(Failure::usage(format!("`{command}` needs a file, not standard input"))) } else { Ok(()) }
}
