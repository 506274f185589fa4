//! Walks all rays of a queue through a tree together, depth first (after Barringer and Akenine-Möller 2014, "Dynamic
//! ray stream traversal").
//!
//! The rays of a tile start close together, so many of them need the same nodes. Each node gets the list of those that
//! enter it, and sixteen at a time are tested against one box or primitive, with no stack. Rays that are too few for
//! that are left to the [`Stream`].

use bytemuck::Zeroable;
use glam::Vec3;
use tsuya_compile::primitive::id;
use tsuya_compile::{Bounds, PADDING};

use super::stream::{BATCH, PrimitiveWalk, Stream};
use super::wide::{Forest, LEAF, Node};
use super::{Query, run};
use crate::lanes::math::safe_recip;
use crate::lanes::*;
use crate::ray::{Hit, Ray, Rays};
use crate::shape::{Shape, Spheres};
use crate::wave::WAVE;

/// Fewer rays than this walk a subtree faster one by one.
const CROWD: usize = 10;
/// A deeper tree is left to the stream from here on.
const LEVELS: usize = 8;

/// The rays at one node of the way down.
#[derive(Zeroable)]
struct Level {
    rays: Column<u32, WAVE>,
    /// For each child and block of `rays`, the lanes that enter it.
    entered: [[u16; WAVE / LANES]; LANES],
}

/// Hits that may be their rays' best.
#[derive(Zeroable)]
struct Finds {
    rays: Column<u32, WAVE>,
    distances: Column<f32, WAVE>,
    ids: Column<u32, WAVE>,
}

/// Rays that are yet to walk a subtree alone.
#[derive(Zeroable)]
struct Strays {
    rays: Column<u32, BATCH>,
    roots: Column<u32, BATCH>,
    entries: Column<f32, BATCH>,
    len: usize,
}

/// A thread's working memory for sweeping.
#[derive(Zeroable)]
pub struct Lists {
    /// For each ray: its origin, what it left, its direction and its reach.
    rows: [[f32; 8]; WAVE],
    levels: [Level; LEVELS],
    finds: Finds,
    strays: Strays,
    /// In the first list.
    len: usize,
}

pub struct Sweep<'a, P> {
    pub forest: &'a Forest<P>,
    pub rays: &'a mut Rays,
    pub query: Query,
    pub sphere_rule: Spheres,
    pub lists: &'a mut Lists,
    /// For strays.
    pub stream: &'a mut Stream,
    pub copies: &'a mut Rays,
}

/// Rays in their form for box tests: they cross the plane at `p` at the distance `p * scale + shift`.
struct Slabs<S: Simd> {
    scale: Vector<S>,
    /// For a box's least planes and its greatest.
    shifts: [Vector<S>; 2],
    reach: Float<S>,
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    fn new(Ray { origin, direction, .. }: &Ray<S>, reach: Float<S>) -> Self {
        let padding = Vector::all(origin.abs().max_element() * PADDING);
        let scale = Vector::new(safe_recip(direction.x), safe_recip(direction.y), safe_recip(direction.z));
        Self { scale, shifts: [(-padding - *origin) * scale, (padding - *origin) * scale], reach }
    }

    /// How far away each ray enters a box, and which do so within their reach.
    #[inline(always)]
    fn enter(&self, corners: [Vec3; 2]) -> (Float<S>, Mask<S>) {
        let (mut near, mut far) = (float(self.reach.token(), 0.0), self.reach);
        for (axis, scale) in self.scale.axes().into_iter().enumerate() {
            let least = scale.mul_add(corners[0][axis], self.shifts[0].axes()[axis]);
            let greatest = scale.mul_add(corners[1][axis], self.shifts[1].axes()[axis]);
            // Integers are compared by other units. They swap two negative distances, which miss either way.
            let (least, greatest) = (least.to_bits().cast_signed(), greatest.to_bits().cast_signed());
            (near, far) = (
                near.max(least.min(greatest).bitcast::<Float<S>>()),
                far.min(least.max(greatest).bitcast::<Float<S>>()),
            );
        }
        (near, near.simd_le(far))
    }
}

#[inline(always)]
pub fn meets<S: Simd>(ray: &Ray<S>, reach: Float<S>, bounds: Bounds) -> Mask<S> {
    Slabs::new(ray, reach).enter([bounds.min.into(), bounds.max.into()]).1
}

impl Lists {
    /// Starts the rays of the block at `at` that meet `bounds`.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, bounds: Bounds, at: usize, ray: &Ray<S>, reach: Float<S>, live: Mask<S>) {
        let enters = live & meets(ray, reach, bounds);
        if enters.any_true() {
            store_rows(
                &mut self.rows[at..][..LANES],
                [(ray.origin, Float::from_bits(ray.left)), (ray.direction, reach)],
            );
            self.levels[0].rays.pack(self.len, lane_numbers(reach.token()) + at as u32, enters);
            self.len += count(enters);
        }
    }

    /// A block of a list of `len`: the rays' numbers, the rays, and their reaches. Idle lanes reach nothing.
    #[inline(always)]
    fn block<S: Simd>(&self, simd: S, depth: usize, at: usize, len: usize) -> (Uint<S>, Ray<S>, Float<S>) {
        let numbers = self.levels[depth % LEVELS].rays.load(simd, at);
        let rows = Gather::new(&self.rows, numbers);
        let ((origin, left), (direction, reach)) = (rows.group(0), rows.group(1));
        let ray = Ray { origin, direction, left: left.to_bits(), left_instance: uint(simd, 0) };
        (numbers, ray, first_lanes(simd, len - at).select(reach, float(simd, -1.0)))
    }
}

impl<P: Shape> Sweep<'_, P> {
    /// Walks the rays that were admitted to their ends.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, bounds: Bounds) {
        let len = std::mem::take(&mut self.lists.len);
        self.visit(simd, (0, [bounds.min.into(), bounds.max.into()]), 0, len);
        self.walk_strays(simd);
    }

    /// The rays that enter the child's box are the first `len` of the list at `depth`.
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, (child, corners): (u32, [Vec3; 2]), depth: usize, len: usize) {
        if len < CROWD || depth + 1 == LEVELS {
            self.add_strays(simd, (child, corners), depth, len);
        } else if child & LEAF == 0 {
            self.visit_node(simd, &self.forest.nodes[child as usize], depth, len);
        } else {
            self.visit_leaf(simd, child, depth, len);
        }
    }

    #[inline(never)]
    #[simd]
    fn visit_node<S: Simd>(&mut self, simd: S, node: &Node, depth: usize, len: usize) {
        let (least, greatest) = (node.corner(simd, 0), node.corner(simd, 1));
        let (children, mut wanted) = (count(least.x.simd_le(greatest.x)).min(LANES), [0; LANES]);
        for at in blocks(len) {
            let (_, ray, reach) = self.lists.block(simd, depth, at, len);
            let (slabs, entered) = (Slabs::new(&ray, reach), &mut self.lists.levels[depth % LEVELS].entered);
            for child in 0..children {
                let lanes = slabs.enter(node.corners_of(child)).1.to_bitmask();
                entered[child][at % WAVE / LANES] = lanes as u16;
                wanted[child] |= lanes as u32;
            }
        }
        let mut waiting = Uint::load_array(simd, wanted).simd_ne(0);
        if self.forest.is_large() {
            set_lanes(waiting).for_each(|child| self.forest.prefetch(node.children[child]));
        }

        // Nearest first, as seen from one of the rays.
        let [x, y, z, ..] = self.lists.rows[self.lists.levels[depth % LEVELS].rays.get(len / 2) as usize % WAVE];
        let origin = Vector::splat(simd, Vec3::new(x, y, z));
        let away = ((least + greatest) * 0.5 - origin).length_squared().to_bits();
        let keys = (away & 0x7fff_fff0 | lane_numbers(simd)).cast_signed();
        while waiting.any_true() {
            let child = waiting.select(keys, Int::splat(simd, i32::MAX)).reduce_min() as usize % LANES;
            waiting &= lane_numbers(simd).simd_ne(child as u32);
            let [level, below] =
                self.lists.levels.get_disjoint_mut([depth, depth + 1]).expect("there is a level below");
            let mut entering = 0;
            for (at, &lanes) in blocks(len).zip(&level.entered[child]) {
                below.rays.pack(entering, level.rays.load(simd, at), Mask::from_bitmask(simd, lanes.into()));
                entering += lanes.count_ones() as usize;
            }
            self.visit(simd, (node.children[child], node.corners_of(child)), depth + 1, entering);
        }
    }

    #[inline(never)]
    #[simd]
    fn visit_leaf<S: Simd>(&mut self, simd: S, child: u32, depth: usize, len: usize) {
        let (leaf, mut found) = (self.forest.leaf(simd, child), 0);
        for at in blocks(len) {
            let (numbers, ray, reach) = self.lists.block(simd, depth, at, len);
            let mut hit = Hit { distance: reach, id: uint(simd, id::NONE) };
            let (mut wanted, live) = (0_u32, reach.simd_ge(0.0));
            for lane in (0..leaf.size()).rev() {
                let (member, id) = leaf.member(lane);
                wanted = 2 * wanted
                    + u32::from(P::may_hit(&member, id, &ray).is_none_or(
                        #[inline(always)]
                        |may| (may & live).any_true(),
                    ));
            }
            for lane in set_bits(wanted) {
                let (member, id) = leaf.member(lane);
                hit.keep_nearer(P::intersect(&member, id, &ray, self.sphere_rule));
            }
            let Finds { rays, distances, ids } = &mut self.lists.finds;
            rays.pack(found, numbers, hit.found());
            distances.pack(found, hit.distance, hit.found());
            ids.pack(found, hit.id, hit.found());
            found += count(hit.found());
        }
        self.keep_finds(found);
    }

    #[inline(always)]
    fn keep_finds(&mut self, found: usize) {
        let Lists { rows, finds, .. } = &mut *self.lists;
        for place in 0..found {
            let index = finds.rays.get(place) as usize % WAVE;
            if self.query == Query::Any {
                self.rays.distance.set(index, -1.0);
                self.rays.id.set(index, finds.ids.get(place));
            } else {
                self.rays.keep_nearer(index, finds.distances.get(place).to_bits(), finds.ids.get(place));
            }
            rows[index][7] = self.rays.distance.get(index);
        }
    }

    #[inline(always)]
    fn add_strays<S: Simd>(&mut self, simd: S, (child, corners): (u32, [Vec3; 2]), depth: usize, len: usize) {
        for at in blocks(len) {
            let (numbers, ray, reach) = self.lists.block(simd, depth, at, len);
            let ((entries, enters), strays) = (Slabs::new(&ray, reach).enter(corners), &mut self.lists.strays);
            strays.rays.pack(strays.len, numbers, enters);
            strays.entries.pack(strays.len, entries, enters);
            strays.roots.store(strays.len, uint(simd, child));
            strays.len += count(enters);
            if strays.len > BATCH - LANES {
                self.walk_strays(simd);
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn walk_strays<S: Simd>(&mut self, simd: S) {
        let len = std::mem::take(&mut self.lists.strays.len);
        let Lists { rows, strays, finds, .. } = &mut *self.lists;
        for at in blocks(len) {
            let rows = Gather::new(rows, strays.rays.load(simd, at));
            let ((origin, left), (direction, reach)) = (rows.group(0), rows.group(1));
            let ray = Ray { origin, direction, left: left.to_bits(), left_instance: uint(simd, 0) };
            self.copies.set(at, &ray, reach);
            let live = first_lanes(simd, len - at) & strays.entries.load(simd, at).simd_le(reach);
            self.stream.admit(strays.roots.load(simd, at), at, &ray, live);
        }
        let (forest, sphere_rule, mut found) = (self.forest, self.sphere_rule, 0);
        run(simd, self.stream, &mut PrimitiveWalk { forest, rays: self.copies, first: 0, sphere_rule }, self.query);
        for at in blocks(len) {
            let hit = self.copies.hit(simd, at);
            let mask = hit.found() & first_lanes(simd, len - at);
            finds.rays.pack(found, strays.rays.load(simd, at), mask);
            finds.distances.pack(found, hit.distance, mask);
            finds.ids.pack(found, hit.id, mask);
            found += count(mask);
        }
        self.keep_finds(found);
    }
}
