//! From the image back through a lens that bends straight lines.

use std::f32::consts::TAU;

use tsuya_compile::{Distortion, Lens, View};
use tsuya_lanes::math::sin_cos_turns;
use tsuya_lanes::*;

/// A pixel of a real lens takes three to six. Those outside the field take all.
const MAX_STEPS: u32 = 64;

type Point<L> = (Float<L>, Float<L>);

/// The direction in the camera's frame that is seen at a point of the image, which is in focal lengths from the
/// principal point, and whether that lies in the lens's field. A panoramic lens gives unit length, and any other z = 1.
#[inline(never)]
#[simd]
pub fn direction<L: Lanes>(lanes: L, view: &View, point: Point<L>) -> (Vector<L>, Mask<L>) {
    let (Lens::Distorted(distortion) | Lens::Fisheye(distortion)) = &view.lens else {
        let (longitude, latitude) = (sin_cos_turns(point.0 * TAU.recip()), sin_cos_turns(point.1 * TAU.recip()));
        return (Vector::new(longitude.0 * latitude.1, latitude.0, longitude.1 * latitude.1), Mask::splat(lanes, true));
    };
    let ((x, y), is_in_field) = undistort(distortion, point, uniform(lanes, view.pixel_size.min_element()));
    if !view.lens.is_panoramic() {
        return (Vector::new(x, y, float(lanes, 1.0)), is_in_field);
    }
    let angle = x.mul_add(x, y * y).max(1e-30).sqrt();
    let (sin, cos) = sin_cos_turns(angle * TAU.recip());
    (Vector::new(x * (sin / angle), y * (sin / angle), cos), is_in_field)
}

/// Newton's method from the centre. A step that leaves the field or comes no nearer is halved, so it never finds one of
/// the false solutions beyond a fold.
#[inline(always)]
fn undistort<L: Lanes>(distortion: &Distortion, target: Point<L>, pixel: Float<L>) -> (Point<L>, Mask<L>) {
    let (lanes, size) = (pixel.lanes(), target.0.abs().max(target.1.abs()));
    // A hundredth of a pixel, unless rounding is coarser.
    let tolerance = (pixel * 0.01).max(size * 4e-6);
    let (goal, zero) = (tolerance * 0.125, float(lanes, 0.0));
    let mut state = ((zero, zero), target, size, uint(lanes, 0));
    lanes.repeat(
        &mut state,
        size.gt(goal),
        #[inline(always)]
        |(point, step, error, steps), active| {
            let trial = (point.0 + step.0, point.1 + step.1);
            let (next_step, next_error, is_in_field) = newton(distortion, trial, target);
            let halved = (*point, (step.0 * 0.5, step.1 * 0.5), *error);
            let is_better = active & is_in_field & next_error.lt(*error);
            (*point, *step, *error) = is_better.select((trial, next_step, next_error), halved);
            *steps += 1;
            active & error.gt(goal) & steps.lt(MAX_STEPS)
        },
    );
    (state.0, state.2.le(tolerance))
}

/// The step from an undistorted point toward the one that is seen at `target`, how far off its image is, and whether it
/// lies in the field.
#[inline(always)]
fn newton<L: Lanes>(distortion: &Distortion, (x, y): Point<L>, target: Point<L>) -> (Point<L>, Float<L>, Mask<L>) {
    let (lanes, square) = (x.lanes(), x.mul_add(x, y * y));
    let (p1, p2) = (uniform(lanes, distortion.tangential[0]), uniform(lanes, distortion.tangential[1]));
    let (above, above_slope) = series(distortion.radial, square);
    let (below, below_slope) = series(distortion.divisor, square);
    let radial = above / below;
    let (slope, scale) = ((above_slope - radial * below_slope) / below, p2.mul_add(x, p1 * y).mul_add(2.0, radial));
    let miss = (target.0 - x.mul_add(scale, p2 * square), target.1 - y.mul_add(scale, p1 * square));

    // The Jacobian is symmetric.
    let xx = (slope * x + p2 * 2.0).mul_add(x * 2.0, scale);
    let yy = (slope * y + p1 * 2.0).mul_add(y * 2.0, scale);
    let xy = (slope * x * y + p1 * x + p2 * y) * 2.0;
    let determinant = xx * yy - xy * xy;
    let is_in_field = square.lt(uniform(lanes, distortion.limit.powi(2))) & determinant.gt(1e-9);
    let step = ((yy * miss.0 - xy * miss.1) / determinant, (xx * miss.1 - xy * miss.0) / determinant);
    (step, miss.0.abs().max(miss.1.abs()), is_in_field)
}

/// 1 + c₁s + c₂s² + …, and its derivative.
#[inline(always)]
fn series<L: Lanes, const N: usize>(factors: [f32; N], square: Float<L>) -> (Float<L>, Float<L>) {
    let lanes = square.lanes();
    let (mut sum, mut slope) = (uniform(lanes, factors[N - 1]), float(lanes, 0.0));
    for at in (0..N - 1).rev() {
        (sum, slope) = (sum.mul_add(square, uniform(lanes, factors[at])), slope.mul_add(square, sum));
    }
    (sum.mul_add(square, 1.0), slope.mul_add(square, sum))
}
