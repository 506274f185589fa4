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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::at_every_level;
    use crate::warp::Square;

    impl<S: Simd> Draws<S> for Square<S> {
        fn direction(&self) -> Square<S> {
            *self
        }

        fn lobe(&self) -> Float<S> {
            self.0
        }
    }

    /// The square's border is where the sphere's point would be opposite to the normal.
    #[test]
    fn no_draw_cancels_the_normal() {
        let draws = [0.0, 0.5, 1.0_f32.next_down()];
        at_every_level!(|simd| for (u, v, ball) in (0..18).map(|at| (draws[at % 3], draws[at / 3 % 3], at >= 9)) {
            let up = Vector::splat(simd, glam::Vec3::Z);
            let diffuse = Diffuse { color: up, ball: Mask::splat(simd, ball) };
            let direction = diffuse.sample(up, &(float(simd, u), float(simd, v))).direction;
            assert!((direction.length_squared()[0] - 1.0).abs() < 1e-5 && direction.z[0] > 0.0, "{u}, {v}");
        });
    }
}
