//! Model and molecule files. Each reader converts its format's conventions, so that all give the same [`Model`].

pub(crate) mod claims;
mod confines;
mod gltf;
mod inflation;
mod molecule;
mod obj;
mod reading;
mod scan;
mod stl;
mod text;
mod three_mf;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Mat3, Vec3};
pub use molecule::{Coloring, Style};
pub(crate) use reading::{Encoded, Reading, choose};
pub(crate) use text::Text;
use tsuya_scene::{Bsdf, Camera, Color, Light, Material, Principled, Scene, Shape};

use crate::Error;

const MAX_BYTES: u64 = 8 << 30;
/// In the warning about a texture that can't be read.
pub const LOST_TEXTURE: &str = "a plain value stands in for a texture";
pub const FORMATS: &str = ".gltf, .glb, .obj, .stl, .ply, .3mf, .pdb, .cif, .xyz, .sdf or .mol";

/// What to take from a file. Each format heeds the options that it has a use for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// A folder that the model may read from, beside its own.
    pub root: Option<PathBuf>,
    /// In seconds.
    pub time: Option<f32>,
    /// A name, or a number from 1.
    pub animation: Option<String>,
    pub variant: Option<String>,
    /// Which scene, model, frame or record, from 1.
    pub frame: Option<u32>,
    pub smooth: Option<bool>,
    pub style: Option<Style>,
    pub coloring: Option<Coloring>,
    pub water: bool,
    /// Whether to leave out the colours of vertices, points and atoms.
    pub uncolored: bool,
}

impl Options {
    /// The flags of those that are set, but mean nothing to a format.
    fn idle(&self, extension: &str) -> impl Iterator<Item = &'static str> {
        let (is_gltf, is_mesh) = (extension.starts_with("gl"), ["obj", "stl", "ply", "3mf"].contains(&extension));
        let is_molecule = !is_gltf && !is_mesh;
        [
            ("--time", self.time.is_some() && !is_gltf),
            ("--animation", self.animation.is_some() && !is_gltf),
            ("--variant", self.variant.is_some() && !is_gltf),
            ("--frame", self.frame.is_some_and(|frame| frame > 1) && is_mesh),
            ("--style", self.style.is_some() && !is_molecule),
            ("--color-by", self.coloring.is_some() && !is_molecule),
            ("--water", self.water && !is_molecule),
        ]
        .into_iter()
        .filter_map(|(flag, is_idle)| is_idle.then_some(flag))
    }
}

pub struct ModelCamera {
    pub name: String,
    pub camera: Camera,
    /// Its width over its height.
    pub aspect: Option<f32>,
}

#[derive(Default)]
pub struct Model {
    /// Without a background.
    pub scene: Scene,
    pub cameras: Vec<ModelCamera>,
    /// Turns it so that y is up, as the format usually has it.
    pub upright: Mat3,
    /// Whether that only shows it from its broadest side.
    pub has_no_up: bool,
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

const Z_UP: Mat3 = Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);

type Reader = fn(&Reading, Vec<u8>) -> Result<Model, Error>;

/// The extension in lower case, and whether `.gz` follows it.
pub(crate) fn extension(path: &Path) -> (String, bool) {
    let of = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if of(path) == "gz" { (of(&path.with_extension("")), true) } else { (of(path), false) }
}

fn reader(path: &Path) -> Option<Reader> {
    Some(match extension(path).0.as_str() {
        "gltf" | "glb" => gltf::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => scan::read,
        "3mf" => three_mf::read,
        "pdb" | "ent" | "pdb1" => molecule::read_pdb,
        "cif" | "mmcif" => molecule::read_cif,
        "xyz" | "extxyz" => molecule::read_xyz,
        "sdf" | "sd" | "mol" => molecule::read_sdf,
        _ => return None,
    })
}

pub fn is_model(path: &Path) -> bool {
    reader(path).is_some()
}

/// Inflates the bytes of a file whose name ends in `.gz`.
pub(crate) fn unpacked(path: &Path, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    if !extension(path).1 {
        return Ok(bytes);
    }
    inflation::inflate(flate2::read::MultiGzDecoder::new(&bytes[..]), bytes.len() as u64)
}

pub(crate) fn read_unpacked(path: &Path) -> Result<Vec<u8>, Error> {
    let unusable = |problem| Error::in_file(path, format!("can't be used: {problem}"));
    claims::check(path).map_err(unusable)?;
    unpacked(path, crate::read_input(path, MAX_BYTES)?).map_err(unusable)
}

/// Rays find instances more slowly than copies, and a small scene has room for those.
pub(crate) fn unshare_if_small(scene: &mut Scene) {
    const FEW_PRIMITIVES: usize = 200_000;
    if scene.objects.iter().map(|object| object.shape.primitive_count()).sum::<usize>() > FEW_PRIMITIVES {
        return;
    }
    for object in &mut scene.objects {
        if let Shape::Mesh(mesh) = &mut object.shape {
            Arc::make_mut(mesh);
        }
    }
}

/// Shapes that are shared stay so.
fn uncolor(scene: &mut Scene) {
    let mut plain = std::collections::HashMap::new();
    for shape in scene.objects.iter_mut().map(|object| &mut object.shape) {
        let Some(address) = shape.address() else { continue };
        // The old shape is kept, so that no new one takes its address.
        let (new, _) = plain.entry(address).or_insert_with(|| {
            let mut new = shape.clone();
            match &mut new {
                Shape::Mesh(mesh) if !mesh.colors.is_empty() => Arc::make_mut(mesh).colors = Vec::new(),
                Shape::Particles(particles) => Arc::make_mut(particles).colors = Vec::new(),
                Shape::Rods(rods) => Arc::make_mut(rods).colors = Vec::new(),
                _ => {}
            }
            (new, shape.clone())
        });
        *shape = new.clone();
    }
}

pub fn load(path: &Path, options: &Options) -> Result<Model, Error> {
    let read =
        reader(path).ok_or_else(|| Error::in_file(path, format!("is not a model, whose name ends in {FORMATS}")))?;
    let bytes = read_unpacked(path)?;
    let reading = Reading::new(path, options, bytes.len() as u64);
    let mut model = read(&reading, bytes)?;
    model.scene.validate().map_err(|invalid| reading.error(invalid))?;
    if model.scene.objects.iter().all(|object| object.shape.primitive_count() == 0) {
        return Err(Error::in_file(path, "holds nothing to draw"));
    }
    options.idle(&extension(path).0).for_each(|flag| reading.warn(format!("{flag} changes nothing in this format")));
    if options.uncolored {
        uncolor(&mut model.scene);
    }
    unshare_if_small(&mut model.scene);
    model.scene.names.retain(|_, name| !name.is_empty());
    let (warnings, files) = reading.finish()?;
    Ok(Model { warnings, files, ..model })
}

impl Model {
    fn of(shapes: impl IntoIterator<Item = Shape>, material: &Arc<Material>, upright: Mat3) -> Self {
        let mut model = Self { upright, ..Self::default() };
        shapes.into_iter().for_each(|shape| model.add(shape, material, Affine3A::IDENTITY, 1));
        model
    }

    fn add(&mut self, shape: Shape, material: &Arc<Material>, transform: Affine3A, id: u32) {
        self.scene.objects.push(tsuya_scene::Object { shape, material: material.clone(), transform, id });
    }

    /// Its lights once it is placed by `transform`, where they light it as before, times `strength`.
    pub fn lights(&self, transform: Affine3A, strength: f32) -> impl Iterator<Item = Light> {
        let growth = transform.matrix3.determinant().abs().powf(2.0 / 3.0);
        self.scene.lights.iter().filter(move |_| strength > 0.0).map(move |light| match *light {
            Light::Ambient { intensity } => Light::Ambient { intensity: intensity * strength },
            Light::Directional { direction, intensity, angle } => Light::Directional {
                direction: transform.transform_vector3(direction),
                intensity: intensity * strength,
                angle,
            },
            Light::Point { position, intensity, cone } => Light::Point {
                position: transform.transform_point3(position),
                intensity: intensity * strength * growth,
                cone: cone
                    .map(|cone| tsuya_scene::Cone { direction: transform.transform_vector3(cone.direction), ..cone }),
            },
        })
    }
}

fn plastic(color: impl Into<tsuya_scene::Input>, roughness: f32) -> Material {
    Material::new(
        Bsdf::Principled(Box::new(Principled { roughness: roughness.into(), ..Principled::default() })),
        color,
    )
}

/// For what has no material in its file: a satin slate blue, which shows form and stands out from a pale backdrop.
pub(crate) static UNPAINTED: LazyLock<Arc<Material>> =
    LazyLock::new(|| Arc::new(plastic(Color::new(0.26, 0.38, 0.55), 0.4)));
