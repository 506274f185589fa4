//! The light that a surface sends out by itself.

use tsuya_compile::material::{Detail, Handle, Kind, Slot};
use tsuya_compile::rules::COAT_REFLECTANCE;

use crate::inputs::Inputs;
use crate::lanes::math::rest;
use crate::lanes::*;
use crate::material::fresnel;

/// Toward the viewer, from materials that are no mix. Unlit ones count only where `sees_unlit`.
#[inline(never)]
#[simd]
pub fn emitted<S: Simd>(simd: S, inputs: &Inputs<S>, sees_unlit: Mask<S>) -> Vector<S> {
    let (switches, surface) = (inputs.details().switches, inputs.surface);
    let shown =
        (surface.contact.front | has(switches, Detail::BOTH_SIDES)) & (sees_unlit | !has(switches, Detail::UNLIT));
    let inputs = inputs.within(shown & inputs.flagged(Handle::EMITS));
    let mut radiance = inputs.get(Slot::Emission).clamp(0.0, f32::MAX);
    radiance = Vector::select(has(switches, Detail::TINTED_EMISSION), radiance * surface.tint, radiance);
    let coated = inputs.within(inputs.of_kind(Kind::Principled));
    if coated.mask.any_true() {
        let cosine = surface.view.dot(surface.smooth_normal).abs();
        let reflected = coated.share(Slot::Clearcoat) * fresnel::schlick(float(simd, COAT_REFLECTANCE), cosine);
        radiance = Vector::select(coated.mask, radiance * rest(reflected), radiance);
    }
    radiance.only(inputs.mask)
}
