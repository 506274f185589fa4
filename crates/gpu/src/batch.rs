//! Takes tiles through the stages in batches, each of which is kept short: a desktop resets a GPU that is busy for long.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::time::Instant;

use tsuya_compile::Tables;
use tsuya_compile::material::Kind;
use tsuya_compile::primitive::id;
use tsuya_film::{Film, Goal, Plane, Progress, TILE_PIXELS, Tile};
use tsuya_scene::Method;

use crate::adapter::Fault;
use crate::job::Job;
use crate::stages::{Dispatch, FIELDS, Header, QUEUE_COUNT, QUEUE_PATHS, Room, SHADOW_FIELDS, Stages, Work};

/// For a whole batch, of which a dispatch is a small part.
const SECONDS: f32 = 0.15;
const MAX_PATH_BYTES: u64 = 1 << 30;
/// A row is one sample of every pixel in a tile. The most rows are within the 65,535 groups that a dispatch may have.
const FIRST_ROWS: u32 = 32;
const MAX_ROWS: u32 = 16_000;
const ROW: u32 = TILE_PIXELS as u32;

pub struct Batcher {
    pub stages: Stages,
    work: Option<Work>,
    kinds: Vec<Kind>,
    rows: u32,
}

impl Batcher {
    pub fn new(stages: Stages, tables: &Tables) -> Self {
        // Those that emit are shaded as the last kind at the last segment.
        let emits = tables.materials.any(tsuya_compile::material::Handle::EMITS);
        let is_met = |kind: &Kind| tables.materials.kinds.contains(kind) || (*kind == Kind::None && emits);
        Self { stages, work: None, kinds: Kind::ALL.into_iter().filter(is_met).collect(), rows: FIRST_ROWS }
    }

    pub fn render(
        &mut self,
        job: Job,
        film: &mut Film,
        goal: &Goal,
        progress: Progress,
    ) -> Result<ControlFlow<()>, Fault> {
        let shadow_rays = if job.method == Method::Path as u32 { job.sources.max(1) } else { 1 };
        let path_bytes = 16 * (FIELDS.len() as u64 - 1 + u64::from(SHADOW_FIELDS) * u64::from(shadow_rays));
        let fitting = self.stages.device.largest_buffer.min(MAX_PATH_BYTES) / path_bytes / u64::from(ROW);
        let (most_rows, mut tiles) = ((fitting as u32).clamp(1, MAX_ROWS), film.tiles().collect::<VecDeque<_>>());
        loop {
            let (mut batch, mut free) = (Vec::new(), self.rows.min(most_rows));
            while free > 0
                && let Some(mut tile) = tiles.pop_front()
            {
                let wanted = if goal.noise.is_some() {
                    goal.next_samples(&mut tile)
                } else {
                    goal.samples.saturating_sub(tile.counts.samples)
                };
                let samples = wanted.min(free);
                batch.extend((samples > 0).then_some((tile, samples)));
                free -= samples;
            }
            if batch.is_empty() {
                return Ok(ControlFlow::Continue(()));
            }
            let seconds = self.run(job, path_bytes, &mut batch)?;
            if let Some(seconds) = seconds.filter(|&seconds| free == 0 || seconds > SECONDS) {
                let growth = (SECONDS / seconds).clamp(0.1, 4.0);
                self.rows = ((self.rows.min(most_rows) as f32 * growth).ceil() as u32).clamp(4, MAX_ROWS);
            }
            if progress(batch.iter().map(|(_, samples)| samples).sum()).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            batch.into_iter().rev().for_each(|(tile, _)| tiles.push_front(tile));
        }
    }

    /// Adds so many samples to each tile. Returns the seconds that it took, unless it had to compile.
    fn run(&mut self, job: Job, path_bytes: u64, batch: &mut [(Tile, u32)]) -> Result<Option<f32>, Fault> {
        let (start, corner) = (Instant::now(), |tile: &Tile| (tile.y << 16 | tile.x) as u32);
        let (mut waves, mut rows, mut planes) =
            (Vec::new(), Vec::new(), Vec::<Plane>::with_capacity(batch.len() * job.planes as usize));
        for (tile, samples) in batch.iter_mut() {
            let first = tile.counts.samples;
            waves.push([corner(tile), first, rows.len() as u32, *samples]);
            rows.extend((first..first + *samples).map(|sample| [corner(tile), sample, 0, 0]));
            planes.extend_from_slice(tile.planes());
            planes.push([0.0; TILE_PIXELS]);
        }
        let (paths, pixels, film_bytes) =
            (rows.len() as u32 * ROW, batch.len() as u32 * ROW, size_of_val(&planes[..]) as u64);
        self.make_room(Room { paths, path_bytes, film_bytes })?;
        let (opening, closing) = (opening(&job, paths, pixels), [("shadows", 0, paths), ("fold", 0, pixels)]);
        let is_traced = job.method == Method::Path as u32;
        let has_compiled = self
            .stages
            .prepare(&[&opening[..], &closing, &if is_traced { self.bounce(&job, 0) } else { vec![] }].concat())?;

        let (Self { stages, .. }, work) = (&*self, self.work.as_ref().expect("room has been made"));
        let (queue, mut header) = (&stages.device.queue, Header::default());
        header[QUEUE_COUNT as usize] = 1;
        queue.write_buffer(
            &work.job,
            0,
            bytemuck::bytes_of(&Job { capacity: work.room.paths, tiles: batch.len() as u32, ..job }),
        );
        queue.write_buffer(&work.waves, 0, bytemuck::cast_slice(&[waves, rows].concat()));
        queue.write_buffer(&work.queues, 0, bytemuck::bytes_of(&header));
        queue.write_buffer(&work.film, 0, bytemuck::cast_slice(&planes));
        let (mut waiting, mut alive) = (opening, if is_traced { paths } else { 0 });
        while alive > 0 {
            // Asking how many paths are left stalls the GPU, and not asking leaves threads idle.
            let segments =
                (job.max_depth + 1 - header[QUEUE_COUNT as usize]).min(if alive > paths / 16 { 2 } else { 8 });
            waiting.extend(self.bounce(&job, alive).repeat(segments as usize));
            let commands = stages.record(work, &std::mem::take(&mut waiting));
            header = stages.device.run_and_read(
                commands,
                [&work.queues, &work.staging],
                size_of::<Header>() as u64,
                bytemuck::pod_read_unaligned,
            )?;
            alive = header[QUEUE_PATHS as usize] + header[QUEUE_PATHS as usize + 1];
        }
        // The path tracer has left no shadow rays, and the ray caster only those from the floor.
        waiting.extend(&closing[usize::from(is_traced)..]);
        let take = |bytes: &[u8]| {
            for ((tile, samples), bytes) in batch.iter_mut().zip(bytes.chunks(job.planes as usize * size_of::<Plane>()))
            {
                let (means, dropped) = bytes.split_at(bytes.len() - size_of::<Plane>());
                bytemuck::cast_slice_mut(tile.planes()).copy_from_slice(means);
                tile.counts.dropped +=
                    dropped.as_chunks().0.iter().map(|&count| u32::from_ne_bytes(count)).sum::<u32>();
                tile.counts.samples += *samples;
            }
        };
        stages.device.run_and_read(stages.record(work, &waiting), [&work.film, &work.staging], film_bytes, take)?;
        Ok((!has_compiled).then(|| start.elapsed().as_secs_f32()))
    }

    fn make_room(&mut self, needed: Room) -> Result<(), Fault> {
        let room = self
            .work
            .as_ref()
            .map(|work| work.room)
            .filter(|room| room.path_bytes == needed.path_bytes)
            .unwrap_or_default();
        if room.paths < needed.paths || room.film_bytes < needed.film_bytes {
            self.work = None;
            let (paths, film_bytes) = (room.paths.max(needed.paths), room.film_bytes.max(needed.film_bytes));
            self.work = Some(self.stages.work(Room { paths, film_bytes, ..needed })?);
        }
        Ok(())
    }

    /// One segment of at most so many paths.
    fn bounce(&self, job: &Job, paths: u32) -> Vec<Dispatch> {
        let shading = self.kinds.iter().map(|&kind| ("shade", kind as u32, paths));
        let shadows = (job.sources > 0 || job.floor_id != id::NONE).then_some(("shadows", 0, paths));
        [("intersect", 0, paths)].into_iter().chain(shading).chain(shadows).chain([("next_segment", 0, 1)]).collect()
    }
}

/// The passes, and the stages that start from the camera.
fn opening(job: &Job, paths: u32, pixels: u32) -> Vec<Dispatch> {
    let (keeps, is_traced) =
        (|planes: &[u32]| planes.iter().any(|&plane| plane != id::NONE), job.method == Method::Path as u32);
    let keeps_means = keeps(&[job.normal_plane, job.albedo_plane]);
    let stages = [
        ("centers", pixels, keeps(&[job.distance_plane, job.z_plane, job.id_plane])),
        ("means", paths, keeps_means),
        ("fold_means", pixels, keeps_means),
        ("outlines", paths, job.outline_reach > 0.0),
        (if is_traced { "generate" } else { "cast_rays" }, paths, true),
    ];
    stages
        .into_iter()
        .filter_map(|(entry_point, threads, is_needed)| is_needed.then_some((entry_point, 0, threads)))
        .collect()
}
