//! Spheres.

use std::f32::consts::{PI, TAU};

use tsuya_compile::primitive::{Sphere, Table, id};

use super::{Aim, Contact, Fields, Mapping, ROUNDING, Shape, Spheres, is_inside, with_side};
use crate::lanes::math::{atan2, rest, safe_sqrt};
use crate::lanes::*;
use crate::ray::{Hit, Ray};
use crate::warp::{self, Square};

/// The roots of |origin + t direction - center|² = radius² are `middle` ± √`discriminant`.
pub struct Quadratic<S: Simd> {
    pub middle: Float<S>,
    pub discriminant: Float<S>,
    /// From the centre to the ray's nearest point.
    nearest: Vector<S>,
}

/// The textbook's b² - 4ac cancels for a small, far sphere; this form doesn't (Haines et al. 2019, "Precision
/// improvements for ray/sphere intersection").
#[inline(always)]
pub fn quadratic<S: Simd>(center: Vector<S>, radius: Float<S>, ray: &Ray<S>) -> Quadratic<S> {
    let from_center = ray.origin - center;
    let middle = -from_center.dot(ray.direction);
    let nearest = from_center.along(ray.direction, middle);
    Quadratic { middle, discriminant: radius.mul_sub(radius, nearest.length_squared()), nearest }
}

impl Shape for Sphere {
    const WORDS: usize = 4;

    #[inline(always)]
    fn gather<S: Simd>(table: &Table<Self>, index: Uint<S>) -> impl Fields<S> {
        Gather::new(&table.rows, index)
    }

    #[inline(always)]
    fn intersect<S: Simd>(fields: &impl Fields<S>, ids: Uint<S>, ray: &Ray<S>, spheres: Spheres) -> (Hit<S>, Mask<S>) {
        let (center, radius) = fields.group(0);
        let Quadratic { middle, discriminant, .. } = quadratic(center, radius, ray);
        let half_chord = safe_sqrt(discriminant);
        // A ray that leaves a sphere outward can't meet it again, and one that leaves inward meets only the far root.
        let inside = middle.simd_le(half_chord) | ray.left.simd_eq(ids | id::INSIDE);
        let distance = inside.select(middle + half_chord, middle - half_chord);
        let mut real = discriminant.simd_ge(0.0) & distance.simd_gt(0.0) & ray.left.simd_ne(ids);
        if spheres == Spheres::WithoutInside {
            real &= !inside;
        }
        (Hit { distance, id: with_side(ids, inside) }, real)
    }

    #[inline(always)]
    fn may_hit<S: Simd>(fields: &impl Fields<S>, ids: Uint<S>, ray: &Ray<S>) -> Option<Mask<S>> {
        let (center, radius) = fields.group(0);
        Some(quadratic(center, radius, ray).discriminant.simd_ge(0.0) & ray.left.simd_ne(ids))
    }

    #[inline(always)]
    fn corners<S: Simd>(fields: &impl Fields<S>) -> Option<(Vector<S>, Vector<S>)> {
        let (center, radius) = fields.group(0);
        Some((center - Vector::all(radius.abs()), center + Vector::all(radius.abs())))
    }

    #[inline(always)]
    fn contact<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Contact<S> {
        let (center, radius) = fields.group(0);
        let Quadratic { discriminant, nearest, .. } = quadratic(center, radius, ray);
        let (inside, half_chord) = (is_inside(hit), safe_sqrt(discriminant));
        // Built from the centre, the point is on the sphere however far the ray has come.
        let outward = nearest.along(ray.direction, inside.select(half_chord, -half_chord)).normalize();
        Contact {
            point: center.along(outward, radius.abs()),
            normal: outward.flip(inside),
            front: inside ^ radius.simd_gt(0.0),
            clearance: (center.abs().dot(outward.abs()) + radius.abs()) * ROUNDING,
            local: outward,
        }
    }

    /// As on a globe: u runs east with +z at its middle, and v runs north along y.
    #[inline(always)]
    fn mappings<S: Simd>(table: &Table<Self>, index: Uint<S>, contact: &Contact<S>) -> [Mapping<S>; 2] {
        let (radius, Vector { x, y, z }) = (Self::gather(table, index).group(0).1.abs(), contact.local);
        let from_axis = x.mul_add(x, z * z).sqrt();
        let east = Vector::new(z, float(x.token(), 0.0), -x);
        let uv = (atan2(x, z).mul_add(1.0 / TAU, 0.5), atan2(y, from_axis).mul_add(1.0 / PI, 0.5));
        [Mapping { uv, along_u: east * (radius * TAU), along_v: contact.local.cross(east.normalize()) * (radius * PI) };
            2]
    }

    #[inline(always)]
    fn aim<S: Simd>(fields: &impl Fields<S>, from: Vector<S>, square: Square<S>) -> Aim<S> {
        let (axis, versine) = cone(fields, from);
        Aim { direction: warp::cone(square, axis, versine), density: (versine * TAU).recip(), inside: None }
    }

    #[inline(always)]
    fn density<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, _: &Hit<S>) -> Float<S> {
        (cone(fields, ray.origin).1 * TAU).recip()
    }
}

/// The axis and versine of the directions that meet a sphere. From on or in it, that is all of them.
#[inline(always)]
fn cone<S: Simd>(fields: &impl Fields<S>, from: Vector<S>) -> (Vector<S>, Float<S>) {
    let ((center, radius), simd) = (fields.group(0), from.simd());
    let sine_squared = radius * radius / (center - from).length_squared().max(f32::MIN_POSITIVE);
    let outside = sine_squared.simd_lt(0.999);
    let versine = (sine_squared / (safe_sqrt(rest(sine_squared)) + 1.0)).max(1e-18);
    let axis = Vector::select(outside, (center - from).normalize(), Vector::splat(simd, glam::Vec3::Z));
    (axis, outside.select(versine, float(simd, 2.0)))
}
