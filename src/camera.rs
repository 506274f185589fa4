//! Where a picture is taken from.

use tsuya_scene::Projection;

use crate::Error;

/// A perspective or orthographic camera with a thin lens.
#[derive(Clone, Debug)]
#[must_use]
pub struct Camera(pub(crate) tsuya_scene::Camera);

impl Camera {
    /// A pinhole camera with y up and a vertical field of view of 40°.
    pub fn look_at(from: [f32; 3], at: [f32; 3]) -> Self {
        Self(tsuya_scene::Camera::look_at(from.into(), at.into()))
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.0.validate().map_err(|invalid| Error::invalid(invalid.within("the camera")))
    }

    /// Where the eye is.
    pub fn position(&self) -> [f32; 3] {
        self.0.from.into()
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
}
