//! Reading tables and images. A row of a table is groups of four words.

use bytemuck::Pod;

use crate::{Float, Lanes, Uint, Vector, uniform};

/// Rows of a table in lanes.
pub trait Fields<L: Lanes> {
    /// Words `4 index` to `4 index + 3`.
    fn group(&self, index: usize) -> (Vector<L>, Float<L>);
}

/// One row of a table for each lane.
pub struct Gather<'a, L: Lanes, T: Pod>(L::Rows<'a, T>);

impl<'a, L: Lanes, T: Pod> Gather<'a, L, T> {
    /// An index past the end, as an idle lane may hold, reads the last row. A table is read only if it has rows.
    #[inline(always)]
    pub fn new(table: &'a [T], indices: Uint<L>) -> Self {
        Self(indices.lanes().rows(table, indices))
    }
}

impl<L: Lanes, T: Pod> Fields<L> for Gather<'_, L, T> {
    #[inline(always)]
    fn group(&self, index: usize) -> (Vector<L>, Float<L>) {
        self.0.group(index)
    }
}

/// The same row in every lane.
pub struct Splat<'a, L, T>(pub L, pub &'a T);

impl<L: Lanes, T: Pod> Fields<L> for Splat<'_, L, T> {
    #[inline(always)]
    fn group(&self, index: usize) -> (Vector<L>, Float<L>) {
        let [x, y, z, w] = bytemuck::cast_slice::<T, [f32; 4]>(std::slice::from_ref(self.1))[index];
        (Vector::splat(self.0, glam::Vec3::new(x, y, z)), uniform(self.0, w))
    }
}

/// One word of a table for each lane. An index past the end reads the last word.
#[inline(always)]
pub fn gather_words<L: Lanes>(table: &[u32], indices: Uint<L>) -> Uint<L> {
    indices.lanes().words(table, indices)
}

/// The four texels about a point, by their places in an image, with their weights.
pub struct Footprint<L: Lanes> {
    pub places: [Uint<L>; 4],
    pub weights: [Float<L>; 4],
}
