//! What stands before `WorldBegin`: the camera, film, sampler, filter and integrator.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2, Vec3};
use tsuya_scene::{Bsdf, Camera, Filter, Scene, Settings};

use super::camera::{Frame, Rig};
use super::context::Context;
use super::motion::Animated;
use super::parameters::Parameters;
use super::version::Version;
use crate::Error;
use crate::message::quoted;

#[derive(Default)]
pub struct Setup<'a> {
    /// By keyword.
    pub given: BTreeMap<&'a str, Parameters<'a>>,
    /// From the camera to the world.
    pub placement: Animated,
}

/// What the camera and the settings are made from.
struct Finished<'a, 'b> {
    setup: &'a Setup<'b>,
    context: &'a Context<'b>,
    scene: &'a Scene,
}

impl<'a> Setup<'a> {
    pub fn finish(
        &self,
        context: &Context<'a>,
        scene: &Scene,
        size: Option<[u32; 2]>,
    ) -> Result<(Camera, Settings), Error> {
        Finished { setup: self, context, scene }.camera_and_settings(size)
    }
}

impl Finished<'_, '_> {
    fn camera_and_settings(&self, size: Option<[u32; 2]>) -> Result<(Camera, Settings), Error> {
        let filter = if self.context.version == Version::V3 { Filter::Box } else { Filter::Gaussian };
        let mut settings =
            Settings { filter, samples: Some(16), max_depth: 6, terminator_fix: false, ..Settings::default() };
        let whole = UVec2::from(size.unwrap_or([1280, 720])).as_vec2();
        let mut frame = Frame { size: whole, corners: [Vec2::ZERO, whole] };
        for (&keyword, given) in &self.setup.given {
            match keyword {
                "Film" => frame = film(given, size, &mut settings)?,
                "Sampler" => settings.samples = Some(samples(given)?),
                "PixelFilter" => settings.filter = self.filter(given)?,
                "Integrator" => settings.max_depth = self.depth(given)?,
                _ => {}
            }
            [settings.width, settings.height] = (frame.corners[1] - frame.corners[0]).as_uvec2().into();
            given.check(settings.validate())?;
        }
        [settings.width, settings.height] = (frame.corners[1] - frame.corners[0]).as_uvec2().into();
        let camera = match self.setup.given.get("Camera") {
            Some(given) => {
                let [open, close] = self.context.times.shutter;
                if self.context.version == Version::V4 && close > open {
                    settings.exposure += (close - open).log2() as f32;
                }
                given.check(settings.validate())?;
                Rig { context: self.context, scene: self.scene, given, frame }.camera(&self.setup.placement)?
            }
            None => {
                let whole = (frame.size.x / frame.size.y).min(1.0).recip();
                Camera { fov: 2.0 * whole.atan().to_degrees(), mirrored: true, ..Camera::look_at(Vec3::ZERO, Vec3::Z) }
            }
        };
        self.setup.given.values().for_each(|given| self.context.warn_of_unused(given));
        Ok((camera, settings))
    }

    fn filter(&self, given: &Parameters) -> Result<Filter, Error> {
        let (filter, default) = match given.kind() {
            "box" => (Filter::Box, 0.5),
            "triangle" => (Filter::Tent, 2.0),
            "gaussian" => (Filter::Gaussian, 1.5),
            "mitchell" | "sinc" => (Filter::Tent, 0.0),
            _ => return Err(given.unknown_kind(&["box", "triangle", "gaussian", "mitchell", "sinc"])),
        };
        let radii = [given.number("xradius|xwidth", default)?, given.number("yradius|ywidth", default)?];
        // A bell has next to nothing beyond its default radius.
        let is_same = |radius: f32| radius == filter.radius() || (filter == Filter::Gaussian && radius > 1.5);
        if default == 0.0 || !radii.into_iter().all(is_same) {
            self.context.reading.note(format!("a {filter} filter of radius {} stands in for its own", filter.radius()));
        }
        Ok(filter)
    }

    /// pbrt counts bounces, which are one fewer than segments.
    fn depth(&self, given: &Parameters) -> Result<u32, Error> {
        given.ignore(&["lightsamplestrategy", "lightsampler", "rrthreshold", "strategy"]);
        let (kind, depth) = (given.kind(), given.count("maxdepth", 5)?.min(Settings::MAX_DEPTH - 1) + 1);
        if ["bdpt", "sppm"].contains(&kind) {
            given.ignore(&[
                "radius",
                "photonsperiteration",
                "iterations",
                "numiterations",
                "imagewritefrequency",
                "seed",
            ]);
            self.context.reading.note(format!("path tracing with photons for caustics stands in for {}", quoted(kind)));
        } else if !["path", "volpath", "simplepath", "simplevolpath", "randomwalk"].contains(&kind) {
            self.context.reading.warn(format!("path tracing stands in for the integrator {}", quoted(kind)));
        }
        // These follow only mirrors and glass.
        let bounces = |bsdf: &Bsdf| matches!(bsdf, Bsdf::Glass { .. } | Bsdf::Metal { .. } | Bsdf::Principled(_));
        let is_matte = !self.scene.objects.iter().any(|object| bounces(&object.material.bsdf));
        Ok(if is_matte && ["whitted", "directlighting"].contains(&kind) { depth.min(2) } else { depth })
    }
}

/// `size` takes the place of the resolution, unless the film is cropped.
fn film(given: &Parameters, size: Option<[u32; 2]>, settings: &mut Settings) -> Result<Frame, Error> {
    given.ignore(&["filename", "diagonal", "savefp16"]);
    let own = UVec2::new(given.count("xresolution", 1280)?, given.count("yresolution", 720)?).as_vec2();
    settings.exposure = (given.number("scale", 1.0)? * given.number("iso", 100.0)? / 100.0).log2();
    settings.clamp = given.limit("maxcomponentvalue|maxsampleluminance")?;
    let corners = |[left, right, top, bottom]: [f32; 4]| [Vec2::new(left, top), Vec2::new(right, bottom)];
    let cropped = given.array("cropwindow")?.map(|window| corners(window).map(|share| (share * own).ceil()));
    Ok(match cropped.or(given.array("pixelbounds")?.map(corners)).filter(|&part| part != [Vec2::ZERO, own]) {
        Some([one, other]) => {
            let corners = [one.min(other), one.max(other)].map(|corner| corner.floor().clamp(Vec2::ZERO, own));
            Frame { size: own, corners }
        }
        None => {
            let size = size.map_or(own, |size| UVec2::from(size).as_vec2());
            Frame { size, corners: [Vec2::ZERO, size] }
        }
    })
}

fn samples(given: &Parameters) -> Result<u32, Error> {
    given.ignore(&["seed", "randomization", "jitter", "dimensions", "samplepixelcenter"]);
    if given.kind() == "stratified" {
        return Ok(given.count("xsamples", 4)?.saturating_mul(given.count("ysamples", 4)?));
    }
    given.count("pixelsamples", 16)
}
