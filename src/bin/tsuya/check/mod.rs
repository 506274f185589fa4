//! `tsuya check`: what a file holds, and why its picture may be blank or wrong.

pub mod diagnosis;
mod probe;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::json;
use tsuya::{Renderer, Scene, internal};
use tsuya_formats::printable;
use tsuya_scene::{Light, Shape, Sky};

use crate::arguments::Check;
use crate::console::{self, Failure};
use crate::explain::three;

fn listed(counts: &BTreeMap<&str, usize>) -> String {
    let parts: Vec<String> = counts.iter().map(|(name, count)| format!("{} {count}", name.replace('_', " "))).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

fn tally<'a>(items: impl Iterator<Item = (&'a str, usize)>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|(name, count)| *counts.entry(name).or_default() += count);
    counts
}

fn primitives(shape: &Shape) -> (&'static str, usize) {
    match shape {
        Shape::Mesh(_) => ("triangles", shape.primitive_count()),
        Shape::Particles(_) | Shape::Sphere { .. } => ("spheres", shape.primitive_count()),
        Shape::Rods(_) | Shape::Cylinder { .. } => ("cylinders", shape.primitive_count()),
        _ => ("flat_faces", shape.primitive_count()),
    }
}

fn lights(scene: &tsuya_scene::Scene) -> BTreeMap<&'static str, usize> {
    let kinds = scene.lights.iter().map(|light| match light {
        Light::Ambient { .. } => "ambient",
        Light::Directional { .. } => "directional",
        Light::Point { cone, .. } => cone.map_or("point", |_| "spot"),
    });
    let sky = match scene.background.sky {
        Sky::Studio { .. } => "studio",
        Sky::Image(_) => "environment_map",
        _ => "background",
    };
    let lamps = scene.objects.iter().filter(|object| probe::emits(&object.material)).map(|_| "emissive_objects");
    tally(kinds.chain(lamps).chain(probe::sky_shines(scene).then_some(sky)).map(|kind| (kind, 1)))
}

pub fn run(Check { input, picture, json, strict }: &Check) -> Result<(), Failure> {
    picture.start_threads()?;
    let scene = Scene::load_with(input, &picture.look())?;
    let (inner, settings, camera) = (
        internal::scene(&scene),
        picture.settings(&scene).with_device(tsuya::Device::Cpu),
        internal::camera(scene.camera()),
    );
    let renderer = Renderer::new(&scene, &settings)?;
    let [for_scene, for_image] = internal::memory(&renderer, &internal::sketch(&renderer, scene.camera())?);
    let (problems, warnings) =
        (diagnosis::diagnose(&scene, &settings, scene.camera(), renderer)?, picture.warnings(input, &scene));
    let (primitives, lights) = (tally(inner.objects.iter().map(|object| primitives(&object.shape))), lights(inner));
    let materials = inner.objects.iter().map(|object| Arc::as_ptr(&object.material)).collect::<HashSet<_>>().len();
    let (objects, bounds, [width, height]) = (scene.names().count(), scene.bounds(), settings.size());
    let text = if *json {
        let problems: Vec<_> =
            problems.iter().map(|problem| json!({ "kind": problem.kind, "message": problem.message })).collect();
        let report = json!({
            "input": input.to_string_lossy(), "objects": objects, "primitives": primitives, "materials": materials, "lights": lights,
            "bounds": bounds, "cameras": internal::camera_names(&scene), "size": [width, height], "bytes": for_scene + for_image,
            "warnings": warnings, "problems": problems,
        });
        format!("{report}\n")
    } else {
        let (megabytes, named) = (|bytes: usize| bytes.div_ceil(1_000_000), (1..).zip(internal::camera_names(&scene)));
        let own: Vec<String> =
            named.map(|(number, name): (u32, _)| format!("{number} {name}").trim().to_owned()).collect();
        let rows = [
            ("objects", objects.to_string()),
            ("primitives", listed(&primitives)),
            ("materials", materials.to_string()),
            (
                "bounds",
                bounds
                    .map_or("none".to_owned(), |[min, max]| format!("{} to {}", three(min.into()), three(max.into()))),
            ),
            ("camera", format!("{}, from {} at {}", camera.projection, three(camera.from), three(camera.at))),
            ("in the file", if own.is_empty() { String::new() } else { format!("cameras {}", own.join(", ")) }),
            ("lights", listed(&lights)),
            ("image", format!("{width}x{height}, {}, {} samples", settings.method(), settings.samples())),
            (
                "memory",
                format!(
                    "about {} MB for the scene and {} MB for the image",
                    megabytes(for_scene),
                    megabytes(for_image)
                ),
            ),
        ];
        let rows =
            rows.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("  {name:<12}{value}"));
        let remarks = warnings
            .iter()
            .map(|warning| format!("warning: {warning}"))
            .chain(problems.iter().map(|problem| format!("problem: {}", problem.message)));
        let verdict = problems.is_empty().then(|| "no problem found".to_owned());
        [input.display().to_string()]
            .into_iter()
            .chain(rows)
            .chain(remarks)
            .chain(verdict)
            .map(|line| printable(line) + "\n")
            .collect()
    };
    console::write_to_stdout(text.as_bytes())?;
    if *strict && problems.len() + warnings.len() > 0 { Err(Failure::Reported) } else { Ok(()) }
}
