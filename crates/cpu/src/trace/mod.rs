//! The intersection stage: what each ray of a queue hits.
//!
//! There are several routes to a hit, and all of them find the one that brute force would, to the bit.

mod beam;
mod depth_buffer;
mod stack;
mod stream;
#[cfg(test)]
mod tests;
mod wide;

pub use depth_buffer::DepthBuffer;
pub use stream::Stream;
use tsuya_compile::primitive::{Cylinder, Flat, Primitives, Sphere, id};
use tsuya_compile::tree::Layout;
use wide::WideTree;

use crate::lanes::*;
use crate::ray::Rays;
use crate::shape::{Shape, Spheres, Splat, for_each_kind};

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
    tree: Option<WideTree<P>>,
}

pub struct Tracer {
    spheres: Set<Sphere>,
    cylinders: Set<Cylinder>,
    flats: Set<Flat>,
    sphere_rule: Spheres,
}

impl Tracer {
    pub fn new(primitives: &Primitives, sphere_rule: Spheres) -> Self {
        let (spheres, cylinders) =
            rayon::join(|| Set::new(&primitives.spheres.rows), || Set::new(&primitives.cylinders.rows));
        Self { spheres, cylinders, flats: Set::new(&primitives.flats.rows), sphere_rule }
    }

    pub fn trace<S: Simd>(&self, simd: S, rays: &mut Rays, query: Query, stream: &mut Stream) {
        // Loose primitives are the large ones, so their hits cut short the walks through every tree.
        for_each_kind!(|set = self| set.trace_loose(simd, rays, query, self.sphere_rule));
        for_each_kind!(|set = self| if let Some(tree) = &set.tree {
            stream.trace(simd, tree, rays, query, self.sphere_rule);
        });
    }
}

impl<P: Shape> Set<P> {
    fn new(rows: &[P]) -> Self {
        let Layout { loose, tree } = Layout::new(rows);
        let loose = loose.into_iter().map(|index| (rows[index as usize], id::new(P::KIND, index))).collect();
        Self { loose, tree: tree.map(|tree| WideTree::new(&tree, rows)) }
    }

    #[simd]
    fn trace_loose<S: Simd>(&self, simd: S, rays: &mut Rays, query: Query, sphere_rule: Spheres) {
        if self.loose.is_empty() {
            return;
        }
        for at in blocks(rays.len) {
            let (ray, mut hit) = (rays.ray(simd, at), rays.hit(simd, at));
            for (row, id) in &self.loose {
                hit.keep_nearer(P::intersect(&Splat(simd, row), uint(simd, *id), &ray, sphere_rule));
            }
            if query == Query::Any {
                hit.distance = hit.found().select(float(simd, -1.0), hit.distance);
            }
            rays.set_hit(at, hit);
        }
    }
}
