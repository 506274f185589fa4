//! The passes that come from one pinhole ray through each pixel's centre, and are never filtered.

use tsuya_film::{Pass, Tile};

use super::Job;
use super::path::Paths;
use crate::camera::Placement;
use crate::lanes::*;
use crate::trace::Stream;
use crate::wave::Wave;

#[simd]
pub fn render<S: Simd>(simd: S, job: &Job, tile: &mut Tile, paths: &mut Paths, stream: &mut Stream) {
    if tile.pass(Pass::Distance).is_none() && tile.pass(Pass::Z).is_none() {
        return;
    }
    let Paths { rays, slots, .. } = paths;
    let wave = Wave { first_sample: 0, ..Wave::next(tile, 1, 0) };
    job.look(simd, (&job.view.pinhole(), Placement::CenterFirst), &wave, (rays, slots), stream);
    for at in blocks(rays.len) {
        let hit = rays.hit(simd, at);
        let distance = hit.found().select(hit.distance, float(simd, f32::INFINITY));
        let z = distance * rays.direction.load(simd, at).dot(Vector::splat(simd, job.view.forward));
        for (pass, values) in [(Pass::Distance, distance), (Pass::Z, z)] {
            if let Some([plane]) = tile.pass(pass) {
                for lane in 0..LANES {
                    plane[slots.get(at + lane) as usize] = values[lane];
                }
            }
        }
    }
}
