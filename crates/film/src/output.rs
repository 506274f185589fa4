//! Writes files so that a reader finds the whole old one or the whole new one, never a part.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Fails where [`write`] would, short of a full disk, and leaves nothing behind.
pub fn probe(path: &Path) -> io::Result<()> {
    stage(path).map(drop)
}

pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let Some((staged, target)) = stage(path)? else { return fill(&mut fs::File::create(path)?) };
    let mut buffered = io::BufWriter::with_capacity(1 << 18, staged.as_file());
    fill(&mut buffered).and_then(|()| buffered.flush())?;
    drop(buffered);
    sync(staged.as_file())?;
    staged.persist(target).map(drop).map_err(|failure| failure.error)
}

/// On macOS `sync_all` is `F_FULLFSYNC`, which network shares refuse. They do take a plain `fsync`.
fn sync(file: &fs::File) -> io::Result<()> {
    let outcome = file.sync_all();
    #[cfg(target_vendor = "apple")]
    let outcome = outcome.or_else(|_| rustix::fs::fsync(file).map_err(io::Error::from));
    outcome
}

/// A temporary file beside the target, and the target. `None` for a pipe or device, which must not be replaced.
fn stage(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder")),
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        Ok(metadata) if metadata.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok(metadata) => Some(metadata.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // A link is written through, not replaced.
    let target = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    if target.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it names a folder"));
    }
    let folder = target.parent().filter(|folder| folder.is_dir());
    let folder =
        folder.ok_or_else(|| io::Error::new(ErrorKind::NotFound, "its folder does not exist; create it first"))?;
    // `File::create_new` gives the user's usual permissions; tempfile's own would be private.
    let staged = tempfile::Builder::new().prefix(".tsuya-").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(permissions) = existing {
        staged.as_file().set_permissions(permissions)?;
    }
    Ok(Some((staged, target)))
}
