//! Trains the guiding field on rounds of pilots, each of which is guided by what the earlier ones found.

mod cell;
mod fit;
mod partition;
mod samples;
mod spots;

use glam::Vec3;
use tsuya_bvh::WAVE;
use tsuya_kernel::Job;
use tsuya_kernel::guiding::{CLASSES, Cell, Field, Grid, LOBES, SIDE};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::parallel;

use self::cell::{Moments, Prices};
use self::partition::Partition;
use crate::context::Context;
use crate::prepass::{Crew, Survey, Vertex};

/// In a picture with fewer pixels than this, even a survey would be a large share of the first stage.
const LEAST_PIXELS: usize = 8192;
/// A picture with less relative variance in a sample than this gains less than guiding costs.
const LEAST_VARIANCE: f32 = 0.25;
/// Nor does one whose paths scatter less often than this. Its noise is of the first bounce, which is evenly spread already.
const LEAST_LENGTH: f32 = 2.3;
/// Lobes that would draw less than this share of the light cost more time than they save.
const LEAST_GUIDED: f32 = 0.12;
/// Of all lobes together. The BSDF keeps the rest, which bounds what a wrong fit can cost.
const MAX_CHANCE: f32 = 0.85;
/// Sums are taken over so many parts of the waves, whatever the number of threads.
const PARTS: usize = 16;
/// Each round's share of the pilots.
const ROUNDS: [f32; 2] = [1.0 / 3.0, 2.0 / 3.0];
/// In the first stage.
const MAX_PILOTS: usize = 1 << 17;
/// A cell may see a spot though none of its pilots did. So a spot has at least this chance: for pilots, and afterward.
const SPOT_CHANCES: [f32; 2] = [0.1, 0.02];
/// The most that are kept at once.
const MAX_VERTICES: usize = 1 << 20;

pub fn may_pay(pixels: usize) -> bool {
    pixels >= LEAST_PIXELS
}

pub fn is_wanted(survey: &Survey) -> bool {
    let on_surfaces = survey.all().filter(|vertex| vertex.class.is_some()).count();
    let (firsts, all) = (survey.all().filter(|vertex| vertex.is_first).count(), survey.all().count());
    survey.variance > LEAST_VARIANCE && all as f32 > LEAST_LENGTH * firsts as f32 && 2 * on_surfaces > all
}

/// It traces about a pilot for each pixel. `None` if it was stopped.
pub fn train(crew: &Crew, context: &Context, mut survey: Survey, (pixels, effort): (usize, usize)) -> Option<Field> {
    let (grid, mut waves, mut traced) = (grid(&survey), Vec::new(), survey.vertices.len() as u32);
    for share in ROUNDS {
        let wanted = (pixels.min(MAX_PILOTS) * effort) as f32 * share;
        let count =
            (wanted.min(MAX_VERTICES as f32 / (2.0 * survey.length)) as usize / WAVE).max(1).next_multiple_of(2) as u32;
        let field = learn(crew, grid, &mut waves, survey, SPOT_CHANCES[0]);
        let context = Context { job: Job { guiding: Some(&field), ..context.job.clone() }, ..context.clone() };
        survey = Survey::new(crew, &context, traced..traced + count)?;
        traced += count;
    }
    Some(learn(crew, grid, &mut waves, survey, SPOT_CHANCES[1]))
}

/// Around all but the outermost vertices, which may lie far off on a ground.
fn grid(survey: &Survey) -> Grid {
    let step = survey.all().count() / 2048 + 1;
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let mut places: Vec<f32> = survey.all().step_by(step).map(|vertex| vertex.point[axis]).collect();
        places.sort_unstable_by(f32::total_cmp);
        [places[places.len() / 100], places[places.len() - 1 - places.len() / 100]]
    });
    let [corner, end] = [0, 1].map(|side| Vec3::new(x[side], y[side], z[side]));
    let size = (end - corner).max(Vec3::splat(0.05 * (end - corner).max_element() + 1e-15));
    Grid { corner, scale: SIDE as f32 / size }
}

/// Vertices in media get a voxel past the last.
#[simd]
fn locate<S: Simd>(simd: S, grid: &Grid, wave: &mut [Vertex]) {
    for block in wave.chunks_mut(LANES) {
        let voxels = *grid.voxel(crate::load_vectors(simd, block.iter().map(|vertex| vertex.point)), uint(simd, 0));
        for (vertex, voxel) in block.iter_mut().zip(voxels) {
            vertex.voxel = voxel + vertex.class.map_or(CLASSES, u32::from) * SIDE.pow(3);
        }
    }
}

/// Adds the vertices of a `survey` to those of the earlier `waves`, and learns from all.
fn learn(crew: &Crew, grid: Grid, waves: &mut Vec<Vec<Vertex>>, mut survey: Survey, spot_chance: f32) -> Field {
    parallel::for_each(&mut survey.vertices, |_, wave| _ = with_level!(crew.level, |simd| locate(simd, &grid, wave)));
    waves.append(&mut survey.vertices);
    while waves.iter().map(Vec::len).sum::<usize>() > MAX_VERTICES {
        waves.remove(0);
    }
    let partition = Partition::new(&grid, waves);
    let parts = || waves.chunks(waves.len().div_ceil(PARTS));
    let mut moments = vec![Moments::default(); partition.cells()];
    for part in parallel::map(parts(), |waves| Moments::by_cell(&partition, waves)) {
        moments.iter_mut().zip(&part).for_each(|(sum, own)| *sum = sum.plus(own, 1.0));
    }
    let prices = Prices::new(&moments, &survey);
    let far = 100.0 * SIDE as f32 / grid.scale.min_element();
    let picked =
        parallel::map(parts(), |waves| (samples::by_cell(&partition, &moments, waves), spots::hits(waves, far)));
    let (samples, hits): (Vec<_>, Vec<_>) = picked.into_iter().unzip();
    let spots = spots::find(&hits.concat());
    let cells = parallel::map(moments.iter().enumerate(), |(number, moments)| {
        let (mut cell, samples) =
            (moments.cell(&prices), Vec::from_iter(samples.iter().flat_map(|part| &part[number])));
        with_level!(crew.level, |simd| fit::fit(simd, (&samples, moments.count), &spots, &mut cell));
        let least = spot_chance / (spots.len() as f32).sqrt();
        cell.chances[LOBES..][..spots.len()].iter_mut().for_each(|chance| *chance = chance.max(least));
        let scale = (MAX_CHANCE / cell.chances.iter().sum::<f32>()).min(1.0);
        cell.chances = cell.chances.map(|chance| chance * scale);
        cell
    });
    let chance = |(cell, moments): (&Cell, &Moments)| cell.chances.iter().sum::<f32>() * moments.indirect;
    let guided = cells.iter().zip(&moments).map(chance).sum::<f32>();
    let has_lobes = guided > LEAST_GUIDED * moments.iter().map(|own| own.indirect).sum::<f32>();
    Field { grid, voxels: partition.voxels, cells, spots, dark_level: survey.dark_level(), has_lobes }
}
