//! From uniform numbers in the unit square to points and directions.

use tsuya_lanes::math::{one_minus, pow, safe_sqrt, sin_cos_turns};
use tsuya_lanes::*;

pub type Square<L> = (Float<L>, Float<L>);

/// The unit direction with a given cosine to z, turned about z.
#[inline(always)]
pub fn direction<L: Lanes>(cosine: Float<L>, turns: Float<L>) -> Vector<L> {
    let sine = safe_sqrt((-cosine).mul_add(cosine, 1.0));
    let (y, x) = sin_cos_turns(turns);
    Vector::new(x * sine, y * sine, cosine)
}

/// Uniform on the unit disk. Squares about the centre become rings, so evenly spread points stay so
/// (Shirley and Chiu 1997).
#[inline(always)]
pub fn disk<L: Lanes>((u, v): Square<L>) -> (Float<L>, Float<L>) {
    let (a, b) = (u.mul_sub(2.0, 1.0), v.mul_sub(2.0, 1.0));
    let wide = a.abs().gt(b.abs());
    let (radius, across) = (wide.select(a, b), wide.select(b, a));
    let (sin, cos) = sin_cos_turns(across * math::safe_recip(radius) * 0.125);
    (radius * wide.select(cos, sin), radius * wide.select(sin, cos))
}

/// Uniform on the unit sphere, with no pole at which the square is crushed (Clarberg 2008, "Fast equal-area mapping of
/// the (hemi)sphere using SIMD").
#[inline(always)]
pub fn sphere<L: Lanes>((u, v): Square<L>) -> Vector<L> {
    let (a, b) = (u.mul_sub(2.0, 1.0), v.mul_sub(2.0, 1.0));
    let side = one_minus(a.abs() + b.abs());
    let radius = one_minus(side.abs());
    let (sin, cos) = sin_cos_turns(((b.abs() - a.abs()) / radius.max(1e-12)).mul_add(0.125, 0.125));
    let sine = radius * safe_sqrt((-radius).mul_add(radius, 2.0));
    Vector::new((cos * sine).copysign(a), (sin * sine).copysign(b), one_minus(radius * radius).copysign(side))
}

#[inline(always)]
pub fn sphere_inverse<L: Lanes>(Vector { x, y, z }: Vector<L>) -> Square<L> {
    let radius = (x.mul_add(x, y * y) / (z.abs() + 1.0)).sqrt();
    let b = math::atan2(y.abs(), x.abs()) * radius * std::f32::consts::FRAC_2_PI;
    let (a, b) = z.lt(0.0).select((one_minus(b), one_minus(radius - b)), (radius - b, b));
    (a.copysign(x).mul_add(0.5, 0.5), b.copysign(y).mul_add(0.5, 0.5))
}

/// Uniform in the unit ball.
#[inline(always)]
pub fn ball<L: Lanes>((u, v): Square<L>, w: Float<L>) -> Vector<L> {
    direction(u.mul_sub(2.0, 1.0), v) * pow(w, float(w.lanes(), 1.0 / 3.0))
}

/// About z, with pdf (n + 1) cosⁿ / 2π.
#[inline(always)]
pub fn cosine_power<L: Lanes>((u, v): Square<L>, n: Float<L>) -> Vector<L> {
    direction(pow(-u + 1.0, (n + 1.0).recip()), v)
}

/// About z, with pdf cos / π: a uniform point on the disk, lifted to the hemisphere.
#[inline(always)]
pub fn cosine<L: Lanes>(square: Square<L>) -> Vector<L> {
    let (x, y) = disk(square);
    Vector::new(x, y, one_minus(x.mul_add(x, y * y)).max(1e-8).sqrt())
}

/// Uniform within a cone about `axis`, with pdf 1 / (2π `versine`). The versine, 1 - cos, stays exact when small.
#[inline(always)]
pub fn cone<L: Lanes>((u, v): Square<L>, axis: Vector<L>, versine: Float<L>) -> Vector<L> {
    let drop = u * versine;
    let (sine, (y, x)) = (safe_sqrt(drop * (-drop + 2.0)), sin_cos_turns(v));
    Frame::around(axis).world(Vector::new(x * sine, y * sine, one_minus(drop)))
}

/// Uniform in the triangle where both are positive and sum to at most 1 (Heitz 2019, "A low-distortion map between
/// triangle and square").
#[inline(always)]
pub fn triangle<L: Lanes>((u, v): Square<L>) -> Square<L> {
    let shift = u.min(v) * 0.5;
    (u - shift, v - shift)
}

/// Whether a uniform number falls below `chance`, and a fresh one made of what is left of it.
#[inline(always)]
pub fn choose<L: Lanes>(draw: Float<L>, chance: Float<L>) -> (Mask<L>, Float<L>) {
    let below = draw.lt(chance);
    let fresh = below.select(draw, draw - chance) / below.select(chance, one_minus(chance)).max(f32::MIN_POSITIVE);
    (below, fresh.min(1.0_f32.next_down()))
}
