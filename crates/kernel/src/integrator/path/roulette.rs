//! Russian roulette.

use tsuya_lanes::*;

use super::scatter::Vertex;
use super::{PathState, branch};
use crate::bsdf::Bsdf;
use crate::sampler::{Dimension, Sampler};

/// Paths that carry less than this play roulette.
const ROULETTE_THROUGHPUT: f32 = 0.25;
/// The same at a matte surface, past which light is more even.
const MATTE_ROULETTE_THROUGHPUT: f32 = 0.6;

impl<'b, L: Lanes, B: Bsdf<'b, L>> Vertex<'_, L, B> {
    /// By the path's expected share of its pixel where that is known, and elsewhere by its throughput.
    #[inline(always)]
    pub(super) fn play_roulette(&self, onward: &mut PathState<L>, contrast: Float<L>) {
        let Self { job, state, sampler, receiver, .. } = *self;
        let mut plays = self.point.inputs.mask & state.plays_roulette();
        if job.guiding.is_none() {
            let scale = if B::GLOSSY { 1.0 } else { ROULETTE_THROUGHPUT / MATTE_ROULETTE_THROUGHPUT };
            onward.throughput = roulette(onward.throughput, contrast * scale, sampler, plays);
            return;
        }
        // A guided path is dim because it is bound for much light.
        let mut survival = survival(onward.throughput, contrast * 16.0);
        if let Some(advice) = self.advice {
            (survival, onward.level) = receiver.mask.select((advice.survival, advice.level), (survival, state.level));
            (onward.slots, plays) = (branch::onward(state.slots, advice.doublings), plays | receiver.mask);
        }
        onward.throughput = play(onward.throughput, survival, sampler, plays);
    }
}

/// Ends dim paths at random where they play, and brightens the rest by as much, which leaves the mean as it was. A path
/// within a body gets back its `contrast` as it leaves.
#[inline(always)]
pub(super) fn roulette<L: Lanes>(
    throughput: Vector<L>,
    contrast: Float<L>,
    sampler: &Sampler<L>,
    plays: Mask<L>,
) -> Vector<L> {
    if plays.any() { play(throughput, survival(throughput, contrast), sampler, plays) } else { throughput }
}

#[inline(always)]
fn survival<L: Lanes>(throughput: Vector<L>, contrast: Float<L>) -> Float<L> {
    (throughput.max_element() * (contrast * (1.0 / ROULETTE_THROUGHPUT))).min(1.0)
}

#[inline(always)]
fn play<L: Lanes>(throughput: Vector<L>, survival: Float<L>, sampler: &Sampler<L>, mask: Mask<L>) -> Vector<L> {
    mask.select((throughput / survival).only(!sampler.single(Dimension::Roulette).ge(survival)), throughput)
}
