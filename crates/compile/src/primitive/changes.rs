//! What an update did to the rows of a table, so that a BVH can follow.

use std::ops::Range;

use crate::Bounds;

#[derive(Default)]
pub struct RowChanges {
    /// The old rows that are still there, in order, each range with its new start. They keep their order.
    kept: Vec<(Range<usize>, usize)>,
    /// Around the bounded rows that stood in the world and are gone.
    pub vacated: Bounds,
    /// The new rows that stand in the world, in order.
    pub added: Vec<Range<usize>>,
    /// Whether a row that stands in the world has another index than it had.
    pub is_shifted: bool,
    /// Whether any rows that stood in the world are gone.
    pub has_losses: bool,
}

/// By kind.
#[derive(Default)]
pub struct Changes {
    pub spheres: RowChanges,
    pub cylinders: RowChanges,
    pub flats: RowChanges,
    pub triangles: RowChanges,
}

impl RowChanges {
    /// Whether the rows that stand in the world are as they were.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && !self.is_shifted && !self.has_losses
    }

    /// The index that an old row has now, unless it is gone.
    #[inline]
    pub fn renumber(&self, row: usize) -> Option<usize> {
        let (old, start) = self.kept.get(self.kept.partition_point(|(old, _)| old.end <= row))?;
        row.checked_sub(old.start).map(|offset| start + offset)
    }

    pub(super) fn keep(&mut self, old: Range<usize>, start: usize) {
        match self.kept.last_mut() {
            _ if old.is_empty() => {}
            Some((last, last_start)) if last.end == old.start && *last_start + last.len() == start => {
                last.end = old.end
            }
            _ => self.kept.push((old, start)),
        }
    }
}
