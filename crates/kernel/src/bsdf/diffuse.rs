//! Matte surfaces.
//!
//! The normal plus a uniform point *on* the unit sphere has the pdf cos / π, which is Lambert's law. With a point
//! *in* the unit ball it is 2 cos³ / π. Both are drawn from those densities, so no sum can cancel to a zero direction.

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::{Detail, Slot};

use super::{Bsdf, BsdfEval, BsdfSample, Draws, ShadingPoint};
use crate::warp;
use tsuya_lanes::*;

pub struct Diffuse<L: Lanes> {
    pub color: Vector<L>,
    pub ball: Mask<L>,
}

impl<L: Lanes> Bsdf<'_, L> for Diffuse<L> {
    const TRANSMITS: bool = false;
    const GLOSSY: bool = false;

    #[inline(always)]
    fn load(ShadingPoint { inputs, .. }: &ShadingPoint<L>) -> Self {
        Self { color: inputs.color(Slot::Color), ball: inputs.switched(Detail::BALL) }
    }

    #[inline(always)]
    fn guide(&self, lanes: L) -> (Vector<L>, Mask<L>) {
        (self.color, Mask::splat(lanes, false))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L> {
        let mut direction = warp::cosine(draws.direction());
        if self.ball.any() {
            direction = self.ball.select(narrowed_to_ball(direction), direction);
        }
        BsdfSample { direction, weight: self.color, pdf: self.eval(view, direction).pdf }
    }

    #[inline(always)]
    fn eval(&self, _: Vector<L>, light: Vector<L>) -> BsdfEval<L> {
        let cosine = light.z.max(0.0);
        let pdf = self.ball.select(ball_pdf(cosine), lambert_pdf(cosine));
        BsdfEval { value: self.color * pdf, pdf }
    }
}

/// Lambert's law.
#[inline(always)]
fn lambert_pdf<L: Lanes>(cosine: Float<L>) -> Float<L> {
    cosine * FRAC_1_PI
}

#[inline(always)]
fn ball_pdf<L: Lanes>(cosine: Float<L>) -> Float<L> {
    cosine * cosine * cosine * 2.0 * FRAC_1_PI
}

/// Taking the cosine's root turns cos / π into 2 cos³ / π.
#[inline(always)]
fn narrowed_to_ball<L: Lanes>(Vector { x, y, z }: Vector<L>) -> Vector<L> {
    let narrowing = (z + 1.0).sqrt().recip();
    Vector::new(x * narrowing, y * narrowing, z.sqrt())
}
