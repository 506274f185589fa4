//! Measures the tables of albedo, on the CPU for both devices.

use std::f32::consts::{FRAC_PI_2, TAU};

use tsuya_compile::material::AlbedoTable;
use tsuya_lanes::math::{lerp, safe_sqrt};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::parallel;

use super::albedo::{AlbedoTables, COLUMNS, ROWS, STRIDE};
use super::fresnel::{Dielectric, grazing};
use super::microfacet::{Microfacet, mirrored, refracted};
use super::sheen::Sheen;
use crate::warp::{self, Square};

/// A Fibonacci lattice: its size and its step.
const LATTICE: (u32, u32) = (987, 610);

/// Rows of values at the corners, each ending with their mean.
type Grid = [[f32; STRIDE + 1]; ROWS + 1];

impl AlbedoTables {
    pub fn new<S: Simd>(simd: S, albedo_tables: &[AlbedoTable]) -> Self {
        let layers = |&albedo_table: &AlbedoTable| {
            let layer = |layer| std::array::from_fn(|row| measure_row(simd, albedo_table, layer, row));
            let mut grids: Vec<Grid> = parallel::map(0..albedo_table.layers(), layer);
            grids.chunks_mut(albedo_table.azimuths() as usize).for_each(add_means);
            grids.iter().flat_map(cells).collect::<Vec<_>>()
        };
        Self(parallel::map(albedo_tables, layers).concat())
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
fn measure_row<S: Simd>(simd: S, albedo_table: AlbedoTable, layer: u32, row: usize) -> [f32; STRIDE + 1] {
    let (mut values, roughness, azimuths) =
        ([0.0; STRIDE + 1], float(simd, row as f32 / ROWS as f32), albedo_table.azimuths());
    let along = float(simd, (layer % azimuths) as f32 / (AlbedoTable::AZIMUTHS - 1) as f32);
    let (mut microfacet, sheen) = (Microfacet::new(roughness), Sheen::new(roughness));
    if let AlbedoTable::Loss { anisotropy } | AlbedoTable::Glass { anisotropy, .. } = albedo_table {
        microfacet = microfacet.brushed(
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
            sum += estimate(
                albedo_table,
                layer >= azimuths,
                (&microfacet, &sheen),
                view,
                (float(simd, u), float(simd, v)),
            );
        }
        (sum / LATTICE.0 as f32).max(0.0).store_slice(&mut values[at..][..LANES]);
    }
    values
}

/// One sample of a table's quantity.
#[inline(always)]
fn estimate<S: Simd>(
    albedo_table: AlbedoTable,
    behind: bool,
    (microfacet, sheen): (&Microfacet<S>, &Sheen<S>),
    view: Vector<S>,
    square: Square<S>,
) -> Float<S> {
    if albedo_table == AlbedoTable::Sheen {
        // Sheen goes mostly near the horizon, so more points lie there.
        return sheen.value(view, warp::direction(square.0 * square.0, square.1)) * square.0 * (2.0 * TAU);
    }
    let (normal, simd) = (microfacet.sample(view, square), view.lanes());
    let (cosine, mirror) = (view.dot(normal), mirrored(view, normal));
    let reflected = only(microfacet.shadowing(view, mirror), mirror.z.gt(0.0));
    match albedo_table {
        AlbedoTable::Glass { ior, fresnel, specular, .. } => {
            let ratio = float(simd, if behind { ior } else { ior.recip() });
            let (reflectance, cos_out) =
                Dielectric { ratio, fresnel: uint(simd, fresnel as u32), specular: float(simd, specular) }
                    .split(cosine);
            let beyond = refracted(view, normal, ratio, cos_out);
            -lerp(only(microfacet.shadowing(view, beyond), beyond.z.lt(0.0)), reflected, reflectance) + 1.0
        }
        AlbedoTable::Grazing => reflected * grazing(cosine),
        _ => -reflected + 1.0,
    }
}
