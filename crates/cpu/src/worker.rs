//! One thread's queues, and its loop over the waves of a tile.

use std::ops::ControlFlow;

use bytemuck::Zeroable;
use tsuya_film::Tile;
use tsuya_scene::Method;

use crate::Progress;
use crate::lanes::Simd;
use crate::method::path::{Paths, Sorted};
use crate::method::{Job, passes, path, phong};
use crate::shadow::Gathered;
use crate::wave::Wave;

#[derive(Zeroable)]
pub struct Worker {
    paths: [Paths; 2],
    sorted: Sorted,
    gathered: Gathered,
}

impl Worker {
    pub fn new() -> Box<Self> {
        bytemuck::zeroed_box()
    }

    /// Brings `tile` up to `samples`, and counts the samples that were dropped.
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        tile: &mut Tile,
        samples: u32,
        progress: Progress,
    ) -> ControlFlow<(), u64> {
        let Self { paths, sorted, gathered } = self;
        if *tile.samples == 0 {
            passes::render(simd, job, tile, &mut paths[0], &mut gathered.stream);
        }
        let mut dropped = 0;
        while *tile.samples < samples {
            let wave = Wave::next(tile, samples - *tile.samples, job.settings.seed);
            gathered.sums.clear(simd, &wave);
            if job.settings.method == Method::Phong {
                phong::render(simd, job, &wave, &mut paths[0], gathered);
            } else {
                path::render(simd, job, &wave, paths, sorted, gathered);
            }
            dropped += gathered.sums.fold(simd, &wave, tile.color());
            *tile.samples += wave.samples;
            progress(wave.samples)?;
        }
        ControlFlow::Continue(dropped)
    }
}
