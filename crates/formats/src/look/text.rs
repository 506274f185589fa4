//! Writes a look as a scene file.

use std::fmt::{Display, Write};
use std::path::Path;

use glam::{Mat3, Vec3};
use toml_writer::ToTomlValue;
use tsuya_scene::{Method, Settings, check};

use super::framing::Framing;
use super::{Finish, Lighting, Look, Quality};
use crate::model::{Model, UNPAINTED};
use crate::{Error, printable};

const SIDE: u32 = 1024;
const BACKDROP: &str = "\"#f1f2f4\"";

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
}

fn quoted(text: impl Display) -> String {
    toml_writer::TomlStringBuilder::new(&text.to_string()).as_basic().to_toml_value()
}

/// Adding zero turns -0 into 0. The debug form never writes an integer too long for TOML.
fn number(value: f32) -> String {
    format!("{:?}", value + 0.0)
}

fn three(vector: Vec3) -> String {
    format!("[{}]", vector.to_array().map(number).join(", "))
}

/// For a value that is a matter of taste.
fn roughly(value: f32) -> String {
    number(format!("{value:.2e}").parse().unwrap_or(value))
}

impl Look {
    fn validate(&self) -> check::Checked {
        let [width, height] = self.size.unwrap_or([SIDE; 2]);
        Settings { width, height, ..Settings::default() }.validate()?;
        self.angles.iter().flatten().try_for_each(|&angle| check::number("angles", angle))?;
        self.zoom.map_or(Ok(()), |zoom| check::within("zoom", zoom, Self::ZOOMS))?;
        self.bounds.iter().flatten().try_for_each(|&corner| check::vector("bounds", corner))?;
        self.model.time.map_or(Ok(()), |time| check::number("time", time))?;
        self.color.map_or(Ok(()), |color| check::reflectance("color", color))?;
        self.backdrop.map_or(Ok(()), |color| check::radiance("backdrop", color))
    }

    fn material(&self) -> Option<String> {
        let (keys, color) = match self.finish.or(self.color.map(|_| Finish::Plastic))? {
            Finish::Clay => ("type = \"diffuse\"", Vec3::new(0.62, 0.55, 0.48)),
            Finish::Plastic => ("type = \"principled\", roughness = 0.4", UNPAINTED.color.value),
            Finish::Ceramic => ("type = \"principled\", roughness = 0.5, clearcoat = 1", Vec3::splat(0.75)),
            Finish::Metal => ("type = \"conductor\", roughness = 0.35", Vec3::new(0.62, 0.63, 0.65)),
            Finish::Gold => ("type = \"conductor\", roughness = 0.22", Vec3::new(1.0, 0.73, 0.3)),
            Finish::Glass => ("type = \"glass\"", Vec3::new(0.85, 0.95, 0.93)),
        };
        Some(format!("{{ {keys}, color = {} }}", three(self.color.unwrap_or(color))))
    }
}

/// `name` spells a file's path for the text. What is worth a warning joins the model's. With the text comes
/// the turn that stands the model upright.
pub fn write(
    path: &Path,
    model: &mut Model,
    look: &Look,
    name: &dyn Fn(&Path) -> Result<String, Error>,
) -> Result<(String, Mat3), Error> {
    let unusable = |problem: &dyn Display| Error::in_file(path, format!("can't be shown: {problem}"));
    look.validate().map_err(|invalid| unusable(&invalid))?;
    let [width, height] = look.size.unwrap_or([SIDE; 2]);
    let framing = Framing::new(model, look, width as f32 / height as f32).map_err(|problem| unusable(&problem))?;
    framing.camera.validate().map_err(|_| unusable(&"it is too small for how far it lies from the origin"))?;
    let mut warn = |remark: &str| model.warnings.push(printable(format!("{}: {remark}", path.display())));
    if look.method == Method::Phong && look.environment.is_some() {
        warn("the ray caster takes no light from an environment map, so the studio lights it");
    } else if look.method == Method::Path && (look.occlusion || look.outlines) {
        warn("occlusion and outlines need `--method phong`");
    }
    if look.lighting == Lighting::File
        && model.scene.lights.is_empty()
        && model.scene.objects.iter().all(|object| object.material.emission.is_zero())
    {
        warn("it has no lights of its own, so it is black");
    }

    let mut toml = Toml::default();
    toml.line("# A model in tsuya's default look. Edit it freely: docs/scene-file.md has every key.\n\nversion = 1");
    setup(&mut toml, look, &framing);
    background(&mut toml, look, &framing, name)?;
    toml.line("\n[[objects]]\ntype = \"model\"");
    toml.key("file", quoted(name(path)?));
    let options = look.options();
    toml.optional("root", options.root.as_deref().map(name).transpose()?.map(quoted));
    toml.optional("time", options.time.map(number));
    toml.optional("animation", options.animation.as_ref().map(quoted));
    toml.optional("variant", options.variant.as_ref().map(quoted));
    toml.optional("frame", options.frame);
    toml.optional("smooth", options.smooth);
    toml.optional("style", options.style.map(quoted));
    toml.optional("color_by", options.coloring.map(quoted));
    toml.optional("water", options.water.then_some(true));
    toml.optional("colors", options.uncolored.then_some(false));
    if framing.upright != Mat3::IDENTITY {
        let rows = [0, 1, 2].map(|row| three(framing.upright.row(row)).replace(']', ", 0]"));
        toml.line(format_args!("# This stands it upright.\nmatrix = [{}]", rows.join(", ")));
    }
    if !model.scene.lights.is_empty() {
        let wanted = match look.lighting {
            Lighting::Both => 0.4,
            Lighting::Studio => 0.0,
            Lighting::File => 1.0,
        };
        toml.line("# Multiplies the file's own lights.");
        toml.key("lights", roughly(framing.light_strength(model, wanted)));
    }
    toml.optional("material", look.material());
    Ok((toml.0, framing.upright))
}

fn setup(toml: &mut Toml, look: &Look, framing: &Framing) {
    let ([width, height], camera, quality) = (look.size.unwrap_or([SIDE; 2]), &framing.camera, look.quality);
    let by_quality = |draft: u32, good: u32, best: u32| match quality {
        Quality::Draft => draft,
        Quality::Good => good,
        Quality::Final => best,
    };
    toml.line(format_args!("\n[image]\nwidth = {width}\nheight = {height}"));
    if look.method == Method::Phong {
        toml.line("filter = \"box\"\n\n[render]\nmethod = \"phong\"\nshadows = false");
        toml.key("samples", by_quality(4, 8, 32));
        toml.optional("outlines", look.outlines.then_some(true));
        toml.optional("occlusion", look.occlusion.then(|| roughly(0.15 * framing.size())));
        toml.optional("denoise", look.occlusion.then_some("\"builtin\""));
    } else {
        toml.line("tone_mapping = \"neutral\"\n\n[render]\ndenoise = \"builtin\"");
        toml.key("samples", by_quality(6, 16, 256));
        // Light that enters the edge of a glass wall is reflected many times before it is out.
        toml.key("max_depth", by_quality(40, 48, 128));
        toml.key("clamp", by_quality(4, 8, 30));
    }
    toml.line(format_args!("\n{}", crate::camera_text(camera).trim_end()));
}

fn background(
    toml: &mut Toml,
    look: &Look,
    framing: &Framing,
    name: &dyn Fn(&Path) -> Result<String, Error>,
) -> Result<(), Error> {
    toml.line("\n[background]");
    match &look.environment {
        _ if look.lighting == Lighting::File => toml.key("color", 0),
        Some(path) if look.method == Method::Path => toml.key("image", quoted(name(path)?)),
        _ => toml.line(format_args!("studio = true\nrotation = {}", roughly(framing.azimuth()))),
    }
    if look.transparent {
        toml.key("transparent", true);
    } else {
        toml.key("backdrop", look.backdrop.map_or(BACKDROP.to_owned(), three));
    }
    // The floor is a hair below the model, so that it hides no face that lies flat on it.
    let height = framing.min.y - 2e-4 * framing.size() - 4.0 * f32::EPSILON * framing.min.y.abs();
    let looks_down = framing.camera.from.y > height
        && framing.camera.at.y - framing.camera.from.y < 0.3 * framing.camera.from.distance(framing.camera.at);
    if !look.no_floor && looks_down && (look.method == Method::Path || look.occlusion) {
        // A shadow that the frame cuts off would show as a box on whatever the picture is laid on.
        let (reach, fade) = (roughly(0.5 * framing.size()), if look.transparent { ", fade = 0.12" } else { "" });
        toml.line(format_args!("floor = {{ height = {}, reach = {reach}{fade} }}", number(height)));
    }
    Ok(())
}
