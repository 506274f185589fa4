//! Walks neighbouring rays through a BVH as one.
//!
//! Boxes are tested against the range of the rays' origins and directions (Wald et al. 2007, "Ray tracing deformable
//! scenes using dynamic bounding volume hierarchies"), and only the primitives that survive against the rays.

use std::ops::Range;

use tsuya_compile::{Bounds, PADDING};

use crate::rays::Rays;
use crate::stack::Stack;
use crate::wide::{LEAF, Node, Subtree, WideBvh};
use tsuya_kernel::ray::{Hit, Ray};
use tsuya_kernel::shape::{Shape, Spheres};
use tsuya_lanes::math::safe_recip;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// A beam that needs more tests than this is wide for its scene, and its rays do better on their own.
pub const BUDGET: usize = 64;

/// So many rays first try one beam for all, which does if it meets no more than `FEW` primitives.
pub const BUNDLE: usize = 16 * LANES;
const FEW: usize = 8;

/// One side of the beam on one axis. It passes the plane at `p` at the distance `p * scale + shift`.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    scale: Float<S>,
    shift: Float<S>,
    /// Whether the beam overlaps a box only after that distance, or else only before it.
    opens: Mask<S>,
}

/// By axis: the leading side, which must reach a box's least plane, and the trailing one, which must not pass its greatest.
pub struct Beam<S: Simd>([[Side<S>; 2]; 3]);

impl<S: Simd> Beam<S> {
    /// `origins` and `directions` are the least and the greatest of each lane.
    #[inline(always)]
    pub fn around(simd: S, origins: [Vector<S>; 2], directions: [Vector<S>; 2], bounds: Bounds) -> Self {
        // Primitives' own boxes are tested unpadded, so the beam takes the BVH's padding as well as the rays'.
        let farthest = origins[0].abs().max_element().max(origins[1].abs().max_element()).reduce_max();
        let padding = PADDING * (farthest + bounds.min.abs().max(bounds.max.abs()).max_element());
        let ([a, b], [c, d]) = (origins, directions);
        Self([
            Self::sides(simd, [a.x, b.x], [c.x, d.x], padding),
            Self::sides(simd, [a.y, b.y], [c.y, d.y], padding),
            Self::sides(simd, [a.z, b.z], [c.z, d.z], padding),
        ])
    }

    #[inline(always)]
    fn sides(simd: S, origins: [Float<S>; 2], directions: [Float<S>; 2], padding: f32) -> [Side<S>; 2] {
        let (leading, trailing) =
            (safe_recip(float(simd, directions[1].reduce_max())), safe_recip(float(simd, directions[0].reduce_min())));
        [
            Side { scale: leading, shift: leading * -(origins[1].reduce_max() + padding), opens: leading.gt(0.0) },
            Side { scale: trailing, shift: trailing * -(origins[0].reduce_min() - padding), opens: trailing.lt(0.0) },
        ]
    }

    /// Goes one step down from `child`, and returns the lanes of the primitives that it may touch there.
    #[inline(always)]
    fn visit<P: Shape>(
        &self,
        simd: S,
        bvh: &WideBvh<P>,
        child: u32,
        reach: f32,
        (stack, size): (&mut Stack, &mut usize),
    ) -> Mask<S> {
        if child & LEAF == 0 {
            self.visit_node(simd, &bvh.nodes[child as usize], reach, (stack, size));
            return Mask::splat(simd, false);
        }
        let leaf = bvh.leaf(simd, child);
        match P::corners(&leaf) {
            Some((least, greatest)) => leaf.live() & self.enter(least, greatest, reach).1,
            None => leaf.live(),
        }
    }

    #[inline(always)]
    pub fn visit_node(&self, simd: S, node: &Node, reach: f32, (stack, size): (&mut Stack, &mut usize)) {
        let (distances, entered) = self.enter(node.corner(simd, 0), node.corner(simd, 1), reach);
        *size = stack.push(*size, distances, Uint::load(simd, &node.children), entered);
    }

    /// How far away the beam may first touch each box, and which it may touch within `reach`.
    #[inline(always)]
    fn enter(&self, least: Vector<S>, greatest: Vector<S>, reach: f32) -> (Float<S>, Mask<S>) {
        let (zero, reach) = (float(least.lanes(), 0.0), float(least.lanes(), reach));
        // A chain for each side halves the latency, which is what bounds a beam's walk.
        let (mut near, mut far) = ([zero; 2], [reach; 2]);
        for (axis, sides) in self.0.iter().enumerate() {
            for (chain, plane) in [least.axes()[axis], greatest.axes()[axis]].into_iter().enumerate() {
                let Side { scale, shift, opens } = sides[chain];
                let distance = plane.mul_add(scale, shift);
                near[chain] = opens.select(distance, zero).max(near[chain]);
                far[chain] = opens.select(reach, distance).min(far[chain]);
            }
        }
        let (near, far) = (near[0].max(near[1]), far[0].min(far[1]));
        (near, near.le(far))
    }
}

/// Improves `hit`, and returns whether it is final.
#[inline(never)]
#[simd]
pub(crate) fn trace<S: Simd, P: Shape>(
    simd: S,
    (bvh, &Subtree { root, bounds, .. }): (&WideBvh<P>, &Subtree),
    ray: &Ray<S>,
    hit: &mut Hit<S>,
    sphere_rule: Spheres,
    stack: &mut Stack,
) -> bool {
    let beam = Beam::around(simd, [ray.origin; 2], [ray.direction; 2], bounds);
    let (mut child, mut size, mut tests, mut reach) = (root, 0, 0, hit.distance.reduce_max());
    while tests < BUDGET && Stack::has_room(size) {
        let candidates = beam.visit(simd, bvh, child, reach, (stack, &mut size));
        if child & LEAF != 0 {
            let leaf = bvh.leaf(simd, child);
            for lane in set_lanes(candidates) {
                let (member, id) = leaf.member(lane);
                hit.keep_nearer(P::intersect(&member, id, ray, sphere_rule));
                tests += 1;
            }
            reach = hit.distance.reduce_max();
        }
        tests += 1;
        let Some(next) = next_within(simd, (stack, &mut size), reach) else { return true };
        child = next;
    }
    false
}

#[inline(always)]
pub fn next_within<S: Simd>(simd: S, (stack, size): (&mut Stack, &mut usize), reach: f32) -> Option<u32> {
    while *size > 0 {
        let (child, within, left) = stack.pop(simd, *size, reach);
        *size = left;
        if within {
            return Some(child);
        }
    }
    None
}

/// Finds the hits of a range of rays and returns true, or leaves them as they are.
#[inline(never)]
#[simd]
pub(crate) fn trace_bundle<S: Simd, P: Shape>(
    simd: S,
    (bvh, &Subtree { root, bounds, .. }): (&WideBvh<P>, &Subtree),
    (rays, bundle): (&mut Rays, Range<usize>),
    sphere_rule: Spheres,
    stack: &mut Stack,
) -> bool {
    let first = rays.ray(simd, bundle.start);
    let (mut origins, mut directions, mut reach) = ([first.origin; 2], [first.direction; 2], float(simd, 0.0));
    for at in bundle.clone().step_by(LANES) {
        let Ray { origin, direction, .. } = rays.ray(simd, at);
        origins = [origins[0].min(origin), origins[1].max(origin)];
        directions = [directions[0].min(direction), directions[1].max(direction)];
        reach = reach.max(rays.distance.load(simd, at));
    }
    let (beam, reach) = (Beam::around(simd, origins, directions, bounds), reach.reduce_max());
    let (mut next, mut size, mut visits, mut members, mut found) = (Some(root), 0, 0, [(0, 0); FEW], 0);
    while let Some(child) = next {
        let candidates = beam.visit(simd, bvh, child, reach, (stack, &mut size));
        visits += 1;
        if found + count(candidates) > FEW || visits > 2 * FEW || !Stack::has_room(size) {
            return false;
        }
        for lane in set_lanes(candidates) {
            members[found] = (child, lane);
            found += 1;
        }
        next = next_within(simd, (stack, &mut size), reach);
    }
    for &(child, lane) in &members[..found] {
        let leaf = bvh.leaf(simd, child);
        let (member, id) = leaf.member(lane);
        for at in bundle.clone().step_by(LANES) {
            let (ray, mut hit) = (rays.ray(simd, at), rays.hit(simd, at));
            if P::may_hit(&member, id, &ray).is_none_or(
                #[inline(always)]
                |may| may.any(),
            ) {
                hit.keep_nearer(P::intersect(&member, id, &ray, sphere_rule));
                rays.set_hit(at, hit);
            }
        }
    }
    true
}
