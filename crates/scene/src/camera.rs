//! Where the picture is taken from.

use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::check::{self, Checked};

crate::named_enum! {
    #[derive(Default)]
    pub enum Projection {
        #[default]
        Perspective = "perspective",
        Orthographic = "orthographic",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    pub from: Vec3,
    pub at: Vec3,
    pub up: Vec3,
    pub projection: Projection,
    /// Vertical, in degrees.
    pub fov: f32,
    /// What an orthographic view spans vertically; by default what `fov` spans at `at`.
    pub height: Option<f32>,
    /// The thin lens's diameter.
    pub aperture: f32,
    /// The distance to the sharp plane; by default that of `at`.
    pub focus: Option<f32>,
    /// From the image's centre right and down to the view axis, as shares of the image's height.
    pub shift: Vec2,
    /// A pixel's width over its height.
    pub pixel_aspect: f32,
    /// Whether left and right are swapped.
    pub mirrored: bool,
}

impl Camera {
    pub fn look_at(from: Vec3, at: Vec3) -> Self {
        let projection = Projection::Perspective;
        Self {
            from,
            at,
            up: Vec3::Y,
            projection,
            fov: 40.0,
            height: None,
            aperture: 0.0,
            focus: None,
            shift: Vec2::ZERO,
            pixel_aspect: 1.0,
            mirrored: false,
        }
    }

    /// Right, down and forward. Looking along `up`, the top of the picture is -z, or y when looking along z.
    pub fn axes(&self) -> [DVec3; 3] {
        let forward = (self.at.as_dvec3() - self.from.as_dvec3()).normalize();
        let mut sides = [self.up.as_dvec3().normalize(), DVec3::NEG_Z].into_iter().map(|up| forward.cross(up));
        let right = sides.find(|right| right.length() > 1e-6).unwrap_or(forward.cross(DVec3::Y)).normalize();
        [if self.mirrored { -right } else { right }, forward.cross(right), forward]
    }

    /// At distance 1, which in an orthographic view is its size anywhere.
    pub fn pixel_size(&self, image_height: u32) -> DVec2 {
        let mut span = 2.0 * (f64::from(self.fov).to_radians() / 2.0).tan();
        if self.projection == Projection::Orthographic {
            span = self.height.map_or(span * self.from.as_dvec3().distance(self.at.as_dvec3()), f64::from);
        }
        DVec2::new(self.pixel_aspect.into(), 1.0) * (span / f64::from(image_height))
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
        let opens = self.fov >= 1e-6 && self.fov < 180.0;
        check::require(opens, "fov", "is out of range", "give the vertical angle in degrees, above 0 and below 180")?;
        if let Some(height) = self.height {
            check::positive("height", height)?;
            let mend = "add `projection = \"orthographic\"`, or use `fov`";
            let orthographic = self.projection == Projection::Orthographic;
            check::require(orthographic, "height", "means nothing to a perspective camera", mend)?;
        }
        self.shift.to_array().into_iter().try_for_each(|shift| check::within("shift", shift, -1e5..=1e5))?;
        check::within("pixel_aspect", self.pixel_aspect, 1e-3..=1e3)?;
        check::non_negative("aperture", self.aperture)?;
        self.focus.map_or(Ok(()), |focus| check::positive("focus", focus))
    }
}
