//! What a scene holds, and why its picture may be blank or wrong.

mod census;
mod diagnosis;
mod probe;
mod problem;
mod sight;

use census::{Census, Counts};
pub use problem::{Problem, ProblemKind};
use serde_json::json;

use crate::text::place;
use crate::{Camera, Device, Error, Renderer, Scene, Settings, printable};

/// What a scene holds, and why its picture will be blank or wrong.
///
/// ```
/// # use tsuya::{Camera, Check, Material, ProblemKind, Scene, Shape};
/// let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]));
/// scene.add(Shape::sphere([0.0; 3], 1.0), Material::diffuse(0.5));
///
/// let check = Check::new(&scene, scene.camera(), scene.settings())?;
/// assert_eq!(check.problems()[0].kind(), ProblemKind::NoLight);
/// # Ok::<(), tsuya::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Check {
    census: Census,
    camera: Camera,
    settings: Settings,
    /// Of the compiled scene, and of a film while it is developed.
    bytes: [usize; 2],
    warnings: Vec<String>,
    notes: Vec<String>,
    problems: Vec<Problem>,
}

fn listed(counts: &Counts) -> String {
    let parts: Vec<String> = counts.iter().map(|(name, count)| format!("{} {count}", name.replace('_', " "))).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

impl Check {
    /// Builds the scene for the CPU, and renders a few small pictures of it. It fails if the render would be past the
    /// settings' [`Limits`](crate::Limits) on memory, or if their deadline comes first.
    pub fn new(scene: &Scene, camera: &Camera, settings: &Settings) -> Result<Self, Error> {
        let settings = settings.clone().with_device(Device::Cpu);
        let (renderer, camera) = (Renderer::new(scene, &settings)?, &Camera(camera.0.anchored_at(scene.inner.anchor)));
        let (bytes, problems) = (renderer.memory()?, diagnosis::diagnose(scene, &settings, camera, renderer)?);
        let (census, warnings, notes) = (Census::of(scene), scene.warnings().to_vec(), scene.notes().to_vec());
        Ok(Self { census, camera: camera.clone(), settings, bytes, warnings, notes, problems })
    }

    /// Adds a warning of the caller's own to those of the scene.
    pub fn with_warning(mut self, warning: impl std::fmt::Display) -> Self {
        self.warnings.push(printable(warning));
        self
    }

    /// Why the picture will be blank or wrong, the gravest reason first.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// What was skipped or changed, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// About how many bytes of memory the render takes.
    pub fn bytes(&self) -> usize {
        self.bytes.iter().sum()
    }

    /// One JSON object with all the counts, as `tsuya check --json` prints it. `input` is what to call the scene.
    pub fn to_json(&self, input: &str) -> String {
        let Census { objects, atoms, primitives, materials, lights, bounds, cameras } = &self.census;
        let problem = |problem: &Problem| json!({ "kind": problem.kind.to_string(), "message": problem.message });
        json!({
            "input": input, "objects": objects, "atoms": atoms, "primitives": primitives, "materials": materials, "lights": lights,
            "bounds": bounds, "cameras": cameras, "size": self.settings.size(), "bytes": self.bytes(),
            "warnings": self.warnings, "notes": self.notes,
            "problems": self.problems.iter().map(problem).collect::<Vec<_>>(),
        })
        .to_string()
    }

    /// The same in words, as `tsuya check` prints it.
    pub fn to_text(&self, input: &str) -> String {
        let rows = self.rows().into_iter().filter(|(_, value)| !value.is_empty());
        let mut lines = vec![input.to_owned()];
        lines.extend(rows.map(|(name, value)| format!("  {name:<12}{value}")));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines.extend(self.problems.iter().map(|problem| format!("problem: {}", problem.message)));
        lines.extend(self.problems.is_empty().then(|| "no problem found".to_owned()));
        lines.into_iter().map(|line| printable(line) + "\n").collect()
    }

    fn rows(&self) -> [(&'static str, String); 10] {
        let Self { census, camera: Camera(camera), settings, .. } = self;
        let numbered = (1..).zip(&census.cameras).map(|(number, name): (u32, _)| format!("{number} {name}"));
        let own: Vec<String> = numbered.map(|name| name.trim().to_owned()).collect();
        let corner = |corner: [f64; 3]| place(camera.anchor, (glam::DVec3::from(corner) - camera.anchor).as_vec3());
        let corners = |[min, max]: [[f64; 3]; 2]| format!("{} to {}", corner(min), corner(max));
        let [from, at] = [camera.from, camera.at].map(|point| place(camera.anchor, point));
        let ([width, height], [for_scene, for_image]) =
            (settings.size(), self.bytes.map(|bytes| bytes.div_ceil(1_000_000)));
        [
            ("objects", census.objects.to_string()),
            ("atoms", if census.atoms > 0 { census.atoms.to_string() } else { String::new() }),
            ("primitives", listed(&census.primitives)),
            ("materials", census.materials.to_string()),
            ("bounds", census.bounds.map_or("none".to_owned(), corners)),
            ("camera", format!("{}, from {from} at {at}", camera.projection)),
            ("in the file", if own.is_empty() { String::new() } else { format!("cameras {}", own.join(", ")) }),
            ("lights", listed(&census.lights)),
            ("image", format!("{width}x{height}, {}, {} samples", settings.method(), settings.samples())),
            ("memory", format!("about {for_scene} MB for the scene and {for_image} MB for the image")),
        ]
    }
}
