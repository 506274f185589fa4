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
    /// It is a state's first word.
    pub fn slot(&self, index: usize) -> u32 {
        self.0[0].get(index)
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize, needs: Needs) -> PathState<S> {
        let mut state = PathState::zero(simd);
        self.read(simd, at, needs, &mut state);
        state
    }

    /// Into a `state` whose other words are zero.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, at: usize, needs: Needs, state: &mut PathState<S>) {
        state.for_needed(
            needs,
            #[inline(always)]
            |number, word| *word = self.0[number].load(simd, at),
        );
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, at: usize, mut state: PathState<S>, needs: Needs) {
        state.for_needed(
            needs,
            #[inline(always)]
            |number, word| self.0[number].store(at, *word),
        );
    }

    /// Packs a block of `from`, a word at a time, which keeps no more than that in registers.
    #[inline(always)]
    pub fn copy<S: Simd, const M: usize>(
        &mut self,
        to: usize,
        (from, at): (&States<M>, usize),
        mask: Mask<S>,
        needs: Needs,
    ) {
        PathState::zero(mask.lanes()).for_needed(
            needs,
            #[inline(always)]
            |number, _| self.0[number].pack(to, from.0[number].load(mask.lanes(), at), mask),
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

impl<const N: usize> Paths<N> {
    /// Appends the paths of `mask` in the block of `from` at `at`, with their hits. Their times are kept if the scene
    /// `moves`.
    #[inline(always)]
    pub fn push_hits<S: Simd, const M: usize>(
        &mut self,
        (from, at): (&Paths<M>, usize),
        handles: Uint<S>,
        mask: Mask<S>,
        (needs, moves): (Needs, bool),
    ) {
        let simd = mask.lanes();
        self.materials.pack(self.rays.len, handles, mask);
        self.states.copy(self.rays.len, (&from.states, at), mask, needs);
        if moves {
            self.rays.left_instance.pack(self.rays.len, from.rays.left_instance.load(simd, at), mask);
        }
        self.rays.push_traced((&from.rays, at), mask);
    }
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
