//! Cylinders: the part of an endless tube that lies between two planes.

use std::f32::consts::TAU;

use tsuya_compile::primitive::{Cylinder, Table, id};

use super::{
    Contact, DirectionSample, Mapping, ROUNDING, Shape, Spheres, area_to_solid_angle_pdf, is_inside, with_side,
};
use crate::ray::{Hit, Ray};
use crate::warp::{self, Square};
use tsuya_lanes::math::{atan2, safe_recip, safe_sqrt, sin_cos_turns};
use tsuya_lanes::*;

/// The distances between which a ray is in the tube, and between the planes.
struct Spans<L: Lanes> {
    meets_tube: Mask<L>,
    tube: [Float<L>; 2],
    planes: [Float<L>; 2],
}

/// A ray along or across the axis gets a very long span where the exact one is endless, so nothing divides by zero.
#[inline(always)]
fn spans<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>) -> Spans<L> {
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
        meets_tube: discriminant.ge(0.0),
        tube: [(to_nearest - half_chord) * per_drift, (to_nearest + half_chord) * per_drift],
        planes: [(-end - height) * per_climb, (end - height) * per_climb],
    }
}

impl Shape for Cylinder {
    const WORDS: usize = 8;

    #[inline(always)]
    fn gather<L: Lanes>(table: &Table<Self>, index: Uint<L>) -> impl Fields<L> {
        Gather::new(&table.rows, index)
    }

    #[inline(always)]
    fn intersect<L: Lanes>(fields: &impl Fields<L>, ids: Uint<L>, ray: &Ray<L>, _: Spheres) -> (Hit<L>, Mask<L>) {
        let Spans { meets_tube, tube, planes } = spans(fields, ray);
        let (enter, leave) = (tube[0].max(planes[0]), tube[1].min(planes[1]));
        let capped = fields.group(1).1.gt(0.0);
        let (enters, leaves) = (capped | tube[0].ge(planes[0]), capped | tube[1].le(planes[1]));
        // As on a sphere, a ray that starts on the inner side can only meet the far root.
        let inside = !(enters & enter.gt(0.0)) | ray.left.eq(ids | id::INSIDE);
        let distance = inside.select(leave, enter);
        let real = meets_tube & enter.le(leave) & (leaves | !inside) & distance.gt(0.0) & ray.left.ne(ids);
        (Hit { distance, id: with_side(ids, inside) }, real)
    }

    #[inline(always)]
    fn corners<L: Lanes>(fields: &impl Fields<L>) -> Option<(Vector<L>, Vector<L>)> {
        let ((center, radius), (axis, reach)) = (fields.group(0), fields.group(1));
        let extent = (axis * reach).abs() + Vector::all(radius);
        Some((center - extent, center + extent))
    }

    #[inline(always)]
    fn contact<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Contact<L> {
        let ((center, radius), (axis, reach)) = (fields.group(0), fields.group(1));
        let Spans { tube, planes, .. } = spans(fields, ray);
        let inside = is_inside(hit);
        let on_cap = (inside & planes[1].lt(tube[1])) | (!inside & planes[0].gt(tube[0]));
        let from_center = (ray.origin - center).along(ray.direction, hit.distance);
        let height = from_center.dot(axis);
        let offset = from_center.along(axis, -height);
        let (radial, reach) = (offset.normalize(), reach.abs());
        let clearance = (center.abs().max_element() + radius + reach) * (2.0 * ROUNDING);
        // The point is put on its own surface, and kept clear of the other, so that no new ray starts past the rim.
        let out = on_cap.select(offset.dot(radial).min(radius - clearance), radius);
        let up = on_cap.select(reach, height.abs().min(reach - clearance)).copysign(height);
        let cap_normal = axis.flip(ray.direction.dot(axis).gt(0.0));
        Contact {
            point: center + (radial * out).along(axis, up),
            normal: on_cap.select(cap_normal, radial.flip(inside)),
            front: !inside,
            clearance,
            local: (radial * out).along(axis, up),
        }
    }

    /// On the side, u runs around and v from one end to the other. A cap lies in the unit square.
    #[inline(always)]
    fn mappings<L: Lanes>(table: &Table<Self>, index: Uint<L>, contact: &Contact<L>) -> [Mapping<L>; 2] {
        let fields = Self::gather(table, index);
        let (radius, (axis, reach)) = (fields.group(0).1, fields.group(1));
        let (frame, length) = (Frame::around(axis), reach.abs() * 2.0);
        let (Vector { x, y, z }, on_cap) = (frame.local(contact.local), contact.normal.dot(axis).abs().gt(0.5));
        // Seen from outside, neither cap is mirrored.
        let (width, height) = (radius.copysign(z) * 2.0, radius * 2.0);
        let uv = (on_cap.select(x / width, atan2(x, -y) / TAU) + 0.5, on_cap.select(y / height, z / length) + 0.5);
        let along_u = on_cap.select(frame.x * width, axis.cross(contact.local) * TAU);
        [Mapping { uv, along_u, along_v: on_cap.select(frame.y * height, axis * length) }; 2]
    }

    #[inline(always)]
    fn sample<L: Lanes>(fields: &impl Fields<L>, from: Vector<L>, (u, v): Square<L>) -> DirectionSample<L> {
        let ((center, radius), (axis, reach)) = (fields.group(0), fields.group(1));
        let (area, (y, x)) = (area(fields), sin_cos_turns(v));
        let (on_side, u) = warp::choose(u, radius * reach.abs() * (2.0 * TAU) / area);
        let (signed, radial) =
            (u.mul_sub(2.0, 1.0), Frame::around(axis).world(Vector::new(x, y, float(u.lanes(), 0.0))));
        let out = on_side.select(radius, radius * signed.abs().sqrt());
        let up = on_side.select(reach.abs() * signed, reach.copysign(signed));
        let normal = on_side.select(radial, axis.flip(signed.lt(0.0)));
        let sample = DirectionSample::by_area((center - from).along(radial, out).along(axis, up), normal, area);
        DirectionSample { inside: Some(sample.direction.dot(normal).gt(0.0)), ..sample }
    }

    #[inline(always)]
    fn pdf<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Float<L> {
        area_to_solid_angle_pdf(hit.distance, Self::contact(fields, ray, hit).normal.dot(ray.direction), area(fields))
    }
}

#[inline(always)]
fn area<L: Lanes>(fields: &impl Fields<L>) -> Float<L> {
    let (radius, reach) = (fields.group(0).1, fields.group(1).1);
    radius * reach.abs() * (2.0 * TAU) + only(radius * radius * TAU, reach.gt(0.0))
}
