//! What to call the things that a pixel's paths met.

use std::collections::{HashMap, HashSet};

use tsuya_cpu::record::{Record, Source};
use tsuya_scene::Light;

use crate::Scene;
use crate::text::object_label;

#[derive(Clone, Debug)]
pub struct Labels {
    objects: HashMap<u32, String>,
    suns: Vec<String>,
    points: Vec<String>,
}

/// A scene may have millions of objects, and a pixel meets few.
fn objects_met(record: &Record) -> HashSet<u32> {
    let steps = record.paths.iter().chain(&record.brightest).flat_map(|path| &path.steps);
    let gifts = steps.clone().flat_map(|step| &step.gifts);
    let sources = gifts.clone().map(|gift| &gift.source).chain(record.by_source.keys());
    let lamps = sources.filter_map(|&source| if let Source::Object(id) = source { Some(id) } else { None });
    let (hits, blockers) =
        (steps.filter_map(|step| Some(step.hit.as_ref()?.object)), gifts.filter_map(|gift| Some(gift.blocker?.0)));
    lamps.chain(hits).chain(blockers).chain(record.spheres.iter().map(|sphere| sphere.object)).collect()
}

impl Labels {
    pub fn new(scene: &Scene, record: &Record) -> Self {
        let met = objects_met(record);
        let objects =
            scene.names().filter(|(id, _)| met.contains(id)).map(|(id, name)| (id, object_label(id, name))).collect();
        let (mut suns, mut points) = (Vec::new(), Vec::new());
        for (number, light) in (1..).zip(&scene.inner.lights) {
            match light {
                Light::Ambient { .. } => {}
                Light::Directional { .. } => suns.push(format!("light {number} (directional)")),
                Light::Point { cone, .. } => {
                    points.push(format!("light {number} ({})", if cone.is_some() { "spot" } else { "point" }))
                }
            }
        }
        let has_sun = matches!(scene.inner.background.sky, tsuya_scene::Sky::Daylight(own) if own.sun);
        suns.extend(has_sun.then(|| "the sun".to_owned()));
        suns.extend(["the studio's key light", "the studio's fill light"].map(str::to_owned));
        Self { objects, suns, points }
    }

    pub fn object(&self, id: u32) -> &str {
        self.objects.get(&id).map_or(if id == 0 { "the floor" } else { "an object" }, String::as_str)
    }

    /// The scene may have changed since the renderer was built.
    pub fn source(&self, source: Source) -> &str {
        match source {
            Source::Background => "the background",
            Source::Medium => "a glowing medium",
            Source::Splats => "Gaussian splats",
            Source::Ambient => "ambient light",
            Source::Sun(index) => self.suns.get(index).map_or("a light", String::as_str),
            Source::Point(index) => self.points.get(index).map_or("a light", String::as_str),
            Source::Object(id) => self.object(id),
        }
    }

    pub fn blocker(&self, (id, distance): (u32, f32)) -> &str {
        if distance == 0.0 { "the surface itself" } else { self.object(id) }
    }
}
