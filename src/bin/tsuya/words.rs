//! The words of the command line. On Windows, neither cmd nor PowerShell expands `*.glb`, so the program does.

use std::ffi::OsString;
use std::io;
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempPath;

/// In a worker's environment: a file with the words as they were first expanded.
const HANDED_ON: &str = "TSUYA_WORKER_WORDS";

/// The first is the program's name.
pub fn words() -> &'static [OsString] {
    static WORDS: LazyLock<Vec<OsString>> = LazyLock::new(|| handed_on().unwrap_or_else(|| wild::args_os().collect()));
    &WORDS
}

fn handed_on() -> Option<Vec<OsString>> {
    serde_json::from_slice(&std::fs::read(std::env::var_os(HANDED_ON)?).ok()?).ok()
}

/// Gives a worker the same words. On Windows they go through a file, which must be kept while the worker runs: a command
/// line holds only 32,767 characters there, and a second expansion could match files that were written since.
pub fn hand_on(worker: &mut Command) -> io::Result<Option<TempPath>> {
    if !cfg!(windows) {
        worker.args(words().iter().skip(1));
        return Ok(None);
    }
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    std::fs::write(&file, serde_json::to_vec(words())?)?;
    worker.env(HANDED_ON, &file);
    Ok(Some(file))
}
