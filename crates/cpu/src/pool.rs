//! Pooling: for the denoiser, a sample counts toward all the pixels of its tile whose tents cover it.
//!
//! Tents sum to one, so samples are spread evenly and each serves four pixels, which is worth 2.25 times as many. Past a
//! tile's edge only its last pixel's tent is left, and samples thin out with it. So tiles still share nothing.

use bytemuck::Zeroable;
use tsuya_film::{Layer, Plane, TILE_PIXELS, TILE_SIDE, Tile};

use crate::wave::Wave;
use tsuya_kernel::sampler::Place;
use tsuya_kernel::{Job, MAX_POOLED, camera};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// The colour's planes, and then those of `LAYERS`.
pub const PLANES: usize = 19;
pub const LAYERS: [Layer; 3] = [Layer::Backdrop, Layer::Shadow, Layer::Guides];

/// Room to read past a tile's first and last rows.
const MARGIN: usize = 2 * TILE_SIDE;

#[derive(Zeroable)]
struct Padded([f32; TILE_PIXELS + 2 * MARGIN]);

impl Padded {
    #[inline(always)]
    fn store<S: Simd>(&mut self, at: usize, values: Float<S>) {
        values.store_slice(&mut self.0[at + MARGIN..][..LANES]);
    }

    /// For each pixel of the row from `at` on, one of the nine around it.
    #[inline(always)]
    fn around<S: Simd>(&self, simd: S, at: usize, neighbour: usize) -> Float<S> {
        let step = neighbour / 3 * TILE_SIDE + neighbour % 3;
        Float::from_slice(simd, &self.0[at + step + (MARGIN - TILE_SIDE - 1)..][..LANES])
    }
}

/// The part of the light in front of the backdrop that stays in its own pixel. Pooled, it would turn four of them white.
#[inline(always)]
pub fn glint<S: Simd>(light: Vector<S>) -> Vector<S> {
    light * one_minus(light.max_element().max(MAX_POOLED).recip() * MAX_POOLED)
}

/// One sample of every pixel in a tile.
#[derive(Zeroable)]
pub struct Pool {
    values: [Padded; PLANES],
    glints: [Padded; 3],
    /// By axis: a sample's weight for the next pixel, its own, and the one before.
    weights: [[Padded; 3]; 2],
}

impl Pool {
    /// Takes the row of slots from `at` on.
    #[inline(always)]
    pub fn take<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        (wave, at): (&Wave, usize),
        (values, glint): (&[Float<S>; PLANES], Vector<S>),
        valid: Mask<S>,
    ) {
        let (slots, row) = (lane_numbers(simd) + at as u32, at % TILE_PIXELS);
        let place @ Place { x, y, .. } = wave.place(slots);
        let valid = valid & x.lt(wave.x + wave.width) & y.lt(wave.y + wave.height);
        for (padded, value) in self.values.iter_mut().zip(values) {
            padded.store(row, only(*value, valid));
        }
        for (padded, value) in self.glints.iter_mut().zip(glint.axes()) {
            padded.store(row, only(value, valid));
        }
        let offsets: [Float<S>; 2] = camera::pooled_offset(job, place).into();
        for ([next, own, before], offset) in self.weights.iter_mut().zip(offsets) {
            let offset = only(offset, valid);
            next.store(row, offset.max(0.0));
            own.store(row, only(one_minus(offset.abs()), valid));
            before.store(row, (-offset).max(0.0));
        }
    }

    /// Takes the samples into the running means, once all their rows are here.
    #[inline(never)]
    #[simd]
    pub fn fold<S: Simd>(&self, simd: S, tile: &mut Tile) {
        for at in blocks(tile.height * TILE_SIDE) {
            let (mut weights, mut total) = ([float(simd, 0.0); 9], float(simd, 0.0));
            for (neighbour, weight) in weights.iter_mut().enumerate() {
                let (across, down) = (&self.weights[0][neighbour % 3], &self.weights[1][neighbour / 3]);
                *weight = across.around(simd, at, neighbour) * down.around(simd, at, neighbour);
                total += *weight;
            }
            let so_far = &mut tile.layer(Layer::Weight)[0][at..][..LANES];
            let all = Float::from_slice(simd, so_far) + total;
            all.store_slice(so_far);
            let row = Row { at, weights, per_total: total.max(1e-20).recip(), share: total / all.max(1e-20) };
            let (color, mut others) = self.values.split_at(4);
            row.fold(color, tile.color());
            for (plane, glints) in tile.color().iter_mut().zip(&self.glints) {
                let pixels = &mut plane[at..][..LANES];
                (Float::from_slice(simd, pixels) + glints.around(simd, at, 4) / all.max(1e-20)).store_slice(pixels);
            }
            for layer in LAYERS {
                row.fold(others, tile.layer(layer));
                others = &others[layer.planes()..];
            }
        }
    }
}

struct Row<S: Simd> {
    at: usize,
    weights: [Float<S>; 9],
    per_total: Float<S>,
    share: Float<S>,
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    fn fold(&self, values: &[Padded], means: &mut [Plane]) {
        let (simd, at) = (self.share.lanes(), self.at);
        for (plane, values) in means.iter_mut().zip(values) {
            // Differences from the pixel's own sample leave a flat region exactly flat.
            let (own, mut sum) = (values.around(simd, at, 4), float(simd, 0.0));
            for (neighbour, weight) in self.weights.iter().enumerate() {
                sum = (values.around(simd, at, neighbour) - own).mul_add(*weight, sum);
            }
            let pixels = &mut plane[at..][..LANES];
            let mean = Float::from_slice(simd, pixels);
            (sum.mul_add(self.per_total, own) - mean).mul_add(self.share, mean).store_slice(pixels);
        }
    }
}
