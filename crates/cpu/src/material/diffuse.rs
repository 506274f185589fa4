//! Matte surfaces.
//!
//! The normal plus a uniform point *on* the unit sphere has the density cos / π, which is Lambert's law. With a point
//! *in* the unit ball it is 2 cos³ / π. Both are drawn from those densities, so no sum can cancel to a zero direction.

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::Slot;
use tsuya_scene::Scatter;

use super::{Draws, Evaluated, Material, Scattered, Site};
use crate::lanes::*;
use crate::warp;

pub struct Diffuse<S: Simd> {
    pub color: Vector<S>,
    pub ball: Mask<S>,
}

impl<S: Simd> Material<'_, S> for Diffuse<S> {
    const GLOSSY: bool = false;

    #[inline(always)]
    fn load(Site { inputs, .. }: &Site<S>) -> Self {
        Self { color: inputs.color(Slot::Color), ball: inputs.variant().simd_eq(Scatter::Ball as u32) }
    }

    #[inline(always)]
    fn guide(&self, simd: S) -> (Vector<S>, Mask<S>) {
        (self.color, Mask::splat(simd, false))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let mut direction @ Vector { x, y, .. } = warp::cosine(draws.direction());
        if self.ball.any_true() {
            // Taking the cosine's root turns cos / π into 2 cos³ / π.
            let narrowing = (direction.z + 1.0).sqrt().recip();
            direction =
                Vector::select(self.ball, Vector::new(x * narrowing, y * narrowing, direction.z.sqrt()), direction);
        }
        Scattered { direction, weight: self.color, density: self.eval(view, direction).density }
    }

    #[inline(always)]
    fn eval(&self, _: Vector<S>, light: Vector<S>) -> Evaluated<S> {
        let cosine = light.z.max(0.0);
        let density = self.ball.select(cosine * cosine * cosine * 2.0, cosine) * FRAC_1_PI;
        Evaluated { value: self.color * density, density }
    }
}
