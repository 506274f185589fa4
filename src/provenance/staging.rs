//! What the user asked of the default look, and what it chose by itself.

use std::collections::{BTreeMap, BTreeSet};

use tsuya_formats::Request;
use tsuya_formats::model::{Options, Span};
use tsuya_look::{Lighting, Quality};
use tsuya_scene::{Camera, Method, Settings};

use super::named;

#[derive(Clone, Debug)]
pub struct Staging {
    /// Those that were set. Checkpoints hold these names and spellings, so they never change.
    pub options: BTreeMap<String, String>,
    /// For a look that was applied in code: the digest of what it was given, which stands in for a file's.
    pub given: Option<u128>,
    camera: Camera,
    settings: Settings,
}

fn text(value: &Option<impl ToString>) -> Option<String> {
    value.as_ref().map(ToString::to_string)
}

fn flag(is_set: bool) -> Option<String> {
    is_set.then(|| "true".to_owned())
}

/// Adding zero turns -0 into 0.
fn numbers(values: &[f32]) -> String {
    values.iter().map(|value| (value + 0.0).to_string()).collect::<Vec<_>>().join(",")
}

impl Staging {
    /// `camera` and `settings` are those that the look gave.
    pub fn new(request: &Request, camera: &Camera, settings: &Settings) -> Self {
        Self { options: options(request), given: None, camera: camera.clone(), settings: settings.clone() }
    }

    /// The look stays as it was made for the first pose, unless it was made for the whole motion.
    pub fn set_time(&mut self, seconds: f32) {
        let time = numbers(&[seconds]);
        let last = self.options.insert("time".to_owned(), time.clone());
        let framed = self.options.remove("framed_at").or(last).unwrap_or_else(|| "rest".to_owned());
        if framed != time && !self.options.contains_key("motion") {
            self.options.insert("framed_at".to_owned(), framed);
        }
    }

    /// The same for a molecule's frames.
    pub fn set_frame(&mut self, frame: u32) {
        let last = self.options.insert("frame".to_owned(), frame.to_string());
        if !self.options.contains_key("frames") {
            self.options.entry("framed_at".to_owned()).or_insert(last.unwrap_or_else(|| "1".to_owned()));
        }
    }

    /// The names of the settings, and `camera`, that are not the look's own.
    pub fn overrides(&self, camera: &Camera, settings: &Settings) -> Vec<String> {
        let (own, used) = (named(&self.settings), named(settings));
        let changed: BTreeSet<_> =
            own.keys().chain(used.keys()).filter(|&name| own.get(name) != used.get(name)).collect();
        // The options don't say which poses of a motion were framed, so only the camera tells.
        let is_users = *camera != self.camera || self.options.contains_key("motion");
        changed.into_iter().cloned().chain(is_users.then(|| "camera".to_owned())).collect()
    }
}

/// The root only finds files, which have their own digests.
fn options(Request { model, look, camera, framed_times }: &Request) -> BTreeMap<String, String> {
    let Options {
        time,
        shutter,
        animation,
        variant,
        frame,
        smooth,
        style,
        figure,
        trajectory,
        frames,
        water,
        atom_types,
        normalize,
        radius,
        root: _,
        uncolored: _,
        keeps_animation: _,
        limits: _,
    } = model;
    let environment = look.environment.as_ref().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
    let options = [
        ("time", time.map(|time| numbers(&[time]))),
        ("shutter", shutter.map(|shutter| numbers(&[shutter]))),
        ("animation", text(animation)),
        ("variant", text(variant)),
        ("frame", text(frame)),
        ("smooth", text(smooth)),
        ("style", text(style)),
        (
            "trajectory",
            trajectory.as_ref().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned()),
        ),
        (
            "frames",
            frames.map(|Span { first, last, step }| format!("{first}:{}:{step}", text(&last).unwrap_or_default())),
        ),
        ("water", flag(*water)),
        ("atom_types", text(atom_types)),
        ("normalize", flag(*normalize)),
        ("radius", radius.map(|radius| numbers(&[radius]))),
        ("size", look.size.map(|[width, height]| format!("{width},{height}"))),
        ("method", (look.method != Method::Path).then(|| look.method.to_string())),
        ("quality", (look.quality != Quality::Good).then(|| look.quality.to_string())),
        ("angles", look.angles.map(|angles| numbers(&angles))),
        ("zoom", look.zoom.map(|zoom| numbers(&[zoom]))),
        ("fov", look.fov.map(|fov| numbers(&[fov]))),
        ("distance", look.distance.map(|distance| numbers(&[distance]))),
        ("orthographic", flag(look.orthographic)),
        ("camera", text(camera)),
        ("up", text(&look.up)),
        ("environment", text(&environment)),
        ("lighting", (look.lighting != Lighting::Both).then(|| look.lighting.to_string())),
        ("finish", text(&look.finish)),
        ("color", look.color.map(|color| numbers(&color.to_array()))),
        ("backdrop", look.backdrop.map(|color| numbers(&color.to_array()))),
        ("transparent", flag(look.transparent)),
        ("no_floor", flag(look.no_floor)),
        ("occlusion", flag(look.occlusion)),
        ("outlines", flag(look.outlines)),
        ("wireframe", flag(look.wireframe)),
        ("studio", text(&look.studio)),
        ("clip", text(&look.clip)),
        ("no_shadows", flag(look.no_shadows)),
        ("no_depth_cue", flag(look.no_depth_cue)),
        ("all_around", flag(look.all_around)),
        ("motion", flag(!framed_times.is_empty())),
    ];
    let mut options =
        BTreeMap::from_iter(options.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    for (key, value) in figure.entries() {
        let name = if key.name == "color_by" { "coloring" } else { key.name };
        options
            .entry(name.to_owned())
            .and_modify(|known| *known += &format!("; {value}"))
            .or_insert_with(|| value.to_owned());
    }
    options
}
