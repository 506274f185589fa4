//! How much of what a scene holds.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::{Light, Shape, Sky};

use super::probe;
use crate::Scene;

/// By the keys that the JSON has.
pub type Counts = BTreeMap<&'static str, usize>;

#[derive(Clone, Debug)]
pub struct Census {
    pub objects: usize,
    pub atoms: u64,
    pub primitives: Counts,
    pub materials: usize,
    pub lights: Counts,
    pub bounds: Option<[[f64; 3]; 2]>,
    /// The names of a model's own.
    pub cameras: Vec<String>,
}

impl Census {
    pub fn of(scene: &Scene) -> Self {
        let objects = &scene.inner.objects;
        Self {
            objects: scene.names().count(),
            primitives: tally(objects.iter().map(|object| primitives(&object.shape))),
            materials: objects.iter().map(|object| Arc::as_ptr(&object.material)).collect::<HashSet<_>>().len(),
            lights: lights(&scene.inner),
            atoms: scene.inner.annotations.atoms,
            bounds: if scene.inner.annotations.atoms > 0 { as_in_file(scene) } else { scene.bounds_f64() },
            cameras: scene.camera_names.clone(),
        }
    }
}

/// A molecule has been turned to show its best side, but its users think in its own coordinates.
fn as_in_file(Scene { inner, upright, .. }: &Scene) -> Option<[[f64; 3]; 2]> {
    let ([x, y, z], anchor) = ([0, 1, 2].map(|axis| upright.col(axis)), upright.as_dmat3().inverse() * inner.anchor);
    let [a, b, c, d, e, f] = inner.reach([-x, -y, -z, x, y, z]);
    a.is_finite().then(|| [-Vec3::new(a, b, c), Vec3::new(d, e, f)].map(|corner| (anchor + corner.as_dvec3()).into()))
}

fn tally(items: impl Iterator<Item = (&'static str, usize)>) -> Counts {
    let mut counts = BTreeMap::new();
    items.for_each(|(name, count)| *counts.entry(name).or_default() += count);
    counts
}

fn primitives(shape: &Shape) -> (&'static str, usize) {
    match shape {
        Shape::Mesh(_) => ("triangles", shape.primitive_count()),
        Shape::Particles(_) | Shape::Sphere { .. } => ("spheres", shape.primitive_count()),
        Shape::Rods(_) | Shape::Cylinder { .. } => ("cylinders", shape.primitive_count()),
        Shape::Splats(_) => ("splats", shape.primitive_count()),
        _ => ("flat_faces", shape.primitive_count()),
    }
}

fn lights(scene: &tsuya_scene::Scene) -> Counts {
    let kinds = scene.lights.iter().map(|light| match light {
        Light::Ambient { .. } => "ambient",
        Light::Directional { .. } => "directional",
        Light::Point { cone, .. } => cone.map_or("point", |_| "spot"),
    });
    let sky = match scene.background.sky {
        Sky::Studio { .. } => "studio",
        Sky::Daylight(_) => "daylight",
        Sky::Image(_) => "environment_map",
        _ => "background",
    };
    let lamps = scene.objects.iter().filter(|object| probe::emits(&object.material)).map(|_| "emissive_objects");
    tally(kinds.chain(lamps).chain(probe::sky_shines(scene).then_some(sky)).map(|kind| (kind, 1)))
}
