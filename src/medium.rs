//! Fog, smoke, milk and fire.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use tsuya_formats::grid::GridFile;

use crate::{Error, Input, Texture};

/// What fills a body, and absorbs, scatters or emits light within it. Clones share their data.
///
/// ```
/// use tsuya::{Material, Medium, Texture};
///
/// let clouds = Texture::noise([0.0; 3], [1.0; 3]).with_octaves(4, 0.5).with_levels(0.5, 0.7);
/// let smoke = Material::boundary(Medium::new([0.5; 3], [8.0; 3]).with_density(clouds));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Medium(pub(crate) Arc<tsuya_scene::Medium>);

impl Medium {
    /// The share of red, green and blue light that it absorbs and that it scatters, for each unit of length.
    pub fn new(absorption: [f32; 3], scattering: [f32; 3]) -> Self {
        Self::default().edit(|medium| (medium.absorption, medium.scattering) = (absorption.into(), scattering.into()))
    }

    fn edit(mut self, change: impl FnOnce(&mut tsuya_scene::Medium)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Sets Henyey and Greenstein's g, between -1 and 1. Above 0 it scatters forward.
    pub fn with_anisotropy(self, g: f32) -> Self {
        self.edit(|medium| medium.anisotropy = g)
    }

    /// Multiplies its absorption and its scattering from place to place, and its emission unless it has a flame.
    pub fn with_density(self, density: impl Into<Field>) -> Self {
        self.edit(|medium| medium.density = Some(density.into().0))
    }

    /// Sets the radiance that it adds for each unit of length.
    pub fn with_emission(self, radiance: [f32; 3]) -> Self {
        self.edit(|medium| medium.emission = radiance.into())
    }

    /// Multiplies its emission from place to place.
    pub fn with_flame(self, flame: impl Into<Field>) -> Self {
        self.edit(|medium| medium.flame = Some(flame.into().0))
    }

    /// Makes it glow as a black body, with its full emission and this temperature where the flame is greatest. Elsewhere
    /// it is cooler in proportion, and so dimmer and redder.
    pub fn with_temperature(self, kelvin: f32) -> Self {
        self.edit(|medium| medium.temperature = Some(kelvin))
    }
}

/// Numbers at the centres of the cells of a box, in the coordinates of whichever object it fills. Clones share them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Grid {
    cells: Arc<tsuya_scene::Grid>,
    placement: Affine3A,
    warnings: Vec<String>,
}

impl Grid {
    /// From its number of cells along x, y and z, and their values: along x first, then y, then z. It fills the box from
    /// 0 to 1. It fails if their number is wrong, or one is negative or not finite.
    pub fn new(size: [u32; 3], values: Vec<f32>) -> Result<Self, Error> {
        let cells = Arc::new(tsuya_scene::Grid::of_floats(size, values).map_err(Error::invalid)?);
        Ok(Self { cells, placement: Affine3A::IDENTITY, warnings: Vec::new() })
    }

    /// Reads a NumPy file that is indexed `[z, y, x]`, which fills the box from 0 to 1, or an OpenVDB file, which says
    /// where it lies. `name` chooses among the grids of the latter.
    pub fn load(path: impl AsRef<Path>, name: Option<&str>) -> Result<Self, Error> {
        let GridFile { grid, placement, warnings } =
            tsuya_formats::grid::load(path.as_ref(), name, &Default::default()).map_err(Error::input)?;
        Ok(Self { cells: Arc::new(grid), placement: placement.unwrap_or_default(), warnings })
    }

    /// Makes it fill the box between these corners.
    pub fn with_bounds(self, min: [f32; 3], max: [f32; 3]) -> Self {
        let placement =
            Affine3A::from_translation(min.into()) * Affine3A::from_scale(Vec3::from(max) - Vec3::from(min));
        Self { placement, ..self }
    }

    /// What loading changed, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// A number at each point of an object. It is made from a [`Grid`], a solid [`Texture`] or an `f32`.
#[derive(Clone, Debug)]
pub struct Field(tsuya_scene::Field);

impl From<Grid> for Field {
    fn from(Grid { cells, placement, .. }: Grid) -> Self {
        Self(tsuya_scene::Field::Grid { grid: cells, placement })
    }
}

impl From<Input> for Field {
    fn from(input: Input) -> Self {
        Self(tsuya_scene::Field::Solid(input.0))
    }
}

impl From<Texture> for Field {
    fn from(texture: Texture) -> Self {
        Input::from(texture).into()
    }
}

impl From<f32> for Field {
    fn from(number: f32) -> Self {
        Input::from(number).into()
    }
}
