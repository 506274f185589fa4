//! Many cameras on one scene.

use std::f64::consts::TAU;
use std::path::Path;

use glam::{DQuat, DVec3};

use crate::{Camera, CameraFormat, Error, ErrorKind, Renderer, Scene};

/// The cameras of a turntable or a data set. Render each with one [`Renderer`].
#[derive(Clone, Debug)]
pub struct Views {
    cameras: Vec<Camera>,
    pub(crate) times: Vec<f32>,
    pub(crate) frames: Vec<u32>,
    size: Option<[u32; 2]>,
    warnings: Vec<String>,
}

impl FromIterator<Camera> for Views {
    fn from_iter<T: IntoIterator<Item = Camera>>(cameras: T) -> Self {
        Self {
            cameras: cameras.into_iter().collect(),
            times: Vec::new(),
            frames: Vec::new(),
            size: None,
            warnings: Vec::new(),
        }
    }
}

/// The camera at `offset` from the point that it looks at.
fn moved(Camera(camera): &Camera, offset: DVec3) -> Camera {
    Camera(tsuya_scene::Camera { from: (camera.at.as_dvec3() + offset).as_vec3(), ..camera.clone() })
}

fn offset_and_axis(Camera(camera): &Camera) -> (DVec3, DVec3) {
    (camera.from.as_dvec3() - camera.at.as_dvec3(), camera.up.as_dvec3().normalize_or(DVec3::Y))
}

impl Views {
    /// From `camera` once around the point that it looks at, anticlockwise about its up.
    pub fn orbit(camera: &Camera, count: u32) -> Self {
        let (offset, axis) = offset_and_axis(camera);
        let view = |index: u32| {
            let turn = DQuat::from_axis_angle(axis, TAU * f64::from(index) / f64::from(count));
            let mut view = moved(camera, turn * offset);
            if offset.normalize_or_zero().cross(axis).length() < 1e-6 {
                view.0.up = (turn * -camera.0.axes()[1]).as_vec3();
            }
            view
        };
        (0..count).map(view).collect()
    }

    /// Spread evenly, but at random, over the sphere on which `camera` lies about the point that it looks at.
    pub fn sphere(camera: &Camera, count: u32, seed: u64) -> Self {
        Self::cap(camera, count, seed, 2.0)
    }

    /// The same over its upper half.
    pub fn hemisphere(camera: &Camera, count: u32, seed: u64) -> Self {
        Self::cap(camera, count, seed, 1.0)
    }

    /// A Fibonacci spiral down to `depth` below the unit sphere's top, with each point shaken within its band.
    fn cap(camera: &Camera, count: u32, seed: u64, depth: f64) -> Self {
        let ((offset, axis), mut random) = (offset_and_axis(camera), fastrand::Rng::with_seed(seed));
        let (start, (first, second)) = (random.f64(), axis.any_orthonormal_pair());
        let view = |index: u32| {
            let height = 1.0 - depth * (f64::from(index) + random.f64()) / f64::from(count);
            let (sin, cos) = (TAU * (start + 0.381_966_011_250_105 * f64::from(index))).sin_cos();
            moved(
                camera,
                (axis * height + (first * cos + second * sin) * (1.0 - height * height).sqrt()) * offset.length(),
            )
        };
        (0..count).map(view).collect()
    }

    /// Reads NeRF's `transforms.json`, or the folder of COLMAP's sparse model, in the coordinates of the scene's own
    /// file. `size` is the image's, in case the file gives none.
    pub fn load(path: impl AsRef<Path>, scene: &Scene, size: [u32; 2]) -> Result<Self, Error> {
        let read = tsuya_formats::cameras::read(path.as_ref(), scene.upright, scene.inner.anchor, size)
            .map_err(Error::input)?;
        Ok(Self {
            cameras: read.cameras.into_iter().map(Camera).collect(),
            times: Vec::new(),
            frames: Vec::new(),
            size: read.size,
            warnings: read.warnings,
        })
    }

    /// The text of a `transforms.json`, with OpenCV's K, R and t as well. `file_path` names the image of each view, from 0.
    pub fn to_json(&self, scene: &Scene, size: [u32; 2], file_path: impl Fn(usize) -> String) -> Result<String, Error> {
        self.to_json_as(CameraFormat::Tsuya, scene, size, file_path)
    }

    /// The same for another program's loader. It fails if that would misread these cameras or names.
    pub fn to_json_as(
        &self,
        format: CameraFormat,
        scene: &Scene,
        size: [u32; 2],
        file_path: impl Fn(usize) -> String,
    ) -> Result<String, Error> {
        self.cameras.iter().try_for_each(Camera::validate)?;
        let named = self.cameras.iter().enumerate().map(|(index, camera)| (&camera.0, file_path(index)));
        tsuya_formats::cameras::write(named, scene.upright, size, format)
            .map_err(|problem| Error::new(ErrorKind::Invalid, crate::printable(problem)))
    }

    /// In order.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// In an [animation](crate::Series::animation), the time in seconds of the view with this index.
    pub fn time(&self, view: usize) -> Option<f32> {
        self.times.get(view).copied()
    }

    /// Among a molecule's [frames](crate::Series::frames), the number of the one for the view with this index.
    pub fn frame(&self, view: usize) -> Option<u32> {
        self.frames.get(view).copied()
    }

    /// Brings a scene and its renderer to that time or frame. With neither, it does nothing.
    pub fn pose(&self, view: usize, scene: &mut Scene, renderer: &mut Renderer) -> Result<(), Error> {
        match (self.time(view), self.frame(view)) {
            (Some(time), _) => scene.set_time(time)?,
            (_, Some(frame)) => scene.set_frame(frame)?,
            _ => return Ok(()),
        }
        renderer.update(scene)
    }

    /// The image size that the file gave.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.size
    }

    /// What loading left out, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
