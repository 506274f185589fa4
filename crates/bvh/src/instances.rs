//! Takes the rays that reach an instance into its prototype's space, and their hits back out.
//!
//! The top level is swept like any BVH. A crowd that reaches an instance goes on to sweep its prototype. Other rays are
//! put off as visits, so that the stream has a full batch, whichever instances they are in.

use bytemuck::Zeroable;
use glam::Vec3;
use tsuya_compile::primitive::Instances;

use crate::rays::Rays;
use crate::rays::WAVE;
use crate::stream::{BATCH, List, PrimitiveWalk, Stream, Walk};
use crate::sweep::{Lists, Slabs, Strays, Sweep};
use crate::top_level::TopLevel;
use crate::wide::Node;
use crate::{Query, run};
use tsuya_kernel::instance::Placed;
use tsuya_kernel::ray::{FAR, Ray};
use tsuya_kernel::shape::Shape;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// A ray reaches this much further within an instance, so that ties are settled by the world's distances.
const OVERREACH: f32 = 1.0 + 4.0 * f32::EPSILON;

/// A thread's working memory for the rays that are within instances.
#[derive(Zeroable)]
pub struct Within {
    /// For each ray, how many times longer distances are in the instance that is being swept.
    stretches: Column<f32, WAVE>,
    /// For each ray whose hit is in an instance, the distance there.
    pub local_distances: Column<f32, WAVE>,
    /// Their entries are distances in the world.
    visits: Strays,
    visited: Column<u32, BATCH>,
    visit_stretches: Column<f32, BATCH>,
}

/// What a sweep of the top level needs.
pub struct TopSweep<'a> {
    pub top: &'a TopLevel,
    pub table: &'a Instances,
    /// For the top level's own strays.
    pub stream: Option<&'a mut Stream>,
}

/// A hit in a prototype's space.
pub struct LocalHit {
    pub distance: f32,
    pub stretch: f32,
    pub id: u32,
    pub instance: u32,
}

#[inline(always)]
pub fn local_reach<S: Simd>(reach: Float<S>, stretch: Float<S>) -> Float<S> {
    (reach * stretch * OVERREACH).min(FAR)
}

impl Within {
    /// Keeps `hit` if it is the ray's best. Two distances in a prototype may round to one in the world. The nearer must
    /// still win, as it does where a route finds both before it returns to the world.
    #[inline(always)]
    pub fn keep_nearer(&mut self, table: &Instances, rays: &mut Rays, index: usize, hit: LocalHit) {
        let (distance, best) = (hit.distance / hit.stretch, rays.distance.get(index));
        let wins_tie = || {
            let (id, instance) = (rays.id.get(index), rays.instance.get(index));
            if instance == 0 || table[instance as usize].prototype != table[hit.instance as usize].prototype {
                return hit.id < id;
            }
            (hit.distance, hit.id, hit.instance) < (self.local_distances.get(index), id, instance)
        };
        if distance < best || (distance == best && wins_tie()) {
            rays.distance.set(index, distance);
            rays.id.set(index, hit.id);
            rays.instance.set(index, hit.instance);
            self.local_distances.set(index, hit.distance);
        }
    }
}

impl Lists {
    #[inline(always)]
    fn keep_local(&mut self, table: &Instances, (rays, query): (&mut Rays, Query), index: usize, hit: LocalHit) {
        if query == Query::Any {
            rays.distance.set(index, -1.0);
            rays.id.set(index, hit.id);
            rays.instance.set(index, hit.instance);
        } else {
            self.within.keep_nearer(table, rays, index, hit);
        }
        let reach = rays.distance.get(index);
        self.rows[0][index % WAVE][7] = reach;
        self.rows[1][index % WAVE][7] = (reach * self.within.stretches.get(index) * OVERREACH).min(FAR);
    }

    /// Some of the rays as they are in the world, and their reaches.
    #[inline(always)]
    fn world_rays<S: Simd>(&self, rays: &Rays, numbers: Uint<S>) -> (Ray<S>, Float<S>) {
        let rows = Gather::new(&self.rows[0], numbers);
        let ((origin, left), (direction, reach)) = (rows.group(0), rows.group(1));
        (Ray { origin, direction, left: left.to_bits(), left_instance: rays.left_instance.gather(numbers) }, reach)
    }

    pub fn keep_local_finds(&mut self, table: &Instances, (rays, query): (&mut Rays, Query), found: usize) {
        for place in 0..found {
            let (index, distance) = (self.finds.rays.get(place) as usize, self.finds.distances.get(place));
            let (stretch, id) = (self.within.stretches.get(index), self.finds.ids.get(place));
            self.keep_local(table, (rays, query), index, LocalHit { distance, stretch, id, instance: self.instance });
        }
    }

    /// Gives the first `len` rays of the list at `depth` their rows in an instance's space.
    #[inline(never)]
    #[simd]
    fn enter<S: Simd>(&mut self, simd: S, (table, instance): (&Instances, u32), rays: &Rays, depth: usize, len: usize) {
        let (mut placed, mut block) = (Placed::all(table, uint(simd, instance), uint(simd, 0)), [[0.0; 8]; LANES]);
        for at in blocks(len) {
            let numbers = self.numbers(simd, depth, at);
            let (ray, reach) = self.world_rays(rays, numbers);
            if table.moves(instance as usize) {
                placed = Placed::all(table, uint(simd, instance), ray.left_instance);
            }
            let (ray, stretch) = placed.local_ray(&ray);
            store_rows(
                &mut block,
                [(ray.origin, Float::from_bits(ray.left)), (ray.direction, local_reach(reach, stretch))],
            );
            let (numbers, stretches) = (*numbers, *stretch);
            for lane in 0..LANES.min(len - at) {
                self.rows[1][numbers[lane] as usize % WAVE] = block[lane];
                self.within.stretches.set(numbers[lane] as usize, stretches[lane]);
            }
        }
        self.instance = instance;
    }

    /// Puts off a block of a list, which is to walk a prototype from `root` on. Returns whether the visits are full.
    #[inline(never)]
    #[simd]
    fn add_visits<S: Simd>(
        &mut self,
        simd: S,
        [instance, root]: [u32; 2],
        corners: [Vec3; 2],
        block: [usize; 3],
    ) -> bool {
        let (numbers, ray, reach) = self.block(simd, block[0], block[1], block[2]);
        let (mut entries, enters) = Slabs::new(&ray, reach).enter(corners);
        let Within { stretches, visits, visited, .. } = &mut self.within;
        if self.instance != 0 {
            entries /= stretches.gather(numbers);
        }
        visited.store(visits.len, uint(simd, instance));
        visits.push(numbers, root, entries, enters)
    }

    /// Starts the visits in the stream, as `copies`.
    #[inline(never)]
    #[simd]
    fn start_visits<S: Simd>(
        &mut self,
        simd: S,
        table: &Instances,
        rays: &Rays,
        copies: &mut Rays,
        stream: &mut Stream,
    ) {
        let len = self.within.visits.len;
        for at in blocks(len) {
            let (ray, reach) = self.world_rays(rays, self.within.visits.rays.load(simd, at));
            let Within { visits, visited, visit_stretches, .. } = &mut self.within;
            let (ray, stretch) = Placed::all(table, visited.load(simd, at), ray.left_instance).local_ray(&ray);
            copies.set(at, &ray, local_reach(reach, stretch));
            visit_stretches.store(at, stretch);
            let live = first_lanes(simd, len - at) & visits.entries.load(simd, at).le(reach);
            stream.admit(visits.roots.load(simd, at), at, &ray, live);
        }
    }

    #[inline(never)]
    #[simd]
    fn end_visits<S: Simd>(&mut self, simd: S, table: &Instances, (rays, query): (&mut Rays, Query), copies: &Rays) {
        let len = std::mem::take(&mut self.within.visits.len);
        for at in blocks(len) {
            for place in set_lanes(copies.hit(simd, at).found() & first_lanes(simd, len - at)).map(|lane| at + lane) {
                let Within { visits, visited, visit_stretches, .. } = &self.within;
                let (distance, stretch) = (copies.distance.get(place), visit_stretches.get(place));
                let hit = LocalHit { distance, stretch, id: copies.id.get(place), instance: visited.get(place) };
                self.keep_local(table, (rays, query), visits.rays.get(place) as usize, hit);
            }
        }
    }

    /// Starts the top level's strays in `stream`.
    #[inline(never)]
    #[simd]
    fn start_strays<S: Simd>(&mut self, simd: S, stream: &mut Stream, reaches: &mut Column<f32, BATCH>) {
        let len = std::mem::take(&mut self.strays.len);
        for at in blocks(len) {
            let rows = Gather::new(&self.rows[0], self.strays.rays.load(simd, at));
            let ((origin, _), (direction, reach)) = (rows.group(0), rows.group(1));
            reaches.store(at, reach);
            let live = first_lanes(simd, len - at) & self.strays.entries.load(simd, at).le(reach);
            stream.admit(self.strays.roots.load(simd, at), at, &Ray::free(origin, direction), live);
        }
    }
}

impl<P: Shape> Sweep<'_, P> {
    /// Sweeps an instance's prototype with the first `len` rays of the list at `depth`.
    pub fn visit_instance<S: Simd>(&mut self, simd: S, [instance, root]: [u32; 2], depth: usize, len: usize) {
        self.lists.enter(simd, (self.table(), instance), self.rays, depth, len);
        self.visit_node(simd, &self.bvh.nodes[root as usize], depth, len);
        self.lists.instance = 0;
    }

    /// `corners` are in the space of the list's rays.
    pub fn add_visits<S: Simd>(&mut self, simd: S, visit: [u32; 2], corners: [Vec3; 2], depth: usize, len: usize) {
        for at in blocks(len) {
            if self.lists.add_visits(simd, visit, corners, [depth, at, len]) {
                self.walk_visits(simd);
            }
        }
    }

    fn walk_visits<S: Simd>(&mut self, simd: S) {
        let (table, bvh, sphere_rule) = (self.table(), self.bvh, self.sphere_rule);
        self.lists.start_visits(simd, table, self.rays, self.copies, self.stream);
        run(simd, self.stream, &mut PrimitiveWalk { bvh, rays: self.copies, first: 0, sphere_rule }, self.query);
        self.lists.end_visits(simd, table, (self.rays, self.query), self.copies);
    }

    /// Ends the visits, and walks the strays of the top level to their ends.
    pub fn walk_top_strays<S: Simd>(&mut self, simd: S) {
        self.walk_visits(simd);
        let Some(TopSweep { top, stream: lent, .. }) = &mut self.instances else { return };
        let (top, stream, mut reaches) = (*top, lent.take().expect("walks of strays don't nest"), Column::zeroed());
        self.lists.start_strays(simd, stream, &mut reaches);
        let visit = &mut |list: &List, leaves: &Column<u32, BATCH>, reaches: &mut Column<f32, BATCH>| {
            let Lists { within: Within { visits, visited, .. }, strays, .. } = &mut *self.lists;
            for place in 0..list.len {
                let stray = list.rays.get(place) as usize;
                let [instance, root] = top.leaf(leaves.get(stray));
                visits.rays.set(place, strays.rays.get(stray));
                visits.roots.set(place, root);
                visits.entries.set(place, 0.0);
                visited.set(place, instance);
            }
            visits.len = list.len;
            self.walk_visits(simd);
            for stray in (0..list.len).map(|place| list.rays.get(place) as usize) {
                reaches.set(stray, self.rays.distance.get(self.lists.strays.rays.get(stray) as usize));
            }
        };
        stream.run::<S, _, true>(simd, &mut InstanceWalk { nodes: &top.nodes, reaches, visit });
        self.instances.iter_mut().zip([stream]).for_each(|(own, stream)| own.stream = Some(stream));
    }
}

/// Takes rays through the instances in their leaves, and shortens their reaches.
type Visit<'a> = dyn FnMut(&List, &Column<u32, BATCH>, &mut Column<f32, BATCH>) + 'a;

/// A walk to the leaves of a top level. It serves every query, as only a blocked ray has a negative reach.
struct InstanceWalk<'a> {
    nodes: &'a [Node],
    reaches: Column<f32, BATCH>,
    visit: &'a mut Visit<'a>,
}

impl Walk for InstanceWalk<'_> {
    #[inline(always)]
    fn nodes(&self) -> &[Node] {
        self.nodes
    }

    #[inline(always)]
    fn reach(&self, ray: usize) -> f32 {
        self.reaches.get(ray)
    }

    #[inline(always)]
    fn prepare(&mut self, rays: &List, leaves: &Column<u32, BATCH>) {
        (self.visit)(rays, leaves, &mut self.reaches);
    }

    #[inline(always)]
    fn test_leaf<S: Simd, const ANY: bool>(&mut self, _: S, ray: usize, _: u32) -> bool {
        self.reach(ray).is_sign_negative()
    }
}
