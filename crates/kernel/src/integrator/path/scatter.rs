//! Scattering at a surface: next event estimation, the denoiser's guides, and the next segment.

use std::f32::consts::PI;

use tsuya_compile::material::{Detail, Kind};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

use super::advice::Advice;
use super::interface::Interface;
use super::state::{DELTA, DIRECT};
use super::{PathState, clamped, relay, sampler};
use crate::bsdf::{Bsdf, BsdfEval, ShadingPoint, WithBsdf, ior, subsurface};
use crate::inputs::Inputs;
use crate::integrator::crossing::shadow_ray;
use crate::integrator::sink::{guide, soften};
use crate::integrator::{Emitter, Event, Report, Sink, Sum};
use crate::light::{self, Receiver, Source, lamp, mis_weight};
use crate::sampler::{Dimension, Sampler};
use crate::{Job, Purpose};

pub struct Scatter<'a, 'b, L: Lanes, K> {
    pub job: &'a Job<'a>,
    pub sink: &'b mut K,
    pub inputs: &'b Inputs<'b, L>,
    pub state: &'b PathState<L>,
    /// What the surface emitted.
    pub glow: &'b Vector<L>,
}

impl<'a, L: Lanes, K: Sink<L>> WithBsdf<'a, L> for Scatter<'a, '_, L, K> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bsdf<'a, L>>(self) {
        scatter::<L, B>(self.inputs.lanes(), self.job, self.sink, self.inputs, self.state, self.glow);
    }
}

/// A path at a surface, with the BSDF there.
pub(super) struct Vertex<'a, L: Lanes, B> {
    pub job: &'a Job<'a>,
    pub state: &'a PathState<L>,
    pub point: &'a ShadingPoint<'a, 'a, L>,
    pub bsdf: &'a B,
    pub sampler: &'a Sampler<'a, L>,
    pub receiver: &'a Receiver<'a, L>,
    pub transmits: Mask<L>,
    pub interface: Option<&'a Interface<L>>,
    /// The square of the ratio of the indices, where radiance changes by that.
    pub contrast: Float<L>,
    /// The path's, or its branch's if it splits here.
    pub throughput: Vector<L>,
    pub advice: Option<&'a Advice<'a, L>>,
}

#[inline(never)]
#[simd]
fn scatter<'a, L: Lanes, B: Bsdf<'a, L>>(
    lanes: L,
    job: &'a Job<'a>,
    sink: &mut impl Sink<L>,
    inputs: &Inputs<L>,
    state: &PathState<L>,
    glow: &Vector<L>,
) {
    let (mut point, surface) = (ShadingPoint::new(job.world.albedos, *inputs, B::GLOSSY), inputs.surface);
    let (sampler, held) = (&sampler(job, sink, state, inputs.mask), &mut None);
    let mut interface = None;
    if Interface::<L>::is_needed(inputs.materials) && (B::TRANSMITS || inputs.materials.any_switch(Detail::DECLARED)) {
        let own = &*held.insert(Interface::new(lanes, inputs, state, sampler));
        (interface, point.surroundings) = (Some(own), Some(&own.surroundings));
    }
    let (point, place) = (&point, &mut None);
    let bsdf = B::load_into(place, point);
    let (transmits, mask) = (bsdf.transmits(lanes), inputs.mask & !bsdf.is_delta(lanes));
    let (normal, moment) = (point.frame.z.only(!transmits), surface.moment);
    let receiver = &Receiver { point: surface.contact.point, surface: Some(surface), normal, moment, mask };
    let mut contrast = float(lanes, 1.0);
    let is_photon = job.purpose.is_photons();
    if B::TRANSMITS && (inputs.materials.any_switch(Detail::SCALES) || is_photon) && transmits.any() {
        // Flux stays as it is just where radiance changes.
        let (ior, scales) = (ior(point), inputs.switched(Detail::SCALES) ^ Mask::splat(lanes, is_photon));
        contrast = scales.select(ior * ior, contrast);
    }
    let (throughput, advice, held) = (state.throughput, None, &mut None);
    let mut vertex =
        Vertex { job, state, point, bsdf, sampler, receiver, transmits, interface, contrast, throughput, advice };
    if is_photon {
        vertex.land(lanes, sink);
    } else if (job.guiding.is_some() || job.purpose == Purpose::Pilot) && receiver.mask.any() {
        vertex.take_advice(lanes, sink, held);
    }
    if let Some(map) = job.photons.filter(|_| receiver.mask.any()) {
        vertex.gather_photons(lanes, sink, map);
    }
    if !job.sources.is_empty() && receiver.mask.any() {
        for &(source, count) in &job.sources {
            lanes.count(
                count,
                #[inline(always)]
                |number| vertex.sample_light(sink, (source, number)),
            );
        }
    }
    let guided = vertex.guide_denoiser(sink, glow);
    vertex.sample_bsdf(sink, guided);
}

impl<'b, L: Lanes, B: Bsdf<'b, L>> Vertex<'_, L, B> {
    /// What multiplies the light that comes through the surface.
    #[inline(always)]
    pub(super) fn passage(&self) -> Vector<L> {
        let scale = self.point.inputs.surface.contact.front.select(self.contrast.recip(), self.contrast);
        if let Some(interface) = self.interface { interface.tint * scale } else { Vector::all(scale) }
    }

    /// For all but next event estimation, which has its own copy of the code.
    #[inline(never)]
    #[simd]
    pub(super) fn eval(&self, _: L, direction: Vector<L>) -> BsdfEval<L> {
        self.bsdf.eval(self.point.view, direction)
    }

    /// Next event estimation: sends a shadow ray to one source, weighed by MIS against the BSDF.
    #[inline(always)]
    fn sample_light(&self, sink: &mut impl Sink<L>, source: (Source, L::Counter)) {
        let Self { job, state, point, receiver, sampler, .. } = *self;
        let (lanes, inputs) = (state.slots.lanes(), &point.inputs);
        let sample = light::sample(lanes, job, source, receiver, sampler);
        let direction = point.frame.local(sample.direction);
        let (eval, through) = (self.bsdf.eval(point.view, direction), self.transmits & direction.z.lt(0.0));
        let mut light = self.throughput * eval.value * sample.intensity * (mis_weight(sample.pdf, eval.pdf) * PI);
        let (mut bodies, beyond) = (&state.bodies, &mut None);
        if let Some(Interface { meeting, .. }) = self.interface {
            bodies = beyond.insert(through.select(meeting.beyond, meeting.here));
        }
        if B::TRANSMITS && through.any() {
            light = through.select(light * self.passage(), light);
        }
        if B::GLOSSY && source.0 == Source::Environment && relay::is_on(job) {
            let clarity = self.clarity(through).abs();
            if clarity.gt(0.0).any() {
                light = light * one_minus(clarity * relay::cover(lanes, job, sample.direction));
            }
        }
        let (ray, arrives) =
            inputs.surface.shadow_ray((sample.direction, sample.reach), through, job.settings.terminator_fix);
        let tested = receiver.mask & arrives;
        light = clamped(job, light, state.depth());
        if let Some(map) = job.photons {
            light = light.only(!self.has_gathered(map, source, &sample));
        }
        if let Some(advice) = self.advice {
            let number = lanes.counted(source.1) + ((source.0 as u32) << 8);
            light = advice.thin_out(light, sampler.again(number).single(Dimension::Shadow));
        }
        if job.purpose == Purpose::Pilot {
            sink.report(state.slots, tested, &Report::Offers(light.mean()));
        }
        let shadow = shadow_ray(job.world.tables, (ray, sample.reach), light, bodies, tested);
        let light = shadow.light;
        if sink.is_observed() {
            let emitter = emitter(lanes, job, source, receiver, sampler);
            let event = Event::LightSample { emitter, sample: &sample, light, tested: Some(tested), terms: None };
            sink.observe(state.slots, receiver.mask & light.is_nonzero(), event);
        }
        sink.add_if_visible(Sum::Color, state.slots, &shadow, tested);
    }

    /// Mirrors and clear glass are guided by what they show, and by half of their own normal. Returns the paths that have now given their guides.
    #[inline(always)]
    fn guide_denoiser(&self, sink: &mut impl Sink<L>, glow: &Vector<L>) -> Mask<L> {
        let (state, lanes) = (self.state, self.state.slots.lanes());
        let wanted = self.point.inputs.mask & state.lacks_guides();
        if !self.job.settings.denoises() || !wanted.any() {
            return Mask::splat(lanes, false);
        }
        let (albedo, shows_more) = self.bsdf.guide(lanes);
        let is_first = state.depth().eq(1);
        let normal = self.point.frame.z * (is_first & !shows_more).select(float(lanes, 1.0), float(lanes, 0.5));
        guide(lanes, sink, state.slots, (normal, state.throughput * albedo + *glow), wanted & !shows_more);
        let is_frosted = (self.transmits & state.clarity.gt(0.0)).if_possible(relay::is_on(self.job));
        soften(lanes, sink, state.slots, wanted & (shows_more | (is_frosted & self.bsdf.clarity(lanes)[1].gt(0.0))));
        if (wanted & shows_more).any() {
            sink.add(Sum::Normal, state.slots, (normal, float(lanes, 0.0)), wanted & shows_more & is_first);
        }
        !shows_more
    }

    /// Extends the paths that live on.
    #[inline(always)]
    fn sample_bsdf(&self, sink: &mut impl Sink<L>, guided: Mask<L>) {
        let Self { job, state, point, sampler, .. } = *self;
        let (lanes, surface) = (guided.lanes(), point.inputs.surface);
        let (sample, pdf) = match self.advice.filter(|advice| advice.field.has_lobes) {
            Some(advice) => self.sample_guided(lanes, advice),
            None => {
                let sample = self.bsdf.sample(point.view, sampler);
                let pdf = sample.pdf;
                (sample, pdf)
            }
        };
        let (mut direction, through) =
            (point.frame.world(sample.direction).renormalize(), self.transmits & sample.direction.z.lt(0.0));
        let (astray, mut alive) = (surface.is_astray(direction, through), point.inputs.mask);
        if astray.any() {
            direction = surface.bend(direction, through, astray);
            alive &= !astray | job.settings.terminator_fix;
        }
        let delta = state.pdf.eq(DIRECT).select(float(lanes, DIRECT), float(lanes, DELTA));
        let (mut throughput, mut contrast) = (self.throughput * sample.weight, float(lanes, 1.0));
        if B::TRANSMITS && through.any() {
            throughput = through.select(throughput * self.passage(), throughput);
        }
        if B::TRANSMITS {
            contrast = (through ^ surface.contact.front).select(contrast, self.contrast);
        }
        let mut onward = PathState {
            status: state.next_status(guided),
            throughput,
            pdf: sample.pdf.gt(0.0).select(sample.pdf, delta),
            receiver: self.receiver.normal,
            travelled: float(lanes, 0.0),
            ..*state
        };
        if relay::is_on(job) {
            onward.clarity = self.clarity(through);
        }
        self.play_roulette(&mut onward, contrast);
        let is_delta = !sample.pdf.gt(0.0);
        if job.photons.is_some() {
            onward.status = self.status_after_gathering(onward.status, is_delta);
        }
        if job.purpose.is_photons() {
            let (passes, status) = self.passes_photons(onward.status, is_delta);
            (alive, onward.status) = (alive & passes, status);
            sink.report(state.slots, alive & !is_delta, &Report::Blurs { point: surface.contact.point, pdf });
        } else if job.purpose == Purpose::Pilot {
            let survival = if let Some(advice) = self.advice { advice.survival } else { float(lanes, 1.0) };
            sink.report(
                state.slots,
                self.receiver.mask,
                &Report::Leaves { direction, pdf, bsdf_pdf: sample.pdf, survival },
            );
            sink.report(
                state.slots,
                point.inputs.mask & (is_delta | self.bsdf.is_specular(lanes)),
                &Report::Mirrors(surface.contact.point),
            );
        }
        if let Some(Interface { meeting, wavelength, .. }) = self.interface {
            (onward.bodies, onward.wavelength) =
                through.select((meeting.beyond, *wavelength), (meeting.here, state.wavelength));
            let sinks = through & surface.contact.front & point.inputs.of_kind(Kind::Subsurface);
            if sinks.any() {
                onward.albedo = sinks.select(subsurface::pack_albedo(self.bsdf.guide(lanes).0), state.albedo);
            }
        }
        alive &= onward.throughput.is_nonzero();
        if sink.is_observed() {
            let (throughput, trapped) = (onward.throughput, self.bsdf.traps(point.view));
            sink.observe(
                state.slots,
                point.inputs.mask,
                Event::Scatters { sample: &sample, throughput, through, trapped, alive },
            );
        }
        sink.extend(&surface.spawn(direction, through), &onward, alive);
    }
}

/// For an observer: what [`light::sample`] chose.
#[inline(never)]
#[simd]
pub(super) fn emitter<L: Lanes>(
    lanes: L,
    job: &Job,
    (source, number): (Source, L::Counter),
    receiver: &Receiver<L>,
    sampler: &Sampler<L>,
) -> Emitter<L> {
    match source {
        Source::Sun => Emitter::Sun(lanes.counted(number)),
        Source::Point => Emitter::Point(lanes.counted(number)),
        Source::Lamps => Emitter::Lamp(lamp::choose(lanes, &job.world.tables.lights.lamps, receiver, sampler).0),
        Source::Environment => Emitter::Background,
    }
}
