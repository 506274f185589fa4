//! UsdPreviewSurface, and the textures that are connected to it.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec4, Vec3, Vec4};
use rustc_hash::FxHashMap;
use tsuya_scene::{Body, Bsdf, Channel, Glow, Input, Material, Named, Principled, Relief, Texture, Wrap};

use super::super::inputs::{Images, with_images, within};
use super::super::{Reading, UNPAINTED};
use super::layer::Value;
use super::stage::{Prim, Stage};
use crate::message::quoted;

/// A material, and the primvars that it wants of a mesh.
#[derive(Clone)]
pub struct Look {
    pub material: Arc<Material>,
    pub uvs: Vec<String>,
    pub colors: Option<String>,
}

type File = (Arc<Path>, String);

/// Where the connections of an input end.
enum Source<'a> {
    Value(Value, &'a Arc<Path>),
    /// With the name of its output.
    Shader(&'a Prim, String),
}

struct Network<'a> {
    reading: &'a Reading<'a>,
    stage: &'a Stage,
    time: f64,
    images: Images<'a, File>,
    uvs: RefCell<Vec<String>>,
}

impl Default for Look {
    fn default() -> Self {
        Self { material: UNPAINTED.clone(), uvs: Vec::new(), colors: Some("displayColor".to_owned()) }
    }
}

/// The material of a prim: that of its nearest ancestor with one, unless one further up insists.
pub fn bound<'a>(stage: &'a Stage, prim: &'a Prim) -> Option<&'a Prim> {
    ["material:binding:preview", "material:binding", "material:binding:full"].into_iter().find_map(|name| {
        let insists =
            stage.lineage(prim).filter(|own| own.about(name, "bindMaterialAs").text() == "strongerThanDescendants");
        stage.inherited(insists.last().unwrap_or(prim), name)
    })
}

/// Tells the copies of a material that instances have.
fn identity(stage: &Stage, prim: &Prim, depth: usize, specs: &mut Vec<usize>) {
    specs.extend(prim.opinions.iter().map(|own| Arc::as_ptr(&own.spec).addr()));
    stage.children(prim).filter(|_| depth < 8).for_each(|own| identity(stage, own, depth + 1, specs));
}

/// Those that are bound to anything, by their paths. One that has no preview surface is left out.
pub fn all(reading: &Reading, stage: &Stage, time: f64) -> FxHashMap<String, Look> {
    let (mut kinds, mut paths) = (FxHashMap::default(), FxHashMap::default());
    let has_binding = |prim: &&Prim| prim.names().any(|name| name.starts_with("material:binding"));
    for material in stage.prims.iter().filter(has_binding).filter_map(|prim| bound(stage, prim)) {
        paths.entry(&material.path).or_insert_with(|| {
            let mut specs = Vec::new();
            identity(stage, material, 0, &mut specs);
            &kinds.entry(specs).or_insert(material).path
        });
    }
    let looks: FxHashMap<_, _> = with_images(
        reading,
        |(folder, name): &File| reading.encoded(folder, name),
        |images| {
            let look = |prim| Network { reading, stage, time, images, uvs: RefCell::default() }.look(prim);
            kinds.values().map(|&prim| (&prim.path, look(prim))).collect()
        },
    );
    paths.into_iter().filter_map(|(path, first)| Some((path.clone(), looks[first].clone()?))).collect()
}

impl<'a> Network<'a> {
    /// A connection may lead through the inputs and outputs of graphs and materials.
    fn source(&self, mut prim: &'a Prim, name: &str) -> Option<Source<'a>> {
        let (mut name, mut last) = (name.to_owned(), None);
        for _ in 0..32 {
            last =
                prim.resolve(&name, self.time).map(|(value, opinion)| Source::Value(value, &opinion.folder)).or(last);
            let Some(target) = prim.targets(&name).into_iter().next() else { break };
            let Some((next, property)) =
                target.split_once('.').and_then(|(path, own)| Some((self.stage.find(path)?, own)))
            else {
                break;
            };
            if let Some(output) = property.strip_prefix("outputs:").filter(|_| next.kind() == "Shader") {
                return Some(Source::Shader(next, output.to_owned()));
            }
            (prim, name) = (next, property.to_owned());
        }
        last
    }

    fn value(&self, shader: &'a Prim, input: &str) -> Value {
        if let Some(Source::Value(value, _)) = self.source(shader, &format!("inputs:{input}")) {
            value
        } else {
            Value::None
        }
    }

    /// The one that is connected to an `input`, if its id has this word. MaterialX has the same ones, with longer ids.
    fn shader(&self, from: &'a Prim, input: &str, id: &str) -> Option<(&'a Prim, String)> {
        let Source::Shader(shader, output) = self.source(from, input)? else { return None };
        shader.value("info:id", self.time).text().contains(id).then_some((shader, output))
    }

    /// With what its texels of 0 and of 1 stand for.
    fn texture(&self, surface: &'a Prim, input: &str) -> Option<(Texture, [Vec4; 2])> {
        let (shader, output) = self.shader(surface, &format!("inputs:{input}"), "UsdUVTexture")?;
        let Source::Value(file, folder) = self.source(shader, "inputs:file")? else { return None };
        if file.text().contains("<UDIM>") {
            self.reading.warn("of its UDIM textures, the first tile stands in for all");
        }
        let mut texture = Texture::new((self.images)((folder.clone(), file.text().replace("<UDIM>", "1001")))?);
        let usable = |value: Value| {
            Some(value).filter(|own| own.numbers().iter().all(|own| own.abs() < 1e9)).unwrap_or_default()
        };
        let mut reader = self.shader(shader, "inputs:st", "UsdPrimvarReader");
        if let Some((own, _)) = self.shader(shader, "inputs:st", "UsdTransform2d") {
            let pair = |name, default| {
                usable(self.value(own, name)).rows().first().map_or(default, |&own| DVec2::from(own)).as_vec2()
            };
            let degrees = usable(self.value(own, "rotation")).number().unwrap_or(0.0) as f32;
            texture = texture.placed(pair("scale", DVec2::ONE), degrees, pair("translation", DVec2::ZERO));
            reader = self.shader(own, "inputs:in", "UsdPrimvarReader");
        }
        let (name, uvs) =
            (reader.map(|own| self.value(own.0, "varname")).unwrap_or_default(), &mut *self.uvs.borrow_mut());
        let place = uvs
            .iter()
            .position(|own| own == name.text())
            .unwrap_or_else(|| (uvs.push(name.text().to_owned()), uvs.len() - 1).1);
        texture.uv_set = place.min(1) as u32;
        texture.wrap = ["wrapS", "wrapT"].map(|name| match self.value(shader, name).text() {
            "clamp" | "black" => Wrap::Clamp,
            "mirror" => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        (texture.channel, texture.srgb) = (
            Channel::from_name(&output),
            ["raw", "sRGB"]
                .iter()
                .position(|own| *own == self.value(shader, "sourceColorSpace").text())
                .map(|own| own == 1),
        );
        let [bias, scale] = [("bias", DVec4::ZERO), ("scale", DVec4::ONE)].map(|(name, default)| {
            usable(self.value(shader, name)).rows().first().map_or(default, |&own| own.into()).as_vec4()
        });
        Some((texture, [bias, bias + scale]))
    }

    /// From 0 to `most`. Unless it `is_color`, it is one number.
    fn input(&self, surface: &'a Prim, name: &str, (default, most): (f32, f32), is_color: bool) -> Input {
        let Some((texture, ends)) = self.texture(surface, name) else {
            let (value, is_lost) = (
                self.value(surface, name),
                matches!(self.source(surface, &format!("inputs:{name}")), Some(Source::Shader(..))),
            );
            let grey = Vec3::splat(
                value.number().map_or(if is_lost && name == "diffuseColor" { 0.6 } else { default }, |own| own as f32),
            );
            return within(
                value.rows().first().filter(|_| is_color).map_or(grey, |&own| glam::DVec3::from(own).as_vec3()),
                most,
            )
            .into();
        };
        let channel = texture.channel.map(|own| own as usize).or((!is_color).then_some(0));
        let range = ends.map(|end| within(channel.map_or(end.truncate(), |own| Vec3::splat(end[own])), most));
        Texture { range, ..texture }.into()
    }

    fn look(&self, prim: &'a Prim) -> Option<Look> {
        let found = ["outputs:surface", "outputs:mtlx:surface"]
            .into_iter()
            .find_map(|name| self.shader(prim, name, "UsdPreviewSurface"));
        let Some((surface, _)) = found else {
            self.reading
                .warn(format!("the material {} is left out, as it has no UsdPreviewSurface", quoted(prim.name())));
            return None;
        };
        let (share, number) = (
            |name, default| self.input(surface, name, (default, 1.0), false),
            |name| self.value(surface, name).number(),
        );
        let colors = self
            .shader(surface, "inputs:diffuseColor", "UsdPrimvarReader")
            .map(|own| self.value(own.0, "varname").text().to_owned());
        let base = self.input(surface, "diffuseColor", (0.18, 1.0), true);
        let mut principled = Principled {
            metallic: share("metallic", 0.0),
            roughness: share("roughness", 0.5),
            clearcoat: share("clearcoat", 0.0),
            clearcoat_roughness: share("clearcoatRoughness", 0.01),
            body: Body {
                ior: (number("ior").unwrap_or(1.5) as f32).clamp(1.0, *Body::IORS.end()).into(),
                ..Body::default()
            },
            ..Principled::default()
        };
        if number("useSpecularWorkflow") == Some(1.0) {
            // That colour is the reflectance head-on, which is otherwise 0.04.
            principled.specular_color =
                self.input(surface, "specularColor", (0.0, 1.0), true).scaled(Vec3::splat(25.0));
            (principled.metallic, principled.body.ior) = (0.0.into(), 1.5.into());
        }
        let (alpha, cutoff) = (share("opacity", 1.0), number("opacityThreshold").filter(|own| *own > 0.0));
        let is_opaque = alpha.constant() == Some(Vec3::ONE)
            || alpha.texture.as_ref().is_some_and(|own| {
                own.channel == Some(Channel::Alpha) && !own.image.has_alpha() && own.range[1] == Vec3::ONE
            });
        let relief = self.texture(surface, "normal").map(|(texture, [low, high])| {
            // A map whose green runs down has a scale below zero.
            Relief::Normal(
                Input::from(Texture { srgb: None, channel: None, ..texture })
                    .scaled((high - low).truncate().signum().with_z(1.0)),
            )
        });
        // Opacity takes away only the diffuse light, as in a pane of glass. An image's alpha is meant to cut out a shape.
        let is_cut_out =
            cutoff.is_some() || alpha.texture.as_ref().is_some_and(|own| own.channel == Some(Channel::Alpha));
        let is_pane = !is_opaque && !is_cut_out && self.value(surface, "opacityMode").text() != "presence";
        let pane = Principled {
            transmission: 1.0.into(),
            metallic: 0.0.into(),
            body: Body { thin: true, ..principled.body.clone() },
            ..principled.clone()
        };
        let mut material = Material {
            emission: self.input(surface, "emissiveColor", (0.0, 1e6), true),
            glow: Glow::BothSides,
            relief,
            alpha_cutoff: cutoff.filter(|_| !is_opaque).map(|own| own.min(1.0) as f32),
            alpha: (!is_opaque && !is_pane).then(|| alpha.clone()),
            ..Material::new(Bsdf::Principled(Box::new(principled)), base)
        };
        if is_pane {
            let clear = Material {
                bsdf: Bsdf::Principled(Box::new(pane)),
                color: 1.0.into(),
                keeps_color: true,
                ..material.clone()
            };
            material = Material::new(Bsdf::Mix { parts: [clear, material].map(Arc::new), amount: alpha }, 0.0);
        }
        Some(Look { material: Arc::new(material), uvs: self.uvs.take(), colors })
    }
}
