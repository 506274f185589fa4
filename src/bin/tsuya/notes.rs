//! A hidden note beside a picture says that it may not be what its name suggests, so that no later run takes it for
//! that. Most pictures have none.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::console::Failure;
use crate::naming::Output;

const TO_BE_REDONE: &str = "unfinished\n";

impl Output {
    /// From `a.png` to `.a.png.tsuya`.
    fn note_path(&self) -> PathBuf {
        let name = [".".as_ref(), self.path.file_name().unwrap_or_default(), ".tsuya".as_ref()];
        self.path.with_file_name(OsString::from_iter(name))
    }

    /// Whether the file is there, with the note that it is to have.
    pub fn is_there(&self) -> bool {
        self.path.is_file() && fs::read_to_string(self.note_path()).ok() == self.note
    }

    pub fn mark_unfinished(&mut self) {
        self.note = Some(TO_BE_REDONE.to_owned());
    }

    /// For a name that another run may give to another input.
    pub fn mark_as_of(&mut self, input: &Path) {
        let relative = self.path_to(input).unwrap_or_else(|| input.to_owned());
        self.note = Some(format!("a picture of {}\n", relative.as_os_str().as_encoded_bytes().escape_ascii()));
    }

    /// Notes that the file must be rendered again.
    pub fn void(&self) -> Result<(), Failure> {
        self.put_note(TO_BE_REDONE)
    }

    fn put_note(&self, text: &str) -> Result<(), Failure> {
        fs::write(self.note_path(), text).map_err(|error| Failure::unwritable(&self.note_path(), error))
    }

    /// Wherever the process is killed, no note vouches for the wrong picture.
    pub fn with_note(&self, write: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
        match &self.note {
            Some(note) => self.void().and_then(|()| write()).and_then(|()| self.put_note(note)),
            None => write().map(|()| _ = fs::remove_file(self.note_path())),
        }
    }

    /// What is left of an earlier run is no reason to fail.
    pub fn remove(&self) {
        _ = fs::remove_file(&self.path).and_then(|()| fs::remove_file(self.note_path()));
    }
}
