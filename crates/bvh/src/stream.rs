//! Walks many unrelated rays through a BVH at once.
//!
//! One ray is tested against a whole node or leaf in lanes. Rays take turns, a step each, and wait in a list for the
//! kind of step that they need next. So no branch depends on what a ray hits, and the memory that one ray needs
//! arrives while the others work.

use bytemuck::Zeroable;
use tsuya_compile::PADDING;

use crate::rays::Rays;
use crate::stack::Stack;
use crate::wide::{LEAF, Node, WideBvh};
use tsuya_kernel::ray::Ray;
use tsuya_kernel::shape::{Shape, Spheres};
use tsuya_lanes::math::safe_recip;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// How many rays are in flight.
pub const BATCH: usize = 128;

/// Ray numbers within the batch.
#[derive(Zeroable)]
pub struct List {
    pub rays: Column<u32, { 2 * BATCH }>,
    pub len: usize,
}

/// A ray's form for box tests: it crosses the plane at `p` at the distance `p * scale + shift`.
#[derive(Zeroable)]
struct Slabs {
    scale: Column3<BATCH>,
    near_shift: Column3<BATCH>,
    far_shift: Column3<BATCH>,
}

/// The rays in flight, and where each of them is in a BVH.
#[derive(Zeroable)]
pub struct Stream {
    slabs: Slabs,
    pub(crate) stacks: [Stack; BATCH],
    sizes: Column<u32, BATCH>,
    /// The child that each ray visits next.
    next: Column<u32, BATCH>,
    at_node: List,
    at_leaf: List,
    choosing: List,
}

/// A BVH, and the batch of rays that walk it.
pub trait Walk {
    fn nodes(&self) -> &[Node];

    fn reach(&self, ray: usize) -> f32;

    /// Whether prefetching pays.
    #[inline(always)]
    fn is_large(&self) -> bool {
        false
    }

    #[inline(always)]
    fn prefetch(&self, _child: u32) {}

    /// Work for all `rays` together before each tests its leaf, which is in `leaves`.
    #[inline(always)]
    fn prepare(&mut self, _rays: &List, _leaves: &Column<u32, BATCH>) {}

    /// Keeps the leaf's nearest hit if it is the ray's best. Returns whether that ends a search for any hit.
    fn test_leaf<S: Simd, const ANY: bool>(&mut self, simd: S, ray: usize, child: u32) -> bool;
}

/// A walk to leaves of primitives.
pub struct PrimitiveWalk<'a, P> {
    pub bvh: &'a WideBvh<P>,
    pub rays: &'a mut Rays,
    /// The batch's first place in `rays`.
    pub first: usize,
    pub sphere_rule: Spheres,
}

impl Stream {
    /// Starts rays at their `roots`. They are the batch's from `at` on.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, roots: Uint<S>, at: usize, ray: &Ray<S>, live: Mask<S>) {
        let (simd, padding) = (roots.lanes(), ray.origin.abs().max_element() * PADDING);
        for (axis, (origin, direction)) in ray.origin.axes().into_iter().zip(ray.direction.axes()).enumerate() {
            let scale = safe_recip(direction);
            let padding = padding.copysign(scale);
            self.slabs.scale.0[axis].store(at, scale);
            self.slabs.near_shift.0[axis].store(at, (-padding - origin) * scale);
            self.slabs.far_shift.0[axis].store(at, (padding - origin) * scale);
        }
        self.sizes.store(at, uint(simd, 0));
        self.next.store(at, roots);
        // A ray that is not finite would enter every box, even the empty ones, which lead back to the root.
        let live = live & (ray.origin.abs() + ray.direction.abs()).mean().lt(f32::MAX);
        let is_leaf = has(roots, LEAF);
        for (list, mask) in [(&mut self.at_node, live & !is_leaf), (&mut self.at_leaf, live & is_leaf)] {
            list.rays.pack(list.len, lane_numbers(simd) + at as u32, mask);
            list.len += count(mask);
        }
    }

    /// Walks the rays that were admitted to their ends.
    #[inline(never)]
    #[simd]
    pub fn run<S: Simd, W: Walk, const ANY: bool>(&mut self, simd: S, walk: &mut W) {
        while self.at_node.len + self.at_leaf.len + self.choosing.len > 0 {
            self.visit_nodes::<S, W, ANY>(simd, walk);
            self.visit_leaves::<S, W, ANY>(simd, walk);
            self.choose(simd, walk);
        }
    }

    #[inline(always)]
    fn visit_nodes<S: Simd, W: Walk, const ANY: bool>(&mut self, simd: S, walk: &mut W) {
        let mut choosing = self.choosing.len;
        for place in 0..self.at_node.len {
            let ray = self.at_node.rays.get(place) as usize % BATCH;
            let (child, mut size) = (self.next.get(ray), self.sizes.get(ray) as usize);
            if Stack::has_room(size) {
                let node = &walk.nodes()[child as usize];
                let (distances, entered) = self.slabs.enter(simd, ray, node, walk.reach(ray));
                size = self.stacks[ray].push(size, distances, Uint::load(simd, &node.children), entered);
            } else if self.slabs.descend::<S, W, ANY>(simd, walk, ray, child) {
                size = 0;
            }
            self.sizes.set(ray, size as u32);
            self.choosing.rays.set(choosing, ray as u32);
            choosing += usize::from(size > 0);
        }
        self.choosing.len = choosing;
    }

    #[inline(always)]
    fn visit_leaves<S: Simd, W: Walk, const ANY: bool>(&mut self, simd: S, walk: &mut W) {
        walk.prepare(&self.at_leaf, &self.next);
        let mut choosing = self.choosing.len;
        for place in 0..self.at_leaf.len {
            let ray = self.at_leaf.rays.get(place) as usize % BATCH;
            let blocked = walk.test_leaf::<S, ANY>(simd, ray, self.next.get(ray));
            self.choosing.rays.set(choosing, ray as u32);
            choosing += usize::from((self.sizes.get(ray) > 0) & !blocked);
        }
        self.choosing.len = choosing;
    }

    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, walk: &impl Walk) {
        let (mut at_node, mut at_leaf, mut choosing) = (0, 0, 0);
        let large = walk.is_large();
        for place in 0..self.choosing.len {
            let ray = self.choosing.rays.get(place) as usize % BATCH;
            let reach = walk.reach(ray);
            let (child, within, size) = self.stacks[ray].pop(simd, self.sizes.get(ray) as usize, reach);
            if large {
                walk.prefetch(std::hint::select_unpredictable(within, child, 0));
            }
            self.sizes.set(ray, size as u32);
            self.next.set(ray, child);
            self.at_node.rays.set(at_node, ray as u32);
            self.at_leaf.rays.set(at_leaf, ray as u32);
            self.choosing.rays.set(choosing, ray as u32);
            at_node += usize::from(within & (child & LEAF == 0));
            at_leaf += usize::from(within & (child & LEAF != 0));
            choosing += usize::from(!within & (size > 0));
        }
        (self.at_node.len, self.at_leaf.len, self.choosing.len) = (at_node, at_leaf, choosing);
    }
}

impl Slabs {
    /// How far away one ray enters each child of `node`, and which it enters within `reach`.
    #[inline(always)]
    fn enter<S: Simd>(&self, simd: S, ray: usize, node: &Node, reach: f32) -> (Float<S>, Mask<S>) {
        let (mut near, mut far) = (float(simd, 0.0), float(simd, reach));
        for (axis, planes) in node.planes.iter().enumerate() {
            let scale = self.scale.0[axis].get(ray);
            let backward = usize::from(scale.is_sign_negative());
            near = Float::load(simd, &planes[backward]).mul_add(scale, self.near_shift.0[axis].get(ray)).max(near);
            far = Float::load(simd, &planes[1 - backward]).mul_add(scale, self.far_shift.0[axis].get(ray)).min(far);
        }
        (near, near.le(far))
    }

    /// Plain recursion, for a ray whose stack is full. Returns whether the ray is blocked.
    #[cold]
    #[inline(never)]
    #[simd]
    fn descend<S: Simd, W: Walk, const ANY: bool>(&self, simd: S, walk: &mut W, ray: usize, child: u32) -> bool {
        if child & LEAF != 0 {
            let (mut alone, mut leaves) = (List { len: 1, ..List::zeroed() }, Column::zeroed());
            alone.rays.set(0, ray as u32);
            leaves.set(ray, child);
            walk.prepare(&alone, &leaves);
            return walk.test_leaf::<S, ANY>(simd, ray, child);
        }
        let node = &walk.nodes()[child as usize];
        let (children, (_, entered)) = (node.children, self.enter(simd, ray, node, walk.reach(ray)));
        set_lanes(entered).any(|lane| self.descend::<S, W, ANY>(simd, walk, ray, children[lane]))
    }
}

impl<P: Shape> Walk for PrimitiveWalk<'_, P> {
    #[inline(always)]
    fn nodes(&self) -> &[Node] {
        &self.bvh.nodes
    }

    #[inline(always)]
    fn reach(&self, ray: usize) -> f32 {
        self.rays.distance.get(self.first + ray)
    }

    #[inline(always)]
    fn is_large(&self) -> bool {
        self.bvh.is_large()
    }

    #[inline(always)]
    fn prefetch(&self, child: u32) {
        self.bvh.prefetch(child);
    }

    #[inline(always)]
    fn test_leaf<S: Simd, const ANY: bool>(&mut self, simd: S, ray: usize, child: u32) -> bool {
        let (leaf, index) = (self.bvh.leaf(simd, child), self.first + ray);
        let (hit, real) = P::intersect(&leaf, leaf.ids(), &self.rays.splat(simd, index), self.sphere_rule);
        let (real, reach, best_id) = (real & leaf.live(), self.rays.distance.get(index), self.rays.id.get(index));
        if ANY {
            let blocked = (real & hit.distance.le(reach)).any();
            let blocked_bits = u32::from(blocked).wrapping_neg();
            self.rays.distance.set(index, f32::from_bits(reach.to_bits() | (blocked_bits << 31)));
            self.rays.id.set(index, best_id & !blocked_bits);
            return blocked;
        }
        // Positive floats sort as their bits do. Ids ascend within a leaf, so of equal hits the first lane is the one.
        let distances = real.select(hit.distance.to_bits(), uint(simd, i32::MAX as u32));
        let nearest = distances.reduce_min_signed();
        let lane = distances.eq(nearest).to_bitmask().trailing_zeros() as usize % LANES;
        self.rays.keep_nearer(index, nearest, hit.id[lane]);
        false
    }
}
