//! Walks all rays of a queue through a BVH together, depth first (after Barringer and Akenine-Möller 2014, "Dynamic
//! ray stream traversal").
//!
//! The rays of a tile start close together, so many of them need the same nodes. Each node gets the list of those that
//! enter it, and sixteen at a time are tested against one box or primitive, with no stack. Rays that are too few for
//! that are left to the [`Stream`].

use bytemuck::Zeroable;
use glam::Vec3;
use tsuya_compile::primitive::{Instances, Primitive, Sphere, id};
use tsuya_compile::{Bounds, PADDING};

use crate::instances::{TopSweep, Within};
use crate::rays::Rays;
use crate::rays::WAVE;
use crate::stream::{BATCH, PrimitiveWalk, Stream};
use crate::wide::{LEAF, Node, WideBvh};
use crate::{Query, run};
use tsuya_kernel::ray::{Hit, Ray};
use tsuya_kernel::shape::{Shape, Spheres};
use tsuya_lanes::math::safe_recip;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// Fewer rays than this walk a subtree faster one by one: of spheres, which are cheap to test, and of anything else.
const CROWDS: [usize; 2] = [10, 28];
/// The same for a whole instance, and within its prototype. Rays that leave a sweep there are transformed a second time.
const INSTANCE_CROWD: usize = 128;
const PROTOTYPE_CROWD: usize = 48;
/// A deeper BVH is left to the stream from here on.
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
pub struct Finds {
    pub rays: Column<u32, WAVE>,
    pub distances: Column<f32, WAVE>,
    pub ids: Column<u32, WAVE>,
}

/// Rays that are yet to walk a subtree alone.
#[derive(Zeroable)]
pub struct Strays {
    pub rays: Column<u32, BATCH>,
    pub roots: Column<u32, BATCH>,
    pub entries: Column<f32, BATCH>,
    pub len: usize,
}

impl Strays {
    /// Returns whether another block might not fit.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, rays: Uint<S>, root: u32, entries: Float<S>, mask: Mask<S>) -> bool {
        self.rays.pack(self.len, rays, mask);
        self.entries.pack(self.len, entries, mask);
        self.roots.store(self.len, uint(rays.lanes(), root));
        self.len += count(mask);
        self.len > BATCH - LANES
    }
}

/// A thread's working memory for sweeping.
#[derive(Zeroable)]
pub struct Lists {
    /// For each ray: its origin, what it left, its direction and its reach. First in the world, then in `instance`.
    pub rows: [[[f32; 8]; WAVE]; 2],
    /// The one whose prototype is being swept, or 0.
    pub instance: u32,
    pub within: Within,
    levels: [Level; LEVELS],
    pub finds: Finds,
    pub strays: Strays,
    /// A count of finds, which tells whether there have been any since.
    found: usize,
    /// In the first list.
    len: usize,
}

pub struct Sweep<'a, P> {
    pub bvh: &'a WideBvh<P>,
    pub rays: &'a mut Rays,
    pub query: Query,
    pub sphere_rule: Spheres,
    pub lists: &'a mut Lists,
    /// For strays.
    pub stream: &'a mut Stream,
    pub copies: &'a mut Rays,
    /// With these, the sweep starts in their top level.
    pub instances: Option<TopSweep<'a>>,
}

/// Rays in their form for box tests: they cross the plane at `p` at the distance `p * scale + shift`.
pub struct Slabs<S: Simd> {
    scale: Vector<S>,
    /// For a box's least planes and its greatest.
    shifts: [Vector<S>; 2],
    reach: Float<S>,
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    pub fn new(Ray { origin, direction, .. }: &Ray<S>, reach: Float<S>) -> Self {
        let padding = Vector::all(origin.abs().max_element() * PADDING);
        let scale = Vector::new(safe_recip(direction.x), safe_recip(direction.y), safe_recip(direction.z));
        Self { scale, shifts: [(-padding - *origin) * scale, (padding - *origin) * scale], reach }
    }

    /// How far away each ray enters a box, and which do so within their reach.
    #[inline(always)]
    pub fn enter(&self, corners: [Vec3; 2]) -> (Float<S>, Mask<S>) {
        let (mut near, mut far) = (float(self.reach.lanes(), 0.0), self.reach);
        for (axis, scale) in self.scale.axes().into_iter().enumerate() {
            let least = scale.mul_add(corners[0][axis], self.shifts[0].axes()[axis]);
            let greatest = scale.mul_add(corners[1][axis], self.shifts[1].axes()[axis]);
            // Integers are compared by other units. They swap two negative distances, which miss either way.
            let (least, greatest) = (least.to_bits(), greatest.to_bits());
            (near, far) = (
                near.max(Float::from_bits(least.min_signed(greatest))),
                far.min(Float::from_bits(least.max_signed(greatest))),
            );
        }
        (near, near.le(far))
    }
}

#[inline(always)]
fn meets<S: Simd>(ray: &Ray<S>, reach: Float<S>, bounds: Bounds) -> Mask<S> {
    Slabs::new(ray, reach).enter([bounds.min.into(), bounds.max.into()]).1
}

impl Lists {
    /// Starts the rays of the block at `at` that meet `bounds`.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, bounds: Bounds, at: usize, ray: &Ray<S>, reach: Float<S>, live: Mask<S>) {
        let enters = live & meets(ray, reach, bounds);
        if enters.any() {
            store_rows(
                &mut self.rows[0][at..][..LANES],
                [(ray.origin, Float::from_bits(ray.left)), (ray.direction, reach)],
            );
            self.levels[0].rays.pack(self.len, lane_numbers(reach.lanes()) + at as u32, enters);
            self.len += count(enters);
        }
    }

    #[inline(always)]
    fn current_rows(&self) -> &[[f32; 8]; WAVE] {
        &self.rows[usize::from(self.instance != 0)]
    }

    #[inline(always)]
    pub fn numbers<S: Simd>(&self, simd: S, depth: usize, at: usize) -> Uint<S> {
        self.levels[depth % LEVELS].rays.load(simd, at)
    }

    /// A block of a list of `len`: the rays' numbers, the rays, and their reaches. Idle lanes reach nothing.
    #[inline(always)]
    pub fn block<S: Simd>(&self, simd: S, depth: usize, at: usize, len: usize) -> (Uint<S>, Ray<S>, Float<S>) {
        let numbers = self.numbers(simd, depth, at);
        let rows = Gather::new(self.current_rows(), numbers);
        let ((origin, left), (direction, reach)) = (rows.group(0), rows.group(1));
        let ray = Ray { origin, direction, left: left.to_bits(), left_instance: uint(simd, 0) };
        (numbers, ray, first_lanes(simd, len - at).select(reach, float(simd, -1.0)))
    }
}

impl<'a, P: Shape> Sweep<'a, P> {
    #[inline(always)]
    pub fn table(&self) -> &'a Instances {
        self.instances.as_ref().expect("only a sweep of the top level has instances").table
    }

    /// Walks the rays that were admitted to their ends.
    #[inline(never)]
    #[simd]
    pub fn run<S: Simd>(&mut self, simd: S, root: u32, bounds: Bounds) {
        let len = std::mem::take(&mut self.lists.len);
        self.visit(simd, (root, [bounds.min.into(), bounds.max.into()]), 0, len);
        self.walk_strays(simd);
    }

    /// The rays that enter the child's box are the first `len` of the list at `depth`.
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, (child, corners): (u32, [Vec3; 2]), depth: usize, len: usize) {
        let (top, instance) = (self.instances.as_ref().map(|instances| instances.top), self.lists.instance);
        let crowd = if instance == 0 { CROWDS[usize::from(P::KIND != Sphere::KIND)] } else { PROTOTYPE_CROWD };
        let (top, is_alone) = (top.filter(|_| instance == 0), len < crowd || depth + 1 == LEVELS);
        match top {
            Some(top) if child & LEAF != 0 && (is_alone || len < INSTANCE_CROWD) => {
                self.add_visits(simd, top.leaf(child), corners, depth, len)
            }
            Some(top) if child & LEAF != 0 => self.visit_instance(simd, top.leaf(child), depth, len),
            _ if is_alone && instance != 0 => self.add_visits(simd, [instance, child], corners, depth, len),
            _ if is_alone => self.add_strays(simd, (child, corners), depth, len),
            _ if child & LEAF != 0 => self.visit_leaf(simd, child, depth, len),
            _ => self.visit_node(simd, &top.map_or(&self.bvh.nodes, |top| &top.nodes)[child as usize], depth, len),
        }
    }

    #[inline(never)]
    #[simd]
    pub fn visit_node<S: Simd>(&mut self, simd: S, node: &Node, depth: usize, len: usize) {
        let (least, greatest) = (node.corner(simd, 0), node.corner(simd, 1));
        let (children, mut wanted) = (count(least.x.le(greatest.x)).min(LANES), [0; LANES]);
        for at in blocks(len) {
            let (_, ray, reach) = self.lists.block(simd, depth, at, len);
            let (slabs, entered) = (Slabs::new(&ray, reach), &mut self.lists.levels[depth % LEVELS].entered);
            for child in 0..children {
                let lanes = slabs.enter(node.corners_of(child)).1.to_bitmask();
                entered[child][at % WAVE / LANES] = lanes as u16;
                wanted[child] |= lanes;
            }
        }
        let mut waiting = Uint::load(simd, &wanted).ne(0);
        if self.bvh.is_large() {
            set_lanes(waiting).for_each(|child| self.bvh.prefetch(node.children[child]));
        }

        // Nearest first, as seen from one of the rays.
        let [x, y, z, ..] =
            self.lists.current_rows()[self.lists.levels[depth % LEVELS].rays.get(len / 2) as usize % WAVE];
        let origin = Vector::splat(simd, Vec3::new(x, y, z));
        let away = ((least + greatest) * 0.5 - origin).length_squared().to_bits();
        let (keys, found_before) = (away & 0x7fff_fff0 | lane_numbers(simd), self.lists.found);
        while waiting.any() {
            let child = waiting.select(keys, uint(simd, i32::MAX as u32)).reduce_min_signed() as usize % LANES;
            waiting &= lane_numbers(simd).ne(child as u32);
            let [level, below] =
                self.lists.levels.get_disjoint_mut([depth, depth + 1]).expect("there is a level below");
            let mut entering = 0;
            for (at, &lanes) in blocks(len).zip(&level.entered[child]) {
                below.rays.pack_bits(entering, level.rays.load(simd, at), lanes);
                entering += lanes.count_ones() as usize;
            }
            if self.query == Query::Any && self.lists.found != found_before {
                entering = self.drop_blocked(simd, depth + 1, entering);
            }
            self.visit(simd, (node.children[child], node.corners_of(child)), depth + 1, entering);
        }
    }

    /// Takes them off the list of `len` at `depth`, and counts the rest.
    #[inline(always)]
    fn drop_blocked<S: Simd>(&mut self, simd: S, depth: usize, len: usize) -> usize {
        let (list, mut kept) = (&mut self.lists.levels[depth % LEVELS].rays, 0);
        for at in blocks(len) {
            let numbers = list.load(simd, at);
            let is_open = self.rays.distance.gather(numbers).ge(0.0) & first_lanes(simd, len - at);
            list.pack(kept, numbers, is_open);
            kept += count(is_open);
        }
        kept
    }

    #[inline(never)]
    #[simd]
    fn visit_leaf<S: Simd>(&mut self, simd: S, child: u32, depth: usize, len: usize) {
        let (leaf, mut found) = (self.bvh.leaf(simd, child), 0);
        for at in blocks(len) {
            let (numbers, ray, reach) = self.lists.block(simd, depth, at, len);
            let mut hit = Hit { distance: reach, id: uint(simd, id::NONE) };
            let (mut wanted, live) = (0_u32, reach.ge(0.0));
            for lane in (0..leaf.size()).rev() {
                let (member, id) = leaf.member(lane);
                wanted = 2 * wanted
                    + u32::from(P::may_hit(&member, id, &ray).is_none_or(
                        #[inline(always)]
                        |may| (may & live).any(),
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
        self.lists.found = self.lists.found.wrapping_add(found);
        if let Some(TopSweep { table, .. }) = self.instances {
            return self.lists.keep_local_finds(table, (self.rays, self.query), found);
        }
        let Lists { rows: [rows, _], finds, .. } = &mut *self.lists;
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
            let (entries, enters) = Slabs::new(&ray, reach).enter(corners);
            if self.lists.strays.push(numbers, child, entries, enters) {
                self.walk_strays(simd);
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn walk_strays<S: Simd>(&mut self, simd: S) {
        if self.instances.is_some() {
            return self.walk_top_strays(simd);
        }
        let len = std::mem::take(&mut self.lists.strays.len);
        let Lists { rows: [rows, _], strays, finds, .. } = &mut *self.lists;
        for at in blocks(len) {
            let rows = Gather::new(rows, strays.rays.load(simd, at));
            let ((origin, left), (direction, reach)) = (rows.group(0), rows.group(1));
            let ray = Ray { origin, direction, left: left.to_bits(), left_instance: uint(simd, 0) };
            self.copies.set(at, &ray, reach);
            let live = first_lanes(simd, len - at) & strays.entries.load(simd, at).le(reach);
            self.stream.admit(strays.roots.load(simd, at), at, &ray, live);
        }
        let (bvh, sphere_rule, mut found) = (self.bvh, self.sphere_rule, 0);
        run(simd, self.stream, &mut PrimitiveWalk { bvh, rays: self.copies, first: 0, sphere_rule }, self.query);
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
