//! The skin of a translucent body. Light that its gloss doesn't reflect goes in diffusely, and after a random walk comes
//! out diffusely, where lights can be sampled.

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::{AlbedoTable, Slot};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

use super::microfacet::{Microfacet, mirrored};
use super::{Bsdf, BsdfEval, BsdfSample, Draws, ShadingPoint, below, fresnel, glass};
use crate::warp;

pub struct Subsurface<L: Lanes> {
    microfacet: Microfacet<L>,
    color: Vector<L>,
    head_on: Float<L>,
    /// The light that the gloss returns. From within there is none.
    gloss: Float<L>,
}

/// A walk's single-scattering albedo as one word, for a thick slab that returns `color` of diffuse light. It holds
/// √(1 - albedo), by van de Hulst's fit as Kulla and Conty invert it (2017, "Revisiting physically based shading").
#[inline(always)]
pub fn pack_albedo<L: Lanes>(color: Vector<L>) -> Uint<L> {
    let mut word = uint(color.lanes(), 0);
    for own in color.axes() {
        let root = own.mul_add(4.208_63, 4.097_12) - own.mul_add(17.7126, 41.6808).mul_add(own, 9.592_17).sqrt();
        word = (word << 10) | to_uint(root.max(0.0).min(1.0).mul_add(1023.0, 0.5));
    }
    word
}

#[inline(always)]
pub fn unpack_albedo<L: Lanes>(word: Uint<L>) -> Vector<L> {
    let root = Vector::new(to_float(word >> 20), to_float((word >> 10) & 1023), to_float(word & 1023)) * (1.0 / 1023.0);
    (Vector::one(word.lanes()) - root * root).clamp(0.0, 1.0)
}

impl<L: Lanes> Subsurface<L> {
    /// Where `delta`, of the delta lobe, and elsewhere of all others.
    #[inline(always)]
    fn lobes(&self, view: Vector<L>, light: Vector<L>, delta: Mask<L>) -> BsdfEval<L> {
        let (pdf, mut sum) = (-light.z * FRAC_1_PI * one_minus(self.gloss), BsdfEval::zero(view.lanes()));
        sum.add(Vector::all(pdf), pdf, light.z.lt(0.0) & !delta);
        let reflects = light.z.gt(0.0) & self.gloss.gt(0.0) & !(delta ^ self.microfacet.delta);
        if reflects.any() {
            let term = self.microfacet.reflection(view, light);
            sum.add(
                Vector::all(fresnel::schlick(self.head_on, term.cosine) * term.value),
                self.gloss * term.pdf,
                reflects,
            );
        }
        sum
    }
}

impl<L: Lanes> Bsdf<'_, L> for Subsurface<L> {
    #[inline(always)]
    fn load(point @ ShadingPoint { inputs, albedos, view, .. }: &ShadingPoint<L>) -> Self {
        let (microfacet, head_on) =
            (Microfacet::new(inputs.share(Slot::Roughness)), fresnel::head_on(glass::ior(point)));
        let loss = albedos.at(uint(inputs.lanes(), AlbedoTable::LOSS), view.z, microfacet.roughness);
        let grazing = albedos.at(uint(inputs.lanes(), AlbedoTable::GRAZING), view.z, microfacet.roughness);
        let gloss = (one_minus(loss) - grazing).max(0.0).mul_add(head_on, grazing).min(0.999);
        Self {
            microfacet,
            color: inputs.color(Slot::Color),
            head_on,
            gloss: only(gloss, inputs.surface.contact.front & head_on.gt(1e-6)),
        }
    }

    #[inline(always)]
    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L> {
        let (square, reflects) = (draws.direction(), draws.lobe().lt(self.gloss));
        let direction =
            reflects.select(mirrored(view, self.microfacet.sample(view, square)), below(warp::cosine(square)));
        let delta = reflects & self.microfacet.delta;
        BsdfSample::new(direction, self.lobes(view, direction, delta), delta, !reflects | direction.z.gt(0.0))
    }

    #[inline(always)]
    fn eval(&self, view: Vector<L>, light: Vector<L>) -> BsdfEval<L> {
        self.lobes(view, light, Mask::splat(view.lanes(), false))
    }

    #[inline(always)]
    fn guide(&self, lanes: L) -> (Vector<L>, Mask<L>) {
        (self.color, Mask::splat(lanes, false))
    }

    #[inline(always)]
    fn transmits(&self, lanes: L) -> Mask<L> {
        Mask::splat(lanes, true)
    }
}
