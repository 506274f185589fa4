//! Where a picture is taken from.

use std::f32::consts::PI;

use glam::{DVec3, Quat, Vec3};
use tsuya_scene::check::MAX_MAGNITUDE;

use crate::{Error, Projection};

/// In radians: how near an orbit may come to straight up or down.
const POLE: f32 = 0.02;

/// Where a picture is taken from, and through what lens.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Camera(pub(crate) tsuya_scene::Camera);

impl Camera {
    /// A pinhole camera with y up and a vertical field of view of 40°.
    pub fn look_at(from: [f32; 3], at: [f32; 3]) -> Self {
        Self(tsuya_scene::Camera::look_at(from.into(), at.into()))
    }

    /// The same in double precision, for a scene that was loaded in survey or map coordinates.
    pub fn look_at_f64(from: [f64; 3], at: [f64; 3]) -> Self {
        let [from, at] = [from, at].map(DVec3::from);
        // What is out of range stays where validation sees it.
        let anchor = if from.abs().cmple(DVec3::splat(MAX_MAGNITUDE.into())).all() { from } else { DVec3::ZERO };
        let [from, at] = [from, at].map(|point| (point - anchor).as_vec3());
        Self(tsuya_scene::Camera { anchor, ..tsuya_scene::Camera::look_at(from, at) })
    }

    /// Fails if it can't be rendered from, as [`Renderer::render`](crate::Renderer::render) would.
    pub fn validate(&self) -> Result<(), Error> {
        self.0.validate().map_err(|invalid| Error::invalid(invalid.within("the camera")))
    }

    /// Where the eye is.
    pub fn position(&self) -> [f32; 3] {
        self.0.points()[0].as_vec3().into()
    }

    /// The same in double precision.
    pub fn position_f64(&self) -> [f64; 3] {
        self.0.points()[0].into()
    }

    /// How it maps the scene to its image.
    pub fn projection(&self) -> Projection {
        self.0.projection
    }

    /// As [`Camera::with_distortion`] takes it, or empty.
    pub fn distortion(&self) -> &[f32] {
        &self.0.distortion
    }

    /// What is nearer is cut away.
    pub fn near(&self) -> f32 {
        self.0.near
    }

    /// What is farther is cut away.
    pub fn far(&self) -> Option<f32> {
        self.0.far
    }

    /// The lens's diameter.
    pub fn aperture(&self) -> f32 {
        self.0.aperture
    }

    /// The distance to the sharp plane.
    pub fn focus(&self) -> f32 {
        self.0.focus_distance()
    }

    /// Its `[camera]` table for a scene file.
    pub fn to_toml(&self) -> String {
        tsuya_formats::camera_text(&self.0)
    }

    /// Moves the view axis from the image's centre to the right and down, by shares of the image's height.
    pub fn with_shift(mut self, right: f32, down: f32) -> Self {
        self.0.shift = [right, down].into();
        self
    }

    /// Sets the direction that points up in the picture. Looking along it, -z is up, or y when looking along z.
    pub fn with_up(mut self, up: [f32; 3]) -> Self {
        self.0.up = up.into();
        self
    }

    /// Sets the vertical field of view, in degrees.
    pub fn with_fov(mut self, fov: f32) -> Self {
        self.0.fov = fov;
        self
    }

    /// Makes the rays parallel, over a view that is `height` tall in scene units.
    pub fn with_orthographic(mut self, height: f32) -> Self {
        (self.0.projection, self.0.height) = (Projection::Orthographic, Some(height));
        self
    }

    /// Sets how it maps the scene to its image. A fisheye's [field of view](Camera::with_fov) may pass 180°, and an
    /// equirectangular camera has none.
    pub fn with_projection(mut self, projection: Projection) -> Self {
        self.0.height.take_if(|_| projection != Projection::Orthographic);
        self.0.projection = projection;
        self
    }

    /// Bends the rays by OpenCV's coefficients: k1, k2, p1 and p2, then perhaps k3, and then perhaps k4, k5 and k6. A
    /// fisheye takes k1 to k4. The field of view stays the one that the lens would have without them.
    ///
    /// Pixels outside the lens's field, where its formula folds back, see nothing: they are black, or transparent.
    pub fn with_distortion(mut self, coefficients: &[f32]) -> Self {
        self.0.distortion = coefficients.to_vec();
        self
    }

    /// Sets the lens's diameter. The ray caster always looks through a pinhole.
    pub fn with_aperture(mut self, aperture: f32) -> Self {
        self.0.aperture = aperture;
        self
    }

    /// Sets the distance to the sharp plane, which is otherwise that of the point looked at.
    pub fn with_focus(mut self, focus: f32) -> Self {
        self.0.focus = Some(focus);
        self
    }

    /// Cuts away what is nearer than `depth` along the view axis, or in a fisheye or equirectangular view along the ray.
    /// That still casts shadows, and shows in mirrors.
    pub fn with_near(mut self, depth: f32) -> Self {
        self.0.near = depth;
        self
    }

    /// The same for what is farther than `depth`. The background shows in its place.
    pub fn with_far(mut self, depth: f32) -> Self {
        self.0.far = Some(depth);
        self
    }

    /// Moves it around the point that it looks at, by degrees to the right and up. It stops short of the poles.
    pub fn orbited(self, azimuth: f32, elevation: f32) -> Self {
        let camera = self.0;
        let ([right, down, _], offset) = (camera.axes().map(|axis| axis.as_vec3()), camera.from - camera.at);
        // A camera that is level turns about the world's vertical, however its `up` leans.
        let up = if right.y.abs() < 1e-3 && down.y <= 1e-3 { Vec3::Y } else { camera.up.normalize() };
        let (from_pole, mirror) = (offset.angle_between(up), if camera.mirrored { -1.0 } else { 1.0 });
        let tilt = (from_pole - elevation.to_radians()).clamp(POLE, PI - POLE) - from_pole;
        let turn =
            Quat::from_axis_angle(up, azimuth.to_radians() * mirror) * Quat::from_axis_angle(right * mirror, tilt);
        Self(tsuya_scene::Camera { from: camera.at + turn * offset, up, ..camera })
    }

    /// Moves it and the point that it looks at to the right and down, by shares of the view's height at that point.
    pub fn panned(mut self, right: f32, down: f32) -> Self {
        let camera = &mut self.0;
        let [rightward, downward, _] = camera.axes().map(|axis| axis.as_vec3());
        let distance =
            if camera.projection == Projection::Orthographic { 1.0 } else { camera.from.distance(camera.at) };
        let shift = (rightward * right + downward * down) * (camera.pixel_size(1).y as f32 * distance);
        (camera.from, camera.at) = (camera.from + shift, camera.at + shift);
        self
    }

    /// Magnifies what it looks at, by moving in or by narrowing an orthographic view. What was sharp stays so.
    pub fn zoomed(mut self, factor: f32) -> Self {
        let camera = &mut self.0;
        let (offset, distance) = (camera.from - camera.at, camera.from.distance(camera.at));
        if let Some(height) = &mut camera.height {
            *height /= factor;
        } else {
            camera.focus = camera.focus.map(|focus| (focus - (distance - distance / factor)).max(0.01 * distance));
            camera.from = camera.at + offset / factor;
        }
        self
    }
}
