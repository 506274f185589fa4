//! Model and molecule files. Each reader converts its format's conventions, so that all give the same [`Model`].

mod archive;
pub(crate) mod claims;
mod cloud;
pub(crate) mod confines;
mod fit;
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
use std::sync::Arc;

pub(crate) use archive::Archive;
pub(crate) use confines::Home;
use fit::Fit;
use glam::{Affine3A, Mat3, Vec3};
pub use gltf::Rig;
pub(crate) use inflation::{inflation_limit, is_gzip, unpacked};
pub(crate) use molecule::is_assembly;
pub use molecule::{AtomTypes, Coloring, Style};
pub(crate) use obj::mtl::name as mtl_name;
pub(crate) use reading::{Encoded, Reading, choose};
pub(crate) use text::{Text, Words, columns};
use tsuya_look::{ModelCamera, UNPAINTED, plastic, uncolor};
use tsuya_scene::{Material, Scene, Shape};

use crate::format::Format;
use crate::input::Input;
use crate::{Error, Limits, Reason};

pub(crate) const MAX_BYTES: u64 = 8 << 30;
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
    /// For how many seconds from that time an animation is blurred.
    pub shutter: Option<f32>,
    /// A name, or a number from 1.
    pub animation: Option<String>,
    pub variant: Option<String>,
    /// Which scene, model, frame or record, from 1.
    pub frame: Option<u32>,
    pub smooth: Option<bool>,
    pub style: Option<Style>,
    pub coloring: Option<Coloring>,
    pub water: bool,
    pub atom_types: Option<AtomTypes>,
    /// Whether to centre it on the origin, and scale its longest side to 1.
    pub normalize: bool,
    /// Of its points, once it is normalized.
    pub radius: Option<f32>,
    /// Whether to leave out the colours of vertices, points and atoms.
    pub uncolored: bool,
    /// Whether a model that has an animation comes with its [`Rig`].
    pub keeps_animation: bool,
    pub limits: Limits,
}

impl Options {
    /// Of those that are set, but mean nothing to a format.
    fn warn_of_idle(&self, format: Format, reading: &Reading) {
        let (is_gltf, is_molecule) = (format == Format::Gltf, format.is_molecule());
        let is_mesh = !is_gltf && !is_molecule;
        [
            ("--time", self.time.is_some() && !is_gltf),
            ("--shutter", self.shutter.is_some() && !is_gltf),
            ("--animation", self.animation.is_some() && !is_gltf),
            ("--variant", self.variant.is_some() && !is_gltf),
            ("--frame", self.frame.is_some_and(|frame| frame > 1) && is_mesh),
            ("--style", self.style.is_some() && !is_molecule),
            ("--color-by", self.coloring.is_some() && !is_molecule),
            ("--water", self.water && !is_molecule),
            ("--atom-types", self.atom_types.is_some() && !is_molecule),
        ]
        .into_iter()
        .filter(|(_, is_idle)| *is_idle)
        .for_each(|(flag, _)| reading.warn(format!("{flag} changes nothing in this format")));
    }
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
    pub notes: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub rig: Option<Rig>,
}

const Z_UP: Mat3 = Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);

type Reader = fn(&Reading, Vec<u8>) -> Result<Model, Error>;

/// The extension in lower case, and whether `.gz` follows it.
pub(crate) fn extension(path: &Path) -> (String, bool) {
    let of = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if of(path) == "gz" { (of(&path.with_extension("")), true) } else { (of(path), false) }
}

fn reader(format: Format) -> Option<Reader> {
    Some(match format {
        Format::Gltf => gltf::read,
        Format::Obj => obj::read,
        Format::Stl => stl::read,
        Format::Ply => scan::read,
        Format::ThreeMf => three_mf::read,
        Format::Pdb => molecule::read_pdb,
        Format::Cif => molecule::read_cif,
        Format::Xyz => molecule::read_xyz,
        Format::Sdf => molecule::read_sdf,
        Format::Zip | Format::Pbrt | Format::SceneFile => return None,
    })
}

/// By its name.
pub fn is_model(path: &Path) -> bool {
    Format::of_name(path).is_some_and(Format::is_model)
}

/// It has no signature, but its header gives its size. Some programs add a few bytes.
pub(crate) fn is_binary_stl(head: &[u8], size: u64) -> bool {
    let fits = |count| count > 0 && (stl::binary_size(count)..stl::binary_size(count + 1)).contains(&size);
    stl::claimed(head).is_some_and(fits)
}

/// Rays find instances more slowly than copies, and a small scene has room for those.
pub(crate) fn has_room_for_copies(scene: &Scene) -> bool {
    const FEW_PRIMITIVES: usize = 200_000;
    scene.objects.iter().map(|object| object.shape.primitive_count()).sum::<usize>() <= FEW_PRIMITIVES
}

pub(crate) fn unshare(shape: &mut Shape) {
    if let Shape::Mesh(mesh) = shape {
        Arc::make_mut(mesh);
    }
}

pub(crate) fn unshare_if_small(scene: &mut Scene) {
    if has_room_for_copies(scene) {
        scene.objects.iter_mut().for_each(|object| unshare(&mut object.shape));
    }
}

pub fn load(path: &Path, options: &Options) -> Result<Model, Error> {
    read(Input::open(path, &options.limits)?, options)
}

pub(crate) fn read(Input { path, format, bytes, size, home, file }: Input, options: &Options) -> Result<Model, Error> {
    let read = reader(format).ok_or_else(|| {
        Error::in_file(&path, format!("is a scene, not a model ({FORMATS})")).because(Reason::Unsupported)
    })?;
    let reading = Reading::new(&path, options, size).at_home(home, file);
    let mut model = read(&reading, bytes)?;
    model.scene.validate().map_err(|invalid| reading.error(&invalid).because((&invalid).into()))?;
    if model.scene.objects.iter().all(|object| object.shape.primitive_count() == 0) {
        return Err(Error::in_file(&path, "holds nothing to draw"));
    }
    options.warn_of_idle(format, &reading);
    if options.radius.is_some() && !fit::has_points(&model) {
        reading.warn("--radius changes nothing, as it has no points");
    }
    let unfit = |problem: String| Error::in_file(&path, format!("can't be used: {problem}")).because(Reason::Invalid);
    if let Some(fit) = Fit::new(&model, options).map_err(unfit)? {
        fit.apply(&mut model);
        model.scene.validate().map_err(|invalid| unfit(invalid.to_string()))?;
        model.rig.iter_mut().for_each(|rig| (rig.fit, rig.scene) = (fit, model.scene.clone()));
    }
    if options.uncolored {
        uncolor(model.scene.objects.iter_mut().map(|object| &mut object.shape));
    }
    unshare_if_small(&mut model.scene);
    model.scene.names.retain(|_, name| !name.is_empty());
    let names = model.scene.names.values_mut().chain(model.cameras.iter_mut().map(|camera| &mut camera.name));
    names.filter(|name| !name.is_ascii()).for_each(|name| *name = crate::legacy::spelt(name));
    let (notes, (warnings, files)) = (reading.harmless(), reading.finish()?);
    Ok(Model { warnings, notes, files, ..model })
}

impl Model {
    fn of(shapes: impl IntoIterator<Item = Shape>, material: &Arc<Material>, upright: Mat3) -> Self {
        let mut model = Self { upright, ..Self::default() };
        shapes.into_iter().for_each(|shape| model.add(shape, material, Affine3A::IDENTITY, 1));
        model
    }

    fn add(&mut self, shape: Shape, material: &Arc<Material>, transform: Affine3A, id: u32) {
        self.scene.objects.push(tsuya_scene::Object::new(shape, material.clone(), transform, id));
    }
}
