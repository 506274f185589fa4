//! What a checkpoint knows of the render that it belongs to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tsuya_scene::{Denoiser, Named, Settings};

use crate::{Development, Layer, Layout, Pass};

/// A file that the scene was read from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// Without its folder, so that a project may be moved.
    pub name: String,
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// Of tsuya.
    pub version: String,
    pub device: String,
    /// The SIMD level, or the GPU's name.
    pub simd: String,
    /// The digest of the compiled scene. It survives edits to comments, but not a change of version.
    pub content: String,
    /// These survive a change of version.
    pub files: Vec<Source>,
    /// How the files were read, in words that only one version can compare.
    pub look: String,
    /// Whatever else changes the value of a sample, by the names that messages use.
    pub settings: BTreeMap<String, Value>,
    pub camera: Vec<f32>,
    /// The most in a pixel that were asked for.
    pub samples: u32,
    pub noise: Option<f32>,
    pub finished: bool,
    pub development: Development,
}

impl Header {
    pub(super) fn validate(
        &self,
        Layout { size: [width, height], passes, layers, shard }: &Layout,
    ) -> Result<(), String> {
        let (width, height, exposure) = (*width, *height, self.development.exposure);
        Settings { width, height, exposure, ..Settings::default() }
            .validate()
            .map_err(|invalid| invalid.to_string())?;
        let needs = |layer: Layer, needed: bool| !needed || layers.contains(&layer);
        let denoises = self.development.denoiser != Denoiser::None;
        let is_sound = (1..=shard[1]).contains(&shard[0])
            && Pass::ALL.iter().filter(|pass| passes.contains(pass)).eq(passes)
            && Layer::ALL.iter().filter(|layer| layers.contains(layer)).eq(layers)
            && needs(Layer::Guides, denoises || layers.contains(&Layer::Weight))
            && needs(Layer::Backdrop, denoises || self.development.spares_backdrop || layers.contains(&Layer::Shadow));
        if is_sound { Ok(()) } else { Err("its header contradicts itself".to_owned()) }
    }

    /// Why samples of this render can't be mixed with those of the `other`, as a clause about this one.
    pub fn difference(&self, layout: &Layout, (other, other_layout): (&Self, &Layout)) -> Option<String> {
        let differs = |what: &str, own: String, other: String| {
            (own != other).then(|| format!("it has {what} {own}, not {other}"))
        };
        let size = |layout: &Layout| format!("{}x{}", layout.size[0], layout.size[1]);
        let passes = |layout: &Layout| {
            format!("[{}]", layout.passes.iter().map(|pass| pass.name()).collect::<Vec<_>>().join(","))
        };
        let setting = |name: &String| {
            let [own, other] =
                [self, other].map(|header| header.settings.get(name).map_or("none".to_owned(), Value::to_string));
            differs(&format!("`{name}`"), own, other)
        };
        // A model's camera is worked out anew by each run, whose machine may round otherwise.
        let is_near = |(own, other): (&f32, &f32)| (own - other).abs() <= 1e-6 * own.abs().max(1.0);
        let same_camera = self.camera.len() == other.camera.len() && self.camera.iter().zip(&other.camera).all(is_near);
        differs("the size", size(layout), size(other_layout))
            .or_else(|| {
                (self.noise.is_some() != other.noise.is_some())
                    .then(|| "it differs in whether it is adaptive".to_owned())
            })
            .or_else(|| self.settings.keys().chain(other.settings.keys()).find_map(setting))
            .or_else(|| self.scene_difference(other))
            .or_else(|| (!same_camera).then(|| "it has another camera".to_owned()))
            .or_else(|| differs("the passes", passes(layout), passes(other_layout)))
            .or_else(|| {
                (layout.layers != other_layout.layers)
                    .then(|| "it differs in whether it is denoised or tone-mapped, or in its denoiser".to_owned())
            })
    }

    fn scene_difference(&self, other: &Self) -> Option<String> {
        // A file may have been renamed, but one of its name must not have become another.
        let lacks = |header: &Self, file: &Source| {
            let is_named = header.files.iter().any(|other| other.name == file.name);
            !header.files.iter().any(|other| other.digest == file.digest && (other.name == file.name || !is_named))
        };
        let changed =
            self.files.iter().find(|file| lacks(other, file)).or(other.files.iter().find(|file| lacks(self, file)));
        match changed {
            _ if self.content == other.content => None,
            Some(file) => Some(format!("it is of another scene, or {} has changed", file.name)),
            None if self.version != other.version => None,
            None if self.files.is_empty() => Some("it is of another scene".to_owned()),
            None => (self.look != other.look).then(|| "it shows the model in another look".to_owned()),
        }
    }

    /// What may make the two round differently.
    pub fn maker_difference(&self, other: &Self) -> Option<String> {
        let [own, other] =
            [self, other].map(|header| format!("tsuya {} on {} with {}", header.version, header.device, header.simd));
        (own != other).then(|| {
            format!("it was rendered by {own}, not {other}, so the bits may differ from those of a single run")
        })
    }
}
