//! The pixels that a thing would cover on its own.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{IVec2, UVec2};
use tsuya_compile::{Bounds, Lens, Tables, View};
use tsuya_cpu::Cpu;
use tsuya_film::Layout;
use tsuya_scene::{Bsdf, Material, Object, Scene, Shape};

use super::centers;
use crate::renderer::simd_level;
use crate::{Camera, Error, Method, Pass, Settings, Visibility};

#[derive(Default)]
pub struct Silhouette {
    /// The indices of those in the image, in any order.
    pub within: Vec<u32>,
    /// How many lie outside it, and the least and greatest coordinates of those.
    pub beyond: usize,
    pub corners: Option<[IVec2; 2]>,
}

/// The parts with no more of their materials than decides what a ray meets.
fn bare(parts: &[Object]) -> Scene {
    let mut known = HashMap::new();
    let mut strip = |own: &Arc<Material>| {
        let Material { bsdf, alpha, alpha_cutoff, hides_back, .. } = &**own;
        let stripped = || match bsdf {
            Bsdf::Mix { .. } | Bsdf::Boundary(_) => own.clone(),
            _ => Material {
                alpha: alpha.clone(),
                alpha_cutoff: *alpha_cutoff,
                hides_back: *hides_back,
                ..Material::default()
            }
            .into(),
        };
        known.entry(Arc::as_ptr(own)).or_insert_with(stripped).clone()
    };
    let objects = parts.iter().map(|part| Object { material: strip(&part.material), ..part.clone() }).collect();
    Scene { objects, ..Scene::default() }
}

/// The first pixel that the scene may cover and the one past the last, no more than a `margin` outside the image.
fn footprint(scene: &Scene, view: &View, size: IVec2, margin: IVec2) -> Option<[IVec2; 2]> {
    // An equirectangular image has nothing outside it.
    let is_whole = matches!(view.lens, Lens::Equirectangular);
    if is_whole || scene.objects.iter().any(|part| matches!(part.shape, Shape::Plane { .. })) {
        return Some([IVec2::ZERO, size]);
    } else if !view.lens.is_straight() {
        return Some([-margin, size + margin]);
    }
    let (low, high) = view.project(Bounds::of_points(&scene.bounds()?))?;
    let [first, end] =
        [(low - 1.0).floor().max((-margin).as_vec2()), (high + 1.0).ceil().min((size + margin).as_vec2())];
    first.cmplt(end).all().then(|| [first.as_ivec2(), end.as_ivec2()])
}

impl Silhouette {
    /// All must be valid, and have one anchor. It may also look `beyond` the image, as far again on each side.
    pub fn new(parts: &[Object], camera: &Camera, settings: &Settings, beyond: bool) -> Result<Self, Error> {
        let (scene, [width, height], mut silhouette) = (bare(parts), settings.size(), Self::default());
        let (view, size) = (View::new(&camera.0, width, height), UVec2::new(width, height).as_ivec2());
        let Some([first, end]) = footprint(&scene, &view, size, size * i32::from(beyond)) else {
            return Ok(silhouette);
        };
        // For one look at each pixel, no BVH pays.
        let mut casting = tsuya_scene::Settings {
            method: Method::Phong,
            visibility: Some(Visibility::DepthBuffer),
            shadows: false,
            alpha_threshold: settings.inner.alpha_threshold,
            ..Default::default()
        };
        let level = simd_level(settings)?;
        let mut cpu = Cpu::new(Tables::new(&scene).into(), &casting, level);
        // In blocks of the image's size, which bounds the memory.
        for block in (0..9).map(|index| IVec2::new(index % 3 - 1, index / 3 - 1)) {
            let (first, end) = (first.max(block * size), end.min((block + 1) * size));
            if first.cmpge(end).any() {
                continue;
            }
            let sides = (end - first).as_uvec2().to_array();
            [casting.width, casting.height] = sides;
            cpu.reconfigure(&casting);
            let layout = Layout { size: sides, passes: vec![Pass::Id], layers: Vec::new(), shard: [1, 1] };
            let view = View { principal: view.principal - first.as_vec2(), ..view };
            centers::trace(&cpu, view, layout, |pixel, planes, at| {
                let pixel = first + UVec2::from(pixel).as_ivec2();
                match planes[0][at] > 0.0 {
                    true if block == IVec2::ZERO => silhouette.within.push(pixel.y as u32 * width + pixel.x as u32),
                    true => silhouette.add_beyond(pixel),
                    false => {}
                }
            })?;
        }
        Ok(silhouette)
    }

    fn add_beyond(&mut self, pixel: IVec2) {
        let [low, high] = self.corners.unwrap_or([pixel; 2]);
        (self.beyond, self.corners) = (self.beyond + 1, Some([low.min(pixel), high.max(pixel)]));
    }
}
