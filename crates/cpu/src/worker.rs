//! One thread's queues, and its loop over the waves of a tile.

use std::ops::ControlFlow;

use bytemuck::Zeroable;
use tsuya_film::{Goal, Progress, Tile};
use tsuya_scene::Method;

use tsuya_kernel::integrator::path::Needs;
use tsuya_lanes::simd::Simd;

use crate::context::Context;
use crate::fold::fold;
use crate::method::phong::Casting;
use crate::method::{Sight, passes, path, phong};
use crate::output::Output;
use crate::pool::Pool;
use crate::queue::{Paths, Sorted};
use crate::shadow::Gathered;
use crate::wave::Wave;

#[derive(Zeroable)]
pub struct Worker {
    paths: [Paths; 2],
    sorted: Sorted,
    sight: Sight,
    gathered: Gathered,
    casting: Casting,
    pool: Pool,
}

impl Worker {
    pub fn new() -> Box<Self> {
        bytemuck::zeroed_box()
    }

    /// Brings `tile` to the `goal`.
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        context: &Context,
        tile: &mut Tile,
        goal: &Goal,
        progress: Progress,
    ) -> ControlFlow<()> {
        let (Self { paths: [paths, survivors], sorted, sight, gathered, casting, pool }, job) = (self, &context.job);
        if tile.counts.samples == 0 {
            // Fresh memory that is read before it is written faults twice, and the second time stops all threads.
            tile.planes().as_flattened_mut().fill(0.0);
            passes::render_centers(simd, context, tile, &mut paths.rays, sight);
        }
        while let wanted @ 1.. = goal.next_samples(tile) {
            let wave = Wave::next(tile, wanted);
            passes::render_means(simd, context, (&wave, tile), &mut paths.rays, sight, &mut gathered.sums);
            gathered.sums.clear(&wave, job.keeps_backdrop());
            let output = &mut Output { context, wave: &wave, needs: Needs::new(context.tables()), gathered, survivors };
            if job.settings.method == Method::Phong {
                phong::render(simd, output, &mut paths.rays, sight, casting);
            } else {
                path::render(simd, output, paths, sorted, sight);
            }
            context.observer.iter().for_each(|observer| observer.end(&gathered.sums));
            let dropped = fold(simd, (&gathered.sums, &wave), job, pool, tile);
            tile.counts.dropped += dropped;
            tile.counts.samples += wave.samples;
            progress(wave.samples)?;
        }
        ControlFlow::Continue(())
    }
}
