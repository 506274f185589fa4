//! The light that a surface sends out by itself.

use tsuya_compile::material::{Detail, Handle, Kind, Slot};

use crate::bsdf::{COAT_REFLECTANCE, fresnel};
use crate::inputs::Inputs;
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

/// Toward the viewer, from materials that are no mix. Unlit ones count only where `sees_unlit`.
#[inline(never)]
#[simd]
pub fn emitted<L: Lanes>(lanes: L, inputs: &Inputs<L>, sees_unlit: Mask<L>) -> Vector<L> {
    let (details, surface) = (inputs.details(), inputs.surface);
    let shown = (surface.contact.front | details.has(Detail::BOTH_SIDES)) & (sees_unlit | !details.has(Detail::UNLIT));
    let inputs = inputs.within(shown & inputs.flagged(Handle::EMITS));
    let mut radiance = inputs.get(Slot::Emission).clamp(0.0, f32::MAX);
    radiance = details.has(Detail::TINTED_EMISSION).select(radiance * surface.tint, radiance);
    let coated = inputs.within(inputs.of_kind(Kind::Principled));
    if coated.mask.any() {
        let cosine = surface.view.dot(surface.smooth_normal).abs();
        let reflected = coated.share(Slot::Clearcoat) * fresnel::schlick(float(lanes, COAT_REFLECTANCE), cosine);
        radiance = coated.mask.select(radiance * one_minus(reflected), radiance);
    }
    radiance.only(inputs.mask)
}
