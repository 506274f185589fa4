//! `tsuya explain`: how one pixel got its colour.

pub mod diagram;
mod json;
mod svg;
mod text;

use std::collections::HashMap;
use std::ops::ControlFlow;

use glam::Vec3;
use tsuya::internal::{self, Record};
use tsuya::{Camera, Film, Image, Method, Renderer, Scene, Settings};
use tsuya_compile::View;
use tsuya_cpu::record::{Path, Source};
use tsuya_formats::printable;
use tsuya_scene::Light;

pub use text::three;

use crate::arguments::Explain;
use crate::console::{self, Failure};
use crate::naming::Output;
use crate::outputs::Inputs;

/// What to call the things of a scene.
pub struct Labels {
    objects: HashMap<u32, String>,
    suns: Vec<String>,
    points: Vec<String>,
}

pub struct Explanation<'a> {
    labels: &'a Labels,
    record: Record,
    pixel: [u32; 2],
    view: View,
    settings: &'a tsuya_scene::Settings,
    samples: u32,
    /// As an EXR file has it, and as a PNG file does.
    color: [f32; 4],
    bytes: [u8; 4],
}

impl Labels {
    pub fn new(scene: &Scene) -> Self {
        let objects = scene.names().map(|(id, name)| (id, printable(format!("object {id} ({name})")))).collect();
        let (mut suns, mut points) = (Vec::new(), Vec::new());
        for (number, light) in (1..).zip(&internal::scene(scene).lights) {
            match light {
                Light::Ambient { .. } => {}
                Light::Directional { .. } => suns.push(format!("light {number} (directional)")),
                Light::Point { cone, .. } => {
                    points.push(format!("light {number} ({})", if cone.is_some() { "spot" } else { "point" }))
                }
            }
        }
        suns.extend(["the studio's key light", "the studio's fill light"].map(str::to_owned));
        Self { objects, suns, points }
    }

    pub fn object(&self, id: u32) -> &str {
        self.objects.get(&id).map_or("the floor", String::as_str)
    }

    fn source(&self, source: Source) -> &str {
        match source {
            Source::Background => "the background",
            Source::Ambient => "ambient light",
            Source::Sun(index) => &self.suns[index],
            Source::Point(index) => &self.points[index],
            Source::Object(id) => self.object(id),
        }
    }

    fn blocker(&self, (id, distance): (u32, f32)) -> &str {
        if distance == 0.0 { "the surface itself" } else { self.object(id) }
    }
}

impl<'a> Explanation<'a> {
    /// With the picture, which is whole if `wants_picture` and otherwise may hold only the pixel's tile.
    pub fn new(
        (renderer, settings, labels): (&Renderer, &'a Settings, &'a Labels),
        camera: &Camera,
        pixel @ [x, y]: [u32; 2],
        wants_picture: bool,
    ) -> Result<(Self, Image), tsuya::Error> {
        let (settings, (mut film, record)): (_, (Film, _)) =
            (internal::settings(settings), internal::observe(renderer, camera, pixel)?);
        let samples = film.samples();
        // The denoiser draws on the pixels around.
        if wants_picture || settings.denoises() {
            renderer.refine(&mut film, |_| ControlFlow::Continue(()))?;
        }
        let (image, view) = (film.develop()?, View::new(internal::camera(camera), settings.width, settings.height));
        let bytes = image.to_rgba8().as_chunks().0[y as usize * settings.width as usize + x as usize];
        Ok((Self { labels, record, pixel, view, settings, samples, color: image.pixel(x, y), bytes }, image))
    }

    fn is_phong(&self) -> bool {
        self.settings.method == Method::Phong
    }

    /// The ray caster's ray through the centre; or the first few paths and the brightest, which is flagged.
    fn paths(&self) -> Vec<(&Path, bool)> {
        let brightest = self.record.brightest.as_ref().filter(|_| !self.is_phong());
        let mut paths: Vec<&Path> =
            self.record.paths.iter().take(if self.is_phong() { 1 } else { usize::MAX }).chain(brightest).collect();
        paths.sort_by_key(|path| path.sample);
        paths.dedup_by_key(|path| path.sample);
        paths
            .into_iter()
            .map(|path| (path, brightest.is_some_and(|brightest| brightest.sample == path.sample)))
            .collect()
    }

    /// Means over the samples, the brightest first.
    fn sources(&self) -> Vec<(&str, Vec3)> {
        let mean = |(&source, sum): (&Source, &glam::DVec3)| {
            (self.labels.source(source), (sum / f64::from(self.samples)).as_vec3())
        };
        let mut sources: Vec<_> =
            self.record.by_source.iter().map(mean).filter(|(_, light)| *light != Vec3::ZERO).collect();
        sources.sort_by(|a, b| b.1.element_sum().total_cmp(&a.1.element_sum()));
        sources
    }

    /// How far along the view axis the first surface is.
    #[cfg(feature = "view")]
    pub fn depth(&self) -> Option<f32> {
        let first = self.record.paths.iter().find_map(|path| path.steps.first()?.hit.as_ref())?;
        Some((first.point - self.view.eye).dot(self.view.forward))
    }
}

pub fn run(arguments: &Explain) -> Result<(), Failure> {
    let Explain { input, x, y, picture, .. } = arguments;
    picture.start_threads()?;
    let scene = Scene::load_with(input, &picture.look())?;
    let (settings, labels, mut inputs) = (picture.settings(&scene), Labels::new(&scene), Inputs::default());
    let [width, height] = settings.size();
    if *x >= width || *y >= height {
        return Err(Failure::usage(format!(
            "pixel ({x}, {y}) is outside the image: count from (0, 0) at the top left to ({}, {})",
            width - 1,
            height - 1
        )));
    }
    inputs.add(scene.files());
    let drawing = arguments.svg.clone().map(|path| Output { path, pass: None, is_patterned: false });
    drawing.iter().try_for_each(|output| output.check(&inputs))?;
    let takes_stdout = drawing.as_ref().is_some_and(|output| crate::naming::is_stdout(&output.path));
    if takes_stdout && arguments.json {
        return Err(Failure::usage("--json and --svg both need standard output: give --svg a file"));
    }
    picture.warnings(input, &scene).iter().for_each(console::warn);
    if picture.device != tsuya::Device::Cpu {
        console::warn(&"this watches the CPU, whose last digits differ from a GPU's");
    }
    let renderer = Renderer::new(&scene, &settings.clone().with_device(tsuya::Device::Cpu))?;
    let (explanation, image) =
        Explanation::new((&renderer, &settings, &labels), scene.camera(), [*x, *y], drawing.is_some())?;
    if let Some(output) = drawing {
        output.write(explanation.to_svg(&image)?.as_bytes())?;
    }
    match () {
        () if takes_stdout => Ok(()),
        () if arguments.json => console::write_to_stdout(format!("{}\n", explanation.to_json()).as_bytes()),
        () => console::write_to_stdout(explanation.to_text().as_bytes()),
    }
}
