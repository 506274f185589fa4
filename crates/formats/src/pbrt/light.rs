//! Lights. pbrt gives intensities and irradiances, which are π times ours.

use std::f32::consts::{PI, TAU};

use glam::{DAffine3, Vec3};
use tsuya_scene::{Cone, Falloff, Input, Light, Texture, Wrap};

use super::context::Context;
use super::parameters::Parameters;
use super::state::Glowing;
use super::version::Version;
use crate::Error;

impl Context<'_> {
    pub fn glowing(&mut self, given: &Parameters) -> Result<Option<Glowing>, Error> {
        if !["diffuse", "area"].contains(&given.kind()) {
            return self.unknown_kind(given, &["diffuse"]).map(|()| None);
        }
        let image =
            given.find("filename").map(|filename| self.assets.needed_image(self.reading, filename)).transpose()?;
        let picture = image.map_or(1.0.into(), |image| {
            Input::from(Texture { srgb: Some(true), wrap: [Wrap::Clamp; 2], ..Texture::new(image) })
        });
        let (radiance, power) = (picture.scaled(self.light_color(given, "L")?), given.number("power", 0.0)?);
        let power = power / super::bake::mean(&picture).dot(super::spectrum::LUMINANCE).max(1e-12);
        given.check(tsuya_scene::check::radiance("L", radiance.value))?;
        Ok(Some(Glowing {
            radiance,
            is_two_sided: given.flag("twosided", false)?,
            power: (power > 0.0).then_some(power),
        }))
    }

    /// Of any kind but an infinite one.
    pub fn light(&mut self, given: &Parameters, transform: &DAffine3) -> Result<Option<Light>, Error> {
        let place = |point: Vec3| transform.transform_point3(point.as_dvec3());
        let (from, to) = (given.point("from", Vec3::ZERO)?, given.point("to", Vec3::Z)?);
        let direction = (place(to) - place(from)).normalize_or_zero().as_vec3();
        // Version 3 moves a point light after the transform, and not before it.
        let is_moved_last = self.version == Version::V3 && given.kind() == "point";
        let position = if is_moved_last { transform.translation + from.as_dvec3() } else { place(from) }.as_vec3();
        let scale =
            |name, whole: f32| given.number(name, 0.0).map(|given| if given > 0.0 { given / whole } else { 1.0 });
        let cone = match given.kind() {
            "distant" | "point" => None,
            "spot" => {
                let outer_angle = given.number("coneangle", 30.0)?;
                let inner_angle = (outer_angle - given.number("conedeltaangle", 5.0)?).min(outer_angle).max(0.0);
                let falloff = if self.version == Version::V3 { Falloff::Fourth } else { Falloff::Smooth };
                Some(Cone { direction, inner_angle, outer_angle, falloff })
            }
            kind @ ("goniometric" | "projection") => {
                self.reading.warn(format!("the image of a `{kind}` light is left out"));
                given.ignore(&["filename", "mapname"]);
                let (angle, falloff) = (
                    given.number("fov", if self.version == Version::V3 { 45.0 } else { 90.0 })? / 2.0,
                    Falloff::default(),
                );
                (kind == "projection").then_some(Cone { direction, inner_angle: angle, outer_angle: angle, falloff })
            }
            _ => {
                let known = ["point", "spot", "distant", "infinite", "goniometric", "projection"];
                return self.unknown_kind(given, &known).map(|()| None);
            }
        };
        let light = if given.kind() == "distant" {
            let intensity = self.light_color(given, "L")? * scale("illuminance", 1.0)? / PI;
            Light::Directional { direction, intensity, angle: 0.0 }
        } else {
            let lit =
                |cone: Cone| 1.0 - cone.inner_angle.to_radians().cos().midpoint(cone.outer_angle.to_radians().cos());
            let intensity = self.light_color(given, "I")? * scale("power", TAU * cone.map_or(2.0, lit))? / PI;
            Light::Point { position, intensity, cone }
        };
        given.check(light.validate()).map(|()| Some(light))
    }
}
