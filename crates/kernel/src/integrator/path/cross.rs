//! The way of a path to the hit where it stays: through media, and through the surfaces that don't turn it.

use tsuya_compile::Tables;
use tsuya_compile::material::{Detail, Handle};
use tsuya_lanes::*;

use super::{PathState, medium, sampler};
use crate::body::Meeting;
use crate::inputs::Inputs;
use crate::integrator::crossing::{self, Crossing, Onward};
use crate::integrator::sink::soften;
use crate::integrator::{Event, Sink};
use crate::ray::{FAR, Ray, Traced};
use crate::sampler::Dimension;
use crate::surface::Surface;
use crate::transparency::{self, Fate};
use crate::{Job, motion};

/// Whether [`cross`] may do more than look up materials.
#[inline(always)]
pub fn crosses(tables: &Tables) -> bool {
    tables.materials.any(Handle::TRANSPARENT) || tables.materials.bodies.has_media()
}

/// Takes paths through their media, settles the material that each meets, in `handles`, and sends on those that go
/// straight through. That costs no segment.
#[inline(always)]
pub fn cross<L: Lanes>(
    job: &Job,
    sink: &mut impl Sink<L>,
    crossing: &Crossing<L>,
    carried: &mut (PathState<L>, Uint<L>),
) -> Option<Onward<L>> {
    let (lanes, tables) = (crossing.mask.lanes(), job.world.tables);
    let ((hit, mut mask), mut beneath) = (crossing.materials(tables), None);
    carried.1 = crossing.mask.select(hit, carried.1);
    if tables.materials.bodies.has_media() {
        let flies = !medium::travel(lanes, job, sink, crossing, carried);
        (mask, beneath) = (mask & flies, pass_floor(job, crossing, &mut carried.0, flies));
    }
    match (pass_surfaces(job, sink, crossing, (hit, mask), carried), beneath) {
        (Some(own), Some(beneath)) => {
            let (ray, reach) = beneath.mask.select((beneath.ray, beneath.reach), (own.ray, own.reach));
            Some(Onward { ray, reach, mask: own.mask | beneath.mask })
        }
        (own, beneath) => own.or(beneath),
    }
}

/// A camera ray that has crossed a surface ends at the unseen floor, as a miss. The medium below that must count too.
#[inline(always)]
fn pass_floor<L: Lanes>(
    job: &Job,
    crossing: &Crossing<L>,
    state: &mut PathState<L>,
    mask: Mask<L>,
) -> Option<Onward<L>> {
    let (lanes, tables, Traced { ray, hit, .. }) = (mask.lanes(), job.world.tables, crossing.traced);
    let floor = tables.lights.floor.as_ref().filter(|_| !job.purpose.is_photons())?;
    let height = uniform(lanes, floor.height);
    let distance = (height - ray.origin.y) / ray.direction.y;
    let is_there = distance.gt(0.0) & (hit.distance - distance).abs().lt(distance * 1e-3);
    let mask = mask & crossing.mask & state.depth().eq(1) & crossing.layer.ne(0) & !hit.found() & is_there;
    if !mask.any() {
        return None;
    }
    state.travelled = mask.select(state.travelled + distance, state.travelled);
    let ray = Ray {
        origin: Vector { y: height, ..ray.origin.along(ray.direction, distance) },
        left: Uint::uniform(lanes, floor.id),
        left_instance: motion::moment(&tables.primitives.instances, ray.left_instance),
        ..ray
    };
    Some(Onward { ray, reach: float(lanes, FAR), mask })
}

/// For the paths in `mask`, which have reached transparent materials with the handles `hit`.
#[inline(always)]
fn pass_surfaces<L: Lanes>(
    job: &Job,
    sink: &mut impl Sink<L>,
    crossing: &Crossing<L>,
    (hit, mask): (Uint<L>, Mask<L>),
    (state, handles): &mut (PathState<L>, Uint<L>),
) -> Option<Onward<L>> {
    let (lanes, tables, materials) = (mask.lanes(), job.world.tables, &job.world.tables.materials);
    if !mask.any() {
        return None;
    }
    let (mut veiled, mut meeting) = (mask, None);
    if crossing::has_absences(materials) {
        let is_absent =
            meeting.insert(Meeting::new(lanes, materials, &state.bodies, hit, &crossing.traced.hit)).is_absent;
        veiled = crossing::veiled(materials, hit, mask);
        if !(veiled | (mask & is_absent)).any() {
            return None;
        }
    }
    let surface = Surface::new(lanes, tables, &crossing.traced, hit, mask);
    let (inputs, never) = (Inputs::new(tables, &surface, hit, mask), Mask::splat(lanes, false));
    let mut fate = Fate { passes: never, handles: hit, weight: Vector::one(lanes), by_chance: never };
    if veiled.any() {
        let (inputs, draws) = (
            inputs.within(veiled),
            sampler(job, sink, state, mask).again(crossing.layer).pair(Dimension::Transparency),
        );
        let inside = inputs.within(transparency::lets_in(&inputs) & state.depth().ne(1));
        fate =
            veiled.select(transparency::choose(lanes, &job.world, &inputs, draws).within_shell(&inside, draws.0), fate);
    }
    if let Some(meeting) = &mut meeting {
        if materials.any_switch(Detail::MIX) {
            *meeting = Meeting::new(lanes, materials, &state.bodies, fate.handles, &crossing.traced.hit);
        }
        let changes = mask & (meeting.is_absent | (fate.passes & meeting.leaves));
        state.bodies = changes.select(meeting.beyond, state.bodies);
        let is_radiance = !job.purpose.is_photons();
        let scale = if is_radiance { meeting.unbent_scale(&materials.bodies) } else { float(lanes, 1.0) };
        fate.weight = meeting.is_absent.select(Vector::all(scale), fate.weight);
        fate.passes |= meeting.is_absent;
    }
    let (weight, passes) = (fate.weight.only(!fate.passes | crossing.may_go_on()), mask & fate.passes);
    (*handles, state.throughput) = mask.select((fate.handles, state.throughput * weight), (*handles, state.throughput));
    state.travelled = passes.select(state.travelled + crossing.traced.hit.distance, state.travelled);
    if job.settings.denoises() {
        soften(lanes, sink, state.slots, mask & fate.by_chance & state.lacks_guides());
    }
    if sink.is_observed() {
        sink.observe(state.slots, passes, Event::Hit(&inputs, surface.smooth_normal));
        sink.observe(state.slots, passes, Event::Passes { weight, throughput: state.throughput });
    }
    Some(Onward::through(&surface, passes))
}
