//! The shadow stage: light that counts only if nothing is in its way.

use bytemuck::Zeroable;

use crate::lanes::*;
use crate::ray::{Ray, Rays};
use crate::trace::{Query, Stream, Tracer};
use crate::wave::{Sums, WAVE};

/// A wave's sums, and the light that is waiting to join them.
#[derive(Zeroable)]
pub struct Gathered {
    pub sums: Sums,
    pub stream: Stream,
    rays: Rays,
    light: Column3<WAVE>,
    slots: Column<u32, WAVE>,
}

impl Gathered {
    /// Adds `light` to `slots` if `ray` is clear as far as `reach`. It has been added once `flush` returns.
    #[inline(always)]
    pub fn add_if_clear<S: Simd>(
        &mut self,
        tracer: &Tracer,
        (ray, reach): (&Ray<S>, Float<S>),
        slots: Uint<S>,
        light: Vector<S>,
        mask: Mask<S>,
    ) {
        let mask = mask & light.is_nonzero();
        self.light.pack(self.rays.len, light, mask);
        self.slots.pack(self.rays.len, slots, mask);
        self.rays.push(ray, reach, mask);
        if self.rays.is_full() {
            self.flush(reach.token(), tracer);
        }
    }

    #[inline(never)]
    #[simd]
    pub fn flush<S: Simd>(&mut self, simd: S, tracer: &Tracer) {
        tracer.trace(simd, &mut self.rays, Query::Any, &mut self.stream);
        for at in blocks(self.rays.len) {
            let clear = self.rays.live(simd, at) & !self.rays.hit(simd, at).found();
            if clear.any_true() {
                self.sums.add(self.slots.load(simd, at), self.light.load(simd, at), clear);
            }
        }
        self.rays.len = 0;
    }
}
