//! Objects and lights, built in code or loaded from a file.

use std::path::{Path, PathBuf};

use glam::{Affine3A, Mat3};
use tsuya_formats::Loaded;
use tsuya_formats::look::Animated;

use crate::edit::Edits;
use crate::provenance::{Origin, Staging};
use crate::{Background, Camera, Error, FileKind, Light, Look, Material, Settings, Shape};

/// What is to be rendered, with the camera and settings that it comes with.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) inner: tsuya_scene::Scene,
    pub(crate) camera: Camera,
    pub(crate) settings: Settings,
    pub(crate) warnings: Vec<String>,
    notes: Vec<String>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) file_kind: Option<FileKind>,
    pub(crate) origin: Origin,
    /// From the coordinates of a model's file to those of the scene.
    pub(crate) upright: Mat3,
    pub(crate) camera_names: Vec<String>,
    pub(crate) animated: Option<Box<Animated>>,
    /// Those of a molecule that it was loaded to show in turn.
    pub(crate) frames: Vec<u32>,
    pub(crate) edits: Edits,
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
            notes: Vec::new(),
            files: Vec::new(),
            file_kind: None,
            origin: Origin::default(),
            upright: Mat3::IDENTITY,
            camera_names: Vec::new(),
            animated: None,
            frames: Vec::new(),
            edits: Edits::default(),
        }
    }

    /// Reads a scene file, or a model or molecule in the default [`Look`], with the files that it names.
    ///
    /// The content tells the format where the name doesn't. A ZIP file that holds one model is that model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &Look::default())
    }

    /// The same in another look. A scene file has its own, of which only what the look sets is changed: the view, the
    /// light, the backdrop and the materials. What is about reading a model gives a [warning](Scene::warnings). Of scenes,
    /// only a pbrt file heeds the size.
    pub fn load_with(path: impl AsRef<Path>, look: &Look) -> Result<Self, Error> {
        Self::read(path.as_ref(), look)?.restyled(path.as_ref(), look)
    }

    /// A scene file keeps its own look.
    pub(crate) fn read(path: &Path, look: &Look) -> Result<Self, Error> {
        Self::loaded(tsuya_formats::load(path, &look.0), look)
    }

    /// The same from the bytes of a file. Messages call it `name`, whose extension, if it has one, hints at the format.
    ///
    /// It reads no file that the bytes name, unless [`Look::with_root`] gives a folder, in which it then counts as lying.
    ///
    /// ```
    /// use tsuya::{Look, Scene};
    ///
    /// let scene = Scene::load_bytes("upload", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n", &Look::default())?;
    /// assert_eq!(scene.names().count(), 1);
    /// # Ok::<(), tsuya::Error>(())
    /// ```
    pub fn load_bytes(name: impl AsRef<Path>, bytes: impl Into<Vec<u8>>, look: &Look) -> Result<Self, Error> {
        Self::read_bytes(name.as_ref(), bytes.into(), look)?.restyled(name.as_ref(), look)
    }

    pub(crate) fn read_bytes(name: &Path, bytes: Vec<u8>, look: &Look) -> Result<Self, Error> {
        let scene = Self::loaded(tsuya_formats::load_bytes(name, bytes, &look.0), look)?;
        // With no file of its own, only its values tell a checkpoint what it is.
        Ok(Self { origin: Origin::default(), ..scene })
    }

    fn loaded(loaded: Result<Loaded, tsuya_formats::Error>, look: &Look) -> Result<Self, Error> {
        let Loaded {
            scene,
            camera,
            settings,
            warnings,
            notes,
            files,
            upright,
            camera_names,
            animated,
            frames,
            is_model,
        } = loaded.map_err(Error::input)?;
        let limits = crate::Limits(look.0.model.limits);
        let look = is_model.then(|| Staging::new(&look.0, &camera, &settings));
        let origin = Origin { files: files.clone(), look };
        Ok(Self {
            inner: scene,
            camera: Camera(camera),
            settings: Settings::of(settings).with_limits(limits),
            warnings,
            notes,
            files,
            file_kind: Some(if is_model { FileKind::Model } else { FileKind::Scene }),
            origin,
            upright,
            camera_names,
            animated,
            frames,
            edits: Edits::default(),
        })
    }

    /// Its files no longer say what it is.
    pub(crate) fn edit(&mut self) -> &mut tsuya_scene::Scene {
        self.origin = Origin::default();
        &mut self.inner
    }

    /// A transform into the scene's coordinates, as one into those that are measured from its anchor.
    pub(crate) fn anchored(&self, transform: Affine3A) -> Affine3A {
        Affine3A { translation: (transform.translation.as_dvec3() - self.inner.anchor).as_vec3a(), ..transform }
    }

    /// Adds an object. [`Scene::insert`] also returns its handle.
    pub fn add(&mut self, shape: Shape, material: Material) {
        shape.ignored.join(material.1).tell(&mut self.warnings);
        let transform = self.anchored(shape.transform);
        self.edit().add(shape.inner, material.0, transform);
    }

    /// Adds a light. [`Scene::insert_light`] also returns its handle.
    pub fn add_light(&mut self, light: Light) {
        let light = light.0.anchored_at(self.inner.anchor);
        self.edit().lights.push(light);
    }

    /// Replaces the background.
    pub fn set_background(&mut self, Background(mut background): Background) {
        if let Some(floor) = &mut background.floor {
            floor.height = (f64::from(floor.height) - self.inner.anchor.y) as f32;
        }
        if let Some(cue) = &mut background.depth_cue {
            cue.center = (cue.center.as_dvec3() - self.inner.anchor).as_vec3();
        }
        self.edit().background = background;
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
        self.bounds_f64().map(|corners| corners.map(|corner| corner.map(|value| value as f32)))
    }

    /// The same in double precision, which survey and map coordinates need.
    pub fn bounds_f64(&self) -> Option<[[f64; 3]; 2]> {
        let corners = self.inner.validate().ok().and_then(|()| self.inner.bounds())?;
        Some(corners.map(|corner| (self.inner.anchor + corner.as_dvec3()).into()))
    }

    /// The name of each number in the `id` pass. An object with no name goes by the kind of its shape.
    pub fn names(&self) -> impl Iterator<Item = (u32, &str)> {
        self.inner
            .objects
            .chunk_by(|one, next| one.id == next.id)
            .map(|parts| (parts[0].id, self.inner.name(&parts[0])))
    }

    /// What loading skipped or changed, and the setters that did nothing to what was added, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What loading skipped or changed without harm to the picture, such as baked occlusion, a line each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Every file that loading read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}
