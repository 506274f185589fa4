//! What a data set says of a picture: each object's masks and pose, optical flow, and the files of BOP and COCO.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use tsuya::{Limits, Pass};

use crate::image::Image;
use crate::options::Settings;
use crate::scene::{Camera, Scene};
use crate::work::{detached, pooled};

#[pyclass(frozen, module = "tsuya._native")]
pub struct Snapshot(pub tsuya::Snapshot);

/// A picture with all that it was made from.
#[pyclass(frozen, module = "tsuya._native")]
pub struct Picture {
    scene: Py<Scene>,
    camera: Py<Camera>,
    settings: tsuya::Settings,
    image: Py<Image>,
}

#[pymethods]
impl Picture {
    #[new]
    fn new(scene: Py<Scene>, camera: Py<Camera>, settings: &Settings, image: Py<Image>) -> Self {
        // Labels may be asked for long after the render's deadline.
        Self { scene, camera, settings: settings.inner.clone().with_limits(Limits::default()), image }
    }

    fn labels(&self, py: Python) -> PyResult<Vec<Label>> {
        let image = self.image.get();
        let labels = || self.scene.get().0.labels(&self.camera.get().0, &self.settings, &image.inner);
        Ok(pooled(py, image.threads, labels)?.into_iter().map(Label).collect())
    }

    fn flow<'py>(&self, py: Python<'py>, own: &Snapshot, next: &Snapshot) -> PyResult<Bound<'py, PyByteArray>> {
        let mut image = self.image.get().clone();
        pooled(py, image.threads, || image.inner.set_flow(&own.0, &next.0))?;
        image.interleaved(py, Pass::Flow.channels())
    }
}

#[pyclass(frozen, module = "tsuya._native")]
pub struct Label(tsuya::Label);

/// Its number, name, two boxes, visible fraction and pose.
type Facts<'a> = (u32, &'a str, Option<[u32; 4]>, Option<[u32; 4]>, f64, [[f64; 4]; 4]);

#[pymethods]
impl Label {
    fn facts(&self) -> Facts<'_> {
        let own = &self.0;
        (own.number(), own.name(), own.bounding_box(), own.amodal_box(), own.visible_fraction(), own.pose_in_camera())
    }

    fn mask<'py>(&self, py: Python<'py>, amodal: bool) -> Bound<'py, PyByteArray> {
        PyByteArray::new(py, bytemuck::cast_slice(&if amodal { self.0.amodal_mask() } else { self.0.mask() }))
    }
}

#[pyclass(module = "tsuya._native")]
pub struct Bop(tsuya::Bop);

#[pymethods]
impl Bop {
    #[new]
    fn new(millimeters: f32) -> Self {
        Self(tsuya::Bop::new(millimeters))
    }

    /// The names and the bytes of the picture's files.
    fn push(&mut self, py: Python, picture: &Picture) -> PyResult<Vec<(String, Vec<u8>)>> {
        let (Picture { scene, camera, settings, image }, mut files) = (picture, Vec::new());
        pooled(py, image.get().threads, || {
            self.0.push(&scene.get().0, &camera.get().0, settings, &image.get().inner, |name, bytes| {
                files.push((name.to_owned(), bytes.to_vec()));
                Ok(())
            })
        })?;
        Ok(files)
    }

    fn tables(&self) -> [(&'static str, String); 3] {
        self.0.tables()
    }
}

#[pyclass(module = "tsuya._native")]
pub struct Coco(tsuya::Coco);

#[pymethods]
impl Coco {
    #[new]
    fn new() -> Self {
        Self(tsuya::Coco::default())
    }

    fn push(&mut self, py: Python, picture: &Picture, file_name: &str) -> PyResult<()> {
        detached(py, || self.0.push(&picture.scene.get().0, &picture.image.get().inner, file_name))
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }
}
