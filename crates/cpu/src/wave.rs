//! The unit of work: some samples of every pixel in a tile, and the light that each of them gathers.

use bytemuck::Zeroable;
use tsuya_film::{TILE_PIXELS, TILE_SIDE, Tile};

use crate::lanes::*;
use crate::random::Random;

/// The most samples of one pixel in a wave.
pub const WAVE_SAMPLES: u32 = 16;
/// The most paths in a wave.
pub const WAVE: usize = TILE_PIXELS * WAVE_SAMPLES as usize;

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
    pub seed: u64,
}

impl Wave {
    /// The next samples of `tile`, at most `limit` of them.
    pub fn next(tile: &Tile, limit: u32, seed: u64) -> Self {
        let [x, y, width, height] = [tile.x, tile.y, tile.width, tile.height].map(|value| value as u32);
        Self {
            x,
            y,
            width,
            height,
            first_sample: tile.counts.samples,
            samples: 1 << limit.min(WAVE_SAMPLES).ilog2(),
            seed,
        }
    }

    #[inline(always)]
    pub fn pixel<S: Simd>(&self, slot: Uint<S>) -> (Uint<S>, Uint<S>) {
        let last = TILE_SIDE as u32 - 1;
        ((slot & last) + self.x, ((slot >> TILE_SIDE.ilog2()) & last) + self.y)
    }

    #[inline(always)]
    pub fn sample<S: Simd>(&self, slot: Uint<S>) -> Uint<S> {
        ((slot & (WAVE as u32 - 1)) >> TILE_PIXELS.ilog2()) + self.first_sample
    }

    #[inline(always)]
    pub fn random<S: Simd>(&self, slot: Uint<S>, bounce: u32) -> Random<S> {
        let (x, y) = self.pixel(slot);
        Random::new((y << 16) | x, self.sample(slot), self.seed, bounce)
    }
}

/// Set in the slot of a path that has given the denoiser its guides.
pub const GUIDED: u32 = 1 << 31;

/// What a sample sums beside its colour.
#[derive(Clone, Copy)]
pub enum Region {
    /// The background that was seen directly or through veils, and in w how much of it.
    Backdrop = 1,
    /// In x the floor's shadow, and in y how often the path chose at random what to see.
    Marks,
    Normal,
    Albedo,
}

impl Region {
    #[inline(always)]
    pub fn slots<S: Simd>(self, slots: Uint<S>) -> Uint<S> {
        slots + self as u32 * WAVE as u32
    }
}

/// What each sample of a wave has gathered. Paths end in any order, so each has a sum of its own.
#[derive(Zeroable)]
#[repr(align(64))]
pub struct Sums {
    /// The colours, and then each [`Region`].
    rows: [[[f32; 4]; WAVE]; 5],
}

impl Sums {
    pub fn clear(&mut self, wave: &Wave, with_regions: bool) {
        for rows in &mut self.rows[..if with_regions { 5 } else { 1 }] {
            rows[..wave.samples as usize * TILE_PIXELS].fill([0.0; 4]);
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, slots: Uint<S>, light: Vector<S>, mask: Mask<S>) {
        self.add_row(slots, (light, float(slots.token(), 0.0)), mask);
    }

    #[inline(always)]
    fn add_row<S: Simd>(&mut self, slots: Uint<S>, (xyz, w): (Vector<S>, Float<S>), mask: Mask<S>) {
        // Adding zero from the idle lanes is cheaper than a loop whose length the CPU can't predict.
        add_to_rows(self.rows.as_flattened_mut(), slots & !GUIDED, (xyz.only(mask), only(w, mask)));
    }

    pub fn color_of(&self, slot: usize) -> glam::Vec3 {
        glam::Vec3::from_slice(&self.rows[0][slot])
    }

    /// Gives the denoiser its guides for samples that have none yet.
    #[inline(never)]
    #[simd]
    pub fn guide<S: Simd>(&mut self, simd: S, slots: Uint<S>, (normal, albedo): (Vector<S>, Vector<S>), mask: Mask<S>) {
        // Even black reflects a little, and the denoiser divides by this.
        let (albedo, mask) = (albedo.clamp(0.0, 1.0) + Vector::all(float(simd, 0.06)), mask & !has(slots, GUIDED));
        self.add(Region::Normal.slots(slots), normal, mask);
        self.add(Region::Albedo.slots(slots), albedo, mask);
    }

    /// Notes that paths chose at random what to see before they gave their guides.
    #[inline(always)]
    pub fn soften<S: Simd>(&mut self, slots: Uint<S>, mask: Mask<S>) {
        for lane in set_lanes(mask & !has(slots, GUIDED)) {
            self.rows[Region::Marks as usize][slots[lane] as usize % WAVE][1] = 1.0;
        }
    }

    /// Notes that camera rays reached the background, with this `throughput` and `light`.
    #[inline(always)]
    pub fn note_backdrop<S: Simd>(&mut self, slots: Uint<S>, throughput: Vector<S>, light: Vector<S>, mask: Mask<S>) {
        self.add_row(Region::Backdrop.slots(slots), (light, throughput.mean()), mask);
    }

    #[inline(always)]
    pub fn colors<S: Simd>(&self, simd: S, at: usize) -> Vector<S> {
        Gather::new(&self.rows[0], lane_numbers(simd) + at as u32).group(0).0
    }

    #[inline(always)]
    pub fn region<S: Simd>(&self, simd: S, region: Region, at: usize) -> (Vector<S>, Float<S>) {
        Gather::new(&self.rows[region as usize], lane_numbers(simd) + at as u32).group(0)
    }
}
