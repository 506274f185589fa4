//! What camera rays see when they hit nothing: the background, and on it the floor's shadow.

use tsuya_compile::light::Floor;
use tsuya_compile::material::Detail;
use tsuya_lanes::*;
use tsuya_scene::Method;

use super::{Emitter, Event, ShadowRay, Sink, Sum};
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
    let (lights, settings, mut light) = (&job.world.tables.lights, job.settings, Vector::zero(lanes));
    let sees = if job.view.lens.has_rim() { mask & !camera::is_blind(&job.view, ray) } else { mask };
    if !lights.transparent {
        light = throughput
            * match lights.backdrop {
                Some(color) => Vector::splat(lanes, color),
                None => light::sky(lights, ray.direction, light.x, mask),
            };
        if job.view.lens.has_rim() {
            light = light.only(sees);
        }
        sink.add_light(slots, light, mask);
    }
    if sink.is_observed() {
        sink.observe(slots, mask, Event::Miss(ray.direction));
        sink.observe(slots, mask, Event::Light(Emitter::Background, light));
    }
    if job.keeps_backdrop() {
        sink.add(Sum::Backdrop, slots, (light, throughput.mean()), mask);
    }
    // The ray caster has no noise unless occlusion is asked for.
    let is_wanted = settings.method == Method::Path || settings.occlusion.is_some();
    if let Some(floor) = lights.floor.as_ref().filter(|floor| is_wanted && !floor.directions.is_empty()) {
        catch_shadow((job, floor), sink, (slots, throughput.mean()), (ray, travelled), sees);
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

/// The shadow is all there to begin with, and light that arrives takes it away. It fades with its caster's distance
/// because the rays are of random length.
#[inline(always)]
fn catch_shadow<L: Lanes>(
    (job, floor): (&Job, &Floor),
    sink: &mut impl Sink<L>,
    (slots, share): (Uint<L>, Float<L>),
    (ray, travelled): (&Ray<L>, Float<L>),
    mask: Mask<L>,
) {
    let (lanes, height) = (slots.lanes(), uniform(slots.lanes(), floor.height));
    let distance = (height - ray.origin.y) / ray.direction.y;
    let mask = mask & ray.direction.y.lt(0.0) & (distance + travelled).gt(0.0) & distance.lt(1e14);
    if !mask.any() {
        return;
    }
    let (choice, length) = Sampler::new(&job.salts, sink.place(slots)).pair(Dimension::Floor);
    let choice = to_uint(choice * uniform(lanes, floor.directions.len() as f32));
    let point = Vector { y: height, ..ray.origin.along(ray.direction, distance) };
    let ray = Ray {
        left: Uint::uniform(lanes, floor.id),
        left_instance: ray.left_instance,
        ..Ray::free(point, Gather::new(&floor.directions, choice).group(0).0)
    };
    let shadow = Vector { x: share, ..Vector::zero(lanes) };
    sink.add(Sum::Marks, slots, (shadow, shadow.y), mask);
    sink.add_if_visible(
        Sum::Marks,
        slots,
        &ShadowRay { ray, reach: length * uniform(lanes, floor.reach), light: -shadow, bodies: None },
        mask,
    );
}
