//! Outlines for the ray caster. Each sample compares its depth with those of four rays beside it, so lines are
//! antialiased like everything else.

use bytemuck::Zeroable;
use glam::Vec2;
use tsuya_compile::View;
use tsuya_compile::rules::{CREASE, outline_reach};

use super::path::Paths;
use super::{Job, passes};
use crate::camera::Placement;
use crate::lanes::math::atan2;
use crate::lanes::*;
use crate::veil::Layers;
use crate::wave::{WAVE, Wave};

/// The distances at a sample and beside it, or 0 for a miss.
#[derive(Zeroable)]
pub struct Outlines([Column<f32, WAVE>; 5]);

impl Outlines {
    #[inline(never)]
    #[simd]
    pub fn measure<S: Simd>(&mut self, simd: S, job: &Job, wave: &Wave, paths: &mut Paths, layers: &mut Layers) {
        for (column, step) in self.0.iter_mut().zip([Vec2::ZERO, Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y]) {
            let view = View { principal: job.view.principal + step * outline_reach(job.settings.height), ..job.view };
            passes::look(simd, job, (&view, Placement::CenterFirst), wave, paths, layers);
            for at in blocks(paths.rays.len) {
                let hit = paths.rays.hit(simd, at);
                column.store(at, only(paths.states.travelled.load(simd, at) + hit.distance, hit.found()));
            }
        }
    }

    /// Which of the camera rays from `at` on lie in a line.
    #[inline(always)]
    pub fn inked<S: Simd>(&self, simd: S, job: &Job, at: usize) -> Mask<S> {
        let (center, mut inked) = (self.0[0].load(simd, at), Mask::splat(simd, false));
        let spacing = if job.view.orthographic { float(simd, 1.0) } else { center }
            * (job.view.pixel_size.y * outline_reach(job.settings.height));
        for axis in [1, 3] {
            let (before, after) = (self.0[axis].load(simd, at), self.0[axis + 1].load(simd, at));
            let (first, second) = (center - before, after - center);
            let creased = (atan2(first, spacing) - atan2(second, spacing)).abs().simd_gt(CREASE);
            // On a steep surface a step turns little, but it is still far larger than the slope beside it.
            let stepped = (first - second).abs().simd_gt(first.abs().min(second.abs()).mul_add(3.0, spacing * 8.0));
            let (all_hit, any_hit) =
                (center.min(before).min(after).simd_gt(0.0), center.max(before).max(after).simd_gt(0.0));
            inked |= any_hit & (!all_hit | creased | stepped);
        }
        inked
    }
}
