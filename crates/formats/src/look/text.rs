//! Writes a model on its stage as a scene file.

use std::fmt::{Display, Write};

use glam::{DVec3, Mat3, Vec3};
use toml_writer::ToTomlValue;
use tsuya_figure::{Figure, Takes};
use tsuya_look::{BACKDROP, Stage};
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{Background, Bsdf, DepthCue, Material, Pattern, Settings, Sky, Texture};

use crate::model::Options;

/// Their paths as the text is to spell them.
pub struct Files {
    pub model: String,
    pub root: Option<String>,
    pub trajectory: Option<String>,
    pub environment: Option<String>,
}

#[derive(Default)]
struct Toml(String);

impl Toml {
    fn line(&mut self, line: impl Display) {
        writeln!(self.0, "{line}").expect("a string takes any text");
    }

    fn key(&mut self, key: &str, value: impl Display) {
        self.line(format_args!("{key} = {value}"));
    }

    fn optional(&mut self, key: &str, value: Option<impl Display>) {
        value.into_iter().for_each(|value| self.key(key, value));
    }

    fn unless_default<T: PartialEq + Display>(&mut self, key: &str, value: T, default: T) {
        self.optional(key, (value != default).then_some(value));
    }
}

fn quoted(text: impl Display) -> String {
    toml_writer::TomlStringBuilder::new(&text.to_string()).as_basic().to_toml_value()
}

/// Adding zero turns -0 into 0. The debug form never writes an integer too long for TOML.
fn number(value: f32) -> String {
    format!("{:?}", value + 0.0)
}

/// In a scene with an anchor, what says where things are is read in double precision.
fn precise(value: f64, anchor: DVec3) -> String {
    if anchor == DVec3::ZERO { number(value as f32) } else { format!("{:?}", value + 0.0) }
}

fn point(offset: Vec3, anchor: DVec3) -> String {
    format!("[{}]", (anchor + offset.as_dvec3()).to_array().map(|own| precise(own, anchor)).join(", "))
}

fn three(vector: Vec3) -> String {
    format!("[{}]", vector.to_array().map(number).join(", "))
}

pub fn write(stage: &Stage, files: &Files, options: &Options, has_lights: bool) -> String {
    let mut toml = Toml::default();
    toml.line("# A model in tsuya's default look. Edit it freely: docs/scene-file.md has every key.\n\nversion = 1");
    settings(&mut toml, &stage.settings);
    toml.line(format_args!("\n{}", crate::camera_text(&stage.camera).trim_end()));
    let (anchor, image) = (stage.camera.anchor, files.environment.as_ref().filter(|_| stage.uses_environment));
    background(&mut toml, &stage.background, image, anchor);
    if let Some(clip) = stage.clip {
        toml.line(format_args!("\n[clip]\npoint = {}\nnormal = {}", point(clip.point, anchor), three(clip.normal)));
    }
    toml.line("\n[[objects]]\ntype = \"model\"");
    toml.key("file", quoted(&files.model));
    toml.optional("root", files.root.as_ref().map(quoted));
    toml.optional("time", options.time.map(number));
    toml.optional("shutter", options.shutter.map(number));
    toml.optional("animation", options.animation.as_ref().map(quoted));
    toml.optional("variant", options.variant.as_ref().map(quoted));
    toml.optional("frame", options.frame);
    toml.optional("smooth", options.smooth);
    toml.optional("style", options.style.map(quoted));
    toml.optional("trajectory", files.trajectory.as_ref().map(quoted));
    for key in &Figure::KEYS {
        let values =
            Vec::from_iter(options.figure.entries().filter(|(own, _)| own.name == key.name).map(|(_, value)| value));
        toml.optional(
            key.name,
            values.first().map(|first| match key.takes {
                Takes::Text => quoted(first),
                Takes::Many => format!("[{}]", Vec::from_iter(values.iter().map(quoted)).join(", ")),
                Takes::Switch => (*first).to_owned(),
            }),
        );
    }
    toml.optional("water", options.water.then_some(true));
    toml.optional("atom_types", options.atom_types.as_ref().map(quoted));
    toml.optional("normalize", options.normalize.then_some(true));
    toml.optional("radius", options.radius.map(number));
    toml.optional("colors", stage.uncolored.then_some(false));
    if stage.upright != Mat3::IDENTITY {
        let entries = |row| stage.upright.row(row).to_array().map(|entry| precise(entry.into(), anchor));
        let rows = [0, 1, 2].map(|row| format!("[{}, 0]", entries(row).join(", ")));
        toml.line(format_args!("# This stands it upright.\nmatrix = [{}]", rows.join(", ")));
    }
    if has_lights {
        toml.line("# Multiplies the file's own lights.");
        toml.key("lights", number(stage.light_strength));
    }
    toml.optional("material", stage.material.as_deref().map(material));
    toml.0
}

/// Those that a look may set.
fn settings(toml: &mut Toml, own: &Settings) {
    let default = Settings::default();
    toml.line(format_args!("\n[image]\nwidth = {}\nheight = {}", own.width, own.height));
    toml.unless_default("filter", quoted(own.filter), quoted(default.filter));
    toml.unless_default("tone_mapping", quoted(own.tone_mapping), quoted(default.tone_mapping));
    toml.optional("dpi", own.dpi.map(number));
    toml.line("\n[render]");
    toml.unless_default("method", quoted(own.method), quoted(default.method));
    toml.unless_default("denoise", quoted(own.denoiser), quoted(default.denoiser));
    toml.optional("samples", own.samples);
    toml.optional("easy_samples", own.easy_samples);
    toml.unless_default("max_depth", own.max_depth, default.max_depth);
    toml.unless_default("guiding", own.guiding, default.guiding);
    toml.unless_default("shadows", own.shadows, default.shadows);
    toml.unless_default("outlines", own.outlines, default.outlines);
    toml.unless_default("wireframe", own.wireframe, default.wireframe);
    toml.optional("occlusion", own.occlusion.map(number));
}

fn background(
    toml: &mut Toml,
    Background { sky, transparent, backdrop, floor, depth_cue }: &Background,
    image: Option<&String>,
    anchor: DVec3,
) {
    toml.line("\n[background]");
    match (image, sky) {
        (Some(image), _) => toml.key("image", quoted(image)),
        (None, &Sky::Studio { style, rotation, .. }) => {
            toml.line(format_args!("studio = {}\nrotation = {}", quoted(style), number(rotation)))
        }
        (None, _) => toml.key("color", 0),
    }
    toml.unless_default("transparent", *transparent, false);
    let color = |color| if color == from_hexadecimal(BACKDROP) { format!("\"#{BACKDROP:06x}\"") } else { three(color) };
    toml.optional("backdrop", backdrop.map(color));
    let cue = |own: DepthCue| format!("{{ center = {}, length = {} }}", point(own.center, anchor), number(own.length));
    toml.optional("depth_cue", depth_cue.map(cue));
    if let Some(floor) = floor {
        let fade = if floor.fade > 0.0 { format!(", fade = {}", number(floor.fade)) } else { String::new() };
        toml.line(format_args!(
            "floor = {{ height = {}, reach = {}{fade} }}",
            precise(anchor.y + f64::from(floor.height), anchor),
            number(floor.reach)
        ));
    }
}

/// Of the kinds and keys that a finish may have.
fn material(material: &Material) -> String {
    let (kind, inputs) = match &material.bsdf {
        Bsdf::Principled(own) => ("principled", vec![("roughness", &own.roughness), ("clearcoat", &own.clearcoat)]),
        Bsdf::Conductor { microfacets, .. } => ("conductor", vec![("roughness", &microfacets.roughness)]),
        Bsdf::Glass { .. } => ("glass", Vec::new()),
        Bsdf::Subsurface(own) => ("subsurface", vec![("roughness", &own.roughness)]),
        _ => ("diffuse", Vec::new()),
    };
    let set = inputs.into_iter().filter(|(_, input)| !input.is_zero());
    let mut keys: String = set.map(|(key, input)| format!(", {key} = {}", input.value.x)).collect();
    if let Bsdf::Subsurface(own) = &material.bsdf {
        keys += &format!(", mean_free_path = {}", three(own.mean_free_path));
    }
    let color = match material.color.texture.as_deref() {
        Some(Texture { pattern: Some(Pattern { levels, .. }), range: [veins, stone], space, .. }) => {
            let (veins, stone, scale) = (three(*veins), three(*stone), number(space.x_axis.x));
            format!("{{ marble = [{veins}, {stone}], levels = {levels:?}, scale = {scale}, world = true }}")
        }
        _ => three(material.color.value),
    };
    format!("{{ type = \"{kind}\"{keys}, color = {color} }}")
}
