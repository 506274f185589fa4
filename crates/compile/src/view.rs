//! A camera as a matrix plus intrinsics.

use glam::{DVec3, Vec2, Vec3, Vec3A};
use tsuya_scene::{Camera, Projection};

use crate::{Bounds, Lens};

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
    /// A pixel's size at distance 1, which in an orthographic view is its size anywhere, and in a panoramic one its angle.
    pub pixel_size: Vec2,
    pub orthographic: bool,
    pub lens_radius: f32,
    pub focus: f32,
    /// The depth at which rays start.
    pub near: f32,
    /// The depth beyond which a camera ray's hit counts as a miss.
    pub far: Option<f32>,
    pub lens: Lens,
}

impl View {
    /// `camera` must be valid.
    pub fn new(camera: &Camera, width: u32, height: u32) -> Self {
        let [right, down, forward] = camera.axes().map(|axis| axis.as_vec3());
        Self {
            eye: camera.from,
            right,
            down,
            forward,
            principal: camera.principal(width, height).as_vec2(),
            pixel_size: camera.pixel_size_in(width, height).as_vec2(),
            orthographic: camera.projection == Projection::Orthographic,
            lens_radius: camera.aperture / 2.0,
            focus: camera.focus_distance(),
            near: camera.near,
            far: camera.far,
            lens: Lens::new(camera),
        }
    }

    /// The fields in order. It ends before `far` if that and the lens are plain, and before `near` if that is 0 too.
    pub fn to_vec(&self) -> Vec<f32> {
        let (vectors, pairs) = ([self.eye, self.right, self.down, self.forward], [self.principal, self.pixel_size]);
        let lens =
            [f32::from(self.orthographic), self.lens_radius, if self.lens_radius > 0.0 { self.focus } else { 0.0 }];
        let mut rest = [&[self.near, self.far.unwrap_or(0.0)][..], &self.lens.to_array()].concat();
        if self.far.is_none() && self.lens.is_straight() {
            rest.truncate(usize::from(self.near > 0.0));
        }
        [bytemuck::cast_slice(&vectors), bytemuck::cast_slice(&pairs), &lens, &rest[..]].concat()
    }

    /// From what `to_vec` gave.
    pub fn from_slice(numbers: &[f32]) -> Self {
        let [eye, right, down, forward] = [0, 3, 6, 9].map(|at| Vec3::from_slice(&numbers[at..]));
        let [principal, pixel_size] = [12, 14].map(|at| Vec2::from_slice(&numbers[at..]));
        Self {
            eye,
            right,
            down,
            forward,
            principal,
            pixel_size,
            orthographic: numbers[16] > 0.0,
            lens_radius: numbers[17],
            focus: numbers[18],
            near: numbers.get(19).copied().unwrap_or(0.0),
            far: numbers.get(20).copied().filter(|&far| far > 0.0),
            lens: numbers.get(21..).and_then(|rest| rest.try_into().ok()).map_or(Lens::Straight, Lens::from_array),
        }
    }

    /// Whether some hits of camera rays may count as misses.
    pub fn hides_hits(&self) -> bool {
        self.far.is_some() || self.lens.has_rim()
    }

    /// Where a pinhole sees a point, which may be outside the image, or cut away by `near` or `far`. `None` if it is
    /// behind a camera that is not panoramic, or outside the lens's field.
    pub fn pixel_of(&self, point: Vec3) -> Option<Vec2> {
        let offset = point.as_dvec3() - self.eye.as_dvec3();
        let local = DVec3::from([self.right, self.down, self.forward].map(|axis| axis.as_dvec3().dot(offset)));
        let seen = self.lens.project(if self.orthographic && local.z > 0.0 { local.with_z(1.0) } else { local })?;
        Some((seen / self.pixel_size.as_dvec2() + self.principal.as_dvec2()).as_vec2())
    }

    pub fn pinhole(self) -> Self {
        Self { lens_radius: 0.0, ..self }
    }

    /// The least and greatest pixel coordinates whose pinhole rays can meet `bounds`; `None` if it is behind the eye.
    /// The lens must be straight.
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
