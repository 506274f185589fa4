//! The second level: a tree whose leaves are instances. The rays that reach one walk its prototype's tree together.

use bytemuck::Zeroable;
use rayon::prelude::*;
use tsuya_compile::Bounds;
use tsuya_compile::primitive::{Instance, Primitives, Prototype, Table, id};
use tsuya_compile::tree::{LEAF_SIZE, Tree};

use super::stream::{BATCH, List, PrimitiveWalk, Stream, Walk};
use super::wide::{self, Forest, Node};
use crate::instance::Placed;
use crate::lanes::*;
use crate::ray::{FAR, Ray, Rays};
use crate::shape::Shape;

/// The instances whose prototypes are of one kind.
pub struct Instances {
    pub bounds: Bounds,
    nodes: Vec<Node>,
    /// Leaf by leaf, the instance and the root of its prototype's tree.
    leaves: Vec<[u32; 2]>,
}

/// A thread's working memory for the rays that are within instances.
#[derive(Zeroable)]
pub struct Inner {
    pub rays: Rays,
    stream: Stream,
    instances: Column<u32, BATCH>,
    roots: Column<u32, BATCH>,
    stretches: Column<f32, BATCH>,
}

impl Instances {
    /// Plants the prototypes' trees in `forest`.
    pub fn new<P: Shape>(primitives: &Primitives, table: &Table<P>, forest: &mut Forest<P>) -> Option<Self> {
        let build = |prototype: &Prototype| {
            (prototype.kind == P::KIND)
                .then(|| Tree::new::<LEAF_SIZE>(prototype.rows.clone(), |row| table.get(row).bounds()))
        };
        let trees: Vec<Option<Tree>> = primitives.prototypes.par_iter().map(build).collect();
        let mut plant = |tree: Tree| (forest.plant(&tree, table), tree.root.bounds);
        let planted: Vec<Option<(u32, Bounds)>> = trees.into_iter().map(|tree| tree.map(&mut plant)).collect();
        let member = |(number, instance): (u32, &Instance)| {
            let (root, bounds) = planted[instance.prototype as usize]?;
            Some(([number, root], bounds.transformed(&instance.transform())))
        };
        let members: Vec<([u32; 2], Bounds)> = (0..).zip(&primitives.instances).skip(1).filter_map(member).collect();
        if members.is_empty() {
            return None;
        }
        let (tree, mut nodes) = (Tree::new::<1>(0..members.len(), |member| Some(members[member].1)), Vec::new());
        wide::widen(&tree.root, 0, &mut nodes);
        let leaves = tree.order.iter().map(|&member| members[member as usize].0).collect();
        Some(Self { bounds: tree.root.bounds, nodes, leaves })
    }
}

pub struct InstanceWalk<'a, P> {
    pub instances: &'a Instances,
    pub table: &'a [Instance],
    pub inner: &'a mut Inner,
    /// The rays in the world.
    pub outer: PrimitiveWalk<'a, P>,
}

impl<P: Shape> Walk for InstanceWalk<'_, P> {
    #[inline(always)]
    fn nodes(&self) -> &[Node] {
        &self.instances.nodes
    }

    #[inline(always)]
    fn reach(&self, ray: usize) -> f32 {
        self.outer.reach(ray)
    }

    #[inline(always)]
    fn prepare<S: Simd, const ANY: bool>(&mut self, simd: S, rays: &List, leaves: &Column<u32, BATCH>) {
        self.enter(simd, rays, leaves);
        let (Inner { rays: local, stream, .. }, PrimitiveWalk { forest, sphere_rule, .. }) =
            (&mut *self.inner, &self.outer);
        stream.run::<S, _, ANY>(simd, &mut PrimitiveWalk { forest, rays: local, first: 0, sphere_rule: *sphere_rule });
        self.leave::<ANY>(rays);
    }

    #[inline(always)]
    fn test_leaf<S: Simd, const ANY: bool>(&mut self, _: S, ray: usize, _: u32) -> bool {
        ANY && self.reach(ray).is_sign_negative()
    }
}

impl<P: Shape> InstanceWalk<'_, P> {
    #[inline(never)]
    #[simd]
    fn enter<S: Simd>(&mut self, simd: S, list: &List, leaves: &Column<u32, BATCH>) {
        let (inner, rays) = (&mut *self.inner, &*self.outer.rays);
        for place in 0..list.len {
            let [instance, root] = self.instances.leaves[wide::leaf_place(leaves.get(list.rays.get(place) as usize))];
            inner.instances.set(place, instance);
            inner.roots.set(place, root);
        }
        for at in blocks(list.len) {
            let index = list.rays.load(simd, at) + self.outer.first as u32;
            let (origin, direction) = (rays.origin.gather(index), rays.direction.gather(index));
            let ray = Ray {
                origin,
                direction,
                left: rays.left.gather(index),
                left_instance: rays.left_instance.gather(index),
            };
            let (ray, stretch) = Placed::all(self.table, inner.instances.load(simd, at)).local_ray(&ray);
            // A little further than the best hit so far, so that ties are settled by the world's distances alone.
            let reach = (rays.distance.gather(index) * stretch * (1.0 + 4.0 * f32::EPSILON)).min(FAR);
            inner.rays.set(at, &ray, reach);
            inner.stretches.store(at, stretch);
            inner.stream.admit(inner.roots.load(simd, at), at, &ray, first_lanes(simd, list.len - at));
        }
    }

    fn leave<const ANY: bool>(&mut self, list: &List) {
        let (inner, rays) = (&*self.inner, &mut *self.outer.rays);
        for place in (0..list.len).filter(|&place| inner.rays.id.get(place) != id::NONE) {
            let index = self.outer.first + list.rays.get(place) as usize;
            let distance = if ANY { -1.0 } else { inner.rays.distance.get(place) / inner.stretches.get(place) };
            let (id, instance) = (inner.rays.id.get(place), inner.instances.get(place));
            if (distance, id, instance) < (rays.distance.get(index), rays.id.get(index), rays.instance.get(index)) {
                rays.distance.set(index, distance);
                rays.id.set(index, id);
                rays.instance.set(index, instance);
            }
        }
    }
}
