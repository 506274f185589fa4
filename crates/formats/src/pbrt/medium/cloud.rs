//! pbrt's procedural cloud, as a grid.

use glam::{DAffine3, UVec3, Vec3};
use tsuya_scene::Medium;

use super::cells::{Layout, bounds};
use crate::Error;
use crate::pbrt::context::Context;
use crate::pbrt::noise::noise;
use crate::pbrt::parameters::Parameters;

const SIDE: u32 = 96;
/// A cell is charged for its time, which is far more than its bytes.
const CELL_COST: usize = 32;
const LACUNARITY: f32 = 1.99;

/// By forward differences, as pbrt takes it.
fn slope(point: Vec3) -> Vec3 {
    const STEP: f32 = 0.01;
    (Vec3::from(Vec3::AXES.map(|axis| noise(point + axis * STEP))) - noise(point)) / STEP
}

/// Noise that thins out toward y = 1, over a floor that is solid from y = 0 down.
fn cloud(point: Vec3, [density, wispiness, frequency]: [f32; 3]) -> f32 {
    let wisps = [(0.05, 10.0), (0.025, 10.0 * LACUNARITY)].into_iter().filter(|_| wispiness > 0.0);
    let blown = wisps.fold(point * frequency, |at, (reach, rate)| at + slope(at * rate) * reach * wispiness);
    let billows: f32 = (0..5).map(|octave| noise(blown * LACUNARITY.powi(octave)) / (2 << octave) as f32).sum();
    ((4.5 * density * billows * (1.0 - point.y)).clamp(0.0, 1.0) + (1.0 - 2.0 * point.y).max(0.0)).min(1.0)
}

impl Context<'_> {
    pub(super) fn cloud(&self, given: &Parameters, placement: DAffine3) -> Result<Medium, Error> {
        self.reading.warn(format!("a `cloud` loses what is finer than a grid of {SIDE} cells a side"));
        let shape = [given.number("density", 1.0)?, given.number("wispiness", 1.0)?, given.number("frequency", 5.0)?];
        let ([absorption, scattering], own) = (self.coefficients(given)?, bounds(given)?);
        let layout = Layout::filling(UVec3::splat(SIDE));
        self.charge(layout.cells() * CELL_COST)?;
        let values = layout.fill(&|place| cloud(own.transform_point3(place.as_dvec3()).as_vec3(), shape));
        let density = Some(self.field(given, layout, placement * own, values)?);
        Ok(Medium { absorption, scattering, density, ..Medium::default() })
    }
}
