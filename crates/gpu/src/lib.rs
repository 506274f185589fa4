//! Internal to tsuya. Traces and shades in compute shaders, from compiled tables into a film.
//!
//! The files of `shaders/` are the twins of those in the CPU's crate, where the formulas have their reasons.

#![forbid(unsafe_code)]

mod adapter;
mod batch;
mod job;
mod source;
mod stages;
mod tables;
mod tree;

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

pub use adapter::{Adapter, Fault, adapters};
use batch::Batcher;
use job::Job;
use stages::Stages;
use tsuya_compile::{Tables, View};
use tsuya_film::{Film, Goal, Progress};
use tsuya_scene::Settings;

/// A scene on a GPU, ready to be rendered from any view. What it prepares runs on the current rayon pool.
pub struct Gpu {
    tables: Arc<Tables>,
    /// With only what the scene settles.
    job: Job,
    batcher: Mutex<Batcher>,
}

impl Gpu {
    /// `albedos` are the cells of the materials' sheets.
    pub fn new(adapter: &Adapter, tables: Arc<Tables>, albedos: &[[f32; 4]]) -> Result<Self, Fault> {
        let (device, tree) = rayon::join(|| adapter.open(), || tree::Forest::new(&tables.primitives));
        let (device, heap) = (device?, tables::Heap::new(&tables, albedos, &tree.tops));
        let scene = [
            device.upload("the scene's tables", heap.parts())?,
            device.upload("the scene's tree", [bytemuck::cast_slice(&tree.groups)])?,
            device.upload("the scene's textures", tables::images(&tables).map(|image| image.bytes()))?,
        ];
        let stages = Stages::new(device, &source::text(&tables, &heap, tree.stack_size), scene)?;
        let (job, batcher) = (Job::of_scene(&tables.lights, heap.places()), Batcher::new(stages, &tables));
        drop(heap);
        Ok(Self { tables, job, batcher: Mutex::new(batcher) })
    }

    /// Brings every tile of `film` to the `goal`, unless it is stopped. After a fault, the film holds whole samples.
    pub fn render(
        &self,
        (settings, view): (&Settings, View),
        film: &mut Film,
        goal: &Goal,
        progress: Progress,
    ) -> Result<ControlFlow<()>, Fault> {
        let job = self.job.for_picture(&self.tables.lights, settings, view, film.layout());
        self.batcher.lock().unwrap_or_else(PoisonError::into_inner).render(job, film, goal, progress)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use tsuya_film::Layout;
    use tsuya_scene::{Camera, Scene, Sky};

    use super::*;

    #[test]
    fn a_lost_device_is_a_fault_that_leaves_the_film_whole() {
        let Some(adapter) = adapter::for_tests() else { return };
        let mut scene = Scene::default();
        scene.background.sky = Sky::Color(Vec3::splat(0.5));
        let gpu = Gpu::new(&adapter, Tables::new(&scene).into(), &[]).unwrap();
        let mut film = Film::new(Layout { size: [20, 20], passes: vec![], layers: vec![], shard: [1, 1] }).unwrap();
        let settings = Settings { width: 20, height: 20, ..Settings::default() };
        let mut render =
            |samples| {
                let picture = (&settings, View::new(&Camera::look_at(Vec3::Z, Vec3::ZERO), 20, 20));
                gpu.render(picture, &mut film, &Goal { samples, noise: None, exposure: 0.0 }, &|_| {
                    ControlFlow::Continue(())
                })
            };
        assert!(render(2).unwrap().is_continue());
        gpu.batcher.lock().unwrap().stages.device.inner.destroy();
        assert!(render(4).unwrap_err().to_string().contains("lost"));
        assert!(film.counts().all(|counts| counts.samples == 2));
        assert!(film.gather(false).unwrap().channels().next().unwrap().1.iter().all(|&red| red == 0.5));
    }

    #[test]
    fn what_is_past_a_limit_is_refused() {
        let Some(adapter) = adapter::for_tests() else { return };
        let (device, part) = (adapter.open().unwrap(), vec![0; 1 << 24]);
        let parts = std::iter::repeat_n(&part[..], (adapter.largest_buffer() >> 24) as usize + 1);
        assert!(device.upload("the scene's tree", parts).unwrap_err().to_string().contains("the scene's tree"));
    }
}
