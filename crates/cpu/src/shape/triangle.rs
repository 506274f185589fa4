//! Triangles, with no gap between neighbours (after Woop et al. 2013, "Watertight ray/triangle intersection").
//!
//! Corners are projected along the ray, each in the same way whichever triangle it belongs to. Two triangles then get
//! exactly opposite values for the edge that they share, so a ray is within at least one of them.

use tsuya_compile::primitive::{Face, Table, Triangle, id};
use tsuya_compile::rules::BACK_FACE_HANDICAP;

use super::{Aim, Blended, Contact, Fields, Mapping, ROUNDING, Shape, Spheres, area_density, is_inside, with_side};
use crate::lanes::math::{rest, safe_recip};
use crate::lanes::*;
use crate::ray::{Hit, Ray};
use crate::warp::{self, Square};

/// Four words for each corner.
type AtCorners<S> = [(Vector<S>, Float<S>); 3];

struct Corners<S: Simd>([Vector<S>; 3]);

impl<S: Simd> Fields<S> for Corners<S> {
    #[inline(always)]
    fn group(&self, index: usize) -> (Vector<S>, Float<S>) {
        let [a, b, c] = self.0;
        [(a, b.x), (Vector::new(b.y, b.z, c.x), c.y), (Vector::all(c.z), c.z)][index]
    }
}

#[inline(always)]
fn corners_of<S: Simd>(fields: &impl Fields<S>) -> [Vector<S>; 3] {
    let ((a, b_x), (middle, c_y), c_z) = (fields.group(0), fields.group(1), fields.group(2).0.x);
    [a, Vector::new(b_x, middle.x, middle.y), Vector::new(middle.z, c_y, c_z)]
}

/// The entries of each face's three corners in one of the lists of vertices, and the faces' attributes.
#[inline(always)]
fn at_corners<S: Simd, T: bytemuck::Pod>(
    table: &Table<Triangle>,
    index: Uint<S>,
    list: &[T],
) -> (AtCorners<S>, Uint<S>) {
    let (Vector { x, y, z }, attributes) = Gather::new(&table.rows, index).group(0);
    let (a, b, c) = (Gather::new(list, x.to_bits()), Gather::new(list, y.to_bits()), Gather::new(list, z.to_bits()));
    ([a.group(0), b.group(0), c.group(0)], attributes.to_bits())
}

#[inline(always)]
fn blend<S: Simd>([a, b, c]: AtCorners<S>, weights: Vector<S>) -> (Vector<S>, Float<S>) {
    (
        a.0.along(b.0 - a.0, weights.y).along(c.0 - a.0, weights.z),
        (b.1 - a.1).mul_add(weights.y, (c.1 - a.1).mul_add(weights.z, a.1)),
    )
}

/// Each corner's weight, not yet divided by their sum, and its distance along the ray.
#[inline(always)]
fn project<S: Simd>([a, b, c]: [Vector<S>; 3], ray: &Ray<S>) -> (Vector<S>, Vector<S>) {
    let frame = Frame::around(ray.direction);
    let (a, b, c) = (frame.local(a - ray.origin), frame.local(b - ray.origin), frame.local(c - ray.origin));
    // A fused multiply-add would round the two products differently, and open the edge.
    let weights = Vector::new(b.y * c.x - b.x * c.y, c.y * a.x - c.x * a.y, a.y * b.x - a.x * b.y);
    (weights, Vector::new(a.z, b.z, c.z))
}

#[inline(always)]
fn unpack_normal<S: Simd>(packed: Float<S>) -> Vector<S> {
    let packed = packed.to_bits();
    let (x, y) = (to_float(packed & 0xffff) - 32_768.0, to_float(packed >> 16) - 32_768.0);
    let z = -x.abs() - y.abs() + 32_767.0;
    let fold = (-z).max(0.0);
    Vector::new(x - fold.copysign(x), y - fold.copysign(y), z).normalize().only(packed.simd_ne(0))
}

/// The unit normal and the area.
#[inline(always)]
fn plane<S: Simd>([a, b, c]: [Vector<S>; 3]) -> (Vector<S>, Float<S>) {
    let across = (b - a).cross(c - a);
    let normal = across.normalize_any();
    (normal, across.dot(normal) * 0.5)
}

#[inline(always)]
fn longest_edge<S: Simd>([a, b, c]: [Vector<S>; 3]) -> Float<S> {
    (b - a).length_squared().max((c - b).length_squared()).max((a - c).length_squared()).sqrt()
}

impl Shape for Triangle {
    const WORDS: usize = 9;

    #[inline(always)]
    fn gather<S: Simd>(table: &Table<Self>, index: Uint<S>) -> impl Fields<S> {
        let [a, b, c] = at_corners(table, index, &table.shared.rows).0;
        Corners([a.0, b.0, c.0])
    }

    #[inline(always)]
    fn intersect<S: Simd>(fields: &impl Fields<S>, ids: Uint<S>, ray: &Ray<S>, _: Spheres) -> (Hit<S>, Mask<S>) {
        let (weights, depths) = project(corners_of(fields), ray);
        let (front, back) = (weights.x.min(weights.y).min(weights.z).simd_ge(0.0), weights.max_element().simd_le(0.0));
        let distance = (weights / (weights.x + weights.y + weights.z)).dot(depths);
        let real = (front ^ back) & distance.simd_gt(0.0) & (ray.left & !id::INSIDE).simd_ne(ids);
        let distance = back.select(depths.abs().max_element().mul_add(BACK_FACE_HANDICAP, distance), distance);
        (Hit { distance, id: with_side(ids, back) }, real)
    }

    #[inline(always)]
    fn corners<S: Simd>(fields: &impl Fields<S>) -> Option<(Vector<S>, Vector<S>)> {
        let [a, b, c] = corners_of(fields);
        let least = Vector::new(a.x.min(b.x).min(c.x), a.y.min(b.y).min(c.y), a.z.min(b.z).min(c.z));
        Some((least, Vector::new(a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y), a.z.max(b.z).max(c.z))))
    }

    #[inline(always)]
    fn contact<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Contact<S> {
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
    fn blended<S: Simd>(table: &Table<Self>, index: Uint<S>, contact: &Contact<S>) -> Option<Blended<S>> {
        let (([a, b, c], attributes), weights) = (at_corners(table, index, &table.shared.rows), contact.local);
        let (mut normal, mut color) = (Vector::zero(index.token()), None);
        if (a.1.to_bits() | b.1.to_bits() | c.1.to_bits()).simd_ne(0).any_true() {
            normal = (unpack_normal(a.1) * weights.x)
                .along(unpack_normal(b.1), weights.y)
                .along(unpack_normal(c.1), weights.z);
        }
        let colored = has(attributes, Face::COLORS);
        if colored.any_true() {
            let ((tint, alpha), white) =
                (blend(at_corners(table, index, &table.shared.colors).0, weights), Vector::one(index.token()));
            color = Some((Vector::select(colored, tint, white), colored.select(alpha, white.x)));
        }
        Some(Blended { normal, size: longest_edge([a.0, b.0, c.0]), color })
    }

    /// Without coordinates of its own, a triangle is the lower left half of the unit square.
    #[inline(always)]
    fn mappings<S: Simd>(table: &Table<Self>, index: Uint<S>, contact: &Contact<S>) -> [Mapping<S>; 2] {
        let ([(a, _), (b, _), (c, _)], attributes) = at_corners(table, index, &table.shared.rows);
        let bare = Mapping { uv: (contact.local.y, contact.local.z), along_u: b - a, along_v: c - a };
        let (mut mappings, mapped, with_tangents) =
            ([bare; 2], has(attributes, Face::UVS), has(attributes, Face::TANGENTS));
        if mapped.any_true() {
            let [(a, a_w), (b, b_w), (c, c_w)] = at_corners(table, index, &table.shared.uvs).0;
            mappings = [
                remap(bare, [(a.x, a.y), (b.x, b.y), (c.x, c.y)], mapped),
                remap(bare, [(a.z, a_w), (b.z, b_w), (c.z, c_w)], mapped),
            ];
        }
        if with_tangents.any_true() {
            let (tangent, sign) = blend(at_corners(table, index, &table.shared.tangents).0, contact.local);
            let (tangent, given) = (tangent.normalize(), with_tangents & tangent.abs().max_element().simd_gt(0.0));
            let bitangent = contact.normal.flip(!contact.front ^ sign.simd_lt(0.0)).cross(tangent);
            for Mapping { along_u, along_v, .. } in &mut mappings {
                *along_u = Vector::select(given, tangent * along_u.length_squared().sqrt(), *along_u);
                *along_v = Vector::select(given, bitangent * along_v.length_squared().sqrt(), *along_v);
            }
        }
        mappings
    }

    #[inline(always)]
    fn aim<S: Simd>(fields: &impl Fields<S>, from: Vector<S>, square: Square<S>) -> Aim<S> {
        let corners @ [a, b, c] = corners_of(fields);
        let ((normal, area), (u, v)) = (plane(corners), warp::triangle(square));
        Aim::by_area((a - from).along(b - a, u).along(c - a, v), normal, area)
    }

    #[inline(always)]
    fn density<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Float<S> {
        let (normal, area) = plane(corners_of(fields));
        area_density(hit.distance, ray.direction.dot(normal), area)
    }
}

/// From the bare mapping to the one with these coordinates at the corners. Where they span no area, the edges stay.
#[inline(always)]
fn remap<S: Simd>(bare: Mapping<S>, [a, b, c]: [Square<S>; 3], mask: Mask<S>) -> Mapping<S> {
    let (Mapping { uv: (to_b, to_c), along_u: first, along_v: second }, to_a) = (bare, rest(bare.uv.0 + bare.uv.1));
    let ((first_u, first_v), (second_u, second_v)) = ((b.0 - a.0, b.1 - a.1), (c.0 - a.0, c.1 - a.1));
    let determinant = first_u * second_v - first_v * second_u;
    let (spans, scale) = (mask & determinant.abs().simd_gt(1e-18), safe_recip(determinant));
    let (u, v) = (a.0.mul_add(to_a, b.0.mul_add(to_b, c.0 * to_c)), a.1.mul_add(to_a, b.1.mul_add(to_b, c.1 * to_c)));
    Mapping {
        uv: (mask.select(u, to_b), mask.select(v, to_c)),
        along_u: Vector::select(spans, (first * second_v - second * first_v) * scale, first),
        along_v: Vector::select(spans, (second * first_u - first * second_u) * scale, second),
    }
}
