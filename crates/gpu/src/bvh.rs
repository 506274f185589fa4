//! The GPU's layout of a BVH, in groups of four words: four children to a node, whose boxes are in bytes (after
//! Ylitie et al. 2017, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs").
//!
//! A node is (corner, x step), (least bytes, y step), (greatest bytes, z step) and its children. A leaf is one primitive or
//! instance, with its id in the last word of its first group. One BVH holds all kinds.

use glam::{UVec3, UVec4, Vec3, Vec3A};
use tsuya_compile::Bounds;
use tsuya_compile::bvh::{Bvh, Layout, Node};
use tsuya_compile::primitive::{Cylinder, Flat, Primitive, Primitives, Prototype, Sphere, Triangle, id};
use tsuya_scene::parallel;

/// Set in a child that is a leaf. The other bits say where a child starts.
pub const LEAF: u32 = 1 << 31;
/// The kind of an instance's leaf, which holds its number and its prototype's root.
pub const INSTANCE: u32 = 4;
const WIDTH: usize = 4;

pub struct CompressedBvh {
    pub groups: Vec<UVec4>,
    /// The children that every ray visits: the loose leaves, and then the root.
    pub tops: Vec<u32>,
    /// The most entries that a ray's stack can need.
    pub stack_size: u32,
}

struct Encoder<'a> {
    primitives: &'a Primitives,
    groups: Vec<UVec4>,
    /// Of the prototypes.
    roots: Vec<u32>,
}

fn bounds(primitives: &Primitives, id: u32) -> Option<Bounds> {
    match id::split(id) {
        (Sphere::KIND, index) => primitives.spheres.get(index as usize).bounds(),
        (Cylinder::KIND, index) => primitives.cylinders.get(index as usize).bounds(),
        (Flat::KIND, index) => primitives.flats.get(index as usize).bounds(),
        (_, index) => primitives.triangles.get(index as usize).bounds(),
    }
}

impl CompressedBvh {
    pub fn new(primitives: &Primitives) -> Self {
        let Primitives { spheres, cylinders, flats, triangles, prototypes, instances, .. } = primitives;
        let build =
            |own: &Prototype| Bvh::new::<1>(own.rows.clone(), |row| bounds(primitives, id::new(own.kind, row as u32)));
        let (bvhs, mut encoder) =
            (parallel::map(prototypes, build), Encoder { primitives, groups: Vec::new(), roots: Vec::new() });
        let mut within_instance = 0;
        for (bvh, prototype) in bvhs.iter().zip(prototypes) {
            let (root, depth) = encoder.encode(&bvh.root, &|place| id::new(prototype.kind, bvh.order[place as usize]));
            encoder.roots.push(root);
            within_instance = within_instance.max(depth + 1);
        }
        let counts = [spheres.placed(), cylinders.placed(), flats.placed(), triangles.placed(), instances.len()];
        let of_kind = |(kind, count): (u32, usize)| {
            (u32::from(kind == INSTANCE)..count as u32).map(move |index| id::new(kind, index))
        };
        let ids: Vec<u32> = (0..).zip(counts).flat_map(of_kind).collect();
        let Layout { loose, bvh } = Layout::new::<1>(ids.len(), |member| match id::split(ids[member]) {
            (INSTANCE, number) => {
                let instance = &instances[number as usize];
                Some(instances.bounds(number as usize, bvhs[instance.prototype as usize].root.bounds))
            }
            _ => bounds(primitives, ids[member]),
        });
        let mut tops: Vec<u32> = loose.iter().map(|&member| encoder.leaf(ids[member as usize])).collect();
        let encoded = bvh.map(|bvh| encoder.encode(&bvh.root, &|place| ids[bvh.order[place as usize] as usize]));
        tops.extend(encoded.map(|(root, _)| root));
        // A push writes its entry before it knows whether to keep it.
        Self { groups: encoder.groups, tops, stack_size: encoded.map_or(0, |(_, depth)| depth) + within_instance + 1 }
    }
}

impl Encoder<'_> {
    fn leaf(&mut self, id: u32) -> u32 {
        let (at, bits) = (self.groups.len() as u32, |point: Vec3| UVec3::from(point.to_array().map(f32::to_bits)));
        match id::split(id) {
            (Sphere::KIND, index) => {
                let Sphere { center, radius } = self.primitives.spheres.get(index as usize);
                self.groups.extend([bits(center).extend(id), UVec4::splat(radius.to_bits())]);
            }
            (Triangle::KIND, index) => {
                self.groups.extend(
                    self.primitives.triangles.get(index as usize).corners.map(|corner| bits(corner).extend(id)),
                );
            }
            (INSTANCE, number) => {
                let root = self.roots[self.primitives.instances[number as usize].prototype as usize];
                self.groups.push(UVec4::new(number, root, 0, id));
            }
            _ => self.groups.push(UVec4::splat(id)),
        }
        LEAF | at
    }

    /// Makes a node of the largest boxes under `top`. Returns it as a child, and the stack that it can need.
    fn encode(&mut self, top: &Node, id_at: &dyn Fn(u32) -> u32) -> (u32, u32) {
        let mut members = vec![top];
        while members.len() < WIDTH {
            let parents = members
                .iter()
                .enumerate()
                .filter_map(|(at, node)| Some((at, node.bounds.area(), node.children.as_deref()?)));
            let Some((at, _, [left, right])) = parents.max_by(|one, other| one.1.total_cmp(&other.1)) else { break };
            members[at] = left;
            members.push(right);
        }
        if members.len() == 1 {
            return (self.leaf(id_at(top.first)), 0);
        }
        // With 254 steps, rounding can't leave the last short of the far side.
        let (corner, at) = (top.bounds.min, self.groups.len());
        let step = ((top.bounds.max - corner) / 254.0).max(Vec3A::splat(1e-30));
        let (mut least, mut greatest, mut children, mut deepest) =
            (UVec3::ZERO, UVec3::ZERO, UVec4::splat(id::NONE), 0);
        self.groups.extend([UVec4::ZERO; 4]);
        for (lane, member) in members.iter().enumerate() {
            least |= ((member.bounds.min - corner) / step - 1e-3).floor().as_uvec3() << (8 * lane as u32);
            greatest |= ((member.bounds.max - corner) / step + 1e-3).ceil().as_uvec3() << (8 * lane as u32);
            let (child, depth) = self.encode(member, id_at);
            (children[lane], deepest) = (child, deepest.max(depth));
        }
        let first = UVec4::from(corner.extend(step.x).to_array().map(f32::to_bits));
        self.groups[at..at + 4].copy_from_slice(&[
            first,
            least.extend(step.y.to_bits()),
            greatest.extend(step.z.to_bits()),
            children,
        ]);
        (at as u32, deepest + members.len() as u32 - 1)
    }
}
