//! Cylinders: the part of an endless tube that lies between two planes.

use std::f32::consts::TAU;

use tsuya_compile::primitive::{Cylinder, Table, id};

use super::{Aim, Contact, Fields, Mapping, ROUNDING, Shape, Spheres, area_density, is_inside, with_side};
use crate::lanes::math::{atan2, safe_recip, safe_sqrt, sin_cos_turns};
use crate::lanes::*;
use crate::ray::{Hit, Ray};
use crate::warp::{self, Square};

/// The distances between which a ray is in the tube, and between the planes.
struct Spans<S: Simd> {
    meets_tube: Mask<S>,
    tube: [Float<S>; 2],
    planes: [Float<S>; 2],
}

/// A ray along or across the axis gets a very long span where the exact one is endless, so nothing divides by zero.
#[inline(always)]
fn spans<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>) -> Spans<S> {
    let ((center, radius), (axis, reach)) = (fields.group(0), fields.group(1));
    let from_center = ray.origin - center;
    let (height, climb) = (from_center.dot(axis), ray.direction.dot(axis));
    let (offset, drift) = (from_center.along(axis, -height), ray.direction.along(axis, -climb));
    let per_drift = drift.length_squared().max(1e-30).sqrt().recip();
    let heading = drift * per_drift;
    let to_nearest = -offset.dot(heading);
    let discriminant = radius.mul_sub(radius, offset.along(heading, to_nearest).length_squared());
    let (half_chord, per_climb) = (safe_sqrt(discriminant), safe_recip(climb));
    let end = reach.copysign(per_climb);
    Spans {
        meets_tube: discriminant.simd_ge(0.0),
        tube: [(to_nearest - half_chord) * per_drift, (to_nearest + half_chord) * per_drift],
        planes: [(-end - height) * per_climb, (end - height) * per_climb],
    }
}

impl Shape for Cylinder {
    const WORDS: usize = 8;

    #[inline(always)]
    fn gather<S: Simd>(table: &Table<Self>, index: Uint<S>) -> impl Fields<S> {
        Gather::new(&table.rows, index)
    }

    #[inline(always)]
    fn intersect<S: Simd>(fields: &impl Fields<S>, ids: Uint<S>, ray: &Ray<S>, _: Spheres) -> (Hit<S>, Mask<S>) {
        let Spans { meets_tube, tube, planes } = spans(fields, ray);
        let (enter, leave) = (tube[0].max(planes[0]), tube[1].min(planes[1]));
        let capped = fields.group(1).1.simd_gt(0.0);
        let (enters, leaves) = (capped | tube[0].simd_ge(planes[0]), capped | tube[1].simd_le(planes[1]));
        // As on a sphere, a ray that starts on the inner side can only meet the far root.
        let inside = !(enters & enter.simd_gt(0.0)) | ray.left.simd_eq(ids | id::INSIDE);
        let distance = inside.select(leave, enter);
        let real =
            meets_tube & enter.simd_le(leave) & (leaves | !inside) & distance.simd_gt(0.0) & ray.left.simd_ne(ids);
        (Hit { distance, id: with_side(ids, inside) }, real)
    }

    #[inline(always)]
    fn corners<S: Simd>(fields: &impl Fields<S>) -> Option<(Vector<S>, Vector<S>)> {
        let ((center, radius), (axis, reach)) = (fields.group(0), fields.group(1));
        let extent = (axis * reach).abs() + Vector::all(radius);
        Some((center - extent, center + extent))
    }

    #[inline(always)]
    fn contact<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Contact<S> {
        let ((center, radius), (axis, reach)) = (fields.group(0), fields.group(1));
        let Spans { tube, planes, .. } = spans(fields, ray);
        let inside = is_inside(hit);
        let on_cap = (inside & planes[1].simd_lt(tube[1])) | (!inside & planes[0].simd_gt(tube[0]));
        let from_center = (ray.origin - center).along(ray.direction, hit.distance);
        let height = from_center.dot(axis);
        let offset = from_center.along(axis, -height);
        let (radial, reach) = (offset.normalize(), reach.abs());
        let clearance = (center.abs().max_element() + radius + reach) * (2.0 * ROUNDING);
        // The point is put on its own surface, and kept clear of the other, so that no new ray starts past the rim.
        let out = on_cap.select(offset.dot(radial).min(radius - clearance), radius);
        let up = on_cap.select(reach, height.abs().min(reach - clearance)).copysign(height);
        let cap_normal = axis.flip(ray.direction.dot(axis).simd_gt(0.0));
        Contact {
            point: center + (radial * out).along(axis, up),
            normal: Vector::select(on_cap, cap_normal, radial.flip(inside)),
            front: !inside,
            clearance,
            local: (radial * out).along(axis, up),
        }
    }

    /// On the side, u runs around and v from one end to the other. A cap lies in the unit square.
    #[inline(always)]
    fn mappings<S: Simd>(table: &Table<Self>, index: Uint<S>, contact: &Contact<S>) -> [Mapping<S>; 2] {
        let fields = Self::gather(table, index);
        let (radius, (axis, reach)) = (fields.group(0).1, fields.group(1));
        let (frame, length) = (Frame::around(axis), reach.abs() * 2.0);
        let (Vector { x, y, z }, on_cap) = (frame.local(contact.local), contact.normal.dot(axis).abs().simd_gt(0.5));
        // Seen from outside, neither cap is mirrored.
        let (width, height) = (radius.copysign(z) * 2.0, radius * 2.0);
        let uv = (on_cap.select(x / width, atan2(x, -y) / TAU) + 0.5, on_cap.select(y / height, z / length) + 0.5);
        let along_u = Vector::select(on_cap, frame.x * width, axis.cross(contact.local) * TAU);
        [Mapping { uv, along_u, along_v: Vector::select(on_cap, frame.y * height, axis * length) }; 2]
    }

    #[inline(always)]
    fn aim<S: Simd>(fields: &impl Fields<S>, from: Vector<S>, (u, v): Square<S>) -> Aim<S> {
        let ((center, radius), (axis, reach)) = (fields.group(0), fields.group(1));
        let (area, (y, x)) = (area(fields), sin_cos_turns(v));
        let (on_side, u) = warp::choose(u, radius * reach.abs() * (2.0 * TAU) / area);
        let (signed, radial) =
            (u.mul_sub(2.0, 1.0), Frame::around(axis).world(Vector::new(x, y, float(u.token(), 0.0))));
        let out = on_side.select(radius, radius * signed.abs().sqrt());
        let up = on_side.select(reach.abs() * signed, reach.copysign(signed));
        let normal = Vector::select(on_side, radial, axis.flip(signed.simd_lt(0.0)));
        let aim = Aim::by_area((center - from).along(radial, out).along(axis, up), normal, area);
        Aim { inside: Some(aim.direction.dot(normal).simd_gt(0.0)), ..aim }
    }

    #[inline(always)]
    fn density<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Float<S> {
        area_density(hit.distance, Self::contact(fields, ray, hit).normal.dot(ray.direction), area(fields))
    }
}

#[inline(always)]
fn area<S: Simd>(fields: &impl Fields<S>) -> Float<S> {
    let (radius, reach) = (fields.group(0).1, fields.group(1).1);
    radius * reach.abs() * (2.0 * TAU) + only(radius * radius * TAU, reach.simd_gt(0.0))
}
