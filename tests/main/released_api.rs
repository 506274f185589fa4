//! Every public item of release 0.1.0, with its signature. If this stops compiling, users' programs do too: add to the
//! library, and never change this file to suit it.

#![allow(clippy::type_complexity)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

use tsuya::{
    Axis, Background, Camera, Channel, Coloring, Denoiser, Device, Error, ErrorKind, Film, Filter, Finish, Format,
    Fresnel, Image, Input, Light, Lighting, Look, Material, Mesh, Method, Pass, Quality, Renderer, Scatter, Scene,
    Settings, Shape, SimdLevel, Style, Texture, ToneMapping, Transfer, Views, Visibility, Wrap,
};

// Each of these has only the trait that a generic argument asked for, so a tighter bound doesn't compile.
struct AnyPath(PhantomData<*const ()>);
struct AnyPathBuf(PhantomData<*const ()>);
struct AnyString(PhantomData<*const ()>);
struct AnyInput(PhantomData<*const ()>);
struct AnyList<T>(Box<dyn Iterator<Item = T>>);
type Progress = &'static (dyn Fn(f64) -> ControlFlow<()> + Sync);

impl AsRef<Path> for AnyPath {
    fn as_ref(&self) -> &Path {
        Path::new("")
    }
}

impl From<AnyPathBuf> for PathBuf {
    fn from(_: AnyPathBuf) -> Self {
        Self::new()
    }
}

impl From<AnyString> for String {
    fn from(_: AnyString) -> Self {
        Self::new()
    }
}

impl From<AnyInput> for Input {
    fn from(_: AnyInput) -> Self {
        Self::from(0.0)
    }
}

impl<T> IntoIterator for AnyList<T> {
    type Item = T;
    type IntoIter = Box<dyn Iterator<Item = T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0
    }
}

const _: fn([f32; 3], [f32; 3]) -> Camera = Camera::look_at;
const _: fn(&Camera) -> [f32; 3] = Camera::position;
const _: fn(Camera, f32, f32) -> Camera = Camera::with_shift;
const _: fn(Camera, [f32; 3]) -> Camera = Camera::with_up;
const _: fn(Camera, f32) -> Camera = Camera::with_fov;
const _: fn(Camera, f32) -> Camera = Camera::with_orthographic;
const _: fn(Camera, f32) -> Camera = Camera::with_aperture;
const _: fn(Camera, f32) -> Camera = Camera::with_focus;

const _: fn(&Error) -> ErrorKind = Error::kind;

const _: fn(AnyList<AnyPath>) -> Result<Film, Error> = Film::merge;
const _: fn(&Film, AnyPath) -> Result<(), Error> = Film::save;
const _: fn(&Film) -> Result<Image, Error> = Film::develop;
const _: fn(&Film) -> [u32; 2] = Film::size;
const _: fn(&Film) -> u32 = Film::samples;
const _: fn(&Film) -> f64 = Film::mean_samples;
const _: fn(&Film) -> u64 = Film::invalid_samples;
const _: fn(&Film) -> &[Pass] = Film::passes;
const _: fn(&Film) -> bool = Film::is_finished;
const _: fn(&mut Film) = Film::accept;
const _: fn(&Film) -> &[String] = Film::warnings;

const _: fn(&Image) -> [u32; 2] = Image::size;
const _: fn(&Image, u32, u32) -> [f32; 4] = Image::pixel;
const _: for<'a> fn(&'a Image, &str) -> Option<&'a [f32]> = Image::channel;
const _: fn(&Image) -> u64 = Image::invalid_samples;
const _: fn(&Image, Format) -> Result<Vec<u8>, Error> = Image::encode;
const _: fn(&Image, Pass, Format, f32) -> Result<Vec<u8>, Error> = Image::encode_pass;
const _: fn(&Image) -> Vec<u8> = Image::to_rgba8;
const _: fn(&Image, AnyPath) -> Result<(), Error> = Image::save;

const _: fn([f32; 3]) -> Light = Light::ambient;
const _: fn([f32; 3], [f32; 3]) -> Light = Light::directional;
const _: fn([f32; 3], [f32; 3], f32) -> Light = Light::sun;
const _: fn([f32; 3], [f32; 3]) -> Light = Light::point;
const _: fn([f32; 3], [f32; 3], [f32; 3], [f32; 2]) -> Light = Light::spot;

const _: fn([f32; 3]) -> Background = Background::color;
const _: fn([f32; 3], [f32; 3]) -> Background = Background::gradient;
const _: fn(Texture, f32, f32) -> Background = Background::image;
const _: fn(f32, f32) -> Background = Background::studio;
const _: fn(Background, [f32; 3]) -> Background = Background::with_backdrop;
const _: fn(Background, f32, f32) -> Background = Background::with_floor;
const _: fn(Background, bool) -> Background = Background::with_transparent;

const _: fn(Look, u32, u32) -> Look = Look::with_size;
const _: fn(Look, Method) -> Look = Look::with_method;
const _: fn(Look, Quality) -> Look = Look::with_quality;
const _: fn(Look, f32, f32) -> Look = Look::with_view;
const _: fn(Look, f32) -> Look = Look::with_zoom;
const _: fn(Look, bool) -> Look = Look::with_orthographic;
const _: fn(Look, bool) -> Look = Look::with_all_around;
const _: fn(Look, AnyString) -> Look = Look::with_camera;
const _: fn(Look, Axis) -> Look = Look::with_up;
const _: fn(Look, AnyPathBuf) -> Look = Look::with_environment;
const _: fn(Look, Lighting) -> Look = Look::with_lighting;
const _: fn(Look, Finish) -> Look = Look::with_finish;
const _: fn(Look, [f32; 3]) -> Look = Look::with_color;
const _: fn(Look, [f32; 3]) -> Look = Look::with_backdrop;
const _: fn(Look, bool) -> Look = Look::with_transparent;
const _: fn(Look, bool) -> Look = Look::with_floor;
const _: fn(Look, bool) -> Look = Look::with_occlusion;
const _: fn(Look, bool) -> Look = Look::with_outlines;
const _: fn(Look, AnyPathBuf) -> Look = Look::with_root;
const _: fn(Look, f32) -> Look = Look::with_time;
const _: fn(Look, AnyString) -> Look = Look::with_animation;
const _: fn(Look, AnyString) -> Look = Look::with_variant;
const _: fn(Look, u32) -> Look = Look::with_frame;
const _: fn(Look, bool) -> Look = Look::with_smooth;
const _: fn(Look, Style) -> Look = Look::with_style;
const _: fn(Look, Coloring) -> Look = Look::with_coloring;
const _: fn(Look, bool) -> Look = Look::with_water;
const _: fn(&Look, AnyPath, AnyPath) -> Result<String, Error> = Look::scene_file;

const _: fn(AnyInput, AnyInput, AnyInput) -> Material = Material::phong;
const _: fn(AnyInput) -> Material = Material::diffuse;
const _: fn(AnyInput, AnyInput) -> Material = Material::metal;
const _: fn(AnyInput) -> Material = Material::glass;
const _: fn(AnyInput, AnyInput) -> Material = Material::conductor;
const _: fn(AnyInput, AnyInput, AnyInput) -> Material = Material::complex_conductor;
const _: fn(AnyInput) -> Material = Material::principled;
const _: fn(AnyInput) -> Material = Material::emissive;
const _: fn(AnyInput) -> Material = Material::unlit;
const _: fn(Material, Material, AnyInput) -> Material = Material::mix;
const _: fn(Material, AnyInput) -> Material = Material::with_color;
const _: fn(Material, Scatter) -> Material = Material::with_scatter;
const _: fn(Material, Fresnel) -> Material = Material::with_fresnel;
const _: fn(Material, AnyInput) -> Material = Material::with_roughness;
const _: fn(Material, AnyInput, AnyInput) -> Material = Material::with_anisotropy;
const _: fn(Material, bool) -> Material = Material::with_compensation;
const _: fn(Material, AnyInput) -> Material = Material::with_ior;
const _: fn(Material, bool) -> Material = Material::with_thin;
const _: fn(Material, [f32; 3], f32) -> Material = Material::with_attenuation;
const _: fn(Material, AnyInput) -> Material = Material::with_metallic;
const _: fn(Material, AnyInput) -> Material = Material::with_transmission;
const _: fn(Material, AnyInput, AnyInput) -> Material = Material::with_specular;
const _: fn(Material, AnyInput, AnyInput) -> Material = Material::with_clearcoat;
const _: fn(Material, Texture, f32) -> Material = Material::with_clearcoat_normal_map;
const _: fn(Material, AnyInput, AnyInput) -> Material = Material::with_sheen;
const _: fn(Material, AnyInput) -> Material = Material::with_emission;
const _: fn(Material, bool) -> Material = Material::with_two_sided;
const _: fn(Material, AnyInput) -> Material = Material::with_alpha;
const _: fn(Material, AnyInput, f32) -> Material = Material::with_alpha_mask;
const _: fn(Material, Texture, f32) -> Material = Material::with_normal_map;
const _: fn(Material, Texture, f32) -> Material = Material::with_bump_map;

const _: fn(AnyList<[f32; 3]>, AnyList<[u32; 3]>) -> Mesh = Mesh::new;
const _: fn(Mesh, bool) -> Mesh = Mesh::with_smooth;
const _: fn(Mesh, AnyList<[f32; 3]>) -> Mesh = Mesh::with_normals;
const _: fn(Mesh, AnyList<[f32; 2]>) -> Mesh = Mesh::with_uvs;
const _: fn(Mesh, AnyList<[f32; 2]>) -> Mesh = Mesh::with_second_uvs;
const _: fn(Mesh, AnyList<[f32; 4]>) -> Mesh = Mesh::with_tangents;
const _: fn(Mesh, AnyList<[f32; 4]>) -> Mesh = Mesh::with_colors;
const _: fn(Mesh, AnyList<[f32; 4]>) -> Mesh = Mesh::with_face_colors;

const _: fn(&Scene, &Settings) -> Result<Renderer, Error> = Renderer::new;
const _: fn(&Renderer) -> Device = Renderer::device;
const _: fn(&Renderer) -> SimdLevel = Renderer::simd;
const _: fn(&Renderer) -> Visibility = Renderer::visibility;
const _: fn(&Renderer, &Camera) -> Result<Image, Error> = Renderer::render;
const _: fn(&Renderer, &Camera, Progress) -> Result<Image, Error> = Renderer::render_with_progress;
const _: fn(&Renderer, &Camera) -> Result<Film, Error> = Renderer::start;
const _: fn(&Renderer, &Camera, AnyPath) -> Result<Film, Error> = Renderer::resume;
const _: fn(&Renderer, &mut Film, Progress) -> Result<(), Error> = Renderer::refine;

const _: fn(Camera) -> Scene = Scene::new;
const _: fn(AnyPath) -> Result<Scene, Error> = Scene::load;
const _: fn(AnyPath, &Look) -> Result<Scene, Error> = Scene::load_with;
const _: fn(&mut Scene, Shape, Material) = Scene::add;
const _: fn(&mut Scene, Light) = Scene::add_light;
const _: fn(&mut Scene, Background) = Scene::set_background;
const _: fn(&Scene) -> &Camera = Scene::camera;
const _: fn(&Scene) -> &Settings = Scene::settings;
const _: fn(&Scene) -> Option<[[f32; 3]; 2]> = Scene::bounds;
const _: fn(&Scene) -> &[String] = Scene::warnings;
const _: fn(&Scene) -> &[PathBuf] = Scene::files;

const _: fn(Settings, u32, u32) -> Settings = Settings::with_size;
const _: fn(Settings, Method) -> Settings = Settings::with_method;
const _: fn(Settings, u32) -> Settings = Settings::with_samples;
const _: fn(Settings, f32) -> Settings = Settings::with_noise;
const _: fn(Settings, u32, u32) -> Settings = Settings::with_shard;
const _: fn(Settings, u32) -> Settings = Settings::with_max_depth;
const _: fn(Settings, bool) -> Settings = Settings::with_shadows;
const _: fn(Settings, Visibility) -> Settings = Settings::with_visibility;
const _: fn(Settings, Filter) -> Settings = Settings::with_filter;
const _: fn(Settings, Transfer) -> Settings = Settings::with_transfer;
const _: fn(Settings, f32) -> Settings = Settings::with_exposure;
const _: fn(Settings, ToneMapping) -> Settings = Settings::with_tone_mapping;
const _: fn(Settings, f32) -> Settings = Settings::with_clamp;
const _: fn(Settings, bool) -> Settings = Settings::with_terminator_fix;
const _: fn(Settings, Denoiser) -> Settings = Settings::with_denoiser;
const _: fn(Settings, f32) -> Settings = Settings::with_occlusion;
const _: fn(Settings, bool) -> Settings = Settings::with_outlines;
const _: fn(Settings, u64) -> Settings = Settings::with_seed;
const _: fn(Settings, Pass) -> Settings = Settings::with_pass;
const _: fn(Settings, usize) -> Settings = Settings::with_threads;
const _: fn(Settings, SimdLevel) -> Settings = Settings::with_simd;
const _: fn(Settings, Device) -> Settings = Settings::with_device;
const _: fn(&Settings) -> [u32; 2] = Settings::size;
const _: fn(&Settings) -> Method = Settings::method;
const _: fn(&Settings) -> u32 = Settings::samples;

const _: fn([f32; 3], f32) -> Shape = Shape::sphere;
const _: fn([f32; 3], [f32; 3]) -> Shape = Shape::plane;
const _: fn([f32; 3], [f32; 3], f32) -> Shape = Shape::cylinder;
const _: fn([f32; 3], [f32; 3], f32) -> Shape = Shape::tube;
const _: fn([f32; 3], [f32; 3], [f32; 3]) -> Shape = Shape::quad;
const _: fn([f32; 3], [f32; 3], f32) -> Shape = Shape::disk;
const _: fn([f32; 3], [f32; 3]) -> Shape = Shape::cuboid;
const _: fn(AnyList<([f32; 3], f32)>) -> Shape = Shape::particles;
const _: fn(Mesh) -> Shape = Shape::mesh;
const _: fn(Shape, [f32; 3]) -> Shape = Shape::scaled;
const _: fn(Shape, [f32; 3]) -> Shape = Shape::rotated;
const _: fn(Shape, [f32; 3]) -> Shape = Shape::translated;
const _: fn(Shape, [[f32; 4]; 3]) -> Shape = Shape::transformed;
const _: fn(Shape, AnyList<[f32; 3]>) -> Shape = Shape::with_particle_colors;

const _: fn(AnyPath) -> Result<Texture, Error> = Texture::load;
const _: fn(u32, u32, AnyList<[f32; 4]>) -> Texture = Texture::from_pixels;
const _: fn([f32; 3], [f32; 3]) -> Texture = Texture::checker;
const _: fn(Texture, [f32; 2], f32, [f32; 2]) -> Texture = Texture::with_transform;
const _: fn(Texture, Wrap, Wrap) -> Texture = Texture::with_wrap;
const _: fn(Texture, bool) -> Texture = Texture::with_nearest;
const _: fn(Texture, bool) -> Texture = Texture::with_srgb;
const _: fn(Texture, Channel) -> Texture = Texture::with_channel;
const _: fn(Texture, u32) -> Texture = Texture::with_uv_set;
const _: fn(Texture, [f32; 3], [f32; 3]) -> Texture = Texture::with_range;

const _: fn(&Camera, u32) -> Views = Views::orbit;
const _: fn(&Camera, u32, u64) -> Views = Views::sphere;
const _: fn(&Camera, u32, u64) -> Views = Views::hemisphere;
const _: fn(AnyPath, &Scene, [u32; 2]) -> Result<Views, Error> = Views::load;
const _: fn(&Views, &Scene, [u32; 2], &'static dyn Fn(usize) -> String) -> Result<String, Error> = Views::to_json;
const _: fn(&Views) -> &[Camera] = Views::cameras;
const _: fn(&Views) -> Option<[u32; 2]> = Views::size;
const _: fn(&Views) -> &[String] = Views::warnings;

const _: fn(AnyPath) -> Option<Format> = Format::from_path;
const _: fn(Pass) -> &'static [&'static str] = Pass::channels;

/// Compiles only if each type has all the traits.
macro_rules! implement {
    ([$($kind:ty),+]: $($bounds:tt)+) => {
        const _: () = {
            const fn holds<T: $($bounds)+>() {}
            $(holds::<$kind>();)+
        };
    };
}

implement!([Renderer]: Debug + Send + Sync + Unpin + 'static);
implement!([Film]: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
implement!(
    [Background, Camera, Error, Image, Input, Light, Look, Material, Mesh, Scene, Settings, Shape, Texture, Views]:
    Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static
);
implement!([Background, Look, Material, Settings]: Default);
implement!([Look]: PartialEq);
implement!([Error]: std::error::Error + Display);
implement!([Input]: From<f32> + From<[f32; 3]> + From<Texture>);
implement!([Views]: FromIterator<Camera>);

/// Requires the traits of an enum, and that its variants cast to the numbers that they had.
macro_rules! assert_variants {
    ($kind:ident, [$($variant:ident),+] $(, $names:literal)?) => {{
        implement!([$kind]: Copy + Debug + Eq + Hash + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
        let variants = [$($kind::$variant),+];
        assert!(variants.iter().map(|&variant| variant as usize).eq(0..variants.len()), "{variants:?}");
        $(assert_eq!(variants.map(|variant| variant.to_string()).join(" "), $names);)?
    }};
}

#[test]
fn the_variants_keep_their_names_and_numbers() {
    assert_variants!(ErrorKind, [Input, Invalid, Output, Machine, Cancelled]);
    assert_variants!(Format, [Png, Jpeg, Exr, Ppm, Npy]);
    assert_variants!(Axis, [X, Y, Z, NegativeX, NegativeY, NegativeZ], "x y z -x -y -z");
    assert_variants!(Channel, [Red, Green, Blue, Alpha], "r g b a");
    assert_variants!(Coloring, [Element, Chain], "element chain");
    assert_variants!(Denoiser, [None, Builtin, Oidn], "none builtin oidn");
    assert_variants!(Device, [Cpu, Gpu, Auto], "cpu gpu auto");
    assert_variants!(Filter, [Box, Tent, Gaussian], "box tent gaussian");
    assert_variants!(Finish, [Clay, Plastic, Ceramic, Metal, Gold, Glass], "clay plastic ceramic metal gold glass");
    assert_variants!(Fresnel, [Exact, Schlick, None], "exact schlick none");
    assert_variants!(Lighting, [Both, Studio, File], "both studio file");
    assert_variants!(Method, [Path, Phong], "path phong");
    assert_variants!(Pass, [Distance, Z, Normal, Albedo, Id], "distance z normal albedo id");
    assert_variants!(Quality, [Draft, Good, Final], "draft good final");
    assert_variants!(Scatter, [Lambert, Ball], "lambert ball");
    assert_variants!(SimdLevel, [Avx512, Avx2, Neon, Baseline], "avx512 avx2 neon baseline");
    assert_variants!(Style, [SpaceFilling, BallAndStick, Sticks], "space-filling ball-and-stick sticks");
    assert_variants!(ToneMapping, [None, Neutral, Agx], "none neutral agx");
    assert_variants!(Transfer, [Srgb, Linear, Gamma2], "srgb linear gamma2");
    assert_variants!(Visibility, [Tree, DepthBuffer], "tree depth-buffer");
    assert_variants!(Wrap, [Repeat, Clamp, Mirror], "repeat clamp mirror");
}

#[test]
fn the_defaults_stay() {
    assert_eq!(Denoiser::default(), Denoiser::None);
    assert_eq!(Device::default(), Device::Cpu);
    assert_eq!(Filter::default(), Filter::Tent);
    assert_eq!(Fresnel::default(), Fresnel::Exact);
    assert_eq!(Lighting::default(), Lighting::Both);
    assert_eq!(Method::default(), Method::Path);
    assert_eq!(Quality::default(), Quality::Good);
    assert_eq!(Scatter::default(), Scatter::Lambert);
    assert_eq!(ToneMapping::default(), ToneMapping::None);
    assert_eq!(Transfer::default(), Transfer::Srgb);
    assert_eq!(Wrap::default(), Wrap::Repeat);
    let settings = Settings::default();
    assert_eq!((settings.size(), settings.method(), settings.samples()), ([960, 540], Method::Path, 64));
}

#[test]
fn the_iterators_keep_their_items() {
    fn levels() -> impl Iterator<Item = SimdLevel> + Send + Sync + 'static {
        SimdLevel::available()
    }
    fn names(scene: &Scene) -> impl Iterator<Item = (u32, &str)> + Send + Sync {
        scene.names()
    }
    let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 1.0], [0.0; 3]));
    scene.add(Shape::sphere([0.0; 3], 0.5), Material::default());
    assert!(names(&scene).eq([(1, "sphere")]) && levels().next().is_some());
}

#[test]
fn the_features_stay() {
    let manifest: toml::Table = include_str!("../../Cargo.toml").parse().unwrap();
    let features = &manifest["features"];
    for name in ["gpu", "view"] {
        assert!(
            features.get(name).is_some() && features["default"].as_array().unwrap().contains(&name.into()),
            "{name}"
        );
    }
}
