//! A three-component vector or a colour in each lane.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::{Float, Lanes, Mask, Pack, float, uniform};

#[derive(Clone, Copy, Pack)]
pub struct Vector<L: Lanes> {
    pub x: Float<L>,
    pub y: Float<L>,
    pub z: Float<L>,
}

impl<L: Lanes> Vector<L> {
    #[inline(always)]
    pub fn new(x: Float<L>, y: Float<L>, z: Float<L>) -> Self {
        Self { x, y, z }
    }

    /// One of the scene, the camera or the settings.
    #[inline(always)]
    pub fn splat(lanes: L, value: glam::Vec3) -> Self {
        Self::new(uniform(lanes, value.x), uniform(lanes, value.y), uniform(lanes, value.z))
    }

    #[inline(always)]
    pub fn unit_z(lanes: L) -> Self {
        Self { z: float(lanes, 1.0), ..Self::zero(lanes) }
    }

    #[inline(always)]
    pub fn all(value: Float<L>) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub fn zero(lanes: L) -> Self {
        Self::all(float(lanes, 0.0))
    }

    #[inline(always)]
    pub fn one(lanes: L) -> Self {
        Self::all(float(lanes, 1.0))
    }

    #[inline(always)]
    pub fn lanes(self) -> L {
        self.x.lanes()
    }

    #[inline(always)]
    pub fn axes(self) -> [Float<L>; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Float<L> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.mul_sub(other.z, self.z * other.y),
            self.z.mul_sub(other.x, self.x * other.z),
            self.x.mul_sub(other.y, self.y * other.x),
        )
    }

    #[inline(always)]
    pub fn length_squared(self) -> Float<L> {
        self.dot(self)
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self / self.length_squared().max(f32::MIN_POSITIVE).sqrt()
    }

    /// Of a vector whose length is 1 but for rounding: one step of Newton's method does it.
    #[inline(always)]
    pub fn renormalize(self) -> Self {
        self * self.length_squared().mul_add(-0.5, 1.5)
    }

    /// `self + direction * distance`.
    #[inline(always)]
    pub fn along(self, direction: Self, distance: Float<L>) -> Self {
        Self::new(
            direction.x.mul_add(distance, self.x),
            direction.y.mul_add(distance, self.y),
            direction.z.mul_add(distance, self.z),
        )
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    pub fn clamp(self, least: f32, greatest: f32) -> Self {
        Self::new(self.x.max(least).min(greatest), self.y.max(least).min(greatest), self.z.max(least).min(greatest))
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self::new(self.x.floor(), self.y.floor(), self.z.floor())
    }

    /// Like `normalize`, for a vector whose square may not fit an `f32`.
    #[inline(always)]
    pub fn normalize_any(self) -> Self {
        (self / self.abs().max_element().max(f32::MIN_POSITIVE)).normalize()
    }

    /// What is left of it across the unit vector `axis`.
    #[inline(always)]
    pub fn across(self, axis: Self) -> Self {
        self.along(axis, -self.dot(axis))
    }

    #[inline(always)]
    pub fn mean(self) -> Float<L> {
        (self.x + self.y + self.z) / 3.0
    }

    #[inline(always)]
    pub fn max_element(self) -> Float<L> {
        self.x.max(self.y).max(self.z)
    }

    /// Zero where `mask` is not set.
    #[inline(always)]
    pub fn only(self, mask: Mask<L>) -> Self {
        mask.select(self, Self::zero(self.lanes()))
    }

    #[inline(always)]
    pub fn flip(self, mask: Mask<L>) -> Self {
        mask.select(-self, self)
    }

    /// True for NaN as well, so that a broken colour goes on to be counted.
    #[inline(always)]
    pub fn is_nonzero(self) -> Mask<L> {
        (self.x + self.y + self.z).ne(0.0)
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $other:ty, |$value:ident| $x:expr, $y:expr, $z:expr) => {
        impl<L: Lanes> $trait<$other> for Vector<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $value: $other) -> Self {
                Self::new(self.x.$method($x), self.y.$method($y), self.z.$method($z))
            }
        }
    };
}

operator!(Add, add, Vector<L>, |other| other.x, other.y, other.z);
operator!(Sub, sub, Vector<L>, |other| other.x, other.y, other.z);
operator!(Mul, mul, Vector<L>, |other| other.x, other.y, other.z);
operator!(Mul, mul, Float<L>, |factor| factor, factor, factor);
operator!(Mul, mul, f32, |factor| factor, factor, factor);

impl<L: Lanes> Div<Float<L>> for Vector<L> {
    type Output = Self;

    #[inline(always)]
    #[expect(clippy::suspicious_arithmetic_impl, reason = "one division serves three components")]
    fn div(self, divisor: Float<L>) -> Self {
        self * divisor.recip()
    }
}

impl<L: Lanes> Neg for Vector<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

/// Three axes, or the rows of a matrix.
#[derive(Clone, Copy, Pack)]
pub struct Frame<L: Lanes> {
    pub x: Vector<L>,
    pub y: Vector<L>,
    pub z: Vector<L>,
}

impl<L: Lanes> Frame<L> {
    /// An orthonormal basis with a given z: Duff et al. 2017, "Building an orthonormal basis, revisited".
    #[inline(always)]
    pub fn around(z: Vector<L>) -> Self {
        let sign = float(z.lanes(), 1.0).copysign(z.z);
        let a = -(sign + z.z).recip();
        let b = z.x * z.y * a;
        let x = Vector::new((sign * z.x * z.x).mul_add(a, 1.0), sign * b, -sign * z.x);
        Self { x, y: Vector::new(b, (z.y * z.y).mul_add(a, sign), -z.y), z }
    }

    /// Of a matrix that flattens nothing.
    #[inline(always)]
    pub fn inverse(&self) -> Self {
        // Scaled first, so that a product of three stays in range.
        let scale = self.x.abs().max(self.y.abs()).max(self.z.abs()).max_element().max(f32::MIN_POSITIVE).recip();
        let (x, y, z) = (self.x * scale, self.y * scale, self.z * scale);
        let (a, b, c) = (y.cross(z), z.cross(x), x.cross(y));
        let factor = scale * crate::math::safe_recip(x.dot(a));
        Self {
            x: Vector::new(a.x, b.x, c.x) * factor,
            y: Vector::new(a.y, b.y, c.y) * factor,
            z: Vector::new(a.z, b.z, c.z) * factor,
        }
    }

    #[inline(always)]
    pub fn local(&self, world: Vector<L>) -> Vector<L> {
        Vector::new(self.x.dot(world), self.y.dot(world), self.z.dot(world))
    }

    #[inline(always)]
    pub fn world(&self, local: Vector<L>) -> Vector<L> {
        (self.x * local.x).along(self.y, local.y).along(self.z, local.z)
    }
}
