//! The pipelines and the buffers that they work in.

use std::collections::HashMap;

use tsuya_compile::material::Kind;
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferUsages, ComputePipeline};

use crate::adapter::{Device, Fault};
use crate::job::Job;

pub const GROUP_SIZE: u32 = 64;
/// What a path keeps between stages, in groups of four words. Each of its shadow rays takes `SHADOW_FIELDS`.
pub const FIELDS: [&str; 12] = [
    "ORIGIN",
    "DIRECTION",
    "THROUGHPUT",
    "RECEIVER",
    "HIT",
    "VEILS",
    "COLOR",
    "BACKDROP",
    "MARKS",
    "NORMAL",
    "ALBEDO",
    "SHADOWS",
];
pub const SHADOW_FIELDS: u32 = 3;
/// The queues for each kind of material come first.
pub const QUEUE_SHADOWS: u32 = Kind::COUNT as u32;
pub const QUEUE_PATHS: u32 = QUEUE_SHADOWS + 1;
pub const QUEUE_COUNT: u32 = QUEUE_PATHS + 2;

/// The queues' lengths, and the number of the segment.
pub type Header = [u32; QUEUE_COUNT as usize + 1];

/// An entry point, the kind of material that it is made for, and its number of threads.
pub type Dispatch = (&'static str, u32, u32);

/// What a batch needs room for.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub paths: u32,
    pub path_bytes: u64,
    pub film_bytes: u64,
}

pub struct Work {
    pub room: Room,
    pub job: Buffer,
    pub waves: Buffer,
    pub queues: Buffer,
    pub film: Buffer,
    pub staging: Buffer,
    bindings: BindGroup,
}

pub struct Stages {
    pub device: Device,
    module: wgpu::ShaderModule,
    layout: BindGroupLayout,
    /// The tables, the tree and the texels.
    scene: [Buffer; 3],
    pipelines: HashMap<(&'static str, u32), ComputePipeline>,
}

impl Stages {
    pub fn new(device: Device, text: &str, scene: [Buffer; 3]) -> Result<Self, Fault> {
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let module = device.inner.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let entries: [_; 8] = std::array::from_fn(|binding| {
            let ty = match binding {
                0 => wgpu::BufferBindingType::Uniform,
                _ => wgpu::BufferBindingType::Storage { read_only: binding <= 4 },
            };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry {
                binding: binding as u32,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            }
        });
        let layout =
            device.inner.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        device.check().map(|()| Self { device, module, layout, scene, pipelines: HashMap::new() })
    }

    pub fn work(&self, room: Room) -> Result<Work, Fault> {
        let (device, paths, readable) =
            (&self.device, u64::from(room.paths), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let job = device.buffer("the job", size_of::<Job>() as u64, BufferUsages::UNIFORM)?;
        let waves = device.buffer("the tiles", paths / tsuya_film::TILE_PIXELS as u64 * 32, BufferUsages::STORAGE)?;
        let states =
            device.buffer("the paths and their shadow rays", paths * room.path_bytes, BufferUsages::STORAGE)?;
        let queues =
            device.buffer("the queues", size_of::<Header>() as u64 + paths * u64::from(QUEUE_COUNT) * 4, readable)?;
        let film = device.buffer("the film", room.film_bytes, readable)?;
        let staging = device.buffer("the film", room.film_bytes, BufferUsages::MAP_READ)?;
        let buffers = [&job].into_iter().chain(&self.scene).chain([&waves, &states, &queues, &film]);
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let bindings = device.inner.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        });
        device.check().map(|()| Work { room, job, waves, queues, film, staging, bindings })
    }

    /// Compiles those that are new. Returns whether there were any.
    pub fn prepare(&mut self, dispatches: &[Dispatch]) -> Result<bool, Fault> {
        let (device, before) = (&self.device.inner, self.pipelines.len());
        for &(entry_point, kind, _) in dispatches {
            self.pipelines.entry((entry_point, kind)).or_insert_with(|| {
                let layout =
                    wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&self.layout)], ..Default::default() };
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(entry_point),
                    layout: Some(&device.create_pipeline_layout(&layout)),
                    module: &self.module,
                    entry_point: Some(entry_point),
                    compilation_options: wgpu::PipelineCompilationOptions {
                        constants: &[("KIND", kind.into())],
                        ..Default::default()
                    },
                    cache: None,
                })
            });
        }
        self.device.check().map(|()| self.pipelines.len() > before)
    }

    /// They must be prepared. Each sees what those before it wrote.
    pub fn record(&self, work: &Work, dispatches: &[Dispatch]) -> wgpu::CommandEncoder {
        let mut commands = self.device.inner.create_command_encoder(&Default::default());
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &work.bindings, &[]);
        for &(entry_point, kind, threads) in dispatches {
            pass.set_pipeline(&self.pipelines[&(entry_point, kind)]);
            pass.dispatch_workgroups(threads.div_ceil(GROUP_SIZE), 1, 1);
        }
        drop(pass);
        commands
    }
}
