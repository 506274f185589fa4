//! Planes, quads and disks.

use tsuya_compile::primitive::{Flat, id};

use super::{Contact, Fields, ROUNDING, Shape, Spheres, is_inside, with_side};
use crate::lanes::math::safe_recip;
use crate::lanes::*;
use crate::ray::{Hit, Ray};

/// An endless plane ends here, which keeps every later product finite.
const HORIZON: f32 = 1e15;

impl Shape for Flat {
    const WORDS: usize = 16;

    #[inline(always)]
    fn intersect<S: Simd>(fields: &impl Fields<S>, ids: Uint<S>, ray: &Ray<S>, _: Spheres) -> (Hit<S>, Mask<S>) {
        let ((origin, round), (normal, slack)) = (fields.group(0), fields.group(1));
        let ((to_a, to_a_length), (to_b, to_b_length)) = (fields.group(2), fields.group(3));
        let (from_origin, approach) = (ray.origin - origin, ray.direction.dot(normal));
        let distance = -from_origin.dot(normal) * safe_recip(approach);
        let point = from_origin.along(ray.direction, distance);
        let (a, b) = (point.dot(to_a), point.dot(to_b));
        // Edges move out by their rounding error, so that no ray slips between two quads that share one.
        let slack = distance.mul_add(2.0 * f32::EPSILON, slack);
        let in_square = (a - 0.5).abs().simd_le(slack.mul_add(to_a_length, 0.5))
            & (b - 0.5).abs().simd_le(slack.mul_add(to_b_length, 0.5));
        let (round, in_circle) = (round.simd_gt(0.0), a.mul_add(a, b * b).simd_le(1.0));
        let ahead = distance.simd_gt(0.0) & distance.simd_lt(HORIZON) & (ray.left & !id::INSIDE).simd_ne(ids);
        (
            Hit { distance, id: with_side(ids, approach.simd_gt(0.0)) },
            ahead & ((round & in_circle) | (!round & in_square)),
        )
    }

    #[inline(always)]
    fn corners<S: Simd>(_: &impl Fields<S>) -> Option<(Vector<S>, Vector<S>)> {
        None
    }

    #[inline(always)]
    fn contact<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Contact<S> {
        let ((origin, round), (normal, slack)) = (fields.group(0), fields.group(1));
        let ((to_a, to_a_length), (to_b, to_b_length)) = (fields.group(2), fields.group(3));
        let point = ray.origin.along(ray.direction, hit.distance);
        let from_origin = point - origin;
        // The point goes back onto the plane and within a quad's edges, or a new ray could start behind the next wall.
        let square = round.simd_eq(0.0);
        let point = point
            .along(normal, -from_origin.dot(normal))
            .along(fields.group(4).0, step_within(from_origin.dot(to_a), slack * to_a_length, square))
            .along(fields.group(5).0, step_within(from_origin.dot(to_b), slack * to_b_length, square));
        let behind = is_inside(hit);
        let clearance =
            (point.abs() + origin.abs() + Vector::all(hit.distance * ROUNDING)).dot(normal.abs()) * ROUNDING;
        Contact { point, normal: normal.flip(behind), front: !behind, clearance }
    }
}

/// What to add to a quad's coordinate to keep it clear of both edges.
#[inline(always)]
fn step_within<S: Simd>(coordinate: Float<S>, slack: Float<S>, square: Mask<S>) -> Float<S> {
    let margin = (slack * 3.0).min(0.5);
    square.select(coordinate.max(margin).min(-margin + 1.0) - coordinate, float(slack.token(), 0.0))
}
