//! `MakeNamedMedium`.

mod cells;
mod cloud;
mod grid;
pub mod presets;

use std::sync::Arc;

use glam::{DAffine3, Vec3};
use presets::Coefficients;
use tsuya_scene::Medium;

use super::context::Context;
use super::parameters::Parameters;
use super::version::Version;
use crate::Error;
use crate::message::quoted;

const KINDS: [&str; 6] = ["homogeneous", "uniformgrid", "heterogeneous", "rgbgrid", "cloud", "nanovdb"];

impl Context<'_> {
    /// `None` is empty space. `placement` leads from the medium's coordinates to the world.
    pub fn medium(&self, given: &Parameters, placement: DAffine3) -> Result<Option<Arc<Medium>>, Error> {
        if !self.integrator.has_media {
            let name = quoted(self.integrator.name);
            self.reading.warn(format!("its media are left out, as pbrt's integrator {name} leaves them out"));
            given.ignore_rest();
            return Ok(None);
        }
        let medium = match given.kind() {
            "homogeneous" => self.homogeneous(given)?,
            "uniformgrid" | "heterogeneous" => self.uniform_grid(given, placement)?,
            "rgbgrid" => self.rgb_grid(given, placement)?,
            "cloud" => self.cloud(given, placement)?,
            "nanovdb" => {
                self.reading
                    .warn("its `nanovdb` media are left out: pbrt's `nanovdb2pbrt` makes a `uniformgrid` of one");
                given.ignore_rest();
                return Ok(None);
            }
            _ => return self.unknown_kind(given, &KINDS).map(|()| None),
        };
        let medium = Medium { anisotropy: given.number("g", 0.0)?.clamp(-0.999, 0.999), ..medium };
        given.check(medium.validate()).map(|()| Some(Arc::new(medium)))
    }

    fn homogeneous(&self, given: &Parameters) -> Result<Medium, Error> {
        let [absorption, scattering] = self.coefficients(given)?;
        let emission = absorption * self.glow(given)? * given.number("Lescale", 1.0)?;
        Ok(Medium { absorption, scattering, emission, ..Medium::default() })
    }

    /// In version 3 the numbers override a preset. In version 4 a preset overrides them, but only a homogeneous
    /// medium's.
    fn coefficients(&self, given: &Parameters) -> Result<Coefficients, Error> {
        let own = |usual: Coefficients| {
            let color = |name, usual| given.find(name).map_or(Ok(usual), |parameter| self.color(parameter, false));
            Ok::<_, Error>([color("sigma_a", usual[0])?, color("sigma_s", usual[1])?])
        };
        let unscaled = match (self.version, given.kind()) {
            (Version::V3, _) => own(self.preset(given, "preset")?.unwrap_or_else(presets::milk))?,
            (_, "homogeneous") => self.preset(given, "preset")?.map_or_else(|| own([Vec3::ONE; 2]), Ok)?,
            _ => own([Vec3::ONE; 2])?,
        };
        let scale = if given.kind() == "cloud" { 1.0 } else { given.number("scale", 1.0)? };
        Ok(unscaled.map(|coefficient| coefficient * scale))
    }

    /// The radiance of a medium that absorbs all else.
    fn glow(&self, given: &Parameters) -> Result<Vec3, Error> {
        let radiance = (self.version == Version::V4).then(|| given.find("Le")).flatten();
        radiance.map_or(Ok(Vec3::ZERO), |parameter| self.color(parameter, true))
    }
}
