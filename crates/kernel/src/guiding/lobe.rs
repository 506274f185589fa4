//! A lobe of directions around the way to a point, so that it turns and widens as a path comes nearer (after Ruppert et
//! al. 2020, "Robust fitting of parallax-aware mixtures for path guiding").
//!
//! Its pdf falls as (width + 1 - cos)⁻³. That needs no exponential, and its long tails forgive a poor fit.

use std::f32::consts::PI;

use tsuya_lanes::math::{lerp, one_minus};
use tsuya_lanes::*;

use crate::warp::{self, Square};

/// Rounding blurs a narrower lobe, and a wider one is as good as uniform.
const WIDTHS: [f32; 2] = [4e-5, 8.0];

#[derive(Clone, Copy, Pack)]
pub struct Lobe<L: Lanes> {
    pub axis: Vector<L>,
    pub width: Float<L>,
}

impl<L: Lanes> Lobe<L> {
    /// As `point` sees the one with this centre and squared radius.
    #[inline(always)]
    pub fn new((center, radius_squared): (Vector<L>, Float<L>), point: Vector<L>) -> Self {
        // The nudge gives a point at the very centre an axis too.
        let offset = Vector { x: center.x - point.x + 1e-15, ..center - point };
        let per_distance = offset.length_squared().max(1e-32).sqrt().recip();
        let width = (radius_squared * per_distance * per_distance).min(WIDTHS[1]).max(WIDTHS[0]);
        Self { axis: offset * per_distance, width }
    }

    /// 1 - cos of the angle from its axis.
    #[inline(always)]
    pub fn versine(&self, direction: Vector<L>) -> Float<L> {
        one_minus(self.axis.dot(direction))
    }

    /// Per solid angle.
    #[inline(always)]
    pub fn pdf(&self, versine: Float<L>) -> Float<L> {
        let (span, base) = (self.width * (self.width + 2.0), self.width + versine);
        span * span / (self.width.mul_add(4.0 * PI, 4.0 * PI) * base * base * base)
    }

    #[inline(always)]
    pub fn sample(&self, (u, v): Square<L>) -> Vector<L> {
        let ratio = self.width / (self.width + 2.0);
        let versine = self.width * (lerp(ratio * ratio, float(u.lanes(), 1.0), one_minus(u)).sqrt().recip() - 1.0);
        warp::cone((float(u.lanes(), 1.0), v), self.axis, versine.max(0.0).min(2.0))
    }
}
