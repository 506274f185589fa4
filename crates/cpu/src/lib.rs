//! Internal to tsuya. Traces and shades in SIMD lanes, from compiled tables into a film.

mod camera;
mod lanes;
mod level;
mod light;
mod material;
mod method;
mod random;
mod ray;
mod shadow;
mod shape;
mod surface;
mod trace;
mod warp;
mod wave;
mod worker;

use std::ops::ControlFlow;
use std::sync::Mutex;

use glam::UVec2;
pub use level::SimdLevel;
use method::Job;
use shape::Spheres;
use trace::{DepthBuffer, Tracer};
use tsuya_compile::primitive::Primitives;
use tsuya_compile::{Tables, View};
use tsuya_film::Film;
use tsuya_scene::{Method, Settings, Visibility};
use worker::Worker;

/// Up to about here the depth buffer is the faster. Beyond, the tree gains by never visiting what is hidden.
const FEW_PRIMITIVES: usize = 4096;

/// A scene that is ready to be rendered from any view. Its work runs on the current rayon pool.
pub struct Cpu {
    tables: Tables,
    settings: Settings,
    level: SimdLevel,
    visibility: Visibility,
    tracer: Tracer,
}

/// What is prepared for one view.
pub struct Picture<'a> {
    job: Job<'a>,
    level: SimdLevel,
}

/// Called from every thread with the number of tile samples just finished. It can stop the render.
pub type Progress<'a> = &'a (dyn Fn(u32) -> ControlFlow<()> + Sync);

impl Cpu {
    /// `level` must be available.
    pub fn new(tables: Tables, settings: &Settings, level: SimdLevel) -> Self {
        let phong = settings.method == Method::Phong;
        let casts_shadows = settings.shadows && !tables.lights.punctual.is_empty();
        let few = tables.primitives.count() <= FEW_PRIMITIVES;
        let faster = if few { Visibility::DepthBuffer } else { Visibility::Tree };
        let visibility = if phong { settings.visibility.unwrap_or(faster) } else { Visibility::Tree };
        let traced =
            if casts_shadows || visibility == Visibility::Tree { &tables.primitives } else { &Primitives::default() };
        let tracer = Tracer::new(traced, if phong { Spheres::WithoutInside } else { Spheres::WithInside });
        Self { tables, settings: settings.clone(), level, visibility, tracer }
    }

    pub fn visibility(&self) -> Visibility {
        self.visibility
    }

    pub fn picture(&self, view: View) -> Picture<'_> {
        let Self { tables, settings, tracer, .. } = self;
        let view = if settings.method == Method::Phong { view.pinhole() } else { view };
        let depth_buffer = (self.visibility == Visibility::DepthBuffer)
            .then(|| DepthBuffer::new(&tables.primitives, &view, UVec2::new(settings.width, settings.height)));
        Picture { job: Job { tables, settings, view, tracer, depth_buffer }, level: self.level }
    }
}

impl Picture<'_> {
    /// Brings every tile of `film` up to `samples`. Unless stopped, returns how many were dropped for not being finite.
    pub fn render(&self, film: &mut Film, samples: u32, progress: Progress) -> ControlFlow<(), u64> {
        let tiles = Mutex::new(film.tiles());
        let next_tile = || tiles.lock().expect("taking a tile doesn't panic").next();
        let outcomes = rayon::broadcast(|_| {
            let (mut worker, mut dropped) = (Worker::new(), 0);
            while let Some(mut tile) = next_tile() {
                let outcome =
                    level::with_level!(self.level, |simd| worker.render(simd, &self.job, &mut tile, samples, progress));
                dropped += outcome.expect("the level is available")?;
            }
            ControlFlow::Continue(dropped)
        });
        outcomes.into_iter().try_fold(0, |sum, outcome| ControlFlow::Continue(sum + outcome?))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use tsuya_scene::{Camera, Color, Light, Material, Object, Scene, Shape, Sky};

    use super::*;

    #[test]
    fn samples_rendered_in_any_ranges_give_the_same_bits() {
        let mut scene = Scene::default();
        scene.background.sky = Sky::Gradient { bottom: Color::ONE, top: Color::Z };
        scene.lights.push(Light::Point { position: Vec3::new(1.0, 3.0, 2.0), intensity: Color::splat(9.0) });
        for index in 0..30 {
            let (color, center) = (Color::splat(0.7), Vec3::new(index as f32 * 0.2 - 3.0, (index as f32).sin(), 0.0));
            let materials = [Material::default(), Material::Metal { color, fuzz: 0.4 }];
            let material = scene.add_material(materials[index % 2].clone());
            scene.objects.push(Object { shape: Shape::Sphere { center, radius: 0.4 }, material });
        }
        let view = View::new(&Camera::look_at(Vec3::Z * 5.0, Vec3::ZERO), 33, 17);
        for (method, level) in SimdLevel::available().flat_map(|level| [(Method::Path, level), (Method::Phong, level)])
        {
            let cpu = Cpu::new(
                Tables::new(&scene),
                &Settings { width: 33, height: 17, method, ..Settings::default() },
                level,
            );
            let bits = |stops: &[u32]| {
                let mut film = Film::new(33, 17, &[]).unwrap();
                for &stop in stops {
                    let dropped = cpu.picture(view).render(&mut film, stop, &|_| ControlFlow::Continue(()));
                    assert_eq!(dropped, ControlFlow::Continue(0));
                }
                let image = film.develop().unwrap();
                image.channels().flat_map(|(_, values)| values).map(|value| value.to_bits()).collect::<Vec<_>>()
            };
            assert!(bits(&[16]) == bits(&[8, 16]) && bits(&[16]) == bits(&[1, 6, 13, 16]), "{method} at {level}");
            assert!(bits(&[16]) != bits(&[15]));
        }
    }
}
