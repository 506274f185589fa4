//! The metal of *Ray Tracing in One Weekend*: a mirror direction, blurred by a point in a ball of radius `fuzz`.

use std::f32::consts::TAU;

use tsuya_compile::material::Slot;
use tsuya_compile::rules::MIRROR;

use super::{Draws, Evaluated, Material, POLISHED, Scattered, Site, reflect};
use crate::lanes::math::safe_sqrt;
use crate::lanes::*;
use crate::warp;

pub struct Metal<S: Simd> {
    pub color: Vector<S>,
    pub fuzz: Float<S>,
}

impl<S: Simd> Material<'_, S> for Metal<S> {
    #[inline(always)]
    fn load(Site { inputs, .. }: &Site<S>) -> Self {
        Self { color: inputs.color(Slot::Color), fuzz: inputs.share(Slot::Roughness) }
    }

    #[inline(always)]
    fn guide(&self, _: S) -> (Vector<S>, Mask<S>) {
        (self.color, self.fuzz.simd_lt(3.0 * POLISHED * POLISHED))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let (mut direction, mut density) = (reflect(view), float(view.simd(), 0.0));
        let fuzzy = self.fuzz.simd_gt(0.0);
        if fuzzy.any_true() {
            let blurred = direction.along(warp::ball(draws.direction(), draws.lobe()), self.fuzz).normalize();
            direction = Vector::select(fuzzy, blurred, direction);
            density = only(self.eval(view, direction).density.max(1e-12), self.fuzz.simd_ge(MIRROR));
        }
        Scattered { direction, weight: self.color.only(direction.z.simd_gt(0.0)), density }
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
