//! What camera rays see when they hit nothing: the background, and on it the floor's shadow.

use glam::Vec3;
use tsuya_compile::material::Detail;
use tsuya_lanes::*;
use tsuya_scene::Method;

use super::{Emitter, Event, Sink, Sum, floor};
use crate::inputs::Inputs;
use crate::ray::Ray;
use crate::sampler::{Dimension, Sampler};
use crate::{Job, camera, light};

/// The camera rays have `travelled` so far before their origins.
#[inline(never)]
#[simd]
pub fn show<L: Lanes>(
    lanes: L,
    job: &Job,
    sink: &mut impl Sink<L>,
    (slots, throughput): (Uint<L>, Vector<L>),
    (ray, travelled): (&Ray<L>, Float<L>),
    mask: Mask<L>,
) {
    let (lights, settings, zero) = (&job.world.tables.lights, job.settings, float(lanes, 0.0));
    let sees = if job.view.lens.has_rim() { mask & !camera::is_blind(&job.view, ray) } else { mask };
    let color = match lights.backdrop {
        None if !lights.transparent => light::sky(job, ray.direction, zero, mask),
        color => Vector::splat(lanes, color.unwrap_or(Vec3::ZERO)),
    };
    if sink.is_observed() {
        sink.observe(slots, mask, Event::Miss(ray.direction));
    }
    add(job, sink, (slots, throughput), color.only(sees), mask);
    // The ray caster has no noise unless occlusion is asked for.
    let is_wanted = settings.method == Method::Path || settings.occlusion.is_some();
    let Some(own) = lights.floor.as_ref().filter(|floor| is_wanted && !floor.directions.is_empty()) else { return };
    let distance = (uniform(lanes, own.height) - ray.origin.y) / ray.direction.y;
    let mask = sees & ray.direction.y.lt(0.0) & (distance + travelled).gt(0.0) & distance.lt(1e14);
    if mask.any() {
        let (point, draws) = (
            ray.origin.along(ray.direction, distance),
            Sampler::dithered_pair(&job.salts, sink.place(slots), Dimension::Floor),
        );
        floor::catch_shadow(sink, slots, floor::shadow_ray(own, (point, ray.left_instance), draws, throughput), mask);
    }
}

/// Adds a background of this `color`, as it is seen through what has this `throughput`.
#[inline(always)]
pub(super) fn add<L: Lanes>(
    job: &Job,
    sink: &mut impl Sink<L>,
    (slots, throughput): (Uint<L>, Vector<L>),
    color: Vector<L>,
    mask: Mask<L>,
) {
    let (share, mut light) = (throughput.mean(), throughput * color);
    let mut spared = light;
    if job.world.tables.lights.transparent {
        // Alpha has no colour, so a tint is added as light, which makes the picture right on a white page.
        let (Vector { x, y, z }, zero) = (throughput, Vector::zero(slots.lanes()));
        (light, spared) =
            ((throughput - Vector::all(share)).only((x.ne(y) | x.ne(z)) & !job.settings.is_as_in_format_1), zero);
    }
    sink.add_light(slots, light, mask);
    if sink.is_observed() {
        sink.observe(slots, mask, Event::Light(Emitter::Background, light));
    }
    if job.keeps_backdrop() {
        sink.add(Sum::Backdrop, slots, (spared, share), mask);
    }
}

/// Of the `light` that has been added for what the camera sees, keeps that of unlit materials from tone mapping.
#[inline(always)]
pub(super) fn spare_unlit<L: Lanes>(
    job: &Job,
    sink: &mut impl Sink<L>,
    inputs: &Inputs<L>,
    slots: Uint<L>,
    light: Vector<L>,
) {
    if job.spares_unlit() {
        sink.add(Sum::Backdrop, slots, (light, float(slots.lanes(), 0.0)), inputs.switched(Detail::UNLIT));
    }
}
