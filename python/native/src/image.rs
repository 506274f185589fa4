//! Finished pictures, as bytes that NumPy wraps.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use tsuya::{Format, Pass, Pixels};

use crate::keys::{choose, invalid};
use crate::options::passes;
use crate::work::{detached, pooled};

#[derive(Clone)]
#[pyclass(frozen, skip_from_py_object, module = "tsuya._native")]
pub struct Image {
    pub inner: tsuya::Image,
    pub threads: usize,
}

impl Image {
    pub fn interleaved<'py>(&self, py: Python<'py>, names: &[&str]) -> PyResult<Bound<'py, PyByteArray>> {
        let channels: Option<Vec<&[f32]>> = names.iter().map(|name| self.inner.channel(name)).collect();
        let channels = channels.ok_or_else(|| invalid("passes", "didn't have that pass"))?;
        if let [only] = channels[..] {
            return Ok(PyByteArray::new(py, bytemuck::cast_slice(only)));
        }
        PyByteArray::new_with(py, 4 * names.len() * channels[0].len(), |bytes| {
            for (index, channel) in channels.iter().enumerate() {
                let places = bytes.as_chunks_mut::<4>().0.iter_mut().skip(index).step_by(names.len());
                places.zip(*channel).for_each(|(place, value)| *place = value.to_ne_bytes());
            }
            Ok(())
        })
    }
}

#[pymethods]
impl Image {
    #[new]
    fn new(py: Python, size: [u32; 2], names: Vec<String>, channels: &[u8]) -> PyResult<Self> {
        let (passes, values) = (passes(&names)?, bytemuck::pod_collect_to_vec(channels));
        Ok(Self {
            inner: pooled(py, 0, || tsuya::Image::from_channels(size[0], size[1], &passes, &values))?,
            threads: 0,
        })
    }

    #[staticmethod]
    fn sheet(py: Python, images: Vec<Bound<Self>>) -> PyResult<Self> {
        let images = Vec::from_iter(images.iter().map(|image| &image.get().inner));
        Ok(Self { inner: detached(py, || tsuya::Image::sheet(images))?, threads: 0 })
    }

    fn size(&self) -> [u32; 2] {
        self.inner.size()
    }

    fn is_blank(&self) -> bool {
        self.inner.is_blank()
    }

    fn linear<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        self.interleaved(py, &["R", "G", "B", "A"])
    }

    fn pass_values<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyByteArray>> {
        self.interleaved(py, choose::<Pass>("passes", name)?.channels())
    }

    fn rgba8<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        Ok(PyByteArray::new(py, &pooled(py, self.threads, || Ok(self.inner.to_rgba8()))?))
    }

    fn encode(&self, py: Python, extension: &str, lossless: bool) -> PyResult<Vec<u8>> {
        let unknown =
            || invalid("format", format!("can't be {extension:?}: choose from png, jpg, webp, exr, npy, ppm"));
        let format = Format::from_path(format!("image.{extension}")).ok_or_else(unknown)?;
        let format = if lossless && format == Format::Webp { Format::LosslessWebp } else { format };
        pooled(py, self.threads, || self.inner.encode(format))
    }
}

/// If that fails, an earlier file stays as it was.
#[pyfunction]
pub fn write_file(py: Python, path: PathBuf, bytes: &[u8]) -> PyResult<()> {
    detached(py, || tsuya::write_file(path, bytes))
}

#[pyfunction]
pub fn load_pixels(py: Python, path: PathBuf) -> PyResult<([u32; 2], Bound<PyByteArray>)> {
    let pixels = pooled(py, 0, || Pixels::load(path))?;
    Ok((pixels.size(), PyByteArray::new(py, bytemuck::cast_slice(pixels.colors()))))
}

/// It is empty once it is finished.
#[pyclass(frozen, module = "tsuya._native")]
pub struct Movie(Mutex<Option<tsuya::Movie>>);

impl Movie {
    fn inner(&self) -> MutexGuard<'_, Option<tsuya::Movie>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Movie {
    #[new]
    fn new(py: Python, path: PathBuf, fps: f32) -> PyResult<Self> {
        detached(py, || tsuya::Movie::new(path, fps)).map(|movie| Self(Some(movie).into()))
    }

    fn push(&self, py: Python, image: &Image) -> PyResult<()> {
        let pushed = pooled(py, image.threads, || self.inner().as_mut().map(|own| own.push(&image.inner)).transpose());
        pushed?.ok_or_else(|| invalid("frame", "comes after the movie was closed"))
    }

    fn finish(&self, py: Python) -> PyResult<()> {
        pooled(py, 0, || self.inner().take().map_or(Ok(()), tsuya::Movie::finish))
    }
}
