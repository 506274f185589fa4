//! Model and molecule files. Each reader converts its format's conventions, so that all give the same [`Model`].

mod animation;
mod archive;
pub(crate) mod binary;
pub(crate) mod claims;
mod cloud;
mod collada;
pub(crate) mod confines;
mod fbx;
mod field;
mod fit;
mod gltf;
mod inflation;
mod inputs;
mod lathe;
mod molecule;
mod nodes;
mod obj;
mod off;
mod polygons;
mod reading;
mod rig;
mod scan;
mod shutter;
mod splats;
mod stl;
mod survey;
mod text;
mod three_mf;
mod usd;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use archive::Archive;
pub(crate) use confines::Home;
pub(crate) use field::{is_cube, is_mrc, is_nifti};
use fit::Fit;
use glam::{Affine3A, Mat3, Vec3};
pub(crate) use inflation::{inflation_limit, is_gzip, unpacked};
pub use molecule::{AtomTypes, Span};
pub(crate) use molecule::{is_assembly, is_dcd, is_read_in_parts, is_xtc};
pub(crate) use obj::mtl::name as mtl_name;
pub(crate) use reading::{Encoded, Reading, choose};
pub use rig::{Moment, Rig};
pub(crate) use text::{Text, Words, columns};
use tsuya_figure::{Drawn, Figure, Topic, values};
use tsuya_look::{ModelCamera, UNPAINTED, plastic, uncolor};
use tsuya_scene::{Material, Scene, Shape};
pub(crate) use {collada::is_one as is_collada, fbx::is_one as is_fbx, off::heading as off_heading};
pub(crate) use {usd::is_one as is_usd, usd::names as usd_names};

use crate::format::Format;
use crate::input::Input;
use crate::message::quoted;
use crate::{Error, Limits, Reason};

pub(crate) const MAX_BYTES: u64 = 8 << 30;
/// In the warning about a texture that can't be read.
pub const LOST_TEXTURE: &str = "a plain value stands in for a texture";
pub const FORMATS: &str = ".gltf, .glb, .fbx, .usd, .usdz, .dae, .obj, .stl, .ply, .3mf, .off, .splat, .spz, .las, .laz, .e57, .pdb, .cif, .xyz, .sdf, .mol, .mol2, .gro, .lammpstrj, POSCAR, .cube, .mrc, .nii or .npy";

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
    pub style: Option<tsuya_figure::Style>,
    pub figure: Figure,
    /// A file with the positions of its atoms.
    pub trajectory: Option<PathBuf>,
    /// Those that will be drawn in turn, which share one framing and one range of colours.
    pub frames: Option<Span>,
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
        let (is_gltf, is_molecule) = (format == Format::Gltf, format.is_molecule() || format == Format::Cube);
        let moves = matches!(format, Format::Gltf | Format::Fbx | Format::Usd);
        let is_mesh = !is_gltf && !is_molecule && format != Format::Nifti;
        let is_idle = |(key, value): &(&tsuya_figure::Key, &str)| match key.topic {
            Topic::Anything => key.name == "color_by" && !is_molecule && ["element", "chain"].contains(value),
            Topic::Atoms => !is_molecule && *value != "false",
            Topic::Fields => !format.is_field(),
        };
        let flags = [
            ("--time", self.time.is_some() && !moves),
            ("--shutter", self.shutter.is_some() && !moves),
            ("--animation", self.animation.is_some() && !is_gltf && format != Format::Fbx),
            ("--variant", self.variant.is_some() && !is_gltf && format != Format::Usd),
            ("--frame", self.frame.is_some_and(|frame| frame > 1) && is_mesh),
            ("--style", self.style.is_some() && !is_molecule),
            ("--water", self.water && !is_molecule),
            ("--atom-types", self.atom_types.is_some() && !is_molecule),
            ("--trajectory", self.trajectory.is_some() && !format.is_molecule()),
        ];
        let flags = flags.into_iter().filter(|(_, is_idle)| *is_idle).map(|(flag, _)| flag.to_owned());
        for flag in flags.chain(self.figure.entries().filter(is_idle).map(|(key, _)| key.flag())) {
            reading.warn(format!("{flag} changes nothing in this format"));
        }
    }

    /// The column that a cloud or a mesh is to be coloured by.
    fn column(&self) -> Option<&str> {
        self.figure
            .color_by
            .as_deref()
            .filter(|name| !values::is_of_place(name) && !["element", "chain"].contains(name))
    }
}

#[derive(Default)]
pub struct Model {
    /// Without a background.
    pub scene: Scene,
    pub cameras: Vec<ModelCamera>,
    /// Whether those are looked through only when one is asked for. Some programs save their default camera.
    pub has_idle_cameras: bool,
    /// Turns it so that y is up, as the format usually has it.
    pub upright: Mat3,
    /// Whether that only shows it from its broadest side.
    pub has_no_up: bool,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub rig: Option<Rig>,
    /// Those of the span that was asked for.
    pub frames: Vec<u32>,
}

const Z_UP: Mat3 = Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);

/// The extension in lower case, and whether `.gz` follows it.
pub(crate) fn extension(path: &Path) -> (String, bool) {
    let of = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if of(path) == "gz" { (of(&path.with_extension("")), true) } else { (of(path), false) }
}

fn read_format(reading: &Reading, input: Input) -> Result<Model, Error> {
    match input.format {
        Format::Gltf => gltf::read(reading, input.bytes),
        Format::Obj => obj::read(reading, input.bytes),
        Format::Stl => stl::read(reading, input.bytes),
        Format::Ply => scan::read(reading, input.bytes),
        Format::Fbx => fbx::read(reading, input.bytes),
        Format::Usd => usd::read(reading, input.bytes),
        Format::Collada => collada::read(reading, &input.bytes),
        Format::Off => off::read(reading, &input.bytes),
        Format::Splat | Format::Spz => splats::read(reading, input.format, input.bytes),
        Format::Las | Format::E57 => survey::read(reading, input.format, input.bytes),
        Format::ThreeMf => three_mf::read(reading, input.bytes),
        format if input.size == 0 && (format.is_molecule() || format.is_field()) => Ok(Model::default()),
        format if format.is_molecule() => molecule::read(reading, input),
        format if format.is_field() => field::read(reading, format, input.bytes),
        _ => {
            Err(Error::in_file(reading.path, format!("is a scene, not a model ({FORMATS})"))
                .because(Reason::Unsupported))
        }
    }
}

/// What a figure asks of any model that its reader has not seen to.
fn annotate(reading: &Reading, format: Format, scene: &mut Scene) -> Result<(), Error> {
    let figure = &reading.options.figure;
    if scene.annotations.atoms == 0 {
        if let Some(name) = reading
            .options
            .column()
            .filter(|_| !matches!(format, Format::Ply | Format::Xyz | Format::Las | Format::E57))
        {
            return Err(reading
                .error(format!("it has no column {}: colour it by x, y, z or distance", quoted(name)))
                .because(Reason::Invalid));
        }
        // Its instances become copies.
        let count: usize = scene.objects.iter().map(|object| object.shape.primitive_count()).sum();
        figure
            .color_by
            .iter()
            .try_for_each(|_| reading.afford(32 * count as u64))
            .map_err(|limit| reading.error(limit))?;
        values::color_by_place(figure, scene);
    }
    let is_in_meters = matches!(format, Format::Gltf | Format::Fbx | Format::Usd | Format::Collada | Format::E57);
    values::annotate(figure, if is_in_meters { "m" } else { "" }, &mut scene.annotations);
    if figure.legend && scene.annotations.legend.is_none() {
        reading.warn("it gets no legend, as its colours stand for nothing: add --color-by");
    }
    Ok(())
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

pub(crate) fn read(mut input: Input, options: &Options) -> Result<Model, Error> {
    let (path, format, home) = (input.path.clone(), input.format, std::mem::replace(&mut input.home, Home::Nowhere));
    let reading = Reading::new(&path, options, input.size).at_home(home, input.file.clone());
    let mut model = read_format(&reading, input)?;
    model.scene.validate().map_err(|invalid| reading.error(&invalid).because((&invalid).into()))?;
    if model.scene.objects.iter().all(|object| object.shape.primitive_count() == 0) {
        // A selection that picks nothing says what there is, and a warning what was left out.
        let (warnings, prefix) = (reading.finish()?.0, crate::printable(format!("{}: ", path.display())));
        let empty = warnings.iter().find(|own| own.contains("selects no atom"));
        let why = empty.or(warnings.first()).map(|own| format!(", as {}", own.strip_prefix(&prefix).unwrap_or(own)));
        let reason = if empty.is_some() { Reason::Invalid } else { Reason::Damaged };
        return Err(Error::in_file(&path, format!("holds nothing to draw{}", why.unwrap_or_default())).because(reason));
    }
    annotate(&reading, format, &mut model.scene)?;
    options.warn_of_idle(format, &reading);
    if options.radius.is_some() && !fit::has_points(&model) {
        reading.warn("--radius changes nothing, as it has no points");
    }
    let unfit = |problem: String| Error::in_file(&path, format!("can't be used: {problem}")).because(Reason::Invalid);
    if let Some(fit) = Fit::new(&model, options).map_err(unfit)? {
        fit.apply(&mut model);
        model.scene.validate().map_err(|invalid| unfit(invalid.to_string()))?;
        model.rig.iter_mut().for_each(|rig| rig.refit(fit, &model.scene));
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
    fn drawn(reading: &Reading, Drawn { scene, upright, warnings, notes }: Drawn) -> Self {
        warnings.into_iter().for_each(|remark| reading.warn(remark));
        notes.into_iter().for_each(|remark| reading.note(remark));
        Self { scene, upright, has_no_up: true, ..Self::default() }
    }

    fn of(shapes: impl IntoIterator<Item = Shape>, material: &Arc<Material>, upright: Mat3) -> Self {
        let mut model = Self { upright, ..Self::default() };
        shapes.into_iter().for_each(|shape| model.add(shape, material, Affine3A::IDENTITY, 1));
        model
    }

    fn add(&mut self, shape: Shape, material: &Arc<Material>, transform: Affine3A, id: u32) {
        self.scene.objects.push(tsuya_scene::Object::new(shape, material.clone(), transform, id));
    }
}
