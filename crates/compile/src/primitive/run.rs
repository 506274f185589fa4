//! The rows of one baked object or prototype, and what they were made from.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use tsuya_scene::{Reservation, Shape};

use crate::material::Handle;

/// What a run is made from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub shape: &'a Shape,
    pub transform: &'a Affine3A,
    /// The object's material and id; `None` for a prototype.
    pub owner: Option<(Handle, u32)>,
}

/// A source as bits, with bulk data by its address. Equal recipes give equal rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Recipe {
    form: u16,
    is_prototype: u16,
    numbers: [[u32; 3]; 3],
    transform: [u32; 12],
}

impl Source<'_> {
    pub fn recipe(&self) -> Recipe {
        let sizes = |radius: f32, caps: bool| Vec3::new(radius, caps.into(), 0.0);
        let (form, vectors) = match *self.shape {
            Shape::Sphere { center, radius } => (0, [center, sizes(radius, false), Vec3::ZERO]),
            Shape::Plane { point, normal } => (1, [point, normal, Vec3::ZERO]),
            Shape::Cylinder { from, to, radius, caps } => (2, [from, to, sizes(radius, caps)]),
            Shape::Quad { corner, u, v } => (3, [corner, u, v]),
            Shape::Disk { center, normal, radius } => (4, [center, normal, sizes(radius, false)]),
            Shape::Box { min, max } => (5, [min, max, Vec3::ZERO]),
            Shape::Particles(_) | Shape::Rods(_) | Shape::Mesh(_) | Shape::Splats(_) => (6, [Vec3::ZERO; 3]),
        };
        let mut numbers: [[u32; 3]; 3] = bytemuck::cast(vectors);
        if let Some(address) = self.shape.address() {
            numbers[0] = [address as u32, (address as u64 >> 32) as u32, 0];
        }
        let transform = self.transform.to_cols_array().map(f32::to_bits);
        Recipe { form, is_prototype: self.owner.is_none().into(), numbers, transform }
    }
}

#[derive(Clone)]
pub(super) struct Run {
    pub recipe: Recipe,
    /// Keeps the address in the recipe from being given to other data.
    pub _reservation: Option<Reservation>,
    pub rows: Range<usize>,
    pub vertices: Range<usize>,
    pub is_tinted: bool,
    /// As its faces have them.
    pub attributes: u32,
    /// What [`super::Table::materials`] holds for its rows, if that is known.
    pub material: Option<Handle>,
}

impl Run {
    pub fn is_prototype(&self) -> bool {
        self.recipe.is_prototype != 0
    }

    /// The same run, starting at another row and vertex.
    pub fn moved_to(&self, [row, vertex]: [usize; 2]) -> Self {
        let (rows, vertices) = (row..row + self.rows.len(), vertex..vertex + self.vertices.len());
        Self { rows, vertices, material: self.material.filter(|_| row == self.rows.start), ..self.clone() }
    }

    pub fn start(&self) -> [usize; 2] {
        [self.rows.start, self.vertices.start]
    }

    pub fn end(&self) -> [usize; 2] {
        [self.rows.end, self.vertices.end]
    }
}

/// A run where it was, and where it is to be.
pub(super) type Move<'a> = [&'a Run; 2];

/// Makes the `moves`, which keep their order, in one list. `place` gives a run's range, and whether it has entries there.
pub(super) fn slide<T: Copy>(
    list: &mut Vec<T>,
    moves: &[Move],
    place: impl Fn(&Run) -> (Range<usize>, bool),
    blank: T,
) {
    let ranges = moves.iter().filter(|[old, _]| place(old).1).map(|[old, new]| (place(old).0, place(new).0));
    list.resize(list.len().max(ranges.clone().next_back().map_or(0, |(_, new)| new.end)), blank);
    // In this order, none lands on another that has yet to leave.
    let backward = ranges.clone().filter(|(old, new)| new.start < old.start);
    for (old, new) in backward.chain(ranges.rev().filter(|(old, new)| new.start > old.start)) {
        list.copy_within(old, new.start);
    }
    for (range, _) in moves.iter().map(|[_, new]| place(new)).filter(|(_, has_entries)| !has_entries) {
        write(list, range, None, blank);
    }
}

/// Fills `range` of `list` from the start of `entries`, or with `blank` as far as the list goes. Only entries make the
/// list longer.
pub(super) fn write<T: Copy>(list: &mut Vec<T>, range: Range<usize>, entries: Option<&[T]>, blank: T) {
    let Some(entries) = entries else {
        list.iter_mut().take(range.end).skip(range.start).for_each(|entry| *entry = blank);
        return;
    };
    list.resize(list.len().max(range.start), blank);
    let (within, beyond) = entries[..range.len()].split_at(range.len().min(list.len() - range.start));
    list[range.start..][..within.len()].copy_from_slice(within);
    list.extend_from_slice(beyond);
}

/// Gives back the memory of a list that has become much shorter.
pub(super) fn trim<T>(list: &mut Vec<T>, len: usize) {
    list.truncate(len);
    list.shrink_to(2 * len);
}
