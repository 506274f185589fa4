//! `subsurface` and `kdsubsurface`. pbrt diffuses the light under a skin, where we follow it.

use glam::Vec3;
use tsuya_scene::{Body, Bsdf, Fresnel, Input, Material, Subsurface};

use super::bake::mean;
use super::context::Context;
use super::material::returned_share;
use super::medium::presets;
use super::names::Space;
use super::parameters::Parameters;
use super::version::Version;
use crate::Error;
use crate::message::quoted;

/// What a deep layer gives back, from the share of the light that each scattering keeps. It is van de Hulst's formula,
/// with Saunderson's correction for the share that the skin has `returned`.
fn reflectance(albedo: f32, returned: f32) -> f32 {
    let root = (1.0 - albedo).max(0.0).sqrt();
    let bare = (1.0 - root) * (1.0 - 0.139 * root) / (1.0 + 1.17 * root);
    bare * (1.0 - returned) / (1.0 - bare * returned)
}

/// The inverse of [`reflectance`].
fn albedo(target: f32, returned: f32) -> f32 {
    let halve = |[low, high]: [f32; 2], _| match low.midpoint(high) {
        middle if reflectance(middle, returned) < target => [middle, high],
        middle => [low, middle],
    };
    (0..20).fold([0.0, 1.0], halve)[0]
}

impl Context<'_> {
    pub fn subsurface(&mut self, given: &Parameters) -> Result<Material, Error> {
        let ior = given.number("eta", 1.33)?;
        let body = Body { ior: ior.into(), is_relative: true, ..Body::default() };
        let (microfacets, (color, path)) = (self.glass_facets(given, self.version)?, self.interior(given, ior)?);
        if !self.integrator.has_subsurface {
            let name = quoted(self.integrator.name);
            self.reading.warn(format!("subsurface materials are clear glass, as they are to pbrt's integrator {name}"));
            return Ok(Material::new(Bsdf::Glass { body, fresnel: Fresnel::Exact, microfacets }, 1.0));
        }
        let mean_free_path = path.clamp(Vec3::splat(1e-9), Vec3::splat(1e9));
        Ok(Material::new(
            Bsdf::Subsurface(Subsurface { mean_free_path, roughness: microfacets.roughness, body }),
            color,
        ))
    }

    /// The colour, and the mean free path of the medium that looks the same and scatters evenly.
    fn interior(&mut self, given: &Parameters, ior: f32) -> Result<(Input, Vec3), Error> {
        let (scale, returned, preset) = (given.number("scale", 1.0)?, returned_share(ior), self.preset(given, "name")?);
        // The measured media are reduced already.
        let forward = if preset.is_some() { 0.0 } else { given.number("g", 0.0)?.clamp(-0.999, 0.999) };
        let has_coefficients = || preset.is_some() || given.find("sigma_a|sigma_s").is_some();
        if given.kind() == "kdsubsurface" || (!has_coefficients() && given.find("reflectance").is_some()) {
            let (color, path) =
                (self.tint(given, "reflectance|Kd", 0.5)?, self.input(given, "mfp", 1.0, Space::Colors)?);
            let reduced = mean(&color).map(|color| albedo(color, returned));
            return Ok((color, self.evened(&path) * scale * (1.0 - forward + forward * reduced) / (1.0 - forward)));
        }
        let mut coefficients = preset.unwrap_or_else(presets::milk).map(Input::from);
        if self.version == Version::V3 || preset.is_none() {
            for (coefficient, name) in coefficients.iter_mut().zip(["sigma_a", "sigma_s"]) {
                *coefficient = self.given_input(given, name, Space::Colors)?.unwrap_or(coefficient.clone());
            }
        }
        let (absorption, scattering) = (&coefficients[0], &coefficients[1].scaled(Vec3::splat(1.0 - forward)));
        let color = self.bake([absorption, scattering], |[absorption, scattering]| {
            (scattering / (absorption + scattering).max(Vec3::splat(1e-30)))
                .saturate()
                .map(|own| reflectance(own, returned))
        })?;
        Ok((color, ((self.evened(absorption) + self.evened(scattering)) * scale).recip()))
    }

    fn evened(&self, input: &Input) -> Vec3 {
        if input.texture.is_some() {
            self.reading.warn("a subsurface material's mean free path is the same all over it");
        }
        mean(input)
    }
}
