//! Collada's common effects, as the nearest principled materials.

use glam::{Affine2, DVec4, Vec2, Vec3, Vec4};
use roxmltree::Node;
use tsuya_scene::{Bsdf, Glow, Input, Material, Principled, Texture, Wrap};

use super::super::inputs::{Images, normal_map, roughness_of_phong, share, within};
use super::super::{LOST_TEXTURE, UNPAINTED};
use super::Collada;
use super::xml::{child, descendant, number_in};
use crate::legacy;
use crate::message::quoted;

struct Effect<'a, 'b> {
    file: &'b Collada<'a>,
    images: Images<'b, String>,
    node: Node<'a, 'a>,
    /// Such as `phong`.
    shader: Node<'a, 'a>,
}

impl<'a> Collada<'a> {
    pub(super) fn material(&self, source: Node<'a, 'a>, images: Images<String>) -> Material {
        let node = child(source, "instance_effect").and_then(|own| self.target(own));
        let is_shader = |own: &Node| ["phong", "blinn", "lambert", "constant"].contains(&own.tag_name().name());
        let shader = node.and_then(|own| descendant(own, &["profile_COMMON", "technique"])?.children().find(is_shader));
        let Some((node, shader)) = node.zip(shader) else {
            self.reading.warn("a plain material stands in for those that have no common profile");
            return (**UNPAINTED).clone();
        };
        Effect { file: self, images, node, shader }.material()
    }
}

impl<'a> Effect<'a, '_> {
    fn parameter(&self, sid: &str) -> Option<Node<'a, 'a>> {
        let is_it = |own: &Node| own.has_tag_name("newparam") && own.attribute("sid") == Some(sid.trim());
        self.node.children().chain(child(self.node, "profile_COMMON")?.children()).take(1000).find(is_it)
    }

    /// A sampler names a surface, which names an image. Exporters leave out either.
    fn texture(&self, slot: Node<'a, 'a>) -> Option<Texture> {
        let name = child(slot, "texture")?.attribute("texture")?;
        let sampler = self.parameter(name).and_then(|own| child(own, "sampler2D"));
        let surface = sampler.and_then(|own| child(own, "source")?.text());
        let by_surface = surface.and_then(|own| descendant(self.parameter(own)?, &["surface", "init_from"])?.text());
        let by_url = sampler.and_then(|own| child(own, "instance_image")?.attribute("url"));
        let image = self.file.xml.find(by_surface.or(by_url).or(surface).unwrap_or(name));
        let Some(file) = image.and_then(|own| child(own, "init_from")).filter(|&own| child(own, "hex").is_none())
        else {
            self.file.reading.warn(format!("{LOST_TEXTURE}: {} names no file", quoted(name)));
            return None;
        };
        // Maya's placement of a texture.
        let extra = |key: &str| {
            number_in(slot.descendants().take(100).find(|own| own.has_tag_name(key))?)
                .filter(|own| own.abs() < 1e6)
                .map(|own| own as f32)
        };
        let pair = |keys: [&str; 2], default: f32| Vec2::from(keys.map(|key| extra(key).unwrap_or(default)));
        let transform = Affine2::from_scale_angle_translation(
            pair(["repeatU", "repeatV"], 1.0),
            0.0,
            pair(["offsetU", "offsetV"], 0.0),
        );
        let wrap =
            ["wrap_s", "wrap_t"].map(|key| match sampler.and_then(|own| child(own, key)?.text()).map(str::trim) {
                Some("CLAMP" | "BORDER") => Wrap::Clamp,
                Some("MIRROR") => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        Some(Texture {
            wrap,
            transform,
            ..Texture::new((self.images)(legacy::unescape(child(file, "ref").unwrap_or(file).text()?.trim()))?)
        })
    }

    fn color(&self, key: &str) -> Option<Vec4> {
        let slot = child(self.shader, key)?;
        let own = child(slot, "color")
            .or_else(|| self.parameter(child(slot, "param")?.attribute("ref")?)?.last_element_child())?;
        let numbers = self.file.xml.numbers(own).ok()?;
        Some(DVec4::from(*[&numbers[..], &[1.0]].concat().first_chunk()?).as_vec4())
    }

    fn number(&self, key: &str) -> Option<f32> {
        number_in(descendant(self.shader, &[key, "float"])?).map(|own| own as f32)
    }

    fn input(&self, key: &str, default: f32) -> Input {
        let plain = || within(self.color(key).map_or(Vec3::splat(default), Vec4::truncate), 1.0).into();
        child(self.shader, key).and_then(|slot| self.texture(slot)).map_or_else(plain, Input::from)
    }

    /// Exporters disagree on which end is clear, and none means a material to be invisible.
    fn alpha(&self) -> Option<Input> {
        let (slot, amount) =
            (child(self.shader, "transparent").unwrap_or(self.shader), self.number("transparency").unwrap_or(1.0));
        let mode = slot.attribute("opaque").unwrap_or("A_ONE");
        if let Some(texture) = self.texture(slot) {
            let range = if mode.ends_with("ZERO") && !texture.image.has_alpha() {
                [Vec3::ONE, Vec3::ZERO]
            } else {
                texture.range
            };
            return Some(Texture { range, ..texture }.into());
        }
        let color = self.color("transparent").unwrap_or(Vec4::ONE);
        let value = amount
            * if mode.starts_with("RGB") { color.truncate().dot(Vec3::new(0.2127, 0.7152, 0.0721)) } else { color.w };
        Some(if mode.ends_with("ZERO") { 1.0 - value } else { value })
            .filter(|own| *own > 1e-3 && *own < 0.999)
            .map(|own| share(own.into()))
    }

    fn material(&self) -> Material {
        let (emission, alpha) = (self.input("emission", 0.0), self.alpha());
        if self.shader.has_tag_name("constant") {
            return Material { alpha, ..Material::new(Bsdf::None, emission) }.unlit();
        }
        // Blinn's power is often given from 0 to 1.
        let power = self.number("shininess").map(|own| if own <= 1.0 { 128.0 * own } else { own });
        let principled = Principled {
            roughness: power.map_or(0.5, roughness_of_phong).max(0.25).into(),
            specular: f32::from(!self.input("specular", 0.0).is_zero()).into(),
            ..Principled::default()
        };
        let bump = self.node.descendants().take(10_000).find(|own| own.has_tag_name("bump"));
        Material {
            emission,
            alpha,
            glow: Glow::BothSides,
            relief: bump.and_then(|slot| normal_map(self.file.reading, self.texture(slot)?)),
            ..Material::new(Bsdf::Principled(Box::new(principled)), self.input("diffuse", 0.7))
        }
    }
}
