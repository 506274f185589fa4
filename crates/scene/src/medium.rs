//! What fills a body, and absorbs, scatters or emits light on its way through.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::check::{self, Checked};
use crate::object::check_transform;
use crate::{Color, Grid, Input};

/// Its coefficients are per unit of length in the world.
#[derive(Clone, Debug, Default)]
pub struct Medium {
    pub absorption: Color,
    pub scattering: Color,
    /// Henyey and Greenstein's g.
    pub anisotropy: f32,
    /// Multiplies absorption and scattering.
    pub density: Option<Field>,
    /// The radiance that it adds.
    pub emission: Color,
    /// Multiplies the emission, in place of the density.
    pub flame: Option<Field>,
    /// In kelvin, where the flame is greatest. With it, the medium glows as a black body that is cooler elsewhere.
    pub temperature: Option<f32>,
    /// With one, the flame is a grid of bytes that picks a colour from it, which multiplies what is scattered.
    pub palette: Option<Box<[Color; 256]>>,
}

/// A number at each point of an object's space.
#[derive(Clone, Debug)]
pub enum Field {
    /// It fills the unit cube, which `placement` takes into the object's space, and is 0 outside that.
    Grid { grid: Arc<Grid>, placement: Affine3A },
    /// Its texture must be a solid one.
    Solid(Input),
}

impl Medium {
    /// Each is a branch in a GPU's shaders.
    pub const MAX_GRIDS: usize = 32;

    /// Its density and its flame, as far as it has them.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.density.iter().chain(&self.flame)
    }

    pub fn validate(&self) -> Checked {
        check::radiance("absorption", self.absorption).and(check::radiance("scattering", self.scattering))?;
        check::radiance("emission", self.emission).and(check::within("anisotropy", self.anisotropy, -0.999..=0.999))?;
        self.temperature.map_or(Ok(()), |kelvin| check::within("temperature", kelvin, 500.0..=1e5))?;
        self.density.iter().try_for_each(|field| field.validate("density"))?;
        self.flame.iter().try_for_each(|field| field.validate("flame"))?;
        let densest = self.density.as_ref().map_or(1.0, Field::greatest);
        let is_finite = (self.absorption + self.scattering).max_element() * densest <= 2.0 * check::MAX_MAGNITUDE;
        check::require(is_finite, "density", "makes the medium too dense", "keep its products with the rest below 1e12")
    }
}

impl Field {
    /// A grid that fills a box.
    pub fn boxed(grid: Arc<Grid>, min: Vec3, max: Vec3) -> Self {
        Self::Grid { grid, placement: Affine3A::from_translation(min) * Affine3A::from_scale(max - min) }
    }

    pub fn greatest(&self) -> f32 {
        match self {
            Self::Grid { grid, .. } => grid.greatest(),
            Self::Solid(input) => input.ends()[0].x.max(input.ends()[1].x),
        }
    }

    fn validate(&self, key: &'static str) -> Checked {
        match self {
            Self::Grid { placement, .. } => check_transform(key, placement),
            Self::Solid(input) => {
                let is_solid = input.texture.as_ref().is_none_or(|texture| texture.pattern.is_some());
                check::require(is_solid, key, "is a flat texture", "give a grid, or a solid texture such as `noise`")?;
                crate::material::number(key, input, 0.0..=check::MAX_MAGNITUDE)
            }
        }
    }
}
