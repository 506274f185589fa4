//! A camera as a matrix plus intrinsics.

use bytemuck::{Pod, Zeroable};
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
    /// The camera's own, which need not be square to `forward`.
    pub up: Vec3,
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
    pub motion: Option<ViewMotion>,
    /// Whether all rays are of the moment at which the shutter opens.
    pub is_frozen: bool,
}

/// A camera's keys as the shutter opens, and what is added to them until it closes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ViewMotion {
    pub eye_step: Vec3,
    /// From the eye to what it looks at.
    pub aim: [Vec3; 2],
    pub up: [Vec3; 2],
    /// A pixel's size grows by the first of these times the time, plus the second times its square.
    pub growth: [f32; 2],
    /// -1 where the view is mirrored.
    pub handedness: f32,
}

impl ViewMotion {
    fn new(camera: &Camera) -> Self {
        let (step, aim) = (camera.motion, camera.at - camera.from);
        let size = |time: f32| {
            let (at, fov) = (camera.at + (step.at - step.from) * time, camera.fov + step.fov * time);
            Camera { at, fov, ..camera.clone() }.pixel_size(1).y
        };
        let [halfway, last] = [0.5, 1.0].map(|time| (size(time) / size(0.0)) as f32 - 1.0);
        let is_along_up = aim.normalize().cross(camera.up.normalize()).length() < 1e-5;
        Self {
            eye_step: step.from,
            aim: [aim, step.at - step.from],
            up: [if is_along_up { -camera.axes()[1].as_vec3() } else { camera.up }, step.up],
            growth: [4.0 * halfway - last, 2.0 * last - 4.0 * halfway],
            handedness: if camera.mirrored { -1.0 } else { 1.0 },
        }
    }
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
            up: camera.up,
            principal: camera.principal(width, height).as_vec2(),
            pixel_size: camera.pixel_size_in(width, height).as_vec2(),
            orthographic: camera.projection == Projection::Orthographic,
            lens_radius: camera.aperture / 2.0,
            focus: camera.focus_distance(),
            near: camera.near,
            far: camera.far,
            lens: Lens::new(camera),
            motion: camera.moves().then(|| ViewMotion::new(camera)),
            is_frozen: false,
        }
    }

    /// The fields in order. It ends before `far` if that and all after it are plain, and before `near` if that is 0 too.
    pub fn to_vec(&self) -> Vec<f32> {
        let (vectors, pairs) = ([self.eye, self.right, self.down, self.forward], [self.principal, self.pixel_size]);
        let lens =
            [f32::from(self.orthographic), self.lens_radius, if self.lens_radius > 0.0 { self.focus } else { 0.0 }];
        let mut rest = [&[self.near, self.far.unwrap_or(0.0)][..], &self.lens.to_array()].concat();
        rest.extend(bytemuck::cast_slice::<_, f32>(self.motion.as_slice()));
        if self.far.is_none() && self.lens.is_straight() && self.motion.is_none() {
            rest.truncate(usize::from(self.near > 0.0));
        }
        [bytemuck::cast_slice(&vectors), bytemuck::cast_slice(&pairs), &lens, &rest[..]].concat()
    }

    /// From what `to_vec` gave. That lacks `up`, which moves no ray.
    pub fn from_slice(numbers: &[f32], up: Vec3) -> Self {
        let [eye, right, down, forward] = [0, 3, 6, 9].map(|at| Vec3::from_slice(&numbers[at..]));
        let [principal, pixel_size] = [12, 14].map(|at| Vec2::from_slice(&numbers[at..]));
        let lens_end = 21 + Lens::NUMBERS;
        Self {
            eye,
            right,
            down,
            forward,
            up,
            principal,
            pixel_size,
            orthographic: numbers[16] > 0.0,
            lens_radius: numbers[17],
            focus: numbers[18],
            near: numbers.get(19).copied().unwrap_or(0.0),
            far: numbers.get(20).copied().filter(|&far| far > 0.0),
            lens: numbers
                .get(21..lens_end)
                .and_then(|rest| rest.try_into().ok())
                .map_or(Lens::Straight, Lens::from_array),
            motion: numbers
                .get(lens_end..)
                .and_then(|rest| bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(rest)).ok()),
            is_frozen: false,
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

    /// With no blur, of the lens or of motion.
    pub fn pinhole(self) -> Self {
        Self { lens_radius: 0.0, motion: None, is_frozen: true, ..self }
    }

    /// Around all the points at which its rays start, in an image of this `size`.
    pub fn origins(&self, size: Vec2) -> Bounds {
        let growth = self.motion.map_or(1.0, |own| 1.0 + own.growth[0].abs() + own.growth[1].abs());
        let corner =
            ((self.principal.abs().max((size - self.principal).abs()) + 2.0) * self.pixel_size).length() * growth;
        // Distortion may widen the view.
        let slope = if self.lens.is_straight() { corner } else { 4.0 * corner };
        let spread = if self.orthographic { corner + self.near } else { self.near * (1.0 + slope) };
        let blur = if self.lens_radius > 0.0 { self.lens_radius * (1.0 + self.near / self.focus) } else { 0.0 };
        let reach = Vec3::splat(spread + blur);
        Bounds::around(self.eye, reach)
            .union(Bounds::around(self.eye + self.motion.map_or(Vec3::ZERO, |own| own.eye_step), reach))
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
