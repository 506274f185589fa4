//! The unit of work: some samples of every pixel in a tile, and the light that each of them gathers.

use bytemuck::Zeroable;
use glam::Vec4;
use tsuya_film::{TILE_PIXELS, TILE_SIDE, Tile};

use tsuya_bvh::{Cells, WAVE};
use tsuya_kernel::integrator::Sum;
use tsuya_kernel::integrator::path::branch;
use tsuya_kernel::sampler::Place;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::Settings;

/// The most samples of one pixel in a wave.
const WAVE_SAMPLES: u32 = (WAVE / TILE_PIXELS) as u32;

const COLOR: usize = Sum::COUNT - 1;

const _: () = assert!(TILE_SIDE == tsuya_kernel::TILE_SIDE as usize && WAVE == 1 << branch::SHIFT);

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
    /// For pilots, the size of the picture that they are spread over. `x` and `y` are then in 32nds of a pixel.
    pub spread: Option<[u32; 2]>,
}

impl Wave {
    /// The next samples of `tile`, at most `limit` of them.
    pub fn next(tile: &Tile, limit: u32) -> Self {
        let [x, y, width, height] = [tile.x, tile.y, tile.width, tile.height].map(|value| value as u32);
        Self {
            x,
            y,
            width,
            height,
            first_sample: tile.counts.samples,
            samples: 1 << limit.min(WAVE_SAMPLES).ilog2(),
            spread: None,
        }
    }

    /// A whole wave that is no tile's. Each `number` has random numbers of its own, which no picture has.
    pub fn apart(number: u32) -> Self {
        let (side, first_sample) =
            (TILE_SIDE as u32, Settings::MAX_SAMPLES.wrapping_add(number.wrapping_mul(WAVE_SAMPLES)));
        Self { x: 0, y: 0, width: side, height: side, first_sample, samples: WAVE_SAMPLES, spread: None }
    }

    pub fn cells(&self) -> Cells {
        Cells { x: self.x, y: self.y, width: self.width, height: self.height, samples: self.samples }
    }

    #[inline(always)]
    pub fn place<S: Simd>(&self, slot: Uint<S>) -> Place<S> {
        let last = TILE_SIDE as u32 - 1;
        let (mut x, mut y) = (slot & last, (slot >> TILE_SIDE.ilog2()) & last);
        if let Some([width, height]) = self.spread {
            // The slots are a lattice of 32 by 32 pixels, with four samples each.
            (x, y) = (((x << 1) | ((slot >> 10) & 1)) * width, ((y << 1) | ((slot >> 11) & 1)) * height);
            (x, y) = ((x + self.x) >> 5, (y + self.y) >> 5);
        } else {
            (x, y) = (x + self.x, y + self.y);
        }
        Place { x, y, sample: ((slot & (WAVE as u32 - 1)) >> TILE_PIXELS.ilog2()) + self.first_sample }
    }
}

/// What each sample of a wave has gathered. Paths end in any order, so each has a sum of its own.
#[derive(Zeroable)]
#[repr(align(64))]
pub struct Sums {
    /// From the last [`Sum`] to the colour, and then the colour of each further branch.
    rows: [[[f32; 4]; WAVE]; COLOR + (1 << branch::MAX_DOUBLINGS)],
}

impl Sums {
    pub fn clear(&mut self, wave: &Wave, with_others: bool) {
        for rows in &mut self.rows[if with_others { 0 } else { COLOR }..=COLOR] {
            rows[..wave.samples as usize * TILE_PIXELS].fill([0.0; 4]);
        }
    }

    #[inline(always)]
    pub fn rows_of<S: Simd>(sum: Sum, slots: Uint<S>) -> Uint<S> {
        (slots & (branch::NUMBER | (WAVE as u32 - 1))) + ((COLOR - sum as usize) * WAVE) as u32
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, rows: Uint<S>, (xyz, w): (Vector<S>, Float<S>), mask: Mask<S>) {
        // Adding zero from the idle lanes is cheaper than a loop whose length the CPU can't predict.
        add_to_rows(self.rows.as_flattened_mut(), rows, (xyz.only(mask), only(w, mask)));
    }

    /// Adds the further branches, which have these `slots`, to their samples in a fixed order, and clears them.
    pub fn join_branches(&mut self, slots: &mut Vec<u32>) {
        slots.sort_unstable();
        for slot in slots.drain(..).map(|slot| slot as usize) {
            let light = Vec4::from(std::mem::take(&mut self.rows[COLOR + slot / WAVE][slot % WAVE]));
            self.rows[COLOR][slot % WAVE] = (Vec4::from(self.rows[COLOR][slot % WAVE]) + light).into();
        }
    }

    pub fn color_of(&self, slot: usize) -> glam::Vec3 {
        glam::Vec3::from_slice(&self.rows[COLOR][slot])
    }

    /// Of the block of slots from `at` on.
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, sum: Sum, at: usize) -> (Vector<S>, Float<S>) {
        Gather::new(&self.rows[COLOR - sum as usize], lane_numbers(simd) + at as u32).group(0)
    }
}
