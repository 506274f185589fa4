//! Objects and lights, built in code or loaded from a file.

use std::path::{Path, PathBuf};

use glam::Mat3;
use tsuya_formats::Loaded;

use crate::provenance::Origin;
use crate::{Background, Camera, Error, ErrorKind, Light, Look, Material, Settings, Shape};

/// What is to be rendered, with the camera and settings that it comes with.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) inner: tsuya_scene::Scene,
    camera: Camera,
    settings: Settings,
    warnings: Vec<String>,
    files: Vec<PathBuf>,
    pub(crate) origin: Origin,
    /// From the coordinates of a model's file to those of the scene.
    pub(crate) upright: Mat3,
    pub(crate) camera_names: Vec<String>,
}

impl Scene {
    /// An empty scene with a black background.
    pub fn new(camera: Camera) -> Self {
        let inner = tsuya_scene::Scene::default();
        Self {
            inner,
            camera,
            settings: Settings::default(),
            warnings: Vec::new(),
            files: Vec::new(),
            origin: Origin::default(),
            upright: Mat3::IDENTITY,
            camera_names: Vec::new(),
        }
    }

    /// Reads a scene file, or a model or molecule in the default [`Look`], with the files that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &Look::default())
    }

    /// The same in another look. A scene file has its own, and heeds only [`Look::with_root`]; a pbrt file
    /// also heeds the size.
    pub fn load_with(path: impl AsRef<Path>, look: &Look) -> Result<Self, Error> {
        let Loaded { scene, camera, settings, warnings, files, upright, camera_names } =
            tsuya_formats::load(path.as_ref(), &look.0).map_err(|error| Error::new(ErrorKind::Input, error))?;
        let look = if tsuya_formats::model::is_model(path.as_ref()) { format!("{:?}", look.0) } else { String::new() };
        let origin = Origin { files: files.clone(), look };
        Ok(Self {
            inner: scene,
            camera: Camera(camera),
            settings: Settings::of(settings),
            warnings,
            files,
            origin,
            upright,
            camera_names,
        })
    }

    /// Its files no longer say what it is.
    pub(crate) fn edit(&mut self) -> &mut tsuya_scene::Scene {
        self.origin = Origin::default();
        &mut self.inner
    }

    /// Adds an object.
    pub fn add(&mut self, shape: Shape, material: Material) {
        self.edit().add(shape.inner, material.0, shape.transform);
    }

    /// Adds a light.
    pub fn add_light(&mut self, light: Light) {
        self.edit().lights.push(light.0);
    }

    /// Replaces the background.
    pub fn set_background(&mut self, background: Background) {
        self.edit().background = background.0;
    }

    /// The scene's own camera.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The file's settings, or the defaults.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The least and greatest corners of a box around all objects but planes, if there are any and they are valid.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        self.inner.validate().ok().and_then(|()| self.inner.bounds()).map(|corners| corners.map(Into::into))
    }

    /// The name of each number in the `id` pass. An object with no name goes by the kind of its shape.
    pub fn names(&self) -> impl Iterator<Item = (u32, &str)> {
        self.inner
            .objects
            .chunk_by(|one, next| one.id == next.id)
            .map(|parts| (parts[0].id, self.inner.name(&parts[0])))
    }

    /// What loading skipped or changed, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every file that loading read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}
