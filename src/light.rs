//! Lights, and the background.

use tsuya_scene::{Cone, Daylight, Environment, Floor, Sky, Studio};

use crate::Texture;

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
        Self::sun(direction, intensity, 0.0)
    }

    /// The same from a disk that is `angle` degrees across, which softens shadows. The real sun's is 0.53.
    pub fn sun(direction: [f32; 3], intensity: [f32; 3], angle: f32) -> Self {
        Self(tsuya_scene::Light::Directional { direction: direction.into(), intensity: intensity.into(), angle })
    }

    /// Light from a point. It has `intensity` at distance 1, and falls off with the distance squared.
    pub fn point(position: [f32; 3], intensity: [f32; 3]) -> Self {
        Self(tsuya_scene::Light::Point { position: position.into(), intensity: intensity.into(), cone: None })
    }

    /// A point that shines along `direction`, and fades between two angles from it.
    pub fn spot(
        position: [f32; 3],
        direction: [f32; 3],
        intensity: [f32; 3],
        [inner_angle, outer_angle]: [f32; 2],
    ) -> Self {
        let cone = Some(Cone { direction: direction.into(), inner_angle, outer_angle, falloff: Default::default() });
        Self(tsuya_scene::Light::Point { position: position.into(), intensity: intensity.into(), cone })
    }
}

/// What rays see when they hit nothing. It lights the scene under the path tracer, and is black by default.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Background(pub(crate) tsuya_scene::Background);

impl Background {
    fn of(sky: Sky) -> Self {
        Self(tsuya_scene::Background { sky, ..Default::default() })
    }

    /// The same colour all around.
    pub fn color(color: [f32; 3]) -> Self {
        Self::of(Sky::Color(color.into()))
    }

    /// From one colour straight down to another straight up.
    pub fn gradient(bottom: [f32; 3], top: [f32; 3]) -> Self {
        Self::of(Sky::Gradient { bottom: bottom.into(), top: top.into() })
    }

    /// An equirectangular image with -z at its centre, times `intensity`, and turned about y by `degrees`. Of the
    /// texture's settings, only [`Texture::with_nearest`] counts.
    pub fn image(Texture(texture): Texture, intensity: f32, degrees: f32) -> Self {
        let (intensity, nearest) = (glam::Vec3::splat(intensity), texture.nearest);
        Self::of(Sky::Image(Environment { image: texture.image, intensity, rotation: degrees, nearest }))
    }

    /// Neutral, soft light for a camera that looks along -z, turned about y by `degrees`. With no floor, it is then tilted
    /// from y to the camera's up. Under the ray caster, a few lights that go with the camera stand in for it.
    pub fn studio(intensity: f32, degrees: f32) -> Self {
        Self::of(Sky::Studio { style: Studio::default(), intensity: glam::Vec3::splat(intensity), rotation: degrees })
    }

    /// Chooses among the studios. Other backgrounds have no style.
    pub fn with_style(mut self, studio: Studio) -> Self {
        if let Sky::Studio { style, .. } = &mut self.0.sky {
            *style = studio;
        }
        self
    }

    /// A clear sky with its sun, by Hosek and Wilkie's model. The sun stands `elevation` degrees above the horizon, and
    /// `azimuth` degrees from -z toward +x. `turbidity` runs from 1 for the clearest air to 10 for haze.
    pub fn daylight(elevation: f32, azimuth: f32, turbidity: f32) -> Self {
        Self::of(Sky::Daylight(Daylight { elevation, azimuth, turbidity, ..Daylight::default() }))
    }

    /// Sets the albedo of daylight's ground, which is 0.3 at first. Other backgrounds have none.
    pub fn with_ground(mut self, albedo: [f32; 3]) -> Self {
        if let Sky::Daylight(daylight) = &mut self.0.sky {
            daylight.albedo = albedo.into();
        }
        self
    }

    /// Whether daylight's sun shines, or only its sky.
    pub fn with_sun(mut self, sun: bool) -> Self {
        if let Sky::Daylight(daylight) = &mut self.0.sky {
            daylight.sun = sun;
        }
        self
    }

    /// Gives an image, daylight or the studio an intensity for each of red, green and blue. Other backgrounds have none.
    pub fn with_intensity(mut self, color: [f32; 3]) -> Self {
        if let Sky::Image(Environment { intensity, .. })
        | Sky::Studio { intensity, .. }
        | Sky::Daylight(Daylight { intensity, .. }) = &mut self.0.sky
        {
            *intensity = color.into();
        }
        self
    }

    /// Shows the camera this colour in its place. It still lights the scene.
    pub fn with_backdrop(mut self, color: [f32; 3]) -> Self {
        self.0.backdrop = Some(color.into());
        self
    }

    /// Adds a pale floor at y = `height`, of which the camera sees only the shadows. Those fade with their caster's
    /// distance, to nothing at `reach`.
    pub fn with_floor(self, height: f32, reach: f32) -> Self {
        self.with_fading_floor(height, reach, 0.0)
    }

    /// The same with shadows that also fade toward the image's edges, over the share `fade` of its shorter side.
    pub fn with_fading_floor(mut self, height: f32, reach: f32, fade: f32) -> Self {
        self.0.floor = Some(Floor { height, reach, fade });
        self
    }

    /// Lets the ray caster fade what lies behind `center` into the background. It is gone at `length` behind it.
    pub fn with_depth_cue(mut self, center: [f32; 3], length: f32) -> Self {
        self.0.depth_cue = Some(tsuya_scene::DepthCue { center: center.into(), length });
        self
    }

    /// Whether camera rays that miss get an alpha of 0.
    pub fn with_transparent(mut self, transparent: bool) -> Self {
        self.0.transparent = transparent;
        self
    }
}
