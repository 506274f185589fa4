//! The light that a lobe loses under layers, which is called its *spill* here.
//!
//! Layers let less light past at lower directions. To be reciprocal, a lobe below them is dimmed as the lower of its two
//! directions is, which is too much where that is the light. With the cosines cut into bands, the excess is a sum over
//! them: how much less gets past at a band's foot than at its top, times how much of the lobe's light descends through
//! it. The first depends only on the layers, and the second is a table of the lobe.

use tsuya_compile::material::AlbedoTable;
use tsuya_lanes::math::saturate;
use tsuya_lanes::*;

use super::fold::weigh;

const BANDS: usize = AlbedoTable::BANDS as usize;
pub const EDGES: usize = BANDS + 1;

/// The bands are even in the root of the cosine. Hardly any light is lower than the first.
#[inline(always)]
pub fn edge_cosine<L: Lanes>(edge: Float<L>) -> Float<L> {
    let root = (edge + 1.0) / EDGES as f32;
    root * root
}

/// Adds `value` to each band, by the share of it that lies below the view and above the light.
#[inline(always)]
pub fn add_by_band<L: Lanes>(sums: &mut [Float<L>], view: Vector<L>, light: Vector<L>, value: Float<L>) {
    let (top, foot) = (view.z.abs().sqrt() * EDGES as f32, light.z.abs().sqrt() * EDGES as f32);
    for (band, sum) in sums[..BANDS].iter_mut().enumerate() {
        *sum += value * (saturate(top - (band + 1) as f32) - saturate(foot - (band + 1) as f32)).max(0.0);
    }
}

/// By band, how much less light gets past at its foot than at its top.
#[derive(Clone, Copy)]
pub struct Drops<L: Lanes>([Float<L>; BANDS]);

impl<L: Lanes> Drops<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        Self([float(lanes, 0.0); BANDS])
    }

    /// From what gets past at each edge.
    #[inline(always)]
    pub fn new(past: [Float<L>; EDGES]) -> Self {
        let mut drops = Self::none(past[0].lanes());
        for band in 0..BANDS {
            drops.0[band] = (past[band + 1] - past[band]).max(0.0);
        }
        drops
    }

    /// 0 unless `wanted`. `descending` reads a lobe's table for a band.
    #[inline(always)]
    pub fn spill(&self, wanted: Mask<L>, descending: impl Fn(Uint<L>) -> Float<L>) -> Float<L> {
        weigh(&self.0, wanted, descending)
    }
}
