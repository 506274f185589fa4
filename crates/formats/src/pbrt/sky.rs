//! Infinite lights. Whatever their mapping and transform, they are drawn into one map of our own kind.

use std::f32::consts::{FRAC_2_PI, PI, TAU};

use glam::{DAffine3, Mat3, UVec2, Vec2, Vec3};
use tsuya_scene::{Environment, Sky, Texture, Wrap};

use super::bake;
use super::context::Context;
use super::parameters::Parameters;
use super::spectrum::LUMINANCE;
use super::version::Version;
use crate::Error;

const MAX_MAPS: usize = 16;
const MAX_HEIGHT: u32 = 4096;

pub struct Layer {
    scale: Vec3,
    map: Option<Map>,
}

struct Map {
    texture: Texture,
    from_world: Mat3,
    is_equal_area: bool,
}

/// Clarberg 2008, "Fast equal-area mapping of the (hemi)sphere using SIMD": +z is at the square's centre.
fn on_square(direction: Vec3) -> Vec2 {
    let radius = (1.0 - direction.z.abs()).max(0.0).sqrt();
    let v = radius * direction.y.abs().atan2(direction.x.abs()) * FRAC_2_PI;
    let folded = if direction.z < 0.0 { 1.0 - Vec2::new(v, radius - v) } else { Vec2::new(radius - v, v) };
    0.5 * (folded.copysign(direction.truncate()) + 1.0)
}

impl Map {
    fn toward(&self, direction: Vec3) -> Vec3 {
        let own = (self.from_world * direction).normalize_or(Vec3::Z);
        let from_top = match self.is_equal_area {
            true => on_square(own),
            false => Vec2::new(own.y.atan2(own.x) / TAU, own.z.clamp(-1.0, 1.0).acos() / PI),
        };
        bake::texel(&self.texture, Vec2::new(from_top.x, 1.0 - from_top.y))
    }

    /// On a surface that faces the map's +z, as pbrt reckons it: half of what it is.
    fn illuminance(&self) -> f32 {
        let image = &self.texture.image;
        let share = |at: u32| {
            let place = (UVec2::new(at % image.width, at / image.width).as_vec2() + 0.5) / image.width as f32;
            let cosine = 1.0 - (2.0 * place - 1.0).abs().element_sum().powi(2);
            f64::from(cosine.max(0.0) * image.blend([(at, 1.0)], true).truncate().dot(LUMINANCE))
        };
        let texels = image.width * image.height;
        (0..texels).map(share).sum::<f64>() as f32 * TAU / texels as f32
    }
}

impl Context<'_> {
    /// `others` are the infinite lights so far.
    pub fn infinite_light(
        &mut self,
        given: &Parameters,
        transform: &DAffine3,
        others: &[Layer],
    ) -> Result<Layer, Error> {
        let (mut scale, mut map) = (self.light_color(given, "L")?, None);
        if let Some(file) =
            given.find("filename|mapname").filter(|file| file.string().ok().is_none_or(|name| !name.is_empty()))
        {
            if others.iter().filter(|layer| layer.map.is_some()).count() == MAX_MAPS {
                return Err(given.statement.error("there are too many maps", format!("use at most {MAX_MAPS}")));
            }
            let (image, from_world) = (
                self.assets.needed_image(self.reading, file).map(|image| self.as_seen(image))?,
                transform.matrix3.inverse().as_mat3(),
            );
            let is_equal_area = file.name == "filename" && image.width == image.height;
            let wrap = [if is_equal_area { Wrap::Clamp } else { Wrap::Repeat }, Wrap::Clamp];
            // Version 3 undoes no curve here.
            let srgb = Some(self.version == Version::V4);
            map = Some(Map { texture: Texture { wrap, srgb, ..Texture::new(image) }, from_world, is_equal_area });
        }
        let illuminance = given.number("illuminance", 0.0)?;
        if illuminance > 0.0 {
            scale *= illuminance / map.as_ref().map_or(PI, Map::illuminance).max(1e-12);
        }
        given.check(tsuya_scene::check::radiance("L", scale)).map(|()| Layer { scale, map })
    }
}

pub fn sum(layers: &[Layer]) -> Sky {
    let even: Vec3 = layers.iter().filter(|layer| layer.map.is_none()).map(|layer| layer.scale).sum();
    let maps: Vec<(Vec3, &Map)> = layers.iter().filter_map(|layer| Some((layer.scale, layer.map.as_ref()?))).collect();
    let Some(height) = maps.iter().map(|(_, map)| map.texture.image.height).max() else { return Sky::Color(even) };
    // The map holds 16-bit floats, so its mean is put where they have room for a sun that is a million times brighter.
    let means = maps.iter().map(|(scale, map)| scale * bake::mean(&map.texture.clone().into()));
    let unit = ((even + means.sum::<Vec3>()).max_element() * 32.0).clamp(1e-12, 1e12);
    let size = UVec2::new(2, 1) * height.clamp(256, MAX_HEIGHT);
    let painted = bake::paint(size, true, &|place| {
        let ((sin, cos), (level, upward)) = (((place.x - 0.5) * TAU).sin_cos(), ((1.0 - place.y) * PI).sin_cos());
        let direction = Vec3::new(level * sin, upward, -level * cos);
        (even + maps.iter().map(|(scale, map)| scale * map.toward(direction)).sum::<Vec3>()) / unit
    });
    Sky::Image(Environment { intensity: Vec3::splat(unit), ..Environment::new(painted.image) })
}
