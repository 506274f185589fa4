//! The path tracer's stages, a segment of all paths at a time: trace, cross, sort by material, shade, test shadows.

use tsuya_bvh::Query;
use tsuya_compile::material::{Handle, Kind};
use tsuya_kernel::integrator::backdrop;
use tsuya_kernel::integrator::path::{self, PathState};
use tsuya_kernel::surface::{self, Surface};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::Sight;
use crate::layers::Layers;
use crate::output::Output;
use crate::queue::{Misses, Paths, SORTED, Sorted};

/// `paths` takes turns with the output's survivors.
#[simd]
pub fn render<'a, S: Simd>(
    simd: S,
    output: &mut Output<'a>,
    mut paths: &'a mut Paths,
    sorted: &mut Sorted,
    sight: &mut Sight,
) {
    let (context, job) = (output.context, &output.context.job);
    sight.look(simd, context, (&job.view, path::placement(job)), output.wave, &mut paths.rays);
    if let Some(observer) = &context.observer {
        observer.start(simd, output.wave, &paths.rays, &sight.slots);
    }
    for at in blocks(paths.rays.len) {
        paths.states.store(at, PathState::at_camera(sight.slots.load(simd, at)), output.needs);
    }
    let (kinds, mut from_camera) = (path::kinds(context.tables()), true);
    while paths.rays.len > 0 {
        output.survivors.rays.len = 0;
        if context.tables().materials.any(Handle::TRANSPARENT) {
            cross(simd, output, (paths, from_camera), &mut sight.layers);
        }
        sort_and_shade(simd, output, (paths, from_camera), &kinds, sorted);
        output.gathered.flush(simd, context);
        std::mem::swap(&mut paths, &mut output.survivors);
        from_camera = false;
        context.trace(simd, &mut paths.rays, Query::Nearest, &mut sight.layers.scratch);
    }
}

/// Takes paths on to the hits where they stay, and settles their materials.
#[inline(never)]
#[simd]
fn cross<S: Simd>(simd: S, output: &mut Output, (paths, from_camera): (&mut Paths, bool), layers: &mut Layers) {
    let (Paths { rays, states, materials }, context, needs) = (paths, output.context, output.needs);
    layers.follow(
        simd,
        context,
        (rays, from_camera),
        #[inline(always)]
        |at, crossing| {
            let mut carried = (states.load(simd, at, needs), materials.load(simd, at));
            let onward = path::cross(&context.job, output, crossing, &mut carried);
            materials.store(at, carried.1);
            if onward.is_some() {
                states.store(at, carried.0, needs);
            }
            onward
        },
    );
}

#[inline(always)]
fn sort_and_shade<S: Simd>(
    simd: S,
    output: &mut Output,
    (paths, from_camera): (&Paths, bool),
    kinds: &[Kind],
    Sorted { hits, misses }: &mut Sorted,
) {
    let (job, tables, needs) = (&output.context.job, output.context.tables(), output.needs);
    for at in blocks(paths.rays.len) {
        let (traced, state) = (paths.rays.traced(simd, at), paths.states.load(simd, at, needs));
        let live = paths.rays.live(simd, at);
        let missed = live & !traced.hit.found();
        if missed.any() && from_camera {
            backdrop::show(simd, job, output, (state.slots, state.throughput), &paths.rays.ray(simd, at), missed);
        } else if missed.any() {
            misses.directions.pack(misses.len, traced.ray.direction, missed);
            misses.states.pack(misses.len, state, missed, needs.for_sky());
            misses.len += count(missed);
            if misses.len > SORTED - LANES {
                escape(simd, output, misses);
            }
        }

        let handles = if tables.materials.any(Handle::TRANSPARENT) {
            paths.materials.load(simd, at)
        } else {
            surface::materials(&tables.primitives, &traced, live)
        };
        let (routes, wanted) = path::route(job, &state, handles);
        for &kind in kinds {
            let (mask, queue) = (routes.eq(kind as u32) & wanted & live & !missed, &mut hits[kind as usize]);
            if !mask.any() {
                continue;
            }
            queue.materials.pack(queue.rays.len, handles, mask);
            queue.states.pack(queue.rays.len, state, mask, needs);
            queue.rays.push_traced(&traced, mask);
            if queue.rays.is_full() {
                shade(simd, output, kind, queue);
            }
        }
    }
    escape(simd, output, misses);
    for &kind in kinds {
        shade(simd, output, kind, &mut hits[kind as usize]);
    }
}

#[inline(never)]
#[simd]
fn shade<S: Simd>(simd: S, output: &mut Output, kind: Kind, queue: &mut Paths<SORTED>) {
    let (job, mut surface) = (&output.context.job, Surface::blank(simd));
    for at in blocks(queue.rays.len) {
        let hits = (&queue.rays.traced(simd, at), queue.materials.load(simd, at), queue.rays.live(simd, at));
        path::shade((job, kind), output, hits, queue.states.load(simd, at, output.needs), &mut surface);
    }
    queue.rays.len = 0;
}

#[inline(never)]
#[simd]
fn escape<S: Simd>(simd: S, output: &mut Output, misses: &mut Misses) {
    for at in blocks(misses.len) {
        let (state, live) = (misses.states.load(simd, at, output.needs.for_sky()), first_lanes(simd, misses.len - at));
        path::escape(&output.context.job, output, &state, misses.directions.load(simd, at), live);
    }
    misses.len = 0;
}
