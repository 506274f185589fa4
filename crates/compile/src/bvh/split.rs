//! Splits a node by the binned surface area heuristic (Wald 2007, "On fast construction of SAH-based BVHs").

use glam::Vec3A;

use super::Item;
use crate::Bounds;

/// A large node chooses its plane from about this many of its items.
const SAMPLE_SIZE: usize = 256;

/// Moves the items on one side of the best plane to the front, and counts them. `None` if no plane parts them.
pub(super) fn partition<const LEAF: usize>(items: &mut [Item]) -> Option<usize> {
    // An odd step doesn't fall in with the rows of a regular grid.
    let step = (items.len() / SAMPLE_SIZE) | 1;
    let plane = if items.len() <= 64 { best_plane::<8, LEAF>(items, 1) } else { best_plane::<16, LEAF>(items, step) };
    let (axis, position) = plane.or_else(|| best_plane::<16, LEAF>(items, 1))?;
    let (position, axis_bit) = (Vec3A::splat(position), 1 << axis);
    // Swapping every item costs less than the mispredicted branch that would spare half of them.
    let mut middle = 0;
    for index in 0..items.len() {
        let before = items[index].center().cmplt(position).bitmask() & axis_bit != 0;
        items.swap(index, middle);
        middle += usize::from(before);
    }
    (middle > 0 && middle < items.len()).then_some(middle)
}

/// The axis, and the position on it in the units of [`Item::center`].
fn best_plane<const BINS: usize, const LEAF: usize>(items: &[Item], step: usize) -> Option<(usize, f32)> {
    let point = |item: &Item| Bounds { min: item.center(), max: item.center() };
    let centers = items.iter().step_by(step).map(point).fold(Bounds::EMPTY, Bounds::union);
    let width = (centers.max - centers.min) / BINS as f32;
    let scale = 0.999 / width.max(Vec3A::splat(1e-30));

    let mut boxes = [[Bounds::EMPTY; BINS]; 3];
    let mut counts = [[0_u32; BINS]; 3];
    for item in items.iter().step_by(step) {
        // Adding 1.5 × 2²³ leaves the rounded integer in the low bits, without the range checks of a cast.
        let places = ((item.center() - centers.min) * scale - 0.4999 + 12_582_912.0).to_array();
        for axis in 0..3 {
            let bin = places[axis].to_bits() as usize % BINS;
            boxes[axis][bin] = boxes[axis][bin].union(item.bounds());
            counts[axis][bin] += 1;
        }
    }

    let cost = |bounds: Bounds, count: u32| bounds.area() * (count * step as u32).div_ceil(LEAF as u32) as f32;
    let (mut least, mut best) = (f32::INFINITY, None);
    for axis in (0..3).filter(|&axis| width[axis] > 0.0) {
        let mut costs_above = [0.0; BINS];
        let (mut bounds, mut count) = (Bounds::EMPTY, 0);
        for bin in (1..BINS).rev() {
            (bounds, count) = (bounds.union(boxes[axis][bin]), count + counts[axis][bin]);
            costs_above[bin] = cost(bounds, count);
        }
        (bounds, count) = (Bounds::EMPTY, 0);
        for bin in 1..BINS {
            (bounds, count) = (bounds.union(boxes[axis][bin - 1]), count + counts[axis][bin - 1]);
            let total = cost(bounds, count) + costs_above[bin];
            if total < least {
                (least, best) = (total, Some((axis, bin)));
            }
        }
    }
    best.map(|(axis, bin)| (axis, centers.min[axis] + bin as f32 / scale[axis]))
}
