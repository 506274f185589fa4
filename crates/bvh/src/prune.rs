//! Takes primitives out of a BVH, in place, and gathers up what that leaves unused.

use tsuya_compile::Bounds;
use tsuya_compile::primitive::{RowChanges, Table, id};

use crate::wide::{LEAF, Node, Subtree, WideBvh, leaf_child, leaf_place, leaf_size, row_of};
use tsuya_kernel::shape::Shape;

/// One pass over a subtree.
pub struct Pruning<'a, P: Shape> {
    /// With the new rows.
    pub table: &'a Table<P>,
    pub changes: &'a RowChanges,
    /// Leaves outside this are as they should be. `None` visits all.
    pub within: Option<Bounds>,
}

impl<P: Shape> WideBvh<P> {
    /// Drops the rows that are gone, gives the others their new ids, and refits the boxes. `None` if nothing is left.
    pub fn prune(&mut self, Subtree { root, bounds, mut rows }: Subtree, pruning: &Pruning<P>) -> Option<Subtree> {
        self.prune_child((root, bounds), pruning, &mut rows).map(|(root, bounds)| Subtree { root, bounds, rows })
    }

    fn prune_child(&mut self, old: (u32, Bounds), pruning: &Pruning<P>, rows: &mut usize) -> Option<(u32, Bounds)> {
        let (child, bounds) = old;
        if pruning.within.is_some_and(|within| !within.overlaps(bounds)) {
            return Some(old);
        }
        if child & LEAF != 0 {
            return self.prune_leaf(old, pruning, rows);
        }
        let (node, mut pruned, mut size) = (self.nodes[child as usize].clone(), Node::EMPTY, 0);
        for kept in node.members().filter_map(|member| self.prune_child(member, pruning, rows)) {
            pruned.set(size, kept);
            size += 1;
        }
        self.nodes[child as usize] = pruned;
        (size > 0).then(|| (child, self.nodes[child as usize].bounds()))
    }

    fn prune_leaf(&mut self, old: (u32, Bounds), pruning: &Pruning<P>, rows: &mut usize) -> Option<(u32, Bounds)> {
        let (size, columns) = (leaf_size(old.0), &mut self.columns[Self::words_of(old.0)]);
        let mut kept = 0_u32;
        for (lane, word) in columns[..size].iter_mut().enumerate() {
            if let Some(row) = pruning.changes.renumber(row_of(*word)) {
                (*word, kept) = (f32::from_bits(id::new(P::KIND, row as u32)), kept | 1 << lane);
            }
        }
        let left = kept.count_ones() as usize;
        if left == size {
            return Some(old);
        }
        *rows -= size - left;
        if left == 0 {
            return None;
        }
        for (to, from) in (0..columns.len()).filter(|word| kept & 1 << (word % size) != 0).enumerate() {
            columns[to] = columns[from];
        }
        let boxes = columns[..left].iter().filter_map(|&word| pruning.table.get(row_of(word)).bounds());
        let bounds = boxes.map(Bounds::padded).fold(Bounds::EMPTY, Bounds::union);
        Some((leaf_child(leaf_place(old.0), left), bounds))
    }

    /// Appends the rows under `child`.
    pub fn list_rows(&self, child: u32, rows: &mut Vec<usize>) {
        if child & LEAF == 0 {
            self.nodes[child as usize].members().for_each(|(child, _)| self.list_rows(child, rows));
        } else {
            rows.extend(self.columns[Self::words_of(child)][..leaf_size(child)].iter().map(|&word| row_of(word)));
        }
    }

    /// Keeps only these subtrees, and gives them their new roots. It reserves room for `places` primitives.
    pub fn compact<'a>(&mut self, subtrees: impl Iterator<Item = &'a mut Subtree>, places: usize) {
        let mut nodes = Vec::with_capacity(self.nodes.len().min(places / 16));
        let mut columns = Vec::with_capacity(places * Self::COLUMNS + Self::WINDOW);
        subtrees.for_each(|subtree| subtree.root = self.copy(subtree.root, &mut nodes, &mut columns));
        columns.resize(columns.len() + Self::WINDOW, 0.0);
        (self.nodes, self.columns) = (nodes, columns);
    }

    fn copy(&self, child: u32, nodes: &mut Vec<Node>, columns: &mut Vec<f32>) -> u32 {
        if child & LEAF != 0 {
            let place = columns.len() / Self::COLUMNS;
            columns.extend_from_slice(&self.columns[Self::words_of(child)]);
            return leaf_child(place, leaf_size(child));
        }
        let (node, index) = (&self.nodes[child as usize], nodes.len());
        nodes.push(node.clone());
        for (lane, (child, _)) in node.members().enumerate() {
            nodes[index].children[lane] = self.copy(child, nodes, columns);
        }
        index as u32
    }
}
