//! glTF's material.

use std::ops::RangeInclusive;

use crate::check::Checked;
use crate::material::{map, number, radiance, reflectance, share};
use crate::{Body, Input};

/// glTF's metallic-roughness material with its extensions.
#[derive(Clone, Debug)]
pub struct Principled {
    pub metallic: Input,
    pub roughness: Input,
    pub body: Body,
    pub transmission: Input,
    pub specular: Input,
    pub specular_color: Input,
    pub clearcoat: Input,
    pub clearcoat_roughness: Input,
    pub clearcoat_normal: Option<Input>,
    pub sheen_color: Input,
    pub sheen_roughness: Input,
    /// Across the tangent alpha is roughness², and along it that goes toward 1 by anisotropy².
    pub anisotropy: Input,
    /// Turns the tangent from u toward v, in degrees.
    pub rotation: Input,
    /// A map whose red and green, from 0 to 1, are the tangent's parts along u and v, from -1 to 1.
    pub anisotropy_direction: Option<Input>,
    /// How much of the gloss is that of a thin film.
    pub iridescence: Input,
    pub iridescence_ior: Input,
    /// In nanometres.
    pub iridescence_thickness: Input,
    /// How much of the matte base scatters to the other side.
    pub diffuse_transmission: Input,
    pub diffuse_transmission_color: Input,
}

impl Default for Principled {
    fn default() -> Self {
        Self {
            metallic: 0.0.into(),
            roughness: 0.5.into(),
            body: Body::default(),
            transmission: 0.0.into(),
            specular: 1.0.into(),
            specular_color: 1.0.into(),
            clearcoat: 0.0.into(),
            clearcoat_roughness: 0.0.into(),
            clearcoat_normal: None,
            sheen_color: 0.0.into(),
            sheen_roughness: 0.5.into(),
            anisotropy: 0.0.into(),
            rotation: 0.0.into(),
            anisotropy_direction: None,
            iridescence: 0.0.into(),
            iridescence_ior: 1.3.into(),
            iridescence_thickness: 400.0.into(),
            diffuse_transmission: 0.0.into(),
            diffuse_transmission_color: 1.0.into(),
        }
    }
}

impl Principled {
    pub const FILM_IORS: RangeInclusive<f32> = 1.0..=100.0;
    pub const FILM_THICKNESSES: RangeInclusive<f32> = 0.0..=1e5;

    /// Whether light may get through its surface.
    pub fn transmits(&self) -> bool {
        !self.transmission.is_zero() || !self.diffuse_transmission.is_zero()
    }

    /// Whether it has a grain that follows a surface's coordinates.
    pub(crate) fn has_grain(&self) -> bool {
        !self.anisotropy.is_zero()
    }

    pub(crate) fn inputs(&self) -> Vec<&Input> {
        let numbers = [&self.body.ior, &self.rotation, &self.iridescence_ior, &self.iridescence_thickness];
        let colors = [&self.specular_color, &self.sheen_color, &self.diffuse_transmission_color];
        let maps = self.clearcoat_normal.iter().chain(&self.anisotropy_direction);
        self.shares().map(|(_, input)| input).into_iter().chain(numbers).chain(colors).chain(maps).collect()
    }

    pub(crate) fn validate(&self) -> Checked {
        self.body.validate()?;
        radiance("specular_color", &self.specular_color).and(reflectance("sheen_color", &self.sheen_color))?;
        self.clearcoat_normal.iter().try_for_each(|input| map("clearcoat_normal", input))?;
        self.anisotropy_direction.iter().try_for_each(|input| map("anisotropy_direction", input))?;
        number("rotation", &self.rotation, -1e4..=1e4)?;
        number("iridescence_ior", &self.iridescence_ior, Self::FILM_IORS)?;
        number("iridescence_thickness", &self.iridescence_thickness, Self::FILM_THICKNESSES)?;
        reflectance("diffuse_transmission_color", &self.diffuse_transmission_color)?;
        self.shares().into_iter().try_for_each(|(key, input)| share(key, input))
    }

    /// The inputs that run from 0 to 1, with their keys.
    fn shares(&self) -> [(&'static str, &Input); 10] {
        [
            ("metallic", &self.metallic),
            ("roughness", &self.roughness),
            ("transmission", &self.transmission),
            ("specular", &self.specular),
            ("clearcoat", &self.clearcoat),
            ("clearcoat_roughness", &self.clearcoat_roughness),
            ("sheen_roughness", &self.sheen_roughness),
            ("anisotropy", &self.anisotropy),
            ("iridescence", &self.iridescence),
            ("diffuse_transmission", &self.diffuse_transmission),
        ]
    }
}
