//! Axis-aligned boxes.

use glam::{Affine3A, Vec3, Vec3A, Vec3Swizzles};

/// Boxes grow by this share of their coordinates, and rays by this share of their origin's. That covers the rounding
/// of every intersection test, so no route through a BVH loses a hit that brute force finds.
pub const PADDING: f32 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub fn around(center: Vec3, reach: Vec3) -> Self {
        let (center, reach) = (Vec3A::from(center), Vec3A::from(reach));
        Self { min: center - reach, max: center + reach }
    }

    pub fn of_points(points: &[Vec3]) -> Self {
        points.iter().fold(Self::EMPTY, |bounds, &point| bounds.union(Self { min: point.into(), max: point.into() }))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn padded(self) -> Self {
        let padding = PADDING * self.min.abs().max(self.max.abs()).max_element();
        Self { min: self.min - padding, max: self.max + padding }
    }

    #[inline]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        let center = transform.transform_point3a(self.min.midpoint(self.max));
        let reach = transform.matrix3.abs() * (0.5 * (self.max - self.min));
        Self { min: center - reach, max: center + reach }
    }

    /// Half the surface area: in proportion to the chance that a random ray meets the box.
    #[inline]
    pub fn area(self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.dot(size.yzx())
    }
}
