//! Objects and lights, built in code or loaded from a file.

use std::path::{Path, PathBuf};

use tsuya_formats::Loaded;

use crate::{Background, Camera, Error, ErrorKind, Light, Look, Material, Settings, Shape};

/// What is to be rendered, with the camera and settings that it comes with.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) inner: tsuya_scene::Scene,
    camera: Camera,
    settings: Settings,
    warnings: Vec<String>,
    files: Vec<PathBuf>,
}

impl Scene {
    /// An empty scene with a black background.
    pub fn new(camera: Camera) -> Self {
        let inner = tsuya_scene::Scene::default();
        Self { inner, camera, settings: Settings::default(), warnings: Vec::new(), files: Vec::new() }
    }

    /// Reads a scene file, or a model or molecule in the default [`Look`], with the files that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &Look::default())
    }

    /// The same in another look. A scene file has its own, and heeds only [`Look::with_root`].
    pub fn load_with(path: impl AsRef<Path>, look: &Look) -> Result<Self, Error> {
        let Loaded { scene, camera, settings, warnings, files } =
            tsuya_formats::load(path.as_ref(), &look.0).map_err(|error| Error::new(ErrorKind::Input, error))?;
        Ok(Self { inner: scene, camera: Camera(camera), settings: Settings::of(settings), warnings, files })
    }

    /// Adds an object.
    pub fn add(&mut self, shape: Shape, material: Material) {
        self.inner.add(shape.inner, material.0, shape.transform);
    }

    /// Adds a light.
    pub fn add_light(&mut self, light: Light) {
        self.inner.lights.push(light.0);
    }

    /// Replaces the background.
    pub fn set_background(&mut self, background: Background) {
        self.inner.background = background.0;
    }

    /// The scene's own camera.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The file's settings, or the defaults.
    pub fn settings(&self) -> &Settings {
        &self.settings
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
