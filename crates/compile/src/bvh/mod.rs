//! A binary bounding volume hierarchy (BVH) over primitives. Each back end lays it out in its own way.

mod regroup;
mod split;

use std::ops::Range;

use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use tsuya_scene::parallel;

use crate::Bounds;

/// The most primitives in a leaf. One ray tests a leaf at once, so it costs the same however full it is.
pub const LEAF_SIZE: usize = 16;
/// A primitive or a leaf with this share of the root's area is large.
const LARGE: f32 = 2e-3;
/// A large leaf is parted further if that spares a ray this many tests: of small primitives, and of large ones.
const PARTING_COSTS: [f32; 2] = [3.0, 1.0];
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

impl Node {
    fn parent(left: Self, right: Self) -> Self {
        let (bounds, count) = (left.bounds.union(right.bounds), left.count + right.count);
        Self { bounds, first: left.first, count, children: Some(Box::new([left, right])) }
    }

    /// Appends its items to `order`, and points at them there.
    fn reorder(&mut self, items: &[Item], order: &mut Vec<u32>) {
        let old = std::mem::replace(&mut self.first, order.len() as u32) as usize;
        match &mut self.children {
            Some(children) => children.iter_mut().for_each(|child| child.reorder(items, order)),
            None => order.extend(items[old..][..self.count as usize].iter().map(Item::index)),
        }
    }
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
        let area = bounds_of(&items).area();
        let mut large = 0;
        for index in 0..items.len() {
            if items[index].bounds().area() > area * LARGE {
                items.swap(index, large);
                large += 1;
            }
        }
        let [small_rule, large_rule] = PARTING_COSTS.map(|cost| Parting { least_area: area * LARGE, cost });
        if LEAF == 1 || large == 0 || large == items.len() {
            let rule = if large == 0 { small_rule } else { large_rule };
            return Self { root: build_node::<LEAF>(&mut items, 0, (0, rule)), order: indices(items) };
        }
        // A wall that lay among small things would swell every box above it, and a sample of the items would miss it.
        let (walls, rest) = items.split_at_mut(large);
        let parts =
            vec![build_node::<LEAF>(walls, 0, (0, large_rule)), build_node::<LEAF>(rest, large, (0, small_rule))];
        let (mut root, mut order) = (regroup::regroup(parts), Vec::with_capacity(items.len()));
        root.reorder(&items, &mut order);
        Self { root, order }
    }
}

#[inline(never)]
fn indices(mut items: Vec<Item>) -> Vec<u32> {
    const STEP: usize = 1 << 20;
    let mut order = vec![0; items.len()];
    // The items are freed as it goes, for this is the height of a huge build.
    for (step, own) in order.chunks_mut(STEP).enumerate().rev() {
        own.par_iter_mut()
            .zip(&items[step * STEP..])
            .with_min_len(PARALLEL_SIZE)
            .for_each(|(own, item)| *own = item.index());
        items.truncate(step * STEP);
        items.shrink_to_fit();
    }
    order
}

fn bounds_of(items: &[Item]) -> Bounds {
    items.iter().map(Item::bounds).fold(Bounds::EMPTY, Bounds::union)
}

/// When items that would fit a leaf are parted. Many rays at once enter a large leaf, and then each item costs a test.
#[derive(Clone, Copy)]
struct Parting {
    least_area: f32,
    cost: f32,
}

impl Parting {
    fn middle(self, items: &mut [Item], area: f32) -> Option<usize> {
        let middle = (items.len() > 1 && area > self.least_area).then(|| split::partition::<1>(items))??;
        let cost = |items: &[Item]| bounds_of(items).area() * items.len() as f32;
        (cost(&items[..middle]) + cost(&items[middle..]) < area * (items.len() as f32 - self.cost)).then_some(middle)
    }
}

fn build_node<const LEAF: usize>(items: &mut [Item], first: usize, (depth, parting): (u32, Parting)) -> Node {
    let count = items.len();
    let middle = if count <= LEAF {
        let bounds = bounds_of(items);
        let Some(middle) = parting.middle(items, bounds.area()) else {
            items.sort_unstable_by_key(Item::index);
            return Node { bounds, first: first as u32, count: count as u32, children: None };
        };
        middle
    } else {
        (depth < MAX_SAH_DEPTH).then(|| split::partition::<LEAF>(items)).flatten().unwrap_or(count / 2)
    };
    let (left, right) = items.split_at_mut(middle);
    let mut left = || build_node::<LEAF>(left, first, (depth + 1, parting));
    let mut right = || build_node::<LEAF>(right, first + middle, (depth + 1, parting));
    let (left, right) = if count > PARALLEL_SIZE { parallel::join(left, right) } else { (left(), right()) };
    Node::parent(left, right)
}
