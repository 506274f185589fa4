//! Splitting: a path that is worth more work goes on as several branches. Their numbers are in the upper bits of their slots.

use tsuya_lanes::*;

use super::PathState;

/// A sample has at most 2 to this power.
pub const MAX_DOUBLINGS: u32 = 3;
/// A device that splits has at most 2 to this power slots.
pub const SHIFT: u32 = 12;
/// The bits that tell a sample's branches apart.
pub const NUMBER: u32 = ((1 << MAX_DOUBLINGS) - 1) << SHIFT;
/// Above those, how many of them are in use.
const USED_SHIFT: u32 = SHIFT + MAX_DOUBLINGS;
/// Set on a branch while it is at the hit where it began, whose emission is counted already.
const NEW: u32 = 1 << 31;

#[inline(always)]
pub(super) fn is_new<L: Lanes>(slots: Uint<L>) -> Mask<L> {
    has(slots, NEW)
}

/// How often a path doubles to make about as many branches as are `wanted`, and 2 to that power.
#[inline(always)]
pub(super) fn doublings<L: Lanes>(slots: Uint<L>, wanted: Float<L>) -> Uint<L> {
    let room = uint(slots.lanes(), MAX_DOUBLINGS) - (slots >> USED_SHIFT).min(MAX_DOUBLINGS);
    ((wanted.max(1.0).to_bits() >> 23) - 127).min(room)
}

/// Of each branch after so many `doublings`.
#[inline(always)]
pub(super) fn share<L: Lanes>(doublings: Uint<L>) -> Float<L> {
    Float::from_bits((uint(doublings.lanes(), 127) - doublings) << 23)
}

/// The slots with which a path leaves a hit where it has had these `doublings`.
#[inline(always)]
pub(super) fn onward<L: Lanes>(slots: Uint<L>, doublings: Uint<L>) -> Uint<L> {
    (slots & !NEW) + (doublings << USED_SHIFT)
}

impl<L: Lanes> PathState<L> {
    /// The branch with this `number`, from 1, which is to be shaded at the same hit; and the paths that have one.
    #[inline(always)]
    pub fn branch(&self, doublings: Uint<L>, level: Float<L>, number: u32) -> (Self, Mask<L>) {
        let (share, used) = (share(doublings), (self.slots >> USED_SHIFT) + (127 + SHIFT));
        let slots = onward(self.slots, doublings) + to_uint(Float::from_bits(used << 23) * number as f32);
        let branch = Self {
            slots: slots | NEW,
            status: self.guided_status(),
            throughput: self.throughput * share,
            level,
            ..*self
        };
        (branch, (share * number as f32).lt(1.0))
    }
}
