//! One thread's queues, and its loop over the waves of a tile.

use std::ops::ControlFlow;

use bytemuck::Zeroable;
use tsuya_film::{Goal, Progress, Tile};
use tsuya_scene::Method;

use crate::fold::fold;
use crate::lanes::Simd;
use crate::method::outlines::Outlines;
use crate::method::path::{Paths, Sorted};
use crate::method::{Job, passes, path, phong};
use crate::pool::Pool;
use crate::shadow::Gathered;
use crate::veil::Layers;
use crate::wave::Wave;

#[derive(Zeroable)]
pub struct Worker {
    paths: [Paths; 2],
    sorted: Sorted,
    layers: Layers,
    gathered: Gathered,
    outlines: Outlines,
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
        job: &Job,
        tile: &mut Tile,
        goal: &Goal,
        progress: Progress,
    ) -> ControlFlow<()> {
        let Self { paths, sorted, layers, gathered, outlines, pool } = self;
        if tile.counts.samples == 0 {
            // Fresh memory that is read before it is written faults twice, and the second time stops all threads.
            tile.planes().as_flattened_mut().fill(0.0);
            passes::render_centers(simd, job, tile, &mut paths[0], layers);
        }
        while let wanted @ 1.. = goal.next_samples(tile) {
            let wave = Wave::next(tile, wanted, job.settings.seed);
            passes::render_means(simd, job, (&wave, tile), &mut paths[0], layers, &mut gathered.sums);
            gathered.sums.clear(&wave, job.keeps_backdrop());
            if job.settings.method == Method::Phong {
                phong::render(simd, job, &wave, (&mut paths[0], outlines), layers, gathered);
            } else {
                path::render(simd, job, &wave, (paths, sorted), layers, gathered);
            }
            job.observer.iter().for_each(|observer| observer.end(&gathered.sums));
            let dropped = fold(simd, (&gathered.sums, &wave), job.world.tables.lights.transparent, pool, tile);
            tile.counts.dropped += dropped;
            tile.counts.samples += wave.samples;
            progress(wave.samples)?;
        }
        ControlFlow::Continue(())
    }
}
