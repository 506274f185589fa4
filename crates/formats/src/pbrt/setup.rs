//! What stands before `WorldBegin`: the camera, film, sampler, filter and integrator.

use std::collections::BTreeMap;

use glam::{DAffine3, UVec2, Vec2, Vec3};
use tsuya_scene::{Bsdf, Camera, Filter, Projection, Scene, Settings};

use super::context::Context;
use super::parameters::Parameters;
use super::version::Version;
use crate::Error;
use crate::message::quoted;

#[derive(Default)]
pub struct Setup<'a> {
    /// By keyword.
    pub given: BTreeMap<&'a str, Parameters<'a>>,
    /// From the camera to the world.
    pub placement: DAffine3,
}

/// The whole image's size, and the corners of the part that is rendered, in pixels.
struct Frame {
    size: Vec2,
    corners: [Vec2; 2],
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
            Some(given) => self.camera(given, &frame, &mut settings)?,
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
        if !["path", "volpath", "simplepath", "simplevolpath", "randomwalk"].contains(&kind) {
            self.context.reading.warn(format!("path tracing stands in for the integrator {}", quoted(kind)));
        }
        // These follow only mirrors and glass.
        let bounces = |bsdf: &Bsdf| matches!(bsdf, Bsdf::Glass { .. } | Bsdf::Metal { .. } | Bsdf::Principled(_));
        let is_matte = !self.scene.objects.iter().any(|object| bounces(&object.material.bsdf));
        Ok(if is_matte && ["whitted", "directlighting"].contains(&kind) { depth.min(2) } else { depth })
    }

    fn camera(&self, given: &Parameters, frame: &Frame, settings: &mut Settings) -> Result<Camera, Error> {
        match given.kind() {
            "perspective" | "orthographic" => {}
            kind @ ("realistic" | "spherical" | "environment") => {
                self.context.reading.warn(format!("a perspective camera stands in for the `{kind}` one"));
            }
            _ => return Err(given.unknown_kind(&["perspective", "orthographic"])),
        }
        let open = given.number("shutterclose", 1.0)? - given.number("shutteropen", 0.0)?;
        if self.context.version == Version::V4 && open > 0.0 {
            settings.exposure += open.log2();
        }
        // The screen runs from -1 to 1 along the image's shorter side, with y up.
        let aspect = given.number("frameaspectratio", frame.size.x / frame.size.y)?;
        let (across, down) = (aspect.max(1.0), aspect.recip().max(1.0));
        let [left, right, bottom, top] = given.array("screenwindow")?.unwrap_or([-across, across, -down, down]);
        let pixel = Vec2::new(right - left, top - bottom) / frame.size;
        let ([first, last], axis) = (frame.corners, Vec2::new(-left, top) / pixel);

        let DAffine3 { matrix3, translation } = self.setup.placement;
        if !self.setup.placement.is_finite() {
            return Err(given.statement.error("the transform before it flattens space", "give every axis a size"));
        }
        let (from, axes) =
            ((translation - self.scene.anchor).as_vec3(), [0, 1, 2].map(|axis| matrix3.col(axis).as_vec3()));
        let ([x, y, z], scale) = (axes.map(Vec3::normalize), Vec3::from(axes.map(Vec3::length)));
        if x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs()) > 1e-2 {
            self.context.reading.warn("the shear of its camera is left out");
        }
        // The target is where a user would orbit, and far enough for rounding not to turn the camera.
        let middle = self.scene.bounds().map_or(0.0, |[min, max]| (min.midpoint(max) - from).dot(z));
        let (aperture, span) = (2.0 * given.number("lensradius", 0.0)?, pixel.y.abs() * (last - first).y * scale.y);
        let mut camera = Camera {
            anchor: self.scene.anchor,
            up: y * pixel.y.signum(),
            aperture: aperture * scale.y,
            focus: Some(given.limit("focaldistance")?.unwrap_or(1e6) * scale.z).filter(|_| aperture > 0.0),
            shift: (axis - first.midpoint(last)) / (last - first).y,
            pixel_aspect: (pixel.x * scale.x / (pixel.y * scale.y)).abs(),
            mirrored: x.dot(z.cross(y)) * pixel.x * pixel.y < 0.0,
            ..Camera::look_at(from, from + z * middle.max(from.length()).max(1e-3))
        };
        if given.kind() == "orthographic" {
            (camera.projection, camera.height) = (Projection::Orthographic, Some(span));
        } else {
            let fov = given.number("fov", 2.0 * given.number("halffov", 45.0)?)?;
            given.check(Camera { fov, ..Camera::look_at(Vec3::ZERO, Vec3::Z) }.validate())?;
            camera.fov = 2.0 * ((fov / 2.0).to_radians().tan() * span / (2.0 * scale.z)).atan().to_degrees();
        }
        given.check(camera.validate().and(settings.validate())).map(|()| camera)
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
