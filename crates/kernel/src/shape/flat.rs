//! Planes, quads and disks.

use tsuya_compile::primitive::{Flat, Table, id};

use super::rectangle::Rectangle;
use super::{
    Contact, DirectionSample, Mapping, ROUNDING, Shape, Spheres, area_to_solid_angle_pdf, is_inside, with_side,
};
use crate::ray::{Hit, Ray};
use crate::warp::{self, Square};
use tsuya_lanes::math::safe_recip;
use tsuya_lanes::*;

/// An endless plane ends here, which keeps every later product finite.
const HORIZON: f32 = 1e15;

impl Shape for Flat {
    const WORDS: usize = 16;

    #[inline(always)]
    fn gather<L: Lanes>(table: &Table<Self>, index: Uint<L>) -> impl Fields<L> {
        Gather::new(&table.rows, index)
    }

    #[inline(always)]
    fn intersect<L: Lanes>(fields: &impl Fields<L>, ids: Uint<L>, ray: &Ray<L>, _: Spheres) -> (Hit<L>, Mask<L>) {
        let ((origin, round), (normal, slack)) = (fields.group(0), fields.group(1));
        let ((to_a, to_a_length), (to_b, to_b_length)) = (fields.group(2), fields.group(3));
        let (from_origin, approach) = (ray.origin - origin, ray.direction.dot(normal));
        let distance = -from_origin.dot(normal) * safe_recip(approach);
        let point = from_origin.along(ray.direction, distance);
        let (a, b) = (point.dot(to_a), point.dot(to_b));
        // Edges move out by their rounding error, so that no ray slips between two quads that share one.
        let slack = distance.mul_add(2.0 * f32::EPSILON, slack);
        let in_square =
            (a - 0.5).abs().le(slack.mul_add(to_a_length, 0.5)) & (b - 0.5).abs().le(slack.mul_add(to_b_length, 0.5));
        let (round, in_circle) = (round.gt(0.0), a.mul_add(a, b * b).le(1.0));
        let ahead = distance.gt(0.0) & distance.lt(HORIZON) & (ray.left & !id::INSIDE).ne(ids);
        (Hit { distance, id: with_side(ids, approach.gt(0.0)) }, ahead & ((round & in_circle) | (!round & in_square)))
    }

    #[inline(always)]
    fn corners<L: Lanes>(_: &impl Fields<L>) -> Option<(Vector<L>, Vector<L>)> {
        None
    }

    #[inline(always)]
    fn contact<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Contact<L> {
        let ((origin, round), (normal, slack)) = (fields.group(0), fields.group(1));
        let ((to_a, to_a_length), (to_b, to_b_length)) = (fields.group(2), fields.group(3));
        let point = ray.origin.along(ray.direction, hit.distance);
        let from_origin = point - origin;
        // The point goes back onto the plane and within a quad's edges, or a new ray could start behind the next wall.
        let square = round.eq(0.0);
        let point = point
            .along(normal, -from_origin.dot(normal))
            .along(fields.group(4).0, step_within(from_origin.dot(to_a), slack * to_a_length, square))
            .along(fields.group(5).0, step_within(from_origin.dot(to_b), slack * to_b_length, square));
        let behind = is_inside(hit);
        let clearance =
            (point.abs() + origin.abs() + Vector::all(hit.distance * ROUNDING)).dot(normal.abs()) * ROUNDING;
        Contact { point, normal: normal.flip(behind), front: !behind, clearance, local: point - origin }
    }

    /// A quad or disk lies in the unit square, and a plane repeats it at every unit.
    #[inline(always)]
    fn mappings<L: Lanes>(table: &Table<Self>, index: Uint<L>, contact: &Contact<L>) -> [Mapping<L>; 2] {
        let fields = Self::gather(table, index);
        let (round, normal, u, v) = (fields.group(0).1, fields.group(1).0, fields.group(4).0, fields.group(5).0);
        let (across_u, across_v, span) = (normal.cross(u), normal.cross(v), round + 1.0);
        let a = contact.local.dot(across_v) / u.dot(across_v);
        let b = contact.local.dot(across_u) / v.dot(across_u);
        [Mapping { uv: ((a + round) / span, (b + round) / span), along_u: u * span, along_v: v * span }; 2]
    }

    #[inline(always)]
    fn sample<L: Lanes>(fields: &impl Fields<L>, from: Vector<L>, square: Square<L>) -> DirectionSample<L> {
        let ((origin, round), normal) = (fields.group(0), fields.group(1).0);
        let ((u, area), (v, rectangular)) = (fields.group(4), fields.group(5));
        let (round, rectangle) = (round.gt(0.0), Rectangle::new(origin - from, [u, v], normal));
        let (mut a, mut b) = square;
        if round.any() {
            let (x, y) = warp::disk(square);
            (a, b) = (round.select(x, a), round.select(y, b));
        }
        let wide = rectangular.gt(0.0) & rectangle.is_wide();
        if wide.any() {
            let (x, y) = rectangle.sample(square);
            (a, b) = (wide.select(x, a), wide.select(y, b));
        }
        let sample = DirectionSample::by_area((origin - from).along(u, a).along(v, b), normal, area);
        DirectionSample { pdf: wide.select(rectangle.solid_angle.recip(), sample.pdf), ..sample }
    }

    #[inline(always)]
    fn pdf<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Float<L> {
        let (origin, normal, (u, area), (v, rectangular)) =
            (fields.group(0).0, fields.group(1).0, fields.group(4), fields.group(5));
        let rectangle = Rectangle::new(origin - ray.origin, [u, v], normal);
        let by_area = area_to_solid_angle_pdf(hit.distance, ray.direction.dot(normal), area);
        (rectangular.gt(0.0) & rectangle.is_wide()).select(rectangle.solid_angle.recip(), by_area)
    }
}

/// What to add to a quad's coordinate to keep it clear of both edges.
#[inline(always)]
fn step_within<L: Lanes>(coordinate: Float<L>, slack: Float<L>, square: Mask<L>) -> Float<L> {
    let margin = (slack * 3.0).min(0.5);
    square.select(coordinate.max(margin).min(-margin + 1.0) - coordinate, float(slack.lanes(), 0.0))
}
