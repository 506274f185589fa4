//! Lights and the background, ready for shading.

use glam::Vec3;
use tsuya_scene::{Color, Light, Scene, Sky};

/// A light with no size. Only a shadow ray aimed at it can find it.
#[derive(Clone, Copy, Debug)]
pub enum Punctual {
    Directional { toward: Vec3, intensity: Color },
    Point { position: Vec3, intensity: Color },
}

pub struct Lights {
    pub ambient: Color,
    pub punctual: Vec<Punctual>,
    pub sky_bottom: Color,
    pub sky_top: Color,
    pub transparent: bool,
}

impl Lights {
    pub(crate) fn new(scene: &Scene) -> Self {
        let (mut ambient, mut punctual) = (Color::ZERO, Vec::new());
        for light in &scene.lights {
            match *light {
                Light::Ambient { intensity } => ambient += intensity,
                Light::Directional { direction, intensity } => {
                    punctual.push(Punctual::Directional { toward: -direction.normalize(), intensity });
                }
                Light::Point { position, intensity } => punctual.push(Punctual::Point { position, intensity }),
            }
        }
        let (sky_bottom, sky_top) = match scene.background.sky {
            Sky::Color(color) => (color, color),
            Sky::Gradient { bottom, top } => (bottom, top),
        };
        Self { ambient, punctual, sky_bottom, sky_top, transparent: scene.background.transparent }
    }
}
