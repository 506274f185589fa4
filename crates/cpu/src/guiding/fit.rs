//! Fits a cell's lobes to the light that its vertices found, by weighted expectation maximisation (EM).
//!
//! The BSDF is one part of the mixture, so the lobes take only what it explains badly.

use glam::{Vec3, Vec4};
use tsuya_kernel::guiding::{Cell, LOBES, Lobe};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::samples::Sample;
use crate::load_vectors;
use crate::prepass::Vertex;

const STEPS: usize = 12;
/// EM soon widens and raises a lobe, but is slow to narrow or lower one.
const FIRST_WIDTH: f32 = 0.03;
const FIRST_CHANCE: f32 = 0.075;
/// How near and far a hit counts, in sizes of the cell. A nearer one would pull a lobe in among the cell's own points.
const DISTANCES: [f32; 2] = [3.0, 1e3];

struct Block<S: Simd> {
    point: Vector<S>,
    direction: Vector<S>,
    share: Float<S>,
    count: Float<S>,
    bsdf_pdf: Float<S>,
    per_distance: Float<S>,
    /// The versine of the cone that had one vertex's direction in it.
    footprint: Float<S>,
}

/// What a lobe explains.
#[derive(Clone, Copy)]
struct Sums<S: Simd> {
    share: Float<S>,
    share_squared: Float<S>,
    pull: Vector<S>,
    nearness: Float<S>,
    spread: Float<S>,
}

fn reduce<S: Simd>(values: Float<S>) -> f32 {
    values.iter().sum()
}

/// The `samples` were picked from so many `vertices`.
#[inline(never)]
#[simd]
pub fn fit<S: Simd>(simd: S, (samples, vertices): (&[&Sample], f32), spots: &[Vec4], cell: &mut Cell) {
    let total: f32 = samples.iter().map(|sample| sample.share).sum();
    if samples.is_empty() {
        return;
    }
    let center = samples.iter().map(|sample| sample.vertex.point).sum::<Vec3>() / samples.len() as f32;
    let deviation = |sample: &&Sample| sample.vertex.point.distance(center);
    let size = samples.iter().map(deviation).sum::<f32>() / samples.len() as f32 + 1e-5 * center.length() + 1e-12;
    let distance = |vertex: &Vertex| vertex.distance.clamp(DISTANCES[0] * size, DISTANCES[1] * size);
    let mut blocks = Vec::with_capacity(samples.len().div_ceil(LANES));
    for samples in samples.chunks(LANES) {
        let mut columns = [[0.0; LANES], [1.0; LANES], [1.0; LANES], [0.0; LANES], [0.0; LANES]];
        for (lane, &&Sample { vertex, share, count }) in samples.iter().enumerate() {
            let footprint = 0.5 / (vertices * vertex.pdf * vertex.survival);
            let values = [share / total, count, vertex.bsdf_pdf, distance(vertex).recip(), footprint.min(1.0)];
            columns.iter_mut().zip(values).for_each(|(column, value)| column[lane] = value);
        }
        blocks.push(Block {
            point: load_vectors(simd, samples.iter().map(|sample| sample.vertex.point - center)),
            direction: load_vectors(simd, samples.iter().map(|sample| sample.vertex.direction)),
            share: Float::load(simd, &columns[0]),
            count: Float::load(simd, &columns[1]),
            bsdf_pdf: Float::load(simd, &columns[2]),
            per_distance: Float::load(simd, &columns[3]),
            footprint: Float::load(simd, &columns[4]),
        });
    }

    // Lobes start at samples that are evenly spaced by their light.
    let (mut passed, mut next) = (0.0, samples.iter());
    let mut vertex = samples[0].vertex;
    for (number, lobe) in cell.lobes.iter_mut().enumerate() {
        while passed < total * (number as f32 + 0.5) / LOBES as f32
            && let Some(sample) = next.next()
        {
            (passed, vertex) = (passed + sample.share, sample.vertex);
        }
        *lobe = (vertex.point - center + vertex.direction * distance(vertex))
            .extend(FIRST_WIDTH * distance(vertex).powi(2));
    }
    let spots: Vec<Vec4> = spots.iter().map(|spot| spot - center.extend(0.0)).collect();
    cell.chances[..LOBES + spots.len()].fill(FIRST_CHANCE);
    for _ in 0..STEPS {
        step(simd, &blocks, &spots, cell);
    }
    cell.lobes = cell.lobes.map(|lobe| lobe + center.extend(0.0));
    if !(cell.lobes.iter().sum::<Vec4>() + cell.chances.iter().sum::<f32>()).is_finite() {
        (cell.lobes, cell.chances) = Default::default();
    }
}

#[inline(always)]
fn step<S: Simd>(simd: S, blocks: &[Block<S>], spots: &[Vec4], cell: &mut Cell) {
    let (zero, rest) = (float(simd, 0.0), (1.0 - cell.chances.iter().sum::<f32>()).max(0.02));
    let mut sums =
        [Sums { share: zero, share_squared: zero, pull: Vector::all(zero), nearness: zero, spread: zero }; 2 * LOBES];
    let mut parts = [[zero; 3]; 2 * LOBES];
    for block in blocks {
        let mut total = block.bsdf_pdf * rest;
        for ((row, chance), parts) in cell.lobes.iter().chain(spots).zip(cell.chances).zip(&mut parts) {
            let (center, radius_squared) = Splat(simd, row).group(0);
            let lobe = Lobe::new((center, radius_squared), block.point);
            let versine = lobe.versine(block.direction);
            // The lobe is Student's t with four degrees of freedom, under which far samples count for less.
            let trust = lobe.width * 1.5 / (lobe.width + versine);
            let spread = versine.mul_add(trust, block.footprint) * (center - block.point).length_squared();
            *parts = [lobe.pdf(versine) * chance, trust, spread];
            total += parts[0];
        }
        let (scale, per_count) = (block.share / total, block.count.recip());
        let hit = block.direction.along(block.point, block.per_distance);
        for (sums, &[pdf, trust, spread]) in sums.iter_mut().zip(&parts[..LOBES + spots.len()]) {
            let share = pdf * scale;
            sums.share += share;
            sums.share_squared += share * share * per_count;
            sums.pull = sums.pull.along(hit, share * trust);
            sums.nearness += share * trust * block.per_distance;
            sums.spread += share * spread;
        }
    }
    for (chance, sums) in cell.chances.iter_mut().zip(&sums).skip(LOBES) {
        *chance = reduce(sums.share);
    }
    for ((lobe, chance), sums) in cell.lobes.iter_mut().zip(&mut cell.chances).zip(&sums) {
        let share = reduce(sums.share);
        if share < 1e-4 {
            *chance = 0.0;
            continue;
        }
        // A lobe that rests on few samples is widened, and trusted less.
        let samples = share * share / reduce(sums.share_squared);
        let radius_squared = 2.0 * reduce(sums.spread) / share * (1.0 + 2.0 / samples);
        *lobe = (Vec3::from(sums.pull.axes().map(reduce)) / reduce(sums.nearness)).extend(radius_squared);
        *chance = share * samples / (samples + 1.0);
    }
}
