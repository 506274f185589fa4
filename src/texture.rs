//! Values that vary over a surface.

use std::path::Path;
use std::sync::Arc;

use tsuya_scene::{Image, Texels};

use crate::{Channel, Error, Wrap};

/// An image laid over a surface, with (0, 0) at its bottom left and (1, 1) at its top right. Clones share their pixels.
#[derive(Clone, Debug)]
#[must_use]
pub struct Texture(pub(crate) tsuya_scene::Texture);

impl Texture {
    fn of(image: Image) -> Self {
        Self(tsuya_scene::Texture::new(Arc::new(image)))
    }

    /// Reads a PNG, JPEG, WebP, TGA, BMP, TIFF, HDR, PFM or EXR file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        tsuya_formats::load_picture(path.as_ref()).map(|picture| Self::of(picture.image)).map_err(Error::input)
    }

    /// From linear red, green, blue and alpha, row by row from the top. The colours are not multiplied by alpha.
    /// A value that is not finite counts as 0.
    pub fn from_pixels(width: u32, height: u32, pixels: impl IntoIterator<Item = [f32; 4]>) -> Self {
        let values = pixels.into_iter().flatten().map(|value| if value.is_finite() { value } else { 0.0 });
        Self::of(Image::new(width, height, 4, Texels::Floats(values.collect())))
    }

    /// From bytes, row by row from the top, which count as those of a PNG file do. Their number tells whether a pixel
    /// is grey, grey and alpha, RGB or RGBA.
    pub fn from_u8(width: u32, height: u32, values: Vec<u8>) -> Self {
        Self::interleaved([width, height], values, Texels::Bytes)
    }

    /// The same with 16 bits.
    pub fn from_u16(width: u32, height: u32, values: Vec<u16>) -> Self {
        Self::interleaved([width, height], values, Texels::Shorts)
    }

    /// The same with linear values. One that is not finite counts as 0.
    pub fn from_f32(width: u32, height: u32, mut values: Vec<f32>) -> Self {
        values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        Self::interleaved([width, height], values, Texels::Floats)
    }

    /// A wrong number of values is left for the renderer to report.
    fn interleaved<T>([width, height]: [u32; 2], values: Vec<T>, texels: fn(Vec<T>) -> Texels) -> Self {
        let channels = (values.len() / (width as usize * height as usize).max(1)).clamp(1, 4);
        Self::of(Image::new(width, height, channels, texels(values)))
    }

    /// Two squares by two, with `first` at the bottom left.
    pub fn checker(first: [f32; 3], second: [f32; 3]) -> Self {
        Self(tsuya_scene::Texture::checker(first.into(), second.into()))
    }

    /// Scales the surface's coordinates, turns them anticlockwise by `degrees`, and adds `offset`.
    pub fn with_transform(self, scale: [f32; 2], degrees: f32, offset: [f32; 2]) -> Self {
        Self(self.0.placed(scale.into(), degrees, offset.into()))
    }

    /// Sets what it shows outside the unit square, along u and along v.
    pub fn with_wrap(mut self, u: Wrap, v: Wrap) -> Self {
        self.0.wrap = [u, v];
        self
    }

    /// Whether its pixels are sharp squares.
    pub fn with_nearest(mut self, nearest: bool) -> Self {
        self.0.nearest = nearest;
        self
    }

    /// Whether an 8-bit or 16-bit image is sRGB. By default it is where a colour is wanted, and not where data is.
    pub fn with_srgb(mut self, srgb: bool) -> Self {
        self.0.srgb = Some(srgb);
        self
    }

    /// Reads only one channel. By default a number takes red, and alpha takes alpha if the image has any.
    pub fn with_channel(mut self, channel: Channel) -> Self {
        self.0.channel = Some(channel);
        self
    }

    /// Chooses a mesh's first (0) or second (1) set of coordinates.
    pub fn with_uv_set(mut self, set: u32) -> Self {
        self.0.uv_set = set;
        self
    }

    /// Sets what pixels of 0 and of 1 stand for.
    pub fn with_range(mut self, low: [f32; 3], high: [f32; 3]) -> Self {
        self.0.range = [low.into(), high.into()];
        self
    }
}

/// A number or colour of a material. It is made from an `f32`, an `[f32; 3]` or a [`Texture`].
#[derive(Clone, Debug)]
pub struct Input(pub(crate) tsuya_scene::Input);

impl Input {
    /// Multiplies it, as a texture's `strength` does in a scene file.
    #[must_use]
    pub fn scaled(self, factor: [f32; 3]) -> Self {
        Self(self.0.scaled(factor.into()))
    }
}

impl From<f32> for Input {
    fn from(number: f32) -> Self {
        Self(number.into())
    }
}

impl From<[f32; 3]> for Input {
    fn from(color: [f32; 3]) -> Self {
        Self(glam::Vec3::from(color).into())
    }
}

impl From<Texture> for Input {
    fn from(texture: Texture) -> Self {
        Self(texture.0.into())
    }
}
