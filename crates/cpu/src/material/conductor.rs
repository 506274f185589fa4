//! Rough and polished metal.

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::{Detail, Slot};
pub use tsuya_compile::rules::COSINE_RULE;

use super::facets::{Facets, mirrored};
use super::{Albedos, Draws, Evaluated, Material, POLISHED, Scattered, Site, fresnel};
use crate::lanes::math::rest;
use crate::lanes::*;
use crate::warp;

/// The colour of the light that bounces more than once, for facets of this mean reflectance and mean loss.
#[inline(always)]
pub fn many_bounces<S: Simd>(reflectance: Vector<S>, mean_loss: Float<S>) -> Vector<S> {
    let Vector { x, y, z } = Vector::one(mean_loss.token()) - reflectance * mean_loss;
    reflectance * reflectance * rest(mean_loss) * Vector::new(x.recip(), y.recip(), z.recip())
}

pub struct Conductor<'a, S: Simd> {
    facets: Facets<S>,
    color: Vector<S>,
    /// Eta and k, and where they apply.
    index: Option<(Vector<S>, Vector<S>, Mask<S>)>,
    albedos: &'a Albedos,
    sheet: Uint<S>,
    /// What one bounce loses at this view, or 0 where that is not put back.
    loss: Float<S>,
    /// Times the loss toward a light, the value of what is put back.
    returned: Vector<S>,
}

impl<S: Simd> Conductor<'_, S> {
    #[inline(always)]
    fn reflectance(&self, cosine: Float<S>) -> Vector<S> {
        let by_color = fresnel::schlick_color(self.color, cosine);
        let Some((eta, k, complex)) = self.index else { return by_color };
        let exact = Vector::new(
            fresnel::metal(eta.x, k.x, cosine),
            fresnel::metal(eta.y, k.y, cosine),
            fresnel::metal(eta.z, k.z, cosine),
        );
        Vector::select(complex, exact * self.color, by_color)
    }

    #[inline(always)]
    fn mean_reflectance(&self, simd: S) -> Vector<S> {
        let (by_color, mut sum) = (fresnel::mean_schlick(self.color), Vector::zero(simd));
        let Some((.., complex)) = self.index else { return by_color };
        for (cosine, weight) in COSINE_RULE {
            sum = sum + self.reflectance(float(simd, cosine)) * weight;
        }
        Vector::select(complex, sum, by_color)
    }

    /// Where `sharp`, of the exact direction, and elsewhere of all others.
    #[inline(always)]
    fn lobes(&self, view: Vector<S>, light: Vector<S>, sharp: Mask<S>) -> Evaluated<S> {
        let (glint, above, mut sum) =
            (self.facets.reflection(view, light), light.z.simd_gt(0.0), Evaluated::zero(view.simd()));
        sum.add(
            self.reflectance(glint.cosine) * glint.value,
            rest(self.loss) * glint.density,
            above & !(sharp ^ self.facets.sharp),
        );
        let compensated = self.loss.simd_gt(0.0);
        if compensated.any_true() {
            let (spread, loss) = (light.z * FRAC_1_PI, self.albedos.toward(self.sheet, light, &self.facets));
            sum.add(self.returned * (loss * spread), self.loss * spread, above & compensated);
        }
        sum
    }
}

impl<'a, S: Simd> Material<'a, S> for Conductor<'a, S> {
    #[inline(always)]
    fn load(site @ Site { inputs, .. }: &Site<'a, '_, S>) -> Self {
        let (details, simd, albedos) = (inputs.details(), inputs.simd(), site.albedos);
        let (facets, complex, zero) =
            (Facets::load(site, &details), inputs.within(inputs.variant().simd_ne(0)), Vector::zero(simd));
        let index = if complex.mask.any_true() {
            Some((complex.get(Slot::Eta).clamp(0.0, 1e3), complex.get(Slot::Extinction).clamp(0.0, 1e3), complex.mask))
        } else {
            None
        };
        let mut conductor = Self {
            facets,
            color: inputs.color(Slot::Color),
            index,
            albedos,
            sheet: details.sheet,
            loss: zero.x,
            returned: zero,
        };
        let compensated = inputs.mask & has(details.switches, Detail::COMPENSATE) & !facets.sharp;
        if compensated.any_true() {
            let mean_loss = albedos.mean(details.sheet, facets.roughness).max(1e-12);
            conductor.loss = only(albedos.toward(details.sheet, site.view, &facets), compensated);
            conductor.returned =
                many_bounces(conductor.mean_reflectance(simd), mean_loss) * (conductor.loss / mean_loss);
        }
        conductor
    }

    #[inline(always)]
    fn guide(&self, simd: S) -> (Vector<S>, Mask<S>) {
        (self.reflectance(float(simd, 1.0)), self.facets.roughness.simd_lt(POLISHED))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let square = draws.direction();
        let mut direction = mirrored(view, self.facets.sample(view, square));
        if self.loss.simd_gt(0.0).any_true() {
            direction = Vector::select(draws.lobe().simd_lt(self.loss), warp::cosine(square), direction);
        }
        Scattered::new(
            direction,
            self.lobes(view, direction, self.facets.sharp),
            self.facets.sharp,
            direction.z.simd_gt(0.0),
        )
    }

    #[inline(always)]
    fn eval(&self, view: Vector<S>, light: Vector<S>) -> Evaluated<S> {
        self.lobes(view, light, Mask::splat(view.simd(), false))
    }
}
