//! Where the picture is taken from.

use glam::Vec3;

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
}

impl Camera {
    pub fn look_at(from: Vec3, at: Vec3) -> Self {
        let projection = Projection::Perspective;
        Self { from, at, up: Vec3::Y, projection, fov: 40.0, height: None, aperture: 0.0, focus: None }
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
        check::non_negative("aperture", self.aperture)?;
        self.focus.map_or(Ok(()), |focus| check::positive("focus", focus))
    }
}
