//! The sheen of cloth: fibres that stand up from the surface (Estevez and Kulla 2017, "Production friendly microfacet
//! sheen BRDF"), as `KHR_materials_sheen` has it.

use std::f32::consts::TAU;

use tsuya_lanes::math::{exp, lerp, one_minus, pow};
use tsuya_lanes::*;

/// Below this, the rim of a sheen's fibres is thinner than the table of albedos can follow.
pub const LEAST_SHEEN_ROUGHNESS: f32 = 0.125;

#[derive(Clone, Copy)]
pub struct Sheen<L: Lanes> {
    per_alpha: Float<L>,
    /// The paper's fit of the shadowing.
    fit: [Float<L>; 5],
}

impl<L: Lanes> Sheen<L> {
    #[inline(always)]
    pub fn new(roughness: Float<L>) -> Self {
        let (roughness, lanes) = (roughness.max(LEAST_SHEEN_ROUGHNESS), roughness.lanes());
        let (alpha, mut fit) = (roughness * roughness, [roughness; 5]);
        let ends =
            [(21.5473, 25.3245), (3.82987, 3.32435), (0.19823, 0.16801), (-1.9776, -1.27393), (-4.32054, -4.85967)];
        for (term, (rough, smooth)) in fit.iter_mut().zip(ends) {
            *term = lerp(float(lanes, rough), float(lanes, smooth), one_minus(alpha) * one_minus(alpha));
        }
        Self { per_alpha: alpha.recip(), fit }
    }

    #[inline(always)]
    fn log_lambda(&self, x: Float<L>) -> Float<L> {
        let [a, b, c, d, e] = self.fit;
        a / b.mul_add(pow(x, c), 1.0) + d.mul_add(x, e)
    }

    #[inline(always)]
    fn lambda(&self, cosine: Float<L>) -> Float<L> {
        let (near, middle) =
            (self.log_lambda(cosine.min(one_minus(cosine))), self.log_lambda(float(cosine.lanes(), 0.5)));
        exp(cosine.lt(0.5).select(near, middle * 2.0 - near))
    }

    /// Of white fibres, with the light's cosine. At grazing views it can return more than all the light.
    #[inline(always)]
    pub fn value(&self, view: Vector<L>, light: Vector<L>) -> Float<L> {
        let halfway = (view + light).normalize();
        let fibres = (self.per_alpha + 2.0) * pow(one_minus(halfway.z * halfway.z), self.per_alpha * 0.5) / TAU;
        fibres / ((self.lambda(view.z) + self.lambda(light.z) + 1.0) * view.z.max(1e-4) * 4.0)
    }
}
