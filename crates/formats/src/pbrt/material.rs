//! The materials of both versions.

use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Body, Bsdf, Fresnel, Input, Material, Microfacets, Principled, Relief, Scatter, Texture};

use super::bake::mean;
use super::context::Context;
use super::names::{Definition, Space, Surface};
use super::parameters::Parameters;
use super::spectrum;
use super::texture::image::{Curve, LINEAR};
use super::version::Version;
use crate::Error;

const KINDS: &str = "diffuse coateddiffuse conductor coatedconductor dielectric thindielectric diffusetransmission \
    subsurface mix interface matte plastic substrate metal mirror glass uber translucent disney";
/// Head-on, at an index of 1.5.
const PLASTIC_REFLECTANCE: f32 = 0.04;

/// GGX's alpha for a roughness, where that is to be remapped. The fit of version 3 is that of its book, section 8.4.2.
fn remapped(roughness: f32, version: Version) -> f32 {
    let log = roughness.max(1e-3).ln();
    match version {
        Version::V3 => 1.62142 + log * (0.819_955 + log * (0.1734 + log * (0.017_120_1 + log * 0.000_640_711))),
        Version::V4 => roughness.max(0.0).sqrt(),
    }
}

/// The share of diffuse light that a smooth skin sends back in, by the fit of Egan and Hilgeman 1973.
pub fn returned_share(ior: f32) -> f32 {
    let ior = ior.max(1.0);
    (-1.44 / (ior * ior) + 0.71 / ior + 0.668 + 0.0636 * ior).clamp(0.0, 0.99)
}

fn principled(color: Input, principled: Principled) -> Material {
    Material::new(Bsdf::Principled(Box::new(principled)), color)
}

impl<'a> Context<'a> {
    pub fn surface(&mut self, given: &Parameters<'a>) -> Result<Rc<Surface<'a>>, Error> {
        if ["", "none", "interface"].contains(&given.kind()) {
            return Ok(Rc::new(Surface { material: None, given: None }));
        }
        let mut material = self.material(given)?;
        let bump = self.given_input(given, "displacement|bumpmap", Space::Numbers)?;
        let normals = given.string("normalmap")?.and_then(|name| {
            let image = self.assets.image(self.reading, name.clone())?;
            let srgb = Some(self.curve(&name, &image, Some(LINEAR)) == Curve::Srgb);
            Some(Relief::Normal(Texture { srgb, ..Texture::new(image) }.into()))
        });
        if material.parts().is_empty() {
            material.relief = normals.or(bump.filter(|bump| bump.texture.is_some()).map(Relief::Bump));
        }
        given.check(material.validate())?;
        Ok(Rc::new(Surface { material: Some(Arc::new(material)), given: Some(given.clone()) }))
    }

    fn share(&mut self, given: &Parameters, names: &str, default: f32, space: Space) -> Result<Input, Error> {
        self.input(given, names, default, space).and_then(|input| self.clamped(input))
    }

    pub fn tint(&mut self, given: &Parameters, names: &str, default: f32) -> Result<Input, Error> {
        self.share(given, names, default, Space::Colors)
    }

    fn body(&mut self, given: &Parameters, names: &str) -> Result<Body, Error> {
        let body = Body { is_relative: true, ..Body::default() };
        Ok(match given.find(names).map(|index| self.dispersion(index)).transpose()?.flatten() {
            Some([ior, abbe]) => Body { ior: ior.into(), abbe: Some(abbe), ..body },
            None => Body { ior: self.input(given, names, 1.5, Space::Numbers)?, ..body },
        })
    }

    /// `prefix` picks a layer. Our roughness is the root of alpha.
    fn microfacets(
        &mut self,
        given: &Parameters,
        prefix: &str,
        default: f32,
        version: Version,
    ) -> Result<Microfacets, Error> {
        let both = self.input(given, &format!("{prefix}roughness"), default, Space::Numbers)?;
        let mut along = |axis| self.given_input(given, &format!("{prefix}{axis}roughness"), Space::Numbers);
        let [along_u, along_v] = [along("u")?, along("v")?].map(|own| own.unwrap_or(both.clone()));
        let remaps = given.flag("remaproughness", true)?;
        let alpha = |roughness: Vec3| if remaps { remapped(roughness.x, version) } else { roughness.x }.clamp(0.0, 1.0);
        let roughness = self.bake([&along_u, &along_v], |pair| match alpha(pair[0]).max(alpha(pair[1])) {
            ..1e-3 if version == Version::V4 => Vec3::ZERO,
            alpha => Vec3::splat(alpha.max(1e-3).sqrt()),
        })?;
        let [u, v] = [along_u, along_v].map(|input| alpha(mean(&input)).max(1e-4));
        let (anisotropy, rotation) = (1.0 - u.min(v) / u.max(v), if u < v { 90.0 } else { 0.0 });
        Ok(Microfacets { roughness, anisotropy: anisotropy.into(), rotation: rotation.into(), compensate: false })
    }

    /// In version 3, a roughness of 0 is smooth only in glass and under the skin.
    pub fn glass_facets(&mut self, given: &Parameters, version: Version) -> Result<Microfacets, Error> {
        let microfacets = self.microfacets(given, "", 0.0, version)?;
        let mut is_zero = |name| self.input(given, name, 0.0, Space::Numbers).map(|input| input.is_zero());
        let is_smooth = version == Version::V3 && is_zero("uroughness")? && is_zero("vroughness")?;
        Ok(if is_smooth { Microfacets::default() } else { microfacets })
    }

    /// A gloss with one roughness.
    fn gloss(&mut self, given: &Parameters, prefix: &str, default: f32, version: Version) -> Result<Input, Error> {
        let Microfacets { roughness, anisotropy, .. } = self.microfacets(given, prefix, default, version)?;
        Ok(roughness.scaled(Vec3::splat((1.0 - anisotropy.value.x).powf(0.25))))
    }

    fn material(&mut self, given: &Parameters) -> Result<Material, Error> {
        let kind = given.kind();
        if ["hair", "measured", "fourier", "disney"].contains(&kind) {
            self.reading.warn(format!("a principled material stands in for `{kind}`"));
        }
        Ok(match kind {
            "diffuse" | "matte" => {
                if !self.input(given, "sigma", 0.0, Space::Numbers)?.is_zero() {
                    self.reading.warn("Lambert's law stands in for a `matte` material's `sigma`");
                }
                Material::new(Bsdf::Diffuse(Scatter::Lambert), self.tint(given, "reflectance|Kd", 0.5)?)
            }
            "mirror" => Material::new(Bsdf::Metal { fuzz: 0.0.into() }, self.tint(given, "Kr", 0.9)?),
            "metal" => self.conductor(given, "", 0.01, Version::V3)?,
            "conductor" => self.conductor(given, "", 0.0, Version::V4)?,
            "dielectric" | "thindielectric" => {
                let body = Body { thin: kind == "thindielectric", ..self.body(given, "eta")? };
                let microfacets = self.microfacets(given, "", 0.0, Version::V4)?;
                Material::new(Bsdf::Glass { body, fresnel: Fresnel::Exact, microfacets }, 1.0)
            }
            "glass" => self.glass(given)?,
            "coateddiffuse" => self.coated_diffuse(given)?,
            "coatedconductor" => self.coated_conductor(given)?,
            "plastic" | "substrate" | "uber" => self.plastic(given)?,
            "diffusetransmission" | "translucent" => self.translucent(given)?,
            "mix" => self.mix(given)?,
            "disney" => self.disney(given)?,
            "subsurface" | "kdsubsurface" => self.subsurface(given)?,
            "hair" | "measured" | "fourier" => {
                let usual = if kind == "hair" { Vec3::new(0.2, 0.1, 0.04) } else { Vec3::splat(0.7) };
                let color = self.given_input(given, "reflectance|color|Kd", Space::Colors)?.unwrap_or(usual.into());
                given.ignore_rest();
                principled(self.clamped(color)?, Principled::default())
            }
            _ => {
                self.unknown_kind(given, &KINDS.split_whitespace().collect::<Vec<_>>())?;
                Material::new(Bsdf::Diffuse(Scatter::Lambert), self.tint(given, "Kd", 0.5)?)
            }
        })
    }

    fn conductor(
        &mut self,
        given: &Parameters,
        prefix: &str,
        roughness: f32,
        version: Version,
    ) -> Result<Material, Error> {
        let microfacets = self.microfacets(given, prefix, roughness, version)?;
        let index = match self.given_input(given, "reflectance", Space::Colors)? {
            Some(color) if color.texture.is_some() => {
                return Ok(Material::new(Bsdf::Conductor { index: None, microfacets }, self.clamped(color)?));
            }
            // With a real part of 1, this is the index that reflects as much head-on.
            Some(color) => {
                [Vec3::ONE, color.value.min(Vec3::splat(0.9999)).map(|r| 2.0 * (r / (1.0 - r)).sqrt())].map(Input::from)
            }
            None => {
                let [eta, k] = spectrum::index("metal-Cu").expect("copper is listed");
                let mut part = |name, copper: Vec3| {
                    let own = self.given_input(given, &format!("{prefix}{name}"), Space::Colors)?;
                    Ok::<_, Error>(own.unwrap_or(copper.into()))
                };
                [part("eta", eta)?, part("k", k)?]
            }
        };
        Ok(Material::new(Bsdf::Conductor { index: Some(index), microfacets }, 1.0))
    }

    fn glass(&mut self, given: &Parameters) -> Result<Material, Error> {
        let (reflected, passed) = (self.tint(given, "Kr", 1.0)?, self.tint(given, "Kt", 1.0)?);
        // Our colour is what is left after both crossings.
        let (color, body) = (self.bake([&passed], |[once]| once * once)?, self.body(given, "eta|index")?);
        let microfacets = self.glass_facets(given, Version::V3)?;
        if reflected.constant() == Some(Vec3::ONE) {
            return Ok(Material::new(Bsdf::Glass { body, fresnel: Fresnel::Exact, microfacets }, color));
        }
        let (roughness, transmission) = (microfacets.roughness, 1.0.into());
        Ok(principled(
            color,
            Principled { roughness, body, transmission, specular_color: reflected, ..Default::default() },
        ))
    }

    /// The coat dims the light on its way, and its underside sends some back for the base to tint again.
    fn coated_diffuse(&mut self, given: &Parameters) -> Result<Material, Error> {
        given.ignore(&["maxdepth", "nsamples"]);
        let (base, body) = (self.tint(given, "reflectance", 0.5)?, self.body(given, "eta")?);
        let (returned, thickness) =
            (returned_share(mean(&body.ior).x), mean(&self.input(given, "thickness", 0.01, Space::Numbers)?).x);
        let kept = |slant: f32| (-2.0 * slant * thickness.max(0.0)).exp();
        let color =
            self.bake([&base], |[base]| base * kept(1.15) * (1.0 - returned) / (1.0 - base * kept(2.3) * returned))?;
        let roughness = self.gloss(given, "", 0.0, Version::V4)?;
        Ok(principled(self.clamped(color)?, Principled { roughness, body, ..Principled::default() }))
    }

    fn coated_conductor(&mut self, given: &Parameters) -> Result<Material, Error> {
        given.ignore(&["maxdepth", "nsamples", "thickness"]);
        let Material { bsdf, color, .. } = self.conductor(given, "conductor.", 0.0, Version::V4)?;
        let head_on =
            |[eta, k]: [Vec3; 2]| (((eta - 1.0).powf(2.0) + k * k) / ((eta + 1.0).powf(2.0) + k * k)).saturate();
        let color = match bsdf {
            Bsdf::Conductor { index: Some(index), .. } => self.bake(index.each_ref(), head_on)?,
            _ => color,
        };
        let roughness = self.gloss(given, "conductor.", 0.0, Version::V4)?;
        let clearcoat_roughness = self.gloss(given, "interface.", 0.0, Version::V4)?;
        let (metallic, clearcoat) = (1.0.into(), 1.0.into());
        Ok(principled(color, Principled { metallic, roughness, clearcoat, clearcoat_roughness, ..Default::default() }))
    }

    fn plastic(&mut self, given: &Parameters) -> Result<Material, Error> {
        let usual = if given.kind() == "substrate" { 0.5 } else { 0.25 };
        let (mut color, glossy) = (self.tint(given, "Kd", usual)?, self.tint(given, "Ks", usual)?);
        let mut own = Principled { roughness: self.gloss(given, "", 0.1, Version::V3)?, ..Principled::default() };
        if given.kind() == "substrate" {
            own.specular_color = glossy.scaled(Vec3::splat(PLASTIC_REFLECTANCE.recip()));
            return Ok(principled(color, own));
        }
        let brightest = glossy.ends().into_iter().fold(1e-6, |most, end| end.max_element().max(most));
        (own.specular, own.specular_color) = (brightest.into(), glossy.scaled(Vec3::splat(brightest.recip())));
        if given.kind() == "plastic" {
            return Ok(principled(color, own));
        }
        let (passed, opacity) = (self.tint(given, "Kt", 0.0)?, self.share(given, "opacity", 1.0, Space::Numbers)?);
        (own.body, own.clearcoat) = (self.body(given, "eta|index")?, self.share(given, "Kr", 0.0, Space::Numbers)?);
        if !passed.is_zero() {
            (color, own.transmission) = self.both_ways(&color, &passed)?;
        }
        Ok(Material { alpha: (opacity.constant() != Some(Vec3::ONE)).then_some(opacity), ..principled(color, own) })
    }

    /// The colour of all that is scattered, and the share of it that goes through.
    fn both_ways(&self, reflected: &Input, passed: &Input) -> Result<(Input, Input), Error> {
        let color = self.blend([reflected, passed], |[reflected, passed]| reflected + passed)?;
        let share = mean(passed).element_sum() / mean(&color).element_sum().max(1e-6);
        Ok((self.clamped(color)?, share.clamp(0.0, 1.0).into()))
    }

    fn translucent(&mut self, given: &Parameters) -> Result<Material, Error> {
        if given.kind() == "translucent" {
            self.reading.warn("`translucent` is drawn without its gloss");
        }
        given.ignore(&["Ks", "roughness", "remaproughness"]);
        let (side, whole) = if given.kind() == "translucent" { (0.5, 0.25) } else { (0.25, 1.0) };
        let scale = self.input(given, "Kd|scale", whole, Space::Colors)?;
        let sides = [self.tint(given, "reflectance|reflect", side)?, self.tint(given, "transmittance|transmit", side)?];
        let [reflected, passed] = sides.map(|side| self.blend([&side, &scale], |[side, scale]| side * scale));
        let (reflected, passed) = (reflected?, passed?);
        // With this share, neither side's colour exceeds 1 unless the two together do.
        let [above, below] = [&reflected, &passed].map(|side| mean(side).max_element().max(1e-6));
        let share = below / (above + below);
        let own = Principled {
            diffuse_transmission: share.into(),
            diffuse_transmission_color: self.clamped(passed.scaled(Vec3::splat(1.0 / share)))?,
            body: Body { thin: true, ..Body::default() },
            specular: 0.0.into(),
            ..Principled::default()
        };
        Ok(principled(self.clamped(reflected.scaled(Vec3::splat((above + below) / above)))?, own))
    }

    fn disney(&mut self, given: &Parameters) -> Result<Material, Error> {
        let body = Body { thin: given.flag("thin", false)?, ..self.body(given, "eta")? };
        let mut share = |name, default| self.share(given, name, default, Space::Numbers);
        let own = Principled {
            metallic: share("metallic", 0.0)?,
            roughness: share("roughness", 0.5)?,
            transmission: share("spectrans", 0.0)?,
            clearcoat: share("clearcoat", 0.0)?,
            sheen_color: share("sheen", 0.0)?,
            body,
            ..Principled::default()
        };
        Ok(principled(self.tint(given, "color", 0.5)?, own))
    }

    /// `amount` is the second one's share in version 4, and the first one's in version 3.
    fn mix(&mut self, given: &Parameters) -> Result<Material, Error> {
        let (names, mut parts) = (["materials", "namedmaterial2", "namedmaterial1"], Vec::new());
        for parameter in names.into_iter().filter_map(|name| given.find(name)) {
            for name in parameter.strings()? {
                let found = self.look_up(&[Space::Materials], &name, |problem, mend| parameter.error(problem, mend))?;
                let surface = if let Some(Definition::Material(surface)) = found { surface } else { Rc::default() };
                let clear = || Arc::new(Material { alpha: Some(0.0.into()), ..Material::default() });
                parts.push(surface.material.clone().unwrap_or_else(clear));
            }
        }
        let parts = parts.try_into().map_err(|_| given.statement.error("a mix needs two materials", "name two"))?;
        Ok(Material::new(Bsdf::Mix { parts, amount: self.share(given, "amount", 0.5, Space::Numbers)? }, 0.0))
    }
}
