//! Rays in lanes and in queues.

use bytemuck::Zeroable;
use tsuya_compile::primitive::id;

use crate::lanes::*;
use crate::wave::WAVE;

/// The distance of a ray that goes on for ever.
pub const FAR: f32 = f32::MAX;

#[derive(Clone, Copy)]
pub struct Ray<S: Simd> {
    pub origin: Vector<S>,
    /// Of unit length.
    pub direction: Vector<S>,
    /// The id of the primitive that the ray starts on, with the side that it starts into; or [`id::NONE`].
    pub left: Uint<S>,
    /// The instance that that primitive belongs to, or 0.
    pub left_instance: Uint<S>,
}

impl<S: Simd> Ray<S> {
    /// One that starts on no surface.
    #[inline(always)]
    pub fn free(origin: Vector<S>, direction: Vector<S>) -> Self {
        Self { origin, direction, left: uint(origin.simd(), id::NONE), left_instance: uint(origin.simd(), 0) }
    }
}

/// A ray with what it hit.
#[derive(Clone, Copy)]
pub struct Traced<S: Simd> {
    pub ray: Ray<S>,
    pub hit: Hit<S>,
    /// 0 where the primitive stands in the world.
    pub instance: Uint<S>,
}

/// The nearest hit so far, or how far the ray reaches and [`id::NONE`].
#[derive(Clone, Copy)]
pub struct Hit<S: Simd> {
    pub distance: Float<S>,
    pub id: Uint<S>,
}

impl<S: Simd> Hit<S> {
    #[inline(always)]
    pub fn found(&self) -> Mask<S> {
        self.id.simd_ne(id::NONE)
    }

    /// Takes the other hit where it is real and nearer. Ties go to the lower id, so the order of tests never matters.
    #[inline(always)]
    pub fn keep_nearer(&mut self, (other, real): (Self, Mask<S>)) {
        let tied = other.distance.simd_eq(self.distance) & other.id.simd_lt(self.id);
        let nearer = real & (other.distance.simd_lt(self.distance) | tied);
        *self = Self { distance: nearer.select(other.distance, self.distance), id: nearer.select(other.id, self.id) };
    }
}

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

    /// Stores rays that are yet to be traced.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: usize, ray: &Ray<S>, reach: Float<S>) {
        self.origin.store(at, ray.origin);
        self.direction.store(at, ray.direction);
        self.left.store(at, ray.left);
        self.left_instance.store(at, ray.left_instance);
        self.set_hit(at, Hit { distance: reach, id: uint(reach.token(), id::NONE) });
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
        self.id.store(at, uint(reach.token(), id::NONE));
        self.len = at + count(mask);
    }

    /// Appends rays with their hits, for which it no longer matters what they left.
    #[inline(always)]
    pub fn push_traced<S: Simd>(&mut self, Traced { ray, hit, instance }: &Traced<S>, mask: Mask<S>) {
        let at = self.len;
        self.origin.pack(at, ray.origin, mask);
        self.direction.pack(at, ray.direction, mask);
        self.distance.pack(at, hit.distance, mask);
        self.id.pack(at, hit.id, mask);
        self.instance.pack(at, *instance, mask);
        self.len = at + count(mask);
    }

    /// Whether another block might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len > N - LANES
    }
}
