//! Henyey and Greenstein's phase function. Its value is its pdf.

use std::f32::consts::PI;

use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

use crate::warp::{self, Square};

/// `cosine` is between the ways that the path goes before and after, so a positive `g` scatters forward.
#[inline(always)]
pub fn eval<L: Lanes>(g: Float<L>, cosine: Float<L>) -> Float<L> {
    // 1 + g² - 2 g cos, without cancelling at the peak.
    let gap = one_minus(g.abs());
    let spread = gap.mul_add(gap, (g.abs() - g * cosine).max(0.0) * 2.0);
    one_minus(g * g) / (spread * spread.sqrt() * (4.0 * PI))
}

/// The new direction, and its pdf.
#[inline(always)]
pub fn sample<L: Lanes>(g: Float<L>, direction: Vector<L>, (u, v): Square<L>) -> (Vector<L>, Float<L>) {
    // The usual inversion divides by g. This form of it doesn't.
    let even = u.mul_sub(2.0, 1.0);
    let divisor = g.mul_add(even, 1.0);
    let ratio = (even + g) / divisor;
    let cosine = (g * 0.5).mul_add(one_minus(ratio * ratio), ratio).max(-1.0).min(1.0);
    (Frame::around(direction).world(warp::direction(cosine, v)).renormalize(), eval(g, cosine))
}
