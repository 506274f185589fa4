//! The metal of *Ray Tracing in One Weekend*: a mirror direction, blurred by a point in a ball of radius `fuzz`.

use std::f32::consts::TAU;

use tsuya_compile::material::Row;

use super::{Draws, Evaluated, Material, Scattered, reflect};
use crate::lanes::math::safe_sqrt;
use crate::lanes::*;
use crate::surface::Surface;
use crate::warp;

/// Less fuzz than this makes a lobe too narrow for an `f32` to evaluate.
const MIRROR: f32 = 1e-3;

pub struct Metal<S: Simd> {
    pub color: Vector<S>,
    pub fuzz: Float<S>,
}

impl<S: Simd> Material<S> for Metal<S> {
    #[inline(always)]
    fn load(rows: &Gather<S, Row>, surface: &Surface<S>) -> Self {
        let (color, fuzz) = rows.group(0);
        Self { color: color * surface.tint, fuzz }
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let mut direction = reflect(view);
        if self.fuzz.simd_gt(0.0).any_true() {
            direction = direction.along(warp::ball(draws.direction(), draws.lobe()), self.fuzz);
        }
        Scattered { direction: direction.normalize(), weight: self.color.only(direction.z.simd_gt(0.0)) }
    }

    /// A direction's density is the share of the ball that lies along it: ∫ t² dt over its chord, over the volume.
    #[inline(always)]
    fn eval(&self, view: Vector<S>, light: Vector<S>) -> Evaluated<S> {
        let mirror = reflect(view);
        let middle = mirror.dot(light);
        let half_chord = safe_sqrt(self.fuzz.mul_sub(self.fuzz, mirror.cross(light).length_squared()));
        let fuzz = self.fuzz.max(MIRROR);
        let share = half_chord * (middle * middle).mul_add(3.0, half_chord * half_chord) / (fuzz * fuzz * fuzz * TAU);
        let reached = middle.simd_gt(0.0) & light.z.simd_gt(0.0) & self.fuzz.simd_ge(MIRROR);
        let density = reached.select(share, float(view.simd(), 0.0));
        Evaluated { value: self.color * density, density }
    }
}
