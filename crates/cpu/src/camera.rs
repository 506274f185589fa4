//! The first stage: rays from the camera.

use tsuya_compile::View;
use tsuya_film::{TILE_PIXELS, TILE_SIDE};
use tsuya_scene::Filter;

use crate::lanes::math::{log2, rest, safe_sqrt};
use crate::lanes::*;
use crate::pool;
use crate::random::Dimension;
use crate::ray::{FAR, Ray, Rays};
use crate::warp::{self, Square};
use crate::wave::{WAVE, Wave};

/// Rays are made in squares of this many pixels a side, row of squares by row, so that a block of lanes is a narrow beam.
pub const CELL_SIDE: u32 = 4;

/// Where in their pixels the samples lie.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    Random,
    /// The centre, then three points that balance about it, then random ones. A few samples give even edges.
    CenterFirst,
    /// Random, for [`pool`].
    Pooled,
}

/// Fills `rays` and `slots` with the camera rays of `wave`.
#[simd]
pub fn generate<S: Simd>(
    simd: S,
    view: &View,
    wave: &Wave,
    placement: (Placement, Filter),
    rays: &mut Rays,
    slots: &mut Column<u32, WAVE>,
) {
    let mut at = 0;
    for row in 0..wave.height.div_ceil(CELL_SIDE) {
        for column in 0..wave.width.div_ceil(CELL_SIDE) {
            for block in 0..wave.samples {
                let slot = slots_in_cell(simd, wave, block) + CELL_SIDE * (row * TILE_SIDE as u32 + column);
                let ray = camera_ray(view, wave, slot, placement);
                slots.store(at, slot);
                rays.set(at, &ray, float(simd, FAR));
                at += LANES;
            }
        }
    }
    rays.len = at;
}

/// A pixel's samples are side by side, and the pixels of a cell follow Morton's curve.
#[inline(always)]
fn slots_in_cell<S: Simd>(simd: S, wave: &Wave, block: u32) -> Uint<S> {
    let place = lane_numbers(simd) + block * LANES as u32;
    let (pixel, sample) = (place >> wave.samples.ilog2(), place & (wave.samples - 1));
    let (x, y) = ((pixel & 1) | ((pixel >> 1) & 2), ((pixel >> 1) & 1) | ((pixel >> 2) & 2));
    (sample << TILE_PIXELS.ilog2()) | (y << TILE_SIDE.ilog2()) | x
}

#[inline(always)]
fn camera_ray<S: Simd>(view: &View, wave: &Wave, slot: Uint<S>, (placement, filter): (Placement, Filter)) -> Ray<S> {
    let simd = slot.token();
    let random = wave.random(slot, 0);
    let (mut within_x, mut within_y) = random.pair(Dimension::Pixel);
    if placement == Placement::CenterFirst {
        for (sample, (x, y)) in (0..).zip([(0.5, 0.5), (0.125, 0.375), (0.75, 0.25), (0.625, 0.875)]) {
            let fixed = wave.sample(slot).simd_eq(uint(simd, sample));
            (within_x, within_y) = (fixed.select(float(simd, x), within_x), fixed.select(float(simd, y), within_y));
        }
    }
    let ((pixel_x, pixel_y), even) = (wave.pixel(slot), (within_x, within_y));
    (within_x, within_y) = spread(even, filter);
    if placement == Placement::Pooled {
        within_x = pool::lean(even.0, pixel_x, [wave.x, wave.width]).1.select(within_x, even.0);
        within_y = pool::lean(even.1, pixel_y, [wave.y, wave.height]).1.select(within_y, even.1);
    }
    let x = (to_float(pixel_x) - view.principal.x + within_x) * view.pixel_size.x;
    let y = (to_float(pixel_y) - view.principal.y + within_y) * view.pixel_size.y;

    // In the camera's frame, the ray runs from (start, 0) along (slope, 1).
    let zero = float(simd, 0.0);
    let (mut start, mut slope) = if view.orthographic { ([x, y], [zero, zero]) } else { ([zero, zero], [x, y]) };
    if view.lens_radius > 0.0 {
        let (lens_x, lens_y) = warp::disk(random.pair(Dimension::Lens));
        let tilt = -view.lens_radius / view.focus;
        start = [lens_x.mul_add(view.lens_radius, start[0]), lens_y.mul_add(view.lens_radius, start[1])];
        slope = [lens_x.mul_add(tilt, slope[0]), lens_y.mul_add(tilt, slope[1])];
    }
    let (right, down) = (Vector::splat(simd, view.right), Vector::splat(simd, view.down));
    Ray::free(
        Vector::splat(simd, view.eye) + (right * start[0]).along(down, start[1]),
        Vector::splat(simd, view.forward).along(right, slope[0]).along(down, slope[1]).normalize(),
    )
}

/// Moves points of the pixel's square to where their density is the filter's weight. The centre stays.
#[inline(always)]
fn spread<S: Simd>(square: Square<S>, filter: Filter) -> Square<S> {
    match filter {
        Filter::Tent => (tent(square.0), tent(square.1)),
        Filter::Gaussian => {
            const DEVIATION: f32 = 0.5;
            let (x, y) = warp::disk(square);
            // A ring that holds some share of the disk becomes the ring that holds that share of the cut-off bell.
            let share = x.mul_add(x, y * y).max(1e-12);
            let within_radius = 1.0 - (-0.5 * (filter.radius() / DEVIATION).powi(2)).exp();
            let growth = safe_sqrt(log2(rest(share * within_radius)) * (-2.0 * std::f32::consts::LN_2) / share);
            (x.mul_add(growth * DEVIATION, 0.5), y.mul_add(growth * DEVIATION, 0.5))
        }
        _ => square,
    }
}

#[inline(always)]
fn tent<S: Simd>(draw: Float<S>) -> Float<S> {
    let signed = draw.mul_sub(2.0, 1.0);
    rest(safe_sqrt(rest(signed.abs()))).copysign(signed) + 0.5
}
