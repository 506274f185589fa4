//! Light that arrives from suns, points, lamps and the sky.

pub mod emission;
pub mod environment;
pub mod lamp;
#[cfg(test)]
mod tests;
mod tree;

use std::f32::consts::{PI, TAU};

use tsuya_compile::light::{Lights, Sun};
use tsuya_compile::rules::SHORTFALL;

use crate::lanes::math::saturate;
use crate::lanes::*;
use crate::random::{Dimension, Random};
use crate::ray::FAR;
use crate::shape::{Fields, Splat};
use crate::surface::Surface;
use crate::warp::{self, Square};
use crate::world::World;

pub struct Arrival<S: Simd> {
    /// Toward the light.
    pub direction: Vector<S>,
    /// How far a shadow ray must be clear.
    pub reach: Float<S>,
    /// An estimate of the radiance that a white diffuse surface facing the light would send back: irradiance over π.
    pub intensity: Vector<S>,
    /// Of choosing this direction, per solid angle. 0 for a light with no size, which no path can hit.
    pub density: Float<S>,
}

impl<S: Simd> Arrival<S> {
    #[inline(always)]
    fn of_radiance(direction: Vector<S>, reach: Float<S>, radiance: Vector<S>, density: Float<S>) -> Self {
        Self { direction, reach, intensity: (radiance / (density * PI)).only(density.simd_gt(0.0)), density }
    }

    #[inline(always)]
    fn select(mask: Mask<S>, chosen: Self, other: Self) -> Self {
        Self {
            direction: Vector::select(mask, chosen.direction, other.direction),
            reach: mask.select(chosen.reach, other.reach),
            intensity: Vector::select(mask, chosen.intensity, other.intensity),
            density: mask.select(chosen.density, other.density),
        }
    }
}

/// Veach's power heuristic: the weight of a direction that was chosen with the density `own`, where another way would
/// have chosen it with the density `other`. A direction that only one way can find has an `own` of 0 or less.
#[inline(always)]
pub fn weight<S: Simd>(own: Float<S>, other: Float<S>) -> Float<S> {
    let ratio = other / own;
    own.simd_gt(0.0).select(ratio.mul_add(ratio, 1.0).recip(), float(own.token(), 1.0))
}

/// From the middle of its disk.
#[inline(always)]
pub fn from_sun<S: Simd>(simd: S, sun: &Sun) -> Arrival<S> {
    let (direction, intensity) = (Vector::splat(simd, sun.toward), Vector::splat(simd, sun.intensity));
    Arrival { direction, reach: float(simd, FAR), intensity, density: float(simd, 0.0) }
}

/// The radiance of a sun's disk, and the density of directions within it.
#[inline(always)]
fn disk<S: Simd>(simd: S, sun: &Sun) -> (Vector<S>, Float<S>) {
    (Vector::splat(simd, sun.intensity / (sun.versine * (2.0 - sun.versine))), float(simd, 1.0 / (TAU * sun.versine)))
}

#[inline(always)]
fn from_disk<S: Simd>(simd: S, sun: &Sun, square: Square<S>) -> Arrival<S> {
    let direction = warp::cone(square, Vector::splat(simd, sun.toward), float(simd, sun.versine));
    let (radiance, density) = disk(simd, sun);
    Arrival::of_radiance(direction, float(simd, FAR), radiance, density)
}

/// `fields` are those of a `Point`.
#[inline(always)]
pub fn from_point<S: Simd>(fields: &impl Fields<S>, point: Vector<S>) -> Arrival<S> {
    let ((position, cone_scale), (axis, cone_offset)) = (fields.group(0), fields.group(1));
    let distance_squared = (position - point).length_squared().max(1e-24);
    let distance = distance_squared.sqrt();
    let direction = (position - point) / distance;
    let fade = saturate((-direction.dot(axis)).mul_add(cone_scale, cone_offset));
    let falloff = fields.group(3).0;
    let share = falloff.z.mul_add(fade, falloff.y).mul_add(fade, falloff.x) * fade * fade;
    let intensity = fields.group(2).0 * (share / distance_squared);
    Arrival { direction, reach: distance * (1.0 - SHORTFALL), intensity, density: float(point.simd(), 0.0) }
}

/// A point that wants light.
pub struct Receiver<'a, S: Simd> {
    pub surface: &'a Surface<S>,
    /// The side that light is of use from; zero for both.
    pub normal: Vector<S>,
    pub mask: Mask<S>,
}

/// Light from one of the [`Lights::sources`].
#[inline(never)]
#[simd]
pub fn arrival<S: Simd>(
    simd: S,
    world: &World,
    source: usize,
    receiver: &Receiver<S>,
    random: &Random<S>,
) -> Arrival<S> {
    let lights = &world.tables.lights;
    if let Some(sun) = lights.suns.get(source) {
        return if sun.versine > 0.0 {
            from_disk(simd, sun, random.again(source).pair(Dimension::OnSun))
        } else {
            from_sun(simd, sun)
        };
    }
    let (points, source) = (lights.few_points(), source - lights.suns.len());
    match (points.get(source), &lights.environment) {
        (Some(point), _) => from_point(&Splat(simd, point), receiver.surface.contact.point),
        (None, Some(map)) if source > points.len() || lights.lamps.rows.is_empty() => {
            environment::sample(simd, map, random.pair(Dimension::Environment))
        }
        _ => lamp::sample(simd, world, receiver, random),
    }
}

/// The background's radiance in directions that were chosen with the density `own`, times their [`weight`].
#[inline(always)]
pub fn sky<S: Simd>(lights: &Lights, direction: Vector<S>, own: Float<S>, mask: Mask<S>) -> Vector<S> {
    if let Some(map) = &lights.environment {
        let (radiance, density) = environment::look(direction.simd(), map, direction, mask);
        return radiance * weight(own, density);
    }
    let (bottom, rise) = (lights.sky_bottom, lights.sky_top - lights.sky_bottom);
    Vector::splat(direction.simd(), bottom).along(Vector::splat(direction.simd(), rise), direction.y.mul_add(0.5, 0.5))
}

/// The same for what the camera doesn't see: ambient light and the disks of suns.
#[inline(always)]
pub fn unseen_sky<S: Simd>(lights: &Lights, direction: Vector<S>, own: Float<S>) -> Vector<S> {
    let simd = own.token();
    let mut sum = Vector::splat(simd, lights.ambient);
    for sun in &lights.suns {
        if sun.versine > 0.0 {
            let within = (direction - Vector::splat(simd, sun.toward)).length_squared().simd_le(2.0 * sun.versine);
            let (radiance, density) = disk(simd, sun);
            sum = sum + (radiance * weight(own, density)).only(within);
        }
    }
    sum
}
