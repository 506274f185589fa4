//! Values that vary over a surface.

use std::sync::Arc;

use glam::{Affine2, Affine3A, Quat, Vec2, Vec3};

use crate::check::{self, Checked};
use crate::{Image, Pattern};

crate::named_enum! {
    /// What a texture shows outside the unit square.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Wrap {
        /// Copies of itself.
        #[default]
        Repeat = "repeat",
        /// Its nearest edge.
        Clamp = "clamp",
        /// Copies of itself, every other one reversed.
        Mirror = "mirror",
    }
}

crate::named_enum! {
    /// One channel of an image.
    #[non_exhaustive]
    pub enum Channel {
        /// Red, or the grey of a grey image.
        Red = "r",
        /// Green.
        Green = "g",
        /// Blue.
        Blue = "b",
        /// Alpha, which is 1 where the image has none.
        Alpha = "a",
    }
}

crate::named_enum! {
    /// Where a texture's coordinates come from. All but the first are found from the point's place in its object.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Mapping {
        /// The surface's own.
        #[default]
        Uv = "uv",
        /// Straight along the axis. Where that is y, u is x and v is -z.
        Planar = "planar",
        /// Longitude and latitude, as on a sphere.
        Spherical = "spherical",
        /// Longitude, and the height along the axis.
        Cylindrical = "cylindrical",
    }
}

/// An image laid over a surface, with (0, 0) at its bottom left and (1, 1) at its top right.
#[derive(Clone, Debug)]
pub struct Texture {
    pub image: Arc<Image>,
    /// Whether whole-number texels are sRGB. By default they are where a colour is wanted, and not where data is.
    pub srgb: Option<bool>,
    /// By default a colour takes red, green and blue, a number takes red, and alpha takes alpha if there is any.
    pub channel: Option<Channel>,
    pub wrap: [Wrap; 2],
    /// Without interpolation.
    pub nearest: bool,
    /// From the surface's coordinates to the image's.
    pub transform: Affine2,
    /// Which of a mesh's two sets of coordinates.
    pub uv_set: u32,
    /// What texels of 0 and of 1 stand for.
    pub range: [Vec3; 2],
    pub mapping: Mapping,
    /// With one, it is a solid texture. Unless its image is one texel, that is a ramp whose u is the pattern's value.
    pub pattern: Option<Pattern>,
    /// From the object's coordinates to those of the mapping or the pattern.
    pub space: Affine3A,
    /// Whether `space` starts from the world's coordinates instead.
    pub is_in_world: bool,
}

impl Texture {
    pub fn new(image: Arc<Image>) -> Self {
        let (wrap, transform, range) = ([Wrap::Repeat; 2], Affine2::IDENTITY, [Vec3::ZERO, Vec3::ONE]);
        Self {
            image,
            srgb: None,
            channel: None,
            wrap,
            nearest: false,
            transform,
            uv_set: 0,
            range,
            mapping: Mapping::Uv,
            pattern: None,
            space: Affine3A::IDENTITY,
            is_in_world: false,
        }
    }

    /// `range` is what the pattern's 0 and 1 stand for.
    pub fn solid(pattern: Pattern, range: [Vec3; 2]) -> Self {
        let image = Image::new(1, 1, 1, crate::Texels::Floats(vec![0.5]));
        Self { pattern: Some(pattern), range, wrap: [Wrap::Clamp; 2], ..Self::new(Arc::new(image)) }
    }

    /// Finds its coordinates about a `center` and an `axis` in the object.
    pub fn mapped(self, mapping: Mapping, center: Vec3, axis: Vec3) -> Self {
        let turn = axis.try_normalize().map_or(Quat::NAN, |axis| Quat::from_rotation_arc(axis, Vec3::Y));
        Self { mapping, space: Affine3A::from_quat(turn) * Affine3A::from_translation(-center), ..self }
    }

    /// Whether it goes by where a point is, and not by the surface's coordinates.
    pub fn is_spatial(&self) -> bool {
        self.pattern.is_some() || self.mapping != Mapping::Uv
    }

    /// Two squares by two in the unit square, with `first` at the bottom left.
    pub fn checker(first: Vec3, second: Vec3) -> Self {
        let image = Image::new(2, 2, 1, crate::Texels::Bytes(vec![255, 0, 0, 255]));
        Self { nearest: true, range: [first, second], ..Self::new(Arc::new(image)) }
    }

    /// Scales the surface's coordinates, turns them anticlockwise by `degrees`, and adds `offset`.
    pub fn placed(self, scale: Vec2, degrees: f32, offset: Vec2) -> Self {
        Self { transform: Affine2::from_scale_angle_translation(scale, degrees.to_radians(), offset), ..self }
    }

    pub fn validate(&self) -> Checked {
        self.image.validate()?;
        self.transform.matrix2.to_cols_array().into_iter().try_for_each(|entry| check::number("scale", entry))?;
        check::vector("offset", self.transform.translation.extend(0.0))?;
        check::within("uv_set", self.uv_set, 0..=1)?;
        self.pattern.as_ref().map_or(Ok(()), Pattern::validate)?;
        let key = if self.pattern.is_some() { "scale" } else { "axis" };
        self.space.to_cols_array().into_iter().try_for_each(|entry| check::number(key, entry))?;
        self.range.into_iter().try_for_each(|end| check::vector("range", end))
    }
}

/// A colour or number of a material: `value`, times the texture where there is one. A number fills all three places.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub value: Vec3,
    pub texture: Option<Arc<Texture>>,
}

impl From<Vec3> for Input {
    fn from(value: Vec3) -> Self {
        Self { value, texture: None }
    }
}

impl From<f32> for Input {
    fn from(value: f32) -> Self {
        Vec3::splat(value).into()
    }
}

impl From<Texture> for Input {
    fn from(texture: Texture) -> Self {
        Self { value: Vec3::ONE, texture: Some(Arc::new(texture)) }
    }
}

impl Input {
    /// The value, if it is the same everywhere.
    pub fn constant(&self) -> Option<Vec3> {
        self.texture.is_none().then_some(self.value)
    }

    pub fn is_zero(&self) -> bool {
        self.value == Vec3::ZERO
    }

    /// What it is for texels of 0 and of 1.
    pub fn ends(&self) -> [Vec3; 2] {
        self.texture.as_ref().map_or([self.value; 2], |texture| texture.range.map(|end| end * self.value))
    }

    pub fn scaled(&self, factor: Vec3) -> Self {
        Self { value: self.value * factor, texture: self.texture.clone() }
    }

    /// Holds both of its ends to `check`.
    pub fn validate(&self, check: impl Fn(Vec3) -> Checked) -> Checked {
        self.texture.as_deref().map_or(Ok(()), Texture::validate)?;
        self.ends().into_iter().try_for_each(check)
    }
}
