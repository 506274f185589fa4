//! Walks sixteen neighbouring rays through a tree as one.
//!
//! Boxes are tested against the range of the rays' origins and directions (Wald et al. 2007, "Ray tracing deformable
//! scenes using dynamic bounding volume hierarchies"), and only the primitives that survive against the rays.

use tsuya_compile::{Bounds, PADDING};

use super::stack::Stack;
use super::wide::{Forest, LEAF};
use crate::lanes::math::safe_recip;
use crate::lanes::*;
use crate::ray::{Hit, Ray};
use crate::shape::{Shape, Spheres};

/// A beam that needs more tests than this is wide for its scene, and its rays do better on their own.
const BUDGET: usize = 64;

/// One side of the beam on one axis. It passes the plane at `p` at the distance `p * scale + shift`.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    scale: Float<S>,
    shift: Float<S>,
    /// Whether the beam overlaps a box only after that distance, or else only before it.
    opens: Mask<S>,
}

/// By axis: the leading side, which must reach a box's least plane, and the trailing one, which must not pass its greatest.
struct Beam<S: Simd>([[Side<S>; 2]; 3]);

impl<S: Simd> Beam<S> {
    #[inline(always)]
    fn around(simd: S, ray: &Ray<S>, tree: Bounds) -> Self {
        // Primitives' own boxes are tested unpadded, so the beam takes the tree's padding as well as the rays'.
        let magnitude = ray.origin.abs().max_element().reduce_max() + tree.min.abs().max(tree.max.abs()).max_element();
        let (origin, direction, padding) = (ray.origin, ray.direction, PADDING * magnitude);
        Self([
            Self::sides(simd, origin.x, direction.x, padding),
            Self::sides(simd, origin.y, direction.y, padding),
            Self::sides(simd, origin.z, direction.z, padding),
        ])
    }

    #[inline(always)]
    fn sides(simd: S, origin: Float<S>, direction: Float<S>, padding: f32) -> [Side<S>; 2] {
        let (leading, trailing) =
            (safe_recip(float(simd, direction.reduce_max())), safe_recip(float(simd, direction.reduce_min())));
        [
            Side { scale: leading, shift: leading * -(origin.reduce_max() + padding), opens: leading.simd_gt(0.0) },
            Side { scale: trailing, shift: trailing * -(origin.reduce_min() - padding), opens: trailing.simd_lt(0.0) },
        ]
    }

    /// How far away the beam may first touch each box, and which it may touch within `reach`.
    #[inline(always)]
    fn enter(&self, least: Vector<S>, greatest: Vector<S>, reach: f32) -> (Float<S>, Mask<S>) {
        let (mut near, mut far) = (float(least.simd(), 0.0), float(least.simd(), reach));
        for (axis, sides) in self.0.iter().enumerate() {
            for (side, plane) in sides.iter().zip([least.axes()[axis], greatest.axes()[axis]]) {
                let distance = plane.mul_add(side.scale, side.shift);
                (near, far) = (side.opens.select(distance.max(near), near), side.opens.select(far, distance.min(far)));
            }
        }
        (near, near.simd_le(far))
    }
}

/// Improves `hit`, and returns whether it is final.
#[inline(always)]
pub(super) fn trace<S: Simd, P: Shape>(
    simd: S,
    (tree, bounds): (&Forest<P>, Bounds),
    ray: &Ray<S>,
    hit: &mut Hit<S>,
    sphere_rule: Spheres,
    stack: &mut Stack,
) -> bool {
    let beam = Beam::around(simd, ray, bounds);
    let (mut child, mut size, mut tests, mut reach) = (0, 0, 0, hit.distance.reduce_max());
    while tests < BUDGET && Stack::has_room(size) {
        if child & LEAF == 0 {
            let node = &tree.nodes[child as usize];
            let (distances, entered) = beam.enter(node.corner(simd, 0), node.corner(simd, 1), reach);
            size = stack.push(size, distances, Uint::load_array_ref(simd, &node.children), entered);
        } else {
            let leaf = tree.leaf(simd, child);
            let mut candidates = leaf.live();
            if let Some((least, greatest)) = P::corners(&leaf) {
                candidates &= beam.enter(least, greatest, reach).1;
            }
            for lane in set_lanes(candidates) {
                let (member, id) = leaf.member(lane);
                hit.keep_nearer(P::intersect(&member, id, ray, sphere_rule));
                tests += 1;
            }
            reach = hit.distance.reduce_max();
        }
        tests += 1;
        let mut within = false;
        while !within {
            if size == 0 {
                return true;
            }
            (child, within, size) = stack.pop(simd, size, reach);
        }
    }
    false
}
