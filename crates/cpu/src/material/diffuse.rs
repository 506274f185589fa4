//! Matte surfaces.
//!
//! The normal plus a uniform point *on* the unit sphere has the density cos / π, which is Lambert's law. With a point
//! *in* the unit ball it is 2 cos³ / π. Both are drawn from those densities, so no sum can cancel to a zero direction.

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::Row;

use super::{Draws, Evaluated, Material, Scattered};
use crate::lanes::*;
use crate::surface::Surface;
use crate::warp;

pub struct Diffuse<S: Simd> {
    pub color: Vector<S>,
    pub ball: Mask<S>,
}

impl<S: Simd> Material<S> for Diffuse<S> {
    #[inline(always)]
    fn load(rows: &Gather<S, Row>, surface: &Surface<S>) -> Self {
        let (color, ball) = rows.group(0);
        Self { color: color * surface.tint, ball: ball.simd_gt(0.0) }
    }

    #[inline(always)]
    fn sample(&self, _: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        // A uniform point on the disk, lifted to the hemisphere, has the density cos / π.
        let (x, y) = warp::disk(draws.direction());
        let mut direction = Vector::new(x, y, (-x.mul_add(x, y * y) + 1.0).max(1e-8).sqrt());
        if self.ball.any_true() {
            // Taking the cosine's root turns that into 2 cos³ / π.
            let narrowing = (direction.z + 1.0).sqrt().recip();
            direction =
                Vector::select(self.ball, Vector::new(x * narrowing, y * narrowing, direction.z.sqrt()), direction);
        }
        Scattered { direction, weight: self.color }
    }

    #[inline(always)]
    fn eval(&self, _: Vector<S>, light: Vector<S>) -> Evaluated<S> {
        let cosine = light.z.max(0.0);
        let density = self.ball.select(cosine * cosine * cosine * 2.0, cosine) * FRAC_1_PI;
        Evaluated { value: self.color * density, density }
    }
}
