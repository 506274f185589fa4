//! The CPU's layout of a BVH: sixteen children to a node and up to sixteen primitives to a leaf, stored by component.

use std::marker::PhantomData;
use std::ops::Range;

use tsuya_compile::Bounds;
use tsuya_compile::bvh::{self, Bvh, LEAF_SIZE};
use tsuya_compile::primitive::{Table, id};

use tsuya_kernel::shape::Shape;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;
use tsuya_scene::parallel;

#[derive(Clone)]
#[repr(C, align(64))]
pub struct Node {
    /// By axis, then least and greatest. Absent children come last, and their boxes are inside out.
    pub planes: [[[f32; LANES]; 2]; 3],
    pub children: [u32; LANES],
}

impl Node {
    pub const EMPTY: Self =
        Self { planes: [[[f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]]; 3], children: [0; LANES] };

    pub fn set(&mut self, lane: usize, (child, bounds): (u32, Bounds)) {
        self.children[lane] = child;
        for (axis, [least, greatest]) in self.planes.iter_mut().enumerate() {
            (least[lane], greatest[lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    /// Its children and their boxes.
    pub fn members(&self) -> impl Iterator<Item = (u32, Bounds)> {
        let member = |lane| {
            let [min, max] = self.corners_of(lane);
            (min.x <= max.x).then(|| (self.children[lane], Bounds { min: min.into(), max: max.into() }))
        };
        (0..LANES).map_while(member)
    }

    pub fn bounds(&self) -> Bounds {
        self.members().map(|(_, bounds)| bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The least and greatest corners of one child's box.
    #[inline(always)]
    pub fn corners_of(&self, child: usize) -> [glam::Vec3; 2] {
        let [x, y, z] = &self.planes;
        [glam::Vec3::new(x[0][child], y[0][child], z[0][child]), glam::Vec3::new(x[1][child], y[1][child], z[1][child])]
    }

    /// The least (0) or greatest (1) corner of each child's box.
    #[inline(always)]
    pub fn corner<S: Simd>(&self, simd: S, which: usize) -> Vector<S> {
        let [x, y, z] = &self.planes;
        Vector::new(Float::load(simd, &x[which]), Float::load(simd, &y[which]), Float::load(simd, &z[which]))
    }
}

/// A child is a node's index, or this bit with a leaf's first place in the BVH's order and its size less one.
pub const LEAF: u32 = 1 << 31;
const SIZE_BITS: u32 = LEAF_SIZE.ilog2();
pub const MAX_PLACES: usize = (LEAF >> SIZE_BITS) as usize;

/// A node over more primitives than this is met by crowds of rays, which pay for each child. So it takes in a child's
/// children only if that child has this share of its area.
const SWEPT: u32 = 256;
const LEAST_OPENED: f32 = 0.2;

/// The place of a leaf's first primitive in its BVH's order.
#[inline(always)]
pub fn leaf_place(child: u32) -> usize {
    ((child & !LEAF) >> SIZE_BITS) as usize
}

#[inline(always)]
pub fn leaf_size(child: u32) -> usize {
    child as usize % LEAF_SIZE + 1
}

pub fn leaf_child(place: usize, size: usize) -> u32 {
    LEAF | (place << SIZE_BITS | ((size - 1) % LEAF_SIZE)) as u32
}

pub fn row_of(id_word: f32) -> usize {
    id::split(id_word.to_bits()).1 as usize
}

/// A node of a [`WideBvh`] that rays start from.
#[derive(Clone, Copy)]
pub struct Subtree {
    pub root: u32,
    pub bounds: Bounds,
    /// How many primitives it holds.
    pub rows: usize,
}

/// Any number of subtrees over primitives of one kind.
pub struct WideBvh<P> {
    pub nodes: Vec<Node>,
    /// Leaf by leaf: a column of ids, then one for each word of a row. Columns are as long as the leaf, with no gaps.
    pub columns: Vec<f32>,
    shape: PhantomData<P>,
}

impl<P: Shape> WideBvh<P> {
    pub const COLUMNS: usize = P::WORDS + 1;
    /// The most words that reading a leaf touches.
    pub const WINDOW: usize = (P::WORDS.next_multiple_of(4) + 1) * LANES;

    pub fn new() -> Self {
        Self { nodes: Vec::new(), columns: vec![0.0; Self::WINDOW], shape: PhantomData }
    }

    /// How many primitives its columns have held, pruned ones included.
    pub fn places(&self) -> usize {
        (self.columns.len() - Self::WINDOW) / Self::COLUMNS
    }

    pub fn add(&mut self, bvh: &Bvh, table: &Table<P>) -> Subtree {
        let (start, added) = (self.columns.len() - Self::WINDOW, bvh.order.len() * Self::COLUMNS);
        if start == 0 {
            // Memory that comes zeroed is first touched by the threads that fill it.
            self.columns = vec![0.0; added + Self::WINDOW];
        }
        self.columns.resize(start + added + Self::WINDOW, 0.0);
        let fill = || Self::fill(&bvh.root, &bvh.order, table, &mut self.columns[start..]);
        let root = parallel::join(|| widen(&bvh.root, start / Self::COLUMNS, &mut self.nodes), fill).0;
        Subtree { root, bounds: bvh.root.bounds, rows: bvh.order.len() }
    }

    fn fill(node: &bvh::Node, order: &[u32], table: &Table<P>, columns: &mut [f32]) {
        let count = node.count as usize;
        let Some([left, right]) = node.children.as_deref() else {
            for (place, &index) in order[node.first as usize..][..count].iter().enumerate() {
                columns[place] = f32::from_bits(id::new(P::KIND, index));
                Self::write(table.get(index as usize), &mut columns[..count * Self::COLUMNS], place);
            }
            return;
        };
        let (first, second) = columns.split_at_mut(left.count as usize * Self::COLUMNS);
        if count > bvh::PARALLEL_SIZE {
            parallel::join(|| Self::fill(left, order, table, first), || Self::fill(right, order, table, second));
        } else {
            Self::fill(left, order, table, first);
            Self::fill(right, order, table, second);
        }
    }

    /// Into one place of the `columns` of a leaf. The id stays.
    #[inline]
    pub fn write(primitive: P, columns: &mut [f32], place: usize) {
        let (size, words): (_, &[f32]) =
            (columns.len() / Self::COLUMNS, bytemuck::cast_slice(std::slice::from_ref(&primitive)));
        for (column, &word) in words[..P::WORDS].iter().enumerate() {
            columns[(column + 1) * size + place] = word;
        }
    }

    pub fn words_of(leaf: u32) -> Range<usize> {
        Self::leaf_start(leaf)..Self::leaf_start(leaf) + leaf_size(leaf) * Self::COLUMNS
    }

    #[inline(always)]
    pub fn leaf_start(child: u32) -> usize {
        leaf_place(child) * Self::COLUMNS
    }

    #[inline(always)]
    pub fn leaf<S: Simd>(&self, simd: S, child: u32) -> Leaf<'_, S> {
        let start = Self::leaf_start(child);
        Leaf { simd, columns: &self.columns[start..start + Self::WINDOW], size: leaf_size(child) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.columns[..])
    }

    /// Whether it is too large to stay in a core's own cache.
    pub fn is_large(&self) -> bool {
        size_of_val(&self.columns[..]) > 256 << 10
    }

    #[inline(always)]
    pub fn prefetch(&self, child: u32) {
        let node = self.nodes.as_ptr().wrapping_add(child as usize).cast();
        let leaf = self.columns.as_ptr().wrapping_add(Self::leaf_start(child)).cast();
        prefetch(std::hint::select_unpredictable(child & LEAF != 0, leaf, node), size_of::<Node>());
    }
}

/// Makes a node of the largest boxes under `top`, and returns its index. Leaves' places count from `first_place`.
pub fn widen(top: &bvh::Node, first_place: usize, nodes: &mut Vec<Node>) -> u32 {
    let priority = |node: &bvh::Node| if node.children.is_some() { node.bounds.area() } else { -1.0 };
    let (mut members, mut priorities, mut size) = ([top; LANES], [priority(top); LANES], 1);
    while size < LANES {
        let largest = (1..size).fold(0, |best, next| if priorities[next] > priorities[best] { next } else { best });
        if size > 1 && top.count > SWEPT && priorities[largest] < LEAST_OPENED * top.bounds.area() {
            break;
        }
        let Some([left, right]) = members[largest].children.as_deref() else { break };
        (members[largest], priorities[largest]) = (left, priority(left));
        (members[size], priorities[size]) = (right, priority(right));
        size += 1;
    }
    let index = nodes.len();
    nodes.push(Node::EMPTY);
    for (lane, member) in members[..size].iter().enumerate() {
        let child = match member.children {
            Some(_) => widen(member, first_place, nodes),
            None => leaf_child(first_place + member.first as usize, member.count as usize),
        };
        nodes[index].set(lane, (child, member.bounds));
    }
    index as u32
}

/// Appends nodes that make one subtree of several.
pub fn join(subtrees: &[Subtree], nodes: &mut Vec<Node>) -> Subtree {
    let bvh = Bvh::new::<1>(0..subtrees.len(), |index| Some(subtrees[index].bounds));
    let root = widen(&bvh.root, 0, nodes);
    for child in
        nodes[root as usize..].iter_mut().flat_map(|node| &mut node.children).filter(|child| **child & LEAF != 0)
    {
        *child = subtrees[bvh.order[leaf_place(*child)] as usize].root;
    }
    Subtree { root, bounds: bvh.root.bounds, rows: subtrees.iter().map(|subtree| subtree.rows).sum() }
}

/// A leaf's primitives, one to a lane. Lanes past its size hold other columns' words.
pub struct Leaf<'a, S> {
    simd: S,
    columns: &'a [f32],
    size: usize,
}

impl<S: Simd> Leaf<'_, S> {
    #[inline(always)]
    fn column(&self, column: usize) -> Float<S> {
        Float::from_slice(self.simd, &self.columns[column * self.size..][..LANES])
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    pub fn live(&self) -> Mask<S> {
        first_lanes(self.simd, self.size)
    }

    #[inline(always)]
    pub fn ids(&self) -> Uint<S> {
        self.column(0).to_bits()
    }

    /// One of its primitives in every lane, and that one's id.
    #[inline(always)]
    pub fn member(&self, lane: usize) -> (Member<'_, S>, Uint<S>) {
        (Member { leaf: self, lane }, uint(self.simd, self.columns[lane].to_bits()))
    }
}

impl<S: Simd> Fields<S> for Leaf<'_, S> {
    #[inline(always)]
    fn group(&self, index: usize) -> (Vector<S>, Float<S>) {
        let first = 4 * index + 1;
        (Vector::new(self.column(first), self.column(first + 1), self.column(first + 2)), self.column(first + 3))
    }
}

pub struct Member<'a, S> {
    leaf: &'a Leaf<'a, S>,
    lane: usize,
}

impl<S: Simd> Fields<S> for Member<'_, S> {
    #[inline(always)]
    fn group(&self, index: usize) -> (Vector<S>, Float<S>) {
        let Leaf { simd, columns, size } = *self.leaf;
        let word = |word: usize| columns[(4 * index + 1 + word) * size + self.lane];
        (Vector::splat(simd, glam::Vec3::new(word(0), word(1), word(2))), float(simd, word(3)))
    }
}
