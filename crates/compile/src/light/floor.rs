//! The floor that the camera sees only as a shadow.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4};
use tsuya_scene::{Color, Environment};

use super::{Lights, environment};

const DIRECTIONS: usize = 2048;
/// Of the grid over the sky.
const SIDE: usize = 256;

pub struct Floor {
    pub height: f32,
    /// The furthest that something casts a shadow from.
    pub reach: f32,
    /// As the scene has it.
    pub fade: f32,
    /// Of the plane that stands for it among the primitives.
    pub id: u32,
    /// Toward the sky and the suns, each standing for an equal share of the light on the floor. So the share of them
    /// that is blocked is the depth of the shadow, and a floor in the open has no noise.
    pub directions: Vec<Vec4>,
}

/// Empty if no light comes from afar.
pub(super) fn directions(lights: &Lights, map: Option<&Environment>) -> Vec<Vec4> {
    let (cells, turns) =
        (map.map(|map| environment::brightness(map, SIDE)), map.map_or(0.0, |map| map.rotation / 360.0));
    let strength = map.map_or(0.0, |map| map.intensity.max_element());
    let cell = |index: usize| {
        // Column by column, so that neighbours in the list are neighbours in the sky.
        let (column, row) = (index / (SIDE / 2), index % (SIDE / 2));
        let (sine, cosine) = (PI * (row as f32 + 0.5) / SIDE as f32).sin_cos();
        let (east, north) = (TAU * ((column as f32 + 0.5) / SIDE as f32 - 0.5 - turns)).sin_cos();
        let plain: Color = lights.ambient + lights.sky_bottom.lerp(lights.sky_top, 0.5 + 0.5 * cosine);
        let radiance = plain.element_sum() + cells.as_ref().map_or(0.0, |cells| cells[row * SIDE + column] * strength);
        (
            Vec3::new(east * sine, cosine, -north * sine),
            0.0,
            f64::from(radiance * cosine * sine * TAU / (SIDE * SIDE) as f32),
        )
    };
    let suns = lights
        .suns
        .iter()
        .map(|sun| (sun.toward, sun.versine, f64::from(sun.intensity.element_sum() * sun.toward.y.max(0.0))));
    let sources: Vec<(Vec3, f32, f64)> = (0..SIDE * SIDE / 2).map(cell).chain(suns).collect();
    let (total, mut sum, mut directions) = (sources.iter().map(|source| source.2).sum::<f64>(), 0.0, Vec::new());
    for (toward, versine, light) in sources {
        sum += light;
        let (first, end) = (directions.len(), (sum / total * DIRECTIONS as f64).round() as usize);
        // A sunflower's pattern over a sun's disk.
        let (right, up) = toward.any_orthonormal_pair();
        directions.extend((first..end).map(|place| {
            let (drop, (sin, cos)) =
                (versine * (place - first) as f32 / (end - first) as f32, (place as f32 * 2.399_963).sin_cos());
            (toward * (1.0 - drop) + (right * cos + up * sin) * (drop * (2.0 - drop)).sqrt()).extend(0.0)
        }));
    }
    directions
}
