//! The queues that hold paths between stages.

use bytemuck::Zeroable;
use tsuya_bvh::{Rays, WAVE};
use tsuya_compile::material::Kind;
use tsuya_kernel::integrator::path::{Needs, PathState, STATE_WORDS};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// Sorted queues are drained when they hold this many, while they are still in the nearest cache.
pub const SORTED: usize = 256;

/// A column for each word of a [`PathState`].
#[derive(Zeroable)]
pub struct States<const N: usize>([Column<u32, N>; STATE_WORDS]);

impl<const N: usize> States<N> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize, needs: Needs) -> PathState<S> {
        let mut state = PathState::zero(simd);
        state.for_needed(
            needs,
            #[inline(always)]
            |number, word| *word = self.0[number].load(simd, at),
        );
        state
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, at: usize, mut state: PathState<S>, needs: Needs) {
        state.for_needed(
            needs,
            #[inline(always)]
            |number, word| self.0[number].store(at, *word),
        );
    }

    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, at: usize, mut state: PathState<S>, mask: Mask<S>, needs: Needs) {
        state.for_needed(
            needs,
            #[inline(always)]
            |number, word| self.0[number].pack(at, *word, mask),
        );
    }
}

#[derive(Zeroable)]
pub struct Paths<const N: usize = WAVE> {
    pub rays: Rays<N>,
    pub states: States<N>,
    /// The handles of the materials that the rays hit, once mixes are settled.
    pub materials: Column<u32, N>,
}

/// Paths that have left the scene.
#[derive(Zeroable)]
pub struct Misses {
    pub directions: Column3<SORTED>,
    pub states: States<SORTED>,
    pub len: usize,
}

#[derive(Zeroable)]
pub struct Sorted {
    /// By the kind of material that they hit.
    pub hits: [Paths<SORTED>; Kind::COUNT],
    pub misses: Misses,
}
