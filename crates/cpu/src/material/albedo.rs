//! Tables of how much light a lobe returns or loses, by the view's cosine and the roughness. They let materials put
//! back what a single bounce among facets drops (Kulla and Conty 2017, "Revisiting physically based shading").

use std::f32::consts::{FRAC_PI_2, TAU};

use rayon::prelude::*;
use tsuya_compile::material::Sheet;
use tsuya_compile::rules::{SHEET_COLUMNS as COLUMNS, SHEET_ROWS as ROWS};

use super::facets::{Facets, mirrored, refracted};
use super::fresnel::{Boundary, grazing};
use super::sheen::Sheen;
use crate::lanes::math::{lerp, safe_sqrt};
use crate::lanes::*;
use crate::warp::{self, Square};

const STRIDE: usize = COLUMNS + 1;
/// A Fibonacci lattice: its size and its step.
const LATTICE: (u32, u32) = (987, 610);

/// Layer by layer. A cell holds its four corners, so that one load serves an interpolation.
pub struct Albedos(pub Vec<[f32; 4]>);

/// Rows of values at the corners, each ending with their mean.
type Grid = [[f32; STRIDE + 1]; ROWS + 1];

impl Albedos {
    pub fn new<S: Simd>(simd: S, sheets: &[Sheet]) -> Self {
        let layers = |&sheet: &Sheet| {
            let layer = |layer| std::array::from_fn(|row| measure_row(simd, sheet, layer, row));
            let mut grids: Vec<Grid> = (0..sheet.layers()).into_par_iter().map(layer).collect();
            grids.chunks_mut(sheet.azimuths() as usize).for_each(add_means);
            grids.iter().flat_map(cells).collect::<Vec<_>>()
        };
        Self(sheets.par_iter().flat_map_iter(layers).collect())
    }

    #[inline(always)]
    fn read<S: Simd>(&self, layer: Uint<S>, column: Float<S>, roughness: Float<S>) -> Float<S> {
        let (left, row) = (column.floor(), (roughness * ROWS as f32).min(ROWS as f32 - 1e-4));
        let index = (layer * ROWS as u32 + to_uint(row)) * STRIDE as u32 + to_uint(left);
        let (Vector { x, y, z }, w) = Gather::new(&self.0, index).group(0);
        lerp(lerp(x, y, column - left), lerp(z, w, column - left), row - row.floor())
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, layer: Uint<S>, cosine: Float<S>, roughness: Float<S>) -> Float<S> {
        self.read(layer, (cosine.abs().sqrt() * COLUMNS as f32).min(COLUMNS as f32 - 1e-4), roughness)
    }

    /// Over all directions, weighed by their cosines.
    #[inline(always)]
    pub fn mean<S: Simd>(&self, layer: Uint<S>, roughness: Float<S>) -> Float<S> {
        self.read(layer, float(layer.token(), COLUMNS as f32), roughness)
    }

    /// For a sheet that has a layer for each azimuth where the facets are anisotropic.
    #[inline(always)]
    pub fn toward<S: Simd>(&self, first_layer: Uint<S>, direction: Vector<S>, facets: &Facets<S>) -> Float<S> {
        if !facets.anisotropic.any_true() {
            return self.at(first_layer, direction.z, facets.roughness);
        }
        let Vector { x, y, z } = facets.aligned(direction);
        let steps = (Sheet::AZIMUTHS - 1) as f32;
        let place =
            only((x.abs() / x.mul_add(x, y * y).max(1e-20).sqrt() * steps).min(steps - 1e-4), facets.anisotropic);
        let layer = first_layer + to_uint(place);
        lerp(self.at(layer, z, facets.roughness), self.at(layer + 1, z, facets.roughness), place - place.floor())
    }
}

fn cells(grid: &Grid) -> impl Iterator<Item = [f32; 4]> {
    (0..ROWS * STRIDE).map(|index| {
        let (low, high, column) = (&grid[index / STRIDE], &grid[index / STRIDE + 1], index % STRIDE);
        let (left, right) = (if column == COLUMNS { STRIDE } else { column }, column + 1);
        [low[left], low[right], high[left], high[right]]
    })
}

/// The means are those of the interpolated values, so that what is put back is exactly what the table says is lost.
fn add_means(azimuths: &mut [Grid]) {
    const STEPS: usize = 8 * COLUMNS;
    let between = |count: usize, place: f32, value: &dyn Fn(usize) -> f32| {
        let (place, last) = (place * (count - 1) as f32, count - 1);
        value(place as usize) + (value((place as usize + 1).min(last)) - value(place as usize)) * place.fract()
    };
    let average = |value: &dyn Fn(f32) -> f32| {
        (0..STEPS).map(|step| value((step as f32 + 0.5) / STEPS as f32)).sum::<f32>() / STEPS as f32
    };
    for row in 0..=ROWS {
        let over_cosines =
            |grid: &Grid| average(&|root| 4.0 * root.powi(3) * between(STRIDE, root, &|column| grid[row][column]));
        let means: Vec<f32> = azimuths.iter().map(over_cosines).collect();
        let mean = average(&|share| between(means.len(), (share * FRAC_PI_2).cos(), &|layer| means[layer]));
        azimuths.iter_mut().for_each(|grid| grid[row][STRIDE] = mean);
    }
}

#[inline(never)]
#[simd]
fn measure_row<S: Simd>(simd: S, sheet: Sheet, layer: u32, row: usize) -> [f32; STRIDE + 1] {
    let (mut values, roughness, azimuths) =
        ([0.0; STRIDE + 1], float(simd, row as f32 / ROWS as f32), sheet.azimuths());
    let along = float(simd, (layer % azimuths) as f32 / (Sheet::AZIMUTHS - 1) as f32);
    let (mut facets, sheen) = (Facets::new(roughness), Sheen::new(roughness));
    if let Sheet::Loss { anisotropy } | Sheet::Glass { anisotropy, .. } = sheet {
        facets = facets.brushed(
            float(simd, anisotropy),
            [along, safe_sqrt(-along * along + 1.0)],
            Mask::splat(simd, azimuths > 1),
        );
    }
    for at in blocks(STRIDE) {
        let root = to_float(lane_numbers(simd) + at as u32) / COLUMNS as f32;
        let (view, mut sum) = (warp::direction((root * root).max(1e-4), float(simd, 0.0)), float(simd, 0.0));
        for point in 0..LATTICE.0 {
            let [u, v] = [point, point * LATTICE.1 % LATTICE.0].map(|step| (step as f32 + 0.5) / LATTICE.0 as f32);
            sum += estimate(sheet, layer >= azimuths, (&facets, &sheen), view, (float(simd, u), float(simd, v)));
        }
        (sum / LATTICE.0 as f32).max(0.0).store_slice(&mut values[at..][..LANES]);
    }
    values
}

/// One sample of a sheet's quantity.
#[inline(always)]
fn estimate<S: Simd>(
    sheet: Sheet,
    behind: bool,
    (facets, sheen): (&Facets<S>, &Sheen<S>),
    view: Vector<S>,
    square: Square<S>,
) -> Float<S> {
    if sheet == Sheet::Sheen {
        // Sheen goes mostly near the horizon, so more points lie there.
        return sheen.value(view, warp::direction(square.0 * square.0, square.1)) * square.0 * (2.0 * TAU);
    }
    let (normal, simd) = (facets.sample(view, square), view.simd());
    let (cosine, mirror) = (view.dot(normal), mirrored(view, normal));
    let reflected = only(facets.lit(view, mirror), mirror.z.simd_gt(0.0));
    match sheet {
        Sheet::Glass { ior, fresnel, specular, .. } => {
            let ratio = float(simd, if behind { ior } else { ior.recip() });
            let (reflectance, cos_out) =
                Boundary { ratio, fresnel: uint(simd, fresnel as u32), specular: float(simd, specular) }.split(cosine);
            let beyond = refracted(view, normal, ratio, cos_out);
            -lerp(only(facets.lit(view, beyond), beyond.z.simd_lt(0.0)), reflected, reflectance) + 1.0
        }
        Sheet::Grazing => reflected * grazing(cosine),
        _ => -reflected + 1.0,
    }
}
