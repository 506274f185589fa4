//! Takes tiles through the stages in batches, each of which is kept short: a desktop resets a GPU that is busy for long.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::time::Instant;

use tsuya_film::{Film, Goal, Plane, Progress, TILE_PIXELS, Tile};

use tsuya_lanes::record::Memory;

use crate::adapter::Fault;
use crate::job::Shared;
use crate::program::{Program, Stage, Threads};
use crate::stages::{Dispatch, Header, QUEUE_COUNT, QUEUE_PATHS, Room, SEAL, Stages, Work};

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
    /// Whether the pipelines have run. A driver may put off compiling until then.
    is_warm: bool,
    rows: u32,
    /// What the shaders last counted to. No two submissions end on the same.
    seal: u32,
}

impl Batcher {
    pub fn new(stages: Stages) -> Self {
        Self { stages, work: None, is_warm: false, rows: FIRST_ROWS, seal: 1 }
    }

    /// Gives the device what a program reads, and compiles it.
    pub fn prepare(&mut self, program: &Program, memory: &mut Memory) -> Result<(), Fault> {
        if self.stages.upload(memory)? {
            self.work = None;
        }
        self.is_warm &= !self.stages.compile(program)?;
        Ok(())
    }

    /// The program must be prepared.
    pub fn render(
        &mut self,
        (program, job): (&Program, Shared),
        film: &mut Film,
        goal: &Goal,
        progress: Progress,
    ) -> Result<ControlFlow<()>, Fault> {
        let fitting = self.stages.device.largest_buffer.min(MAX_PATH_BYTES) / program.path_bytes / u64::from(ROW);
        let (most_rows, mut tiles) = ((fitting as u32).clamp(1, MAX_ROWS), film.tiles().collect::<VecDeque<_>>());
        loop {
            let (mut batch, mut free) = (Vec::new(), self.rows.min(most_rows));
            while free > 0
                && let Some(mut tile) = tiles.pop_front()
            {
                let wanted = if goal.noise.is_some() || goal.easy_samples.is_some() {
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
            let seconds = self.run(program, job, &mut batch)?;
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
    fn run(&mut self, program: &Program, job: Shared, batch: &mut [(Tile, u32)]) -> Result<Option<f32>, Fault> {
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
        planes.push([0.0; TILE_PIXELS]);
        let (paths, pixels, film_bytes) =
            (rows.len() as u32 * ROW, batch.len() as u32 * ROW, size_of_val(&planes[..]) as u64);
        let value_bytes = size_of_val(&program.values[..]) as u64;
        self.make_room(Room { paths, path_bytes: program.path_bytes, film_bytes, value_bytes })?;
        let was_warm = std::mem::replace(&mut self.is_warm, true);

        let (stages, seal, work) = (&self.stages, &mut self.seal, self.work.as_ref().expect("room has been made"));
        let (queue, mut header) = (&stages.device.queue, Header::default());
        header[SEAL] = advance(seal, 1);
        queue.write_buffer(
            &work.job,
            0,
            bytemuck::bytes_of(&Shared { capacity: work.room.paths, tiles: batch.len() as u32, ..job }),
        );
        queue.write_buffer(&work.values, 0, bytemuck::cast_slice(&program.values));
        queue.write_buffer(&work.waves, 0, bytemuck::cast_slice(&[waves, rows].concat()));
        queue.write_buffer(&work.queues, 0, bytemuck::bytes_of(&header));
        queue.write_buffer(&work.film, 0, bytemuck::cast_slice(&planes));
        let (mut waiting, mut alive) =
            (dispatches(&program.opening, paths, pixels), if program.turn.is_empty() { 0 } else { paths });
        while alive > 0 {
            // Asking how many paths are left stalls the GPU, and not asking leaves threads idle.
            let turns = program
                .max_depth
                .saturating_sub(header[QUEUE_COUNT as usize])
                .clamp(1, if alive > paths / 16 { 2 } else { 8 });
            waiting.extend(dispatches(&program.turn, alive, pixels).repeat(turns as usize));
            let commands = stages.record(work, &std::mem::take(&mut waiting));
            header = stages.device.run_and_read(
                commands,
                [&work.queues, &work.staging],
                size_of::<Header>() as u64,
                bytemuck::pod_read_unaligned,
            )?;
            verify(header[SEAL], advance(seal, turns))?;
            alive = header[QUEUE_PATHS as usize] + header[QUEUE_PATHS as usize + 1];
        }
        waiting.extend(dispatches(&program.closing, paths, pixels));
        let take = |bytes: &[u8]| {
            verify(bytemuck::pod_read_unaligned(&bytes[bytes.len() - size_of::<Plane>()..][..4]), advance(seal, 1))?;
            for ((tile, samples), bytes) in batch.iter_mut().zip(bytes.chunks(job.planes as usize * size_of::<Plane>()))
            {
                let (means, dropped) = bytes.split_at(bytes.len() - size_of::<Plane>());
                bytemuck::cast_slice_mut(tile.planes()).copy_from_slice(means);
                tile.counts.dropped +=
                    dropped.as_chunks().0.iter().map(|&count| u32::from_ne_bytes(count)).sum::<u32>();
                tile.counts.samples += *samples;
            }
            Ok(())
        };
        stages.device.run_and_read(stages.record(work, &waiting), [&work.film, &work.staging], film_bytes, take)??;
        Ok(was_warm.then(|| start.elapsed().as_secs_f32()))
    }

    fn make_room(&mut self, needed: Room) -> Result<(), Fault> {
        let room = self
            .work
            .as_ref()
            .map(|work| work.room)
            .filter(|room| room.path_bytes == needed.path_bytes)
            .unwrap_or_default();
        if room.paths < needed.paths || room.film_bytes < needed.film_bytes || room.value_bytes < needed.value_bytes {
            self.work = None;
            let (paths, film_bytes) = (room.paths.max(needed.paths), room.film_bytes.max(needed.film_bytes));
            self.work = Some(self.stages.work(Room { paths, film_bytes, ..needed })?);
        }
        Ok(())
    }
}

fn advance(seal: &mut u32, steps: u32) -> u32 {
    *seal = seal.wrapping_add(steps);
    *seal
}

/// On Metal, wgpu takes a command buffer that was aborted for one that is done, and the bytes that come back are stale.
fn verify(seal: u32, expected: u32) -> Result<(), Fault> {
    let problem = "it gave up on some of its work, perhaps after a time-out";
    if seal == expected { Ok(()) } else { Err(Fault::Lost(problem.to_owned())) }
}

fn dispatches(stages: &[Stage], paths: u32, pixels: u32) -> Vec<Dispatch<'_>> {
    let count = |threads| match threads {
        Threads::Paths => paths,
        Threads::Pixels => pixels,
        Threads::One => 1,
    };
    stages.iter().map(|(name, threads)| (name.as_str(), count(*threads))).collect()
}
