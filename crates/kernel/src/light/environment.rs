//! Light from an environment map.

use std::f32::consts::{PI, TAU};

use tsuya_compile::light::Environment;
use tsuya_scene::Wrap;

use super::LightSample;
use crate::ray::FAR;
use crate::texture::{Taps, footprint};
use crate::warp::{self, Square};
use tsuya_lanes::math::{atan2, sin_cos_turns};
use tsuya_lanes::*;

/// `u` runs right and `v` down.
#[inline(always)]
fn radiance<L: Lanes>(lanes: L, map: &Environment, (u, v): Square<L>, mask: Mask<L>) -> Vector<L> {
    let (image, nearest) = (&map.image, Mask::splat(lanes, map.nearest));
    let across = Taps::new(u, uniform(lanes, image.width as f32), uint(lanes, Wrap::Repeat as u32), nearest);
    let down = Taps::new(v, uniform(lanes, image.height as f32), uint(lanes, Wrap::Clamp as u32), nearest);
    let color = lanes.colors(image, &footprint(&across, &down, Uint::uniform(lanes, image.width)), mask);
    color.clamp(0.0, f32::MAX) * Vector::splat(lanes, map.intensity)
}

/// From the chance of a cell of the finest level to a pdf per solid angle. `sine` is of the angle from the pole.
#[inline(always)]
fn per_solid_angle<L: Lanes>(map: &Environment, chance: Float<L>, sine: Float<L>) -> Float<L> {
    chance * ((1_u32 << (2 * map.levels.len())) as f32 / (PI * TAU)) / sine.max(1e-6)
}

/// The radiance from some directions, and the pdf of [`sample`] for them.
#[inline(never)]
#[simd]
pub fn eval<L: Lanes>(lanes: L, map: &Environment, direction: Vector<L>, mask: Mask<L>) -> (Vector<L>, Float<L>) {
    let sine = direction.x.mul_add(direction.x, direction.z * direction.z).sqrt();
    let u = atan2(direction.x, -direction.z).mul_add(1.0 / TAU, uniform(lanes, 0.5 + map.rotation));
    let (u, v) = (u - u.floor(), atan2(sine, direction.y) * (1.0 / PI));
    let radiance = radiance(lanes, map, (u, v), mask);
    let Some(finest) = map.levels.last() else { return (radiance, float(lanes, 0.0)) };
    let (depth, side) = (map.levels.len() as u32, 1_u32 << map.levels.len());
    let (x, y) = (to_uint(u * side as f32).min(side - 1), to_uint(v * side as f32).min(side - 1));
    let cell = (((((y >> 1) << (depth - 1)) + (x >> 1)) << 2) + ((y & 1) << 1)) + (x & 1);
    (radiance, per_solid_angle(map, Float::from_bits(gather_words(bytemuck::cast_slice(finest), cell)), sine))
}

/// Down the pyramid, choosing a row and then a column at each level. Evenly spread draws stay so.
#[inline(always)]
pub fn sample<L: Lanes>(lanes: L, map: &Environment, (mut across, mut down): Square<L>) -> LightSample<L> {
    let (mut x, mut y, mut chance) = (uint(lanes, 0), uint(lanes, 0), float(lanes, 1.0));
    for (depth, level) in (0..).zip(&map.levels) {
        let (Vector { x: top_left, y: top_right, z: bottom_left }, bottom_right) =
            Gather::new(level, (y << depth) + x).group(0);
        let (top, bottom) = (top_left + top_right, bottom_left + bottom_right);
        let (is_top, is_left);
        (is_top, down) = warp::choose(down, top / (top + bottom));
        let (left, right) = (is_top.select(top_left, bottom_left), is_top.select(top_right, bottom_right));
        (is_left, across) = warp::choose(across, left / (left + right));
        (x, y, chance) =
            (is_left.select(x + x, x + x + 1), is_top.select(y + y, y + y + 1), is_left.select(left, right));
    }
    // The point stays clear of its cell's edges, where rounding could put it into a texel that is not the cell's.
    let cell = 1.0 / (1 << map.levels.len()) as f32;
    let (u, v) = ((to_float(x) + across.max(1e-3).min(0.999)) * cell, (to_float(y) + down.max(1e-3).min(0.999)) * cell);
    let ((east, north), (sine, cosine)) =
        (sin_cos_turns(u - uniform(lanes, 0.5 + map.rotation)), sin_cos_turns(v * 0.5));
    let direction = Vector::new(east * sine, cosine, -north * sine);
    let radiance = radiance(lanes, map, (u, v), Mask::splat(lanes, true));
    LightSample::of_radiance(direction, float(lanes, FAR), radiance, per_solid_angle(map, chance, sine))
}
