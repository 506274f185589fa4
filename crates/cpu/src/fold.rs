//! The last stage: samples go into the running means of their pixels, in index order.

use std::ops::Range;

use tsuya_film::{Layer, Plane, TILE_PIXELS, Tile};

use crate::pool::{self, Pool};
use crate::wave::{Sums, Wave};
use tsuya_kernel::Job;
use tsuya_kernel::integrator::Sum;
use tsuya_lanes::math::one_minus;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// Takes in the block of slots from `at` on.
#[inline(always)]
fn fold_into<S: Simd>(means: &mut [Plane], (wave, at): (&Wave, usize), values: &[Float<S>], valid: Mask<S>) {
    let share = 1.0 / (wave.first_sample as usize + at / TILE_PIXELS + 1) as f32;
    for (plane, &value) in means.iter_mut().zip(values) {
        let pixels = &mut plane[at % TILE_PIXELS..][..LANES];
        let mean = Float::from_slice(value.lanes(), pixels);
        valid.select((value - mean).mul_add(share, mean), mean).store_slice(pixels);
    }
}

/// For the planes of the colour and of [`pool::LAYERS`].
#[inline(always)]
fn values_of<S: Simd>(
    simd: S,
    sums: &Sums,
    at: usize,
    (color, alpha): (Vector<S>, Float<S>),
) -> [Float<S>; pool::PLANES] {
    let (backdrop, clear) = sums.get(simd, Sum::Backdrop, at);
    let (normal, albedo) = (sums.get(simd, Sum::Normal, at).0, sums.get(simd, Sum::Albedo, at).0);
    let ((shadow, choices), light, tone) =
        (sums.get(simd, Sum::Marks, at), (color - backdrop).mean().min(1e6), albedo.mean());
    #[rustfmt::skip]
    return [
        color.x, color.y, color.z, alpha,
        backdrop.x, backdrop.y, backdrop.z, clear,
        shadow.mean(),
        normal.x, normal.y, normal.z, albedo.x, albedo.y, albedo.z, light * light, light * tone, tone * tone, choices.min(1.0),
    ];
}

/// Takes some of the wave's `samples`. Returns how many were dropped for not being finite.
#[simd]
pub fn fold<S: Simd>(
    simd: S,
    (sums, wave, samples): (&Sums, &Wave, Range<u32>),
    job: &Job,
    pool: &mut Pool,
    tile: &mut Tile,
) -> u32 {
    let [has_imbalance, has_backdrop, has_shadow, is_pooled] =
        [Layer::Imbalance, Layer::Backdrop, Layer::Shadow, Layer::Weight].map(|layer| !tile.layer(layer).is_empty());
    let mut dropped = 0;
    for at in blocks(samples.end as usize * TILE_PIXELS).skip(samples.start as usize * TILE_PIXELS / LANES) {
        let (block, color) = ((wave, at), sums.get(simd, Sum::Color, at).0);
        let valid = (color.x + color.y + color.z).is_finite();
        dropped += count(!valid) as u32;
        let alpha = if job.world.tables.lights.transparent {
            one_minus(sums.get(simd, Sum::Backdrop, at).1)
        } else {
            float(simd, 1.0)
        };
        if has_imbalance {
            let mut brightness = color.mean().min(1e12);
            if has_shadow {
                brightness *= one_minus(sums.get(simd, Sum::Marks, at).0.mean());
            }
            let is_negated = (wave.first_sample as usize + at / TILE_PIXELS) & 8 != 0;
            fold_into(tile.layer(Layer::Imbalance), block, &[if is_negated { -brightness } else { brightness }], valid);
        }
        if is_pooled {
            let glint = pool::glint(color - sums.get(simd, Sum::Backdrop, at).0);
            pool.take(simd, job, block, (&values_of(simd, sums, at, (color - glint, alpha)), glint), valid);
            if (at + LANES).is_multiple_of(TILE_PIXELS) {
                pool.fold(simd, tile);
            }
            continue;
        }
        fold_into(tile.color(), block, &[color.x, color.y, color.z, alpha], valid);
        if has_backdrop {
            let mut values = &values_of(simd, sums, at, (color, alpha))[4..];
            for layer in pool::LAYERS {
                fold_into(tile.layer(layer), block, values, valid);
                values = &values[layer.planes()..];
            }
        }
    }
    dropped
}

/// The same for sums that are a pass.
#[simd]
pub fn fold_pass<S: Simd>(simd: S, (sums, sum, wave): (&Sums, Sum, &Wave), means: &mut [Plane]) {
    for at in blocks(wave.samples as usize * TILE_PIXELS) {
        let sum = sums.get(simd, sum, at).0;
        fold_into(means, (wave, at), &sum.axes(), sum.mean().is_finite());
    }
}
