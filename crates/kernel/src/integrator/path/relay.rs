//! The backdrop as glass and mirrors show it.
//!
//! To them it is a photographer's sweep: it lies under the model and rises behind it, and all around it is the sky.
//! Matte surfaces never see it, so it changes neither the light on a model nor its colours.

use glam::Vec3;
use tsuya_lanes::math::{one_minus, saturate};
use tsuya_lanes::*;

use super::scatter::Vertex;
use super::{PathState, clamped, sampler};
use crate::bsdf::Bsdf;
use crate::integrator::sink::guide;
use crate::integrator::{Emitter, Event, Sink, Sum, backdrop, floor};
use crate::light::{self, LightSample};
use crate::sampler::{Dimension, Sampler};
use crate::surface::Surface;
use crate::{Job, Purpose};

/// In degrees from the way that the camera looks: where the sweep starts to fade, in a narrow view, and over how many.
const BEHIND: [f32; 2] = [42.0, 14.0];
/// With no floor, it fades in between these sines below the horizon.
const BELOW: [f32; 2] = [0.3, 0.5];
/// On a floor, it fades out between these distances along the ray, as shares of the floor's reach.
const TABLE: [f32; 2] = [1.1, 0.8];
/// The share of grey in it, as a mirror shows it.
const SHEEN: f32 = 0.2;

#[inline(always)]
pub(super) fn is_on(job: &Job) -> bool {
    job.world.tables.relays_backdrop() && !job.purpose.is_photons() && !job.settings.is_as_in_format_1
}

#[inline(always)]
fn smooth_step<L: Lanes>(value: Float<L>, [from, to]: [f32; 2]) -> Float<L> {
    let share = saturate((value - uniform(value.lanes(), from)) * uniform(value.lanes(), (to - from).recip()));
    share * share * share.mul_add(-2.0, 3.0)
}

/// How much of the sky the sweep hides in some directions, apart from where it lies on a floor.
#[inline(never)]
#[simd]
pub(super) fn cover<L: Lanes>(lanes: L, job: &Job, direction: Vector<L>) -> Float<L> {
    let (view, size) = (&job.view, glam::UVec2::new(job.settings.width, job.settings.height).as_vec2());
    if view.lens.is_panoramic() {
        return float(lanes, 1.0);
    }
    // It fills the view, whatever the lens.
    let slope =
        if view.orthographic { 0.0 } else { (view.principal.max(size - view.principal) * view.pixel_size).length() };
    let first = BEHIND[0].to_radians().max(slope.atan() + 0.2);
    let behind = smooth_step(
        direction.dot(Vector::splat(lanes, view.forward)),
        [(first + BEHIND[1].to_radians()).cos(), first.cos()],
    );
    if job.world.tables.lights.floor.is_some() {
        return behind;
    }
    behind.max(smooth_step(direction.dot(Vector::splat(lanes, -job.tilt.map_or(Vec3::Y, |tilt| tilt.y_axis))), BELOW))
}

impl<'b, L: Lanes, B: Bsdf<'b, L>> Vertex<'_, L, B> {
    /// That of a path which goes on from here.
    #[inline(always)]
    pub(super) fn clarity(&self, through: Mask<L>) -> Float<L> {
        let ([reflected, passed], before) = (self.bsdf.clarity(through.lanes()), self.state.clarity);
        let mirrored =
            only(-(before * reflected).abs(), Mask::splat(through.lanes(), !self.job.world.tables.lights.transparent));
        self.transmits.select(before * through.select(passed, reflected), mirrored)
    }
}

/// For paths that have left the scene: adds the backdrop, and returns the share of the sky that it leaves.
#[inline(never)]
#[simd]
pub(super) fn escape<L: Lanes>(
    lanes: L,
    job: &Job,
    sink: &mut impl Sink<L>,
    (state, direction): (&PathState<L>, &Vector<L>),
    mask: Mask<L>,
) -> Float<L> {
    let share = state.clarity.abs() * cover(lanes, job, *direction);
    let (throughput, color) = (state.throughput * share, color(job, state));
    backdrop::add(job, sink, (state.slots, throughput), color, mask & state.clarity.gt(0.0));
    // In a mirror it is light like any other, and is tone mapped and denoised with the mirror.
    add_light(sink, state.slots, throughput * color, mask & state.clarity.lt(0.0));
    one_minus(share)
}

/// In a mirror the sweep has some sheen, so that metal keeps its own colour over one that is black or vivid.
#[inline(always)]
pub(super) fn color<L: Lanes>(job: &Job, state: &PathState<L>) -> Vector<L> {
    let (lanes, own) = (state.slots.lanes(), job.world.tables.lights.backdrop.unwrap_or(Vec3::ZERO));
    state.clarity.lt(0.0).select(Vector::splat(lanes, own.lerp(Vec3::splat(0.5), SHEEN)), Vector::splat(lanes, own))
}

#[inline(always)]
fn add_light<L: Lanes>(sink: &mut impl Sink<L>, slots: Uint<L>, light: Vector<L>, mask: Mask<L>) {
    sink.add_light(slots, light, mask);
    if sink.is_observed() {
        sink.observe(slots, mask, Event::Light(Emitter::Background, light));
    }
}

/// Of the paths in `mask`, which have come a `distance` to the floor, ends those that see it as the camera does. Returns them.
#[inline(never)]
#[simd]
pub(super) fn meet_floor<L: Lanes>(
    lanes: L,
    job: &Job,
    sink: &mut impl Sink<L>,
    (state, surface, distance): (&PathState<L>, &Surface<L>, Float<L>),
    mask: Mask<L>,
) -> Mask<L> {
    let Some(own) = &job.world.tables.lights.floor else { return Mask::splat(lanes, false) };
    let (sampler, slots, direction) = (sampler(job, sink, state, mask), state.slots, -surface.view);
    let mask = mask & sampler.single(Dimension::Sweep).lt(state.clarity.abs());
    let share = smooth_step(distance, TABLE.map(|share| share * own.reach)).max(cover(lanes, job, direction));
    let (throughput, color) = (state.throughput * share, color(job, state));
    if sink.is_observed() {
        sink.observe(slots, mask, Event::Miss(direction));
    }
    let mut sky = Vector::zero(lanes);
    if (mask & share.lt(1.0)).any() {
        sky = light::sky(job, direction, float(lanes, 0.0), mask) + Vector::splat(lanes, job.ambient);
        sky = clamped(job, state.throughput * sky * one_minus(share), state.depth() - 1);
        add_light(sink, slots, sky, mask);
    }
    let (direct, mirrored) = (mask & state.clarity.gt(0.0), mask & state.clarity.lt(0.0));
    backdrop::add(job, sink, (slots, throughput), color, direct);
    if own.directions.is_empty() {
        add_light(sink, slots, throughput * color, mirrored);
    } else {
        let draws = Sampler::dithered_pair(&job.salts, sink.place(slots), Dimension::Floor);
        let mut shadow = floor::shadow_ray(own, (surface.contact.point, surface.moment), draws, throughput);
        if job.purpose == Purpose::Picture {
            floor::catch_shadow(sink, slots, shadow, direct);
        }
        shadow.light = throughput * color;
        if sink.is_observed() {
            let sample = &LightSample::delta(shadow.ray.direction, shadow.reach, color);
            let event = Event::LightSample {
                emitter: Emitter::Background,
                sample,
                light: shadow.light,
                tested: Some(mirrored),
                terms: None,
            };
            sink.observe(slots, mirrored & shadow.light.is_nonzero(), event);
        }
        sink.add_if_visible(Sum::Color, slots, &shadow, mirrored);
    }
    if job.settings.denoises() {
        guide(
            lanes,
            sink,
            slots,
            (Vector::zero(lanes), sky + (throughput * color).only(mirrored)),
            mask & state.lacks_guides(),
        );
    }
    mask
}
