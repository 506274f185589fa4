//! Lights, and the background.

use std::sync::Arc;

use glam::{DVec3, Mat3, Quat, Vec3};

use crate::check::{self, Checked};
use crate::{Color, Image};

/// `intensity` is the radiance that a white diffuse surface facing the light sends back, at distance 1 for a point.
#[derive(Clone, Debug, PartialEq)]
pub enum Light {
    Ambient {
        intensity: Color,
    },
    /// `direction` is the way the light travels, and `angle` the diameter of its disk in degrees.
    Directional {
        direction: Vec3,
        intensity: Color,
        angle: f32,
    },
    Point {
        position: Vec3,
        intensity: Color,
        cone: Option<Cone>,
    },
}

/// What makes a point a spot light. It fades between two angles from its axis, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    pub direction: Vec3,
    pub inner_angle: f32,
    pub outer_angle: f32,
    pub falloff: Falloff,
}

/// How a spot light fades, as t runs with the cosine from 0 at its outer angle to 1 at its inner one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Falloff {
    /// t².
    #[default]
    Square,
    /// t⁴.
    Fourth,
    /// 3t² - 2t³.
    Smooth,
}

impl Light {
    /// One that was measured from the origin, as measured from `anchor`.
    pub fn anchored_at(mut self, anchor: DVec3) -> Self {
        if let Self::Point { position, .. } = &mut self {
            *position = (position.as_dvec3() - anchor).as_vec3();
        }
        self
    }

    pub fn validate(&self) -> Checked {
        let (Self::Ambient { intensity } | Self::Directional { intensity, .. } | Self::Point { intensity, .. }) = *self;
        check::radiance("intensity", intensity)?;
        match *self {
            Self::Ambient { .. } => Ok(()),
            Self::Directional { direction, angle, .. } => {
                check::direction("direction", direction).and(check::within("angle", angle, 0.0..=180.0))
            }
            Self::Point { position, cone, .. } => {
                check::vector("position", position).and(cone.map_or(Ok(()), Cone::validate))
            }
        }
    }
}

impl Cone {
    fn validate(self) -> Checked {
        check::direction("direction", self.direction)?;
        check::within("outer_angle", self.outer_angle, 0.1..=180.0)?;
        check::within("inner_angle", self.inner_angle, 0.0..=self.outer_angle)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Background {
    pub sky: Sky,
    /// Camera rays that miss get an alpha of 0. The sky still lights the scene.
    pub transparent: bool,
    /// What the camera sees in place of the sky.
    pub backdrop: Option<Color>,
    pub floor: Option<Floor>,
    pub depth_cue: Option<DepthCue>,
}

/// Under the ray caster, what lies behind `center` fades into the background, and is gone at `length` behind it.
#[derive(Clone, Copy, Debug)]
pub struct DepthCue {
    pub center: Vec3,
    pub length: f32,
}

impl DepthCue {
    pub fn validate(&self) -> Checked {
        check::vector("center", self.center).and(check::positive("length", self.length))
    }
}

/// A pale, level floor. The camera sees only the shadows on it, as a darkening of the background.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub height: f32,
    /// A shadow fades with its caster's distance, to nothing at this one.
    pub reach: f32,
    /// It also fades toward the image's edges, over this share of the shorter side.
    pub fade: f32,
}

impl Floor {
    pub fn validate(&self) -> Checked {
        check::number("height", self.height).and(check::positive("reach", self.reach)).and(check::within(
            "fade",
            self.fade,
            0.0..=0.5,
        ))
    }
}

/// The light that comes from infinitely far away.
#[derive(Clone, Debug)]
pub enum Sky {
    Color(Color),
    Gradient {
        bottom: Color,
        top: Color,
    },
    Image(Environment),
    /// Light for a camera that looks along -z, turned about y by some degrees. Then it is tilted from y to the camera's up.
    Studio {
        style: Studio,
        intensity: Color,
        rotation: f32,
    },
    Daylight(Daylight),
}

crate::named_enum! {
    /// A way to light a product.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Studio {
        /// Large, neutral soft boxes with dark gaps between them.
        #[default]
        Soft = "soft",
        /// One small box from the side and two rim lights, in a dark room.
        Dramatic = "dramatic",
        /// A warm sun, a blue sky and a horizon.
        Outdoor = "outdoor",
        /// Even light from all sides, which shows colours as they are.
        Flat = "flat",
    }
}

impl Studio {
    /// From y to a camera's `up`. One whose `right` is level, and whose up only leans with its view, still has y.
    #[doc(hidden)]
    pub fn tilt(up: Vec3, right: Vec3) -> Option<Mat3> {
        let up = up.normalize();
        // Upside down, it is rolled about the way that its camera looks.
        let turn = if up.y < -0.999 {
            Quat::from_rotation_z(std::f32::consts::PI)
        } else {
            Quat::from_rotation_arc(Vec3::Y, up)
        };
        (up.y <= 1e-3 || (right.y.abs() >= 1e-3 && up.y < 0.999_999)).then(|| Mat3::from_quat(turn))
    }
}

/// A clear sky with its sun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Daylight {
    /// Of the sun, in degrees above the horizon.
    pub elevation: f32,
    /// Of the sun, in degrees from -z, which is north, toward +x, which is east.
    pub azimuth: f32,
    /// From 1 for the clearest air to 10 for haze.
    pub turbidity: f32,
    /// Of the ground, which fills the lower half.
    pub albedo: Color,
    pub intensity: Color,
    /// Whether the sun itself shines.
    pub sun: bool,
}

impl Default for Daylight {
    fn default() -> Self {
        Self {
            elevation: 45.0,
            azimuth: 135.0,
            turbidity: 3.0,
            albedo: Color::splat(0.3),
            intensity: Color::ONE,
            sun: true,
        }
    }
}

impl Daylight {
    pub fn validate(&self) -> Checked {
        check::within("elevation", self.elevation, 0.0..=90.0).and(check::number("azimuth", self.azimuth))?;
        check::within("turbidity", self.turbidity, 1.0..=10.0).and(check::reflectance("albedo", self.albedo))?;
        check::radiance("intensity", self.intensity)
    }
}

/// An equirectangular image with -z at its centre, +x to the right of that, and +y on top.
#[derive(Clone, Debug)]
pub struct Environment {
    pub image: Arc<Image>,
    pub intensity: Color,
    /// About y, in degrees, anticlockwise from above.
    pub rotation: f32,
    /// Without interpolation.
    pub nearest: bool,
}

impl Environment {
    pub fn new(image: Arc<Image>) -> Self {
        Self { image, intensity: Color::ONE, rotation: 0.0, nearest: false }
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self::Color(Color::ZERO)
    }
}

impl Background {
    pub fn validate(&self) -> Checked {
        self.backdrop.map_or(Ok(()), |color| check::radiance("backdrop", color))?;
        self.floor.as_ref().map_or(Ok(()), Floor::validate)?;
        self.depth_cue.as_ref().map_or(Ok(()), DepthCue::validate)?;
        match self.sky {
            Sky::Studio { intensity, rotation, .. } => {
                check::radiance("intensity", intensity).and(check::number("rotation", rotation))
            }
            Sky::Daylight(daylight) => daylight.validate(),
            Sky::Color(color) => check::radiance("color", color),
            Sky::Gradient { bottom, top } => check::radiance("gradient", bottom).and(check::radiance("gradient", top)),
            Sky::Image(Environment { ref image, intensity, rotation, .. }) => {
                image.validate().and(check::radiance("intensity", intensity)).and(check::number("rotation", rotation))
            }
        }
    }
}
