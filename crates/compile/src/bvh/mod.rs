//! A binary bounding volume hierarchy (BVH) over primitives. Each back end lays it out in its own way.

mod split;

use std::ops::Range;

use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use tsuya_scene::parallel;

use crate::Bounds;

/// The most primitives in a leaf. One ray tests a leaf at once, so it costs the same however full it is.
pub const LEAF_SIZE: usize = 16;
/// A leaf with this share of the root's area is parted further, if that spares a ray this many tests.
const LARGE_LEAF: f32 = 2e-3;
const PARTING_COST: f32 = 3.0;
/// Up to this many primitives are cheaper to test against every ray than to find through a BVH.
const MAX_LOOSE: usize = 8;
/// Smaller subtrees are built by one thread.
pub const PARALLEL_SIZE: usize = 4096;
/// Below this depth, nodes are halved by count, which bounds the recursion whatever the geometry.
const MAX_SAH_DEPTH: u32 = 64;

pub struct Node {
    pub bounds: Bounds,
    /// The node's range of [`Bvh::order`]. Within a leaf, the indices ascend.
    pub first: u32,
    pub count: u32,
    pub children: Option<Box<[Node; 2]>>,
}

pub struct Bvh {
    pub root: Node,
    /// Indices of primitives, leaf by leaf.
    pub order: Vec<u32>,
}

/// The primitives of one table, divided by how rays find them.
pub struct Layout {
    /// Indices of those that every ray is tested against.
    pub loose: Vec<u32>,
    pub bvh: Option<Bvh>,
}

/// A primitive's box and index in 32 bytes.
#[derive(Clone, Copy)]
struct Item {
    /// `w` holds the index, under an exponent that keeps it clear of slow subnormal arithmetic.
    min: Vec4,
    max: Vec3A,
}

impl Item {
    const EXPONENT: u32 = 0x4000_0000;

    #[inline]
    fn new(bounds: Bounds, index: usize) -> Self {
        Self { min: bounds.min.extend(f32::from_bits(index as u32 | Self::EXPONENT)), max: bounds.max }
    }

    #[inline]
    fn index(&self) -> u32 {
        self.min.w.to_bits() & !Self::EXPONENT
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds { min: Vec3A::from_vec4(self.min), max: self.max }
    }

    /// Twice the centre, which sorts the same.
    #[inline]
    fn center(&self) -> Vec3A {
        Vec3A::from_vec4(self.min) + self.max
    }
}

#[inline(never)]
fn items(indices: Range<usize>, bounds: &(dyn Fn(usize) -> Option<Bounds> + Sync)) -> Vec<Item> {
    let item = |index| Item::new(bounds(index).map_or(Bounds::EMPTY, Bounds::padded), index);
    indices.into_par_iter().with_min_len(PARALLEL_SIZE).map(item).collect()
}

impl Layout {
    /// `bounds` gives `None` for a primitive that is unbounded.
    pub fn new<const LEAF: usize>(count: usize, bounds: impl Fn(usize) -> Option<Bounds> + Sync) -> Self {
        let mut items = items(0..count, &bounds);
        let mut loose = loose_indices(&items);
        loose.sort_unstable();
        for &index in loose.iter().rev() {
            items.swap_remove(index as usize);
        }
        Self { loose, bvh: (!items.is_empty()).then(|| Bvh::build::<LEAF>(items)) }
    }
}

/// The unbounded primitives, and the few that dwarf the rest: those would swell every box above them.
fn loose_indices(items: &[Item]) -> Vec<u32> {
    let mut loose = Vec::new();
    let mut largest: Vec<(f32, u32)> = Vec::new();
    for item in items {
        let area = item.bounds().area();
        if item.min.x > item.max.x {
            loose.push(item.index());
        } else if largest.get(MAX_LOOSE).is_none_or(|&(least, _)| area > least) {
            largest.insert(largest.partition_point(|&(other, _)| other >= area), (area, item.index()));
            largest.truncate(MAX_LOOSE + 1);
        }
    }
    let ordinary = largest.get(MAX_LOOSE).map_or(0.0, |&(area, _)| area);
    loose.extend(largest.iter().take(MAX_LOOSE).filter(|&&(area, _)| area >= 10.0 * ordinary).map(|&(_, index)| index));
    loose
}

impl Bvh {
    /// Over at least one bounded thing, with up to `LEAF` of them in a leaf.
    pub fn new<const LEAF: usize>(indices: Range<usize>, bounds: impl Fn(usize) -> Option<Bounds> + Sync) -> Self {
        Self::build::<LEAF>(items(indices, &bounds))
    }

    fn build<const LEAF: usize>(mut items: Vec<Item>) -> Self {
        let large_area = bounds_of(&items).area() * LARGE_LEAF;
        let root = build_node::<LEAF>(&mut items, 0, (0, large_area));
        Self { root, order: indices(&items) }
    }
}

#[inline(never)]
fn indices(items: &[Item]) -> Vec<u32> {
    items.par_iter().with_min_len(PARALLEL_SIZE).map(Item::index).collect()
}

fn bounds_of(items: &[Item]) -> Bounds {
    items.iter().map(Item::bounds).fold(Bounds::EMPTY, Bounds::union)
}

/// Where to part items that would fit a leaf. Many rays at once enter a large leaf, and then each item costs a test.
fn part_large_leaf(items: &mut [Item], area: f32) -> Option<usize> {
    let middle = split::partition::<1>(items)?;
    let cost = |items: &[Item]| bounds_of(items).area() * items.len() as f32;
    (cost(&items[..middle]) + cost(&items[middle..]) < area * (items.len() as f32 - PARTING_COST)).then_some(middle)
}

fn build_node<const LEAF: usize>(items: &mut [Item], first: usize, (depth, large_area): (u32, f32)) -> Node {
    let count = items.len();
    let middle = if count <= LEAF {
        let bounds = bounds_of(items);
        let Some(middle) =
            (count > 1 && bounds.area() > large_area).then(|| part_large_leaf(items, bounds.area())).flatten()
        else {
            items.sort_unstable_by_key(Item::index);
            return Node { bounds, first: first as u32, count: count as u32, children: None };
        };
        middle
    } else {
        (depth < MAX_SAH_DEPTH).then(|| split::partition::<LEAF>(items)).flatten().unwrap_or(count / 2)
    };
    let (left, right) = items.split_at_mut(middle);
    let mut left = || build_node::<LEAF>(left, first, (depth + 1, large_area));
    let mut right = || build_node::<LEAF>(right, first + middle, (depth + 1, large_area));
    let (left, right) = if count > PARALLEL_SIZE { parallel::join(left, right) } else { (left(), right()) };
    let bounds = left.bounds.union(right.bounds);
    Node { bounds, first: first as u32, count: count as u32, children: Some(Box::new([left, right])) }
}
