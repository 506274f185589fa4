//! The shaders' text for one scene: the constants that Rust defines, which features the scene has, and the files.

use std::fmt::{Display, Write};

use heck::ToShoutySnakeCase;
use tsuya_compile::light::Lamp;
use tsuya_compile::material::{Detail, Handle, Kind, SHARP_ROUGHNESS, Sheet, Slot};
use tsuya_compile::primitive::{Cylinder, Face, Flat, Primitive, Sphere, Triangle, id};
use tsuya_compile::rules::{self, Dimension};
use tsuya_compile::texture::Row;
use tsuya_compile::{PADDING, Tables};
use tsuya_film::{TILE_PIXELS, TILE_SIDE};
use tsuya_scene::{Body, Filter, Fresnel, Material, Method, Scatter, Wrap};

use crate::job::Job;
use crate::tables::{Heap, TEXELS};
use crate::{stages, tree};

macro_rules! files {
    ($($name:literal)+) => { concat!($(include_str!(concat!("shaders/", $name, ".wgsl"))),+) };
}

const FILES: &str = files!(
    "camera" "fold" "inputs" "instance" "math" "pool" "random" "ray" "shadow" "surface" "tables" "texture" "trace" "veil"
    "warp" "wave"
    "light/emission" "light/environment" "light/lamp" "light/mod" "light/tree"
    "material/albedo" "material/conductor" "material/diffuse" "material/facets" "material/fresnel" "material/glass"
    "material/layers" "material/metal" "material/mod" "material/phong" "material/principled" "material/rough_glass"
    "material/sheen"
    "method/backdrop" "method/mod" "method/outlines" "method/passes" "method/phong"
    "method/path/mod" "method/path/queue" "method/path/shade"
    "shape/cylinder" "shape/flat" "shape/mod" "shape/rectangle" "shape/sphere" "shape/triangle"
);

#[derive(Default)]
struct Constants(String);

impl Constants {
    fn add(&mut self, name: impl Display, value: impl Display) {
        _ = writeln!(self.0, "const {name} = {value};");
    }

    fn whole(&mut self, name: impl Display, value: u32) {
        self.add(name, format_args!("{value}u"));
    }

    fn real(&mut self, name: &str, value: f32) {
        self.add(name, format_args!("{value:?}f"));
    }
}

/// Adds members of a type or module, each under its own name after a prefix.
macro_rules! members {
    ($constants:ident . $how:ident, $prefix:literal, $owner:ident: $($member:ident)+) => {$(
        $constants.$how(&format!("{}{}", $prefix, stringify!($member).to_shouty_snake_case()), $owner::$member as _);
    )+};
}

fn add_shared(own: &mut Constants) {
    members!(own.whole, "ID_", id: NONE KIND_SHIFT INDEX_MASK INSIDE);
    members!(own.whole, "FACE_", Face: UVS TANGENTS COLORS);
    members!(own.whole, "", Handle: INDEX_MASK EMITS VEILED MAPPED BUMPED ABSORBS VARIANT_SHIFT KIND_SHIFT);
    members!(own.whole, "", Detail: BOTH_SIDES UNLIT TINTED_EMISSION ALPHA MASK MIX THIN PANE COMPENSATE ANISOTROPIC HEIGHT HIDES_BACK);
    members!(own.whole, "KIND_", Kind: Diffuse Metal Glass Phong Conductor RoughGlass Principled None);
    members!(own.whole, "SLOT_", Slot: Color Emission Alpha NormalMap Bump Roughness Anisotropy Rotation Ior Absorption Eta
        Extinction Metallic Transmission Specular SpecularColor Clearcoat ClearcoatRoughness ClearcoatNormal SheenColor
        SheenRoughness LookDiffuse LookSpecular LookShininess COUNT);
    members!(own.whole, "SHEET_", Sheet: AZIMUTHS LOSS GRAZING SHEEN);
    members!(own.whole, "", Row: SECOND_UVS NEAREST SRGB CHANNEL_SHIFT);
    members!(own.whole, "", Lamp: POINT NOWHERE);
    members!(own.whole, "", Material: MAX_NESTING);
    members!(own.whole, "WRAP_", Wrap: Repeat Mirror);
    members!(own.whole, "FRESNEL_", Fresnel: Exact Schlick);
    members!(own.whole, "SCATTER_", Scatter: Ball);
    members!(own.whole, "FILTER_", Filter: Tent Gaussian);
    members!(own.whole, "METHOD_", Method: Path Phong);
    members!(own.whole, "DIMENSION_", Dimension: Pixel Lens Direction Lobe Roulette Lamp OnLamp Environment Veil OnSun Floor);
    members!(own.whole, "", rules: MAX_LAYERS SPARED_SEGMENTS OCCLUSION_RAYS SHEET_COLUMNS SHEET_ROWS);
    members!(own.real, "", rules: ROULETTE_THROUGHPUT CREASE ROUNDING BACK_FACE_HANDICAP HORIZON NARROW GRAZING SHORTFALL
        WORN POLISHED MIRROR SHARP_ALPHA COAT_REFLECTANCE LEAST_CONTRAST LEAST_SHEEN_ROUGHNESS);
    members!(own.whole, "", tree: LEAF INSTANCE);
    members!(own.whole, "", stages: GROUP_SIZE SHADOW_FIELDS QUEUE_SHADOWS QUEUE_PATHS QUEUE_COUNT);
    (0..).zip(stages::FIELDS).for_each(|(number, name)| own.whole(format_args!("FIELD_{name}"), number));
    (0..).zip(TEXELS).for_each(|(number, name)| own.whole(format_args!("TEXELS_{name}"), number));
    for (name, value) in [
        ("SPHERE", Sphere::KIND),
        ("CYLINDER", Cylinder::KIND),
        ("FLAT", Flat::KIND),
        ("TRIANGLE", Triangle::KIND),
        ("WRAP_U_SHIFT", Row::WRAP_SHIFTS[0]),
        ("WRAP_V_SHIFT", Row::WRAP_SHIFTS[1]),
        ("TILE_SIDE", TILE_SIDE as u32),
        ("TILE_PIXELS", TILE_PIXELS as u32),
    ] {
        own.whole(name, value);
    }
    own.real("PADDING", PADDING);
    own.real("SHARP_ROUGHNESS", SHARP_ROUGHNESS);
    own.real("LEAST_IOR", *Body::IORS.start());
    own.real("GREATEST_IOR", *Body::IORS.end());
    own.real("GAUSSIAN_RADIUS", Filter::Gaussian.radius());
    let [(a, a_weight), (b, b_weight), (c, c_weight), (d, d_weight)] = rules::COSINE_RULE;
    own.add("RULE_COSINES", format_args!("vec4f{:?}", (a, b, c, d)));
    own.add("RULE_WEIGHTS", format_args!("vec4f{:?}", (a_weight, b_weight, c_weight, d_weight)));
}

/// The driver leaves out the code of each feature that a scene lacks.
fn features(Tables { primitives, materials, lights }: &Tables) -> [(&'static str, bool); 17] {
    let is_used = |slot: Slot| materials.cells(slot).iter().any(|cell| cell.value != glam::Vec3::ZERO);
    [
        ("SPHERES", !primitives.spheres.rows.is_empty()),
        ("CYLINDERS", !primitives.cylinders.rows.is_empty()),
        ("FLATS", !primitives.flats.rows.is_empty()),
        ("TRIANGLES", !primitives.triangles.rows.is_empty()),
        ("INSTANCES", !primitives.instances.is_empty()),
        ("MAPPED", materials.any(Handle::MAPPED)),
        ("TEXTURES", !materials.textures.images.is_empty()),
        ("VEILS", materials.any(Handle::VEILED)),
        ("PANES", materials.details.iter().any(|detail| detail.switches & Detail::PANE != 0)),
        ("HIDDEN_BACKS", materials.any_hides_back),
        ("MEDIA", materials.any(Handle::ABSORBS)),
        ("EMISSION", materials.any(Handle::EMITS)),
        ("PRINCIPLED", materials.kinds.contains(&Kind::Principled)),
        ("LAYERS", is_used(Slot::Clearcoat) || is_used(Slot::SheenColor)),
        ("TRANSMISSION", is_used(Slot::Transmission)),
        ("LAMPS", !lights.lamps.rows.is_empty()),
        ("ENVIRONMENT", lights.environment.is_some()),
    ]
}

pub fn text(tables: &Tables, heap: &Heap, stack_size: u32) -> String {
    let mut own = Constants::default();
    add_shared(&mut own);
    heap.names.iter().for_each(|&(name, number)| own.whole(name, number));
    features(tables).into_iter().for_each(|(name, is_there)| own.add(format_args!("HAS_{name}"), is_there));
    // Scenes that are alike then have the same text, which drivers keep compiled.
    own.whole("STACK_SIZE", stack_size.next_multiple_of(16));
    [&own.0, &Job::in_wgsl(), FILES].concat()
}
