//! FBX's materials. ufbx gives those of all programs in the terms of one physical model.

use std::sync::Arc;

use glam::{Affine2, DAffine2, DVec3, Vec3};
use rustc_hash::FxHashMap;
use tsuya_scene::{Body, Bsdf, Glow, Input, Material, Principled, Texture, Wrap};
use ufbx::{MaterialMap, ShaderType};

use super::super::inputs::{Images, normal_map, share, with_images, within};
use super::super::{Encoded, Reading};

struct Converter<'a> {
    reading: &'a Reading<'a>,
    scene: &'a ufbx::Scene,
    /// By their places among the files of textures.
    images: Images<'a, usize>,
}

/// Those that some node has.
pub fn all(reading: &Reading, scene: &ufbx::Scene) -> FxHashMap<u32, Arc<Material>> {
    let encoded = |&index: &usize| -> Encoded {
        let file = &scene.texture_files[index];
        let names = [&file.relative_filename, &file.filename, &file.absolute_filename];
        let name = names.into_iter().find(|name| !name.is_empty()).map_or("", |name| name);
        if file.content.is_empty() {
            reading.encoded(reading.folder(), name)
        } else {
            (name.to_owned(), Ok(file.content[..].into()))
        }
    };
    let used = FxHashMap::from_iter(
        scene.nodes.iter().flat_map(|node| &node.materials).map(|own| (own.element.typed_id, own)),
    );
    with_images(reading, encoded, |images| {
        used.iter().map(|(&id, own)| (id, Arc::new(Converter { reading, scene, images }.material(own)))).collect()
    })
}

fn number(map: &MaterialMap, default: f64) -> f64 {
    Some(map.value_vec4.x).filter(|own| map.has_value && own.is_finite()).unwrap_or(default)
}

fn color(map: &MaterialMap, default: f32) -> Vec3 {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    if map.has_value { DVec3::new(x, y, z).as_vec3() } else { Vec3::splat(default) }
}

impl Converter<'_> {
    fn texture(&self, map: &MaterialMap) -> Option<Texture> {
        let whole = map.texture.as_ref().filter(|_| map.texture_enabled)?;
        if whole.file_textures.len() != 1 {
            self.reading.warn("of its layered and procedural textures, only the first image is drawn");
        }
        let own = whole.file_textures.iter().find(|own| own.has_file)?;
        let is_second = |mesh: &ufbx::Mesh| mesh.uv_sets.iter().position(|set| *set.name == *own.uv_set) == Some(1);
        let ufbx::Matrix { m00, m10, m01, m11, m03, m13, .. } = own.texture_to_uv;
        let mut transform = DAffine2::from_cols_array(&[m00, m10, m01, m11, m03, m13]).as_affine2();
        if self.scene.metadata.exporter == ufbx::Exporter::BlenderBinary {
            // Blender writes the inverse of the scale and of the angle, and that in radians.
            let ufbx::Transform { scale, rotation, .. } = own.uv_transform;
            let angle = -2.0 * rotation.z.atan2(rotation.w).to_degrees() as f32;
            transform = Affine2::from_scale_angle_translation(
                glam::DVec2::new(scale.x, scale.y).recip().as_vec2(),
                angle,
                transform.translation,
            );
        }
        Some(Texture {
            wrap: [own.wrap_u, own.wrap_v]
                .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
            transform: Some(transform)
                .filter(|own| own.to_cols_array().iter().all(|own| own.abs() < 1e9))
                .unwrap_or(Affine2::IDENTITY),
            uv_set: (&self.scene.meshes).into_iter().any(is_second).into(),
            ..Texture::new((self.images)(own.file_index as usize)?)
        })
    }

    /// A texture takes the place of the value.
    fn share(&self, map: &MaterialMap, default: f64) -> Input {
        self.texture(map).map_or_else(|| share(number(map, default)), Input::from)
    }

    fn color(&self, map: &MaterialMap, (default, most): (f32, f32), factor: f64) -> Input {
        let scaled = |own: Vec3| within(own * factor as f32, most);
        self.texture(map)
            .map_or_else(|| scaled(color(map, default)).into(), |own| Input::from(own).scaled(scaled(Vec3::ONE)))
    }

    /// Lambert's and Phong's materials tell it in three ways, and exporters get them wrong: none is meant to be invisible.
    fn opacity(&self, source: &ufbx::Material) -> Input {
        let (factor, tint) = (&source.fbx.transparency_factor, &source.fbx.transparency_color);
        let by_tint = 1.0 - number(factor, 1.0) * f64::from(color(tint, 0.0).element_sum()) / 3.0;
        let value = ufbx::find_prop(&source.element.props, "Opacity").map_or(by_tint, |own| own.value_vec4.x);
        let texture = self.texture(tint).or_else(|| self.texture(factor));
        texture.map_or_else(|| share(if value > 0.0 { value } else { 1.0 }), Input::from)
    }

    fn material(&self, source: &ufbx::Material) -> Material {
        let (pbr, kind) = (&source.pbr, source.shader_type);
        let is_physical = !matches!(
            kind,
            ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong | ShaderType::BlenderPhong
        );
        let (base, gloss) =
            (self.color(&pbr.base_color, (0.8, 1.0), number(&pbr.base_factor, 1.0)), self.texture(&pbr.glossiness));
        let rough = || {
            if is_physical || kind == ShaderType::BlenderPhong {
                self.share(&pbr.roughness, 0.5)
            } else {
                share(number(&pbr.roughness, 0.5).max(0.25))
            }
        };
        let is_matte = kind == ShaderType::FbxLambert
            || (kind == ShaderType::FbxPhong && color(&pbr.specular_color, 1.0) == Vec3::ZERO);
        let mut principled = Principled {
            roughness: gloss.map_or_else(rough, |own| Texture { range: [Vec3::ONE, Vec3::ZERO], ..own }.into()),
            metallic: self.share(&pbr.metalness, 0.0),
            specular: f32::from(!is_matte).into(),
            ..Principled::default()
        };
        if is_physical {
            let ior = (number(&pbr.specular_ior, 1.5) as f32).clamp(1.0, *Body::IORS.end());
            principled.body = Body { ior: ior.into(), thin: source.features.thin_walled.enabled, ..Body::default() };
            (principled.transmission, principled.clearcoat) =
                (self.share(&pbr.transmission_factor, 0.0), self.share(&pbr.coat_factor, 0.0));
            principled.clearcoat_roughness = self.share(&pbr.coat_roughness, 0.0);
            principled.sheen_color = self.color(&pbr.sheen_color, (1.0, 1.0), number(&pbr.sheen_factor, 0.0));
        }
        let alpha = if is_physical { self.share(&pbr.opacity, 1.0) } else { self.opacity(source) };
        let is_opaque = alpha.constant() == Some(Vec3::ONE)
            || alpha
                .texture
                .iter()
                .zip(&base.texture)
                .any(|(own, other)| Arc::ptr_eq(&own.image, &other.image) && !own.image.has_alpha());
        let bumps = self.texture(&pbr.normal_map).or_else(|| self.texture(&source.fbx.bump));
        // The colour beside a texture that is lost would make all of it glow.
        let is_lost = pbr.emission_color.texture.is_some() && self.texture(&pbr.emission_color).is_none();
        Material {
            keeps_color: true,
            emission: self.color(
                &pbr.emission_color,
                (0.0, 1e6),
                if is_lost { 0.0 } else { number(&pbr.emission_factor, 1.0) },
            ),
            glow: Glow::BothSides,
            relief: bumps.and_then(|texture| normal_map(self.reading, texture)),
            alpha: (!is_opaque).then_some(alpha),
            ..Material::new(Bsdf::Principled(Box::new(principled)), base)
        }
    }
}
