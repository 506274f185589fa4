//! Light that arrives from suns, points, lamps and the sky.

pub mod emission;
pub mod environment;
pub mod lamp;
mod tree;

use std::f32::consts::{PI, TAU};

use glam::Mat3;
use tsuya_compile::light::{Lamp, Lights};

use crate::Job;
use crate::ray::{FAR, Ray};
use crate::sampler::{Dimension, Sampler};
use crate::surface::Surface;
use crate::warp;
use tsuya_lanes::math::saturate;
use tsuya_lanes::*;

/// A shadow ray stops short by this share of its length, so that a lamp set on a wall is not hidden by the wall.
const SHORTFALL: f32 = 1e-5;

#[derive(Clone, Copy, Pack)]
pub struct LightSample<L: Lanes> {
    /// Toward the light.
    pub direction: Vector<L>,
    /// How far a shadow ray must be clear.
    pub reach: Float<L>,
    /// An estimate of the radiance that a white diffuse surface facing the light would send back: irradiance over π.
    pub intensity: Vector<L>,
    /// Of choosing this direction, per solid angle. 0 for a light with no size, which no path can hit.
    pub pdf: Float<L>,
    /// If it is from the outside of a lamp, that one's place, and else [`Lamp::NOWHERE`].
    pub place: Uint<L>,
}

impl<L: Lanes> LightSample<L> {
    #[inline(always)]
    fn of_radiance(direction: Vector<L>, reach: Float<L>, radiance: Vector<L>, pdf: Float<L>) -> Self {
        Self { pdf, ..Self::delta(direction, reach, (radiance / (pdf * PI)).only(pdf.gt(0.0))) }
    }

    /// Of a light with no size.
    #[inline(always)]
    pub(crate) fn delta(direction: Vector<L>, reach: Float<L>, intensity: Vector<L>) -> Self {
        Self { direction, reach, intensity, pdf: float(reach.lanes(), 0.0), place: uint(reach.lanes(), Lamp::NOWHERE) }
    }
}

/// Multiple importance sampling (MIS) by Veach's power heuristic: the weight of a direction that was chosen with the pdf `own`, where another way would
/// have chosen it with the pdf `other`. A direction that only one way can find has an `own` of 0 or less.
#[inline(always)]
pub fn mis_weight<L: Lanes>(own: Float<L>, other: Float<L>) -> Float<L> {
    let ratio = other / own;
    own.gt(0.0).select(ratio.mul_add(ratio, 1.0).recip(), float(own.lanes(), 1.0))
}

/// From the middle of its disk. `fields` are those of a row of [`Job::suns`].
#[inline(always)]
pub fn from_sun<L: Lanes>(lanes: L, fields: &impl Fields<L>) -> LightSample<L> {
    let (direction, intensity) = (fields.group(0).0, fields.group(1).0);
    LightSample::delta(direction, float(lanes, FAR), intensity)
}

/// The radiance of a sun's disk, and the pdf of directions within it.
#[inline(always)]
pub fn disk<L: Lanes>(sun: &impl Fields<L>) -> (Vector<L>, Float<L>) {
    let versine = sun.group(0).1;
    (sun.group(1).0 / (versine * (-versine + 2.0)), (versine * TAU).recip())
}

#[inline(always)]
pub(crate) fn sample_sun<L: Lanes>(lanes: L, sun: &impl Fields<L>, sampler: &Sampler<L>) -> LightSample<L> {
    let ((toward, versine), center) = (sun.group(0), from_sun(lanes, sun));
    let has_size = versine.gt(0.0);
    if !has_size.any() {
        return center;
    }
    let (direction, (radiance, pdf)) = (warp::cone(sampler.pair(Dimension::OnSun), toward, versine), disk(sun));
    has_size.select(LightSample::of_radiance(direction, center.reach, radiance, pdf), center)
}

/// `fields` are those of a `Point`.
#[inline(always)]
pub fn from_point<L: Lanes>(fields: &impl Fields<L>, point: Vector<L>) -> LightSample<L> {
    let position = fields.group(0).0;
    let distance_squared = (position - point).length_squared().max(1e-24);
    let distance = distance_squared.sqrt();
    let direction = (position - point) / distance;
    let intensity = point_intensity(fields, -direction) / distance_squared;
    LightSample::delta(direction, distance * (1.0 - SHORTFALL), intensity)
}

/// What a `Point` sends along `direction`.
#[inline(always)]
pub(crate) fn point_intensity<L: Lanes>(fields: &impl Fields<L>, direction: Vector<L>) -> Vector<L> {
    let (cone_scale, (axis, cone_offset), falloff) = (fields.group(0).1, fields.group(1), fields.group(3).0);
    let fade = saturate(direction.dot(axis).mul_add(cone_scale, cone_offset));
    fields.group(2).0 * (falloff.z.mul_add(fade, falloff.y).mul_add(fade, falloff.x) * fade * fade)
}

/// A point that wants light.
pub struct Receiver<'a, L: Lanes> {
    pub point: Vector<L>,
    /// The one that it is on, if any.
    pub surface: Option<&'a Surface<L>>,
    /// The side that light is of use from; zero for both.
    pub normal: Vector<L>,
    /// The time, as a ray's `left_instance` has it.
    pub moment: Uint<L>,
    pub mask: Mask<L>,
}

impl<L: Lanes> Receiver<'_, L> {
    #[inline(always)]
    pub(crate) fn spawn(&self, direction: Vector<L>) -> Ray<L> {
        match self.surface {
            Some(surface) => surface.spawn(direction, direction.dot(surface.contact.normal).lt(0.0)),
            None => Ray { left_instance: self.moment, ..Ray::free(self.point, direction) },
        }
    }
}

/// What a shadow ray is sent to.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Sun,
    Point,
    /// One of them, from the light tree.
    Lamps,
    Environment,
}

/// Those that a scene has, each with the number of shadow rays that it gets at every bounce.
pub(crate) fn sources(lights: &Lights) -> Vec<(Source, usize)> {
    let has_bright_parts = lights.environment.as_ref().is_some_and(|environment| !environment.levels.is_empty());
    let all = [
        (Source::Sun, lights.suns.len()),
        (Source::Point, lights.few_points().len()),
        (Source::Lamps, usize::from(!lights.lamps.rows.is_empty())),
        (Source::Environment, usize::from(has_bright_parts)),
    ];
    all.into_iter().filter(|&(_, count)| count > 0).collect()
}

/// Light from one of [`Job::sources`].
#[inline(never)]
#[simd]
pub fn sample<L: Lanes>(
    lanes: L,
    job: &Job,
    (source, number): (Source, L::Counter),
    receiver: &Receiver<L>,
    sampler: &Sampler<L>,
) -> LightSample<L> {
    let lights = &job.world.tables.lights;
    match (source, &lights.environment) {
        (Source::Sun, _) => sample_sun(lanes, &lanes.row(&job.suns, number), &sampler.again(lanes.counted(number))),
        (Source::Point, _) => from_point(&lanes.row(&lights.points, number), receiver.point),
        (Source::Environment, Some(map)) => {
            let sample = environment::sample(lanes, map, sampler.pair(Dimension::Environment));
            let direction =
                if let Some(tilt) = &job.tilt { axes(lanes, tilt).world(sample.direction) } else { sample.direction };
            LightSample { direction, ..sample }
        }
        _ => lamp::sample(lanes, &job.world, receiver, sampler),
    }
}

#[inline(always)]
fn axes<L: Lanes>(lanes: L, turn: &Mat3) -> Frame<L> {
    Frame {
        x: Vector::splat(lanes, turn.x_axis),
        y: Vector::splat(lanes, turn.y_axis),
        z: Vector::splat(lanes, turn.z_axis),
    }
}

/// The background's radiance in directions that were chosen with the pdf `own`, times their [`mis_weight`].
#[inline(always)]
pub fn sky<L: Lanes>(job: &Job, direction: Vector<L>, own: Float<L>, mask: Mask<L>) -> Vector<L> {
    let lights = &job.world.tables.lights;
    if let Some(map) = &lights.environment {
        let direction = if let Some(tilt) = &job.tilt { axes(own.lanes(), tilt).local(direction) } else { direction };
        let (radiance, pdf) = environment::eval(direction.lanes(), map, direction, mask);
        return radiance * mis_weight(own, pdf);
    }
    let (bottom, rise) = (lights.sky_bottom, lights.sky_top - lights.sky_bottom);
    Vector::splat(direction.lanes(), bottom)
        .along(Vector::splat(direction.lanes(), rise), direction.y.mul_add(0.5, 0.5))
}

/// The same for the disks of suns, which the camera doesn't see. Where a path `is_caustic`, those that photons carry are
/// left out.
#[inline(always)]
pub fn suns<L: Lanes>(job: &Job, direction: Vector<L>, own: Float<L>, is_caustic: Mask<L>) -> Vector<L> {
    let mut sum = Vector::zero(own.lanes());
    for (number, row) in job.suns.iter().enumerate() {
        if row[0].w > 0.0 {
            let sun = Splat(own.lanes(), row);
            let ((toward, versine), (radiance, pdf)) = (sun.group(0), disk(&sun));
            let mut is_seen = (direction - toward).length_squared().le(versine * 2.0);
            if job.photons.is_some_and(|map| map.suns[number] != 0) {
                is_seen &= !is_caustic;
            }
            sum = sum + (radiance * mis_weight(own, pdf)).only(is_seen);
        }
    }
    sum
}
