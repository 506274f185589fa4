//! Lights and the background, ready for shading.

mod daylight;
mod environment;
mod floor;
mod lamps;
mod studio;
mod tree;

use bytemuck::{Pod, Zeroable};
pub use environment::Environment;
pub use floor::Floor;
use glam::{Mat3, Vec3};
pub use lamps::{Lamp, Lamps};
pub use studio::STUDIO_EDITION;
pub use tree::{Cluster, Fork};
use tsuya_scene::{Background, Color, Cone, DepthCue, Falloff, Light, Scene, Sky, Studio};

use crate::View;
use crate::material::Materials;
use crate::primitive::Primitives;

/// Up to this many point lights each get a shadow ray at every bounce, which leaves no noise. More join the lamps.
const FEW_POINTS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Sun {
    pub toward: Vec3,
    pub intensity: Color,
    /// 1 - cos of its disk's radius. At 0 it has no size, and only a shadow ray can find it.
    pub versine: f32,
    /// Under the ray caster.
    pub casts_shadows: bool,
}

/// With c the cosine to `axis` and t = clamp(c `cone_scale` + `cone_offset`, 0, 1), it sends out `intensity` × t² times
/// the polynomial in t whose coefficients are `falloff`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    pub position: Vec3,
    pub cone_scale: f32,
    pub axis: Vec3,
    pub cone_offset: f32,
    pub intensity: Color,
    padding: f32,
    pub falloff: Vec3,
    more_padding: f32,
}

pub struct Lights {
    pub ambient: Color,
    pub suns: Vec<Sun>,
    pub points: Vec<Point>,
    pub lamps: Lamps,
    /// Where there is one, the gradient is black.
    pub environment: Option<Environment>,
    pub sky_bottom: Color,
    pub sky_top: Color,
    pub transparent: bool,
    pub backdrop: Option<Color>,
    pub floor: Option<Floor>,
    pub depth_cue: Option<DepthCue>,
    /// With its intensity, if that is the environment.
    pub studio: Option<(Studio, Color)>,
}

impl Sun {
    fn new(direction: Vec3, intensity: Color, angle: f32) -> Self {
        let versine = 2.0 * (angle.to_radians() / 4.0).sin().powi(2);
        Self {
            toward: -direction.normalize(),
            intensity,
            versine: if versine < 1e-9 { 0.0 } else { versine },
            casts_shadows: true,
        }
    }
}

impl Point {
    fn new(position: Vec3, intensity: Color, cone: Option<Cone>) -> Self {
        let bare = Self { position, intensity, cone_offset: 1.0, falloff: Vec3::X, ..Self::zeroed() };
        let Some(Cone { direction, inner_angle, outer_angle, falloff }) = cone else { return bare };
        let falloff = match falloff {
            Falloff::Square => Vec3::X,
            Falloff::Fourth => Vec3::Z,
            Falloff::Smooth => Vec3::new(3.0, -2.0, 0.0),
        };
        let [inner, outer] = [inner_angle, outer_angle].map(|angle| f64::from(angle).to_radians().cos());
        let scale = 1.0 / (inner - outer).max(1e-3 * (1.0 - outer)).max(1e-6);
        Self {
            axis: direction.normalize(),
            cone_scale: scale as f32,
            cone_offset: (-outer * scale) as f32,
            falloff,
            ..bare
        }
    }
}

impl Lights {
    /// Takes from `old` what still holds.
    pub(crate) fn new(scene: &Scene, primitives: &Primitives, materials: &Materials, old: Option<&mut Self>) -> Self {
        let (old_lamps, old_environment, old_floor) = old
            .map(|old| (std::mem::take(&mut old.lamps), old.environment.take(), old.floor.take()))
            .unwrap_or_default();
        let (mut ambient, mut suns, mut points) = (Color::ZERO, Vec::new(), Vec::new());
        for light in &scene.lights {
            match *light {
                Light::Ambient { intensity } => ambient += intensity,
                Light::Directional { direction, intensity, angle } => suns.push(Sun::new(direction, intensity, angle)),
                Light::Point { position, intensity, cone } => points.push(Point::new(position, intensity, cone)),
            }
        }
        let Background { ref sky, transparent, backdrop, floor, depth_cue } = scene.background;
        let ([sky_bottom, sky_top], map) = match *sky {
            Sky::Color(color) => ([color; 2], None),
            Sky::Gradient { bottom, top } => ([bottom, top], None),
            Sky::Image(ref map) => ([Color::ZERO; 2], Some(map.clone())),
            Sky::Daylight(ref own) => {
                let (map, sun) = daylight::light(own);
                suns.extend(sun);
                ([Color::ZERO; 2], Some(map))
            }
            Sky::Studio { style, intensity, rotation } => {
                ([Color::ZERO; 2], Some(studio::environment(style, intensity, rotation)))
            }
        };
        let studio = if let Sky::Studio { style, intensity, .. } = *sky { Some((style, intensity)) } else { None };
        let lamps = Lamps::new(primitives, materials, if points.len() > FEW_POINTS { &points } else { &[] }, old_lamps);
        let environment = map.as_ref().map(|map| Environment::new(map, old_environment));
        let mut lights = Self {
            ambient,
            suns,
            points,
            lamps,
            environment,
            sky_bottom,
            sky_top,
            transparent,
            backdrop,
            floor: None,
            depth_cue,
            studio,
        };
        lights.floor = floor.map(|floor| Floor::new(floor, &lights, map.as_ref(), old_floor));
        lights
    }

    /// The ambient light and the suns as the ray caster has them: the scene's own, with what stands in for a studio.
    pub fn for_ray_caster(&self, view: &View, is_occluded: bool) -> (Color, Vec<Sun>) {
        let stand_ins = self.studio.map(|studio| studio::stand_ins(studio, view, is_occluded));
        let suns = self.suns.iter().copied().chain(stand_ins.iter().flat_map(|(_, suns)| *suns));
        (self.ambient + stand_ins.map_or(Color::ZERO, |(ambient, _)| ambient), suns.collect())
    }

    /// From the environment's axes to the world's, where they differ. Only the studio turns, and not from over a floor.
    pub fn tilt(&self, view: &View) -> Option<Mat3> {
        Studio::tilt(view.up, view.right).filter(|_| self.studio.is_some() && self.floor.is_none())
    }

    /// How many shadow rays a path sends at each bounce: one to each sun, to each of a few points, to the lamps
    /// together, and to the environment.
    #[inline(always)]
    pub fn sources(&self) -> usize {
        let aims_at_environment = self.environment.as_ref().is_some_and(|environment| !environment.levels.is_empty());
        self.suns.len()
            + self.few_points().len()
            + usize::from(!self.lamps.rows.is_empty())
            + usize::from(aims_at_environment)
    }

    /// The points that the path tracer doesn't find among the lamps.
    #[inline(always)]
    pub fn few_points(&self) -> &[Point] {
        if self.points.len() > FEW_POINTS { &[] } else { &self.points }
    }
}
