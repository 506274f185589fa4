//! Path tracing. For each segment a device traces the ray and takes it through [`cross()`]. A miss goes to [`escape`],
//! or from the camera to the backdrop. A hit is queued by [`route`] for [`shade`], which may extend the path.

mod advice;
pub mod branch;
mod caustic;
mod cross;
mod interface;
mod locate;
mod medium;
mod relay;
mod roulette;
mod scatter;
mod shade;
mod state;

pub use cross::{cross, crosses};
pub use locate::{approach, locate};
pub use shade::shade;
pub use state::{Needs, PathState, STATE_WORDS};
use tsuya_compile::Tables;
use tsuya_compile::body::BodyRow;
use tsuya_compile::material::{Handle, Kind};
use tsuya_lanes::*;

use super::sink::guide;
use super::{Emitter, Event, Sink};
use crate::camera::Placement;
use crate::ray::Hit;
use crate::sampler::Sampler;
use crate::{Job, light};

pub fn placement(job: &Job) -> Placement {
    let Tables { primitives, splats, .. } = job.world.tables;
    match () {
        () if job.settings.pools() => Placement::Pooled,
        // They are smooth, so one sample is enough if it is in the middle.
        () if splats.is_some() && primitives.count() == 0 => Placement::CenterFirst,
        () => Placement::Random,
    }
}

#[inline(always)]
fn sampler<'a, L: Lanes>(job: &'a Job, sink: &impl Sink<L>, state: &PathState<L>, mask: Mask<L>) -> Sampler<'a, L> {
    let sampler = Sampler::new(&job.salts, sink.place(state.slots)).at_depth(state.depth(), mask);
    let sampler = if job.guiding.is_some() { sampler.again(state.slots & branch::NUMBER) } else { sampler };
    if job.world.tables.materials.bodies.any(BodyRow::SUBSURFACE) { sampler.again(state.walk()) } else { sampler }
}

/// The paths that have neither hit anything nor scattered in a medium.
#[inline(always)]
pub fn has_left<L: Lanes>(tables: &Tables, hit: &Hit<L>, handles: Uint<L>) -> Mask<L> {
    if !tables.materials.bodies.any(BodyRow::SCATTERS) {
        return !hit.found();
    }
    !hit.found() & (handles >> Handle::KIND_SHIFT).ne(Kind::Medium as u32)
}

/// The kinds that [`route`] may give.
pub fn kinds(tables: &Tables) -> Vec<Kind> {
    let occurs = |kind: &Kind| {
        tables.materials.kinds.contains(kind) || (*kind == Kind::None && tables.materials.any(Handle::EMITS))
    };
    Kind::ALL.into_iter().filter(occurs).collect()
}

/// The [`Kind`] that each hit is to be shaded as, and which need shading at all.
#[inline(always)]
pub fn route<L: Lanes>(job: &Job, state: &PathState<L>, handles: Uint<L>) -> (Uint<L>, Mask<L>) {
    // Whatever the last segment hits, the light that it scatters would need one more.
    let last = state.depth().eq(Uint::uniform(handles.lanes(), job.settings.max_depth));
    (
        last.select(uint(handles.lanes(), Kind::None as u32), handles >> Handle::KIND_SHIFT),
        !last | has(handles, Handle::EMITS),
    )
}

/// Adds the sky's light to paths that have scattered and then left the scene.
#[inline(always)]
pub fn escape<L: Lanes>(job: &Job, sink: &mut impl Sink<L>, state: &PathState<L>, direction: Vector<L>, mask: Mask<L>) {
    let (lanes, mut open) = (mask.lanes(), float(mask.lanes(), 1.0));
    if sink.is_observed() {
        sink.observe(state.slots, mask, Event::Miss(direction));
    }
    if relay::is_on(job) && (mask & state.clarity.ne(0.0)).any() {
        open = relay::escape(lanes, job, sink, (state, &direction), mask);
    }
    let seen = light::sky(job, direction, state.pdf, mask) * open;
    let unseen = light::suns(job, direction, state.pdf, caustic::is_caustic(state))
        .along(Vector::splat(lanes, job.ambient), open);
    let whole = state.throughput * (seen + unseen);
    let light = clamped(job, whole, state.depth() - 1);
    sink.add_light(state.slots, light, mask);
    if sink.is_observed() {
        let kept = light.max_element() / whole.max_element().max(f32::MIN_POSITIVE);
        sink.observe(state.slots, mask, Event::Light(Emitter::Background, state.throughput * seen * kept));
        sink.observe(state.slots, mask, Event::Light(Emitter::Ambient, state.throughput * unseen * kept));
    }
    if job.settings.denoises() && (mask & state.lacks_guides()).any() {
        let mirrored =
            (state.throughput * relay::color(job, state) * math::one_minus(open)).only(state.clarity.lt(0.0));
        guide(lanes, sink, state.slots, (Vector::zero(lanes), light + mirrored), mask & state.lacks_guides());
    }
}

/// Light that has been scattered `bounces` times, held to the firefly clamp with its hue kept.
#[inline(always)]
fn clamped<L: Lanes>(job: &Job, light: Vector<L>, bounces: Uint<L>) -> Vector<L> {
    let Some(limit) = job.settings.clamp else { return light };
    bounces.lt(2).select(light, light / (light.max_element() / uniform(bounces.lanes(), limit)).max(1.0))
}
