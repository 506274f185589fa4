//! Opens an input, on disk or in memory: finds its format, and takes it out of its gzip or ZIP file.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::format::{Format, HEAD_BYTES};
use crate::model::{self, Archive, Home, Options, claims};
use crate::{Error, Limits, Reason, foreign, scene_file};

pub struct Input {
    /// For messages, and for the names that start from its folder. Within a ZIP file, it goes on from that one's path.
    pub path: PathBuf,
    pub format: Format,
    pub bytes: Vec<u8>,
    /// What the limits on expansion go by, in bytes.
    pub size: u64,
    pub home: Home,
    /// The file on disk that holds it.
    pub file: Option<PathBuf>,
    /// Whether it has no `bytes`, and its frames are read from there as they are needed.
    pub is_on_disk: bool,
}

/// The first bytes of a regular file, and its size.
pub fn head(path: &Path) -> io::Result<(Vec<u8>, u64)> {
    let (size, mut head) = (crate::size(path)?, Vec::new());
    File::open(path)?.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok((head, size))
}

fn unknown(path: &Path) -> Error {
    Error::in_file(path, format!("is neither a scene file (.toml or .pbrt) nor a model ({})", model::FORMATS))
        .because(Reason::Unsupported)
}

/// A format that we know of is named, even under the extension of another.
fn refuse_foreign(path: &Path, head: &[u8], size: u64, format: Option<Format>) -> Result<(), Error> {
    let verdict = foreign::verdict(path, head, format.is_none_or(|own| own == Format::Zip));
    match verdict.filter(|_| format.is_none_or(|own| own == Format::Zip || !own.is_borne_out(head, size))) {
        Some(verdict) => Err(Error::in_file(path, verdict).because(Reason::Unsupported)),
        None => Ok(()),
    }
}

fn limit(format: Option<Format>) -> u64 {
    if format == Some(Format::SceneFile) { scene_file::MAX_BYTES } else { model::MAX_BYTES }
}

impl Input {
    /// What its first bytes rule out is refused before the rest is read.
    pub fn open(path: &Path, limits: &Limits) -> Result<Self, Error> {
        if path.is_dir() {
            let problem = format!("is a folder: name the files in it, as in {}", path.join("*.glb").display());
            return Err(Error::in_file(path, problem).because(Reason::Io));
        }
        let (head, size) = head(path).map_err(|error| crate::unreadable(path, error))?;
        let format = Format::of(path, &head, size);
        refuse_foreign(path, &head, size, format)?;
        if format.is_none() && !model::is_gzip(&head) {
            return Err(unknown(path));
        } else if let Some(format) = format.filter(|&format| model::is_read_in_parts(format, &head, size)) {
            let (path, home) = (path.to_owned(), Home::Folder);
            return Ok(Self {
                file: Some(path.clone()),
                path,
                format,
                bytes: Vec::new(),
                size,
                home,
                is_on_disk: true,
            });
        }
        claims::check(path, limits).map_err(|clause| Error::unusable(path, clause))?;
        let input = Self::new(path, crate::read_input(path, limit(format))?, Home::Folder, limits)?;
        Ok(Self { file: Some(path.to_owned()), ..input })
    }

    /// It counts as lying in the `root`. Without one, it can read no other file.
    pub fn from_bytes(name: &Path, bytes: Vec<u8>, Options { root, limits, .. }: &Options) -> Result<Self, Error> {
        limits.allow(bytes.len() as u64).map_err(|clause| Error::unusable(name, clause))?;
        let in_root = |root: &Path| root.join(name.file_name().unwrap_or("input".as_ref()));
        match root {
            _ if bytes.is_empty() => Err(Error::in_file(name, "is empty")),
            Some(root) => Self::new(&in_root(root), bytes, Home::Folder, limits),
            None => Self::new(name, bytes, Home::Nowhere, limits),
        }
    }

    fn new(path: &Path, bytes: Vec<u8>, home: Home, limits: &Limits) -> Result<Self, Error> {
        let bytes = model::unpacked(bytes, limits).map_err(|clause| Error::unusable(path, clause))?;
        let size = bytes.len() as u64;
        let format = Format::of(path, &bytes, size);
        refuse_foreign(path, &bytes, size, format)?;
        let format = format.ok_or_else(|| unknown(path))?;
        crate::check_size(size, limit(Some(format))).map_err(|error| crate::unreadable(path, error))?;
        let input = Self { path: path.to_owned(), format, bytes, size, home, file: None, is_on_disk: false };
        if !matches!(format, Format::Zip | Format::ThreeMf) {
            return Ok(input);
        }
        let archive = Archive::new(path, input.bytes, *limits).map_err(|clause| Error::unusable(path, clause))?;
        if archive.is_3mf() || (format == Format::ThreeMf && archive.named_models().is_empty()) {
            return Ok(Self { format: Format::ThreeMf, bytes: archive.into_bytes(), ..input });
        }
        let (path, format, bytes) = archive.model().map_err(|clause| Error::unusable(path, clause))?;
        Ok(Self { path, format, bytes, home: Home::Archive(archive.into()), ..input })
    }

    /// A scene may read any file only if its name says that it is one: an upload could otherwise pass for a model.
    pub fn is_trusted(&self) -> bool {
        self.file.is_some() && Format::of_name(&self.path) == Some(self.format)
    }
}
