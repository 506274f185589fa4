//! Lights, and the background.

use glam::Vec3;

use crate::Color;
use crate::check::{self, Checked};

/// `intensity` is the radiance that a white diffuse surface facing the light sends back, at distance 1 for a point.
#[derive(Clone, Debug, PartialEq)]
pub enum Light {
    Ambient {
        intensity: Color,
    },
    /// `direction` is the way the light travels.
    Directional {
        direction: Vec3,
        intensity: Color,
    },
    Point {
        position: Vec3,
        intensity: Color,
    },
}

impl Light {
    pub fn validate(&self) -> Checked {
        let (Self::Ambient { intensity } | Self::Directional { intensity, .. } | Self::Point { intensity, .. }) = *self;
        check::radiance("intensity", intensity)?;
        match *self {
            Self::Ambient { .. } => Ok(()),
            Self::Directional { direction, .. } => check::direction("direction", direction),
            Self::Point { position, .. } => check::vector("position", position),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Background {
    pub sky: Sky,
    /// Camera rays that miss get an alpha of 0. The sky still lights the scene.
    pub transparent: bool,
}

/// The light that comes from infinitely far away.
#[derive(Clone, Debug)]
pub enum Sky {
    Color(Color),
    Gradient { bottom: Color, top: Color },
}

impl Default for Sky {
    fn default() -> Self {
        Self::Color(Color::ZERO)
    }
}

impl Background {
    pub fn validate(&self) -> Checked {
        match self.sky {
            Sky::Color(color) => check::radiance("color", color),
            Sky::Gradient { bottom, top } => check::radiance("gradient", bottom).and(check::radiance("gradient", top)),
        }
    }
}
