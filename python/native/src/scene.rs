//! Scenes and cameras. A scene never changes: Python puts a new one together from shared parts.

use std::path::PathBuf;

use pyo3::prelude::*;
use tsuya::{Check, FileKind, Look, Motion, ObjectId, Series, Views};

use crate::keys::{Keys, choose};
use crate::options::{Settings, look, threads};
use crate::parts::{Background, Edits, Light, Material, Shape};
use crate::work::{detached, failure, pooled};

fn empty() -> tsuya::Scene {
    tsuya::Scene::new(tsuya::Camera::look_at([0.0, 0.0, 1.0], [0.0; 3]))
}

/// It crosses as the `[camera]` table of a scene file, which has all of its keys.
#[pyclass(frozen, module = "tsuya._native")]
pub struct Camera(pub tsuya::Camera);

#[pymethods]
impl Camera {
    #[new]
    fn new(py: Python, table: &str) -> PyResult<Self> {
        let text = format!("version = 1\n{table}");
        pooled(py, 0, || Ok(Self(tsuya::Scene::load_bytes("camera.toml", text, &Look::default())?.camera().clone())))
    }

    fn table(&self) -> String {
        self.0.to_toml()
    }

    /// `kind` is `orbit`, `sphere` or `hemisphere`.
    fn views(&self, kind: &str, count: u32, seed: u64) -> Vec<Self> {
        cameras(&match kind {
            "orbit" => Views::orbit(&self.0, count),
            "sphere" => Views::sphere(&self.0, count, seed),
            _ => Views::hemisphere(&self.0, count, seed),
        })
    }

    /// With the size that the file gives, and warnings.
    #[staticmethod]
    fn read(py: Python, path: PathBuf, size: [u32; 2]) -> PyResult<(Vec<Self>, [u32; 2], Vec<String>)> {
        let views = pooled(py, 0, || Views::load(path, &empty(), size))?;
        Ok((cameras(&views), views.size().unwrap_or(size), views.warnings().to_vec()))
    }

    #[staticmethod]
    fn to_json(views: Vec<(Bound<Self>, String)>, size: [u32; 2], format: &str) -> PyResult<String> {
        let cameras: Views = views.iter().map(|(camera, _)| camera.get().0.clone()).collect();
        cameras.to_json_as(choose("camera_format", format)?, &empty(), size, |at| views[at].1.clone()).map_err(failure)
    }
}

fn cameras(views: &Views) -> Vec<Camera> {
    views.cameras().iter().cloned().map(Camera).collect()
}

#[derive(FromPyObject)]
enum Content<'py> {
    Shape(Bound<'py, Shape>),
    /// With what its lights are multiplied by.
    Model(Bound<'py, Scene>, f32),
}

/// What has one number in the `object` pass. Matrices are their first three rows.
#[derive(FromPyObject)]
struct Thing<'py> {
    content: Content<'py>,
    /// It comes before the pose.
    matrix: [[f64; 4]; 3],
    pose: Option<[[f32; 4]; 3]>,
    /// The two together.
    whole: [[f64; 4]; 3],
    material: Option<Bound<'py, Material>>,
    /// For the materials that it came with.
    keys: Option<Keys<'py>>,
    name: Option<String>,
    /// What labels call it if it has no name.
    kind: String,
    category: Option<u32>,
    motion: Option<Course>,
}

/// At the shutter's opening and at its closing.
#[derive(FromPyObject)]
enum Course {
    /// The scale, the rotation and the translation.
    Numbers([[[f32; 3]; 3]; 2]),
    Poses([[[f32; 4]; 3]; 2]),
}

impl Course {
    fn motion(&self) -> Motion {
        match *self {
            Self::Numbers([first, last]) => (Motion::default().with_scale(first[0], last[0]))
                .with_rotation(first[1], last[1])
                .with_translation(first[2], last[2]),
            Self::Poses([first, last]) => Motion::between(first, last),
        }
    }
}

impl Thing<'_> {
    fn insert(&self, scene: &mut tsuya::Scene, edits: Option<Edits>) -> Result<(), tsuya::Error> {
        let objects: Vec<ObjectId> = match &self.content {
            Content::Model(model, lights) => {
                scene.add_lights_of(&model.get().0, self.whole, *lights);
                scene.insert_objects_of(&model.get().0, self.matrix)
            }
            Content::Shape(shape) => {
                let shape = shape.get().0.clone().transformed(self.matrix.map(|row| row.map(|entry| entry as f32)));
                vec![scene.insert(shape, tsuya::Material::unpainted())]
            }
        };
        for &object in &objects {
            self.motion.iter().try_for_each(|course| scene.set_motion(object, &course.motion()))?;
            self.pose.iter().try_for_each(|&pose| scene.set_pose(object, pose))?;
            self.material.iter().try_for_each(|material| scene.set_material(object, material.get().0.clone()))?;
            self.name.iter().try_for_each(|name| scene.set_name(object, name))?;
        }
        edits.iter().try_for_each(|edits| scene.edit_materials(&objects, |material| edits.apply(material)))?;
        let (Some(&first), Some(&last)) = (objects.first(), objects.last()) else { return Ok(()) };
        scene.group(first, last, self.name.as_ref().unwrap_or(&self.kind))?;
        scene.set_category(first, self.category)
    }
}

#[pyclass(frozen, module = "tsuya._native")]
pub struct Scene(pub tsuya::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn new(things: Vec<Thing>, lights: Vec<Bound<Light>>, background: Option<&Background>) -> PyResult<Self> {
        let mut scene = empty();
        for thing in things {
            thing.insert(&mut scene, thing.keys.as_ref().map(Edits::new).transpose()?).map_err(failure)?;
        }
        lights.iter().for_each(|light| scene.add_light(light.get().0.clone()));
        background.iter().for_each(|background| scene.set_background(background.0.clone()));
        Ok(Self(scene))
    }

    /// With `bytes`, the path is only their name.
    #[staticmethod]
    fn load(py: Python, path: PathBuf, bytes: Option<&[u8]>, keys: Keys) -> PyResult<Self> {
        let look = look(&keys)?;
        let load = || match bytes {
            Some(bytes) => tsuya::Scene::load_bytes(path, bytes, &look),
            None => tsuya::Scene::load_with(path, &look),
        };
        pooled(py, threads(&keys)?, load).map(Self)
    }

    /// With the numbers of the frames from the first to the last, in steps.
    #[staticmethod]
    fn load_frames(
        py: Python,
        path: PathBuf,
        bytes: Option<&[u8]>,
        keys: Keys,
        span: (u32, Option<u32>, u32),
    ) -> PyResult<(Self, Vec<u32>)> {
        let (look, series) = (look(&keys)?, Series::frames(span.0, span.1, span.2));
        let load = || match bytes {
            Some(bytes) => series.load_bytes(path, bytes, &look),
            None => series.load(path, &look),
        };
        let (scene, views) = pooled(py, threads(&keys)?, load)?;
        Ok((Self(scene), (0..views.cameras().len()).filter_map(|view| views.frame(view)).collect()))
    }

    fn at_frame(&self, py: Python, frame: u32, keys: Keys) -> PyResult<Self> {
        let mut scene = self.0.clone();
        pooled(py, threads(&keys)?, || scene.set_frame(frame)).map(|()| Self(scene))
    }

    /// The scene in a look. Unless it `must_frame`, it may have nothing that a look could frame.
    fn staged(&self, py: Python, keys: Keys, must_frame: bool) -> PyResult<Self> {
        let look = look(&keys)?;
        pooled(py, threads(&keys)?, || {
            let mut scene = self.0.clone();
            match scene.apply_look(&look) {
                Err(_) if !must_frame => {
                    let stand_in = scene.insert(tsuya::Shape::sphere([0.0; 3], 1.0), tsuya::Material::default());
                    scene.apply_look(&look.with_floor(false)).and_then(|()| scene.remove(stand_in))
                }
                outcome => outcome,
            }
            .map(|()| Self(scene))
        })
    }

    /// By the key `clip`.
    fn clipped(&self, keys: Keys) -> PyResult<Self> {
        let mut scene = self.0.clone();
        scene.set_clip(crate::options::clip(&keys)?);
        Ok(Self(scene))
    }

    fn settings(&self, keys: Keys) -> PyResult<Settings> {
        Settings::new(self.0.settings().clone(), &keys)
    }

    fn camera(&self) -> Camera {
        Camera(self.0.camera().clone())
    }

    fn size(&self) -> [u32; 2] {
        self.0.settings().size()
    }

    fn upright(&self) -> [[f32; 3]; 3] {
        self.0.upright()
    }

    fn bounds(&self, py: Python) -> PyResult<Option<[[f64; 3]; 2]>> {
        detached(py, || Ok(self.0.bounds_f64()))
    }

    fn is_model(&self) -> bool {
        self.0.file_kind() == Some(FileKind::Model)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    /// In words, and as JSON.
    fn check(&self, py: Python, camera: &Camera, settings: &Settings, name: &str) -> PyResult<(String, String)> {
        let check = pooled(py, settings.threads, || Check::new(&self.0, &camera.0, &settings.inner))?;
        Ok((check.to_text(name), check.to_json(name)))
    }
}
