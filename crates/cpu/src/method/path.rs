//! Path tracing, a bounce of all paths at a time: intersect, sort by material, shade, test shadows.

use std::f32::consts::PI;

use bytemuck::Zeroable;
use tsuya_compile::material::{Handle, Kind};

use super::Job;
use crate::camera::Placement;
use crate::lanes::*;
use crate::light;
use crate::material::{Diffuse, Glass, Material, Metal, Phong};
use crate::random::{Dimension, Random};
use crate::ray::{FAR, Rays};
use crate::shadow::Gathered;
use crate::surface::{self, Surface};
use crate::trace::Query;
use crate::wave::{WAVE, Wave};

/// Sorted queues are drained when they hold this many, while they are still in the nearest cache.
const SORTED: usize = 256;
/// Roulette spares a path's first segments: ending them adds more noise than it saves time.
const SPARED_SEGMENTS: u32 = 3;
/// Paths that carry less than this play roulette.
const ROULETTE_THROUGHPUT: f32 = 0.25;

#[derive(Zeroable)]
pub struct Paths<const N: usize = WAVE> {
    pub rays: Rays<N>,
    pub slots: Column<u32, N>,
    /// The share of the light along the ray that reaches the camera.
    throughput: Column3<N>,
}

/// Paths that have hit materials of one kind.
#[derive(Zeroable)]
struct Hits {
    paths: Paths<SORTED>,
    materials: Column<u32, SORTED>,
}

/// Paths that have left the scene.
#[derive(Zeroable)]
struct Misses {
    directions: Column3<SORTED>,
    throughput: Column3<SORTED>,
    slots: Column<u32, SORTED>,
    len: usize,
}

#[derive(Zeroable)]
pub struct Sorted {
    hits: [Hits; Kind::ALL.len()],
    misses: Misses,
}

/// One segment of every path in a wave.
struct Bounce<'a> {
    job: &'a Job<'a>,
    wave: &'a Wave,
    /// From 1, the camera's.
    segment: u32,
    gathered: &'a mut Gathered,
    survivors: &'a mut Paths,
}

#[simd]
pub fn render<S: Simd>(
    simd: S,
    job: &Job,
    wave: &Wave,
    paths: &mut [Paths; 2],
    sorted: &mut Sorted,
    gathered: &mut Gathered,
) {
    let [current, next] = paths;
    let (mut paths, mut survivors) = (current, next);
    job.look(simd, (&job.view, Placement::Random), wave, (&mut paths.rays, &mut paths.slots), &mut gathered.stream);
    for at in blocks(paths.rays.len) {
        paths.throughput.store(at, Vector::all(float(simd, 1.0)));
    }
    for segment in 1.. {
        survivors.rays.len = 0;
        Bounce { job, wave, segment, gathered, survivors }.sort_and_shade(simd, paths, sorted);
        gathered.flush(simd, job.tracer);
        if survivors.rays.len == 0 {
            return;
        }
        std::mem::swap(&mut paths, &mut survivors);
        job.tracer.trace(simd, &mut paths.rays, Query::Nearest, &mut gathered.stream);
    }
}

impl Bounce<'_> {
    #[inline(always)]
    fn sort_and_shade<S: Simd>(&mut self, simd: S, paths: &Paths, Sorted { hits, misses }: &mut Sorted) {
        let tables = self.job.tables;
        // Whatever the last segment hits, the light that it scatters would need one more.
        let kinds = if self.segment < self.job.settings.max_depth { &tables.materials.kinds[..] } else { &[] };
        for at in blocks(paths.rays.len) {
            let (ray, hit, live) = (paths.rays.ray(simd, at), paths.rays.hit(simd, at), paths.rays.live(simd, at));
            let (throughput, slots) = (paths.throughput.load(simd, at), paths.slots.load(simd, at));
            let missed = live & !hit.found();
            misses.directions.pack(misses.len, ray.direction, missed);
            misses.throughput.pack(misses.len, throughput, missed);
            misses.slots.pack(misses.len, slots, missed);
            misses.len += count(missed);
            if misses.len > SORTED - LANES {
                self.escape(simd, misses);
            }

            let handles = surface::materials(&tables.primitives, hit.id, live);
            for &kind in kinds {
                let (mask, queue) = ((handles >> Handle::KIND_SHIFT).simd_eq(kind as u32), &mut hits[kind as usize]);
                if !mask.any_true() {
                    continue;
                }
                let end = queue.paths.rays.len;
                queue.materials.pack(end, handles & Handle::INDEX_MASK, mask);
                queue.paths.throughput.pack(end, throughput, mask);
                queue.paths.slots.pack(end, slots, mask);
                queue.paths.rays.push_traced(&ray, hit, mask);
                if queue.paths.rays.is_full() {
                    self.drain(simd, kind, queue);
                }
            }
        }
        self.escape(simd, misses);
        for &kind in kinds {
            self.drain(simd, kind, &mut hits[kind as usize]);
        }
    }

    #[inline(never)]
    #[simd]
    fn escape<S: Simd>(&mut self, simd: S, misses: &mut Misses) {
        let (lights, from_camera) = (&self.job.tables.lights, self.segment == 1);
        let ambient = if from_camera { Vector::zero(simd) } else { Vector::splat(simd, lights.ambient) };
        for at in blocks(misses.len) {
            let (slots, live) = (misses.slots.load(simd, at), first_lanes(simd, misses.len - at));
            if from_camera && lights.transparent {
                self.gathered.sums.make_transparent(slots, live);
            } else {
                let radiance = light::sky(lights, misses.directions.load(simd, at)) + ambient;
                self.gathered.sums.add(slots, misses.throughput.load(simd, at) * radiance, live);
            }
        }
        misses.len = 0;
    }

    #[inline(never)]
    fn drain<S: Simd>(&mut self, simd: S, kind: Kind, queue: &mut Hits) {
        match kind {
            Kind::Diffuse => self.shade::<S, Diffuse<S>>(simd, queue),
            Kind::Metal => self.shade::<S, Metal<S>>(simd, queue),
            Kind::Glass => self.shade::<S, Glass<S>>(simd, queue),
            Kind::Phong => self.shade::<S, Phong<S>>(simd, queue),
        }
        queue.paths.rays.len = 0;
    }

    #[simd]
    fn shade<S: Simd, M: Material<S>>(&mut self, simd: S, Hits { paths, materials }: &Hits) {
        let tables = self.job.tables;
        for at in blocks(paths.rays.len) {
            let (ray, hit, live) = (paths.rays.ray(simd, at), paths.rays.hit(simd, at), paths.rays.live(simd, at));
            let (throughput, slots) = (paths.throughput.load(simd, at), paths.slots.load(simd, at));
            let surface = Surface::new(simd, &tables.primitives, &ray, &hit, live);
            let material = M::load(&Gather::new(&tables.materials.rows, materials.load(simd, at)), &surface);
            let frame = Frame::around(surface.contact.normal);
            let view = frame.local(-ray.direction);

            for lamp in if M::SPECULAR { &[][..] } else { &tables.lights.punctual } {
                let arrival = light::arrival(lamp, surface.contact.point);
                let light =
                    throughput * material.eval(view, frame.local(arrival.direction)).value * arrival.intensity * PI;
                let to_lamp = surface.spawn(arrival.direction, Mask::splat(simd, false));
                self.gathered.add_if_clear(self.job.tracer, (&to_lamp, arrival.reach), slots, light, live);
            }

            let random = self.wave.random(slots, self.segment);
            let scattered = material.sample(view, &random);
            let throughput = self.roulette(throughput * scattered.weight, &random);
            let onward =
                surface.spawn(frame.world(scattered.direction).normalize(), scattered.direction.z.simd_lt(0.0));
            let (alive, end) = (live & throughput.is_nonzero(), self.survivors.rays.len);
            self.survivors.throughput.pack(end, throughput, alive);
            self.survivors.slots.pack(end, slots, alive);
            self.survivors.rays.push(&onward, float(simd, FAR), alive);
        }
    }

    /// Ends dim paths at random and brightens the rest by as much, which leaves the mean as it was.
    #[inline(always)]
    fn roulette<S: Simd>(&self, throughput: Vector<S>, random: &Random<S>) -> Vector<S> {
        if self.segment < SPARED_SEGMENTS {
            return throughput;
        }
        let survival = (throughput.max_element() * (1.0 / ROULETTE_THROUGHPUT)).min(1.0);
        (throughput / survival).only(!random.single(Dimension::Roulette).simd_ge(survival))
    }
}
