//! The pipelines and the buffers that they work in.

use std::collections::HashMap;

use tsuya_compile::material::Kind;
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferUsages, ComputePipeline};

use tsuya_lanes::record::Memory;

use crate::adapter::{Device, Fault, Filled};
use crate::job::Shared;
use crate::program::Program;

pub const GROUP_SIZE: u32 = 64;
/// The queues for each kind of material come first.
pub const QUEUE_SHADOWS: u32 = Kind::COUNT as u32;
pub const QUEUE_PATHS: u32 = QUEUE_SHADOWS + 1;
pub const QUEUE_COUNT: u32 = QUEUE_PATHS + 2;

/// The queues' lengths, the number of turns so far, and the seal.
pub type Header = [u32; SEAL + 1];
pub const SEAL: usize = QUEUE_COUNT as usize + 1;

/// An entry point and its number of threads.
pub type Dispatch<'a> = (&'a str, u32);

/// What a batch needs room for.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub paths: u32,
    pub path_bytes: u64,
    pub film_bytes: u64,
    pub value_bytes: u64,
}

pub struct Work {
    pub room: Room,
    pub job: Buffer,
    pub values: Buffer,
    pub waves: Buffer,
    pub queues: Buffer,
    pub film: Buffer,
    pub staging: Buffer,
    bindings: BindGroup,
}

pub struct Stages {
    pub device: Device,
    layout: BindGroupLayout,
    tables: Filled,
    bvh: Filled,
    texels: Filled,
    /// What the pipelines were compiled from.
    text: String,
    pipelines: HashMap<String, ComputePipeline>,
}

impl Stages {
    pub fn new(device: Device, bvh: Filled) -> Result<Self, Fault> {
        let entries: [_; 9] = std::array::from_fn(|binding| {
            let ty = match binding {
                0 => wgpu::BufferBindingType::Uniform,
                _ => wgpu::BufferBindingType::Storage { read_only: binding <= 5 },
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
        let (tables, texels) =
            (device.append("the scene's tables", None, [])?, device.append("the scene's textures", None, [])?);
        Ok(Self { device, layout, tables, bvh, texels, text: String::new(), pipelines: HashMap::new() })
    }

    pub fn work(&self, room: Room) -> Result<Work, Fault> {
        let (device, paths, readable) =
            (&self.device, u64::from(room.paths), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let job = device.buffer("the job", size_of::<Shared>() as u64, BufferUsages::UNIFORM)?;
        let values = device.buffer("the picture's numbers", room.value_bytes, BufferUsages::STORAGE)?;
        let waves = device.buffer("the tiles", paths / tsuya_film::TILE_PIXELS as u64 * 32, BufferUsages::STORAGE)?;
        let states =
            device.buffer("the paths and their shadow rays", paths * room.path_bytes, BufferUsages::STORAGE)?;
        let queues =
            device.buffer("the queues", size_of::<Header>() as u64 + paths * u64::from(QUEUE_COUNT) * 4, readable)?;
        let film = device.buffer("the film", room.film_bytes, readable)?;
        let staging = device.buffer("the film", room.film_bytes, BufferUsages::MAP_READ)?;
        let buffers = [
            &job,
            &self.tables.buffer,
            &self.bvh.buffer,
            &self.texels.buffer,
            &values,
            &waves,
            &states,
            &queues,
            &film,
        ];
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let bindings = device.inner.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        });
        device.check().map(|()| Work { room, job, values, waves, queues, film, staging, bindings })
    }

    /// Uploads the tables and images that are new. Returns whether there were any, which outdates all [`Work`].
    pub fn upload(&mut self, memory: &mut Memory) -> Result<bool, Fault> {
        let (tables, images) = (memory.take_new_tables(), memory.take_new_images());
        // The memory now counts on them.
        let lasting = |fault: &Fault| self.device.fail(fault);
        if !tables.is_empty() {
            self.tables =
                self.device.append("the scene's tables", Some(&self.tables), [&tables[..]]).inspect_err(lasting)?;
        }
        if !images.is_empty() {
            let texels = images.iter().map(|image| image.bytes());
            self.texels =
                self.device.append("the scene's textures", Some(&self.texels), texels).inspect_err(lasting)?;
        }
        Ok(!tables.is_empty())
    }

    /// Returns whether it had to: the last program may have had the same text.
    pub fn compile(&mut self, program: &Program) -> Result<bool, Fault> {
        let is_new = self.text != program.text;
        if is_new {
            let (device, source) = (&self.device.inner, wgpu::ShaderSource::Wgsl(program.text.as_str().into()));
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let layout =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&self.layout)], ..Default::default() };
            let layout = device.create_pipeline_layout(&layout);
            let pipeline = |name: &String| {
                let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(name),
                    layout: Some(&layout),
                    module: &module,
                    entry_point: Some(name),
                    compilation_options: Default::default(),
                    cache: None,
                });
                (name.clone(), pipeline)
            };
            let stages = [&program.opening, &program.turn, &program.closing].into_iter().flatten();
            (self.pipelines, self.text) = (stages.map(|(name, _)| pipeline(name)).collect(), program.text.clone());
        }
        self.device.check().map(|()| is_new)
    }

    /// They must be compiled. Each sees what those before it wrote.
    pub fn record(&self, work: &Work, dispatches: &[Dispatch]) -> wgpu::CommandEncoder {
        let mut commands = self.device.inner.create_command_encoder(&Default::default());
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &work.bindings, &[]);
        for &(entry_point, threads) in dispatches {
            pass.set_pipeline(&self.pipelines[entry_point]);
            pass.dispatch_workgroups(threads.div_ceil(GROUP_SIZE), 1, 1);
        }
        drop(pass);
        commands
    }
}
