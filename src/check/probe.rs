//! Small renders of a scene, or of a changed copy, that test a guess about it.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Denoiser, Glow, Material, Sky};

use crate::limits::exceeded;
use crate::{Camera, Device, Error, Filter, Method, Pass, Reason, Renderer, Scene, Settings};

/// The most pixels on a side of a probe.
const SIDE: u32 = 96;

pub fn emits(material: &Material) -> bool {
    let medium = material.body().and_then(|body| body.medium.as_ref());
    !material.emission.is_zero()
        || medium.is_some_and(|medium| medium.emission != Vec3::ZERO)
        || material.parts().iter().any(|part| emits(part))
}

pub fn sky_shines(scene: &tsuya_scene::Scene) -> bool {
    match &scene.background.sky {
        Sky::Color(color) => *color != Vec3::ZERO,
        Sky::Gradient { bottom, top } => *bottom + *top != Vec3::ZERO,
        Sky::Image(map) => map.intensity * map.image.mean(true).truncate() != Vec3::ZERO,
        Sky::Daylight(daylight) => daylight.intensity != Vec3::ZERO,
        Sky::Studio { intensity, .. } => *intensity != Vec3::ZERO,
    }
}

pub fn small(settings: &Settings) -> Settings {
    let ([width, height], mut settings) = (settings.size(), settings.clone().with_denoiser(Denoiser::None));
    let shrunk = |side: u32| (side * SIDE / width.max(height).max(SIDE)).max(1);
    (settings.inner.noise, settings.shard) = (None, None);
    settings
        .with_size(shrunk(width), shrunk(height))
        .with_device(Device::Cpu)
        .with_samples(16)
        .with_filter(Filter::Box)
        .with_pass(Pass::Id)
        .with_pass(Pass::Albedo)
}

/// What a probe shows, pixel by pixel.
pub struct Glimpse {
    pub ids: Vec<u32>,
    /// The brightest channel of the colour, and of the albedo.
    pub light: Vec<f32>,
    pub albedo: Vec<f32>,
    /// Empty where the background is opaque.
    pub alpha: Vec<f32>,
}

impl Glimpse {
    pub fn of(renderer: &Renderer, camera: &Camera) -> Result<Self, Error> {
        let mut film = renderer.start_preview(camera)?;
        renderer.refine(&mut film, |_| ControlFlow::Continue(()))?;
        // Noise would pass for darkness.
        if film.mean_samples() < renderer.settings().samples().into() {
            return Err(exceeded(Reason::Timeout, "the deadline passed before the scene was checked"));
        }
        let image = film.develop()?;
        let brightest = |names: [&str; 3]| {
            let [red, green, blue] = names.map(|name| image.channel(name).unwrap_or_default());
            red.iter().zip(green).zip(blue).map(|((red, green), blue)| red.max(*green).max(*blue)).collect()
        };
        let ids = image.channel("id").unwrap_or_default().iter().map(|&id| id as u32).collect();
        let alpha = image.channel("A").unwrap_or_default().to_vec();
        Ok(Self {
            ids,
            alpha,
            light: brightest(["R", "G", "B"]),
            albedo: brightest(["albedo.R", "albedo.G", "albedo.B"]),
        })
    }

    /// Of the scene after a `change` to each material.
    pub fn with_materials(
        scene: &Scene,
        settings: &Settings,
        camera: &Camera,
        change: impl Fn(&mut Material),
    ) -> Result<Self, Error> {
        let (mut scene, mut changed) = (scene.clone(), HashMap::new());
        for object in &mut scene.edit().objects {
            let new = changed.entry(Arc::as_ptr(&object.material)).or_insert_with(|| {
                let mut material = (*object.material).clone();
                change(&mut material);
                (object.material.clone(), Arc::new(material))
            });
            object.material = new.1.clone();
        }
        Self::of(&Renderer::new(&scene, settings)?, camera)
    }

    pub fn shows_objects(&self) -> bool {
        self.ids.iter().any(|&id| id > 0)
    }

    /// The light that this share of the chosen pixels is at most as bright as.
    pub fn quantile(&self, pixels: &[usize], share: f32) -> f32 {
        let mut values: Vec<f32> = pixels.iter().map(|&at| self.light[at]).collect();
        values.sort_by(f32::total_cmp);
        values.get(((values.len().max(1) - 1) as f32 * share) as usize).copied().unwrap_or(0.0)
    }

    pub fn mean(&self, pixels: &[usize]) -> f32 {
        pixels.iter().map(|&at| self.light[at]).sum::<f32>() / pixels.len().max(1) as f32
    }
}

pub fn shine_both_ways(material: &mut Material) {
    if material.glow == Glow::Front {
        material.glow = Glow::BothSides;
    }
}

/// Tells what is all around a point. Lamps are left out, so that their own middles can be asked about.
pub struct Surroundings(Renderer);

impl Surroundings {
    pub fn new(scene: &Scene, settings: &Settings) -> Result<Self, Error> {
        let mut scene = scene.clone();
        scene.edit().objects.retain(|object| !emits(&object.material));
        Renderer::new(
            &scene,
            &settings.clone().with_method(Method::Path).with_size(16, 16).with_samples(1).with_max_depth(1),
        )
        .map(Self)
    }

    /// If no ray from `point` gets out: the object that most of them meet.
    pub fn enclosure(&self, point: Vec3) -> Result<Option<u32>, Error> {
        let mut counts = std::collections::BTreeMap::<u32, usize>::new();
        for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let mut camera =
                Camera::look_at(point.into(), (point + axis * point.length().max(1.0) * 0.5).into()).with_fov(90.0);
            camera.0.anchor = self.0.anchor;
            Glimpse::of(&self.0, &camera)?.ids.into_iter().for_each(|id| *counts.entry(id).or_default() += 1);
        }
        Ok(counts.iter().max_by_key(|(_, count)| **count).map(|(&id, _)| id).filter(|_| !counts.contains_key(&0)))
    }
}
