//! One thread's queues, and its loop over the waves of a tile.

use std::cell::Cell;
use std::ops::ControlFlow;

use bytemuck::Zeroable;
use tsuya_film::{Goal, Progress, Tile};
use tsuya_scene::Method;

use tsuya_lanes::simd::Simd;

use crate::branches::Branches;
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
    pub paths: [Paths; 2],
    pub sorted: Sorted,
    pub sight: Sight,
    pub gathered: Gathered,
    casting: Casting,
    pool: Pool,
    /// Whether its last tile needed more than the easy samples, as the next one then likely does.
    was_hard: bool,
}

impl Worker {
    /// Lends out this thread's, zeroed unless it last served the `picture` of this number. A new one would fault in its
    /// pages, which is a tenth of a small picture's time.
    pub fn with<T>(picture: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static KEPT: Cell<Option<(u64, Box<Worker>)>> = const { Cell::new(None) });
        let (last, mut worker) = KEPT.take().unwrap_or_else(|| (picture, bytemuck::zeroed_box()));
        if last != picture {
            bytemuck::write_zeroes(&mut *worker);
        }
        let outcome = work(&mut worker);
        KEPT.set(Some((picture, worker)));
        outcome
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
        let (Self { paths: [paths, survivors], sorted, sight, gathered, casting, pool, was_hard }, job) =
            (self, &context.job);
        let (mut has_centers, mut branches) = (false, Branches::default());
        if tile.counts.samples == 0 {
            // Fresh memory that is read before it is written faults twice, and the second time stops all threads.
            tile.planes().as_flattened_mut().fill(0.0);
            has_centers = passes::render_centers(simd, context, tile, &mut paths.rays, sight);
        }
        while let wanted @ 1.. = goal.next_samples(tile) {
            // Small waves are slow, so one may hold samples that turn out not to be wanted.
            let is_easy = goal.easy_samples.is_some_and(|easy| tile.counts.samples < easy);
            let looks_ahead = is_easy && *was_hard && context.observer.is_none() && tile.layout.passes.is_empty();
            let wave = Wave::next(tile, if looks_ahead { goal.samples - tile.counts.samples } else { wanted });
            let has_means =
                passes::render_means(simd, context, (&wave, tile), &mut paths.rays, sight, &mut gathered.sums);
            let is_traced = std::mem::take(&mut has_centers) && wave.samples == 1 && !has_means;
            gathered.sums.clear(&wave, job.keeps_backdrop());
            let output = &mut Output::new(context, &wave, (gathered, survivors), &mut branches);
            if job.settings.method == Method::Phong {
                phong::render(simd, output, (&mut paths.rays, is_traced), sight, casting);
            } else {
                path::render(simd, output, paths, sorted, sight);
            }
            context.observer.iter().for_each(|observer| observer.end(&gathered.sums));
            let (mut folded, mut wanted) = (0, wanted);
            while let count @ 1.. = wanted.min(wave.samples - folded) {
                let dropped = fold(simd, (&gathered.sums, &wave, folded..folded + count), job, pool, tile);
                tile.counts.dropped += dropped;
                tile.counts.samples += count;
                (folded, wanted) = (folded + count, goal.next_samples(tile));
            }
            *was_hard = goal.easy_samples.is_some_and(|easy| tile.counts.samples > easy);
            progress(folded)?;
        }
        ControlFlow::Continue(())
    }
}
