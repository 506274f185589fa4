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
        // Where shadows need the tree anyway, it is the quicker way for camera rays too.
        let faster = if casts_shadows { Visibility::Tree } else { Visibility::DepthBuffer };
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
