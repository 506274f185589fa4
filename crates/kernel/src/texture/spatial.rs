//! Textures that go by where a point is: solid ones, and images whose coordinates are projected.

use std::f32::consts::{PI, TAU};

use tsuya_compile::texture::{Row, SpatialRow};
use tsuya_lanes::math::{atan2, safe_recip, saturate, sin_cos_turns};
use tsuya_lanes::*;
use tsuya_scene::Mapping as Projection;

use super::{Lookup, noise};
use crate::motion::Affine;
use crate::shape::Mapping;
use crate::surface::Surface;

/// A checker's cubes start this much early, or a face that lies between two would flicker.
const CHECKER_SHIFT: f32 = 1e-4;
/// In a pattern's units, the step over which its slope is found.
const SLOPE_STEP: f32 = 2e-3;

impl<L: Lanes> Lookup<'_, L> {
    #[inline(always)]
    fn spatial_rows(&self) -> Gather<'_, L, SpatialRow> {
        Gather::new(&self.textures.spatial_rows, self.numbers)
    }

    /// Where one of these switches of a [`SpatialRow`] is set. It reads nothing in a scene that lacks them.
    #[inline(always)]
    pub fn switched(&self, switches: u32) -> Mask<L> {
        if self.textures.spatial_switches & switches == 0 {
            return Mask::splat(self.mask.lanes(), false);
        }
        self.mask
            & has(self.rows.group(2).1.to_bits(), Row::SPATIAL)
            & has(self.spatial_rows().group(3).0.x.to_bits(), switches)
    }

    /// A surface's point in the coordinates that the texture starts from, and the matrix from the world into those.
    #[inline(always)]
    pub(super) fn site(&self, surface: &Surface<L>) -> (Vector<L>, Frame<L>) {
        let (zero, one) = (Vector::zero(self.mask.lanes()), float(self.mask.lanes(), 1.0));
        let in_world = (
            surface.contact.point,
            Frame { x: Vector { x: one, ..zero }, y: Vector { y: one, ..zero }, z: Vector { z: one, ..zero } },
        );
        let Some(local) = surface.local else { return in_world };
        (surface.instance.ne(0) & !self.switched(SpatialRow::IN_WORLD)).select(local, in_world)
    }

    /// The value of the solid textures in `mask`, at points in the coordinates that they start from.
    #[inline(never)]
    #[simd]
    pub fn solid(&self, lanes: L, point: Vector<L>, mask: Mask<L>) -> Vector<L> {
        let (rows, point) = (self.spatial_rows(), point.only(mask));
        let (point, (shape, distortion), levels) = (Affine::load(&rows).point(point), rows.group(3), rows.group(4).0);
        let (is_creased, is_marble) = (self.switched(SpatialRow::CREASED), self.switched(SpatialRow::MARBLE));
        let cell = (point + Vector::all(float(lanes, CHECKER_SHIFT))).floor();
        let (half, noisy) =
            ((cell.x + cell.y + cell.z) * 0.5, mask & self.switched(SpatialRow::NOISE | SpatialRow::MARBLE));
        let mut figure = (half - half.floor()) * 2.0;
        if noisy.any() {
            let sum = noise::fractal(lanes, point, (shape.y.to_bits(), shape.z, is_creased), noisy);
            let turns = distortion.mul_add(sum, point.y) * (1.0 / TAU);
            let signed = is_marble.select(sin_cos_turns(turns - turns.floor()).0, sum);
            figure = noisy.select((is_creased & !is_marble).select(sum, signed.mul_add(0.5, 0.5)), figure);
        }
        let share = saturate((figure - levels.x) * levels.y);
        let (plain, ramped) =
            (self.rows.group(2).0.along(self.rows.group(3).0, share), mask & self.switched(SpatialRow::RAMP));
        if ramped.any() { ramped.select(self.at(lanes, (share, float(lanes, 0.5)), ramped), plain) } else { plain }
    }

    /// The gradient along a surface with this `normal` of the red of the solid textures in `mask`.
    #[inline(never)]
    #[simd]
    pub fn slope(&self, lanes: L, surface: &Surface<L>, normal: Vector<L>, mask: Mask<L>) -> Vector<L> {
        let ((point, matrix), frame, space) =
            (self.site(surface), Frame::around(normal), Affine::load(&self.spatial_rows()).linear);
        let (here, mut slope) = (self.solid(lanes, point, mask).x, Vector::zero(lanes));
        for tangent in [frame.x, frame.y] {
            let per_step = space.local(matrix.local(tangent)).length_squared().sqrt().max(1e-12) * (1.0 / SLOPE_STEP);
            let there = self.solid(lanes, point.along(matrix.local(tangent), per_step.recip()), mask).x;
            slope = slope.along(tangent, (there - here) * per_step);
        }
        slope
    }

    /// The coordinates of the textures that have a projection.
    #[inline(never)]
    #[simd]
    pub(super) fn projected(&self, lanes: L, surface: &Surface<L>) -> Mapping<L> {
        let (rows, (point, matrix), zero) = (self.spatial_rows(), self.site(surface), Vector::zero(lanes));
        let (space, projection) = (Affine::load(&rows), rows.group(3).0.x.to_bits() & SpatialRow::MAPPING);
        let point @ Vector { x, y, z } = space.point(point);
        let (ring, one) = (x.mul_add(x, z * z).max(1e-24), float(lanes, 1.0));
        // Each coordinate with its gradient.
        let longitude = (atan2(x, z).mul_add(1.0 / TAU, 0.5), Vector::new(z, zero.x, -x) / (ring * TAU));
        let north = Vector::new(-x * y, ring, -z * y) / (ring.sqrt() * point.length_squared().max(1e-12) * PI);
        let (latitude, height) =
            ((atan2(y, ring.sqrt()).mul_add(1.0 / PI, 0.5), north), (y, Vector { y: one, ..zero }));
        let round = (longitude, projection.eq(Projection::Spherical as u32).select(latitude, height));
        let flat = ((x, Vector { x: one, ..zero }), (-z, Vector { z: -one, ..zero }));
        let ((u, by_u), (v, by_v)) = projection.eq(Projection::Planar as u32).select(flat, round);
        let (by_u, by_v, normal) =
            (matrix.world(space.linear.world(by_u)), matrix.world(space.linear.world(by_v)), surface.contact.normal);
        let (along_u, along_v) = (by_v.cross(normal), normal.cross(by_u));
        let scale = safe_recip(by_u.dot(along_u));
        Mapping { uv: (u, v), along_u: along_u * scale, along_v: along_v * scale }
    }
}
