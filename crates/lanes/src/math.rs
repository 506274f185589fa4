//! Elementary functions in lanes, good to about one part in a million.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use crate::*;

/// Horner's rule; the highest power comes first.
#[inline(always)]
pub fn polynomial<L: Lanes, const N: usize>(x: Float<L>, coefficients: [f32; N]) -> Float<L> {
    let mut sum = float(x.lanes(), coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// The nearest integer, as a float and in the low bits of a word. For magnitudes below 2²².
#[inline(always)]
fn round<L: Lanes>(x: Float<L>) -> (Float<L>, Uint<L>) {
    const SHIFT: f32 = 12_582_912.0;
    let shifted = x + SHIFT;
    // A shader's compiler would cancel `shifted - SHIFT` to `x`.
    (to_float(shifted.to_bits() - SHIFT.to_bits()), shifted.to_bits())
}

/// The root of `x`, or 0 where rounding has made it negative.
#[inline(always)]
pub fn safe_sqrt<L: Lanes>(x: Float<L>) -> Float<L> {
    x.max(0.0).sqrt()
}

/// 1 / x, with zero taken as a tiny number of the same sign. Its product with any scene distance is finite.
#[inline(always)]
pub fn safe_recip<L: Lanes>(x: Float<L>) -> Float<L> {
    x.abs().max(1e-20).copysign(x).recip()
}

/// The sine and cosine of an angle given in whole turns.
#[inline(always)]
pub fn sin_cos_turns<L: Lanes>(turns: Float<L>) -> (Float<L>, Float<L>) {
    let (halves, parity) = round(turns * 2.0);
    let angle = (turns * 2.0 - halves) * PI;
    let square = angle * angle;
    // Taylor series within a quarter turn of zero; each half turn changes both signs.
    let sin =
        angle * polynomial(square, [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
    let cos = polynomial(square, [-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
    (Float::from_bits(sin.to_bits() ^ (parity << 31)), Float::from_bits(cos.to_bits() ^ (parity << 31)))
}

/// The angle of the point (x, y), from -π to π.
#[inline(always)]
pub fn atan2<L: Lanes>(y: Float<L>, x: Float<L>) -> Float<L> {
    let (low, high) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
    // Turned back by an eighth, the angle is within a sixteenth of a turn, where a short minimax polynomial serves.
    let turned = low.gt(high * (SQRT_2 - 1.0));
    let slope = turned.select(low - high, low) / turned.select(low + high, high).max(f32::MIN_POSITIVE);
    let angle = slope * polynomial(slope * slope, [0.080_537_446, -0.138_776_85, 0.199_777_11, -0.333_329_5, 1.0]);
    let angle = turned.select(angle + FRAC_PI_4, angle);
    let angle = y.abs().gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.lt(0.0).select(-angle + PI, angle).copysign(y)
}

/// Between 0 and 1.
#[inline(always)]
pub fn saturate<L: Lanes>(x: Float<L>) -> Float<L> {
    x.max(0.0).min(1.0)
}

#[inline(always)]
pub fn one_minus<L: Lanes>(x: Float<L>) -> Float<L> {
    float(x.lanes(), 1.0) - x
}

#[inline(always)]
pub fn lerp<L: Lanes>(from: Float<L>, to: Float<L>, share: Float<L>) -> Float<L> {
    (to - from).mul_add(share, from)
}

#[inline(always)]
pub fn exp<L: Lanes>(x: Float<L>) -> Float<L> {
    exp2(x * LOG2_E)
}

#[inline(always)]
pub fn exp_each<L: Lanes>(Vector { x, y, z }: Vector<L>) -> Vector<L> {
    Vector::new(exp(x), exp(y), exp(z))
}

/// For positive `x`. It stays accurate near 1, where a large power magnifies every error.
#[inline(always)]
pub fn log2<L: Lanes>(x: Float<L>) -> Float<L> {
    let exponent = (x.to_bits() - FRAC_1_SQRT_2.to_bits()).shr_signed(23);
    let mantissa = Float::from_bits(x.to_bits() - (exponent << 23));
    // ln m = 2 atanh((m - 1) / (m + 1))
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let atanh = ratio * polynomial(ratio * ratio, [1.0 / 7.0, 1.0 / 5.0, 1.0 / 3.0, 1.0]);
    atanh.mul_add(2.0 / LN_2, to_float(exponent))
}

/// Zero below 2⁻¹⁰⁰.
#[inline(always)]
pub fn exp2<L: Lanes>(x: Float<L>) -> Float<L> {
    let bounded = x.max(-100.0).min(126.0);
    let (whole, bits) = round(bounded);
    let series = polynomial((bounded - whole) * LN_2, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    x.lt(-100.0).select(float(x.lanes(), 0.0), Float::from_bits(series.to_bits() + (bits << 23)))
}

/// max(base, 0) to a power that is not negative; 0⁰ is 1.
#[inline(always)]
pub fn pow<L: Lanes>(base: Float<L>, power: Float<L>) -> Float<L> {
    exp2(power * base.gt(0.0).select(log2(base), float(base.lanes(), -1e30)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::at_every_level;

    #[test]
    fn functions_match_the_standard_library() {
        at_every_level!(|lanes| for step in 0..=2000 {
            let x = step as f32 / 2000.0;
            let (sin, cos) = sin_cos_turns(float(lanes, x));
            let (true_sin, true_cos) = (f64::from(x) * std::f64::consts::TAU).sin_cos();
            assert!((f64::from(sin[0]) - true_sin).abs() < 1e-6 && (f64::from(cos[0]) - true_cos).abs() < 1e-6, "{x}");
            let angle = (x - 0.5) * 1.9999 * PI;
            assert!((atan2(float(lanes, angle.sin()), float(lanes, angle.cos()))[0] - angle).abs() < 1e-6, "{angle}");
            for power in [0.0, 0.01, 1.0 / 3.0, 1.0, 30.0, 5000.0] {
                let ours = pow(float(lanes, x), float(lanes, power))[0];
                assert!((ours - x.powf(power)).abs() < 1e-6, "{x} ^ {power} gave {ours}");
            }
        });
    }
}
