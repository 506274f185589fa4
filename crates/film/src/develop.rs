//! From a film to a finished image.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};
use tsuya_scene::{Denoiser, ToneMapping, Transfer};

use crate::{Film, Image, Oidn, Pass, denoise};

/// All that is needed beside the film, so that shards can be merged without their scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Development {
    /// Whether the backdrop has an alpha of 0.
    pub transparent: bool,
    /// Whether tone mapping leaves the backdrop alone.
    pub spares_backdrop: bool,
    /// The share of the shorter side over which the floor's shadow fades toward the edges.
    #[serde(default)]
    pub shadow_fade: f32,
    #[serde(with = "crate::by_name")]
    pub denoiser: Denoiser,
    /// In stops.
    pub exposure: f32,
    #[serde(with = "crate::by_name")]
    pub tone_mapping: ToneMapping,
    #[serde(with = "crate::by_name")]
    pub transfer: Transfer,
    /// By columns: how a model was turned to stand upright. Normals are turned back.
    pub upright: [f32; 9],
}

impl Development {
    /// A failure is the machine's.
    pub fn develop(&self, film: &Film) -> Result<Image, String> {
        let mut image = film.gather(self.transparent).map_err(|error| error.to_string())?;
        if self.denoiser != Denoiser::None {
            let oidn = (self.denoiser == Denoiser::Oidn).then(Oidn::load).transpose()?;
            denoise::denoise(&mut image, &|pixel| film.samples_at(pixel), oidn.as_ref())?;
        }
        image.fade_shadow(self.shadow_fade);
        image.finish(self.exposure, self.spares_backdrop);
        let back = Mat3::from_cols_array(&self.upright).transpose();
        if let Some(first) = image.names.iter().position(|&name| name == Pass::Normal.channels()[0])
            && back != Mat3::IDENTITY
        {
            let [x, y, z] = image.planes_mut(first);
            for ((x, y), z) in x.iter_mut().zip(y).zip(z) {
                (*x, *y, *z) = (back * Vec3::new(*x, *y, *z)).into();
            }
        }
        Ok(image)
    }
}
