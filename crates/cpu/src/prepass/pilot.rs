//! Pilots: paths from all over the picture, traced only to learn from.

use glam::Vec3;
use tsuya_bvh::WAVE;
use tsuya_lanes::with_level;

use super::{Crew, Log, Vertex};
use crate::branches::Branches;
use crate::context::Context;
use crate::method::path;
use crate::output::Output;
use crate::wave::Wave;
use crate::worker::Worker;

/// Noise counts relative to a pixel's light plus this share of the picture's mean.
const DARK_SHARE: f32 = 0.25;

/// What some waves of pilots found.
pub struct Survey {
    /// Wave by wave.
    pub vertices: Vec<Vec<Vertex>>,
    pub mirrors: Vec<Vec3>,
    /// The mean light of a pixel, without what it sees of lamps and the sky.
    pub mean: f32,
    /// Of one sample, relative to its pixel's level.
    pub variance: f32,
    /// The mean number of vertices in a path.
    pub length: f32,
}

impl Survey {
    /// Of the waves with these `numbers`. `None` if it was stopped.
    pub fn new(crew: &Crew, context: &Context, numbers: std::ops::Range<u32>) -> Option<Self> {
        let size = [context.job.settings.width, context.job.settings.height];
        let logs = crew.run(numbers.len(), &|worker, index| {
            let number = numbers.start + index as u32;
            let [x, y] = super::spread(number.into()).map(f64::from);
            let [x, y] = [x * f64::from(size[0]), y * f64::from(size[1])].map(|offset| offset as u32);
            trace(crew, worker, context, &Wave { x, y, spread: Some(size), ..Wave::apart(number) })
        })?;
        let (mut vertices, mirrors): (Vec<_>, Vec<_>) = logs.into_iter().map(|log| (log.vertices, log.mirrors)).unzip();
        let (paths, firsts) =
            ((vertices.len() * WAVE) as f32, || vertices.iter().flatten().filter(|vertex| vertex.is_first));
        let mean = firsts().map(|vertex| vertex.direct + vertex.indirect).sum::<f32>() / firsts().count().max(1) as f32;
        for vertex in vertices.iter_mut().flatten().filter(|vertex| vertex.level == 0.0) {
            vertex.level = (mean * (1.0 + DARK_SHARE)).max(1e-15);
        }
        let variance = vertices.iter().map(|wave| variance(wave)).sum::<f32>() / vertices.len() as f32;
        // Past this, sums may have overflowed.
        let variance = variance.min(1e9);
        let length = vertices.iter().map(Vec::len).sum::<usize>() as f32 / paths;
        Some(Self { vertices, mirrors: mirrors.concat(), mean, variance, length })
    }

    pub fn dark_level(&self) -> f32 {
        (self.mean * DARK_SHARE).max(1e-15)
    }

    pub fn paths(&self) -> usize {
        self.vertices.len() * WAVE
    }

    pub fn all(&self) -> impl Iterator<Item = &Vertex> + Clone {
        self.vertices.iter().flatten()
    }
}

fn trace(crew: &Crew, worker: &mut Worker, context: &Context, wave: &Wave) -> Log {
    let (Worker { paths: [paths, survivors], sorted, sight, gathered, .. }, mut log) = (worker, Log::new());
    gathered.sums.clear(wave, false);
    let branches = &mut Branches::default();
    let output = &mut Output { log: Some(&mut log), ..Output::new(context, wave, (gathered, survivors), branches) };
    with_level!(crew.level, |simd| path::render(simd, output, paths, sorted, sight));
    log.end_wave(&gathered.sums);
    log
}

/// The mean over a wave's pixels of the variance among their four samples.
fn variance(wave: &[Vertex]) -> f32 {
    let mut pixels = vec![[0.0; 2]; WAVE / 4];
    for vertex in wave.iter().filter(|vertex| vertex.is_first) {
        let (slot, light) = (usize::from(vertex.slot), (vertex.direct + vertex.indirect) / vertex.level);
        let [sum, squares] = &mut pixels[slot >> 10 << 8 | slot & 255];
        (*sum, *squares) = (*sum + light, *squares + light * light);
    }
    pixels.iter().map(|[sum, squares]| (squares - sum * sum / 4.0) / 3.0).sum::<f32>() / pixels.len() as f32
}
