//! One thread's queues, and its loop over the waves of a tile.

use std::ops::ControlFlow;

use bytemuck::Zeroable;
use tsuya_film::Tile;
use tsuya_scene::Method;

use crate::Progress;
use crate::lanes::Simd;
use crate::method::outlines::Outlines;
use crate::method::path::{Paths, Sorted};
use crate::method::{Job, passes, path, phong};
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
        let Self { paths, sorted, layers, gathered, outlines } = self;
        if *tile.samples == 0 {
            passes::render_centers(simd, job, tile, &mut paths[0], layers);
        }
        let mut dropped = 0;
        while *tile.samples < samples {
            let wave = Wave::next(tile, samples - *tile.samples, job.settings.seed);
            passes::render_means(simd, job, (&wave, tile), &mut paths[0], layers, &mut gathered.sums);
            gathered.sums.clear(simd, &wave, job.settings.denoises() || job.world.tables.lights.floor.is_some());
            if job.settings.method == Method::Phong {
                phong::render(simd, job, &wave, (&mut paths[0], outlines), layers, gathered);
            } else {
                path::render(simd, job, &wave, (paths, sorted), layers, gathered);
            }
            dropped += gathered.sums.fold(simd, &wave, job.world.tables.lights.transparent, tile);
            *tile.samples += wave.samples;
            progress(wave.samples)?;
        }
        ControlFlow::Continue(dropped)
    }
}
