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
    /// In x the floor's shadow, and in y how often the path chose at random what to see.
    Marks = 1,
    Normal,
    Albedo,
}

impl Region {
    #[inline(always)]
    pub fn slots<S: Simd>(self, slots: Uint<S>) -> Uint<S> {
        slots + self as u32 * WAVE as u32
    }

    #[inline(always)]
    fn place(self, at: usize) -> usize {
        at + self as usize * WAVE
    }
}

/// What each sample of a wave has gathered. Paths end in any order, so each has a sum of its own.
#[derive(Zeroable)]
pub struct Sums {
    /// The colours, and then each [`Region`].
    color: Column3<{ 4 * WAVE }>,
    /// The background that was seen directly or through veils, and how much of it.
    backdrop: Column3<WAVE>,
    clear: Column<f32, WAVE>,
}

impl Sums {
    #[simd]
    pub fn clear<S: Simd>(&mut self, simd: S, wave: &Wave, with_regions: bool) {
        for at in blocks(wave.samples as usize * TILE_PIXELS) {
            for region in 0..if with_regions { 4 } else { 1 } {
                self.color.store(at + region * WAVE, Vector::zero(simd));
            }
            self.clear.store(at, float(simd, 0.0));
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, slots: Uint<S>, light: Vector<S>, mask: Mask<S>) {
        // Adding zero from the idle lanes is cheaper than a loop whose length the CPU can't predict.
        let light = light.only(mask);
        let Aligned((slots, light)) = std::hint::black_box(Aligned((slots.to_array(), [*light.x, *light.y, *light.z])));
        for (lane, slot) in slots.into_iter().enumerate() {
            for (column, values) in self.color.0.iter_mut().zip(&light) {
                column.set(slot as usize, column.get(slot as usize) + values[lane]);
            }
        }
    }

    pub fn color_of(&self, slot: usize) -> glam::Vec3 {
        self.color.0.each_ref().map(|column| column.get(slot)).into()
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
            self.color.0[1].set(Region::Marks.place(slots[lane] as usize), 1.0);
        }
    }

    /// Notes that camera rays reached the background, with this `throughput` and `light`.
    #[inline(always)]
    pub fn note_backdrop<S: Simd>(&mut self, slots: Uint<S>, throughput: Vector<S>, light: Vector<S>, mask: Mask<S>) {
        let clear = throughput.mean();
        for lane in set_lanes(mask) {
            self.clear.set(slots[lane] as usize, clear[lane]);
            for (column, values) in self.backdrop.0.iter_mut().zip(light.axes()) {
                column.set(slots[lane] as usize, values[lane]);
            }
        }
    }

    #[inline(always)]
    pub fn colors<S: Simd>(&self, simd: S, at: usize) -> Vector<S> {
        self.color.load(simd, at)
    }

    #[inline(always)]
    pub fn region<S: Simd>(&self, simd: S, region: Region, at: usize) -> Vector<S> {
        self.color.load(simd, region.place(at))
    }

    /// Its light, and how much of it is seen.
    #[inline(always)]
    pub fn backdrop<S: Simd>(&self, simd: S, at: usize) -> (Vector<S>, Float<S>) {
        let clear = self.clear.load(simd, at);
        (self.backdrop.load(simd, at).only(clear.simd_gt(0.0)), clear)
    }
}
