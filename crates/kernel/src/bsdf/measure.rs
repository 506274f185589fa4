//! Measures the tables of albedo, on the CPU for both devices.

use std::f32::consts::{FRAC_PI_2, TAU};

use tsuya_compile::material::AlbedoTable;
use tsuya_lanes::math::{lerp, one_minus, safe_sqrt};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::parallel;

use super::albedo::{AlbedoTables, COLUMNS, ROWS, STRIDE};
use super::fresnel::{Dielectric, grazing, head_on};
use super::microfacet::{Microfacet, mirrored, refracted};
use super::sheen::Sheen;
use super::spill;
use super::thin_film::ThinFilm;
use crate::warp::{self, Square};

/// Fibonacci lattices: their sizes and their steps. The coarse one is for the table that has by far the most layers.
const LATTICE: (u32, u32) = (987, 610);
const COARSE_LATTICE: (u32, u32) = (377, 233);
const QUANTITIES: usize = AlbedoTable::MOST_QUANTITIES as usize;

/// Values at the corners, and then their mean.
type Row = [f32; STRIDE + 1];
type Grid = [Row; ROWS + 1];

impl AlbedoTables {
    pub fn new<S: Simd>(simd: S, albedo_tables: &[AlbedoTable]) -> Self {
        let layers = |&albedo_table: &AlbedoTable| {
            let rows = |layer| (0..=ROWS).map(|row| measure_row(simd, albedo_table, layer, row)).collect::<Vec<_>>();
            let measured = &parallel::map(0..albedo_table.variants() * albedo_table.azimuths(), rows);
            let of_quantity =
                |quantity: usize| measured.iter().map(move |rows| std::array::from_fn(|row| rows[row][quantity]));
            let mut grids: Vec<Grid> = (0..albedo_table.quantities() as usize).flat_map(of_quantity).collect();
            let weights = (weights(STRIDE, |root| (root, 4.0 * root.powi(3))), azimuth_weights(albedo_table));
            grids.chunks_mut(albedo_table.azimuths() as usize).for_each(|grids| add_means(grids, &weights));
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

/// What each of `count` corners adds to a mean of interpolated values. `place` takes a number from 0 to 1 to a place
/// among them, also from 0 to 1, and its weight.
fn weights(count: usize, place: impl Fn(f32) -> (f32, f32)) -> Vec<f32> {
    const STEPS: usize = 8 * COLUMNS;
    let mut weights = vec![0.0; count];
    for (place, weight) in (0..STEPS).map(|step| place((step as f32 + 0.5) / STEPS as f32)) {
        let (place, weight) = (place * (count - 1) as f32, weight / STEPS as f32);
        weights[place as usize] += weight * (1.0 - place.fract());
        weights[(place as usize + 1).min(count - 1)] += weight * place.fract();
    }
    weights
}

fn azimuth_weights(albedo_table: AlbedoTable) -> Vec<f32> {
    weights(albedo_table.azimuths() as usize, |share| ((share * FRAC_PI_2).cos(), 1.0))
}

/// The means are those of the interpolated values, so that what is put back is exactly what the table says is lost.
fn add_means(azimuths: &mut [Grid], (by_column, by_azimuth): &(Vec<f32>, Vec<f32>)) {
    for row in 0..=ROWS {
        let over_cosines =
            |grid: &Grid| grid[row].iter().zip(by_column).map(|(value, weight)| value * weight).sum::<f32>();
        let mean = azimuths.iter().zip(by_azimuth).map(|(grid, weight)| over_cosines(grid) * weight).sum();
        azimuths.iter_mut().for_each(|grid| grid[row][STRIDE] = mean);
    }
}

/// Of each quantity. `layer` counts within one of them.
#[inline(never)]
#[simd]
fn measure_row<S: Simd>(simd: S, albedo_table: AlbedoTable, layer: u32, row: usize) -> [Row; QUANTITIES] {
    let (roughness, azimuths) = (float(simd, row as f32 / ROWS as f32), albedo_table.azimuths());
    if albedo_table == AlbedoTable::Sheen {
        let sheen = Sheen::new(roughness);
        let unlimited = measure_sheen(simd, &sheen, &[0.0; STRIDE + 1])[AlbedoTable::SHEEN as usize];
        let mut rows = measure_sheen(simd, &sheen, &unlimited);
        rows[AlbedoTable::UNLIMITED_SHEEN as usize] = unlimited;
        return rows;
    }
    let (variant, along) =
        (layer / azimuths, float(simd, (layer % azimuths) as f32 / (AlbedoTable::AZIMUTHS - 1) as f32));
    let (anisotropy, lattice) = match albedo_table {
        AlbedoTable::Loss { anisotropy } | AlbedoTable::Glass { anisotropy, .. } => (anisotropy, LATTICE),
        AlbedoTable::Brushed => (1.0 - (variant as f32 / (AlbedoTable::RUNGS - 1) as f32).powi(2), COARSE_LATTICE),
        _ => (0.0, LATTICE),
    };
    let tangent = [along, safe_sqrt(-along * along + 1.0)];
    let microfacet =
        Microfacet::new(roughness).brushed(float(simd, anisotropy), tangent, Mask::splat(simd, azimuths > 1));
    integrate(
        simd,
        lattice,
        #[inline(always)]
        |_, view, [u, v]| estimate(albedo_table, variant, &microfacet, view, (float(simd, u), float(simd, v))),
    )
}

/// Of sheen that is divided by the greater of its `albedos` at both ends, where that is above 1.
#[inline(never)]
#[simd]
fn measure_sheen<S: Simd>(simd: S, sheen: &Sheen<S>, albedos: &Row) -> [Row; QUANTITIES] {
    integrate(
        simd,
        LATTICE,
        #[inline(always)]
        |first_column, view, [root, turns]| {
            // Sheen goes mostly near the horizon, so more points lie there.
            let (light, place) = (warp::direction(float(simd, root * root), float(simd, turns)), root * COLUMNS as f32);
            let (left, right) = (albedos[place as usize], albedos[place as usize + 1]);
            let own: [f32; LANES] = std::array::from_fn(|lane| albedos[first_column + lane]);
            let limit = Float::load(simd, &own).max((left + (right - left) * place.fract()).max(1.0));
            let value = sheen.value(view, light) * (root * 2.0 * TAU) / limit;
            let mut values = [float(simd, 0.0); QUANTITIES];
            values[AlbedoTable::SHEEN as usize] = value;
            spill::add_by_band(&mut values[AlbedoTable::SPILL as usize..], view, light, value);
            values
        },
    )
}

/// The means over a lattice of `estimate`, which is given the first of the lanes' columns, their views and a point.
#[inline(always)]
fn integrate<S: Simd>(
    simd: S,
    (size, step): (u32, u32),
    estimate: impl Fn(usize, Vector<S>, [f32; 2]) -> [Float<S>; QUANTITIES],
) -> [Row; QUANTITIES] {
    let mut rows = [[0.0; STRIDE + 1]; QUANTITIES];
    for at in blocks(STRIDE) {
        let root = to_float(lane_numbers(simd) + at as u32) / COLUMNS as f32;
        let (view, mut sums) =
            (warp::direction((root * root).max(1e-4), float(simd, 0.0)), [float(simd, 0.0); QUANTITIES]);
        for point in 0..size {
            let values =
                estimate(at, view, [point, point * step % size].map(|place| (place as f32 + 0.5) / size as f32));
            for quantity in 0..QUANTITIES {
                sums[quantity] += values[quantity];
            }
        }
        for (row, sum) in rows.iter_mut().zip(sums) {
            (sum / size as f32).max(0.0).store_slice(&mut row[at..][..LANES]);
        }
    }
    rows
}

/// One sample of the quantities of a table about microfacets.
#[inline(always)]
fn estimate<S: Simd>(
    albedo_table: AlbedoTable,
    variant: u32,
    microfacet: &Microfacet<S>,
    view: Vector<S>,
    square: Square<S>,
) -> [Float<S>; QUANTITIES] {
    let (normal, simd) = (microfacet.sample(view, square), view.lanes());
    let (cosine, mirror) = (view.dot(normal), mirrored(view, normal));
    let reflected = only(microfacet.shadowing(view, mirror), mirror.z.gt(0.0));
    let mut values = [float(simd, 0.0); QUANTITIES];
    values[AlbedoTable::LOSS as usize] = one_minus(reflected);
    match albedo_table {
        AlbedoTable::Glass { ior, fresnel, specular, film, is_covered, .. } => {
            let (ratio, specular) = (float(simd, if variant == 1 { ior } else { ior.recip() }), float(simd, specular));
            let (mut reflectance, cos_out) =
                Dielectric { ratio, fresnel: uint(simd, fresnel as u32), specular }.split(cosine);
            if let Some(film) = film {
                let (film, base) = (ThinFilm::splat(simd, film), Vector::all(head_on(ratio) * specular));
                reflectance = film.on_glass(base, [cosine, cos_out], reflectance, Vector::one(simd)).0;
            }
            let beyond = refracted(view, normal, ratio, cos_out);
            let passed = only(microfacet.shadowing(view, beyond), beyond.z.lt(0.0));
            values[AlbedoTable::LOSS as usize] = one_minus(lerp(passed, reflected, reflectance));
            if is_covered {
                spill::add_by_band(&mut values[1..], view, mirror, reflected * reflectance);
                spill::add_by_band(&mut values[1..], view, beyond, passed * one_minus(reflectance));
            }
        }
        AlbedoTable::Gloss | AlbedoTable::Brushed => {
            values[AlbedoTable::GRAZING as usize] = reflected * grazing(cosine);
            spill::add_by_band(&mut values[AlbedoTable::SPILL as usize..], view, mirror, reflected);
        }
        AlbedoTable::Facets => {
            for (knot, value) in values.iter_mut().enumerate() {
                *value = reflected * one_minus((cosine * (AlbedoTable::KNOTS - 1) as f32 - knot as f32).abs()).max(0.0);
            }
        }
        AlbedoTable::Loss { .. } | AlbedoTable::Sheen => {}
    }
    values
}
