//! Values that vary over a surface.

use std::path::Path;
use std::sync::Arc;

use tsuya_scene::object::placement;
use tsuya_scene::{Image, Pattern, Texels};

use crate::{Channel, Error, Mapping, Wrap};

/// An image laid over a surface, with (0, 0) at its bottom left and (1, 1) at its top right. Or a solid pattern, which
/// goes by where a point is in its object. Clones share their pixels.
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

    fn solid(pattern: Pattern, colors: [[f32; 3]; 2]) -> Self {
        Self(tsuya_scene::Texture::solid(pattern, colors.map(Into::into)))
    }

    /// A solid checker of unit cubes, with `first` from the origin to (1, 1, 1).
    pub fn cubes(first: [f32; 3], second: [f32; 3]) -> Self {
        Self::solid(Pattern::CHECKER, [first, second])
    }

    /// Perlin's noise, with about one blotch to a unit.
    pub fn noise(low: [f32; 3], high: [f32; 3]) -> Self {
        Self::solid(Pattern::NOISE, [low, high])
    }

    /// Seven octaves of that noise, without their signs.
    pub fn turbulence(low: [f32; 3], high: [f32; 3]) -> Self {
        Self::solid(Pattern::TURBULENCE, [low, high])
    }

    /// Layers that repeat every 2π along y, and that turbulence bends.
    pub fn marble(veins: [f32; 3], stone: [f32; 3]) -> Self {
        Self::solid(Pattern::MARBLE, [veins, stone])
    }

    fn edit_pattern(mut self, change: impl FnOnce(&mut Pattern)) -> Self {
        self.0.pattern.as_mut().map(change);
        self
    }

    /// For noise, turbulence and marble: how many octaves there are, from 1 to 12, each `gain` times as strong as the last.
    pub fn with_octaves(self, octaves: u32, gain: f32) -> Self {
        self.edit_pattern(|pattern| (pattern.octaves, pattern.gain) = (octaves, gain))
    }

    /// For the same: which of the pattern's values become its two colours. Those beyond are cut off.
    pub fn with_levels(self, low: f32, high: f32) -> Self {
        self.edit_pattern(|pattern| pattern.levels = [low, high])
    }

    /// For marble: how far its layers are bent. It is 6 at first.
    pub fn with_distortion(self, distortion: f32) -> Self {
        self.edit_pattern(|pattern| pattern.distortion = distortion)
    }

    /// For a solid pattern: scales the point's coordinates, turns them about x, y and z by `degrees`, and adds `offset`.
    pub fn with_solid_transform(mut self, scale: [f32; 3], degrees: [f32; 3], offset: [f32; 3]) -> Self {
        self.0.space = placement(scale.into(), degrees.into(), offset.into());
        self
    }

    /// For an image or a checker: finds its coordinates from where a point is, about a `center` and an `axis`.
    pub fn with_mapping(self, mapping: Mapping, center: [f32; 3], axis: [f32; 3]) -> Self {
        Self(self.0.mapped(mapping, center.into(), axis.into()))
    }

    /// Whether a solid pattern or a mapping goes by the world's coordinates, and not by its object's.
    pub fn with_world(mut self, world: bool) -> Self {
        self.0.is_in_world = world;
        self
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
