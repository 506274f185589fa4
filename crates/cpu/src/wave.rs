//! The unit of work: some samples of every pixel in a tile, and the light that each of them gathers.

use bytemuck::Zeroable;
use tsuya_film::{TILE_PIXELS, TILE_SIDE, Tile};

use tsuya_bvh::{Cells, WAVE};
use tsuya_kernel::integrator::Sum;
use tsuya_kernel::sampler::Place;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// The most samples of one pixel in a wave.
const WAVE_SAMPLES: u32 = (WAVE / TILE_PIXELS) as u32;

const _: () = assert!(TILE_SIDE == tsuya_kernel::TILE_SIDE as usize);

/// A sample's *slot* is its number within the wave times [`TILE_PIXELS`], plus its pixel's place in the tile.
#[derive(Clone, Copy)]
pub struct Wave {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    pub first_sample: u32,
    /// A power of two.
    pub samples: u32,
}

impl Wave {
    /// The next samples of `tile`, at most `limit` of them.
    pub fn next(tile: &Tile, limit: u32) -> Self {
        let [x, y, width, height] = [tile.x, tile.y, tile.width, tile.height].map(|value| value as u32);
        Self { x, y, width, height, first_sample: tile.counts.samples, samples: 1 << limit.min(WAVE_SAMPLES).ilog2() }
    }

    pub fn cells(&self) -> Cells {
        Cells { x: self.x, y: self.y, width: self.width, height: self.height, samples: self.samples }
    }

    #[inline(always)]
    pub fn place<S: Simd>(&self, slot: Uint<S>) -> Place<S> {
        let last = TILE_SIDE as u32 - 1;
        let (x, y) = ((slot & last) + self.x, ((slot >> TILE_SIDE.ilog2()) & last) + self.y);
        Place { x, y, sample: ((slot & (WAVE as u32 - 1)) >> TILE_PIXELS.ilog2()) + self.first_sample }
    }
}

/// What each sample of a wave has gathered. Paths end in any order, so each has a sum of its own.
#[derive(Zeroable)]
#[repr(align(64))]
pub struct Sums {
    rows: [[[f32; 4]; WAVE]; Sum::COUNT],
}

impl Sums {
    pub fn clear(&mut self, wave: &Wave, with_others: bool) {
        for rows in &mut self.rows[..if with_others { Sum::COUNT } else { 1 }] {
            rows[..wave.samples as usize * TILE_PIXELS].fill([0.0; 4]);
        }
    }

    #[inline(always)]
    pub fn rows_of<S: Simd>(sum: Sum, slots: Uint<S>) -> Uint<S> {
        slots + sum as u32 * WAVE as u32
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, rows: Uint<S>, (xyz, w): (Vector<S>, Float<S>), mask: Mask<S>) {
        // Adding zero from the idle lanes is cheaper than a loop whose length the CPU can't predict.
        add_to_rows(self.rows.as_flattened_mut(), rows, (xyz.only(mask), only(w, mask)));
    }

    pub fn color_of(&self, slot: usize) -> glam::Vec3 {
        glam::Vec3::from_slice(&self.rows[Sum::Color as usize][slot])
    }

    /// Of the block of slots from `at` on.
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, sum: Sum, at: usize) -> (Vector<S>, Float<S>) {
        Gather::new(&self.rows[sum as usize], lane_numbers(simd) + at as u32).group(0)
    }
}
