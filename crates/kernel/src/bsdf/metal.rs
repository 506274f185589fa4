//! The metal of *Ray Tracing in One Weekend*: a mirror direction, blurred by a point in a ball of radius `fuzz`.

use std::f32::consts::TAU;

use tsuya_compile::material::Slot;

use super::{Bsdf, BsdfEval, BsdfSample, Draws, POLISHED, ShadingPoint, reflect};
use crate::warp;
use tsuya_lanes::math::safe_sqrt;
use tsuya_lanes::*;

/// Less fuzz than this makes a lobe too narrow for an `f32` to evaluate.
const MIRROR: f32 = 1e-3;

pub struct Metal<L: Lanes> {
    pub color: Vector<L>,
    pub fuzz: Float<L>,
}

impl<L: Lanes> Bsdf<'_, L> for Metal<L> {
    const TRANSMITS: bool = false;

    #[inline(always)]
    fn load(ShadingPoint { inputs, .. }: &ShadingPoint<L>) -> Self {
        Self { color: inputs.color(Slot::Color), fuzz: inputs.share(Slot::Roughness) }
    }

    #[inline(always)]
    fn clarity(&self, lanes: L) -> [Float<L>; 2] {
        [super::polish((self.fuzz * (1.0 / 3.0)).sqrt()), float(lanes, 0.0)]
    }

    #[inline(always)]
    fn guide(&self, _: L) -> (Vector<L>, Mask<L>) {
        (self.color, self.fuzz.lt(3.0 * POLISHED * POLISHED))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L> {
        let (mut direction, mut pdf) = (reflect(view), float(view.lanes(), 0.0));
        let fuzzy = self.fuzz.gt(0.0);
        if fuzzy.any() {
            let blurred = direction.along(warp::ball(draws.direction(), draws.lobe()), self.fuzz).normalize();
            direction = fuzzy.select(blurred, direction);
            pdf = only(self.eval(view, direction).pdf.max(1e-12), self.fuzz.ge(MIRROR));
        }
        BsdfSample { direction, weight: self.color.only(direction.z.gt(0.0)), pdf }
    }

    /// A direction's pdf is the share of the ball that lies along it: ∫ t² dt over its chord, over the volume.
    #[inline(always)]
    fn eval(&self, view: Vector<L>, light: Vector<L>) -> BsdfEval<L> {
        let mirror = reflect(view);
        let middle = mirror.dot(light);
        let half_chord = safe_sqrt(self.fuzz.mul_sub(self.fuzz, mirror.cross(light).length_squared()));
        let fuzz = self.fuzz.max(MIRROR);
        let share = half_chord * (middle * middle).mul_add(3.0, half_chord * half_chord) / (fuzz * fuzz * fuzz * TAU);
        let reached = middle.gt(0.0) & light.z.gt(0.0) & self.fuzz.ge(MIRROR);
        let pdf = reached.select(share, float(view.lanes(), 0.0));
        BsdfEval { value: self.color * pdf, pdf }
    }
}
