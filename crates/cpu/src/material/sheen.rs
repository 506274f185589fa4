//! The sheen of cloth: fibres that stand up from the surface (Estevez and Kulla 2017, "Production friendly microfacet
//! sheen BRDF"), as `KHR_materials_sheen` has it.

use std::f32::consts::TAU;

use tsuya_compile::rules::LEAST_SHEEN_ROUGHNESS;

use crate::lanes::math::{exp, lerp, pow, rest};
use crate::lanes::*;

#[derive(Clone, Copy)]
pub struct Sheen<S: Simd> {
    per_alpha: Float<S>,
    /// The paper's fit of the shadowing.
    fit: [Float<S>; 5],
}

impl<S: Simd> Sheen<S> {
    #[inline(always)]
    pub fn new(roughness: Float<S>) -> Self {
        let (roughness, simd) = (roughness.max(LEAST_SHEEN_ROUGHNESS), roughness.token());
        let (alpha, mut fit) = (roughness * roughness, [roughness; 5]);
        let ends =
            [(21.5473, 25.3245), (3.82987, 3.32435), (0.19823, 0.16801), (-1.9776, -1.27393), (-4.32054, -4.85967)];
        for (term, (rough, smooth)) in fit.iter_mut().zip(ends) {
            *term = lerp(float(simd, rough), float(simd, smooth), rest(alpha) * rest(alpha));
        }
        Self { per_alpha: alpha.recip(), fit }
    }

    #[inline(always)]
    fn log_lambda(&self, x: Float<S>) -> Float<S> {
        let [a, b, c, d, e] = self.fit;
        a / b.mul_add(pow(x, c), 1.0) + d.mul_add(x, e)
    }

    #[inline(always)]
    fn lambda(&self, cosine: Float<S>) -> Float<S> {
        let (near, middle) = (self.log_lambda(cosine.min(rest(cosine))), self.log_lambda(float(cosine.token(), 0.5)));
        exp(cosine.simd_lt(0.5).select(near, middle * 2.0 - near))
    }

    /// Of white fibres, with the light's cosine. At grazing views it can return more than all the light.
    #[inline(always)]
    pub fn value(&self, view: Vector<S>, light: Vector<S>) -> Float<S> {
        let halfway = (view + light).normalize();
        let fibres = (self.per_alpha + 2.0) * pow(rest(halfway.z * halfway.z), self.per_alpha * 0.5) / TAU;
        fibres / ((self.lambda(view.z) + self.lambda(light.z) + 1.0) * view.z.max(1e-4) * 4.0)
    }
}
