//! Watches one pixel while the stages run. Without an observer, each stage pays one predictable branch a block.

mod events;
pub mod record;

use std::sync::{Mutex, MutexGuard};

use glam::{UVec2, Vec3};
use record::{Path, Record, Roots};
use tsuya_compile::primitive::{Primitive, Primitives, Sphere, id};
use tsuya_film::{TILE_PIXELS, TILE_SIDE};

use tsuya_bvh::{Rays, WAVE};
use tsuya_kernel::integrator::path::branch;
use tsuya_kernel::ray::Ray;
use tsuya_kernel::shape::sphere;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use crate::wave::{Sums, Wave};

const SAMPLES: usize = WAVE / TILE_PIXELS;
const KEPT_PATHS: usize = 3;
const KEPT_SPHERES: usize = 6;

pub struct Observer {
    /// Within its tile.
    place: usize,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    record: Record,
    /// By branch, and then by sample within the wave.
    paths: Vec<Path>,
    samples: usize,
    /// The places in the shadow queue of gifts that wait there, each with its sample, step and index.
    waiting: Vec<(usize, [usize; 3])>,
    /// The light of media, each with its sample, until the step that it belongs to begins.
    glows: Vec<(usize, record::Source, Vec3)>,
}

/// A lane that holds one of the pixel's samples.
#[derive(Clone, Copy)]
struct Watched {
    lane: usize,
    /// Its place in the log's `paths`.
    sample: usize,
}

impl Observer {
    pub fn new(pixel: UVec2) -> Self {
        Self { place: pixel.y as usize % TILE_SIDE * TILE_SIDE + pixel.x as usize % TILE_SIDE, log: Mutex::default() }
    }

    pub fn into_record(self) -> Record {
        self.log.into_inner().expect("no holder panics").record
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no holder panics")
    }

    fn watched(&self, slots: &[u32; LANES], lanes: u32) -> Vec<Watched> {
        let ours = set_bits(lanes).filter(|&lane| slots[lane] as usize % TILE_PIXELS == self.place);
        ours.map(|lane| Watched { lane, sample: slots[lane] as usize % (WAVE << branch::MAX_DOUBLINGS) / TILE_PIXELS })
            .collect()
    }

    #[inline(never)]
    pub fn start<S: Simd>(&self, simd: S, wave: &Wave, rays: &Rays, slots: &Column<u32, WAVE>) {
        let Log { paths, samples, .. } = &mut *self.log();
        let blank = |sample| Path { sample: wave.first_sample + sample, ..Path::default() };
        (*paths, *samples) =
            ((0..(SAMPLES as u32) << branch::MAX_DOUBLINGS).map(blank).collect(), wave.samples as usize);
        for at in blocks(rays.len) {
            for Watched { lane, sample } in self.watched(&slots.load(simd, at), rays.live(simd, at).to_bitmask()) {
                let ray = rays.ray(simd, at);
                (paths[sample].origin, paths[sample].direction) = (ray.origin.lane(lane), ray.direction.lane(lane));
            }
        }
    }

    /// The shadow queue has been traced, and `light` is what is left of each gift.
    #[inline(never)]
    pub fn settle(&self, primitives: &Primitives, rays: &Rays, light: &Column3<WAVE>) {
        let Log { paths, waiting, .. } = &mut *self.log();
        for (place, [sample, step, index]) in waiting.drain(..) {
            let gift = &mut paths[sample].steps[step].gifts[index];
            match rays.id.get(place) {
                id::NONE => gift.arrived = Vec3::from(light.0.each_ref().map(|column| column.get(place))),
                blocker => {
                    gift.blocker =
                        Some((primitives.object(blocker, rays.instance.get(place)), rays.distance.get(place)))
                }
            }
        }
    }

    /// The wave is over.
    pub fn end(&self, sums: &Sums) {
        let Log { record, paths, glows, samples, .. } = &mut *self.log();
        // The depth limit has ended these paths before a step began.
        for (_, source, light) in glows.drain(..) {
            *record.by_source.entry(source).or_default() += light.as_dvec3();
        }
        let branches = paths.split_off(SAMPLES.min(paths.len()));
        for (sample, mut path) in paths.drain(..).take(*samples).enumerate() {
            let own = branches.iter().skip(sample).step_by(SAMPLES).filter(|branch| !branch.steps.is_empty());
            let theirs = own.clone().flat_map(|branch| &branch.steps).flat_map(|step| &step.gifts);
            (path.branches, path.of_branches) = (own.count(), theirs.clone().map(|gift| gift.arrived).sum());
            path.color = sums.color_of(sample * TILE_PIXELS + self.place);
            for gift in path.steps.iter().flat_map(|step| &step.gifts).chain(theirs).filter(|_| path.color.is_finite())
            {
                *record.by_source.entry(gift.source).or_default() += gift.arrived.as_dvec3();
            }
            record.paths.extend((record.paths.len() < KEPT_PATHS).then(|| path.clone()));
            if record.brightest.as_ref().is_none_or(|best| path.color.element_sum() > best.color.element_sum()) {
                record.brightest = Some(path);
            }
        }
    }

    /// Solves the first ray's quadratic for every sphere that stands in the world, and keeps the nearest.
    #[inline(never)]
    pub fn solve<S: Simd>(&self, simd: S, primitives: &Primitives) {
        let record = &mut self.log().record;
        let (Some(path), table) = (record.paths.first(), &primitives.spheres) else { return };
        let ray = Ray::free(Vector::splat(simd, path.origin), Vector::splat(simd, path.direction));
        let roots = |(index, &Sphere { center, radius }): (u32, &Sphere)| {
            let found = sphere::quadratic(Vector::splat(simd, center), float(simd, radius), &ray);
            let object = primitives.object(id::new(Sphere::KIND, index), 0);
            Roots { object, center, radius, middle: found.middle[0], discriminant: found.discriminant[0] }
        };
        let rank = |roots: &Roots| match roots.middle - roots.discriminant.sqrt() {
            entry if entry > 0.0 => (1, entry),
            _ if roots.discriminant >= 0.0 && roots.middle + roots.discriminant.sqrt() > 0.0 => (0, 0.0),
            _ => (2, -roots.discriminant),
        };
        record.spheres = (0..).zip(&table.rows[..table.placed()]).map(roots).collect();
        record.spheres.sort_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)));
        record.spheres.truncate(KEPT_SPHERES);
    }
}
