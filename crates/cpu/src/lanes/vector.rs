//! Sixteen three-component vectors or colours.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Float, Mask, Select, Simd, SimdBase, SimdFloat, float};
use fearless_simd::ExtractToken;

#[derive(Clone, Copy, Debug)]
pub struct Vector<S: Simd> {
    pub x: Float<S>,
    pub y: Float<S>,
    pub z: Float<S>,
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn new(x: Float<S>, y: Float<S>, z: Float<S>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(simd: S, value: glam::Vec3) -> Self {
        Self::new(float(simd, value.x), float(simd, value.y), float(simd, value.z))
    }

    #[inline(always)]
    pub fn all(value: Float<S>) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::all(float(simd, 0.0))
    }

    #[inline(always)]
    pub fn one(simd: S) -> Self {
        Self::all(float(simd, 1.0))
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.x.token()
    }

    #[inline(always)]
    pub fn axes(self) -> [Float<S>; 3] {
        [self.x, self.y, self.z]
    }

    pub fn lane(&self, lane: usize) -> glam::Vec3 {
        glam::Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Float<S> {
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
    pub fn length_squared(self) -> Float<S> {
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
    pub fn along(self, direction: Self, distance: Float<S>) -> Self {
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
    pub fn mean(self) -> Float<S> {
        (self.x + self.y + self.z) / 3.0
    }

    #[inline(always)]
    pub fn max_element(self) -> Float<S> {
        self.x.max(self.y).max(self.z)
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, chosen: Self, other: Self) -> Self {
        Self::new(mask.select(chosen.x, other.x), mask.select(chosen.y, other.y), mask.select(chosen.z, other.z))
    }

    /// Zero where `mask` is not set.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        Self::select(mask, self, Self::zero(self.simd()))
    }

    #[inline(always)]
    pub fn flip(self, mask: Mask<S>) -> Self {
        Self::select(mask, -self, self)
    }

    /// True for NaN as well, so that a broken colour goes on to be counted.
    #[inline(always)]
    pub fn is_nonzero(self) -> Mask<S> {
        (self.x + self.y + self.z).simd_ne(0.0)
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $other:ty, |$value:ident| $x:expr, $y:expr, $z:expr) => {
        impl<S: Simd> $trait<$other> for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $value: $other) -> Self {
                Self::new(self.x.$method($x), self.y.$method($y), self.z.$method($z))
            }
        }
    };
}

operator!(Add, add, Vector<S>, |other| other.x, other.y, other.z);
operator!(Sub, sub, Vector<S>, |other| other.x, other.y, other.z);
operator!(Mul, mul, Vector<S>, |other| other.x, other.y, other.z);
operator!(Mul, mul, Float<S>, |factor| factor, factor, factor);
operator!(Mul, mul, f32, |factor| factor, factor, factor);

impl<S: Simd> Div<Float<S>> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    #[expect(clippy::suspicious_arithmetic_impl, reason = "one division serves three components")]
    fn div(self, divisor: Float<S>) -> Self {
        self * divisor.recip()
    }
}

impl<S: Simd> Neg for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

/// Three axes, or the rows of a matrix.
#[derive(Clone, Copy)]
pub struct Frame<S: Simd> {
    pub x: Vector<S>,
    pub y: Vector<S>,
    pub z: Vector<S>,
}

impl<S: Simd> Frame<S> {
    /// An orthonormal basis with a given z: Duff et al. 2017, "Building an orthonormal basis, revisited".
    #[inline(always)]
    pub fn around(z: Vector<S>) -> Self {
        let sign = float(z.simd(), 1.0).copysign(z.z);
        let a = -(sign + z.z).recip();
        let b = z.x * z.y * a;
        let x = Vector::new((sign * z.x * z.x).mul_add(a, 1.0), sign * b, -sign * z.x);
        Self { x, y: Vector::new(b, (z.y * z.y).mul_add(a, sign), -z.y), z }
    }

    #[inline(always)]
    pub fn local(&self, world: Vector<S>) -> Vector<S> {
        Vector::new(self.x.dot(world), self.y.dot(world), self.z.dot(world))
    }

    #[inline(always)]
    pub fn world(&self, local: Vector<S>) -> Vector<S> {
        (self.x * local.x).along(self.y, local.y).along(self.z, local.z)
    }
}
