//! What a program around the library needs to know about files.

use std::path::{Path, PathBuf};

use crate::{Error, Look, Scene};

/// What [`Scene::load`] takes a file for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileKind {
    /// A model or molecule, which is shown in a [`Look`](crate::Look).
    Model,
    /// A scene file or pbrt file, which has its own camera and lights.
    Scene,
}

impl FileKind {
    /// The kind that a path's extension names, in either letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let kind = if tsuya_formats::model::is_model(path) { Self::Model } else { Self::Scene };
        tsuya_formats::is_input(path).then_some(kind)
    }
}

impl Scene {
    /// What its file turned out to be, whatever the name. A scene that is built in code has none.
    pub fn file_kind(&self) -> Option<FileKind> {
        self.file_kind
    }

    /// The JSON Schema of a scene file.
    pub fn schema() -> String {
        tsuya_formats::schema()
    }
}

/// An input and every existing file that it names, so that a program can keep from overwriting them.
///
/// Unlike [`Scene::files`], it needs no loading and covers a damaged input, what loading passes over, and what lies
/// outside a model's folder. It reads the input once, in little memory.
pub fn named_files(path: impl AsRef<Path>, look: &Look) -> Vec<PathBuf> {
    tsuya_formats::named::files(path.as_ref(), &look.0)
}

/// Writes a file as the library writes its own: if that fails, an earlier file stays as it was.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    tsuya_film::output::write(path.as_ref(), bytes).map_err(|error| Error::output(path.as_ref(), error))
}

/// Fails where [`write_file`] would, short of a full disk, and leaves nothing behind. Call it before a long render.
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    tsuya_film::output::probe(path.as_ref()).map_err(|error| Error::output(path.as_ref(), error))
}
