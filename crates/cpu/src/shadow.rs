//! The shadow stage: light that counts only as far as nothing is in its way.

use bytemuck::Zeroable;
use tsuya_bvh::{Query, Rays, WAVE};
use tsuya_kernel::body::Stack;
use tsuya_kernel::integrator::ShadowRay;
use tsuya_kernel::integrator::crossing::{self, Shadow};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::Body;

use crate::context::Context;
use crate::layers::Layers;
use crate::wave::Sums;

/// A wave's sums, and the light that is waiting to join them.
#[derive(Zeroable)]
pub struct Gathered {
    pub sums: Sums,
    layers: Layers,
    rays: Rays,
    reaches: Column<f32, WAVE>,
    light: Column3<WAVE>,
    bodies: [Column<u32, WAVE>; Body::MAX_NESTING],
    rows: Column<u32, WAVE>,
}

impl Gathered {
    pub fn waiting(&self) -> usize {
        self.rays.len
    }

    /// Queues the lanes that have any light, for these `rows` of the sums. It has been added once `flush` returns.
    #[inline(always)]
    pub fn add_if_visible<S: Simd>(&mut self, context: &Context, rows: Uint<S>, shadow: &ShadowRay<S>, mask: Mask<S>) {
        let mask = mask & shadow.light.is_nonzero();
        self.light.pack(self.rays.len, shadow.light, mask);
        for place in 0..crossing::shadow_nesting(context.tables()) {
            let entries = if let Some(bodies) = shadow.bodies { bodies.entries[place] } else { uint(mask.lanes(), 0) };
            self.bodies[place].pack(self.rays.len, entries, mask);
        }
        self.rows.pack(self.rays.len, rows, mask);
        self.rays.push(&shadow.ray, shadow.reach, mask);
        if self.rays.is_full() {
            self.flush(mask.lanes(), context);
        }
    }

    #[inline(never)]
    #[simd]
    pub fn flush<S: Simd>(&mut self, simd: S, context: &Context) {
        if let Some(table) = &context.tables().splats {
            crate::splats::shade(simd, table, &self.rays, &mut self.light);
        }
        if crossing::attenuates(context.tables()) {
            self.attenuate(simd, context);
        } else {
            // An observer wants to know what is in the way.
            let query = if context.observer.is_some() { Query::Nearest } else { Query::Any };
            context.trace(simd, &mut self.rays, query, &mut self.layers.scratch);
        }
        if let Some(observer) = &context.observer {
            observer.settle(&context.tables().primitives, &self.rays, &self.light);
        }
        for at in blocks(self.rays.len) {
            let clear = self.rays.live(simd, at) & !self.rays.hit(simd, at).found();
            if clear.any() {
                self.sums.add(self.rows.load(simd, at), (self.light.load(simd, at), float(simd, 0.0)), clear);
            }
        }
        self.rays.len = 0;
    }

    /// Leaves a hit on the rays that are blocked.
    #[inline(never)]
    #[simd]
    fn attenuate<S: Simd>(&mut self, simd: S, context: &Context) {
        let Self { layers, rays, reaches, light, bodies, .. } = self;
        let bodies = &mut bodies[..context.tables().materials.bodies.nesting];
        for at in blocks(rays.len) {
            reaches.store(at, rays.distance.load(simd, at));
        }
        context.trace(simd, rays, Query::Nearest, &mut layers.scratch);
        layers.follow(
            simd,
            context,
            (rays, false),
            #[inline(always)]
            |at, crossing| {
                let stack = Stack::of(uint(simd, 0));
                let mut shadow = Shadow { light: light.load(simd, at), reach: reaches.load(simd, at), bodies: stack };
                for (entries, column) in shadow.bodies.entries.iter_mut().zip(&*bodies) {
                    *entries = column.load(simd, at);
                }
                let onward = crossing::attenuate(&context.job.world, crossing, &mut shadow);
                light.store(at, shadow.light);
                if onward.is_some() {
                    reaches.store(at, shadow.reach);
                    for (entries, column) in shadow.bodies.entries.into_iter().zip(&mut *bodies) {
                        column.store(at, entries);
                    }
                }
                onward
            },
        );
    }
}
