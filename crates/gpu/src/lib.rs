//! Internal to tsuya. Runs the kernel in compute shaders, from compiled tables into a film.

#![forbid(unsafe_code)]

mod adapter;
mod batch;
mod bvh;
mod job;
mod program;
mod stages;

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

pub use adapter::{Adapter, Fault, adapters};
use batch::Batcher;
use glam::{UVec2, UVec4};
use job::Shared;
use program::Program;
use stages::Stages;
use tsuya_compile::{Tables, View};
use tsuya_film::{Film, Goal, Progress};
use tsuya_kernel::bsdf::AlbedoTables;
use tsuya_kernel::{Job, World};
use tsuya_lanes::record::Memory;
use tsuya_scene::Settings;

/// A scene on a GPU, ready to be rendered from any view. What it prepares runs on the current rayon pool.
pub struct Gpu {
    tables: Arc<Tables>,
    albedos: AlbedoTables,
    tops: UVec2,
    stack_size: u32,
    state: Mutex<State>,
}

struct State {
    batcher: Batcher,
    memory: Memory,
    /// The last picture's, after a description of that picture. A render comes back for it in every round.
    program: Option<(String, Program)>,
}

impl Gpu {
    /// `albedos` are the cells of the materials' tables of albedo.
    pub fn new(adapter: &Adapter, tables: Arc<Tables>, albedos: &[[f32; 4]]) -> Result<Self, Fault> {
        let (device, bvh) =
            tsuya_scene::parallel::join(|| adapter.open(), || bvh::CompressedBvh::new(&tables.primitives));
        let (device, tops) = (device?, Vec::from_iter(bvh.tops.iter().copied().map(UVec4::splat)));
        let nodes =
            device.append("the scene's BVH", None, [&bvh.groups, &tops].map(|part| bytemuck::cast_slice(part)))?;
        let state =
            State { batcher: Batcher::new(Stages::new(device, nodes)?), memory: Memory::default(), program: None };
        let (albedos, tops) = (AlbedoTables(albedos.to_vec()), UVec2::new(bvh.groups.len() as u32, tops.len() as u32));
        Ok(Self { tables, albedos, tops, stack_size: bvh.stack_size, state: Mutex::new(state) })
    }

    /// Brings every tile of `film` to the `goal`, unless it is stopped. After a fault, the film holds whole samples.
    pub fn render(
        &self,
        (settings, view): (&Settings, View),
        film: &mut Film,
        goal: &Goal,
        progress: Progress,
    ) -> Result<ControlFlow<()>, Fault> {
        let State { batcher, memory, program } = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let job = Job::new(World { tables: &self.tables, albedos: &self.albedos }, settings, view);
        let picture = format!("{:?}", (settings, view, &film.layout().passes));
        let kept = program.take().filter(|(last, _)| *last == picture);
        let (_, program) = program
            .insert(kept.unwrap_or_else(|| (picture, Program::new(&job, film.layout(), self.stack_size, memory))));
        batcher.prepare(program, memory)?;
        batcher.render((program, Shared::new(&job, film.layout(), self.tops)), film, goal, progress)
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
        fails_after(|state| state.batcher.stages.device.inner.destroy());
    }

    #[test]
    fn so_is_work_that_did_not_run_to_its_end() {
        fails_after(|state| _ = state.program.as_mut().unwrap().1.turn.pop());
        fails_after(|state| _ = state.program.as_mut().unwrap().1.closing.pop());
    }

    fn fails_after(mishap: fn(&mut State)) {
        let Some(adapter) = adapter::for_tests() else { return };
        let mut scene = Scene::default();
        scene.background.sky = Sky::Color(Vec3::splat(0.5));
        let gpu = Gpu::new(&adapter, Tables::new(&scene).into(), &[]).unwrap();
        let mut film = Film::new(Layout { size: [20, 20], passes: vec![], layers: vec![], shard: [1, 1] }).unwrap();
        let settings = Settings { width: 20, height: 20, ..Settings::default() };
        let mut render = |samples| {
            let picture = (&settings, View::new(&Camera::look_at(Vec3::Z, Vec3::ZERO), 20, 20));
            gpu.render(picture, &mut film, &Goal::of(samples), &|_| ControlFlow::Continue(()))
        };
        assert!(render(2).unwrap().is_continue());
        mishap(&mut gpu.state.lock().unwrap());
        assert!(render(4).unwrap_err().to_string().contains("lost"));
        assert!(film.counts().all(|counts| counts.samples == 2));
        assert!(film.gather(false).unwrap().channels().next().unwrap().1.iter().all(|&red| red == 0.5));
    }

    #[test]
    fn what_is_past_a_limit_is_refused() {
        let Some(adapter) = adapter::for_tests() else { return };
        let (device, part) = (adapter.open().unwrap(), vec![0; 1 << 24]);
        let parts = std::iter::repeat_n(&part[..], (adapter.largest_buffer() >> 24) as usize + 1);
        assert!(device.append("the scene's BVH", None, parts).err().unwrap().to_string().contains("the scene's BVH"));
    }
}
