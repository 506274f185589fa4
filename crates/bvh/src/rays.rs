//! Queues of rays.

use bytemuck::Zeroable;
use tsuya_compile::primitive::id;

use tsuya_kernel::ray::{Hit, Ray, Traced};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// The most rays that are traced at once.
pub const WAVE: usize = 4096;

/// A queue of rays with their hits.
#[derive(Zeroable)]
pub struct Rays<const N: usize = WAVE> {
    pub origin: Column3<N>,
    pub direction: Column3<N>,
    pub left: Column<u32, N>,
    pub left_instance: Column<u32, N>,
    pub distance: Column<f32, N>,
    pub id: Column<u32, N>,
    pub instance: Column<u32, N>,
    pub len: usize,
}

impl<const N: usize> Rays<N> {
    /// The lanes of the block at `at` that hold a ray.
    #[inline(always)]
    pub fn live<S: Simd>(&self, simd: S, at: usize) -> Mask<S> {
        first_lanes(simd, self.len - at)
    }

    #[inline(always)]
    pub fn ray<S: Simd>(&self, simd: S, at: usize) -> Ray<S> {
        Ray {
            origin: self.origin.load(simd, at),
            direction: self.direction.load(simd, at),
            left: self.left.load(simd, at),
            left_instance: self.left_instance.load(simd, at),
        }
    }

    /// One ray in every lane, for tests against primitives.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, index: usize) -> Ray<S> {
        let (origin, direction) = (self.origin.splat(simd, index), self.direction.splat(simd, index));
        Ray { origin, direction, left: uint(simd, self.left.get(index)), left_instance: uint(simd, 0) }
    }

    #[inline(always)]
    pub fn traced<S: Simd>(&self, simd: S, at: usize) -> Traced<S> {
        Traced { ray: self.ray(simd, at), hit: self.hit(simd, at), instance: self.instance.load(simd, at) }
    }

    /// As `traced`, in place. Where its address is taken, a new one would be copied by a call, which stalls.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, at: usize, Traced { ray, hit, instance }: &mut Traced<S>) {
        (ray.origin, ray.direction) = (self.origin.load(simd, at), self.direction.load(simd, at));
        (ray.left, ray.left_instance) = (self.left.load(simd, at), self.left_instance.load(simd, at));
        (*hit, *instance) = (self.hit(simd, at), self.instance.load(simd, at));
    }

    /// Stores rays that are yet to be traced.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: usize, ray: &Ray<S>, reach: Float<S>) {
        self.origin.store(at, ray.origin);
        self.direction.store(at, ray.direction);
        self.left.store(at, ray.left);
        self.left_instance.store(at, ray.left_instance);
        self.set_hit(at, Hit { distance: reach, id: uint(reach.lanes(), id::NONE) });
    }

    #[inline(always)]
    pub fn hit<S: Simd>(&self, simd: S, at: usize) -> Hit<S> {
        Hit { distance: self.distance.load(simd, at), id: self.id.load(simd, at) }
    }

    #[inline(always)]
    pub fn set_hit<S: Simd>(&mut self, at: usize, hit: Hit<S>) {
        self.distance.store(at, hit.distance);
        self.id.store(at, hit.id);
    }

    /// As [`Hit::keep_nearer`] does, for one ray. Distances that are not negative sort as their bits do.
    #[inline(always)]
    pub fn keep_nearer(&mut self, index: usize, distance_bits: u32, id: u32) {
        let rank = |distance: u32, id: u32| u64::from(distance) << 32 | u64::from(id);
        let best = rank(distance_bits, id).min(rank(self.distance.get(index).to_bits(), self.id.get(index)));
        self.distance.set(index, f32::from_bits((best >> 32) as u32));
        self.id.set(index, best as u32);
    }

    /// Appends rays that are yet to be traced.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, ray: &Ray<S>, reach: Float<S>, mask: Mask<S>) {
        let at = self.len;
        self.origin.pack(at, ray.origin, mask);
        self.direction.pack(at, ray.direction, mask);
        self.left.pack(at, ray.left, mask);
        self.left_instance.pack(at, ray.left_instance, mask);
        self.distance.pack(at, reach, mask);
        self.id.store(at, uint(reach.lanes(), id::NONE));
        self.len = at + count(mask);
    }

    /// Appends rays of a block with their hits, for which it no longer matters what they left.
    #[inline(always)]
    pub fn push_traced<S: Simd, const M: usize>(&mut self, (from, first): (&Rays<M>, usize), mask: Mask<S>) {
        let (simd, at) = (mask.lanes(), self.len);
        self.origin.pack(at, from.origin.load(simd, first), mask);
        self.direction.pack(at, from.direction.load(simd, first), mask);
        self.distance.pack(at, from.distance.load(simd, first), mask);
        self.id.pack(at, from.id.load(simd, first), mask);
        self.instance.pack(at, from.instance.load(simd, first), mask);
        self.len = at + count(mask);
    }

    /// Whether another block might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len > N - LANES
    }
}
