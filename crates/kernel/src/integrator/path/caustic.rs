//! Where the paths of photons and of the camera meet.
//!
//! Light that comes to a point by mirrors and glass is a caustic. A path gathers that from photons, and must not count it
//! again as it goes on through the same mirrors and glass. A rough one is such a link only past a matte point: there it
//! neither gathers nor samples those lights. Anywhere else it gathers what only smooth links have brought.

use std::f32::consts::PI;

use tsuya_lanes::*;

use super::scatter::Vertex;
use super::state::{CAUSTIC, DELTA};
use super::{PathState, clamped};
use crate::bsdf::Bsdf;
use crate::integrator::{Event, Report, Sink};
use crate::light::{LightSample, Receiver, Source, lamp};
use crate::photon::{Gathered, Photon, PhotonMap};
use crate::ray::Traced;
use crate::sampler::{Dimension, Sampler};
use crate::{Job, Purpose, motion};

/// In a path's status: it has just gathered all photons; it has done so and gone through links since; and it has gathered
/// those of smooth links, and gone through no others since. On a photon, the first says that it is blurred.
const GATHERED: u32 = 1 << 30;
const LINKED: u32 = CAUSTIC;
const GATHERED_SHARP: u32 = CAUSTIC ^ GATHERED;

/// Whether photons have brought the light that paths find at the ends of their rays, if they carry that at all.
#[inline(always)]
pub fn is_caustic<L: Lanes>(state: &PathState<L>) -> Mask<L> {
    let marks = state.status & CAUSTIC;
    marks.eq(LINKED) | (marks.eq(GATHERED_SHARP) & state.pdf.eq(DELTA))
}

/// The status of paths that have scattered in a medium, where some have `gathered`.
#[inline(always)]
pub fn status_in_medium<L: Lanes>(status: Uint<L>, gathered: Mask<L>) -> Uint<L> {
    gathered.select((status & !CAUSTIC) | GATHERED, status & !CAUSTIC)
}

impl<'b, L: Lanes, B: Bsdf<'b, L>> Vertex<'_, L, B> {
    /// Where it is a rough mirror or glass that photons go on through.
    #[inline(always)]
    fn blurs(&self, lanes: L) -> Mask<L> {
        let is_possible = self.job.purpose == Purpose::Photons { blurred: true }
            || self.job.photons.is_some_and(|map| map.has_blurred);
        self.bsdf.is_specular(lanes) & Mask::splat(lanes, is_possible)
    }

    /// Where that makes it a link for a path, or bars a photon that has been blurred from landing.
    #[inline(always)]
    fn is_link(&self, lanes: L) -> Mask<L> {
        self.blurs(lanes) & has(self.state.status, GATHERED)
    }

    #[inline(always)]
    pub(super) fn land(&self, lanes: L, sink: &mut impl Sink<L>) {
        let receiver = &Receiver { mask: self.receiver.mask & !self.is_link(lanes), ..*self.receiver };
        land(lanes, self.job, sink, (receiver, &self.point.inputs.surface.view), (self.state, self.throughput));
    }

    #[inline(always)]
    pub(super) fn gather_photons(&self, lanes: L, sink: &mut impl Sink<L>, map: &PhotonMap) {
        let Self { job, state, point, receiver, sampler, .. } = *self;
        let Some(photon) = gather(lanes, job, map, receiver, state, sampler) else { return };
        let (direction, surface) = (point.frame.local(photon.direction), point.inputs.surface);
        let through = self.transmits & direction.z.lt(0.0);
        // How thickly photons land holds the facet's cosine already.
        let cosine = photon.direction.dot(surface.contact.normal).abs().max(direction.z.abs() * 0.25).max(1e-9);
        let share = self.throughput * self.eval(lanes, direction).value / cosine;
        let share = if B::TRANSMITS { through.select(share * self.passage(), share) } else { share };
        let is_barred = self.is_link(lanes) | (self.blurs(lanes) & has(photon.marks, Photon::BLURRED));
        add(
            job,
            sink,
            state,
            (&photon, share),
            receiver.mask & !is_barred & !surface.is_astray(photon.direction, through),
        );
    }

    /// Where photons have brought the light of this `sample` already.
    #[inline(always)]
    pub(super) fn has_gathered(
        &self,
        map: &PhotonMap,
        (source, number): (Source, L::Counter),
        sample: &LightSample<L>,
    ) -> Mask<L> {
        let lanes = sample.place.lanes();
        let is_link = self.is_link(lanes);
        match source {
            _ if !is_link.any() => is_link,
            Source::Point => is_link,
            Source::Sun => is_link & gather_words(&map.suns, lanes.counted(number)).ne(0),
            Source::Lamps | Source::Environment => is_link & gather_words(&map.lamps, sample.place).ne(0),
        }
    }

    /// The `status` with which paths go on, by a lobe that `is_delta` or not.
    #[inline(always)]
    pub(super) fn status_after_gathering(&self, status: Uint<L>, is_delta: Mask<L>) -> Uint<L> {
        let lanes = status.lanes();
        let is_link = (is_delta | self.blurs(lanes)) & has(status, GATHERED);
        let marks = self.blurs(lanes).select(uint(lanes, GATHERED_SHARP), uint(lanes, GATHERED));
        is_link.select(status | LINKED, is_delta.select(status, (status & !CAUSTIC) | marks))
    }

    /// Where a photon that leaves by such a lobe is still a caustic's, and its `status` then.
    #[inline(always)]
    pub(super) fn passes_photons(&self, status: Uint<L>, is_delta: Mask<L>) -> (Mask<L>, Uint<L>) {
        (is_delta | self.blurs(status.lanes()), is_delta.select(status, status | GATHERED))
    }
}

/// Leaves the photons that have been mirrored or refracted at a `receiver`, to which they came along `direction`.
#[inline(never)]
#[simd]
pub fn land<L: Lanes>(
    lanes: L,
    job: &Job,
    sink: &mut impl Sink<L>,
    (receiver, direction): (&Receiver<L>, &Vector<L>),
    (state, throughput): (&PathState<L>, Vector<L>),
) {
    let (point, segments) = (receiver.point, state.depth());
    let normal = if let Some(surface) = receiver.surface { surface.contact.normal } else { Vector::zero(lanes) };
    let time = motion::time(&job.world.tables.primitives.instances, receiver.moment);
    let marked = has(state.status, GATHERED).select(segments | Photon::BLURRED, segments);
    let report = Report::Lands { point, direction: *direction, normal, throughput, segments: marked, time };
    sink.report(state.slots, receiver.mask & segments.ne(1), &report);
}

/// A photon for each lane of the `receiver`, if any has one.
#[inline(never)]
#[simd]
pub fn gather<L: Lanes>(
    lanes: L,
    job: &Job,
    map: &PhotonMap,
    receiver: &Receiver<L>,
    state: &PathState<L>,
    sampler: &Sampler<L>,
) -> Option<Gathered<L>> {
    let segments = uint(lanes, job.settings.max_depth) - state.depth();
    let (normal, (u, v)) = (receiver.surface.map(|surface| &surface.contact.normal), sampler.pair(Dimension::Photon));
    let (mut point, time) = (receiver.point, motion::time(&job.world.tables.primitives.instances, receiver.moment));
    if let Some(&normal) = normal {
        // A step along the surface blends neighbouring cells, whose edges would show.
        let (frame, side) = (Frame::around(normal), map.lattice.side(point));
        point = point.along(frame.x, (u - 0.5) * side).along(frame.y, (v - 0.5) * side);
    }
    let (location, draw) = (map.lattice.locate(point, time, Mask::splat(lanes, normal.is_none())), u * 1024.0);
    map.gather(lanes, &location, normal, (draw - draw.floor(), segments), receiver.mask)
}

/// Adds the light of a photon, of which this `share` reaches the camera.
#[inline(always)]
pub fn add<L: Lanes>(
    job: &Job,
    sink: &mut impl Sink<L>,
    state: &PathState<L>,
    (photon, share): (&Gathered<L>, Vector<L>),
    mask: Mask<L>,
) {
    let mask = mask & photon.intensity.is_nonzero();
    let light = clamped(job, share * photon.intensity * PI, state.depth());
    sink.add_light(state.slots, light, mask);
    if sink.is_observed() {
        sink.observe(state.slots, mask, Event::Caustic(photon.emitter, light));
    }
}

/// Of the paths in `mask`, which have hit lamps, those whose light photons have brought already.
#[inline(always)]
pub fn is_carried<L: Lanes>(
    job: &Job,
    map: &PhotonMap,
    traced: &Traced<L>,
    state: &PathState<L>,
    mask: Mask<L>,
) -> Mask<L> {
    let mask = mask & is_caustic(state) & !lamp::is_within(traced.hit.id);
    if job.world.tables.lights.lamps.rows.is_empty() || !mask.any() {
        return Mask::splat(mask.lanes(), false);
    }
    // The last entry serves for what is no lamp.
    mask & gather_words(&map.lamps, lamp::places(job.world.tables, traced, mask)).ne(0)
}
