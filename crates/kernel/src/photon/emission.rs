//! Where photons start.
//!
//! A lamp's photon is found backward: a point far out on a sphere around it takes a sample of the lamp, as a surface
//! would. So every shape, transform and texture that a lamp may have needs no code of its own.

use std::f32::consts::PI;

use glam::Vec3;
use tsuya_compile::light::Lamp;
use tsuya_lanes::*;

use crate::light::{self, Receiver, lamp};
use crate::ray::Ray;
use crate::sampler::{Dimension, Sampler};
use crate::surface::Surface;
use crate::warp::{self, Square};
use crate::{Job, motion};

/// The sphere is this many times as large as its lamp.
const REMOTENESS: f32 = 32.0;

/// A light, by its place in its table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emitter {
    Sun(u32),
    Point(u32),
    Lamp(u32),
}

impl Emitter {
    pub fn code(self) -> u32 {
        match self {
            Self::Sun(number) => number << 2,
            Self::Point(number) => number << 2 | 1,
            Self::Lamp(place) => place << 2 | 2,
        }
    }

    pub fn from_code(code: u32) -> Self {
        [Self::Sun, Self::Point, Self::Lamp][code as usize % 4](code >> 2)
    }
}

/// The plane that suns send their photons through.
#[derive(Clone, Copy)]
pub struct Target {
    pub center: Vec3,
    /// Half of the photons are within this of the centre along each axis, and the rest thin out without end.
    pub radius: f32,
    /// No bounded thing is further from the centre.
    pub reach: f32,
}

/// Photons, each with the flux that it would have as the only one from a uniform point of the unit square.
pub struct Emitted<L: Lanes> {
    pub ray: Ray<L>,
    pub flux: Vector<L>,
}

/// The point of the unit square from which a light at `from` sends its photon toward `to`.
#[inline(always)]
pub fn aim<L: Lanes>(from: Vector<L>, to: Vector<L>) -> Square<L> {
    warp::sphere_inverse((to - from).normalize_any())
}

/// The same for a sun that is `toward` there.
#[inline(always)]
pub fn aim_sun<L: Lanes>(toward: Vector<L>, target: &Target, to: Vector<L>) -> Square<L> {
    let Vector { x, y, .. } = Frame::around(toward).local(to - Vector::splat(to.lanes(), target.center));
    ((x / (x.abs() + target.radius)).mul_add(0.5, 0.5), (y / (y.abs() + target.radius)).mul_add(0.5, 0.5))
}

/// From a draw to an endless line, with how much that stretches it.
#[inline(always)]
fn along_line<L: Lanes>(draw: Float<L>, radius: f32) -> (Float<L>, Float<L>) {
    let signed = draw.mul_sub(2.0, 1.0);
    let growth = math::one_minus(signed.abs()).max(1e-6).recip();
    (signed * growth * radius, growth * growth * (2.0 * radius))
}

#[inline(always)]
fn moment<L: Lanes>(lanes: L, job: &Job, sampler: &Sampler<L>) -> Uint<L> {
    let instances = &job.world.tables.primitives.instances;
    if instances.any_moves() { motion::moment_at(instances, sampler.single(Dimension::Time)) } else { uint(lanes, 0) }
}

#[inline(never)]
#[simd]
pub fn from_sun<L: Lanes>(
    lanes: L,
    job: &Job,
    (number, target): (u32, &Target),
    (u, v): Square<L>,
    sampler: &Sampler<L>,
) -> Emitted<L> {
    let sun = Splat(lanes, &job.suns[number as usize]);
    let (sample, toward) = (light::sample_sun(lanes, &sun, sampler), sun.group(0).0);
    let ((x, width), (y, height)) = (along_line(u, target.radius), along_line(v, target.radius));
    let through =
        Vector::splat(lanes, target.center) + Frame::around(toward).world(Vector::new(x, y, float(lanes, 0.0)));
    // It must start above any endless ground, even under a low sun.
    let origin = through.along(
        sample.direction,
        (x.abs() + y.abs()).mul_add(16.0, 2.0 * target.reach) / sample.direction.dot(toward).max(0.1),
    );
    Emitted {
        ray: Ray { left_instance: moment(lanes, job, sampler), ..Ray::free(origin, -sample.direction) },
        flux: sample.intensity * (width * height * sample.direction.dot(toward) * PI),
    }
}

/// `numbers` are among the points.
#[inline(never)]
#[simd]
pub fn from_point<L: Lanes>(
    lanes: L,
    job: &Job,
    numbers: Uint<L>,
    square: Square<L>,
    sampler: &Sampler<L>,
) -> Emitted<L> {
    let (points, direction) = (Gather::new(&job.world.tables.lights.points, numbers), warp::sphere(square));
    Emitted {
        ray: Ray { left_instance: moment(lanes, job, sampler), ..Ray::free(points.group(0).0, direction) },
        flux: light::point_intensity(&points, direction) * (4.0 * PI * PI),
    }
}

/// None of the lamps at these `places` may be a point. The inside of a sphere or cylinder sends out none.
#[inline(never)]
#[simd]
pub fn from_lamp<L: Lanes>(
    lanes: L,
    job: &Job,
    places: Uint<L>,
    square: Square<L>,
    sampler: &Sampler<L>,
) -> Emitted<L> {
    let (tables, outward, mask) = (job.world.tables, warp::sphere(square), Mask::splat(lanes, true));
    let (center, radius) = Gather::new(&tables.lights.lamps.balls, places).group(0);
    let (radius, moment) = (radius * REMOTENESS, moment(lanes, job, sampler));
    let receiver = Receiver { point: center.along(outward, radius), surface: None, normal: outward, moment, mask };
    let (sample, traced) = lamp::sample_places(lanes, &job.world, &receiver, places, sampler);
    let is_lit = sample.pdf.gt(0.0) & sample.place.ne(Lamp::NOWHERE);
    let ray = Surface::new(lanes, tables, &traced, uint(lanes, 0), is_lit).spawn(-sample.direction, !mask);
    let flux = sample.intensity * (-sample.direction.dot(outward) * radius * radius * (4.0 * PI * PI));
    Emitted { ray, flux: flux.only(is_lit) }
}
