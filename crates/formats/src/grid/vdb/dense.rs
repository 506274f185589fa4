//! A sparse tree as a dense box of cells.

use glam::I64Vec3;
use half::f16;
use tsuya_scene::{CellType, check};

use super::tree::{self, LEAF_SIDE, LeafMask, Node, Tree};
use super::values::Number;
use crate::Clause;
use crate::grid::cells::Cells;
use crate::grid::damaged;

/// The voxels from `low` up to but not including `high`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bounds {
    pub low: I64Vec3,
    pub high: I64Vec3,
}

impl Bounds {
    fn cube(low: I64Vec3, side: i64) -> Self {
        Self { low, high: low + side }
    }

    fn of_active(origin: I64Vec3, active: &LeafMask) -> Option<Self> {
        let mut used = [0_u8; 3];
        for (index, &along_z) in active.iter().enumerate().filter(|&(_, &byte)| byte != 0) {
            used = [used[0] | 1 << (index / 8), used[1] | 1 << (index % 8), used[2] | along_z];
        }
        let corner = |place: fn(u8) -> u32| origin + I64Vec3::from(used.map(|bits| i64::from(place(bits))));
        (used[0] != 0).then(|| Self { low: corner(u8::trailing_zeros), high: corner(|bits| bits.ilog2() + 1) })
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

pub(super) struct Dense {
    pub cells: Cells,
    pub bounds: Bounds,
    pub is_empty: bool,
    /// Of the values that it was given, and 0. Negative ones are stored as 0.
    pub range: [f32; 2],
    /// What the tree has wherever it has no node.
    pub background: f32,
    /// For a level set, the depth at which its fog reaches 1.
    band: Option<f32>,
    is_half: bool,
}

impl Dense {
    /// Covers the active voxels and one more on each side, into which OpenVDB's own interpolation fades. Inactive voxels
    /// there keep their values, as they do for OpenVDB.
    pub fn read(mut tree: Tree, is_level_set: bool) -> Result<Self, Clause> {
        let (start, mut active) = (tree.stream.position(), None::<Bounds>);
        tree.topology(&mut |node| {
            let own = match node {
                Node::Tile { origin, side, is_active, .. } => is_active.then(|| Bounds::cube(origin, side)),
                Node::Leaf { origin, active } => Bounds::of_active(origin, active),
            };
            active = active.into_iter().chain(own).reduce(Bounds::union);
            Ok(())
        })?;
        let mut dense = Self::new(&tree, active, is_level_set)?;

        // Reading the topology twice keeps no list of tiles, which a small file could make very long.
        tree.stream.seek(start)?;
        tree.decoder.skips = false;
        let (mut leaves, mut values) = (Vec::new(), Vec::new());
        tree.topology(&mut |node| {
            match node {
                Node::Tile { origin, side, value, .. } => dense.put(Bounds::cube(origin, side), &[value], [0; 3])?,
                Node::Leaf { origin, .. } => leaves.push(origin),
            }
            Ok(())
        })?;
        tree::sort_leaves(&mut leaves);
        for origin in leaves {
            let own = Bounds::of_active(origin, &tree.leaf(&mut values)?);
            if own.is_some_and(|own| active.is_none_or(|all| all.union(own) != all)) {
                return Err(damaged("the values of its leaves don't fit its tree"));
            }
            dense.put(Bounds::cube(origin, LEAF_SIDE), &values, [64, 8, 1])?;
        }
        Ok(dense)
    }

    fn new(tree: &Tree, active: Option<Bounds>, is_level_set: bool) -> Result<Self, Clause> {
        let (background, is_half) = (tree.decoder.background, tree.decoder.stored == Number::Half);
        if background.is_nan() || (is_level_set && background <= 0.0) {
            return Err(damaged(format!("its grid has the background value {background}")));
        }
        let grown = active.map(|Bounds { low, high }| Bounds { low: low - 1, high: high + 1 });
        let bounds = grown.unwrap_or(Bounds::cube(I64Vec3::ZERO, 1));
        let size = (bounds.high - bounds.low).as_u64vec3().into();
        let cells = Cells::zeroed(size, if is_half { CellType::Half } else { CellType::Float }, tree.limits)?;
        let (band, background) = if is_level_set { (Some(background), 0.0) } else { (None, background) };
        let mut dense = Self { cells, bounds, is_empty: active.is_none(), range: [0.0; 2], background, band, is_half };
        if background != 0.0 {
            dense.put(bounds, &[background], [0; 3])?;
        }
        Ok(dense)
    }

    /// `strides` lead through `values` along x, y and z.
    fn put(&mut self, node: Bounds, values: &[f32], strides: [usize; 3]) -> Result<(), Clause> {
        if self.is_half {
            self.put_as(node, values, strides, |value| f16::from_f32_const(value).to_bits())
        } else {
            self.put_as(node, values, strides, f32::to_bits)
        }
    }

    fn put_as<T: bytemuck::Pod>(
        &mut self,
        node: Bounds,
        values: &[f32],
        strides: [usize; 3],
        encode: impl Fn(f32) -> T,
    ) -> Result<(), Clause> {
        let (low, high) = (node.low.max(self.bounds.low), node.high.min(self.bounds.high));
        if low.cmpge(high).any() {
            return Ok(());
        }
        let sides = |vector: I64Vec3| vector.to_array().map(|own| own as usize);
        let ([width, height, _], size) = (self.cells.size(), sides(high - low));
        let (from, to) = (sides(low - node.low), sides(low - self.bounds.low));
        let (cells, [mut least, mut greatest]) = (self.cells.values::<T>(), self.range);
        for (z, y) in (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| (z, y))) {
            let row = &mut cells[((to[2] + z) * height + to[1] + y) * width + to[0]..][..size[0]];
            let first = from[0] * strides[0] + (from[1] + y) * strides[1] + (from[2] + z) * strides[2];
            for (x, cell) in row.iter_mut().enumerate() {
                let stored = values[first + x * strides[0]];
                let value = self.band.map_or(stored, |band| (-stored / band).clamp(0.0, 1.0));
                if value.is_nan() || value.abs() > check::MAX_MAGNITUDE {
                    let voxel = low + I64Vec3::new(x as i64, y as i64, z as i64);
                    let mend = "give every voxel a number from 0 to 1e12";
                    return Err(damaged(format!("its grid has the value {stored:e} at the voxel {voxel}; {mend}")));
                }
                (least, greatest) = (least.min(value), greatest.max(value));
                *cell = encode(if value > 0.0 { value } else { 0.0 });
            }
        }
        self.range = [least, greatest];
        Ok(())
    }
}
