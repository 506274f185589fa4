//! glTF's materials, which `principled` has one for one.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use tsuya_scene::{Body, Bsdf, Channel, Glow, Image, Input, Material, Principled, Relief, Scene, Texture, Wrap};

use super::json::{self, TextureUse};
use super::{Gltf, Outcome, get};
use crate::model::Encoded;

/// One material on its way in.
struct Converter<'a, 'b> {
    gltf: &'a Gltf<'b>,
    images: &'a HashMap<usize, Arc<Image>>,
    sets: Vec<u32>,
}

impl Gltf<'_> {
    fn image_of(&self, used: &TextureUse) -> Option<usize> {
        let texture = self.root.textures.get(used.index)?;
        // A fallback is as good as a compressed image, or better.
        texture.extensions.webp.source.or(texture.source).or(texture.extensions.basis.source)
    }

    fn encoded(&self, index: usize) -> Encoded<'_> {
        let name = format!("image {index}");
        match get(&self.root.images, index, "image") {
            Ok(json::Image { buffer_view: Some(view), .. }) => (name, self.view(*view).map(Into::into)),
            Ok(json::Image { uri: Some(uri), .. }) => {
                (if uri.starts_with("data:") { name } else { uri.clone() }, self.fetch(uri).map(Into::into))
            }
            Ok(_) => (name.clone(), Err(format!("{name} has no data"))),
            Err(problem) => (name, Err(problem)),
        }
    }

    pub fn materials(&self, wanted: &BTreeSet<usize>) -> Outcome<HashMap<usize, Arc<Material>>> {
        if wanted.len() > Scene::MAX_MATERIALS {
            let problem = format!("it has more than the limit of {} materials", Scene::MAX_MATERIALS);
            return Err(self.reading.fail(crate::Clause(crate::Reason::TooLarge, problem)));
        }
        let sources =
            wanted.iter().map(|&index| get(&self.root.materials, index, "material")).collect::<Outcome<Vec<_>>>()?;
        let used: BTreeSet<usize> =
            sources.iter().flat_map(|source| source.textures()).filter_map(|used| self.image_of(used)).collect();
        let decoded = self.reading.images(used.iter().map(|&index| self.encoded(index)).collect());
        let images = used.into_iter().zip(decoded).filter_map(|(index, image)| Some((index, image?))).collect();
        let convert = |source: &json::Material| {
            Arc::new(Converter { gltf: self, images: &images, sets: source.sets() }.material(source))
        };
        Ok(wanted.iter().copied().zip(sources.into_iter().map(convert)).collect())
    }
}

fn share(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

fn within(value: f32, range: RangeInclusive<f32>) -> f32 {
    value.clamp(*range.start(), *range.end())
}

fn reflectance(color: [f32; 3]) -> Vec3 {
    Vec3::from(color).saturate()
}

impl Converter<'_, '_> {
    fn texture(&self, used: &Option<TextureUse>, channel: Option<Channel>) -> Option<Texture> {
        let (used, warn) = (used.as_ref()?, |remark| self.gltf.reading.warn(remark));
        let Some(image) = self.gltf.image_of(used) else {
            warn(format!("a plain value stands in for texture {}, which has no image that can be read", used.index));
            return None;
        };
        let Some(uv_set) = self.sets.iter().take(2).position(|&set| set == used.set()) else {
            warn("textures on a material's third set of coordinates are left out".to_owned());
            return None;
        };
        let (sampler, plain) = (self.gltf.root.textures[used.index].sampler, json::Sampler::default());
        let sampler = sampler.and_then(|sampler| self.gltf.root.samplers.get(sampler)).unwrap_or(&plain);
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
            33_071 => Wrap::Clamp,
            33_648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        // glTF's transform is for a v that runs down, where its anticlockwise is a negative angle.
        let (json::Transform { offset, rotation, scale, .. }, flip) =
            (&used.extensions.transform, Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y));
        let transform =
            flip * Affine2::from_scale_angle_translation((*scale).into(), -rotation, (*offset).into()) * flip;
        Some(Texture {
            channel,
            wrap,
            nearest: sampler.mag_filter == 9728,
            transform,
            uv_set: uv_set as u32,
            ..Texture::new(self.images.get(&image)?.clone())
        })
    }

    /// `stand_in` takes the place of a texture that is missing.
    fn input(&self, factor: Vec3, used: &Option<TextureUse>, channel: Option<Channel>, stand_in: f32) -> Input {
        match self.texture(used, channel).filter(|_| factor != Vec3::ZERO) {
            Some(texture) => Input::from(texture).scaled(factor),
            None => (factor * if used.is_some() { stand_in } else { 1.0 }).into(),
        }
    }

    fn number(&self, factor: f32, used: &Option<TextureUse>, channel: Channel, stand_in: f32) -> Input {
        self.input(Vec3::splat(share(factor)), used, Some(channel), stand_in)
    }

    fn normal_map(&self, used: &Option<TextureUse>) -> Option<Input> {
        Some(Input::from(self.texture(used, None)?).scaled(Vec3::splat(used.as_ref()?.scale)))
    }

    fn material(&self, source: &json::Material) -> Material {
        let (([red, green, blue, opacity], base), extensions) = (source.base(), &source.extensions);
        if source.occlusion_texture.is_some() {
            self.gltf.reading.note("its baked occlusion is left out, as shadows are traced");
        }
        let (principled, glow) =
            (self.principled(source), if source.double_sided { Glow::BothSides } else { Glow::Front });
        let radiance = (Vec3::from(source.emissive_factor) * extensions.strength.emissive_strength)
            .clamp(Vec3::ZERO, Vec3::splat(1e12));
        let alpha_texture = self.texture(base, Some(Channel::Alpha)).filter(|texture| texture.image.has_alpha());
        let alpha = alpha_texture.map_or(Input::from(1.0), Input::from).scaled(Vec3::splat(share(opacity)));
        let material = Material {
            keeps_color: true,
            emission: self.input(radiance, &source.emissive_texture, None, 0.0),
            glow,
            relief: self.normal_map(&source.normal_texture).map(Relief::Normal),
            alpha: ["MASK", "BLEND"].contains(&source.alpha_mode.as_str()).then_some(alpha),
            alpha_cutoff: (source.alpha_mode == "MASK").then_some(source.alpha_cutoff.clamp(0.0, 2.0)),
            // Light within a volume must find its way out.
            hides_back: !source.double_sided && (principled.body.thin || !principled.transmits()),
            ..Material::new(
                Bsdf::Principled(Box::new(principled)),
                self.input(reflectance([red, green, blue]), base, None, 0.6),
            )
        };
        if extensions.unlit.is_some() { material.unlit() } else { material }
    }

    /// Without its texture, a film is as thick as it may be.
    fn film_thickness(&self, film: &json::Iridescence) -> Input {
        let range = [film.iridescence_thickness_minimum, film.iridescence_thickness_maximum]
            .map(|end| Vec3::splat(within(end, Principled::FILM_THICKNESSES)));
        let texture = self.texture(&film.iridescence_thickness_texture, Some(Channel::Green));
        texture.map_or(range[1].into(), |texture| Texture { range, ..texture }.into())
    }

    fn principled(&self, source: &json::Material) -> Principled {
        let json::MaterialExtensions { glossy, transmission, volume, ior, specular, clearcoat, sheen, .. } =
            &source.extensions;
        let json::MaterialExtensions { anisotropy, iridescence, diffuse, dispersion, .. } = &source.extensions;
        let (finish, bright) =
            (&source.pbr_metallic_roughness, |color: [f32; 3]| Vec3::from(color).clamp(Vec3::ZERO, Vec3::splat(1e6)));
        let distance = volume.attenuation_distance.filter(|distance| (1e-12..=1e12).contains(distance));
        let mut principled = Principled {
            metallic: self.number(finish.metallic_factor, &finish.metallic_roughness_texture, Channel::Blue, 0.0),
            roughness: self.number(finish.roughness_factor, &finish.metallic_roughness_texture, Channel::Green, 0.5),
            body: Body {
                // An index of 0 stands for an endless one.
                ior: if ior.ior == 0.0 { *Body::IORS.end() } else { ior.ior.clamp(1.0, *Body::IORS.end()) }.into(),
                thin: volume.thickness_factor <= 0.0,
                attenuation_color: distance.map_or(Vec3::ONE, |_| reflectance(volume.attenuation_color)),
                attenuation_distance: distance.unwrap_or(1.0),
                abbe: (dispersion.dispersion > 0.0).then(|| within(20.0 / dispersion.dispersion, Body::ABBE_NUMBERS)),
                ..Body::default()
            },
            transmission: self.number(
                transmission.transmission_factor,
                &transmission.transmission_texture,
                Channel::Red,
                0.5,
            ),
            specular: self.number(specular.specular_factor, &specular.specular_texture, Channel::Alpha, 1.0),
            specular_color: self.input(
                bright(specular.specular_color_factor),
                &specular.specular_color_texture,
                None,
                1.0,
            ),
            clearcoat: self.number(clearcoat.clearcoat_factor, &clearcoat.clearcoat_texture, Channel::Red, 0.5),
            clearcoat_roughness: self.number(
                clearcoat.clearcoat_roughness_factor,
                &clearcoat.clearcoat_roughness_texture,
                Channel::Green,
                0.5,
            ),
            clearcoat_normal: self.normal_map(&clearcoat.clearcoat_normal_texture),
            sheen_color: self.input(reflectance(sheen.sheen_color_factor), &sheen.sheen_color_texture, None, 0.5),
            sheen_roughness: self.number(
                sheen.sheen_roughness_factor,
                &sheen.sheen_roughness_texture,
                Channel::Alpha,
                0.5,
            ),
            anisotropy: self.number(anisotropy.anisotropy_strength, &anisotropy.anisotropy_texture, Channel::Blue, 0.0),
            // glTF's bitangent points up the image, as v does here, so angles and green keep their signs.
            rotation: (within(anisotropy.anisotropy_rotation, -1e6..=1e6).to_degrees() % 360.0).into(),
            anisotropy_direction: self.texture(&anisotropy.anisotropy_texture, None).map(Input::from),
            iridescence: self.number(
                iridescence.iridescence_factor,
                &iridescence.iridescence_texture,
                Channel::Red,
                0.5,
            ),
            iridescence_ior: within(iridescence.iridescence_ior, Principled::FILM_IORS).into(),
            iridescence_thickness: self.film_thickness(iridescence),
            diffuse_transmission: self.number(
                diffuse.diffuse_transmission_factor,
                &diffuse.diffuse_transmission_texture,
                Channel::Alpha,
                0.5,
            ),
            diffuse_transmission_color: self.input(
                reflectance(diffuse.diffuse_transmission_color_factor),
                &diffuse.diffuse_transmission_color_texture,
                None,
                0.6,
            ),
        };
        if let Some(glossy) = glossy {
            // Its specular colour is the reflectance head-on, which is otherwise 0.04.
            let (texture, smoothest) =
                (&glossy.specular_glossiness_texture, Vec3::splat(1.0 - share(glossy.glossiness_factor)));
            let rough = self
                .texture(texture, Some(Channel::Alpha))
                .map(|texture| Texture { range: [Vec3::ONE, smoothest], ..texture });
            principled.roughness =
                rough.map_or(smoothest.max(Vec3::splat(if texture.is_some() { 0.5 } else { 0.0 })).into(), Input::from);
            principled.specular_color = self.input(reflectance(glossy.specular_factor) / 0.04, texture, None, 0.04);
            (principled.metallic, principled.body.ior) = (0.0.into(), 1.5.into());
        }
        principled
    }
}
