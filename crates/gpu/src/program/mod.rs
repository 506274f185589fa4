//! The shaders for one picture: the kernel, recorded, around the few parts that are written by hand.

mod entries;
mod rays;
mod thread;

use std::fmt::Write;

use tsuya_compile::PADDING;
use tsuya_compile::material::Kind;
use tsuya_compile::primitive::id;
use tsuya_film::{CENTER_PASSES, Layout, Pass, TILE_PIXELS, TILE_SIDE};
use tsuya_kernel::Job;
use tsuya_kernel::integrator::{Sum, path};
use tsuya_lanes::record::{self, Memory};
use tsuya_scene::Method;

use crate::job::Shared;
use crate::{bvh, stages};

const BY_HAND: [&str; 8] = [
    record::PRELUDE,
    include_str!("../shaders/buffers.wgsl"),
    include_str!("../shaders/fold.wgsl"),
    include_str!("../shaders/pool.wgsl"),
    include_str!("../shaders/queue.wgsl"),
    include_str!("../shaders/shadow.wgsl"),
    include_str!("../shaders/trace.wgsl"),
    include_str!("../shaders/wave.wgsl"),
];

/// What an entry point has a thread for.
#[derive(Clone, Copy)]
pub enum Threads {
    Paths,
    Pixels,
    One,
}

pub type Stage = (String, Threads);

pub struct Program {
    /// Pictures that differ only in their numbers have the same, and so need no compiling.
    pub text: String,
    pub values: Vec<u32>,
    /// The passes, and the stages that start from the camera.
    pub opening: Vec<Stage>,
    /// One segment of every path. The ray caster has none.
    pub turn: Vec<Stage>,
    pub closing: Vec<Stage>,
    /// What a path takes between stages.
    pub path_bytes: u64,
    /// The most turns that a path may take.
    pub max_depth: u32,
}

fn constants(job: &Job, stack_size: u32) -> String {
    let mut text = format!("const PADDING = {PADDING:?}f;\n");
    _ = writeln!(text, "const HAS_INSTANCES = {};", !job.world.tables.primitives.instances.is_empty());
    for (name, value) in [
        ("ID_NONE", id::NONE),
        ("ID_KIND_SHIFT", id::KIND_SHIFT),
        ("LEAF", bvh::LEAF),
        ("INSTANCE", bvh::INSTANCE),
        ("STACK_SIZE", stack_size.next_multiple_of(16)),
        ("TILE_SIDE", TILE_SIDE as u32),
        ("TILE_PIXELS", TILE_PIXELS as u32),
        ("GROUP_SIZE", stages::GROUP_SIZE),
        ("QUEUE_SHADOWS", stages::QUEUE_SHADOWS),
        ("QUEUE_PATHS", stages::QUEUE_PATHS),
        ("QUEUE_COUNT", stages::QUEUE_COUNT),
        ("FIELD_HIT", thread::HIT),
        ("FIELD_COLOR", thread::field_of(Sum::Color)),
        ("FIELD_BACKDROP", thread::field_of(Sum::Backdrop)),
        ("FIELD_MARKS", thread::field_of(Sum::Marks)),
        ("FIELD_NORMAL", thread::field_of(Sum::Normal)),
        ("FIELD_ALBEDO", thread::field_of(Sum::Albedo)),
        ("FIELD_SHADOWS", thread::shadows(job.world.tables)),
        ("MAX_POOLED", tsuya_kernel::MAX_POOLED as u32),
        ("SHADOW_FIELDS", thread::shadow_fields(job.world.tables)),
    ] {
        _ = writeln!(text, "const {name} = {value}u;");
    }
    text
}

impl Program {
    pub fn new(job: &Job, layout: &Layout, stack_size: u32, memory: &mut Memory) -> Self {
        let (tables, is_traced) = (job.world.tables, job.settings.method == Method::Path);
        let keeps = |passes: &[Pass]| passes.iter().any(|pass| layout.passes.contains(pass));
        let shadow_rays: usize = job.sources.iter().map(|&(_, count)| count).sum();
        let (mut opening, mut turn, mut text) = (Vec::new(), Vec::new(), constants(job, stack_size));
        text += &[Shared::in_wgsl(), &BY_HAND.concat()].concat();
        let ((), values) = record::record(memory, |recorder| {
            recorder.transient(&job.salts.0);
            recorder.transient(&job.suns);
            text += &rays::functions(recorder, job);
            let mut entries = entries::Entries { recorder, job, text: &mut text };
            entries.pooled_offset();
            if keeps(&CENTER_PASSES) {
                opening.push(entries.centers(layout));
            }
            if keeps(&[Pass::Normal, Pass::Albedo]) {
                opening.extend([entries.means(), ("fold_means".to_owned(), Threads::Pixels)]);
            }
            if !is_traced {
                opening.extend(job.settings.outlines.then(|| entries.outlines()));
                return opening.push(entries.cast_rays());
            }
            opening.push(entries.generate());
            turn.push(entries.intersect());
            turn.extend(path::kinds(tables).into_iter().map(|kind| entries.shade(kind)));
            turn.extend(
                (shadow_rays > 0 || tables.lights.floor.is_some()).then(|| ("shadows".to_owned(), Threads::Paths)),
            );
            turn.push(("next_turn".to_owned(), Threads::One));
        });
        let fields = u64::from(thread::shadows(tables))
            + u64::from(thread::shadow_fields(tables)) * if is_traced { shadow_rays.max(1) as u64 } else { 0 };
        let closing = vec![("fold".to_owned(), Threads::Pixels), ("seal_film".to_owned(), Threads::One)];
        let max_depth =
            if tables.materials.kinds.contains(&Kind::Subsurface) { u32::MAX } else { job.settings.max_depth };
        Self { text, values, opening, turn, closing, path_bytes: 16 * fields, max_depth }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};
    use tsuya_compile::{Tables, View};
    use tsuya_kernel::World;
    use tsuya_kernel::bsdf::AlbedoTables;
    use tsuya_scene::{Camera, Light, Material, Scene, Settings, Shape};

    use super::*;

    fn program(number: f32, method: Method) -> Program {
        let (mut scene, point) = (Scene::default(), Vec3::splat(number));
        scene.lights.push(Light::Point { position: point, intensity: point, cone: None });
        scene.lights.push(Light::Directional { direction: point, intensity: point, angle: number });
        scene.add(Shape::Sphere { center: -point, radius: number }, Material::default(), Affine3A::IDENTITY);
        scene.add(Shape::Box { min: point, max: point * 2.0 }, Material::emissive(number), Affine3A::IDENTITY);
        let (tables, whole) = (Tables::new(&scene), number as u32);
        let settings = Settings { method, seed: whole.into(), max_depth: whole, width: whole, ..Settings::default() };
        let view = View::new(&Camera::look_at(point * 5.0, Vec3::X), whole, 9);
        let passes = vec![Pass::Z, Pass::Normal, Pass::Position, Pass::CameraNormal, Pass::Uv];
        let layout = Layout { size: [whole, 9], passes, layers: vec![], shard: [1, 1] };
        let albedos = AlbedoTables(Vec::new());
        let job = Job::new(World { tables: &tables, albedos: &albedos }, &settings, view);
        Program::new(&job, &layout, 4, &mut Memory::default())
    }

    #[test]
    fn other_numbers_in_the_scene_the_camera_and_the_settings_need_no_other_shader() {
        for method in [Method::Path, Method::Phong] {
            let [one, other] = [3.0, 7.0].map(|number| program(number, method));
            assert!(one.text == other.text && one.values != other.values, "under {method}");
        }
    }

    #[test]
    fn the_text_is_valid_without_a_gpu_to_tell() {
        use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
        for method in [Method::Path, Method::Phong] {
            let text = program(3.0, method).text;
            let module = wgpu::naga::front::wgsl::parse_str(&text)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
        }
    }
}
