//! A finished picture.

use std::path::Path;

use crate::{Error, ErrorKind, Format, Pass, ToneMapping, Transfer};

/// A picture in linear light, with the passes that were asked for.
#[derive(Clone)]
pub struct Image {
    pub(crate) inner: tsuya_film::Image,
    pub(crate) curves: (ToneMapping, Transfer),
    pub(crate) invalid_samples: u64,
}

fn unencodable(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Output, format!("the image can't be encoded: {error}"))
}

impl Image {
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
        tsuya_film::encode(&self.inner, format, self.curves).map_err(unencodable)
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
        self.inner.to_bytes(self.curves, true)
    }

    /// Writes a file in the format that the extension names. If that fails, an earlier file stays as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let format = Format::from_path(path)
            .ok_or_else(|| Error::output(path, "end its name in .png, .jpg, .exr, .npy or .ppm"))?;
        tsuya_film::output::write(path, &self.encode(format)?).map_err(|error| Error::output(path, error))
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Image").field("size", &self.size()).finish_non_exhaustive()
    }
}
