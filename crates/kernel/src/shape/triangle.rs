//! Triangles, with no gap between neighbours (after Woop et al. 2013, "Watertight ray/triangle intersection").
//!
//! Corners are projected along the ray, each in the same way whichever triangle it belongs to. Two triangles then get
//! exactly opposite values for the edge that they share, so a ray is within at least one of them.

use tsuya_compile::primitive::{Face, Table, Triangle, id};

use super::{
    Blended, Contact, DirectionSample, Mapping, ROUNDING, Shape, Spheres, area_to_solid_angle_pdf, is_inside, with_side,
};
use crate::ray::{Hit, Ray};
use crate::warp::{self, Square};
use tsuya_lanes::math::{one_minus, safe_recip};
use tsuya_lanes::*;

/// A back face counts as further by this share of its depth. Of two faces laid back to back, the front one then wins.
const BACK_FACE_HANDICAP: f32 = 4e-6;

/// Four words for each corner.
type AtCorners<L> = [(Vector<L>, Float<L>); 3];

/// As the fields of a triangle.
pub struct Corners<L: Lanes>(pub [Vector<L>; 3]);

impl<L: Lanes> Fields<L> for Corners<L> {
    #[inline(always)]
    fn group(&self, index: usize) -> (Vector<L>, Float<L>) {
        let [a, b, c] = self.0;
        [(a, b.x), (Vector::new(b.y, b.z, c.x), c.y), (Vector::all(c.z), c.z)][index]
    }
}

#[inline(always)]
fn corners_of<L: Lanes>(fields: &impl Fields<L>) -> [Vector<L>; 3] {
    let ((a, b_x), (middle, c_y), c_z) = (fields.group(0), fields.group(1), fields.group(2).0.x);
    [a, Vector::new(b_x, middle.x, middle.y), Vector::new(middle.z, c_y, c_z)]
}

/// The entries of each face's three corners in one of the lists of vertices, and the faces' attributes.
#[inline(always)]
fn at_corners<L: Lanes, T: bytemuck::Pod>(
    table: &Table<Triangle>,
    index: Uint<L>,
    list: &[T],
) -> (AtCorners<L>, Uint<L>) {
    let (Vector { x, y, z }, attributes) = Gather::new(&table.rows, index).group(0);
    let (a, b, c) = (Gather::new(list, x.to_bits()), Gather::new(list, y.to_bits()), Gather::new(list, z.to_bits()));
    ([a.group(0), b.group(0), c.group(0)], attributes.to_bits())
}

/// Each is opposite the corner of its number.
#[inline(always)]
pub fn edges<L: Lanes>(table: &Table<Triangle>, index: Uint<L>) -> [Vector<L>; 3] {
    let [(a, _), (b, _), (c, _)] = at_corners(table, index, &table.shared.rows).0;
    [c - b, a - c, b - a]
}

#[inline(always)]
fn blend<L: Lanes>([a, b, c]: AtCorners<L>, weights: Vector<L>) -> (Vector<L>, Float<L>) {
    (
        a.0.along(b.0 - a.0, weights.y).along(c.0 - a.0, weights.z),
        (b.1 - a.1).mul_add(weights.y, (c.1 - a.1).mul_add(weights.z, a.1)),
    )
}

/// Each corner's weight, not yet divided by their sum, and its distance along the ray.
#[inline(always)]
fn project<L: Lanes>([a, b, c]: [Vector<L>; 3], ray: &Ray<L>) -> (Vector<L>, Vector<L>) {
    let frame = Frame::around(ray.direction);
    let (a, b, c) = (frame.local(a - ray.origin), frame.local(b - ray.origin), frame.local(c - ray.origin));
    let (a_xy, b_xy, c_xy) = ([a.x, a.y], [b.x, b.y], [c.x, c.y]);
    let weights =
        Vector::new(Float::determinant(c_xy, b_xy), Float::determinant(a_xy, c_xy), Float::determinant(b_xy, a_xy));
    (weights, Vector::new(a.z, b.z, c.z))
}

#[inline(always)]
fn unpack_normal<L: Lanes>(packed: Float<L>) -> Vector<L> {
    let packed = packed.to_bits();
    let (x, y) = (to_float(packed & 0xffff) - 32_768.0, to_float(packed >> 16) - 32_768.0);
    let z = -x.abs() - y.abs() + 32_767.0;
    let fold = (-z).max(0.0);
    Vector::new(x - fold.copysign(x), y - fold.copysign(y), z).normalize().only(packed.ne(0))
}

/// The unit normal and the area.
#[inline(always)]
fn plane<L: Lanes>([a, b, c]: [Vector<L>; 3]) -> (Vector<L>, Float<L>) {
    let across = (b - a).cross(c - a);
    let normal = across.normalize_any();
    (normal, across.dot(normal) * 0.5)
}

#[inline(always)]
fn longest_edge<L: Lanes>([a, b, c]: [Vector<L>; 3]) -> Float<L> {
    (b - a).length_squared().max((c - b).length_squared()).max((a - c).length_squared()).sqrt()
}

impl Shape for Triangle {
    const WORDS: usize = 9;

    #[inline(always)]
    fn gather<L: Lanes>(table: &Table<Self>, index: Uint<L>) -> impl Fields<L> {
        let [a, b, c] = at_corners(table, index, &table.shared.rows).0;
        Corners([a.0, b.0, c.0])
    }

    #[inline(always)]
    fn intersect<L: Lanes>(fields: &impl Fields<L>, ids: Uint<L>, ray: &Ray<L>, _: Spheres) -> (Hit<L>, Mask<L>) {
        let (weights, depths) = project(corners_of(fields), ray);
        let (front, back) = (weights.x.min(weights.y).min(weights.z).ge(0.0), weights.max_element().le(0.0));
        let distance = (weights / (weights.x + weights.y + weights.z)).dot(depths);
        let real = (front ^ back) & distance.gt(0.0) & (ray.left & !id::INSIDE).ne(ids);
        let distance = back.select(depths.abs().max_element().mul_add(BACK_FACE_HANDICAP, distance), distance);
        (Hit { distance, id: with_side(ids, back) }, real)
    }

    #[inline(always)]
    fn corners<L: Lanes>(fields: &impl Fields<L>) -> Option<(Vector<L>, Vector<L>)> {
        let [a, b, c] = corners_of(fields);
        let least = Vector::new(a.x.min(b.x).min(c.x), a.y.min(b.y).min(c.y), a.z.min(b.z).min(c.z));
        Some((least, Vector::new(a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y), a.z.max(b.z).max(c.z))))
    }

    #[inline(always)]
    fn contact<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Contact<L> {
        let corners @ [a, b, c] = corners_of(fields);
        let ((normal, area), size, weights) = (plane(corners), longest_edge(corners), project(corners, ray).0.abs());
        // The point is kept clear of the edges, or a new ray could start behind the next face.
        let per_height = size / area.max(f32::MIN_POSITIVE);
        let margin = ((a.abs().max_element() + size * 4.0) * per_height * (2.0 * ROUNDING)).min(1.0 / 3.0);
        let weights = weights / (weights.x + weights.y + weights.z).max(f32::MIN_POSITIVE);
        let weights = Vector::new(weights.x.max(margin), weights.y.max(margin), weights.z.max(margin));
        let weights = weights / (weights.x + weights.y + weights.z);
        let point = a + ((b - a) * weights.y).along(c - a, weights.z);
        // Tests against a thin triangle round more, in proportion to its length over its height.
        let clearance = size.mul_add((size * per_height).min(64.0), point.abs().dot(normal.abs())) * ROUNDING;
        let behind = is_inside(hit);
        Contact { point, normal: normal.flip(behind), front: !behind, clearance, local: weights }
    }

    #[inline(always)]
    fn touch<L: Lanes>(
        table: &Table<Self>,
        index: Uint<L>,
        ray: &Ray<L>,
        hit: &Hit<L>,
    ) -> (Contact<L>, Option<Blended<L>>) {
        let ([a, b, c], attributes) = at_corners(table, index, &table.shared.rows);
        let contact = Self::contact(&Corners([a.0, b.0, c.0]), ray, hit);
        let (weights, mut normal, mut color) = (contact.local, Vector::zero(index.lanes()), None);
        if (a.1.to_bits() | b.1.to_bits() | c.1.to_bits()).ne(0).any() {
            normal = (unpack_normal(a.1) * weights.x)
                .along(unpack_normal(b.1), weights.y)
                .along(unpack_normal(c.1), weights.z);
        }
        let colored = has(attributes, Face::COLORS).if_possible(!table.shared.colors.is_empty());
        if colored.any() {
            let ((tint, alpha), white) =
                (blend(at_corners(table, index, &table.shared.colors).0, weights), Vector::one(index.lanes()));
            color = Some((colored.select(tint, white), colored.select(alpha, white.x)));
        }
        (contact, Some(Blended { normal, size: longest_edge([a.0, b.0, c.0]), color }))
    }

    /// Without coordinates of its own, a triangle is the lower left half of the unit square.
    #[inline(always)]
    fn mappings<L: Lanes>(table: &Table<Self>, index: Uint<L>, contact: &Contact<L>) -> [Mapping<L>; 2] {
        let ([(a, _), (b, _), (c, _)], attributes) = at_corners(table, index, &table.shared.rows);
        let bare = Mapping { uv: (contact.local.y, contact.local.z), along_u: b - a, along_v: c - a };
        let (mut mappings, mapped) = ([bare; 2], has(attributes, Face::UVS).if_possible(!table.shared.uvs.is_empty()));
        let with_tangents = has(attributes, Face::TANGENTS).if_possible(!table.shared.tangents.is_empty());
        if mapped.any() {
            let [(a, a_w), (b, b_w), (c, c_w)] = at_corners(table, index, &table.shared.uvs).0;
            mappings = [
                remap(bare, [(a.x, a.y), (b.x, b.y), (c.x, c.y)], mapped),
                remap(bare, [(a.z, a_w), (b.z, b_w), (c.z, c_w)], mapped),
            ];
        }
        if with_tangents.any() {
            let (tangent, sign) = blend(at_corners(table, index, &table.shared.tangents).0, contact.local);
            let (tangent, given) = (tangent.normalize(), with_tangents & tangent.abs().max_element().gt(0.0));
            let bitangent = contact.normal.flip(!contact.front ^ sign.lt(0.0)).cross(tangent);
            for Mapping { along_u, along_v, .. } in &mut mappings {
                *along_u = given.select(tangent * along_u.length_squared().sqrt(), *along_u);
                *along_v = given.select(bitangent * along_v.length_squared().sqrt(), *along_v);
            }
        }
        mappings
    }

    #[inline(always)]
    fn sample<L: Lanes>(fields: &impl Fields<L>, from: Vector<L>, square: Square<L>) -> DirectionSample<L> {
        let corners @ [a, b, c] = corners_of(fields);
        let ((normal, area), (u, v)) = (plane(corners), warp::triangle(square));
        DirectionSample::by_area((a - from).along(b - a, u).along(c - a, v), normal, area)
    }

    #[inline(always)]
    fn pdf<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Float<L> {
        let (normal, area) = plane(corners_of(fields));
        area_to_solid_angle_pdf(hit.distance, ray.direction.dot(normal), area)
    }
}

/// From the bare mapping to the one with these coordinates at the corners. Where they span no area, the edges stay.
#[inline(always)]
fn remap<L: Lanes>(bare: Mapping<L>, [a, b, c]: [Square<L>; 3], mask: Mask<L>) -> Mapping<L> {
    let (Mapping { uv: (to_b, to_c), along_u: first, along_v: second }, to_a) =
        (bare, one_minus(bare.uv.0 + bare.uv.1));
    let ((first_u, first_v), (second_u, second_v)) = ((b.0 - a.0, b.1 - a.1), (c.0 - a.0, c.1 - a.1));
    let determinant = first_u * second_v - first_v * second_u;
    let (spans, scale) = (mask & determinant.abs().gt(1e-18), safe_recip(determinant));
    let (u, v) = (a.0.mul_add(to_a, b.0.mul_add(to_b, c.0 * to_c)), a.1.mul_add(to_a, b.1.mul_add(to_b, c.1 * to_c)));
    Mapping {
        uv: (mask.select(u, to_b), mask.select(v, to_c)),
        along_u: spans.select((first * second_v - second * first_v) * scale, first),
        along_v: spans.select((second * first_u - first * second_u) * scale, second),
    }
}
