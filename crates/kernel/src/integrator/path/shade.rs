//! At a hit, a path takes the light that is emitted, and then scatters.

use tsuya_compile::material::{Handle, Kind};
use tsuya_lanes::*;

use super::scatter::Scatter;
use super::state::DIRECT;
use super::{PathState, branch, caustic, clamped, medium, relay};
use crate::Job;
use crate::bsdf::with_bsdf;
use crate::inputs::Inputs;
use crate::integrator::sink::guide;
use crate::integrator::{Emitter, Event, Sink, backdrop, footprint};
use crate::light::{emission, lamp, mis_weight};
use crate::ray::Traced;
use crate::surface::Surface;

/// Shades hits that were routed to `kind`. `surface` is room to work in.
#[inline(always)]
pub fn shade<L: Lanes>(
    (job, kind): (&Job, Kind),
    sink: &mut impl Sink<L>,
    (traced, handles, mut mask): (&Traced<L>, Uint<L>, Mask<L>),
    state: &PathState<L>,
    surface: &mut Surface<L>,
) {
    let (lanes, tables) = (mask.lanes(), job.world.tables);
    if kind == Kind::Medium {
        return medium::scatter(lanes, job, sink, (&traced.ray, handles, mask), state);
    }
    surface.set(lanes, tables, traced, handles, mask);
    if kind == Kind::Diffuse && relay::is_on(job) {
        let on_floor = mask & traced.hit.id.eq(Uint::uniform(lanes, job.world.floor())) & state.clarity.ne(0.0);
        if on_floor.any() {
            mask &= !relay::meet_floor(lanes, job, sink, (state, surface, traced.hit.distance), on_floor);
        }
        if !mask.any() {
            return;
        }
    }
    if footprint::matters(job) && !job.purpose.is_photons() && (mask & state.depth().eq(1)).any() {
        footprint::apply(lanes, job, surface, sink.place(state.slots).sample, mask & state.depth().eq(1));
    }
    let (inputs, mut glow) = (Inputs::new(tables, surface, handles, mask), Vector::zero(lanes));
    let mut emits = inputs.flagged(Handle::EMITS);
    if job.guiding.is_some() {
        emits &= !branch::is_new(state.slots);
    }
    if !job.purpose.is_photons() && emits.any() {
        glow = take_emission(lanes, job, sink, traced, &inputs.within(emits), state);
    }
    if sink.is_observed() {
        observe_hit(lanes, sink, &inputs, state.slots, glow);
    }
    if with_bsdf(kind, Scatter { job, sink, inputs: &inputs, state, glow: &glow }).is_none() && job.settings.denoises()
    {
        guide(lanes, sink, state.slots, (surface.smooth_normal, glow), mask & state.lacks_guides());
    }
}

/// Returns the light that was added.
#[inline(never)]
#[simd]
fn take_emission<L: Lanes>(
    lanes: L,
    job: &Job,
    sink: &mut impl Sink<L>,
    traced: &Traced<L>,
    inputs: &Inputs<L>,
    state: &PathState<L>,
) -> Vector<L> {
    let mut radiance = emission::emitted(lanes, inputs, state.pdf.eq(DIRECT));
    let was_sampled = inputs.mask & state.pdf.gt(0.0);
    if !job.world.tables.lights.lamps.rows.is_empty() && was_sampled.any() {
        let light_pdf = lamp::pdf(lanes, &job.world, traced, (state.receiver, state.travelled), was_sampled);
        radiance = radiance * mis_weight(state.pdf, light_pdf);
    }
    if let Some(map) = job.photons {
        radiance = radiance.only(!caustic::is_carried(job, map, traced, state, inputs.mask));
    }
    let light = clamped(job, state.throughput * radiance, state.depth() - 1).only(inputs.mask);
    sink.add_light(state.slots, light, inputs.mask);
    backdrop::spare_unlit(job, sink, &inputs.within(inputs.mask & state.depth().eq(1)), state.slots, light);
    light
}

#[inline(never)]
#[simd]
fn observe_hit<L: Lanes>(_: L, sink: &mut impl Sink<L>, inputs: &Inputs<L>, slots: Uint<L>, glow: Vector<L>) {
    sink.observe(slots, inputs.mask, Event::Hit(inputs, inputs.normal().0));
    sink.observe(slots, inputs.mask, Event::Light(Emitter::Surface, glow));
}
