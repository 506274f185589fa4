//! Planes, quads, disks and the faces of boxes.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DVec3, Vec3};

use super::{Primitive, flat_face, turned_normal};
use crate::Bounds;

/// The points `origin + a u + b v`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Flat {
    pub origin: Vec3,
    /// 1 for a disk, where a² + b² ≤ 1. Otherwise 0, and a and b run from 0 to 1.
    pub round: f32,
    pub normal: Vec3,
    /// How far rounding may have moved an edge, in scene units.
    pub slack: f32,
    /// Its dot product with `point - origin` is a. Zero for a plane, so that every point is within the outline.
    pub to_a: Vec3,
    pub to_a_length: f32,
    pub to_b: Vec3,
    pub to_b_length: f32,
    pub u: Vec3,
    pub area: f32,
    pub v: Vec3,
    /// 1 for a quad with right angles, else 0.
    pub rectangular: f32,
}

impl Primitive for Flat {
    const KIND: u32 = 2;
    type Row = Self;
    type Shared = ();

    #[inline]
    fn assemble(row: &Self, (): &()) -> Self {
        *row
    }

    #[inline]
    fn bounds(&self) -> Option<Bounds> {
        let (u, v) = (self.u, self.v);
        if self.round != 0.0 {
            return Some(Bounds::around(self.origin, (u * u + v * v).map(f32::sqrt)));
        }
        (self.to_a != Vec3::ZERO).then(|| Bounds::around(self.origin + 0.5 * (u + v), 0.5 * (u.abs() + v.abs())))
    }

    fn face(&self, transform: &Affine3A) -> (f32, Option<Vec3>) {
        let area = flat_face(transform, self.u, self.v).0 * if self.round != 0.0 { PI } else { 1.0 };
        (area, Some(turned_normal(transform, self.normal)))
    }
}

/// Right and up for someone who faces a surface: up is toward y, or toward -z on a floor.
fn upright_axes(normal: Vec3) -> (Vec3, Vec3) {
    let normal = normal.normalize();
    let right = Vec3::Y.cross(normal).try_normalize().unwrap_or(Vec3::X);
    (right, normal.cross(right))
}

impl Flat {
    pub(super) fn quad(origin: Vec3, u: Vec3, v: Vec3, transform: &Affine3A) -> Self {
        let transform = transform.as_daffine3();
        let origin = transform.transform_point3(origin.as_dvec3()).as_vec3();
        let [wide_u, wide_v] = [u, v].map(|edge| transform.transform_vector3(edge.as_dvec3()));
        let (u, v, across) = (wide_u.as_vec3(), wide_v.as_vec3(), wide_u.cross(wide_v));
        let dual = |edge: DVec3| edge.cross(across) / across.length_squared();
        let (to_a, to_b) = (dual(wide_v), dual(-wide_u));
        Self {
            origin,
            round: 0.0,
            normal: (across.normalize() * transform.matrix3.determinant().signum()).as_vec3(),
            slack: f32::EPSILON * (origin.abs() + 2.0 * (u.abs() + v.abs())).max_element(),
            to_a: to_a.as_vec3(),
            to_a_length: to_a.length() as f32,
            to_b: to_b.as_vec3(),
            to_b_length: to_b.length() as f32,
            u,
            area: across.length() as f32,
            v,
            rectangular: f32::from(wide_u.dot(wide_v).abs() < 1e-5 * across.length()),
        }
    }

    pub(super) fn plane(point: Vec3, normal: Vec3, transform: &Affine3A) -> Self {
        let (right, up) = upright_axes(normal);
        let Self { origin, u, v, .. } = Self::quad(point, right, up, transform);
        Self { origin, normal: turned_normal(transform, normal), u, v, ..Self::zeroed() }
    }

    pub(super) fn disk(center: Vec3, normal: Vec3, radius: f32, transform: &Affine3A) -> Self {
        let (right, up) = upright_axes(normal);
        let quad = Self::quad(center, right * radius, up * radius, transform);
        Self { round: 1.0, normal: turned_normal(transform, normal), area: PI * quad.area, rectangular: 0.0, ..quad }
    }

    /// Six quads that face outward.
    pub(super) fn box_faces(min: Vec3, max: Vec3, transform: &Affine3A) -> [Self; 6] {
        [Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::X, Vec3::Y, Vec3::Z].map(|normal| {
            let (right, up) = upright_axes(normal);
            let corner = Vec3::select((normal - right - up).cmpgt(Vec3::ZERO), max, min);
            Self::quad(corner, right * (max - min), up * (max - min), transform)
        })
    }
}
