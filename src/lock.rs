//! Keeps a second render away from a checkpoint that one is using.

use std::ffi::OsStr;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use crate::Error;

/// A render that was killed just now may take this long to let go.
const PATIENCE: Duration = Duration::from_millis(500);

/// It is on a file beside the checkpoint, because each save replaces that. The system lifts it if the process dies.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    /// `None` where the folder can't be written or has no locks, as on some clusters. That is no reason not to render.
    pub fn take(checkpoint: &Path) -> Result<Option<Self>, Error> {
        let (real, start) = (checkpoint.canonicalize().unwrap_or_else(|_| checkpoint.to_owned()), Instant::now());
        let name = [OsStr::new(""), real.file_name().unwrap_or_default(), OsStr::new("lock")].join(OsStr::new("."));
        let path = real.with_file_name(name);
        while start.elapsed() < PATIENCE {
            let Ok(held) = File::options().append(true).read(true).create(true).open(&path).and_then(Handle::from_file)
            else {
                return Ok(None);
            };
            match held.as_file().try_lock() {
                // The last holder may have removed the file since it was opened.
                Ok(()) if Handle::from_path(&path).is_ok_and(|named| named == held) => {
                    return Ok(Some(Self { path, _held: held }));
                }
                Ok(()) | Err(TryLockError::WouldBlock) => std::thread::sleep(PATIENCE / 50),
                Err(TryLockError::Error(_)) => {
                    _ = std::fs::remove_file(path);
                    return Ok(None);
                }
            }
        }
        Err(Error::output(checkpoint, "another render is using it; wait for that, or choose another name"))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
    }
}
