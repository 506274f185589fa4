//! Internal to tsuya. Finds what each ray of a queue hits, on the CPU. Nothing that it exports is generic over a SIMD
//! level, so it is compiled beside the shading code and not within it.
//!
//! There are several routes to a hit, and all of them find the one that brute force would, to the bit.

mod beam;
mod coverage;
mod depth_buffer;
mod instance_beam;
mod instances;
mod prune;
mod rays;
mod refit;
mod set;
mod stack;
mod stream;
mod sweep;
#[cfg(test)]
mod tests;
mod top_level;
mod wide;

use bytemuck::Zeroable;
pub use coverage::Coverage;
pub use depth_buffer::{CELL_SIDE, Cells, DepthBuffer};
use instances::TopSweep;
use set::Set;
use stream::{Stream, Walk};
use sweep::{Lists, Sweep};
use tsuya_compile::primitive::{Changes, Cylinder, Flat, Instances, Primitives, Sphere, Triangle};
use tsuya_compile::{Bounds, for_each_kind};

pub use crate::rays::{Rays, WAVE};
use tsuya_kernel::shape::{Shape, Spheres};
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::parallel;

#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    /// The nearest hits of rays that run side by side in each block, as the camera's do.
    NearestInBeams,
    Nearest,
    /// Whether anything is in the way. A blocked ray gets some id and a negative distance.
    Any,
}

pub struct Tracer {
    spheres: Set<Sphere>,
    cylinders: Set<Cylinder>,
    flats: Set<Flat>,
    triangles: Set<Triangle>,
    sphere_rule: Spheres,
}

/// A thread's working memory for tracing.
#[derive(Zeroable)]
pub struct Scratch {
    stream: Stream,
    /// For the top level of instances.
    outer_stream: Stream,
    copies: Rays,
    lists: Lists,
}

impl Tracer {
    pub fn new(primitives: &Primitives, sphere_rule: Spheres) -> Self {
        let (spheres, cylinders) = parallel::join(
            || Set::new(primitives, &primitives.spheres),
            || Set::new(primitives, &primitives.cylinders),
        );
        let (flats, triangles) = (Set::new(primitives, &primitives.flats), Set::new(primitives, &primitives.triangles));
        Self { spheres, cylinders, flats, triangles, sphere_rule }
    }

    /// `primitives` have had these `changes` since it was built or last updated.
    pub fn update(&mut self, primitives: &Primitives, changes: &Changes) {
        self.spheres.update(primitives, &primitives.spheres, &changes.spheres);
        self.cylinders.update(primitives, &primitives.cylinders, &changes.cylinders);
        self.flats.update(primitives, &primitives.flats, &changes.flats);
        self.triangles.update(primitives, &primitives.triangles, &changes.triangles);
    }

    /// Of the BVHs over primitives.
    pub fn bytes(&self) -> usize {
        let mut bytes = 0;
        for_each_kind!(|set = self| bytes += set.bvh.bytes());
        bytes
    }

    /// Around all that is bounded.
    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for_each_kind!(|set = self| bounds = set.boxes().fold(bounds, Bounds::union));
        bounds
    }

    /// `instances` are those of the primitives that it was built from.
    pub fn trace(&self, level: SimdLevel, instances: &Instances, rays: &mut Rays, query: Query, scratch: &mut Scratch) {
        let traced = with_level!(level, |simd| {
            // Loose primitives are the large ones, so their hits cut short the walks through every BVH.
            for_each_kind!(|set = self| set.trace_loose(simd, rays, query, self.sphere_rule));
            for_each_kind!(|set = self| set.trace_world(simd, rays, query, self.sphere_rule, scratch));
        });
        traced.expect("the level is available");
        self.trace_instances(level, instances, rays, query, scratch);
    }

    /// Improves on hits among the primitives that stand in the world.
    pub fn trace_instances(
        &self,
        level: SimdLevel,
        instances: &Instances,
        rays: &mut Rays,
        query: Query,
        scratch: &mut Scratch,
    ) {
        if instances.is_empty() {
            return;
        }
        (0..rays.len.next_multiple_of(LANES)).for_each(|index| rays.instance.set(index, 0));
        let traced = with_level!(level, |simd| {
            for_each_kind!(|set = self| set.trace_instances(simd, instances, rays, (query, self.sphere_rule), scratch));
        });
        traced.expect("the level is available");
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, stream: &mut Stream, walk: &mut impl Walk, query: Query) {
    if query == Query::Any { stream.run::<S, _, true>(simd, walk) } else { stream.run::<S, _, false>(simd, walk) }
}

impl<P: Shape> Set<P> {
    fn boxes(&self) -> impl Iterator<Item = Bounds> {
        let trees = self.world.iter().map(|world| world.bounds).chain(self.instances.iter().map(|top| top.bounds));
        trees.chain(self.loose.iter().filter_map(|(primitive, _)| primitive.bounds().map(Bounds::padded)))
    }

    #[simd]
    fn trace_world<S: Simd>(
        &self,
        simd: S,
        rays: &mut Rays,
        query: Query,
        sphere_rule: Spheres,
        scratch: &mut Scratch,
    ) {
        let (Some(world), bvh, Scratch { stream, copies, lists, .. }) = (self.world, &self.bvh, scratch) else {
            return;
        };
        let (stack, is_beamed) = (&mut stream.stacks[0], query == Query::NearestInBeams);
        for first in (0..rays.len).step_by(beam::BUNDLE) {
            let bundle = first..rays.len.min(first + beam::BUNDLE);
            if is_beamed && beam::trace_bundle(simd, (bvh, &world), (rays, bundle.clone()), sphere_rule, stack) {
                continue;
            }
            for at in bundle.step_by(LANES) {
                let (ray, mut hit) = (rays.ray(simd, at), rays.hit(simd, at));
                if is_beamed {
                    let finished = beam::trace(simd, (bvh, &world), &ray, &mut hit, sphere_rule, stack);
                    rays.set_hit(at, hit);
                    if finished {
                        continue;
                    }
                }
                lists.admit(world.bounds, at, &ray, hit.distance, rays.live(simd, at));
            }
        }
        Sweep { bvh, rays, query, sphere_rule, lists, stream, copies, instances: None }.run(
            simd,
            world.root,
            world.bounds,
        );
    }

    #[simd]
    fn trace_instances<S: Simd>(
        &self,
        simd: S,
        table: &Instances,
        rays: &mut Rays,
        (query, sphere_rule): (Query, Spheres),
        Scratch { stream, outer_stream, copies, lists }: &mut Scratch,
    ) {
        let (Some(top), bvh) = (&self.instances, &self.bvh) else { return };
        let inner_stack = &mut stream.stacks[0];
        let trace_prototype: &mut instance_beam::TracePrototype<S> =
            &mut |prototype, ray, hit| beam::trace(simd, (bvh, prototype), ray, hit, sphere_rule, inner_stack);
        for at in blocks(rays.len) {
            // An idle lane may have no direction, which an instance would turn into one that is not a number.
            let is_beamed = query == Query::NearestInBeams && at + LANES <= rays.len;
            let memory = (&mut lists.within, &mut outer_stream.stacks[0]);
            if !(is_beamed && instance_beam::trace(simd, (top, table), (rays, at), memory, trace_prototype)) {
                lists.admit(top.bounds, at, &rays.ray(simd, at), rays.distance.load(simd, at), rays.live(simd, at));
            }
        }
        let instances = Some(TopSweep { top, table, stream: Some(outer_stream) });
        Sweep { bvh, rays, query, sphere_rule, lists, stream, copies, instances }.run(simd, 0, top.bounds);
    }

    #[simd]
    fn trace_loose<S: Simd>(&self, simd: S, rays: &mut Rays, query: Query, sphere_rule: Spheres) {
        if self.loose.is_empty() {
            return;
        }
        for at in blocks(rays.len) {
            let (ray, mut hit) = (rays.ray(simd, at), rays.hit(simd, at));
            for (row, id) in &self.loose {
                let (row, id) = (Splat(simd, row), uint(simd, *id));
                if P::may_hit(&row, id, &ray).is_none_or(
                    #[inline(always)]
                    |may| may.any(),
                ) {
                    hit.keep_nearer(P::intersect(&row, id, &ray, sphere_rule));
                }
            }
            if query == Query::Any {
                hit.distance = hit.found().select(float(simd, -1.0), hit.distance);
            }
            rays.set_hit(at, hit);
        }
    }
}
