//! The first stage: camera rays, in the order that makes neighbours of them.

use tsuya_bvh::{CELL_SIDE, Rays, WAVE};
use tsuya_compile::View;
use tsuya_film::{TILE_PIXELS, TILE_SIDE};
use tsuya_kernel::Job;
use tsuya_kernel::camera::{self, Placement};
use tsuya_kernel::ray::FAR;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use crate::wave::Wave;

/// Fills `rays` and `slots` with the camera rays of `wave`.
#[inline(never)]
#[simd]
pub fn generate<S: Simd>(
    simd: S,
    job: &Job,
    (view, placement): (&View, Placement),
    wave: &Wave,
    rays: &mut Rays,
    slots: &mut Column<u32, WAVE>,
) {
    let is_first = placement == Placement::CenterFirst && wave.first_sample + wave.samples == 1;
    let (placement, mut at) = (if is_first { Placement::Center } else { placement }, 0);
    for row in 0..wave.height.div_ceil(CELL_SIDE) {
        for column in 0..wave.width.div_ceil(CELL_SIDE) {
            for block in 0..wave.samples {
                let slot = slots_in_cell(simd, wave, block) + CELL_SIDE * (row * TILE_SIDE as u32 + column);
                slots.store(at, slot);
                rays.set(at, &camera::ray(job, view, wave.place(slot), placement), float(simd, FAR));
                at += LANES;
            }
        }
    }
    rays.len = at;
}

/// Makes misses of the hits that the camera doesn't see.
#[inline(never)]
#[simd]
pub fn clip<S: Simd>(simd: S, view: &View, rays: &mut Rays) {
    for at in blocks(rays.len) {
        let mut traced = rays.traced(simd, at);
        camera::clip(view, &mut traced, rays.live(simd, at));
        rays.id.store(at, traced.hit.id);
        rays.distance.store(at, traced.hit.distance);
        rays.instance.store(at, traced.instance);
    }
}

/// A pixel's samples are side by side, and the pixels of a cell follow Morton's curve.
#[inline(always)]
fn slots_in_cell<S: Simd>(simd: S, wave: &Wave, block: u32) -> Uint<S> {
    let place = lane_numbers(simd) + block * LANES as u32;
    let (pixel, sample) = (place >> wave.samples.ilog2(), place & (wave.samples - 1));
    let (x, y) = ((pixel & 1) | ((pixel >> 1) & 2), ((pixel >> 1) & 1) | ((pixel >> 2) & 2));
    (sample << TILE_PIXELS.ilog2()) | (y << TILE_SIDE.ilog2()) | x
}
