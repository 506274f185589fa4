//! From a film to a finished image.

use glam::{DVec3, Mat3, Vec3};
use serde::{Deserialize, Serialize};
use tsuya_scene::group::{self, Numbering};
use tsuya_scene::{Denoiser, ToneMapping, Transfer};

use crate::denoise::Denoising;
use crate::{Encoding, Film, Image, Oidn, Overlay, Pass, denoise};

/// All that is needed beside the film, so that shards can be merged without their scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Development {
    /// Whether the backdrop has an alpha of 0.
    pub transparent: bool,
    /// Whether tone mapping leaves the backdrop alone.
    pub spares_backdrop: bool,
    /// Where the backdrop's layer holds unlit materials too, the backdrop's own colour.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backdrop: Option<[f32; 3]>,
    /// The share of the shorter side over which the floor's shadow fades toward the edges.
    #[serde(default)]
    pub shadow_fade: f32,
    /// Whether the backdrop may be seen through something, or in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_seen_through: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dpi: Option<f32>,
    /// Whether a PNG has 16 bits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_deep: bool,
    #[serde(with = "crate::by_name")]
    pub denoiser: Denoiser,
    /// In stops.
    pub exposure: f32,
    #[serde(with = "crate::by_name")]
    pub tone_mapping: ToneMapping,
    #[serde(with = "crate::by_name")]
    pub transfer: Transfer,
    /// By columns: how a model was turned to stand upright. Normals and positions are turned back.
    pub upright: [f32; 9],
    /// The scene's, if the film has positions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<[f64; 3]>,
    /// The scene's, if the film has the `object` pass, in which it keeps ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbering: Numbering,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlay: Option<Box<Overlay>>,
}

impl Development {
    pub fn encoding(&self) -> Encoding {
        let Self { tone_mapping, transfer, dpi, is_deep, .. } = *self;
        Encoding { tone_mapping, transfer, dpi, is_deep }
    }

    /// A failure is the machine's. Avoiding AVX-512 changes no bit.
    pub fn develop(&self, film: &Film, avoids_avx512: bool) -> Result<Image, String> {
        let mut image = film.gather(self.transparent).map_err(|error| error.to_string())?;
        image.is_seen_through = self.is_seen_through;
        if self.denoiser != Denoiser::None {
            let oidn = (self.denoiser == Denoiser::Oidn).then(Oidn::load).transpose()?;
            let (samples, exposure) = (&|pixel| film.samples_at(pixel), self.exposure);
            denoise::denoise(&mut image, &Denoising { samples, exposure, avoids_avx512, oidn: oidn.as_ref() })?;
        }
        image.fade_shadow(self.shadow_fade);
        image.finish(self.exposure, self.spares_backdrop, self.backdrop);
        self.restate(&mut image);
        self.overlay.iter().for_each(|overlay| overlay.draw(&mut image));
        Ok(image)
    }

    /// Takes the passes from the terms of the tables to those of the user's file.
    fn restate(&self, image: &mut Image) {
        let upright = Mat3::from_cols_array(&self.upright);
        if upright != Mat3::IDENTITY {
            map_vectors(image, Pass::Normal, |normal| upright.transpose() * normal);
            map_vectors(image, Pass::SurfaceNormal, |normal| (upright.transpose() * normal).normalize_or_zero());
        }
        let (back, anchor) = (upright.as_dmat3().inverse(), DVec3::from(self.anchor.unwrap_or_default()));
        map_vectors(image, Pass::Position, |point| {
            if point.is_finite() { (back * (anchor + point.as_dvec3())).as_vec3() } else { Vec3::ZERO }
        });
        if let Some([ids]) = image.pass_mut(Pass::Object).filter(|_| !self.numbering.is_empty()) {
            ids.iter_mut().for_each(|id| *id = group::number(&self.numbering, *id as u32) as f32);
        }
    }
}

fn map_vectors(image: &mut Image, pass: Pass, map: impl Fn(Vec3) -> Vec3) {
    let Some([x, y, z]) = image.pass_mut(pass) else { return };
    for ((x, y), z) in x.iter_mut().zip(y).zip(z) {
        (*x, *y, *z) = map(Vec3::new(*x, *y, *z)).into();
    }
}
