//! The cubic cells that photons are sorted into. They are about as many pixels wide wherever the camera sees them.

use glam::Vec3;
use tsuya_lanes::*;

use crate::sampler::hash;

#[derive(Clone, Copy)]
pub struct Lattice {
    pub eye: Vec3,
    /// A cell's side is the greater of these, the first times its distance from the eye, rounded down to a power of two
    /// times `unit`.
    pub side_per_distance: f32,
    pub least_side: f32,
    pub unit: f32,
    /// In cells. With the `unit` it differs for each map, so that no edge of a cell stays to be seen.
    pub offset: Vec3,
    /// How many parts the shutter's time has. Each has cells of its own.
    pub moments: f32,
}

pub struct Location<L: Lanes> {
    /// A hash of the cell.
    pub key: Uint<L>,
    pub side: Float<L>,
    /// From 0 to 1 along each axis.
    within: Vector<L>,
}

impl Lattice {
    pub fn scaled(&self, factor: f32) -> Self {
        Self { side_per_distance: self.side_per_distance * factor, least_side: self.least_side * factor, ..*self }
    }

    /// Of the cell at a point.
    #[inline(always)]
    pub fn side<L: Lanes>(&self, point: Vector<L>) -> Float<L> {
        let distance = (point - Vector::splat(point.lanes(), self.eye)).length_squared().sqrt();
        let wanted = (distance * self.side_per_distance).max(self.least_side);
        Float::from_bits((wanted * self.unit.recip()).to_bits() & 0x7f80_0000) * self.unit
    }

    /// Points on surfaces and points in media share no cells.
    #[inline(always)]
    pub fn locate<L: Lanes>(&self, point: Vector<L>, time: Float<L>, is_in_medium: Mask<L>) -> Location<L> {
        let (lanes, side) = (point.lanes(), self.side(point));
        let place = (point - Vector::splat(lanes, self.eye)) / side + Vector::splat(lanes, self.offset);
        let mut key = is_in_medium.select(side.to_bits() ^ (1 << 31), side.to_bits()) + to_uint(time * self.moments);
        for cell in place.floor().axes() {
            key = (key ^ (key >> 15)) * 0x9e37_79b1 + to_uint(cell);
        }
        Location { key: hash(key), side, within: place - place.floor() }
    }
}

impl<L: Lanes> Location<L> {
    /// Of the part of the plane through the point that lies in its cell.
    ///
    /// In a unit cube it is the density of normal · U at the point's own height, for U uniform in the cube.
    #[inline(always)]
    pub fn area(&self, normal: Vector<L>) -> Float<L> {
        let (Vector { x, y, z }, zero) = (normal.abs(), Vector::zero(normal.lanes()));
        let (most, least) = (x.max(y).max(z), x.min(y).min(z));
        let middle = (x + y + z - most - least).max(1e-3);
        let height = normal.dot(self.within) - normal.min(zero).dot(Vector::one(normal.lanes()));
        let share = below_trapezoid(height, middle, least) - below_trapezoid(height - most, middle, least);
        // A sliver would make a firefly of any photon that strays into it.
        (share / most).max(0.02) * self.side * self.side
    }
}

/// The chance that `wide` U + `narrow` V is below `height`, for U and V uniform from 0 to 1.
#[inline(always)]
fn below_trapezoid<L: Lanes>(height: Float<L>, wide: Float<L>, narrow: Float<L>) -> Float<L> {
    let height = height.min(wide + narrow);
    (ramp(height, narrow) - ramp(height - wide, narrow)) / wide
}

/// The integral, up to `height`, of the chance that `narrow` V is below it.
#[inline(always)]
fn ramp<L: Lanes>(height: Float<L>, narrow: Float<L>) -> Float<L> {
    let rising = height.max(0.0).min(narrow);
    rising * rising * 0.5 / narrow.max(1e-9) + (height - narrow).max(0.0)
}
