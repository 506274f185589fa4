//! Where the picture is taken from.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::check::{self, Checked, Invalid};

crate::named_enum! {
    /// How a camera maps the scene to its image.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Projection {
        /// Through a pinhole or a thin lens.
        #[default]
        Perspective = "perspective",
        /// By parallel rays.
        Orthographic = "orthographic",
        /// OpenCV's fisheye: without distortion, the distance from the image's centre grows evenly with the angle.
        Fisheye = "fisheye",
        /// The whole sphere, with longitude across the image and latitude down it.
        Equirectangular = "equirectangular",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The point that `from` and `at` are measured from. To be rendered, it must be the scene's.
    pub anchor: DVec3,
    pub from: Vec3,
    pub at: Vec3,
    pub up: Vec3,
    pub projection: Projection,
    /// Vertical, in degrees, as it would be without distortion.
    pub fov: f32,
    /// In OpenCV's order: k1, k2, p1, p2, k3, k4, k5 and k6, or for a fisheye k1 to k4.
    pub distortion: Vec<f32>,
    /// What an orthographic view spans vertically; by default what `fov` spans at `at`.
    pub height: Option<f32>,
    /// The thin lens's diameter.
    pub aperture: f32,
    /// The distance to the sharp plane; by default that of `at`.
    pub focus: Option<f32>,
    /// What is nearer or farther than these is cut away: along the view axis, or in a panoramic view along the ray.
    pub near: f32,
    pub far: Option<f32>,
    /// From the image's centre right and down to the view axis, as shares of the image's height.
    pub shift: Vec2,
    /// A pixel's width over its height.
    pub pixel_aspect: f32,
    /// Whether left and right are swapped.
    pub mirrored: bool,
    pub motion: CameraMotion,
}

/// What is added to a camera's keys, evenly, while the shutter is open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraMotion {
    pub from: Vec3,
    pub at: Vec3,
    pub up: Vec3,
    pub fov: f32,
}

impl Camera {
    pub fn look_at(from: Vec3, at: Vec3) -> Self {
        let projection = Projection::Perspective;
        Self {
            anchor: DVec3::ZERO,
            from,
            at,
            up: Vec3::Y,
            projection,
            fov: 40.0,
            distortion: Vec::new(),
            height: None,
            aperture: 0.0,
            focus: None,
            near: 0.0,
            far: None,
            shift: Vec2::ZERO,
            pixel_aspect: 1.0,
            mirrored: false,
            motion: CameraMotion::default(),
        }
    }

    pub fn moves(&self) -> bool {
        self.motion != CameraMotion::default()
    }

    /// As it is when the shutter closes.
    pub fn closing(&self) -> Self {
        let CameraMotion { from, at, up, fov } = self.motion;
        let (from, at, up, fov) = (self.from + from, self.at + at, self.up + up, self.fov + fov);
        Self { from, at, up, fov, motion: CameraMotion::default(), ..self.clone() }
    }

    /// `from` and `at`, measured from the origin.
    pub fn points(&self) -> [DVec3; 2] {
        [self.from, self.at].map(|point| self.anchor + point.as_dvec3())
    }

    /// The same camera, measured from another point.
    pub fn anchored_at(&self, anchor: DVec3) -> Self {
        let [from, at] = [self.from, self.at].map(|point| (point.as_dvec3() - (anchor - self.anchor)).as_vec3());
        Self { anchor, from, at, ..self.clone() }
    }

    /// Right, down and forward. Looking along `up`, the top of the picture is -z, or y when looking along z.
    pub fn axes(&self) -> [DVec3; 3] {
        let forward = (self.at.as_dvec3() - self.from.as_dvec3()).normalize();
        let mut sides = [self.up.as_dvec3().normalize(), DVec3::NEG_Z].into_iter().map(|up| forward.cross(up));
        let right = sides.find(|right| right.length() > 1e-6).unwrap_or(forward.cross(DVec3::Y)).normalize();
        [if self.mirrored { -right } else { right }, forward.cross(right), forward]
    }

    /// Whether it may look sideways or back.
    pub fn is_panoramic(&self) -> bool {
        matches!(self.projection, Projection::Fisheye | Projection::Equirectangular)
    }

    pub fn bends_lines(&self) -> bool {
        self.is_panoramic() || self.distortion.iter().any(|&term| term != 0.0)
    }

    /// At distance 1, which in an orthographic view is its size anywhere, and in a panoramic one its angle. It takes an
    /// equirectangular image to be twice as wide as high.
    pub fn pixel_size(&self, image_height: u32) -> DVec2 {
        let angle = f64::from(self.fov).to_radians();
        let flat = 2.0 * (angle / 2.0).tan();
        let span = match self.projection {
            Projection::Perspective => flat,
            Projection::Orthographic => {
                self.height.map_or(flat * self.from.as_dvec3().distance(self.at.as_dvec3()), f64::from)
            }
            Projection::Fisheye => angle,
            Projection::Equirectangular => PI,
        };
        DVec2::new(self.pixel_aspect.into(), 1.0) * (span / f64::from(image_height))
    }

    /// The same for an image of any shape.
    pub fn pixel_size_in(&self, width: u32, height: u32) -> DVec2 {
        let size = self.pixel_size(height);
        if self.projection == Projection::Equirectangular { size.with_x(TAU / f64::from(width)) } else { size }
    }

    /// Where the view axis meets the image, in pixels from its top left corner.
    pub fn principal(&self, width: u32, height: u32) -> DVec2 {
        DVec2::new(width.into(), height.into()) / 2.0 + self.shift.as_dvec2() * f64::from(height)
    }

    pub fn focus_distance(&self) -> f32 {
        self.focus.unwrap_or(self.from.as_dvec3().distance(self.at.as_dvec3()) as f32)
    }

    pub fn validate(&self) -> Checked {
        check::vector("from", self.from)?;
        check::vector("at", self.at)?;
        let apart = self.from.distance(self.at) >= check::MIN_LENGTH;
        check::require(
            apart,
            "at",
            "is the same point as `from`",
            "move one of them, so that the view has a direction",
        )?;
        check::direction("up", self.up)?;
        check::number("fov", self.fov)?;
        // A fisheye's circle may be much smaller than its image.
        let widest = if self.is_panoramic() { 1000.0 } else { 180.0 };
        if self.fov < 1e-6 || self.fov >= widest {
            let mend = format!("give the vertical angle in degrees, above 0 and below {widest}");
            return Err(Invalid::new("fov", "is out of range", mend));
        }
        if let Some(height) = self.height {
            check::positive("height", height)?;
            let mend = "add `projection = \"orthographic\"`, or use `fov`";
            let orthographic = self.projection == Projection::Orthographic;
            check::require(orthographic, "height", &self.idle(), mend)?;
        }
        self.shift.to_array().into_iter().try_for_each(|shift| check::within("shift", shift, -1e5..=1e5))?;
        check::within("pixel_aspect", self.pixel_aspect, 1e-3..=1e3)?;
        check::non_negative("near", self.near)?;
        check::non_negative("aperture", self.aperture)?;
        self.focus.map_or(Ok(()), |focus| check::positive("focus", focus))?;
        if let Some(far) = self.far {
            check::positive("far", far)?;
            check::require(far > self.near, "far", "is not beyond `near`", "give a greater distance")?;
        }
        self.validate_lens()?;
        let closing = self.moves().then(|| self.closing().validate().err()).flatten();
        closing.map_or(Ok(()), |Invalid { key, problem, mend, .. }| {
            Err(Invalid::new("motion", format!("leads to a value of `{key}` that {problem}"), mend))
        })
    }

    /// Goes on from a key that its projection has no use for.
    fn idle(&self) -> String {
        let article = if matches!(self.projection, Projection::Perspective | Projection::Fisheye) { "a" } else { "an" };
        format!("means nothing to {article} {} camera", self.projection)
    }

    fn validate_lens(&self) -> Checked {
        let is_whole = self.projection == Projection::Equirectangular;
        let is_plain = is_whole || self.projection == Projection::Orthographic;
        let idle = [
            ("aperture", self.is_panoramic() && self.aperture > 0.0),
            ("shift", is_whole && self.shift != Vec2::ZERO),
            ("pixel_aspect", is_whole && self.pixel_aspect != 1.0),
            ("distortion", is_plain && !self.distortion.is_empty()),
        ];
        if let Some((key, _)) = idle.into_iter().find(|&(_, is_set)| is_set) {
            return Err(Invalid::new(key, self.idle(), "leave it out"));
        }
        let (counts, mend): (&[usize], _) = match self.projection {
            Projection::Fisheye => (&[0, 4], "give a fisheye's k1, k2, k3 and k4"),
            _ => (&[0, 4, 5, 8, 12, 14], "give k1, k2, p1 and p2, then perhaps k3, and then perhaps k4, k5 and k6"),
        };
        if !counts.contains(&self.distortion.len()) {
            return Err(Invalid::new("distortion", format!("has {} numbers", self.distortion.len()), mend));
        }
        self.distortion.iter().try_for_each(|&term| check::within("distortion", term, -1e5..=1e5))?;
        let is_known = self.distortion.iter().skip(8).all(|&term| term == 0.0);
        check::require(is_known, "distortion", "has a thin prism or a tilt", "calibrate with at most 8 coefficients")
    }
}
