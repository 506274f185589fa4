//! The native module of the Python package: the public library, with options as dictionaries and arrays as bytes.
//!
//! `tsuya/_native.pyi` describes it. All conveniences, and the checks of arrays, are in Python.

#![forbid(unsafe_code)]

mod image;
mod keys;
mod labels;
mod media;
mod options;
mod parts;
mod renderer;
mod scene;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::image::{Image, Movie, load_pixels, write_file};
    #[pymodule_export]
    use crate::labels::{Bop, Coco, Label, Picture, Snapshot};
    #[pymodule_export]
    use crate::media::{Grid, Medium};
    #[pymodule_export]
    use crate::options::{Settings, pixels};
    #[pymodule_export]
    use crate::parts::{Background, Light, Material, Shape, Texture};
    #[pymodule_export]
    use crate::renderer::Renderer;
    #[pymodule_export]
    use crate::scene::{Camera, Scene};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
