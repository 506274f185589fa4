//! The further branches of paths that have split. They wait at their hits until the wave has room for them.

use tsuya_compile::material::Kind;
use tsuya_kernel::integrator::path::{Needs, PathState, branch};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use crate::queue::{Paths, SORTED};

pub type Queue = Box<Paths<SORTED>>;

#[derive(Default)]
pub struct Branches {
    /// For the block that is being shaded: how often each path has doubled, and its pixel's level.
    pub split: Option<([u32; LANES], [f32; LANES])>,
    waiting: [Vec<Queue>; Kind::COUNT],
    pub spare: Vec<Queue>,
    /// Of all that the wave has had, with their numbers.
    pub slots: Vec<u32>,
}

impl Branches {
    /// Makes those of the block that was just shaded.
    #[inline(never)]
    #[simd]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        (kind, needs): (Kind, Needs),
        (from, at): (&Paths<SORTED>, usize),
        state: &PathState<S>,
    ) {
        let Some((doublings, level)) = self.split.take() else { return };
        let (doublings, level, queues) =
            (Uint::load(simd, &doublings), Float::load(simd, &level), &mut self.waiting[kind as usize]);
        for number in 1.. {
            let (branch, mask) = state.branch(doublings, level, number);
            if !mask.any() {
                return;
            }
            if queues.last().is_none_or(|queue| queue.rays.is_full()) {
                queues.push(self.spare.pop().unwrap_or_else(bytemuck::zeroed_box));
            }
            let queue = queues.last_mut().expect("one has room");
            let first = queue.rays.len;
            queue.push_hits((from, at), from.materials.load(simd, at), mask, (needs, true));
            queue.states.pack(first, branch, mask, needs);
            let slots = *(branch.slots & (branch::NUMBER | ((1 << branch::SHIFT) - 1)));
            self.slots.extend(set_lanes(mask).map(|lane| slots[lane]));
        }
    }

    /// Some that wait, unless none do.
    pub fn take(&mut self) -> Option<(Kind, Queue)> {
        Kind::ALL.into_iter().zip(&mut self.waiting).find_map(|(kind, queues)| Some((kind, queues.pop()?)))
    }
}
