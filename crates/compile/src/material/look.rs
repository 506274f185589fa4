//! Every material's nearest look under Phong shading.
//!
//! A ray caster follows no reflection or refraction, so metal and glass are suggested by their highlights.

use glam::Vec3;
use tsuya_scene::{Bsdf, Color, Input};

use crate::texture::{Textures, Usage};

const GLASS: Color = Color::new(0.6, 0.68, 0.72);

/// cosⁿ spreads as far as a fuzz does when n is 5 / fuzz².
fn shininess(fuzz: f32) -> Input {
    (5.0 / fuzz.clamp(0.2, 1.0).powi(2)).into()
}

/// Kd, Ks and n.
pub(super) fn look(bsdf: &Bsdf, color: &Input, textures: &mut Textures) -> [Input; 3] {
    let mut mean = |input: &Input| textures.mean(input, Usage::Number).x;
    // Microfacets spread a reflection by about three times their alpha.
    let fuzz_of = |roughness: f32| 3.0 * roughness * roughness;
    let metallic =
        |color: &Input, fuzz| [color.scaled(Vec3::splat(0.6)), color.scaled(Vec3::splat(0.8)), shininess(fuzz)];
    match bsdf {
        Bsdf::None | Bsdf::Mix { .. } => [0.0.into(), 0.0.into(), 1.0.into()],
        Bsdf::Diffuse(_) => [color.clone(), 0.0.into(), 1.0.into()],
        Bsdf::Subsurface(own) => {
            let roughness = mean(&own.roughness);
            [color.clone(), (0.4 * (1.0 - roughness)).into(), shininess(fuzz_of(roughness))]
        }
        Bsdf::Boundary(body) => {
            let albedo = body.medium.as_ref().map(|own| own.scattering / (own.scattering + own.absorption + 1e-30));
            [albedo.unwrap_or(Vec3::ONE).into(), 0.0.into(), 1.0.into()]
        }
        Bsdf::Phong { specular, shininess } => [color.clone(), specular.clone(), shininess.clone()],
        Bsdf::Metal { fuzz } => metallic(color, mean(fuzz)),
        Bsdf::Conductor { index, microfacets } => {
            let fuzz = fuzz_of(mean(&microfacets.roughness));
            let head_on = index.as_ref().map_or(Vec3::ONE, |index| {
                let [eta, k] = index.each_ref().map(|input| textures.mean(input, Usage::Data));
                ((eta - 1.0).powf(2.0) + k * k) / ((eta + 1.0).powf(2.0) + k * k)
            });
            metallic(&color.scaled(head_on), fuzz)
        }
        Bsdf::Glass { microfacets, .. } => {
            let roughness = mean(&microfacets.roughness);
            let shininess = if roughness > 0.0 { shininess(fuzz_of(roughness)) } else { 200.0.into() };
            [color.scaled(GLASS), 1.0.into(), shininess]
        }
        Bsdf::Principled(principled) => {
            let (metal, roughness) = (mean(&principled.metallic), mean(&principled.roughness));
            if metal > 0.5 {
                return metallic(color, fuzz_of(roughness));
            }
            let gloss = (0.5 * mean(&principled.specular) * (1.0 - roughness)).max(0.6 * mean(&principled.clearcoat));
            let body = Vec3::ONE.lerp(GLASS, mean(&principled.transmission));
            [color.scaled(body), gloss.into(), shininess(fuzz_of(roughness))]
        }
    }
}
