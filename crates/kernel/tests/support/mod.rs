//! What the tests of samplers share.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use glam::{DVec3, Vec3};
use tsuya_compile::Tables;
use tsuya_scene::Scene;

use tsuya_kernel::World;
use tsuya_kernel::bsdf::AlbedoTables;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

pub type Batch<T> = [T; LANES];

/// The draws at which samplers break: both ends of the range, and its middle.
pub const EDGE_DRAWS: [f32; 3] = [0.0, 0.5, 1.0_f32.next_down()];

pub fn fastest() -> SimdLevel {
    SimdLevel::available().next().unwrap()
}

pub struct Compiled {
    pub tables: Tables,
    albedos: AlbedoTables,
}

impl Compiled {
    pub fn new(scene: &Scene) -> Self {
        scene.validate().unwrap();
        let tables = Tables::new(scene);
        let albedos =
            with_level!(fastest(), |simd| AlbedoTables::new(simd, &tables.materials.albedo_tables.list)).unwrap();
        Self { tables, albedos }
    }

    pub fn world(&self) -> World<'_> {
        World { tables: &self.tables, albedos: &self.albedos }
    }
}

#[inline(always)]
pub fn to_lanes<S: Simd>(simd: S, vectors: &Batch<Vec3>) -> Vector<S> {
    let [x, y, z] = [0, 1, 2].map(|axis| vectors.map(|vector| vector[axis]));
    Vector::new(Float::load(simd, &x), Float::load(simd, &y), Float::load(simd, &z))
}

pub fn any_direction(random: &mut Rng) -> Vec3 {
    direction(f64::from(1.0 - 2.0 * random.f32()).acos(), random.f64() * TAU)
}

fn direction(polar: f64, azimuth: f64) -> Vec3 {
    DVec3::new(polar.sin() * azimuth.cos(), polar.sin() * azimuth.sin(), polar.cos()).as_vec3()
}

/// Pearson's test of `samples` against `pdf`, per solid angle. `None` is a sample that gave no direction, whose
/// chance is what the pdf leaves. The result is in standard deviations, and a true pdf stays below 4.5.
pub fn chi_square(samples: &[Option<Vec3>], mut pdf: impl FnMut(&Batch<Vec3>) -> Batch<f32>) -> f64 {
    const ROWS: usize = 12;
    const COLUMNS: usize = 2 * ROWS;
    /// A bin's side is cut into this many strips to integrate the pdf.
    const STRIPS: usize = 2 * LANES;
    let (side, total, mut observed) = (PI / ROWS as f64, samples.len() as f64, [0.0; ROWS * COLUMNS]);
    for sample in samples.iter().flatten() {
        let DVec3 { x, y, z } = sample.as_dvec3();
        let (row, column) = (x.hypot(y).atan2(z) / side, y.atan2(x).rem_euclid(TAU) / side);
        observed[(row as usize).min(ROWS - 1) * COLUMNS + column as usize % COLUMNS] += 1.0;
    }
    let mut jitter = Rng::with_seed(1);
    let mut expected = |bin: usize| {
        let mut sum = 0.0;
        for first in (0..STRIPS * STRIPS).step_by(LANES) {
            let mut angle =
                |bin: usize, strip: usize| (bin as f64 + (strip as f64 + jitter.f64()) / STRIPS as f64) * side;
            let angles: Batch<_> = std::array::from_fn(|lane| {
                (angle(bin / COLUMNS, first / STRIPS), angle(bin % COLUMNS, first % STRIPS + lane))
            });
            let densities = pdf(&angles.map(|(polar, azimuth)| direction(polar, azimuth)));
            sum += angles.iter().zip(densities).map(|((polar, _), pdf)| polar.sin() * f64::from(pdf)).sum::<f64>();
        }
        sum * (side / STRIPS as f64).powi(2) * total
    };
    let bins = (0..ROWS * COLUMNS).map(|bin| (observed[bin], expected(bin)));
    let (mut bins, sparse): (Vec<_>, Vec<_>) = bins.partition(|&(_, expected)| expected >= 10.0);
    let sum = |bins: &[(f64, f64)]| bins.iter().fold((0.0, 0.0), |sum, bin| (sum.0 + bin.0, sum.1 + bin.1));
    bins.push(sum(&sparse));
    // What is left over is a difference of large numbers, so it carries the error of the whole integral.
    let ((found, foreseen), slack) = (sum(&bins), (0.002 * total).powi(2));
    let left_over = (found - foreseen).powi(2) / ((total - foreseen).max(0.0) + slack);
    let statistic =
        left_over + bins.iter().map(|(found, foreseen)| (found - foreseen).powi(2) / foreseen.max(10.0)).sum::<f64>();
    // Wilson and Hilferty's cube root makes the statistic nearly normal.
    let variance = 2.0 / (9.0 * bins.len() as f64);
    ((statistic / bins.len() as f64).cbrt() - (1.0 - variance)) / variance.sqrt()
}

#[test]
fn the_test_tells_a_true_pdf_from_near_misses() {
    let random = &mut Rng::with_seed(0);
    let samples: Vec<_> = (0..30_000).map(|_| Some(any_direction(random))).collect();
    let test = |shape: fn(Vec3) -> f32| {
        chi_square(&samples, |directions| directions.map(|direction| shape(direction) / (4.0 * PI as f32)))
    };
    assert!(test(|_| 1.0) < 4.5);
    assert!(test(|_| 0.97) > 4.5);
    assert!(test(|direction| 1.0 + 0.15 * direction.x) > 4.5);
}
