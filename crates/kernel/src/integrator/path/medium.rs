//! A path in a medium: its flight along a stretch of its ray, and its scattering.

use std::f32::consts::PI;

use tsuya_compile::body::{BodyRow, entry};
use tsuya_compile::material::{Detail, Handle, Kind};
use tsuya_lanes::math::safe_recip;
use tsuya_lanes::*;

use super::roulette::roulette;
use super::scatter::emitter;
use super::state::DELTA;
use super::{PathState, caustic, clamped, sampler};
use crate::body::{self, Skin};
use crate::bsdf::{BsdfSample, subsurface};
use crate::inputs::flagged;
use crate::integrator::crossing::{Crossing, shadow_ray};
use crate::integrator::sink::{guide, soften};
use crate::integrator::{Event, Report, Sink, Sum};
use crate::light::{self, Receiver, mis_weight};
use crate::medium::{self, Medium, phase};
use crate::photon::Photon;
use crate::ray::Ray;
use crate::sampler::Dimension;
use crate::{Job, Purpose, motion};

/// Light falls off within a cell of photons that is optically deeper than this. There they serve only where nothing else can.
const MAX_CELL_DEPTH: f32 = 0.3;

/// Takes paths toward their hits, whose materials are `handles`. Those that scatter on the way are returned. They get
/// a handle of the kind [`Kind::Medium`], and their distance as `travelled`.
#[inline(never)]
#[simd]
pub fn travel<L: Lanes>(
    lanes: L,
    job: &Job,
    sink: &mut impl Sink<L>,
    Crossing { traced, mask, layer }: &Crossing<L>,
    (state, handles): &mut (PathState<L>, Uint<L>),
) -> Mask<L> {
    let (tables, mut entries) = (job.world.tables, state.bodies.medium());
    let (materials, bodies) = (&tables.materials, &tables.materials.bodies);
    if materials.any_switch(Detail::TINTS_BEHIND) {
        let skin = Skin::new(materials, *handles, &traced.hit);
        let is_behind =
            flagged(materials, *handles, Handle::BODY) & has(skin.switches, Detail::TINTS_BEHIND) & !skin.front;
        entries = (is_behind & entries.eq(0)).select(skin.entry, entries);
    }
    let Some(mut medium) = Medium::new(tables, entries, (&traced.ray, traced.hit.distance), *mask) else {
        return Mask::splat(lanes, false);
    };
    let (mut draws, emits) = ((float(lanes, 0.0), float(lanes, 0.0)), medium.has(BodyRow::EMITS));
    if bodies.any(BodyRow::SCATTERS | BodyRow::EMITS) {
        let sampler = sampler(job, sink, state, *mask).again(*layer);
        draws = sampler.pair(Dimension::Distance);
        if emits.any() {
            let light = clamped(
                job,
                state.throughput * medium.glow(lanes, sampler.single(Dimension::Flame)),
                state.depth() - 1,
            );
            sink.add_light(state.slots, light, emits);
            if sink.is_observed() {
                sink.observe(state.slots, emits, Event::Glow(light));
            }
        }
    }
    if bodies.any(BodyRow::SUBSURFACE) {
        medium.set_albedo(subsurface::unpack_albedo(state.albedo));
    }
    let flight = medium.fly(state.throughput, draws, job.beacons);
    state.throughput = state.throughput * flight.weight;
    let marked = (entries & entry::ROW_MASK) | (Kind::Medium as u32) << Handle::KIND_SHIFT;
    (*handles, state.travelled) = flight.scatters.select((marked, flight.distance), (*handles, state.travelled));
    if job.settings.denoises() {
        soften(lanes, sink, state.slots, medium.has(BodyRow::SCATTERS) & state.lacks_guides());
    }
    flight.scatters
}

/// Samples lights and the phase function where [`travel`] stopped paths that came along `ray`.
#[inline(never)]
#[simd]
pub fn scatter<L: Lanes>(
    lanes: L,
    job: &Job,
    sink: &mut impl Sink<L>,
    (ray, handles, mask): (&Ray<L>, Uint<L>, Mask<L>),
    state: &PathState<L>,
) {
    let (tables, sampler) = (job.world.tables, &sampler(job, sink, state, mask));
    let (bodies, rows) = (&tables.materials.bodies, body::rows(&tables.materials.bodies, handles));
    let ((extinction, g), (scattering, switches)) = (rows.group(0), rows.group(1));
    let is_lit = has(switches.to_bits(), BodyRow::LIT).if_possible(bodies.any(BodyRow::LIT));
    let is_beneath = has(switches.to_bits(), BodyRow::SUBSURFACE).if_possible(bodies.any(BodyRow::SUBSURFACE));
    let receiver = &Receiver {
        point: ray.origin.along(ray.direction, state.travelled),
        surface: None,
        normal: Vector::zero(lanes),
        moment: motion::moment(&tables.primitives.instances, ray.left_instance),
        mask: mask & is_lit,
    };
    let gatherer = &Receiver { mask: mask & !is_beneath, ..*receiver };
    if job.purpose.is_photons() {
        let [_, Vector { x, y, z }] = coefficients(lanes, job, gatherer, handles);
        let throughput = state.throughput * Vector::new(safe_recip(x), safe_recip(y), safe_recip(z));
        return caustic::land(lanes, job, sink, (gatherer, &-ray.direction), (state, throughput));
    }
    if job.purpose == Purpose::Pilot {
        let (point, weight) = (receiver.point, state.throughput.mean());
        sink.report(state.slots, gatherer.mask, &Report::Vertex { point, class: None, weight, level: state.level });
    }
    if sink.is_observed() {
        sink.observe(state.slots, mask, Event::InMedium(ray.direction, receiver.point, state.bodies.medium()));
    }
    let mut gathered = gatherer.mask;
    if let Some(map) = job.photons {
        let depth = coefficients(lanes, job, gatherer, handles)[0].max_element() * map.lattice.side(gatherer.point);
        gathered &= depth.lt(MAX_CELL_DEPTH);
        if let Some(photon) = caustic::gather(lanes, job, map, gatherer, state, sampler) {
            let share = state.throughput * phase::eval(g, ray.direction.dot(photon.direction));
            caustic::add(
                job,
                sink,
                state,
                (&photon, share),
                gathered | (has(photon.marks, Photon::UNIQUE) & !has(photon.marks, Photon::BLURRED)),
            );
        }
    }
    if receiver.mask.any() {
        for &(source, count) in &job.sources {
            lanes.count(
                count,
                #[inline(always)]
                |number| {
                    let sample = light::sample(lanes, job, (source, number), receiver, sampler);
                    let value = phase::eval(g, ray.direction.dot(sample.direction));
                    let light = state.throughput * sample.intensity * (value * mis_weight(sample.pdf, value) * PI);
                    let (light, way) = (clamped(job, light, state.depth()), receiver.spawn(sample.direction));
                    let shadow = shadow_ray(tables, (way, sample.reach), light, &state.bodies, receiver.mask);
                    if sink.is_observed() {
                        let (emitter, tested) =
                            (emitter(lanes, job, (source, number), receiver, sampler), Some(receiver.mask));
                        let event =
                            Event::LightSample { emitter, sample: &sample, light: shadow.light, tested, terms: None };
                        sink.observe(state.slots, receiver.mask & shadow.light.is_nonzero(), event);
                    }
                    sink.add_if_visible(Sum::Color, state.slots, &shadow, receiver.mask);
                },
            );
        }
    }
    if job.settings.denoises() && (mask & state.lacks_guides()).any() {
        let albedo = scattering / extinction.max_element().max(f32::MIN_POSITIVE);
        guide(lanes, sink, state.slots, (Vector::zero(lanes), albedo), mask & state.lacks_guides());
    }
    let (direction, pdf, weight) = if job.beacons.is_empty() {
        let (direction, pdf) = phase::sample(g, ray.direction, sampler.pair(Dimension::Direction));
        (direction, pdf, float(lanes, 1.0))
    } else {
        let own = [extinction.mean(), only(scattering.mean(), is_lit), g];
        medium::sample_direction(
            lanes,
            job.beacons,
            (&receiver.point, &ray.direction),
            own,
            sampler.pair(Dimension::Direction),
        )
    };
    let ior = is_beneath.select(float(lanes, 1.0), rows.group(3).0.x);
    let (status, may_go_on) = state.next_status_in_medium(job.settings.denoises(), is_beneath);
    let mut onward = PathState {
        status,
        throughput: roulette(state.throughput, ior * ior, sampler, mask & state.plays_roulette()) * weight,
        pdf: is_lit.select(pdf, float(lanes, DELTA)),
        receiver: receiver.normal,
        travelled: float(lanes, 0.0),
        clarity: float(lanes, 0.0),
        ..*state
    };
    if job.photons.is_some() {
        onward.status = caustic::status_in_medium(onward.status, gathered);
    }
    let alive = mask & may_go_on & onward.throughput.is_nonzero();
    if sink.is_observed() {
        let (sample, never) = (&BsdfSample { direction, weight: Vector::all(weight), pdf }, Mask::splat(lanes, false));
        sink.observe(
            state.slots,
            mask,
            Event::Scatters { sample, throughput: onward.throughput, through: never, trapped: never, alive },
        );
    }
    sink.extend(&receiver.spawn(direction), &onward, alive);
}

/// Of extinction and of scattering, at points in the media with these `handles`.
#[inline(never)]
#[simd]
fn coefficients<L: Lanes>(lanes: L, job: &Job, receiver: &Receiver<L>, handles: Uint<L>) -> [Vector<L>; 2] {
    let stretch = (&receiver.spawn(Vector::unit_z(lanes)), float(lanes, 1.0));
    let Some(medium) = Medium::new(job.world.tables, handles, stretch, receiver.mask) else {
        return [Vector::one(lanes); 2];
    };
    medium.coefficients()
}
