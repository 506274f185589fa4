//! Outlines for the ray caster. Each sample compares its depth with those of four rays beside it, so lines are
//! antialiased like everything else.

use glam::Vec2;
use tsuya_lanes::math::atan2;
use tsuya_lanes::*;
use tsuya_scene::Settings;

use crate::Job;

/// In radians: a surface that turns by more than this under a line's width has a crease.
const CREASE: f32 = 0.7;

/// Half an outline's width, in pixels.
pub fn reach(settings: &Settings) -> f32 {
    0.5 * settings.line_width()
}

/// The view's principal point for the sample itself, and for the rays beside it.
pub fn principal_points(job: &Job) -> [Vec2; 5] {
    [Vec2::ZERO, Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|step| job.view.principal + step * reach(job.settings))
}

/// Which samples lie in a line, from the distance of each of those rays, or 0 for a miss.
#[inline(always)]
pub fn is_inked<L: Lanes>(job: &Job, [center, left, right, up, down]: [Float<L>; 5]) -> Mask<L> {
    let (lanes, mut inked) = (center.lanes(), Mask::splat(center.lanes(), false));
    let spacing = if job.view.orthographic { float(lanes, 1.0) } else { center }
        * uniform(lanes, job.view.pixel_size.y * reach(job.settings));
    for (before, after) in [(left, right), (up, down)] {
        let (first, second) = (center - before, after - center);
        let creased = (atan2(first, spacing) - atan2(second, spacing)).abs().gt(CREASE);
        // On a steep surface a step turns little, but it is still far larger than the slope beside it.
        let stepped = (first - second).abs().gt(first.abs().min(second.abs()).mul_add(3.0, spacing * 8.0));
        let (all_hit, any_hit) = (center.min(before).min(after).gt(0.0), center.max(before).max(after).gt(0.0));
        inked |= any_hit & (!all_hit | creased | stepped);
    }
    inked
}
