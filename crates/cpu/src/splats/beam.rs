//! Bounds on some camera rays, which tell the Gaussians that none of them meets.

use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles};
use tsuya_compile::View;
use tsuya_kernel::ray::Ray;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

/// Coordinates whose z runs along the rays, and is 0 where they are closest together.
pub struct Axes {
    pub origin: Vec3A,
    /// By its columns.
    pub basis: Mat3A,
    pub to_local: Mat3A,
}

/// The least and the greatest of each.
#[derive(Clone, Copy)]
pub struct Beam {
    /// Where the rays cross z = 0.
    crossings: [Vec2; 2],
    slopes: [Vec2; 2],
    /// The least z of their origins.
    start: f32,
    /// Whether some run across the axis, so that nothing can be ruled out.
    is_wide: bool,
}

impl Axes {
    /// About the ray from an `origin` in a `direction`.
    pub fn new(view: &View, origin: Vec3A, direction: Vec3A) -> Self {
        let down = direction.cross(view.right.into()).try_normalize().unwrap_or(direction.any_orthonormal_vector());
        let basis = Mat3A::from_cols(down.cross(direction), down, direction);
        let waist =
            if view.lens_radius > 0.0 { view.focus } else { 0.0 } - (origin - Vec3A::from(view.eye)).dot(direction);
        Self { origin: origin + direction * waist, basis, to_local: basis.transpose() }
    }
}

impl Beam {
    pub const EMPTY: Self =
        Self { crossings: [Vec2::MAX, Vec2::MIN], slopes: [Vec2::MAX, Vec2::MIN], start: f32::MAX, is_wide: false };

    #[inline(always)]
    pub fn widen<S: Simd>(&mut self, axes: &Axes, ray: &Ray<S>, mask: Mask<S>) {
        let simd = mask.lanes();
        let [x, y, z] = [axes.basis.x_axis, axes.basis.y_axis, axes.basis.z_axis].map(glam::Vec3::from);
        let frame = Frame { x: Vector::splat(simd, x), y: Vector::splat(simd, y), z: Vector::splat(simd, z) };
        let (origin, direction) =
            (frame.local(ray.origin - Vector::splat(simd, axes.origin.into())), frame.local(ray.direction));
        let slope = direction / direction.z.max(0.1);
        let crossing = origin.along(slope, -origin.z);
        self.is_wide |= (mask & direction.z.lt(0.1)).any();
        for lane in set_lanes(mask) {
            for ([min, max], own) in
                [(&mut self.crossings, crossing.lane(lane).xy()), (&mut self.slopes, slope.lane(lane).xy())]
            {
                (*min, *max) = (min.min(own), max.max(own));
            }
            self.start = self.start.min(origin.z[lane]);
        }
    }

    /// Whether any ray may meet the box with this `center`, which reaches so far along the axes.
    #[inline(always)]
    pub fn meets(&self, center: Vec3A, reach: Vec3A) -> bool {
        let ([near, far], [low, high]) = ([center.z - reach.z, center.z + reach.z], self.slopes);
        let (a, b, c, d) = (low * near, low * far, high * near, high * far);
        let (min, max) = (self.crossings[0] + a.min(b).min(c.min(d)), self.crossings[1] + a.max(b).max(c.max(d)));
        let is_across = ((center + reach).xy().cmpge(min) & (center - reach).xy().cmple(max)).all();
        (is_across && center.z + reach.element_sum() >= self.start) || self.is_wide
    }
}
