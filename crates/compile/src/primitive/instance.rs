//! Geometry that is stored once and seen through transforms.

use std::ops::{Deref, Range};

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3, Vec3, Vec4};

use crate::Bounds;
use crate::material::Handle;
use crate::motion::{Key, Track};

/// A run of rows in the table of one kind.
#[derive(Clone, Debug)]
pub struct Prototype {
    pub kind: u32,
    pub rows: Range<usize>,
}

/// A prototype's point p is at M p + t in the world.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The rows of M⁻¹, each with one component of t.
    pub to_local: [Vec4; 3],
    /// The rows of M.
    pub x_row: Vec3,
    pub material: Handle,
    pub y_row: Vec3,
    pub prototype: u32,
    pub z_row: Vec3,
    pub object: u32,
}

impl Instance {
    pub(super) fn new(transform: &Affine3A, material: Handle, prototype: u32, object: u32) -> Self {
        let inverse = transform.as_daffine3().matrix3.inverse().as_mat3();
        let to_local = [0, 1, 2].map(|axis| inverse.row(axis).extend(transform.translation[axis]));
        let [x_row, y_row, z_row] = [0, 1, 2].map(|axis| transform.matrix3.row(axis).into());
        Self { to_local, x_row, material, y_row, prototype, z_row, object }
    }

    pub fn transform(&self) -> Affine3A {
        let linear = Mat3::from_cols(self.x_row, self.y_row, self.z_row).transpose();
        Affine3A::from_mat3_translation(linear, self.to_local.map(|row| row.w).into())
    }
}

/// If there are any, the first is the identity, and stands for no instance.
#[derive(Debug, Default)]
pub struct Instances {
    /// As the shutter opens.
    pub rows: Vec<Instance>,
    /// One for each row, or none if nothing moves.
    pub tracks: Vec<Track>,
    pub keys: Vec<Key>,
}

impl Deref for Instances {
    type Target = [Instance];

    #[inline(always)]
    fn deref(&self) -> &[Instance] {
        &self.rows
    }
}

impl Instances {
    /// A ray has one word for the instance that it left and its time. They share this many bits.
    pub const SHARED_BITS: u32 = 30;

    #[inline(always)]
    pub fn any_moves(&self) -> bool {
        !self.tracks.is_empty()
    }

    /// The bits from here up are the time, if anything moves.
    #[inline(always)]
    pub fn time_shift(&self) -> u32 {
        self.rows.len().next_power_of_two().ilog2().max(14)
    }

    pub fn moves(&self, number: usize) -> bool {
        self.tracks.get(number).is_some_and(|track| track.steps > 0.0)
    }

    /// A box of an instance's prototype in the world, at all times.
    pub fn bounds(&self, number: usize, local: Bounds) -> Bounds {
        let later = self.tracks.get(number).into_iter().flat_map(|track| track.poses(&self.keys));
        later.fold(local.transformed(&self[number].transform()), |all, pose| all.union(local.transformed(&pose)))
    }
}
