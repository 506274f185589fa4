//! A camera as a matrix plus intrinsics.

use glam::{DVec3, Vec2, Vec3, Vec3A};
use tsuya_scene::{Camera, Projection};

use crate::Bounds;

/// Pixel coordinates run right and down from the image's top left corner; a pixel's centre is at its halves.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub eye: Vec3,
    /// With `down` and `forward`, an orthonormal basis of either handedness.
    pub right: Vec3,
    pub down: Vec3,
    pub forward: Vec3,
    /// Where the view axis meets the image, in pixels.
    pub principal: Vec2,
    /// A pixel's size at distance 1, which in an orthographic view is its size anywhere.
    pub pixel_size: Vec2,
    pub orthographic: bool,
    pub lens_radius: f32,
    pub focus: f32,
}

impl View {
    /// `camera` must be valid.
    pub fn new(camera: &Camera, width: u32, height: u32) -> Self {
        let to_target = camera.at.as_dvec3() - camera.from.as_dvec3();
        let forward = to_target.normalize();
        // Looking along `up`, the top of the picture is -z, or y when looking along z.
        let right = [camera.up.as_dvec3().normalize(), DVec3::NEG_Z]
            .into_iter()
            .map(|up| forward.cross(up))
            .find(|right| right.length() > 1e-6)
            .unwrap_or(forward.cross(DVec3::Y))
            .normalize();
        let orthographic = camera.projection == Projection::Orthographic;
        let mut span = 2.0 * (f64::from(camera.fov).to_radians() / 2.0).tan();
        if orthographic {
            span = camera.height.map_or(span * to_target.length(), f64::from);
        }
        Self {
            eye: camera.from,
            right: right.as_vec3(),
            down: forward.cross(right).as_vec3(),
            forward: forward.as_vec3(),
            principal: Vec2::new(width as f32, height as f32) / 2.0,
            pixel_size: Vec2::splat((span / f64::from(height)) as f32),
            orthographic,
            lens_radius: camera.aperture / 2.0,
            focus: camera.focus.unwrap_or(to_target.length() as f32),
        }
    }

    pub fn pinhole(self) -> Self {
        Self { lens_radius: 0.0, ..self }
    }

    /// The least and greatest pixel coordinates whose pinhole rays can meet `bounds`; `None` if it is behind the eye.
    #[inline]
    pub fn project(&self, bounds: Bounds) -> Option<(Vec2, Vec2)> {
        let bounds = bounds.padded();
        let eye = Vec3A::from(self.eye);
        let center = 0.5 * (bounds.min + bounds.max) - eye;
        let reach = 0.5 * (bounds.max - bounds.min) + crate::PADDING * eye.abs().max_element();
        let axes = [self.right, self.down, self.forward].map(Vec3A::from);
        let [x, y, depth] = axes.map(|axis| center.dot(axis));
        let [reach_x, reach_y, reach_depth] = axes.map(|axis| reach.dot(axis.abs()));
        let (near, far) = (depth - reach_depth, depth + reach_depth);
        let (mut low, mut high) = (Vec2::new(x - reach_x, y - reach_y), Vec2::new(x + reach_x, y + reach_y));
        if !self.orthographic {
            // A box that reaches the eye's plane spreads without limit, which dividing by almost zero expresses.
            let near = near.max(f32::MIN_POSITIVE);
            (low, high) = ((low / near).min(low / far), (high / near).max(high / far));
        }
        (far > 0.0).then(|| (low / self.pixel_size + self.principal, high / self.pixel_size + self.principal))
    }
}
