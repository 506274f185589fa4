//! Transforms that change over time, as rows.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec4};

/// The rows of a matrix, each with one component of the translation.
pub type Key = [Vec4; 3];

pub fn key(transform: Affine3A) -> Key {
    [0, 1, 2].map(|axis| transform.matrix3.row(axis).extend(transform.translation[axis]))
}

/// A run of keys at even steps of time. What holds still has no steps.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Track {
    pub first: u32,
    pub steps: f32,
    /// When it is there.
    pub window: [f32; 2],
}

impl Track {
    pub const STILL: Self = Self { first: 0, steps: 0.0, window: [0.0, 1.0] };

    /// Appends its `poses`, of which there are at least two, to `keys`.
    pub(crate) fn new(poses: impl Iterator<Item = Affine3A>, window: [f32; 2], keys: &mut Vec<Key>) -> Self {
        let first = keys.len();
        keys.extend(poses.map(key));
        Self { first: first as u32, steps: (keys.len() - first - 1) as f32, window }
    }

    pub(crate) fn poses(self, keys: &[Key]) -> impl Iterator<Item = Affine3A> {
        let count = if self.steps > 0.0 { self.steps as usize + 1 } else { 0 };
        let pose = |&[x, y, z]: &Key| Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose());
        keys[self.first as usize..][..count].iter().map(pose)
    }
}
