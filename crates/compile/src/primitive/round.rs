//! Spheres and cylinders.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use super::Primitive;
use crate::Bounds;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    pub center: Vec3,
    /// Negative where the normal points inward.
    pub radius: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cylinder {
    pub center: Vec3,
    pub radius: f32,
    /// Of unit length.
    pub axis: Vec3,
    /// From the centre to either end; negative for a tube without caps.
    pub reach: f32,
}

/// By how much areas grow, on the whole.
fn area_scale(transform: &Affine3A) -> f32 {
    transform.as_daffine3().matrix3.determinant().abs().powf(2.0 / 3.0) as f32
}

impl Primitive for Sphere {
    const KIND: u32 = 0;
    type Row = Self;
    type Shared = ();

    #[inline]
    fn assemble(row: &Self, (): &()) -> Self {
        *row
    }

    #[inline]
    fn bounds(&self) -> Option<Bounds> {
        Some(Bounds::around(self.center, Vec3::splat(self.radius.abs())))
    }

    fn face(&self, transform: &Affine3A) -> (f32, Option<Vec3>) {
        (PI * self.radius * self.radius * area_scale(transform), None)
    }
}

impl Primitive for Cylinder {
    const KIND: u32 = 1;
    type Row = Self;
    type Shared = ();

    #[inline]
    fn assemble(row: &Self, (): &()) -> Self {
        *row
    }

    #[inline]
    fn bounds(&self) -> Option<Bounds> {
        let [x, y, z] = (self.axis * self.axis).to_array();
        let rim = Vec3::new(y + z, z + x, x + y).map(f32::sqrt) * self.radius;
        Some(Bounds::around(self.center, (self.axis * self.reach).abs() + rim))
    }

    /// A convex body shows a quarter of its area on average.
    fn face(&self, transform: &Affine3A) -> (f32, Option<Vec3>) {
        (PI * self.radius * (self.reach.abs() + 0.5 * self.radius) * area_scale(transform), None)
    }
}
