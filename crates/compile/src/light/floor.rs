//! The floor that the camera sees only as a shadow.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4};
use tsuya_scene::{Color, Environment};

use super::{Lights, environment};
use crate::primitive::{Flat, Primitive, id};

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
    /// How bright the sky is, blurred, by the x and z of a direction. See [`Floor::GLOW_SIDE`].
    pub glow: Vec<f32>,
    /// The bits of all that `directions` follow from.
    inputs: Vec<u32>,
}

impl Floor {
    /// `glow` is a square of so many cells, with x along its rows.
    pub const GLOW_SIDE: usize = 24;

    /// `map` is the source of the environment in `lights`.
    pub(super) fn new(
        source: tsuya_scene::Floor,
        lights: &Lights,
        map: Option<&Environment>,
        old: Option<Self>,
    ) -> Self {
        let mut numbers = vec![lights.ambient, lights.sky_bottom, lights.sky_top, Vec3::X * lights.suns.len() as f32];
        numbers.extend(lights.suns.iter().flat_map(|sun| [sun.toward, sun.intensity, Vec3::X * sun.versine]));
        numbers.extend(map.iter().flat_map(|map| [map.intensity, Vec3::X * map.rotation]));
        let inputs: Vec<u32> = bytemuck::cast_slice(&numbers).to_vec();
        let is_new_map = lights.environment.as_ref().is_some_and(|map| map.floor_brightness.get().is_none());
        let old = old.filter(|old| old.inputs == inputs && !is_new_map);
        let directions = old.map_or_else(|| directions(lights, map), |old| old.directions);
        let tsuya_scene::Floor { height, reach, fade } = source;
        Self { height, reach, fade, id: id::new(Flat::KIND, 0), glow: glow(&directions), directions, inputs }
    }
}

/// Seen from above, `directions` lie as densely as the sky is bright. The blur and the even part bound how much brighter
/// a ray can become when glass bends it, and so the noise of a caustic.
fn glow(directions: &[Vec4]) -> Vec<f32> {
    const SIDE: usize = Floor::GLOW_SIDE;
    let mut counts = [0.0; SIDE * SIDE];
    for direction in directions {
        let [x, z] =
            [direction.x, direction.z].map(|place| (((place + 1.0) * 0.5 * SIDE as f32) as usize).min(SIDE - 1));
        counts[z * SIDE + x] += 1.0 / DIRECTIONS as f32;
    }
    let near =
        |place: usize| (place.saturating_sub(2)..(place + 3).min(SIDE)).map(move |own| (own, 3 - own.abs_diff(place)));
    let blurred = |cell: usize| {
        let row = |(z, weight): (usize, usize)| near(cell % SIDE).map(move |(x, own)| (z * SIDE + x, weight * own));
        near(cell / SIDE).flat_map(row).map(|(other, weight)| counts[other] * weight as f32 / 81.0).sum::<f32>()
    };
    (0..SIDE * SIDE).map(|cell| blurred(cell) * (SIDE * SIDE) as f32 + 0.5).collect()
}

/// Empty if no light comes from afar.
fn directions(lights: &Lights, map: Option<&Environment>) -> Vec<Vec4> {
    let compiled = lights.environment.as_ref().zip(map);
    let cells = compiled.map(|(own, map)| own.floor_brightness.get_or_init(|| environment::brightness(map, SIDE)));
    let turns = map.map_or(0.0, |map| map.rotation / 360.0);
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
