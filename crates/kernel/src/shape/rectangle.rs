//! Directions that are uniform over the solid angle of a rectangle (Ureña et al. 2013, "An area-preserving
//! parametrization for spherical rectangles").

use crate::warp::Square;
use tsuya_lanes::math::{atan2, lerp, one_minus, saturate, sin_cos_turns};
use tsuya_lanes::*;

/// Below this solid angle of a rectangle, an `f32` loses it in rounding, and points that are uniform by area do as well.
const NARROW: f32 = 0.005;

/// In a frame along its edges, and in units of its distance from the viewer's plane.
pub struct Rectangle<L: Lanes> {
    x: [Float<L>; 2],
    y: [Float<L>; 2],
    /// The signed solid angle between x = 0 and the first edge.
    start: Float<L>,
    pub solid_angle: Float<L>,
}

/// The signed solid angle of the strip from 0 to `x`: a difference of two angles, taken at once.
#[inline(always)]
fn strip<L: Lanes>(x: Float<L>, y: [Float<L>; 2]) -> Float<L> {
    let base = x.mul_add(x, 1.0);
    let (near, far) = (y[0].mul_add(y[0], base).sqrt(), y[1].mul_add(y[1], base).sqrt());
    atan2(x * y[1].mul_sub(near, y[0] * far), near.mul_add(far, x * x * y[0] * y[1]))
}

#[inline(always)]
fn span<L: Lanes>(corner: Vector<L>, edge: Vector<L>, per_height: Float<L>) -> [Float<L>; 2] {
    let length = edge.length_squared().sqrt();
    let start = corner.dot(edge) / length;
    [start * per_height, (start + length) * per_height]
}

impl<L: Lanes> Rectangle<L> {
    /// `corner` is measured from the viewer.
    #[inline(always)]
    pub fn new(corner: Vector<L>, [u, v]: [Vector<L>; 2], normal: Vector<L>) -> Self {
        let per_height = corner.dot(normal).abs().recip();
        let (x, y) = (span(corner, u, per_height), span(corner, v, per_height));
        let start = strip(x[0], y);
        Self { x, y, start, solid_angle: strip(x[1], y) - start }
    }

    /// Whether it can be sampled this way. From nearly within its plane, it can't.
    #[inline(always)]
    pub fn is_wide(&self) -> Mask<L> {
        self.solid_angle.gt(NARROW) & (self.x[1] - self.x[0] + self.y[1] - self.y[0]).lt(1e4)
    }

    /// The point's place along both edges, from 0 to 1.
    #[inline(always)]
    pub fn sample(&self, (u, v): Square<L>) -> Square<L> {
        let (sin, cos) = sin_cos_turns(u.mul_add(self.solid_angle, self.start) * (1.0 / std::f32::consts::TAU));
        let [low, high] = self.sines(float(u.lanes(), 1.0));
        let gap = (-low).mul_add(cos, high);
        let x = sin / gap.mul_sub(gap, sin * sin / self.y[0].mul_add(self.y[0], 1.0)).max(1e-20).sqrt();
        let x = x.max(self.x[0]).min(self.x[1]);
        let base = x.mul_add(x, 1.0);
        let [low, high] = self.sines(base);
        let sine = lerp(low, high, v);
        let y = sine * (base / one_minus(sine * sine).max(1e-12)).sqrt();
        (saturate((x - self.x[0]) / (self.x[1] - self.x[0])), saturate((y - self.y[0]) / (self.y[1] - self.y[0])))
    }

    /// Of the angles up to both y edges, from a line whose squared distance is `base`.
    #[inline(always)]
    fn sines(&self, base: Float<L>) -> [Float<L>; 2] {
        let [low, high] = self.y;
        [low / low.mul_add(low, base).sqrt(), high / high.mul_add(high, base).sqrt()]
    }
}
