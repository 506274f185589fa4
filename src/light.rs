//! Lights, and the background.

use tsuya_scene::Sky;

/// A light. Its intensity is the radiance that a white diffuse surface facing it sends back.
#[derive(Clone, Debug)]
#[must_use]
pub struct Light(pub(crate) tsuya_scene::Light);

impl Light {
    /// Light from all around that the camera doesn't see.
    pub fn ambient(intensity: [f32; 3]) -> Self {
        Self(tsuya_scene::Light::Ambient { intensity: intensity.into() })
    }

    /// Parallel light that travels along `direction`.
    pub fn directional(direction: [f32; 3], intensity: [f32; 3]) -> Self {
        Self(tsuya_scene::Light::Directional { direction: direction.into(), intensity: intensity.into() })
    }

    /// Light from a point. It has `intensity` at distance 1, and falls off with the distance squared.
    pub fn point(position: [f32; 3], intensity: [f32; 3]) -> Self {
        Self(tsuya_scene::Light::Point { position: position.into(), intensity: intensity.into() })
    }
}

/// What rays see when they hit nothing. It lights the scene under the path tracer, and is black by default.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Background(pub(crate) tsuya_scene::Background);

impl Background {
    fn of(sky: Sky) -> Self {
        Self(tsuya_scene::Background { sky, transparent: false })
    }

    /// The same colour all around.
    pub fn color(color: [f32; 3]) -> Self {
        Self::of(Sky::Color(color.into()))
    }

    /// From one colour straight down to another straight up.
    pub fn gradient(bottom: [f32; 3], top: [f32; 3]) -> Self {
        Self::of(Sky::Gradient { bottom: bottom.into(), top: top.into() })
    }

    /// Whether camera rays that miss get an alpha of 0.
    pub fn with_transparent(mut self, transparent: bool) -> Self {
        self.0.transparent = transparent;
        self
    }
}
