//! The path tracer's stages, a segment of all paths at a time: trace, cross, sort by material, shade, test shadows.

use glam::Vec3;
use tsuya_bvh::{Query, WAVE};
use tsuya_compile::material::{Detail, Kind};
use tsuya_kernel::integrator::backdrop;
use tsuya_kernel::integrator::path::{self, PathState};
use tsuya_kernel::surface::{self, Surface};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::Sight;
use crate::layers::Layers;
use crate::output::Output;
use crate::queue::{Misses, Paths, SORTED, Sorted};
use crate::splats;

/// `paths` takes turns with the output's survivors.
#[simd]
pub fn render<'a, S: Simd>(
    simd: S,
    output: &mut Output<'a>,
    paths: &'a mut Paths,
    sorted: &mut Sorted,
    sight: &mut Sight,
) {
    let (context, job) = (output.context, &output.context.job);
    sight.look(simd, context, (&job.view, path::placement(job)), output.wave, &mut paths.rays);
    if let Some(observer) = &context.observer {
        observer.start(simd, output.wave, &paths.rays, &sight.slots);
    }
    for at in blocks(paths.rays.len) {
        paths.states.store(at, PathState::at_camera(context.tables(), sight.slots.load(simd, at)), output.needs);
    }
    if let Some(outside) = job.outside {
        let view = &job.view;
        let spreads = view.orthographic || view.near > 0.0 || view.lens_radius > 0.0 || view.motion.is_some();
        locate(simd, output, (outside, Detail::ENCLOSES), (paths, spreads), &mut sight.layers);
    }
    follow(simd, output, paths, sorted, &mut sight.layers);
}

/// Takes `paths`, whose first rays are traced, to their ends.
#[inline(never)]
#[simd]
pub fn follow<'a, S: Simd>(
    simd: S,
    output: &mut Output<'a>,
    mut paths: &'a mut Paths,
    sorted: &mut Sorted,
    layers: &mut Layers,
) {
    let (context, kinds) = (output.context, path::kinds(output.context.tables()));
    let mut from_camera = !context.job.purpose.is_photons();
    loop {
        output.survivors.rays.len = 0;
        if path::crosses(context.tables()) || context.tables().splats.is_some() {
            cross(simd, output, (paths, from_camera), layers);
        }
        sort_and_shade(simd, output, (paths, from_camera), &kinds, sorted);
        while output.survivors.rays.len + SORTED <= WAVE
            && let Some((kind, mut queue)) = output.branches.take()
        {
            shade(simd, output, kind, &mut queue);
            output.branches.spare.push(queue);
        }
        output.gathered.flush(simd, context);
        std::mem::swap(&mut paths, &mut output.survivors);
        from_camera = false;
        context.trace(simd, &mut paths.rays, Query::Nearest, &mut layers.scratch);
        if let Some(log) = &mut output.log {
            log.end_segment(paths, &output.gathered.sums);
        }
        if paths.rays.len == 0 {
            return output.gathered.sums.join_branches(&mut output.branches.slots);
        }
    }
}

/// Gives paths the bodies that they start in, by a walk from `outside` that minds the surfaces with these `switches`. The
/// output's survivors are room to work in.
#[inline(never)]
#[simd]
pub fn locate<S: Simd>(
    simd: S,
    output: &mut Output,
    (outside, switches): (Vec3, u32),
    (paths, spreads): (&mut Paths, bool),
    layers: &mut Layers,
) {
    let (context, needs, Paths { rays, materials: reaches, .. }) =
        (output.context, output.needs, &mut *output.survivors);
    let (tables, states) = (context.tables(), &mut paths.states);
    // From one point in a still scene, one block serves for all.
    rays.len = if spreads || tables.primitives.instances.any_moves() { paths.rays.len } else { LANES };
    for at in blocks(rays.len) {
        let (ray, reach) = path::approach(tables, outside, &paths.rays.ray(simd, at));
        rays.set(at, &ray, reach);
        reaches.store(at, reach.to_bits());
    }
    context.trace(simd, rays, Query::Nearest, &mut layers.scratch);
    layers.follow(
        simd,
        context,
        (rays, false),
        #[inline(always)]
        |at, crossing| {
            let state = states.load(simd, at, needs);
            let mut carried = (state.bodies, Float::from_bits(reaches.load(simd, at)));
            let onward = path::locate((tables, switches), crossing, &mut carried)?;
            states.store(at, PathState { bodies: carried.0, ..state }, needs);
            reaches.store(at, carried.1.to_bits());
            Some(onward)
        },
    );
    let bodies = states.load(simd, 0, needs).bodies;
    for at in blocks(paths.rays.len).skip(rays.len / LANES) {
        states.store(at, PathState { bodies, ..states.load(simd, at, needs) }, needs);
    }
}

/// Takes paths on to the hits where they stay, and settles their materials.
#[inline(never)]
#[simd]
fn cross<S: Simd>(simd: S, output: &mut Output, (paths, from_camera): (&mut Paths, bool), layers: &mut Layers) {
    let (Paths { rays, states, materials }, context, needs) = (paths, output.context, output.needs);
    let has_splats = context.tables().splats.is_some();
    let mut sorted =
        (from_camera && output.wave.spread.is_none()).then(|| splats::Sorted::new(simd, &context.job, rays)).flatten();
    layers.follow(
        simd,
        context,
        (rays, from_camera),
        #[inline(always)]
        |at, crossing| {
            if has_splats {
                let mut state = states.load(simd, at, needs);
                splats::pass(simd, output, &mut sorted, crossing, (state.slots, &mut state.throughput));
                states.store(at, state, needs);
            }
            let mut carried = (states.load(simd, at, needs), materials.load(simd, at));
            let onward = path::cross(&context.job, output, crossing, &mut carried);
            materials.store(at, carried.1);
            if onward.is_some() || context.tables().materials.bodies.has_media() {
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
        let traced = paths.rays.traced(simd, at);
        let live = paths.rays.live(simd, at);
        let handles = if path::crosses(tables) {
            paths.materials.load(simd, at)
        } else {
            surface::materials(&tables.primitives, &traced, live)
        };
        let missed = live & path::has_left(tables, &traced.hit, handles);
        if missed.any() && from_camera {
            show_backdrop(simd, output, (paths, at), missed);
        } else if missed.any() && !job.purpose.is_photons() {
            misses.directions.pack(misses.len, paths.rays.direction.load(simd, at), missed);
            misses.states.copy(misses.len, (&paths.states, at), missed, needs.for_sky());
            misses.len += count(missed);
            if misses.len > SORTED - LANES {
                escape(simd, output, misses);
            }
        }

        let (routes, wanted) = path::route(job, &paths.states.load(simd, at, needs), handles);
        for &kind in kinds {
            let (mask, queue) = (routes.eq(kind as u32) & wanted & live & !missed, &mut hits[kind as usize]);
            if !mask.any() {
                continue;
            }
            queue.push_hits((paths, at), handles, mask, (needs, tables.primitives.instances.any_moves()));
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
    let (mut traced, mut state) = (queue.rays.traced(simd, 0), PathState::zero(simd));
    for at in blocks(queue.rays.len) {
        queue.rays.read(simd, at, &mut traced);
        queue.states.read(simd, at, output.needs, &mut state);
        let hits = (&traced, queue.materials.load(simd, at), queue.rays.live(simd, at));
        path::shade((job, kind), output, hits, &state, &mut surface);
        if output.branches.split.is_some() {
            output.branches.add(simd, (kind, output.needs), (queue, at), &state);
        }
    }
    queue.rays.len = 0;
}

#[inline(never)]
#[simd]
fn show_backdrop<S: Simd>(simd: S, output: &mut Output, (paths, at): (&Paths, usize), mask: Mask<S>) {
    let PathState { slots, throughput, travelled, .. } = paths.states.load(simd, at, output.needs);
    backdrop::show(
        simd,
        &output.context.job,
        output,
        (slots, throughput),
        (&paths.rays.ray(simd, at), travelled),
        mask,
    );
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
