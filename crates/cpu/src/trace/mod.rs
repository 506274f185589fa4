//! The intersection stage: what each ray of a queue hits.
//!
//! There are several routes to a hit, and all of them find the one that brute force would, to the bit.

mod beam;
mod depth_buffer;
mod instances;
mod stack;
mod stream;
mod sweep;
#[cfg(test)]
mod tests;
mod wide;

use bytemuck::Zeroable;
pub use depth_buffer::DepthBuffer;
use instances::{Inner, InstanceWalk, Instances};
use stream::{BATCH, PrimitiveWalk, Stream, Walk};
use sweep::{Lists, Sweep};
use tsuya_compile::primitive::{Cylinder, Flat, Instance, Primitives, Sphere, Table, Triangle, id};
use tsuya_compile::tree::{LEAF_SIZE, Layout};
use tsuya_compile::{Bounds, for_each_kind};
use wide::Forest;

use crate::lanes::*;
use crate::ray::Rays;
use crate::shape::{Shape, Spheres, Splat};

#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    /// The nearest hits of rays that run side by side in each block, as the camera's do.
    NearestInBeams,
    Nearest,
    /// Whether anything is in the way. A blocked ray gets some id and a negative distance.
    Any,
}

/// The primitives of one kind, arranged for rays to find.
struct Set<P> {
    /// With their ids.
    loose: Vec<(P, u32)>,

    forest: Forest<P>,
    /// Of the forest's first tree, if that holds the other primitives that stand in the world.
    bounds: Option<Bounds>,
    instances: Option<Instances>,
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
    inner: Inner,
    lists: Lists,
}

impl Tracer {
    pub fn new(primitives: &Primitives, sphere_rule: Spheres) -> Self {
        let (spheres, cylinders) =
            rayon::join(|| Set::new(primitives, &primitives.spheres), || Set::new(primitives, &primitives.cylinders));
        let (flats, triangles) = (Set::new(primitives, &primitives.flats), Set::new(primitives, &primitives.triangles));
        Self { spheres, cylinders, flats, triangles, sphere_rule }
    }

    /// Of the trees over primitives.
    pub fn bytes(&self) -> usize {
        let mut bytes = 0;
        for_each_kind!(|set = self| bytes += set.forest.bytes());
        bytes
    }

    /// `instances` are those of the primitives that it was built from.
    pub fn trace<S: Simd>(
        &self,
        simd: S,
        instances: &[Instance],
        rays: &mut Rays,
        query: Query,
        scratch: &mut Scratch,
    ) {
        // Loose primitives are the large ones, so their hits cut short the walks through every tree.
        for_each_kind!(|set = self| set.trace_loose(simd, rays, query, self.sphere_rule));
        for_each_kind!(|set = self| set.trace_tree(simd, rays, query, self.sphere_rule, scratch));
        self.trace_instances(simd, instances, rays, query, scratch);
    }

    /// Improves hits among the primitives that stand in the world.
    pub fn trace_instances<S: Simd>(
        &self,
        simd: S,
        instances: &[Instance],
        rays: &mut Rays,
        query: Query,
        scratch: &mut Scratch,
    ) {
        if !instances.is_empty() {
            (0..rays.len).for_each(|index| rays.instance.set(index, 0));
            for_each_kind!(|set = self| set.trace_instances(simd, instances, rays, (query, self.sphere_rule), scratch));
        }
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, stream: &mut Stream, walk: &mut impl Walk, query: Query) {
    if query == Query::Any { stream.run::<S, _, true>(simd, walk) } else { stream.run::<S, _, false>(simd, walk) }
}

impl<P: Shape> Set<P> {
    fn new(primitives: &Primitives, table: &Table<P>) -> Self {
        let (Layout { loose, tree }, mut forest) =
            (Layout::new::<LEAF_SIZE>(table.placed(), |row| table.get(row).bounds()), Forest::new());
        let loose = loose.into_iter().map(|index| (table.get(index as usize), id::new(P::KIND, index))).collect();
        let bounds = tree.map(|tree| {
            forest.plant(&tree, table);
            tree.root.bounds
        });
        Self { loose, instances: Instances::new(primitives, table, &mut forest), forest, bounds }
    }

    #[simd]
    fn trace_tree<S: Simd>(&self, simd: S, rays: &mut Rays, query: Query, sphere_rule: Spheres, scratch: &mut Scratch) {
        let (Some(bounds), forest, Scratch { stream, inner, lists }) = (self.bounds, &self.forest, scratch) else {
            return;
        };
        let (tree, stack, is_beamed) = ((forest, bounds), &mut stream.stacks[0], query == Query::NearestInBeams);
        for first in (0..rays.len).step_by(beam::BUNDLE) {
            let bundle = first..rays.len.min(first + beam::BUNDLE);
            if is_beamed && beam::trace_bundle(simd, tree, (rays, bundle.clone()), sphere_rule, stack) {
                continue;
            }
            for at in bundle.step_by(LANES) {
                let (ray, mut hit) = (rays.ray(simd, at), rays.hit(simd, at));
                if is_beamed {
                    let finished = beam::trace(simd, tree, &ray, &mut hit, sphere_rule, stack);
                    rays.set_hit(at, hit);
                    if finished {
                        continue;
                    }
                }
                lists.admit(bounds, at, &ray, hit.distance, rays.live(simd, at));
            }
        }
        Sweep { forest, rays, query, sphere_rule, lists, stream, copies: &mut inner.rays }.run(simd, bounds);
    }

    #[simd]
    fn trace_instances<S: Simd>(
        &self,
        simd: S,
        table: &[Instance],
        rays: &mut Rays,
        (query, sphere_rule): (Query, Spheres),
        Scratch { stream, inner, .. }: &mut Scratch,
    ) {
        let Some(instances) = &self.instances else { return };
        for first in (0..rays.len).step_by(BATCH) {
            for at in blocks(BATCH.min(rays.len - first)) {
                let (ray, reach) = (rays.ray(simd, first + at), rays.distance.load(simd, first + at));
                let enters = sweep::meets(&ray, reach, instances.bounds);
                stream.admit(uint(simd, 0), at, &ray, rays.live(simd, first + at) & enters);
            }
            let outer = PrimitiveWalk { forest: &self.forest, rays, first, sphere_rule };
            run(simd, stream, &mut InstanceWalk { instances, table, inner, outer }, query);
        }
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
                if query != Query::NearestInBeams
                    || P::may_hit(&row, id, &ray).is_none_or(
                        #[inline(always)]
                        |may| may.any_true(),
                    )
                {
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
