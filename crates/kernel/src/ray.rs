//! Rays and their hits.

use tsuya_compile::primitive::id;

use tsuya_lanes::*;

/// The distance of a ray that goes on for ever.
pub const FAR: f32 = f32::MAX;

#[derive(Clone, Copy, Pack)]
pub struct Ray<L: Lanes> {
    pub origin: Vector<L>,
    /// Of unit length.
    pub direction: Vector<L>,
    /// The id of the primitive that the ray starts on, with the side that it starts into; or [`id::NONE`].
    pub left: Uint<L>,
    /// The instance that that primitive belongs to, or 0. Above that are the bits of its [time](crate::motion).
    pub left_instance: Uint<L>,
}

impl<L: Lanes> Ray<L> {
    /// One that starts on no surface.
    #[inline(always)]
    pub fn free(origin: Vector<L>, direction: Vector<L>) -> Self {
        Self { origin, direction, left: uint(origin.lanes(), id::NONE), left_instance: uint(origin.lanes(), 0) }
    }
}

/// A ray with what it hit.
#[derive(Clone, Copy, Pack)]
pub struct Traced<L: Lanes> {
    pub ray: Ray<L>,
    pub hit: Hit<L>,
    /// 0 where the primitive stands in the world.
    pub instance: Uint<L>,
}

/// The nearest hit so far, or how far the ray reaches and [`id::NONE`].
#[derive(Clone, Copy, Pack)]
pub struct Hit<L: Lanes> {
    pub distance: Float<L>,
    pub id: Uint<L>,
}

impl<L: Lanes> Hit<L> {
    #[inline(always)]
    pub fn found(&self) -> Mask<L> {
        self.id.ne(id::NONE)
    }

    /// Takes the other hit where it is real and nearer. Ties go to the lower id, so the order of tests never matters.
    #[inline(always)]
    pub fn keep_nearer(&mut self, (other, real): (Self, Mask<L>)) {
        let tied = other.distance.eq(self.distance) & other.id.lt(self.id);
        let nearer = real & (other.distance.lt(self.distance) | tied);
        *self = Self { distance: nearer.select(other.distance, self.distance), id: nearer.select(other.id, self.id) };
    }
}
