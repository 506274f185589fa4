//! How one pixel got its colour.

mod diagram;
mod json;
mod labels;
mod svg;
mod text;

use std::ops::ControlFlow;

pub use diagram::Stroke;
use glam::{DVec3, UVec2};
use labels::Labels;
use tsuya_compile::View;
use tsuya_cpu::record::{Path, Record};

use crate::{Camera, Error, ErrorKind, Image, Method, Renderer, Scene};

/// What happened to the samples of one pixel: the paths that they took, and where their light came from.
///
/// ```
/// # use tsuya::{Background, Camera, Material, Renderer, Scene, Settings, Shape};
/// let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]));
/// scene.set_background(Background::color([1.0; 3]));
/// scene.add(Shape::sphere([0.0; 3], 1.0), Material::diffuse(0.5));
/// let renderer = Renderer::new(&scene, &Settings::default().with_size(32, 32))?;
///
/// let explanation = renderer.explain(&scene, scene.camera(), [16, 16])?;
/// assert_eq!(explanation.sources()[0].0, "the background");
/// print!("{}", explanation.to_text());
/// # Ok::<(), tsuya::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Explanation {
    labels: Labels,
    record: Record,
    pixel: [u32; 2],
    view: View,
    /// What the points of `view` and `record` are measured from.
    anchor: DVec3,
    settings: tsuya_scene::Settings,
    samples: u32,
    /// As an EXR file has it, and as a PNG file does.
    color: [f32; 4],
    bytes: [u8; 4],
}

impl Renderer {
    /// Watches a pixel being rendered, on the CPU. Pixel (0, 0) is at the top left. `scene` is the renderer's own, and
    /// gives the names of things. Only the pixel's tile is rendered, unless a denoiser needs the rest.
    pub fn explain(&self, scene: &Scene, camera: &Camera, pixel: [u32; 2]) -> Result<Explanation, Error> {
        self.observe(scene, camera, pixel, self.settings.inner.denoises()).map(|(explanation, _)| explanation)
    }

    /// The same with the whole picture, as [`Explanation::to_svg`] needs it.
    pub fn explain_with_image(
        &self,
        scene: &Scene,
        camera: &Camera,
        pixel: [u32; 2],
    ) -> Result<(Explanation, Image), Error> {
        self.observe(scene, camera, pixel, true)
    }

    fn observe(
        &self,
        scene: &Scene,
        camera: &Camera,
        pixel @ [x, y]: [u32; 2],
        renders_all: bool,
    ) -> Result<(Explanation, Image), Error> {
        let [width, height] = self.settings.size();
        if x >= width || y >= height {
            let message = format!("pixel ({x}, {y}) is outside an image of {width}x{height}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.refuse_shard()?;
        let mut film = self.start_preview(camera)?;
        let (cpu, view) = (self.backends.cpu(&self.settings), film.view());
        let observe = || cpu.picture(view).observe(&mut film.inner, &self.goal(), UVec2::from(pixel));
        let record = self.backends.pool.install(observe);
        let (labels, settings, samples) = (Labels::new(scene, &record), self.settings.inner.clone(), film.samples());
        if renders_all {
            self.refine(&mut film, |_| ControlFlow::Continue(()))?;
        }
        let image = film.develop()?;
        let bytes = image.to_rgba8().as_chunks().0[y as usize * width as usize + x as usize];
        let (anchor, color) = (self.anchor, image.pixel(x, y));
        Ok((Explanation { labels, record, pixel, view, anchor, settings, samples, color, bytes }, image))
    }
}

impl Explanation {
    /// Its column and row.
    pub fn pixel(&self) -> [u32; 2] {
        self.pixel
    }

    /// How many samples the pixel has.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// The pixel as [`Image::pixel`] has it.
    pub fn color(&self) -> [f32; 4] {
        self.color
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

    /// The name of each source of light, with its mean over the samples before exposure and denoising. The brightest
    /// comes first.
    pub fn sources(&self) -> Vec<(&str, [f32; 3])> {
        let sums = self.record.by_source.iter();
        let means = sums.map(|(&source, sum)| (self.labels.source(source), (sum / f64::from(self.samples)).as_vec3()));
        let mut sources: Vec<_> = means.filter(|(_, light)| *light != glam::Vec3::ZERO).collect();
        sources.sort_by(|a, b| b.1.element_sum().total_cmp(&a.1.element_sum()));
        sources.into_iter().map(|(name, light)| (name, light.into())).collect()
    }

    /// How far along the view axis the first surface is, if there is one. That is where to focus on it.
    pub fn depth(&self) -> Option<f32> {
        let first = self.record.paths.iter().find_map(|path| path.steps.first()?.hit.as_ref())?;
        Some((first.point - self.view.eye).dot(self.view.forward))
    }
}
