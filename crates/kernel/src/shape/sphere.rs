//! Spheres.

use std::f32::consts::{PI, TAU};

use tsuya_compile::primitive::{Sphere, Table, id};

use super::{Contact, DirectionSample, Mapping, ROUNDING, Shape, Spheres, is_inside, with_side};
use crate::ray::{Hit, Ray};
use crate::warp::{self, Square};
use tsuya_lanes::math::{atan2, one_minus, safe_sqrt};
use tsuya_lanes::*;

/// The roots of |origin + t direction - center|² = radius² are `middle` ± √`discriminant`.
pub struct Quadratic<L: Lanes> {
    pub middle: Float<L>,
    pub discriminant: Float<L>,
    /// From the centre to the ray's nearest point.
    nearest: Vector<L>,
}

/// The textbook's b² - 4ac cancels for a small, far sphere; this form doesn't (Haines et al. 2019, "Precision
/// improvements for ray/sphere intersection").
#[inline(always)]
pub fn quadratic<L: Lanes>(center: Vector<L>, radius: Float<L>, ray: &Ray<L>) -> Quadratic<L> {
    let from_center = ray.origin - center;
    let middle = -from_center.dot(ray.direction);
    let nearest = from_center.along(ray.direction, middle);
    Quadratic { middle, discriminant: radius.mul_sub(radius, nearest.length_squared()), nearest }
}

impl Shape for Sphere {
    const WORDS: usize = 4;

    #[inline(always)]
    fn gather<L: Lanes>(table: &Table<Self>, index: Uint<L>) -> impl Fields<L> {
        Gather::new(&table.rows, index)
    }

    #[inline(always)]
    fn intersect<L: Lanes>(fields: &impl Fields<L>, ids: Uint<L>, ray: &Ray<L>, spheres: Spheres) -> (Hit<L>, Mask<L>) {
        let (center, radius) = fields.group(0);
        let Quadratic { middle, discriminant, .. } = quadratic(center, radius, ray);
        let half_chord = safe_sqrt(discriminant);
        // A ray that leaves a sphere outward can't meet it again, and one that leaves inward meets only the far root.
        let inside = middle.le(half_chord) | ray.left.eq(ids | id::INSIDE);
        let distance = inside.select(middle + half_chord, middle - half_chord);
        let mut real = discriminant.ge(0.0) & distance.gt(0.0) & ray.left.ne(ids);
        if spheres == Spheres::WithoutInside {
            real &= !inside;
        }
        (Hit { distance, id: with_side(ids, inside) }, real)
    }

    #[inline(always)]
    fn may_hit<L: Lanes>(fields: &impl Fields<L>, ids: Uint<L>, ray: &Ray<L>) -> Option<Mask<L>> {
        let (center, radius) = fields.group(0);
        Some(quadratic(center, radius, ray).discriminant.ge(0.0) & ray.left.ne(ids))
    }

    #[inline(always)]
    fn corners<L: Lanes>(fields: &impl Fields<L>) -> Option<(Vector<L>, Vector<L>)> {
        let (center, radius) = fields.group(0);
        Some((center - Vector::all(radius.abs()), center + Vector::all(radius.abs())))
    }

    #[inline(always)]
    fn contact<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Contact<L> {
        let (center, radius) = fields.group(0);
        let Quadratic { discriminant, nearest, .. } = quadratic(center, radius, ray);
        let (inside, half_chord) = (is_inside(hit), safe_sqrt(discriminant));
        // Built from the centre, the point is on the sphere however far the ray has come.
        let outward = nearest.along(ray.direction, inside.select(half_chord, -half_chord)).normalize();
        Contact {
            point: center.along(outward, radius.abs()),
            normal: outward.flip(inside),
            front: inside ^ radius.gt(0.0),
            clearance: (center.abs().dot(outward.abs()) + radius.abs()) * ROUNDING,
            local: outward,
        }
    }

    /// As on a globe: u runs east with +z at its middle, and v runs north along y.
    #[inline(always)]
    fn mappings<L: Lanes>(table: &Table<Self>, index: Uint<L>, contact: &Contact<L>) -> [Mapping<L>; 2] {
        let (radius, Vector { x, y, z }) = (Self::gather(table, index).group(0).1.abs(), contact.local);
        let from_axis = x.mul_add(x, z * z).sqrt();
        let east = Vector::new(z, float(x.lanes(), 0.0), -x);
        let uv = (atan2(x, z).mul_add(1.0 / TAU, 0.5), atan2(y, from_axis).mul_add(1.0 / PI, 0.5));
        [Mapping { uv, along_u: east * (radius * TAU), along_v: contact.local.cross(east.normalize()) * (radius * PI) };
            2]
    }

    #[inline(always)]
    fn sample<L: Lanes>(fields: &impl Fields<L>, from: Vector<L>, square: Square<L>) -> DirectionSample<L> {
        let (axis, versine) = cone(fields, from);
        DirectionSample { direction: warp::cone(square, axis, versine), pdf: (versine * TAU).recip(), inside: None }
    }

    #[inline(always)]
    fn pdf<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, _: &Hit<L>) -> Float<L> {
        (cone(fields, ray.origin).1 * TAU).recip()
    }
}

/// The axis and versine of the directions that meet a sphere. From on or in it, that is all of them.
#[inline(always)]
fn cone<L: Lanes>(fields: &impl Fields<L>, from: Vector<L>) -> (Vector<L>, Float<L>) {
    let ((center, radius), lanes) = (fields.group(0), from.lanes());
    let sine_squared = radius * radius / (center - from).length_squared().max(f32::MIN_POSITIVE);
    let outside = sine_squared.lt(0.999);
    let versine = (sine_squared / (safe_sqrt(one_minus(sine_squared)) + 1.0)).max(1e-18);
    let axis = outside.select((center - from).normalize(), Vector::unit_z(lanes));
    (axis, outside.select(versine, float(lanes, 2.0)))
}
