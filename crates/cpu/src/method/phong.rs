//! The ray caster's stages: outlines, camera rays, and shading layer by layer.

use bytemuck::Zeroable;
use tsuya_bvh::{Rays, WAVE};
use tsuya_compile::View;
use tsuya_kernel::camera::{self, Placement};
use tsuya_kernel::integrator::crossing::Crossing;
use tsuya_kernel::integrator::{outlines, phong};
use tsuya_kernel::surface::Surface;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::Sight;
use crate::output::Output;
use crate::splats;

/// A thread's working memory for ray casting.
#[derive(Zeroable)]
pub struct Casting {
    /// For outlines: the distances at a sample and beside it, or 0 for a miss.
    depths: [Column<f32, WAVE>; 5],
    throughput: Column3<WAVE>,
}

/// `is_traced` if `rays` are already the wave's camera rays, with their hits.
#[simd]
pub fn render<S: Simd>(
    simd: S,
    output: &mut Output,
    (rays, is_traced): (&mut Rays, bool),
    sight: &mut Sight,
    casting: &mut Casting,
) {
    let (context, wave, job) = (output.context, output.wave, &output.context.job);
    if job.settings.outlines {
        for (column, principal) in casting.depths.iter_mut().zip(outlines::principal_points(job)) {
            sight.look_for_passes(simd, context, (&View { principal, ..job.view }, Placement::CenterFirst), wave, rays);
            for at in blocks(rays.len) {
                let (traced, travelled) = (rays.traced(simd, at), sight.travelled.load(simd, at));
                column.store(at, only(camera::distance(&job.view, &traced, travelled), traced.hit.found()));
            }
        }
    }
    if !is_traced || job.settings.outlines {
        sight.look(simd, context, (&job.view, Placement::CenterFirst), wave, rays);
    }
    if let Some(observer) = &context.observer {
        observer.start(simd, wave, rays, &sight.slots);
    }
    let (mut surface, mut sorted) = (Surface::blank(simd), splats::Sorted::new(simd, job, rays));
    sight.layers.follow(
        simd,
        context,
        (rays, true),
        #[inline(always)]
        |at, crossing| {
            let (mut crossing, mut throughput) = (Crossing { ..*crossing }, Vector::one(simd));
            if crossing.layer[0] > 0 {
                throughput = casting.throughput.load(simd, at);
                // What nearer layers left waiting must come before the background, or the order would depend on the
                // wave's size.
                if (crossing.mask & !crossing.traced.hit.found()).any() || sorted.is_some() {
                    output.gathered.flush(simd, context);
                }
            }
            if sorted.is_some() {
                splats::pass(simd, output, &mut sorted, &crossing, (sight.slots.load(simd, at), &mut throughput));
            }
            if crossing.layer[0] == 0 && job.settings.outlines {
                crossing.mask &= !casting.inked(simd, output, at);
            }
            let onward =
                phong::cast(job, output, &crossing, (sight.slots.load(simd, at), &mut throughput), &mut surface)?;
            casting.throughput.store(at, throughput);
            Some(onward)
        },
    );
    output.gathered.flush(simd, context);
}

impl Casting {
    #[inline(never)]
    #[simd]
    fn inked<S: Simd>(&self, simd: S, output: &Output, at: usize) -> Mask<S> {
        let mut depths = [float(simd, 0.0); 5];
        for (depth, column) in depths.iter_mut().zip(&self.depths) {
            *depth = column.load(simd, at);
        }
        outlines::is_inked(&output.context.job, depths)
    }
}
