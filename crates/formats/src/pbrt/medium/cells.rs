//! pbrt's grids of samples, and the grids of ours that are filled from them.

use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::{DAffine3, IVec3, UVec3, Vec3};
use tsuya_scene::{Field, Grid, parallel};

use crate::Error;
use crate::pbrt::context::Context;
use crate::pbrt::parameters::Parameters;

/// A coarse grid is divided until it has about this many cells along an axis.
const FINE_SIDE: u32 = 100;

/// Values at the centres of cells that fill the unit cube.
pub struct Samples<T> {
    pub size: UVec3,
    pub values: Vec<T>,
}

impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>> Samples<T> {
    /// pbrt takes the cells beyond the grid as 0, so a value fades to half of itself at a face.
    pub fn at(&self, place: Vec3) -> T {
        let place = place * self.size.as_vec3() - 0.5;
        let (first, share) = (place.floor().as_ivec3(), place - place.floor());
        (0..8).fold(T::default(), |sum, corner| {
            let step = IVec3::new(corner, corner >> 1, corner >> 2) & 1;
            let (cell, weight) = ((first + step).as_uvec3(), (1.0 - step.as_vec3() - share).abs().element_product());
            let index = || ((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize;
            if cell.cmplt(self.size).all() { sum + self.values[index()] * weight } else { sum }
        })
    }
}

/// Where the cells of one of our grids lie in the unit cube.
#[derive(Clone, Copy)]
pub struct Layout {
    size: UVec3,
    /// How far it reaches past each face.
    margin: Vec3,
}

impl Layout {
    pub fn filling(size: UVec3) -> Self {
        Self { size, margin: Vec3::ZERO }
    }

    /// For samples of this size. Our grids repeat their edges, so to fade as pbrt's do, a coarse one is divided, and a
    /// fine one gets an empty cell at each end. An odd number of parts keeps a cell on each sample.
    pub fn following(size: UVec3) -> Self {
        let parts = ((UVec3::splat(FINE_SIDE) / size).clamp(UVec3::ONE, UVec3::splat(31)) - 1) | 1;
        let is_fine = parts.cmpeq(UVec3::ONE);
        Self {
            size: UVec3::select(is_fine, size + 2, size * parts),
            margin: Vec3::select(is_fine, size.as_vec3().recip(), Vec3::ZERO),
        }
    }

    pub fn cells(&self) -> usize {
        self.size.as_usizevec3().element_product()
    }

    /// The value at the centre of each cell.
    pub fn fill<T: Clone + Send>(&self, value: &(dyn Fn(Vec3) -> T + Sync)) -> Vec<T> {
        let (size, step) = (self.size, (1.0 + 2.0 * self.margin) / self.size.as_vec3());
        let slice = |z: u32| {
            let cells = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec3::new(x, y, z)));
            cells.map(|cell| value((cell.as_vec3() + 0.5) * step - self.margin)).collect::<Vec<T>>()
        };
        parallel::map(0..size.z, slice).concat()
    }
}

/// From the unit cube to a medium's own coordinates.
pub fn bounds(given: &Parameters) -> Result<DAffine3, Error> {
    let [one, other] = [given.point("p0", Vec3::ZERO)?, given.point("p1", Vec3::ONE)?].map(Vec3::as_dvec3);
    Ok(DAffine3::from_translation(one.min(other)) * DAffine3::from_scale((other - one).abs()))
}

pub fn size(given: &Parameters) -> Result<UVec3, Error> {
    let size = UVec3::new(given.count("nx", 1)?, given.count("ny", 1)?, given.count("nz", 1)?);
    given.check(Grid::check_size(size.as_u64vec3().into())).map(|()| size)
}

/// `None` if there is no such parameter.
pub fn samples<const N: usize, T>(
    given: &Parameters,
    name: &str,
    value: impl Fn([f32; N]) -> T,
) -> Result<Option<Samples<T>>, Error> {
    let (Some(parameter), size) = (given.find(name), size(given)?) else { return Ok(None) };
    let (numbers, wanted) = (parameter.numbers()?, N * size.as_usizevec3().element_product());
    if numbers.len() != wanted {
        let mend = format!("give it {wanted}, as `nx`, `ny` and `nz` say");
        return Err(parameter.error(&format!("has {} numbers", numbers.len()), mend));
    }
    Ok(Some(Samples { size, values: numbers.as_chunks().0.iter().map(|&group| value(group)).collect() }))
}

impl Context<'_> {
    /// `cube` leads from the unit cube to the world.
    pub fn field(&self, given: &Parameters, layout: Layout, cube: DAffine3, values: Vec<f32>) -> Result<Field, Error> {
        let grid = Grid::of_floats(layout.size.into(), values).map_err(|fault| given.invalid(fault))?;
        let margin = layout.margin.as_dvec3();
        let placement = cube * DAffine3::from_translation(-margin) * DAffine3::from_scale(1.0 + 2.0 * margin);
        Ok(Field::Grid { grid: Arc::new(grid), placement: (self.anchored().inverse() * placement).as_affine3a() })
    }
}
