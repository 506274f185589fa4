//! Rough and polished metal.

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::{Detail, Slot};

use super::microfacet::{Microfacet, mirrored};
use super::{AlbedoTables, Bsdf, BsdfEval, BsdfSample, Draws, POLISHED, SPECULAR, ShadingPoint, fresnel};
use crate::warp;
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

/// Gauss–Jacobi points and weights for a mean over directions, weighed by their cosines.
pub const COSINE_RULE: [(f32, f32); 4] =
    [(0.139_76, 0.062_362), (0.416_41, 0.259_695), (0.723_16, 0.406_929), (0.942_9, 0.271_014)];

/// The colour of the light that bounces more than once, for microfacets of this mean reflectance and mean loss.
#[inline(always)]
pub fn many_bounces<L: Lanes>(reflectance: Vector<L>, mean_loss: Float<L>) -> Vector<L> {
    let Vector { x, y, z } = Vector::one(mean_loss.lanes()) - reflectance * mean_loss;
    reflectance * reflectance * one_minus(mean_loss) * Vector::new(x.recip(), y.recip(), z.recip())
}

pub struct Conductor<'a, L: Lanes> {
    microfacet: Microfacet<L>,
    color: Vector<L>,
    /// Eta and k, and where they apply. No `Option`: the compiler would do sums ahead on the stray bytes of a `None`,
    /// and those are often subnormal, which is slow.
    index: (Vector<L>, Vector<L>, Mask<L>),
    albedos: &'a AlbedoTables,
    albedo_table: Uint<L>,
    /// What one bounce loses at this view, or 0 where that is not put back.
    loss: Float<L>,
    /// Times the loss toward a light, the value of what is put back.
    returned: Vector<L>,
}

impl<L: Lanes> Conductor<'_, L> {
    #[inline(always)]
    fn reflectance(&self, cosine: Float<L>) -> Vector<L> {
        let by_color = fresnel::schlick_color(self.color, cosine);
        let (eta, k, complex) = self.index;
        if !complex.any() {
            return by_color;
        }
        let exact = Vector::new(
            fresnel::metal(eta.x, k.x, cosine),
            fresnel::metal(eta.y, k.y, cosine),
            fresnel::metal(eta.z, k.z, cosine),
        );
        complex.select(exact * self.color, by_color)
    }

    #[inline(always)]
    fn mean_reflectance(&self, lanes: L) -> Vector<L> {
        let (by_color, mut sum) = (fresnel::mean_schlick(self.color), Vector::zero(lanes));
        let (.., complex) = self.index;
        if !complex.any() {
            return by_color;
        }
        for (cosine, weight) in COSINE_RULE {
            sum = sum + self.reflectance(float(lanes, cosine)) * weight;
        }
        complex.select(sum, by_color)
    }

    /// Where `delta`, of the delta lobe, and elsewhere of all others.
    #[inline(always)]
    fn lobes(&self, view: Vector<L>, light: Vector<L>, delta: Mask<L>) -> BsdfEval<L> {
        let (term, above, mut sum) =
            (self.microfacet.reflection(view, light), light.z.gt(0.0), BsdfEval::zero(view.lanes()));
        sum.add(
            self.reflectance(term.cosine) * term.value,
            one_minus(self.loss) * term.pdf,
            above & !(delta ^ self.microfacet.delta),
        );
        let compensated = self.loss.gt(0.0);
        if compensated.any() {
            let (spread, loss) = (light.z * FRAC_1_PI, self.albedos.toward(self.albedo_table, light, &self.microfacet));
            sum.add(self.returned * (loss * spread), self.loss * spread, above & compensated);
        }
        sum
    }
}

impl<'a, L: Lanes> Bsdf<'a, L> for Conductor<'a, L> {
    const TRANSMITS: bool = false;

    #[inline(always)]
    fn load(point @ ShadingPoint { inputs, .. }: &ShadingPoint<'a, '_, L>) -> Self {
        let (details, lanes, albedos) = (inputs.details(), inputs.lanes(), point.albedos);
        let (microfacet, complex, zero) =
            (Microfacet::load(point, &details), inputs.within(details.has(Detail::COMPLEX_IOR)), Vector::zero(lanes));
        let index = if complex.mask.any() {
            (complex.get(Slot::Eta).clamp(0.0, 1e3), complex.get(Slot::Extinction).clamp(0.0, 1e3), complex.mask)
        } else {
            (zero, zero, complex.mask)
        };
        let mut conductor = Self {
            microfacet,
            color: inputs.color(Slot::Color),
            index,
            albedos,
            albedo_table: details.albedo_table,
            loss: zero.x,
            returned: zero,
        };
        let compensated = inputs.mask & details.has(Detail::COMPENSATE) & !microfacet.delta;
        if compensated.any() {
            let mean_loss = albedos.mean(details.albedo_table, microfacet.roughness).max(1e-12);
            conductor.loss = only(albedos.toward(details.albedo_table, point.view, &microfacet), compensated);
            conductor.returned =
                many_bounces(conductor.mean_reflectance(lanes), mean_loss) * (conductor.loss / mean_loss);
        }
        conductor
    }

    #[inline(always)]
    fn is_specular(&self, _: L) -> Mask<L> {
        self.microfacet.roughness.lt(SPECULAR)
    }

    #[inline(always)]
    fn clarity(&self, lanes: L) -> [Float<L>; 2] {
        [super::polish(self.microfacet.roughness), float(lanes, 0.0)]
    }

    #[inline(always)]
    fn guide(&self, lanes: L) -> (Vector<L>, Mask<L>) {
        (self.reflectance(float(lanes, 1.0)), self.microfacet.roughness.lt(POLISHED))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L> {
        let square = draws.direction();
        let mut direction = mirrored(view, self.microfacet.sample(view, square));
        if self.loss.gt(0.0).any() {
            direction = draws.lobe().lt(self.loss).select(warp::cosine(square), direction);
        }
        BsdfSample::new(
            direction,
            self.lobes(view, direction, self.microfacet.delta),
            self.microfacet.delta,
            direction.z.gt(0.0),
        )
    }

    #[inline(always)]
    fn eval(&self, view: Vector<L>, light: Vector<L>) -> BsdfEval<L> {
        self.lobes(view, light, Mask::splat(view.lanes(), false))
    }
}
