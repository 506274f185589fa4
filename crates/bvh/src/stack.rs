//! The children of a BVH that a ray or beam has yet to visit.

use bytemuck::Zeroable;

use tsuya_lanes::simd::*;
use tsuya_lanes::*;

const CAPACITY: usize = 64;

/// Unsorted: pushing is two packed stores, and popping picks the nearest of the top sixteen. Neither branches.
#[derive(Zeroable)]
pub struct Stack {
    /// The bits of the entry distances, which sort as the distances do because none is negative.
    distances: Column<u32, CAPACITY>,
    children: Column<u32, CAPACITY>,
}

impl Stack {
    /// Whether the children of one more node fit on a stack of this `size`.
    #[inline(always)]
    pub fn has_room(size: usize) -> bool {
        size <= CAPACITY - LANES
    }

    /// Returns the new size.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, size: usize, distances: Float<S>, children: Uint<S>, mask: Mask<S>) -> usize {
        self.distances.pack(size, distances.to_bits(), mask);
        self.children.pack(size, children, mask);
        size + count(mask)
    }

    /// From a stack that is not empty: a near child, whether it starts within `reach`, and the new size.
    /// If it doesn't, nor do the other top entries, and they are dropped with it.
    #[inline(always)]
    pub fn pop<S: Simd>(&mut self, simd: S, size: usize, reach: f32) -> (u32, bool, usize) {
        const LANE_BITS: u32 = LANES as u32 - 1;
        let base = size.saturating_sub(LANES);
        // With the lane's number in place of its lowest bits, one minimum finds both the distance and where it is.
        let keys = (self.distances.load(simd, base) & !LANE_BITS) | lane_numbers(simd);
        let key = first_lanes(simd, size).select(keys, uint(simd, i32::MAX as u32)).reduce_min_signed();
        let place = base + (key & LANE_BITS) as usize;
        let (child, within) = (self.children.get(place), key & !LANE_BITS <= reach.to_bits());
        self.distances.set(place, self.distances.get(size - 1));
        self.children.set(place, self.children.get(size - 1));
        (child, within, std::hint::select_unpredictable(within, size - 1, base))
    }
}
