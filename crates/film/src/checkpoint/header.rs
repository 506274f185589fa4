//! What a checkpoint knows of the render that it belongs to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tsuya_scene::{Denoiser, Named, Settings};

use super::{Likeness, Subject};
use crate::{Development, Layer, Layout, Pass};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// Of tsuya.
    pub version: String,
    pub device: String,
    /// The SIMD level, or the GPU's name.
    pub simd: String,
    /// Format 1 has other fields in its place.
    #[serde(default)]
    pub subject: Subject,
    /// Whatever else changes the value of a sample, by the names that messages use.
    pub settings: BTreeMap<String, Value>,
    pub camera: Vec<f32>,
    /// The point that the camera's eye is measured from, unless that is the origin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<[f64; 3]>,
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
            && self.subject.is_known()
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
        // Where only the looks' options differ, as with another quality, their settings are what tells them apart.
        let is_other_scene = matches!(self.subject.likeness(&other.subject), Likeness::Different(_));
        let trusts_look = is_other_scene || self.subject.look == other.subject.look;
        let is_users = |name: &&String| !(trusts_look && self.subject.neither_overrides(&other.subject, name));
        differs("the size", size(layout), size(other_layout))
            .or_else(|| {
                (self.noise.is_some() != other.noise.is_some())
                    .then(|| "it differs in whether it is adaptive".to_owned())
            })
            .or_else(|| self.settings.keys().chain(other.settings.keys()).filter(is_users).find_map(setting))
            .or_else(|| match self.subject.likeness(&other.subject) {
                Likeness::Different(clause) => Some(clause),
                _ => None,
            })
            .or_else(|| (!self.has_camera_of(other)).then(|| "it has another camera".to_owned()))
            .or_else(|| differs("the passes", passes(layout), passes(other_layout)))
            .or_else(|| {
                (layout.layers != other_layout.layers)
                    .then(|| "it differs in whether it is denoised or tone-mapped, or in its denoiser".to_owned())
            })
    }

    /// A model's camera is worked out anew by each run, whose machine may round otherwise.
    fn has_camera_of(&self, other: &Self) -> bool {
        let is_near = |(own, other): (&f32, &f32)| (own - other).abs() <= 1e-6 * own.abs().max(1.0);
        self.camera.len() == other.camera.len() && self.camera.iter().zip(&other.camera).all(is_near)
    }

    /// Measures its eye from the anchor of a `fresh` render. A user's camera that was rounded for want of an anchor
    /// counts as the fresh one.
    pub fn share_anchor(&mut self, fresh: &Self) {
        if self.anchor == fresh.anchor || self.camera.len() != fresh.camera.len() {
            return;
        }
        let [own, wanted] = [self.anchor, fresh.anchor].map(Option::unwrap_or_default);
        let rounding = own.iter().chain(&wanted).fold(0.0, |most, value| value.abs().max(most)) as f32 * f32::EPSILON;
        (0..3).for_each(|axis| self.camera[axis] = (f64::from(self.camera[axis]) + own[axis] - wanted[axis]) as f32);
        self.anchor = fresh.anchor;
        let is_same_eye = (0..3).all(|axis| (self.camera[axis] - fresh.camera[axis]).abs() <= rounding);
        let is_users = !self.subject.both_leave_to_look(&fresh.subject, "camera");
        if is_same_eye && is_users && self.subject.likeness(&fresh.subject) == Likeness::Restaged {
            self.camera.clone_from(&fresh.camera);
        }
    }

    /// Goes on from the camera of a `stored` render, if the default look has since come to frame the model otherwise.
    /// Tells whether it did.
    pub fn keep_framing(&mut self, stored: &Self) -> bool {
        let has_moved = !self.has_camera_of(stored)
            && (19..=20).contains(&stored.camera.len())
            && self.subject.both_leave_to_look(&stored.subject, "camera");
        if has_moved {
            self.camera.clone_from(&stored.camera);
        }
        has_moved
    }

    /// What the user should know of this render and the `other`, from which it has no difference. It `is_mixed` if both give
    /// samples.
    pub fn remarks(&self, other: &Self, is_mixed: bool) -> impl Iterator<Item = String> + use<> {
        let scene = match self.subject.likeness(&other.subject) {
            Likeness::Unknown => Some(
                "tsuya can't prove that it is of the same scene, as one of the two is in checkpoint format 1: if the \
                 scene has changed, the picture mixes both",
            ),
            Likeness::Same if self.settings == other.settings => None,
            _ if !is_mixed => None,
            _ => Some(
                "the files and options are the same, but the default look or the way they are read has changed, so \
                 the picture mixes the old and the new",
            ),
        };
        let [own, other] =
            [self, other].map(|header| format!("tsuya {} on {} with {}", header.version, header.device, header.simd));
        let maker = (own != other).then(|| {
            format!("it was rendered by {own}, not {other}, so the bits may differ from those of a single run")
        });
        scene.map(str::to_owned).into_iter().chain(maker)
    }
}
