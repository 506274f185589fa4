//! The files that a scene file names. Each is read once, and the images and meshes side by side.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use toml::de::{DeTable, DeValue};
use tsuya_scene::{Image, Mesh, Particles};

use super::table::Value;
use super::value::FromValue;
use super::{BACKSLASH_MEND, Builder};
use crate::message::Source;
use crate::model::{self, Model, Options};
use crate::{Error, picture, ply};

/// A file, and what is wanted of it.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Request {
    Image(PathBuf),
    Mesh(PathBuf, Option<bool>),
    /// With the bits of the radius for points that have none.
    Particles(PathBuf, Option<u32>),
}

#[derive(Clone)]
enum Asset {
    /// With how many of its values were not finite.
    Image(Arc<Image>, usize),
    Mesh(Option<Arc<Mesh>>),
    Particles(Option<Arc<Particles>>),
}

#[derive(Clone)]
enum Failure {
    Unreadable(String),
    Unusable(Error),
}

#[derive(Default)]
pub struct Assets {
    loaded: HashMap<Request, Result<Asset, Failure>>,
    models: HashMap<PathBuf, Vec<(Options, Arc<Model>)>>,
    /// What any model, and any image, is taken to be.
    supplied: (Option<Model>, Option<Arc<Image>>),
}

impl Request {
    fn path(&self) -> &Path {
        let (Self::Image(path) | Self::Mesh(path, _) | Self::Particles(path, _)) = self;
        path
    }

    fn load(&self) -> Result<Asset, Failure> {
        let (path, limit) =
            (self.path(), if matches!(self, Self::Image(_)) { picture::MAX_BYTES } else { ply::MAX_BYTES });
        model::claims::check(path).map_err(Failure::Unreadable)?;
        let bytes = crate::read(path, limit).map_err(|error| Failure::Unreadable(error.to_string()))?;
        let bytes = model::unpacked(path, bytes).map_err(Failure::Unreadable)?;
        let source = Source { path, bytes: &bytes };
        let asset = match *self {
            Self::Image(_) => {
                picture::decode(path, &bytes, true).map(|picture| Asset::Image(Arc::new(picture.image), picture.mended))
            }
            Self::Particles(_, radius) => ply::particles(source, radius.map(f32::from_bits))
                .map(|particles| Asset::Particles(particles.map(Arc::new))),
            Self::Mesh(_, smooth) => ply::mesh(source).map(|mut mesh| {
                mesh.iter_mut().for_each(|mesh| mesh.shade(smooth));
                Asset::Mesh(mesh.map(Arc::new))
            }),
        };
        asset.map_err(Failure::Unusable)
    }
}

/// Windows users write backslashes, and their scenes should work everywhere.
pub fn resolve(scene_file: &Path, name: &str) -> PathBuf {
    scene_file.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
}

impl Assets {
    /// Loads what `document` seems to name. Faults keep until the file is asked for, so that they come in order.
    pub fn preload(scene_file: &Path, document: &DeTable) -> Self {
        let mut requests = BTreeSet::new();
        scan(scene_file, document, &mut requests);
        Self {
            loaded: requests.into_par_iter().map(|request| (request.clone(), request.load())).collect(),
            ..Self::default()
        }
    }

    pub fn supplied(model: Model, image: Option<Image>) -> Self {
        Self { supplied: (Some(model), image.map(Arc::new)), ..Self::default() }
    }
}

/// A `mesh` in any format but PLY is read as a `model`.
pub fn is_other_model(name: &str) -> bool {
    model::is_model(Path::new(name)) && !name.to_lowercase().ends_with(".ply")
}

fn scan(scene_file: &Path, table: &DeTable, requests: &mut BTreeSet<Request>) {
    let get = |key: &str| table.get(key).map(|value| value.get_ref());
    if let (Some("mesh"), Some(file)) = (get("type").and_then(DeValue::as_str), get("file").and_then(DeValue::as_str))
        && !is_other_model(file)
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

fn path(name: Value) -> Result<PathBuf, Error> {
    let text = <&str>::read(name)?;
    if text.contains(char::is_control) {
        return Err(name.error("this path has a control character", BACKSLASH_MEND));
    }
    Ok(resolve(name.source.path, text))
}

fn unreadable(name: Value, path: &Path, cause: impl std::fmt::Display) -> Error {
    name.error(format!("{} can't be read: {cause}", path.display()), "a path starts from the scene file's folder")
}

impl Builder<'_> {
    pub(super) fn model_file(&mut self, name: Value, options: Options) -> Result<Arc<Model>, Error> {
        let path = path(name)?;
        let known = self.assets.models.entry(path.clone()).or_default();
        if let Some((_, model)) = known.iter().find(|(other, _)| *other == options) {
            return Ok(model.clone());
        }
        let load = || {
            path.metadata().map_err(|cause| unreadable(name, &path, cause)).and_then(|_| model::load(&path, &options))
        };
        let mut model = self.assets.supplied.0.take().map_or_else(load, Ok)?;
        self.model_warnings.append(&mut model.warnings);
        self.files.extend(std::mem::take(&mut model.files));
        let model = Arc::new(model);
        known.push((options, model.clone()));
        Ok(model)
    }

    fn asset(&mut self, name: Value, request: impl FnOnce(PathBuf) -> Request) -> Result<Asset, Error> {
        let request = request(path(name)?);
        let path = request.path().to_owned();
        let asset =
            self.assets.loaded.entry(request).or_insert_with_key(Request::load).clone().map_err(
                |failure| match failure {
                    Failure::Unreadable(cause) => unreadable(name, &path, cause),
                    Failure::Unusable(error) => error,
                },
            )?;
        if let (true, Asset::Image(_, mended @ 1..)) = (self.files.insert(path.clone()), &asset) {
            let remark = format!(
                "{} has {mended} values that are NaN or infinite; they count as 0 or as very bright",
                path.display()
            );
            self.warn(name.source, name.toml.span().start, &remark);
        }
        Ok(asset)
    }

    pub(super) fn image(&mut self, name: Value) -> Result<Arc<Image>, Error> {
        if let Some(image) = &self.assets.supplied.1 {
            return Ok(image.clone());
        }
        let Asset::Image(image, _) = self.asset(name, Request::Image)? else { unreachable!("an image was asked for") };
        Ok(image)
    }

    /// `None` if the file has no faces.
    pub(super) fn mesh_file(&mut self, name: Value, smooth: Option<bool>) -> Result<Option<Arc<Mesh>>, Error> {
        let Asset::Mesh(mesh) = self.asset(name, |path| Request::Mesh(path, smooth))? else {
            unreachable!("a mesh was asked for")
        };
        Ok(mesh)
    }

    /// `None` if neither the file nor `radius` gives them a size.
    pub(super) fn particles_file(&mut self, name: Value, radius: Option<f32>) -> Result<Option<Arc<Particles>>, Error> {
        let request = |path| Request::Particles(path, radius.map(f32::to_bits));
        let Asset::Particles(particles) = self.asset(name, request)? else { unreachable!("particles were asked for") };
        Ok(particles)
    }
}
