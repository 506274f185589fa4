//! Path tracing, a bounce of all paths at a time: intersect, go through veils, sort by material, shade, test shadows.

mod queue;
mod shade;
mod watch;

use queue::{Misses, Needs, SORTED};
pub use queue::{Paths, Sorted};
use tsuya_compile::material::{Handle, Kind};

use super::Job;
use crate::camera::Placement;
use crate::inputs::Inputs;
use crate::lanes::*;
use crate::light;
use crate::observer::record::{Event, Source};
use crate::random::Dimension;
use crate::ray::FAR;
use crate::shadow::Gathered;
use crate::surface::{self, Surface};
use crate::trace::Query;
use crate::veil::{self, Layers, Onward};
use crate::wave::{GUIDED, Wave};

/// One segment of every path in a wave.
struct Bounce<'a> {
    job: &'a Job<'a>,
    wave: &'a Wave,
    needs: Needs,
    /// From 1, the camera's.
    segment: u32,
    gathered: &'a mut Gathered,
    survivors: &'a mut Paths,
}

#[simd]
pub fn render<S: Simd>(
    simd: S,
    job: &Job,
    wave: &Wave,
    (paths, sorted): (&mut [Paths; 2], &mut Sorted),
    layers: &mut Layers,
    gathered: &mut Gathered,
) {
    let ([current, next], needs) = (paths, Needs::new(&job.world.tables));
    let (mut paths, mut survivors) = (current, next);
    let placement = if job.settings.pools() { Placement::Pooled } else { Placement::Random };
    job.look(simd, (&job.view, placement), wave, paths, layers);
    if let Some(observer) = &job.observer {
        observer.start(simd, wave, &paths.rays, &paths.states.slots);
    }
    paths.states.start(simd, paths.rays.len, needs);
    for segment in 1.. {
        survivors.rays.len = 0;
        let mut bounce = Bounce { job, wave, needs, segment, gathered, survivors };
        if needs.travelled {
            bounce.unveil(simd, paths, layers);
        }
        bounce.sort_and_shade(simd, paths, sorted);
        gathered.flush(simd, job);
        if survivors.rays.len == 0 {
            return;
        }
        std::mem::swap(&mut paths, &mut survivors);
        job.world.trace(simd, &mut paths.rays, Query::Nearest, &mut layers.scratch);
    }
}

impl Bounce<'_> {
    /// Takes paths on to the hit where they stay, and settles its material. Going straight through costs no segment.
    #[inline(never)]
    #[simd]
    fn unveil<S: Simd>(&mut self, simd: S, Paths { rays, states, materials }: &mut Paths, layers: &mut Layers) {
        let (world, tables) = (self.job.world, &self.job.world.tables);
        layers.follow(
            simd,
            world,
            (rays, self.segment == 1),
            #[inline(always)]
            |visit| {
                let (at, handles) = (visit.at, surface::materials(&tables.primitives, &visit.traced, visit.mask));
                let mask = has(handles, Handle::VEILED);
                materials.store_where(at, handles, visit.mask);
                if !mask.any_true() {
                    return None;
                }
                let surface = Surface::new(simd, &tables.primitives, &visit.traced, handles, mask);
                let draws = self
                    .wave
                    .random(states.slots.load(simd, at), self.segment)
                    .again(visit.layer)
                    .pair(Dimension::Veil);
                let fate = veil::choose(
                    simd,
                    world,
                    &Inputs { materials: &tables.materials, surface: &surface, handles, mask },
                    draws,
                );
                let weight = fate.weight.only(!fate.passes | Mask::splat(simd, visit.may_go_on));
                materials.store_where(at, fate.handles, mask);
                if self.job.settings.denoises() {
                    self.gathered.sums.soften(states.slots.load(simd, at), mask & fate.by_chance);
                }
                states.throughput.store_where(at, states.throughput.load(simd, at) * weight, mask);
                if let Some(observer) = &self.job.observer {
                    let (slots, passing) = (
                        states.slots.load(simd, at),
                        Inputs { materials: &tables.materials, surface: &surface, handles, mask: mask & fate.passes },
                    );
                    observer.hit(&tables.primitives, slots, &passing, surface.smooth_normal);
                    for watched in observer.watched(slots, passing.mask) {
                        observer.log().scatter(
                            watched,
                            Event::Passes,
                            [weight, states.throughput.load(simd, at)].map(|value| value.lane(watched.lane)),
                            true,
                        );
                    }
                }
                states.travelled.store_where(
                    at,
                    states.travelled.load(simd, at) + visit.traced.hit.distance,
                    mask & fate.passes,
                );
                Some(Onward { ray: surface.pass(), reach: float(simd, FAR), mask: mask & fate.passes })
            },
        );
    }

    #[inline(always)]
    fn sort_and_shade<S: Simd>(&mut self, simd: S, paths: &Paths, Sorted { hits, misses }: &mut Sorted) {
        let (tables, needs) = (&self.job.world.tables, self.needs);
        // Whatever the last segment hits, the light that it scatters would need one more.
        let last = self.segment == self.job.settings.max_depth;
        let kinds = if last { &[Kind::None][..] } else { &tables.materials.kinds };
        for at in blocks(paths.rays.len) {
            let traced = paths.rays.traced(simd, at);
            let (state, live) = (paths.states.load(simd, at, needs), paths.rays.live(simd, at));
            let missed = live & !traced.hit.found();
            if missed.any_true() && self.segment == 1 {
                self.job.show_background(
                    simd,
                    (self.wave, self.gathered),
                    (state.slots, state.throughput),
                    &paths.rays.ray(simd, at),
                    missed,
                );
            } else if missed.any_true() {
                misses.directions.pack(misses.len, traced.ray.direction, missed);
                misses.states.pack(misses.len, &state, missed, needs.for_sky());
                misses.len += count(missed);
                if misses.len > SORTED - LANES {
                    self.escape(simd, misses);
                }
            }

            let handles = if needs.travelled {
                paths.materials.load(simd, at)
            } else {
                surface::materials(&tables.primitives, &traced, live)
            };
            for &kind in kinds {
                let of_kind = if last {
                    has(handles, Handle::EMITS)
                } else {
                    (handles >> Handle::KIND_SHIFT).simd_eq(kind as u32)
                };
                let (mask, queue) = (of_kind & live & !missed, &mut hits[kind as usize]);
                if !mask.any_true() {
                    continue;
                }
                queue.materials.pack(queue.rays.len, handles, mask);
                queue.states.pack(queue.rays.len, &state, mask, needs);
                queue.rays.push_traced(&traced, mask);
                if queue.rays.is_full() {
                    self.drain(simd, kind, queue);
                }
            }
        }
        self.escape(simd, misses);
        for &kind in kinds {
            self.drain(simd, kind, &mut hits[kind as usize]);
        }
    }

    #[inline(never)]
    #[simd]
    fn escape<S: Simd>(&mut self, simd: S, misses: &mut Misses) {
        let lights = &self.job.world.tables.lights;
        for at in blocks(misses.len) {
            let (state, live) =
                (misses.states.load(simd, at, self.needs.for_sky()), first_lanes(simd, misses.len - at));
            let direction = misses.directions.load(simd, at);
            let (seen, unseen) = (
                light::sky(lights, direction, state.density, live),
                light::unseen_sky(lights, direction, state.density),
            );
            let radiance = seen + unseen;
            let (light, unguided) =
                (self.clamped(state.throughput * radiance, self.segment - 1), live & !has(state.slots, GUIDED));
            self.gathered.sums.add(state.slots, light, live);
            if let Some(observer) = &self.job.observer {
                let kept = light.max_element() / (state.throughput * radiance).max_element().max(f32::MIN_POSITIVE);
                observer.miss(state.slots, direction, live);
                observer.give(state.slots, Some(Source::Background), state.throughput * seen * kept, live);
                observer.give(state.slots, Some(Source::Ambient), state.throughput * unseen * kept, live);
            }
            if self.job.settings.denoises() && unguided.any_true() {
                self.gathered.sums.guide(simd, state.slots, (Vector::zero(simd), light), unguided);
            }
        }
        misses.len = 0;
    }

    /// Light that has been scattered `bounces` times, held to the firefly clamp with its hue kept.
    #[inline(always)]
    fn clamped<S: Simd>(&self, light: Vector<S>, bounces: u32) -> Vector<S> {
        match self.job.settings.clamp {
            Some(limit) if bounces > 1 => light / (light.max_element() / limit).max(1.0),
            _ => light,
        }
    }
}
