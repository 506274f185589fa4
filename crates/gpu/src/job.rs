//! What all threads of a dispatch share. One definition gives the struct in both languages.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec2, Vec4};
use tsuya_compile::View;
use tsuya_compile::light::{Lights, Sun};
use tsuya_compile::primitive::id;
use tsuya_compile::rules::outline_reach;
use tsuya_compile::texture::Row;
use tsuya_film::{Layer, Layout, Pass};
use tsuya_scene::{Method, Settings, Wrap};

use crate::tables::MAX_TABLES;

trait Shared {
    fn in_wgsl() -> String;
}

macro_rules! shared {
    ($($type:ty = $name:literal),+) => {$(
        impl Shared for $type {
            fn in_wgsl() -> String {
                $name.to_owned()
            }
        }
    )+};
}
shared!(u32 = "u32", f32 = "f32", UVec2 = "vec2u", Vec2 = "vec2f", UVec4 = "vec4u", Vec4 = "vec4f");

impl<T: Shared, const N: usize> Shared for [T; N] {
    fn in_wgsl() -> String {
        format!("array<{}, {N}>", T::in_wgsl())
    }
}

macro_rules! job {
    ($($(#[$meta:meta])* $field:ident: $type:ty,)+) => {
        /// The widest fields come first, so that neither language pads it.
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct Job { $($(#[$meta])* pub $field: $type,)+ }

        impl Job {
            pub fn in_wgsl() -> String {
                let fields = [$(format!("    {}: {},\n", stringify!($field), <$type>::in_wgsl())),+];
                format!("struct Job {{\n{}}}\n", fields.concat())
            }
        }
    };
}

job! {
    places: [UVec4; MAX_TABLES],
    /// For the ray caster, as two rows of suns.
    stand_ins: [Vec4; 4],
    eye: Vec4,
    right: Vec4,
    down: Vec4,
    forward: Vec4,
    ambient: Vec4,
    sky_bottom: Vec4,
    sky_top: Vec4,
    /// With 1 in `w` if there is one.
    backdrop: Vec4,
    /// Its intensity and rotation.
    environment: Vec4,
    size: UVec2,
    seed: UVec2,
    principal: Vec2,
    pixel_size: Vec2,
    orthographic: u32,
    lens_radius: f32,
    focus: f32,
    pixel_filter: u32,
    method: u32,
    max_depth: u32,
    /// These three are 0 where they are off.
    clamp_limit: f32,
    occlusion: f32,
    outline_reach: f32,
    terminator_fix: u32,
    shadows: u32,
    transparent: u32,
    sources: u32,
    few_points: u32,
    cast_suns: u32,
    root_middle: u32,
    levels: u32,
    environment_switches: u32,
    floor_id: u32,
    floor_height: f32,
    floor_reach: f32,
    keeps_backdrop: u32,
    /// Of a tile. The last counts dropped samples.
    planes: u32,
    /// Each is `id::NONE` where the film doesn't keep it.
    distance_plane: u32,
    z_plane: u32,
    id_plane: u32,
    normal_plane: u32,
    albedo_plane: u32,
    backdrop_plane: u32,
    shadow_plane: u32,
    guides_plane: u32,
    imbalance_plane: u32,
    weight_plane: u32,
    /// The paths that there is room for.
    capacity: u32,
    /// In this batch.
    tiles: u32,
    padding: u32,
}

pub fn sun_row(sun: &Sun) -> [Vec4; 2] {
    [sun.toward.extend(sun.versine), sun.intensity.extend(0.0)]
}

impl Job {
    pub fn of_scene(lights: &Lights, places: [UVec4; MAX_TABLES]) -> Self {
        let mut job = Self {
            places,
            sky_bottom: lights.sky_bottom.extend(0.0),
            sky_top: lights.sky_top.extend(0.0),
            backdrop: lights.backdrop.map_or(Vec4::ZERO, |color| color.extend(1.0)),
            transparent: lights.transparent.into(),
            sources: lights.sources() as u32,
            few_points: lights.few_points().len() as u32,
            root_middle: lights.lamps.root_middle,
            floor_id: id::NONE,
            ..Self::zeroed()
        };
        if let Some(map) = &lights.environment {
            (job.environment, job.levels) = (map.intensity.extend(map.rotation), map.levels.len() as u32);
            let wraps = (Wrap::Repeat as u32) << Row::WRAP_SHIFTS[0] | (Wrap::Clamp as u32) << Row::WRAP_SHIFTS[1];
            job.environment_switches = wraps | Row::SRGB | (Row::NEAREST * u32::from(map.nearest));
        }
        if let Some(floor) = &lights.floor {
            (job.floor_id, job.floor_height, job.floor_reach) = (floor.id, floor.height, floor.reach);
        }
        job
    }

    pub fn for_picture(self, lights: &Lights, settings: &Settings, view: View, layout: &Layout) -> Self {
        let (is_cast, (cast_ambient, suns)) =
            (settings.method == Method::Phong, lights.for_ray_caster(&view, settings.occlusion.is_some()));
        let stand_in = |number: usize| suns.get(lights.suns.len() + number).map_or([Vec4::ZERO; 2], sun_row);
        let plane = |found: Option<usize>| found.map_or(id::NONE, |plane| plane as u32);
        Self {
            stand_ins: bytemuck::cast([stand_in(0), stand_in(1)]),
            eye: view.eye.extend(0.0),
            right: view.right.extend(0.0),
            down: view.down.extend(0.0),
            forward: view.forward.extend(0.0),
            ambient: if is_cast { cast_ambient } else { lights.ambient }.extend(0.0),
            size: layout.size.into(),
            seed: UVec2::new(settings.seed as u32, (settings.seed >> 32) as u32),
            principal: view.principal,
            pixel_size: view.pixel_size,
            orthographic: view.orthographic.into(),
            lens_radius: if is_cast { 0.0 } else { view.lens_radius },
            focus: view.focus,
            pixel_filter: settings.filter as u32,
            method: settings.method as u32,
            max_depth: settings.max_depth,
            clamp_limit: settings.clamp.unwrap_or(0.0),
            occlusion: settings.occlusion.unwrap_or(0.0),
            outline_reach: if is_cast && settings.outlines { outline_reach(settings.height) } else { 0.0 },
            terminator_fix: settings.terminator_fix.into(),
            shadows: settings.shadows.into(),
            cast_suns: suns.len() as u32,
            keeps_backdrop: (lights.transparent || layout.layers.contains(&Layer::Backdrop)).into(),
            planes: layout.plane_count() as u32 + 1,
            distance_plane: plane(layout.plane_of_pass(Pass::Distance)),
            z_plane: plane(layout.plane_of_pass(Pass::Z)),
            id_plane: plane(layout.plane_of_pass(Pass::Id)),
            normal_plane: plane(layout.plane_of_pass(Pass::Normal)),
            albedo_plane: plane(layout.plane_of_pass(Pass::Albedo)),
            backdrop_plane: plane(layout.plane_of_layer(Layer::Backdrop)),
            shadow_plane: plane(layout.plane_of_layer(Layer::Shadow)),
            guides_plane: plane(layout.plane_of_layer(Layer::Guides)),
            imbalance_plane: plane(layout.plane_of_layer(Layer::Imbalance)),
            weight_plane: plane(layout.plane_of_layer(Layer::Weight)),
            ..self
        }
    }
}
