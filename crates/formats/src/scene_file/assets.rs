//! The files that a scene file names. Each is read once, and the images and meshes side by side.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Affine3A, DVec3};
use toml::de::{DeTable, DeValue};
use tsuya_scene::{Grid, Image, Medium, Shape, Texels};

use super::value::{FromValue, Value};
use super::warnings::Warnings;
use crate::format::Format;
use crate::message::Source;
use crate::model::confines::{Confines, folder_of};
use crate::model::{self, Model, Options};
use crate::{Clause, Error, Limits, Reason, grid, input, parallel, picture, ply, printable};

pub const BACKSLASH_MEND: &str =
    "in double quotes a backslash starts an escape: write a path with / or in single quotes";

/// A file, and what is wanted of it.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Request {
    Image(PathBuf),
    Mesh(PathBuf, Option<bool>),
    /// With the bits of the radius for points that have none.
    Particles(PathBuf, Option<u32>),
}

/// The parts of one object, and the point that they are measured from.
#[derive(Clone)]
pub struct Shapes {
    pub parts: Vec<Shape>,
    pub anchor: DVec3,
}

/// With its place in the file's own space, if it has one.
type PlacedGrid = (Arc<Grid>, Option<Affine3A>);

#[derive(Clone)]
enum Asset {
    /// With how many of its values were not finite.
    Image(Arc<Image>, usize),
    /// With its warnings.
    Ply(Shapes, Arc<[String]>),
}

#[derive(Clone)]
enum Failure {
    Unreadable(Clause),
    Unusable(Error),
}

#[derive(Default)]
pub struct Assets {
    /// Those that were asked for.
    pub files: BTreeSet<PathBuf>,
    pub warnings: Warnings,
    pub notes: Vec<String>,
    pub limits: Limits,
    /// Of the images, in bytes.
    decoded: AtomicU64,
    loaded: HashMap<Request, Result<Asset, Failure>>,
    models: HashMap<PathBuf, Vec<(Options, Arc<Model>)>>,
    other_models: HashMap<PathBuf, bool>,
    /// By file and name.
    grids: HashMap<(PathBuf, Option<String>), PlacedGrid>,
    /// Whether every model and image is a blank, and no file is read.
    are_blank: bool,
    /// For a scene that may read only what a model may.
    confines: Option<Confines>,
}

impl Request {
    fn path(&self) -> &Path {
        let (Self::Image(path) | Self::Mesh(path, _) | Self::Particles(path, _)) = self;
        path
    }

    fn load(&self, limits: &Limits, decoded: &AtomicU64) -> Result<Asset, Failure> {
        let (path, limit) =
            (self.path(), if matches!(self, Self::Image(_)) { picture::MAX_BYTES } else { ply::MAX_BYTES });
        model::claims::check(path, limits).map_err(Failure::Unreadable)?;
        let bytes = crate::read(path, limit).map_err(|error| Failure::Unreadable(error.into()))?;
        let bytes = model::unpacked(bytes, limits).map_err(Failure::Unreadable)?;
        let source = Source { path, bytes: &bytes };
        let ply = |file: ply::Ply, parts: &dyn Fn(ply::Ply) -> Vec<Shape>| {
            let warnings = file.remarks().map(|remark| printable(format!("{}: {remark}", path.display()))).collect();
            Asset::Ply(Shapes { anchor: file.anchor, parts: parts(file) }, warnings)
        };
        let asset = match *self {
            Self::Image(_) => {
                let [_, size] = picture::claimed_size(path, &bytes);
                limits.allow(decoded.fetch_add(size, Ordering::Relaxed) + size).map_err(Failure::Unreadable)?;
                picture::decode(path, &bytes, true).map(|picture| Asset::Image(Arc::new(picture.image), picture.mended))
            }
            Self::Particles(_, radius) => ply::read_points(source)
                .map(|file| ply(file, &|file| Vec::from_iter(sized_points(file, radius.map(f32::from_bits))))),
            Self::Mesh(_, smooth) => ply::read(source).map(|file| ply(file, &|file| file.into_shapes(smooth))),
        };
        asset.map_err(Failure::Unusable)
    }
}

/// None if neither the file nor `radius` gives them a size.
fn sized_points(file: ply::Ply, radius: Option<f32>) -> Option<Shape> {
    let mut points = file.points?;
    if !file.has_radii {
        let radius = radius?;
        points.spheres.iter_mut().for_each(|sphere| sphere.w = radius);
    }
    Some(Shape::Particles(Arc::new(points)))
}

/// Windows users write backslashes, and their scenes should work everywhere.
fn resolve(scene_file: &Path, name: &str) -> PathBuf {
    scene_file.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
}

impl Assets {
    /// Loads what `document` seems to name. Faults keep until the file is asked for, so that they come in order.
    pub fn preload(scene_file: &Path, document: &DeTable, limits: Limits) -> Self {
        let (mut requests, decoded) = (BTreeSet::new(), AtomicU64::new(0));
        scan(scene_file, document, &mut requests);
        Self {
            loaded: parallel::map(requests, |request| (request.clone(), request.load(&limits, &decoded)))
                .into_iter()
                .collect(),
            limits,
            decoded,
            ..Self::default()
        }
    }

    pub fn confined(confines: Confines, limits: Limits) -> Self {
        Self { confines: Some(confines), limits, ..Self::default() }
    }

    pub fn blank() -> Self {
        Self { are_blank: true, ..Self::default() }
    }
}

fn scan(scene_file: &Path, table: &DeTable, requests: &mut BTreeSet<Request>) {
    let get = |key: &str| table.get(key).map(|value| value.get_ref());
    if let (Some("mesh"), Some(file)) = (get("type").and_then(DeValue::as_str), get("file").and_then(DeValue::as_str))
        && file.to_lowercase().ends_with(".ply")
    {
        requests.insert(Request::Mesh(resolve(scene_file, file), get("smooth").and_then(DeValue::as_bool)));
    }
    for value in table.values() {
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
        for item in items {
            match item.get_ref() {
                DeValue::Table(table) => scan(scene_file, table, requests),
                DeValue::String(name) if picture::has_extension(name) => {
                    requests.insert(Request::Image(resolve(scene_file, name)));
                }
                _ => {}
            }
        }
    }
}

fn unreadable(name: Value, path: &Path, Clause(reason, cause): Clause) -> Error {
    if reason != Reason::Io {
        return Error::unusable(path, Clause(reason, cause));
    }
    name.error(format!("{} can't be read: {cause}", path.display()), "a path starts from the scene file's folder")
        .because(reason)
}

impl Assets {
    pub fn path(&self, name: Value) -> Result<PathBuf, Error> {
        let text = <&str>::read(name)?;
        if text.contains(char::is_control) {
            return Err(name.error("this path has a control character", BACKSLASH_MEND));
        } else if let Some(Err(problem)) = self.confines.as_ref().map(|to| to.admit(folder_of(name.source.path), text))
        {
            let mend = "a scene reads from anywhere only if it is a file whose name ends in .toml";
            return Err(name.error(problem, mend).because(Reason::Io));
        }
        Ok(resolve(name.source.path, text))
    }

    /// A `mesh` in any format but plain PLY is read as a `model`.
    pub fn is_other_model(&mut self, name: Value) -> bool {
        let is_other = |path: &PathBuf| {
            let (head, size) = input::head(path).unwrap_or_default();
            model::is_gzip(&head)
                || ply::splats::kind(Source { path, bytes: &head }).is_some()
                || Format::of(path, &head, size).is_some_and(|of| of.is_model() && of != Format::Ply)
        };
        self.path(name).is_ok_and(|path| *self.other_models.entry(path).or_insert_with_key(is_other))
    }

    pub fn model_file(&mut self, name: Value, options: Options) -> Result<Arc<Model>, Error> {
        let path = self.path(name)?;
        let known = self.models.entry(path.clone()).or_default();
        if let Some((_, model)) = known.iter().find(|(other, _)| *other == options) {
            return Ok(model.clone());
        }
        let load = || {
            path.metadata()
                .map_err(|cause| unreadable(name, &path, cause.into()))
                .and_then(|_| model::load(&path, &options))
        };
        let mut model = if self.are_blank { Model::default() } else { load()? };
        self.warnings.of_models.append(&mut model.warnings);
        self.notes.append(&mut model.notes);
        self.files.extend(std::mem::take(&mut model.files));
        let model = Arc::new(model);
        known.push((options, model.clone()));
        Ok(model)
    }

    fn asset(&mut self, name: Value, request: impl FnOnce(PathBuf) -> Request) -> Result<Asset, Error> {
        let request = request(self.path(name)?);
        let path = request.path().to_owned();
        let asset = self
            .loaded
            .entry(request)
            .or_insert_with_key(|request| request.load(&self.limits, &self.decoded))
            .clone()
            .map_err(|failure| match failure {
                Failure::Unreadable(cause) => unreadable(name, &path, cause),
                Failure::Unusable(error) => error,
            })?;
        let is_new = self.files.insert(path.clone());
        if let (true, Asset::Ply(_, warnings)) = (is_new, &asset) {
            self.warnings.of_models.extend_from_slice(warnings);
        } else if let (true, Asset::Image(_, mended @ 1..)) = (is_new, &asset) {
            let remark = format!(
                "{} has {mended} values that are NaN or infinite; they count as 0 or as very bright",
                path.display()
            );
            self.warnings.add(name.source, name.toml.span().start, &remark);
        }
        Ok(asset)
    }

    pub fn image(&mut self, name: Value) -> Result<Arc<Image>, Error> {
        if self.are_blank {
            return Ok(Arc::new(Image::new(1, 1, 1, Texels::Bytes(vec![0]))));
        }
        let Asset::Image(image, _) = self.asset(name, Request::Image)? else { unreachable!("an image was asked for") };
        Ok(image)
    }

    pub fn grid(&mut self, file: Value, name: Option<&str>) -> Result<PlacedGrid, Error> {
        let key = (self.path(file)?, name.map(str::to_owned));
        if !self.grids.contains_key(&key) {
            if self.grids.len() == Medium::MAX_GRIDS {
                let mend =
                    format!("a scene holds at most {}, which any number of objects may share", Medium::MAX_GRIDS);
                return Err(file.error("there are too many grids", mend).because(Reason::TooLarge));
            }
            key.0.metadata().map_err(|cause| unreadable(file, &key.0, cause.into()))?;
            let grid::GridFile { grid, placement, warnings } = grid::load(&key.0, name, &self.limits)?;
            self.warnings.of_models.extend(warnings);
            self.files.insert(key.0.clone());
            self.grids.insert(key.clone(), (Arc::new(grid), placement));
        }
        Ok(self.grids[&key].clone())
    }

    fn ply_file(&mut self, name: Value, request: impl FnOnce(PathBuf) -> Request) -> Result<Shapes, Error> {
        let Asset::Ply(shapes, _) = self.asset(name, request)? else { unreachable!("a PLY file was asked for") };
        Ok(shapes)
    }

    pub fn mesh_file(&mut self, name: Value, smooth: Option<bool>) -> Result<Shapes, Error> {
        self.ply_file(name, |path| Request::Mesh(path, smooth))
    }

    /// It has no parts if neither the file nor `radius` gives them a size.
    pub fn particles_file(&mut self, name: Value, radius: Option<f32>) -> Result<Shapes, Error> {
        self.ply_file(name, |path| Request::Particles(path, radius.map(f32::to_bits)))
    }
}
