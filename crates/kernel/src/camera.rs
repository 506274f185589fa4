//! Rays from the camera.

use tsuya_compile::primitive::{Instances, id};
use tsuya_compile::{View, ViewMotion};
use tsuya_lanes::math::{log2, one_minus, safe_sqrt};
use tsuya_lanes::*;
use tsuya_scene::Filter;

use crate::ray::{Ray, Traced};
use crate::sampler::{Dimension, Place, Sampler};
use crate::warp::{self, Square};
use crate::{Job, TILE_SIDE, lens, motion};

/// In its `left_instance`, this marks the ray of a pixel outside the lens's field.
const BLIND: u32 = 1 << Instances::SHARED_BITS;

/// Where in their pixels the samples lie.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    Random,
    /// The centre, then three points that balance about it, then random ones. A few samples give even edges.
    CenterFirst,
    /// The first of those, alone.
    Center,
    /// Random, for samples that also count toward their neighbours in a tile, by the weights of a tent.
    Pooled,
}

/// It passes the floor, as if it had just left it.
#[inline(always)]
pub fn ray<L: Lanes>(job: &Job, view: &View, place: Place<L>, placement: Placement) -> Ray<L> {
    let (lanes, sampler) = (place.x.lanes(), Sampler::new(&job.salts, place));
    let (within_x, within_y) = match placement {
        Placement::Center => (float(lanes, 0.5), float(lanes, 0.5)),
        _ => within_pixel(job, place, placement, sampler.pair(Dimension::Pixel)),
    };
    let mut x = (to_float(place.x) - uniform(lanes, view.principal.x) + within_x) * uniform(lanes, view.pixel_size.x);
    let mut y = (to_float(place.y) - uniform(lanes, view.principal.y) + within_y) * uniform(lanes, view.pixel_size.y);
    let (mut eye, [mut right, mut down, mut forward]) = (
        Vector::splat(lanes, view.eye),
        [Vector::splat(lanes, view.right), Vector::splat(lanes, view.down), Vector::splat(lanes, view.forward)],
    );
    let (instances, mut left_instance) = (&job.world.tables.primitives.instances, uint(lanes, 0));
    if !view.is_frozen && (instances.any_moves() || view.motion.is_some()) {
        let time = sampler.single(Dimension::Time);
        if instances.any_moves() {
            left_instance = motion::moment_at(instances, time);
        }
        if let Some(motion) = &view.motion {
            let growth =
                uniform(lanes, motion.growth[1]).mul_add(time, uniform(lanes, motion.growth[0])).mul_add(time, 1.0);
            (x, y, eye) = (x * growth, y * growth, eye.along(Vector::splat(lanes, motion.eye_step), time));
            Frame { x: right, y: down, z: forward } = axes(lanes, motion, time);
        }
    }

    // In the camera's frame, the ray runs from (start, 0) along (slope, 1), unless the lens is panoramic.
    let zero = float(lanes, 0.0);
    let (mut start, mut slope) = if view.orthographic { ([x, y], [zero, zero]) } else { ([zero, zero], [x, y]) };
    if !view.lens.is_straight() {
        let (direction, is_in_field) = lens::direction(lanes, view, (x, y));
        (slope, forward) = ([direction.x, direction.y], forward * direction.z);
        left_instance = is_in_field.select(left_instance, left_instance | BLIND);
    }
    if view.lens_radius > 0.0 {
        let (lens_x, lens_y) = warp::disk(sampler.pair(Dimension::Lens));
        let (radius, tilt) = (uniform(lanes, view.lens_radius), uniform(lanes, -view.lens_radius / view.focus));
        start = [lens_x.mul_add(radius, start[0]), lens_y.mul_add(radius, start[1])];
        slope = [lens_x.mul_add(tilt, slope[0]), lens_y.mul_add(tilt, slope[1])];
    }
    let origin = eye + (right * start[0]).along(down, start[1]);
    let step = forward.along(right, slope[0]).along(down, slope[1]);
    Ray {
        origin: if view.near > 0.0 { origin.along(step, uniform(lanes, view.near)) } else { origin },
        direction: step.normalize(),
        left: Uint::uniform(lanes, job.world.floor()),
        left_instance,
    }
}

/// Right, down and forward, for a camera that moves.
#[inline(never)]
#[simd]
fn axes<L: Lanes>(lanes: L, motion: &ViewMotion, time: Float<L>) -> Frame<L> {
    let forward = Vector::splat(lanes, motion.aim[0]).along(Vector::splat(lanes, motion.aim[1]), time).normalize_any();
    let up = Vector::splat(lanes, motion.up[0]).along(Vector::splat(lanes, motion.up[1]), time);
    let right = forward.cross(up).normalize_any();
    Frame { x: right * uniform(lanes, motion.handedness), y: forward.cross(right), z: forward }
}

/// Which camera rays are of pixels outside the lens's field, and see neither objects nor the background.
#[inline(always)]
pub fn is_blind<L: Lanes>(view: &View, ray: &Ray<L>) -> Mask<L> {
    has(ray.left_instance, BLIND).if_possible(view.lens.has_rim())
}

/// Makes a miss of each hit in `mask` that the camera doesn't see: beyond `far`, or outside the lens's field.
#[inline(always)]
pub fn clip<L: Lanes>(view: &View, traced: &mut Traced<L>, mask: Mask<L>) {
    let (lanes, Traced { ray, hit, .. }) = (mask.lanes(), *traced);
    let mut unseen = is_blind(view, &ray);
    if let Some(far) = view.far {
        let axis = if view.lens.is_panoramic() { ray.direction } else { Vector::splat(lanes, view.forward) };
        let start = (ray.origin - Vector::splat(lanes, view.eye)).dot(axis);
        let (pace, far) = (ray.direction.dot(axis), uniform(lanes, far));
        unseen |= pace.mul_add(only(hit.distance, hit.found()), start).gt(far);
        // A medium ends there too.
        let reach = hit.distance.min(((far - start) / pace.max(1e-12)).max(0.0));
        traced.hit.distance = (mask & (unseen | !hit.found())).select(reach, hit.distance);
    }
    let miss = (uint(lanes, id::NONE), uint(lanes, 0));
    (traced.hit.id, traced.instance) = (mask & unseen).select(miss, (hit.id, traced.instance));
}

/// How far from the eye the hit of a camera ray is, which `travelled` from the near plane to its origin.
#[inline(always)]
pub fn distance<L: Lanes>(view: &View, traced: &Traced<L>, travelled: Float<L>) -> Float<L> {
    let (lanes, distance) = (travelled.lanes(), travelled + traced.hit.distance);
    if view.near > 0.0 && view.lens.is_panoramic() {
        distance + uniform(lanes, view.near)
    } else if view.near > 0.0 {
        distance + uniform(lanes, view.near) / traced.ray.direction.dot(Vector::splat(lanes, view.forward))
    } else {
        distance
    }
}

/// From the pixel's top left corner.
#[inline(always)]
fn within_pixel<L: Lanes>(job: &Job, place: Place<L>, placement: Placement, mut even: Square<L>) -> Square<L> {
    let lanes = place.x.lanes();
    if placement == Placement::CenterFirst {
        for (sample, (x, y)) in (0..).zip([(0.5, 0.5), (0.125, 0.375), (0.75, 0.25), (0.625, 0.875)]) {
            even = place.sample.eq(sample).select((float(lanes, x), float(lanes, y)), even);
        }
    }
    let filtered = spread(even, job.settings.filter);
    if placement != Placement::Pooled {
        return filtered;
    }
    (
        leans_outward(even.0, place.x, job.settings.width).select(filtered.0, even.0),
        leans_outward(even.1, place.y, job.settings.height).select(filtered.1, even.1),
    )
}

/// Along one axis, whether a sample lies toward the outside of its tile from its pixel's centre.
#[inline(always)]
fn leans_outward<L: Lanes>(draw: Float<L>, pixel: Uint<L>, size: u32) -> Mask<L> {
    let within = pixel & (TILE_SIDE - 1);
    draw.lt(0.5).select(within.eq(0), within.eq(TILE_SIDE - 1) | pixel.eq(Uint::uniform(pixel.lanes(), size - 1)))
}

/// How far a pooled sample leans from its pixel's centre toward its neighbours in the tile.
#[inline(always)]
pub fn pooled_offset<L: Lanes>(job: &Job, place: Place<L>) -> Square<L> {
    let (u, v) = Sampler::new(&job.salts, place).pair(Dimension::Pixel);
    (
        only(u - 0.5, !leans_outward(u, place.x, job.settings.width)),
        only(v - 0.5, !leans_outward(v, place.y, job.settings.height)),
    )
}

/// Moves points of the pixel's square to where their pdf is the filter's weight. The centre stays.
#[inline(always)]
fn spread<L: Lanes>(square: Square<L>, filter: Filter) -> Square<L> {
    match filter {
        Filter::Tent => (tent(square.0), tent(square.1)),
        Filter::Gaussian => {
            const DEVIATION: f32 = 0.5;
            let (x, y) = warp::disk(square);
            // A ring that holds some share of the disk becomes the ring that holds that share of the cut-off bell.
            let share = x.mul_add(x, y * y).max(1e-12);
            let within_radius = 1.0 - (-0.5 * (filter.radius() / DEVIATION).powi(2)).exp();
            let growth = safe_sqrt(log2(one_minus(share * within_radius)) * (-2.0 * std::f32::consts::LN_2) / share);
            (x.mul_add(growth * DEVIATION, 0.5), y.mul_add(growth * DEVIATION, 0.5))
        }
        _ => square,
    }
}

#[inline(always)]
fn tent<L: Lanes>(draw: Float<L>) -> Float<L> {
    let signed = draw.mul_sub(2.0, 1.0);
    one_minus(safe_sqrt(one_minus(signed.abs()))).copysign(signed) + 0.5
}
