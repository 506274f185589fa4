//! The CPU's layout of a tree: sixteen children to a node and up to sixteen primitives to a leaf, stored by component.

use std::marker::PhantomData;

use tsuya_compile::primitive::{Table, id};
use tsuya_compile::tree::{self, LEAF_SIZE, Tree};

use crate::lanes::*;
use crate::shape::{Fields, Shape};

#[repr(C, align(64))]
pub struct Node {
    /// By axis, then least and greatest. An absent child's box is inside out.
    pub planes: [[[f32; LANES]; 2]; 3],
    pub children: [u32; LANES],
}

impl Node {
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
        Vector::new(
            Float::load_array(simd, x[which]),
            Float::load_array(simd, y[which]),
            Float::load_array(simd, z[which]),
        )
    }
}

/// A child is a node's index, or this bit with a leaf's first place in the tree's order and its size less one.
pub const LEAF: u32 = 1 << 31;
const SIZE_BITS: u32 = LEAF_SIZE.ilog2();

/// The place of a leaf's first primitive in its tree's order.
#[inline(always)]
pub fn leaf_place(child: u32) -> usize {
    ((child & !LEAF) >> SIZE_BITS) as usize
}

/// Any number of trees over primitives of one kind. The first tree's root is the first node.
pub struct Forest<P> {
    pub nodes: Vec<Node>,
    /// Leaf by leaf: a column of ids, then one for each word of a row. Columns are as long as the leaf, with no gaps.
    columns: Vec<f32>,
    shape: PhantomData<P>,
}

impl<P: Shape> Forest<P> {
    const COLUMNS: usize = P::WORDS + 1;
    /// The most words that reading a leaf touches.
    const WINDOW: usize = (P::WORDS.next_multiple_of(4) + 1) * LANES;

    pub fn new() -> Self {
        Self { nodes: Vec::new(), columns: vec![0.0; Self::WINDOW], shape: PhantomData }
    }

    /// Returns the tree's root.
    pub fn plant(&mut self, tree: &Tree, table: &Table<P>) -> u32 {
        let (start, added) = (self.columns.len() - Self::WINDOW, tree.order.len() * Self::COLUMNS);
        if start == 0 {
            // Memory that comes zeroed is first touched by the threads that fill it.
            self.columns = vec![0.0; added + Self::WINDOW];
        }
        self.columns.resize(start + added + Self::WINDOW, 0.0);
        let fill = || Self::fill(&tree.root, &tree.order, table, &mut self.columns[start..]);
        rayon::join(|| widen(&tree.root, (start / Self::COLUMNS) as u32, &mut self.nodes), fill).0
    }

    fn fill(node: &tree::Node, order: &[u32], table: &Table<P>, columns: &mut [f32]) {
        let count = node.count as usize;
        let Some([left, right]) = node.children.as_deref() else {
            for (place, &index) in order[node.first as usize..][..count].iter().enumerate() {
                columns[place] = f32::from_bits(id::new(P::KIND, index));
                let primitive = [table.get(index as usize)];
                let words: &[f32] = bytemuck::cast_slice(&primitive);
                for (column, &word) in words[..P::WORDS].iter().enumerate() {
                    columns[(column + 1) * count + place] = word;
                }
            }
            return;
        };
        let (first, second) = columns.split_at_mut(left.count as usize * Self::COLUMNS);
        if count > tree::PARALLEL_SIZE {
            rayon::join(|| Self::fill(left, order, table, first), || Self::fill(right, order, table, second));
        } else {
            Self::fill(left, order, table, first);
            Self::fill(right, order, table, second);
        }
    }

    #[inline(always)]
    fn leaf_start(child: u32) -> usize {
        leaf_place(child) * Self::COLUMNS
    }

    #[inline(always)]
    pub fn leaf<S: Simd>(&self, simd: S, child: u32) -> Leaf<'_, S> {
        let start = Self::leaf_start(child);
        Leaf { simd, columns: &self.columns[start..start + Self::WINDOW], size: child as usize % LEAF_SIZE + 1 }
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
pub fn widen(top: &tree::Node, first_place: u32, nodes: &mut Vec<Node>) -> u32 {
    let priority = |node: &tree::Node| if node.children.is_some() { node.bounds.area() } else { -1.0 };
    let (mut members, mut priorities, mut size) = ([top; LANES], [priority(top); LANES], 1);
    while size < LANES {
        let largest = (1..size).fold(0, |best, next| if priorities[next] > priorities[best] { next } else { best });
        let Some([left, right]) = members[largest].children.as_deref() else { break };
        (members[largest], priorities[largest]) = (left, priority(left));
        (members[size], priorities[size]) = (right, priority(right));
        size += 1;
    }
    let index = nodes.len();
    nodes.push(Node { planes: [[[f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]]; 3], children: [0; LANES] });
    for (lane, member) in members[..size].iter().enumerate() {
        let leaf = LEAF | (first_place + member.first) << SIZE_BITS | ((member.count - 1) % LEAF_SIZE as u32);
        nodes[index].children[lane] = if member.children.is_some() { widen(member, first_place, nodes) } else { leaf };
        for (axis, [least, greatest]) in nodes[index].planes.iter_mut().enumerate() {
            (least[lane], greatest[lane]) = (member.bounds.min[axis], member.bounds.max[axis]);
        }
    }
    index as u32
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
