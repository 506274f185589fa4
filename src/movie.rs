//! Many images as one file, written as they come.

use std::path::{Path, PathBuf};

use tsuya_film::movie::{self, Kind};

use crate::{Error, ErrorKind, Image};

/// A GIF, APNG or MP4 file that takes no more memory as it grows. MP4 needs the program `ffmpeg`.
///
/// ```no_run
/// # use tsuya::{Look, Movie, Renderer, Series};
/// let look = Look::default().with_trajectory("run.xtc");
/// let (mut scene, views) = Series::frames(1, None, 10).load("start.gro", &look)?;
/// let (mut renderer, mut movie) = (Renderer::new(&scene, scene.settings())?, Movie::new("run.mp4", 25.0)?);
/// for (view, camera) in views.cameras().iter().enumerate() {
///     views.pose(view, &mut scene, &mut renderer)?;
///     movie.push(&renderer.render(camera)?)?;
/// }
/// movie.finish()?;
/// # Ok::<(), tsuya::Error>(())
/// ```
pub struct Movie {
    path: PathBuf,
    kind: Kind,
    fps: f32,
    size: Option<[u32; 2]>,
    inner: Option<movie::Movie>,
}

impl Movie {
    /// In the format that the extension names. It plays `fps` frames a second, from 0.1 to 240. The file is not touched
    /// until [`Movie::finish`].
    pub fn new(path: impl AsRef<Path>, fps: f32) -> Result<Self, Error> {
        let path = path.as_ref();
        let kind = Kind::of(path).ok_or_else(|| Error::output(path, "end its name in .mp4, .gif or .apng"))?;
        check_fps(fps)?;
        kind.probe().map_err(|error| Error::output(path, error))?;
        Ok(Self { path: path.to_owned(), kind, fps, size: None, inner: None })
    }

    /// Adds a frame, which must have the size of the first.
    pub fn push(&mut self, image: &Image) -> Result<(), Error> {
        check_size(&mut self.size, image)?;
        let inner = self.inner.take().map_or_else(|| movie::Movie::new(self.kind, image.size(), self.fps), Ok);
        inner
            .and_then(|inner| self.inner.insert(inner).push(&image.to_rgba8()))
            .map_err(|error| Error::output(&self.path, error))
    }

    /// Writes the file. If that fails, an earlier one stays as it was.
    pub fn finish(self) -> Result<(), Error> {
        let inner = self.inner.ok_or_else(|| Error::new(ErrorKind::Invalid, "the movie has no frames"))?;
        inner.save(&self.path).map_err(|error| Error::output(&self.path, error))
    }
}

impl std::fmt::Debug for Movie {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Movie").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Frames a second.
pub(crate) fn check_fps(fps: f32) -> Result<(), Error> {
    tsuya_scene::check::within("fps", fps, 0.1..=240.0).map_err(Error::invalid)
}

/// Of the first frame, which the others must have too.
fn check_size(first: &mut Option<[u32; 2]>, image: &Image) -> Result<(), Error> {
    let size @ [width, height] = *first.get_or_insert(image.size());
    let other = || Error::new(ErrorKind::Invalid, format!("every frame must be {width}x{height}, as the first is"));
    (image.size() == size).then_some(()).ok_or_else(other)
}
