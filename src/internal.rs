//! What the command needs beyond the library. None of it is public API, and any release may change it.

use glam::UVec2;
use tsuya_compile::View;
pub use tsuya_cpu::record::Record;

use crate::{Camera, Error, Film, Look, Renderer, Scene, Settings};

pub fn scene(scene: &Scene) -> &tsuya_scene::Scene {
    &scene.inner
}

/// Of a model's own cameras.
pub fn camera_names(scene: &Scene) -> &[String] {
    &scene.camera_names
}

pub fn scene_mut(scene: &mut Scene) -> &mut tsuya_scene::Scene {
    scene.edit()
}

pub fn settings(settings: &Settings) -> &tsuya_scene::Settings {
    &settings.inner
}

pub fn settings_mut(settings: &mut Settings) -> &mut tsuya_scene::Settings {
    &mut settings.inner
}

pub fn camera(camera: &Camera) -> &tsuya_scene::Camera {
    &camera.0
}

pub fn from_camera(camera: tsuya_scene::Camera) -> Camera {
    Camera(camera)
}

/// Keeps the compiled scene, the threads and the SIMD level.
pub fn reconfigure(renderer: &mut Renderer, settings: &Settings) -> Result<(), Error> {
    settings.validate().map_err(Error::invalid)?;
    renderer.backends.reconfigure(settings);
    renderer.settings = settings.clone();
    Ok(())
}

/// A film that can't be saved, and costs no digests.
pub fn sketch(renderer: &Renderer, camera: &Camera) -> Result<Film, Error> {
    renderer.film(camera, &crate::provenance::Identity::none())
}

/// Renders the tile that holds `pixel` into a new film on the CPU, and tells what happened to that pixel's samples.
pub fn observe(renderer: &Renderer, camera: &Camera, pixel: [u32; 2]) -> Result<(Film, Record), Error> {
    let mut film = sketch(renderer, camera)?;
    let cpu = renderer.backends.cpu(&renderer.settings);
    let picture = renderer.backends.pool.install(|| cpu.picture(View::from_slice(&film.header.camera)));
    let record = picture.observe(&mut film.inner, &renderer.goal(), UVec2::from(pixel));
    Ok((film, record))
}

/// Whether every pixel has a sample.
pub fn is_covered(film: &Film) -> bool {
    film.inner.counts().all(|counts| counts.samples > 0)
}

/// Frames a box in the model's place, so that the camera holds still while it moves.
pub fn frame_bounds(look: &mut Look, bounds: [glam::Vec3; 2]) {
    look.0.bounds = Some(bounds);
}

pub fn set_exposure(film: &mut Film, stops: f32) {
    film.header.development.exposure = stops;
}

/// In bytes, of the compiled scene and of a film while it is developed.
pub fn memory(renderer: &Renderer, film: &Film) -> [usize; 2] {
    let ([width, height], planes) = (film.size(), film.inner.layout().plane_count());
    let working = if renderer.settings.inner.denoises() { 28 } else { 1 };
    [
        renderer.backends.cpu(&renderer.settings).bytes(),
        width as usize * height as usize * (2 * planes + working) * size_of::<f32>(),
    ]
}
