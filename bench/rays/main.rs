//! Times tsuya's tracer and Embree on the same rays, in one thread: `bench/peer embree SCENE...`.
//!
//! The rays are those of every seventh tile: sixteen from the camera for each pixel, their first and their fifth diffuse
//! bounces, and shadow rays from the starts of the fifth to the strongest lamp. `SIMD` names a level for tsuya.

mod embree;

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use embree::Embree;
use glam::{UVec2, Vec2, Vec3, Vec4};
use tsuya_bvh::Query;
use tsuya_compile::{Tables, View};
use tsuya_cpu::{Cpu, SimdLevel};
use tsuya_scene::Settings;

/// The origins and directions of one tile's rays. A shadow ray's is as long as it reaches.
type Wave = Vec<[Vec3; 2]>;

fn camera_waves(view: &View, size: UVec2) -> Vec<Wave> {
    let (across, mut random) = (size.x / 16, fastrand::Rng::with_seed(0));
    let mut ray = |tile: u32, index: u32| {
        let (cell, within) = (index / 256, index / 16 % 16);
        let pixel = UVec2::new(tile % across, tile / across) * 16
            + UVec2::new(cell % 4, cell / 4) * 4
            + UVec2::new(within % 4, within / 4);
        let slope = (pixel.as_vec2() + Vec2::new(random.f32(), random.f32()) - view.principal) * view.pixel_size;
        [view.eye, (view.forward + view.right * slope.x + view.down * slope.y).normalize()]
    };
    (0..across * (size.y / 16)).step_by(7).map(|tile| (0..4096).map(|index| ray(tile, index)).collect()).collect()
}

fn bounced(embree: &Embree, waves: &[Wave]) -> Vec<Wave> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut bounce = |&[origin, direction]: &[Vec3; 2]| {
        let [(distance, normal)] = embree.trace(&[[origin, direction]], Query::Nearest);
        let normal = normal.try_normalize()? * -normal.dot(direction).signum();
        let (height, turn) = (random.f32() * 2.0 - 1.0, Vec2::from_angle(random.f32() * std::f32::consts::TAU));
        let on_sphere = (turn * (1.0 - height * height).sqrt()).extend(height);
        Some([origin + direction * distance + normal * distance * 1e-4, (normal + on_sphere).try_normalize()?])
    };
    waves.iter().map(|wave| wave.iter().filter_map(&mut bounce).collect()).collect()
}

/// They stop short of the `lamp`, which is a centre and a radius.
fn shadows(waves: &[Wave], lamp: Vec4) -> Vec<Wave> {
    let shadow = |&[origin, _]: &[Vec3; 2]| {
        let (direction, distance) = (lamp.truncate() - origin).normalize_and_length();
        [origin, direction * (distance - lamp.w).max(0.1 * distance)]
    };
    waves.iter().map(|wave| wave.iter().map(shadow).collect()).collect()
}

/// Millions of rays a second at the best of three runs, and the distances that were found.
fn timed(waves: &[Wave], mut trace: impl FnMut(&[[Vec3; 2]], &mut Vec<f32>)) -> (f64, Vec<f32>) {
    let (mut best, mut distances) = (0.0_f64, Vec::new());
    for _ in 0..3 {
        distances.clear();
        let start = Instant::now();
        waves.iter().for_each(|wave| trace(wave, &mut distances));
        best = best.max(distances.len() as f64 / start.elapsed().as_secs_f64() / 1e6);
    }
    (best, distances)
}

fn in_packets<const N: usize>(embree: &Embree, waves: &[Wave], query: Query) -> (f64, Vec<f32>) {
    timed(waves, |wave, distances| {
        for rays in wave.chunks(N) {
            distances.extend(embree.trace::<N>(rays, query)[..rays.len()].iter().map(|hit| hit.0));
        }
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let level = SimdLevel::available()
        .find(|level| std::env::var("SIMD").ok().is_none_or(|name| name == level.to_string()))
        .ok_or("there is no SIMD level")?;
    for path in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        let tsuya_formats::Loaded { scene, camera, settings, .. } =
            tsuya_formats::load(path.as_ref(), &Default::default())?;
        let (tables, Settings { width, height, .. }) = (Arc::new(Tables::new(&scene)), settings);
        let lamps = tables.lights.lamps.balls.iter().zip(&tables.lights.lamps.powers);
        let lamp = lamps.max_by(|a, b| a.1.total_cmp(b.1)).map(|(ball, _)| *ball);
        let (embree, cpu) = (Embree::new(&tables.primitives)?, Cpu::new(tables, &Settings::default(), level));
        let camera = camera_waves(&View::new(&camera, width, height), UVec2::new(width, height));
        let first = bounced(&embree, &camera);
        let fifth = (1..5).fold(first.clone(), |waves, _| bounced(&embree, &waves));
        let shadows = lamp.map(|lamp| shadows(&fifth, lamp));
        let kinds = [
            ("camera", camera, Query::NearestInBeams),
            ("first bounce", first, Query::Nearest),
            ("fifth bounce", fifth, Query::Nearest),
        ];
        for (name, waves, query) in kinds.iter().cloned().chain(shadows.map(|waves| ("shadow", waves, Query::Any))) {
            let waves = &waves;
            let (ours, found) = timed(waves, cpu.range_finder(query));
            let (single, wanted) = in_packets::<1>(&embree, waves, query);
            let packets = in_packets::<16>(&embree, waves, query).0;
            let agreeing =
                found
                    .iter()
                    .zip(&wanted)
                    .filter(|&(a, b)| {
                        if query == Query::Any { (*a < 0.0) == (*b < 0.0) } else { (a - b).abs() <= 1e-3 * a.min(*b) }
                    })
                    .count();
            println!(
                "{path}, {name} rays, in millions a second: tsuya {ours:.1}, Embree {single:.1} singly and {packets:.1} in \
                 packets. {:.2}% of the distances agree.",
                100.0 * agreeing as f64 / found.len() as f64
            );
        }
    }
    Ok(())
}
