//! The standard tree: under the root, nodes of 32³ nodes of 16³ leaves of 8³ voxels (Museth 2013, "VDB: High-resolution
//! sparse volumes with dynamic topology"). Its topology comes first, with the tiles, and then the values of the leaves.

use glam::I64Vec3;
use rustc_hash::FxHashSet;

use super::stream::Stream;
use super::values::{Decoder, is_set};
use crate::grid::damaged;
use crate::{Clause, Limits};

pub(super) const LEAF_SIDE: i64 = 8;
/// Of the nodes under the root, in voxels.
const TOP_SIDE: i64 = 4096;

/// A byte for each x and then each y, with a bit for each z.
pub(super) type LeafMask = [u8; 64];

pub(super) enum Node<'a> {
    /// A cube of one value, which is not known where the decoder skips.
    Tile {
        origin: I64Vec3,
        side: i64,
        value: f32,
        is_active: bool,
    },
    Leaf {
        origin: I64Vec3,
        active: &'a LeafMask,
    },
}

type Visit<'a> = &'a mut dyn FnMut(Node) -> Result<(), Clause>;

pub(super) struct Tree<'a, 'b> {
    pub stream: &'a mut Stream<'b>,
    pub decoder: Decoder,
    pub limits: &'a Limits,
}

impl Tree<'_, '_> {
    /// No two nodes that it visits overlap.
    pub fn topology(&mut self, visit: Visit) -> Result<(), Clause> {
        if self.stream.u32()? != 1 {
            return Err(damaged("the start of its tree is damaged"));
        }
        self.decoder.background = self.decoder.single(self.stream)?;
        let (tiles, children, mut origins) = (self.stream.u32()?, self.stream.u32()?, FxHashSet::default());
        let mut origin = |stream: &mut Stream| {
            let origin = I64Vec3::from([stream.u32()?, stream.u32()?, stream.u32()?].map(|own| i64::from(own as i32)));
            let fits = origin % TOP_SIDE == I64Vec3::ZERO && origins.insert(origin);
            if fits { Ok(origin) } else { Err(damaged("the root of its tree has nodes that are out of place")) }
        };
        for _ in 0..tiles {
            let (origin, value) = (origin(self.stream)?, self.decoder.single(self.stream)?);
            visit(Node::Tile { origin, side: TOP_SIDE, value, is_active: self.stream.flag()? })?;
        }
        for _ in 0..children {
            let origin = origin(self.stream)?;
            self.internal_node(origin, 5, TOP_SIDE >> 5, visit)?;
        }
        Ok(())
    }

    /// It has 2^`bits` children along each axis, and each is `side` voxels wide.
    fn internal_node(&mut self, origin: I64Vec3, bits: u32, side: i64, visit: Visit) -> Result<(), Clause> {
        self.limits.allow(0)?;
        let (count, mut values) = (1 << (3 * bits), Vec::new());
        let mut masks = vec![0; 2 * count / 8];
        self.stream.fill(&mut masks)?;
        let (children, active) = masks.split_at(count / 8);
        self.decoder.node(self.stream, active, &mut values)?;
        for index in 0..count {
            let (is_child, is_active) = (is_set(children, index), is_set(active, index));
            let value = values.get(index).copied().unwrap_or(self.decoder.background);
            if !is_child && !is_active && value == self.decoder.background {
                continue;
            }
            let place = [2 * bits, bits, 0].map(|shift| (index >> shift) as i64 & ((1 << bits) - 1));
            let origin = origin + I64Vec3::from(place) * side;
            match side {
                _ if !is_child => visit(Node::Tile { origin, side, value, is_active }),
                LEAF_SIDE => visit(Node::Leaf { origin, active: &self.stream.bytes()? }),
                _ => self.internal_node(origin, 4, side >> 4, visit),
            }?;
        }
        Ok(())
    }

    /// Reads the next leaf's values, which run along z first, then y, then x.
    pub fn leaf(&mut self, values: &mut Vec<f32>) -> Result<LeafMask, Clause> {
        self.limits.allow(0)?;
        let active = self.stream.bytes()?;
        self.decoder.node(self.stream, &active, values).map(|()| active)
    }

    pub fn pass_over(&mut self) -> Result<(), Clause> {
        let mut leaves = 0_u64;
        self.topology(&mut |node| {
            leaves += u64::from(matches!(node, Node::Leaf { .. }));
            Ok(())
        })?;
        (0..leaves).try_for_each(|_| self.leaf(&mut Vec::new()).map(drop))
    }
}

/// Takes the origins of leaves from the order of the topology to that of their values, for which the root sorts its nodes.
pub(super) fn sort_leaves(origins: &mut [I64Vec3]) {
    origins.sort_by_key(|origin| origin.to_array().map(|own| own.div_euclid(TOP_SIDE)));
}
