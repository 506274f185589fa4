//! Follows rays through the surfaces that a step sends them through, a layer of all rays at a time.

use bytemuck::Zeroable;
use tsuya_bvh::{Query, Rays, Scratch, WAVE};
use tsuya_compile::primitive::id;
use tsuya_kernel::integrator::crossing::{Crossing, Onward};
use tsuya_kernel::transparency::MAX_LAYERS;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use crate::camera;
use crate::context::Context;

/// A thread's working memory for that.
#[derive(Zeroable)]
pub struct Layers {
    pub scratch: Scratch,
    rays: Rays,
    /// For each block, the lanes that have gone on.
    going: [u16; WAVE / LANES],
}

impl Layers {
    /// Shows `visit` each block of the traced `rays`, and where it starts. Those that it sends on
    /// are traced and shown again, and keep their places in the queue.
    #[inline(always)]
    pub fn follow<S: Simd>(
        &mut self,
        simd: S,
        context: &Context,
        (rays, from_camera): (&mut Rays, bool),
        mut visit: impl FnMut(usize, &Crossing<S>) -> Option<Onward<S>>,
    ) {
        for layer in 0..=MAX_LAYERS {
            self.rays.len = 0;
            for at in blocks(rays.len) {
                let going = std::mem::take(&mut self.going[at / LANES]);
                let mask = if layer == 0 { rays.live(simd, at) } else { Mask::from_bitmask(simd, going.into()) };
                if !mask.any() {
                    continue;
                }
                let crossing = Crossing { traced: rays.traced(simd, at), mask, layer: uint(simd, layer) };
                if let Some(onward) = visit(at, &crossing) {
                    let mask = mask & onward.mask & (layer < MAX_LAYERS);
                    rays.origin.store_where(at, onward.ray.origin, mask);
                    rays.direction.store_where(at, onward.ray.direction, mask);
                    self.rays.push(&onward.ray, onward.reach, mask);
                    self.going[at / LANES] = mask.to_bitmask() as u16;
                }
            }
            if self.rays.len == 0 {
                return;
            }
            context.trace(simd, &mut self.rays, Query::Nearest, &mut self.scratch);
            if from_camera && context.job.view.far.is_some() {
                camera::clip(simd, &context.job.view, &mut self.rays);
            }
            self.bring_back(simd, rays, if from_camera { context.job.world.floor() } else { id::NONE });
        }
    }

    /// A hit on `unseen` counts as a miss.
    #[inline(never)]
    #[simd]
    fn bring_back<S: Simd>(&self, simd: S, rays: &mut Rays, unseen: u32) {
        let mut from = 0;
        for at in blocks(rays.len) {
            let mask = Mask::from_bitmask(simd, self.going[at / LANES].into());
            rays.distance.store_where(
                at,
                Float::from_bits(self.rays.distance.load(simd, from).to_bits().expand(mask)),
                mask,
            );
            let ids = self.rays.id.load(simd, from).expand(mask);
            rays.id.store_where(at, (ids & !id::INSIDE).eq(unseen).select(uint(simd, id::NONE), ids), mask);
            rays.instance.store_where(at, self.rays.instance.load(simd, from).expand(mask), mask);
            from += count(mask);
        }
    }
}
