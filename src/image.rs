//! A finished picture.

use std::path::Path;

use tsuya_film::{Encoding, Film, Layout, TILE_SIDE};

use crate::limits::exceeded;
use crate::{Error, ErrorKind, Format, Pass, Reason, Settings};

/// A picture in linear light, with the passes that were asked for.
#[derive(Clone)]
pub struct Image {
    pub(crate) inner: tsuya_film::Image,
    pub(crate) encoding: Encoding,
    pub(crate) invalid_samples: u64,
}

pub(crate) fn unencodable(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Output, format!("the image can't be encoded: {error}"))
}

impl Image {
    /// An image of your own, to be encoded as sRGB with no tone mapping. `values` has the [channels](Image::channel) one
    /// after another: red, green, blue and alpha, and then those of the passes in the order given.
    pub fn from_channels(width: u32, height: u32, passes: &[Pass], values: &[f32]) -> Result<Self, Error> {
        Settings::default().with_size(width, height).validate()?;
        let layout = Layout { size: [width, height], passes: passes.to_vec(), layers: Vec::new(), shard: [1, 1] };
        let (width, area) = (width as usize, width as usize * height as usize);
        if values.len() != area * layout.plane_count() {
            let message = format!("there are {} values: give {}", values.len(), area * layout.plane_count());
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let too_large = |error| exceeded(Reason::TooLarge, error);
        let mut film = Film::new(layout).map_err(too_large)?;
        for mut tile in film.tiles() {
            let (corner, across, down) = (tile.y * width + tile.x, tile.width, tile.height);
            for (plane, channel) in tile.planes().iter_mut().zip(values.chunks(area)) {
                let rows = plane.chunks_mut(TILE_SIDE).zip(channel[corner..].chunks(width)).take(down);
                rows.for_each(|(row, values)| row[..across].copy_from_slice(&values[..across]));
            }
        }
        Ok(Self { inner: film.gather(true).map_err(too_large)?, encoding: Default::default(), invalid_samples: 0 })
    }

    /// Several pictures of one size, row by row in a grid that is about square. It is encoded as the first would be.
    pub fn sheet<'a>(images: impl IntoIterator<Item = &'a Self>) -> Result<Self, Error> {
        let images = Vec::from_iter(images);
        let first =
            *images.first().ok_or_else(|| Error::new(ErrorKind::Invalid, "a sheet needs at least one picture"))?;
        Self::sheet_size(first.size(), images.len())?;
        let unlike = || {
            Error::new(
                ErrorKind::Invalid,
                "a sheet's pictures must have one size, the same passes and one kind of backdrop",
            )
        };
        let inner =
            tsuya_film::Image::sheet(&Vec::from_iter(images.iter().map(|image| &image.inner))).ok_or_else(unlike)?;
        Ok(Self {
            inner,
            encoding: first.encoding,
            invalid_samples: images.iter().map(|image| image.invalid_samples).sum(),
        })
    }

    /// That of a [sheet](Image::sheet) of `count` pictures of one `size`. It fails if that is too large for an image.
    pub fn sheet_size(size: [u32; 2], count: usize) -> Result<[u32; 2], Error> {
        let [columns, rows] = tsuya_film::Image::grid(count.max(1)).map(|cells| cells.try_into().unwrap_or(u32::MAX));
        let [width, height] = [size[0].saturating_mul(columns), size[1].saturating_mul(rows)];
        let problem = format!("a sheet of {count} pictures would be {width}x{height}: ask for fewer, or smaller ones");
        Settings::default().with_size(width, height).validate().map_err(|_| exceeded(Reason::TooLarge, problem))?;
        Ok([width, height])
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.inner.width as u32, self.inner.height as u32]
    }

    /// Red, green and blue, multiplied by alpha, and alpha. Pixel (0, 0) is at the top left.
    ///
    /// # Panics
    ///
    /// If the pixel is outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        let [width, height] = self.size();
        assert!(x < width && y < height, "pixel ({x}, {y}) is outside an image of {width}x{height}");
        self.inner.rgba(y as usize * self.inner.width + x as usize)
    }

    /// The channel with this name in an EXR file, such as `"R"` or `"distance"`, row by row from the top.
    pub fn channel(&self, name: &str) -> Option<&[f32]> {
        self.inner.channels().find(|&(other, _)| other == name).map(|(_, values)| values)
    }

    /// How many samples were dropped for not being finite.
    pub fn invalid_samples(&self) -> u64 {
        self.invalid_samples
    }

    /// The bytes of an image file.
    pub fn encode(&self, format: Format) -> Result<Vec<u8>, Error> {
        tsuya_film::encode(&self.inner, format, self.encoding).map_err(unencodable)
    }

    /// The bytes of a file with one pass: a NumPy array, or a PNG of 16 bits. In that, a unit of distance is
    /// `depth_scale` steps, and whatever doesn't fit is 0.
    pub fn encode_pass(&self, pass: Pass, format: Format, depth_scale: f32) -> Result<Vec<u8>, Error> {
        match format {
            _ if self.channel(pass.channels()[0]).is_none() => {
                Err(Error::new(ErrorKind::Invalid, format!("the image has no `{pass}` pass")))
            }
            Format::Npy => Ok(tsuya_film::pass_file::npy(&self.inner, pass.channels())),
            Format::Png => tsuya_film::pass_file::png(&self.inner, pass, depth_scale).map_err(unencodable),
            _ => Err(Error::new(ErrorKind::Invalid, "a pass on its own is a .png or .npy file")),
        }
    }

    /// Red, green, blue and straight alpha as a PNG file would have them, row by row from the top.
    pub fn to_rgba8(&self) -> Vec<u8> {
        self.inner.to_bytes(self.encoding, true)
    }

    /// Writes a file in the format that the extension names. If that fails, an earlier file stays as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let format = Format::from_path(path)
            .ok_or_else(|| Error::output(path, "end its name in .png, .jpg, .webp, .exr, .npy or .ppm"))?;
        crate::write_file(path, &self.encode(format)?)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Image").field("size", &self.size()).finish_non_exhaustive()
    }
}
