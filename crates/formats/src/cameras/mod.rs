//! Files of cameras: NeRF's `transforms.json`, and COLMAP's. `docs/data-sets.md` has the conventions.

mod calibration;
mod colmap;
mod transforms;
mod write;

use std::path::Path;

pub use calibration::{Intrinsics, Pose};
use glam::{DVec3, Mat3};
use tsuya_scene::{Camera, Settings, named_enum};
pub use write::write;

use crate::Error;

const ORTHOGRAPHIC: &str = "ORTHOGRAPHIC";
const ORTHOPHOTO: &str = "ORTHOPHOTO";
/// The one camera model whose `k4`, `k5` and `k6` divide.
const RATIONAL: &str = "FULL_OPENCV";

named_enum! {
    /// Whose loader a `transforms.json` is written for.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum CameraFormat {
        /// Whole file names, and the camera model `ORTHOGRAPHIC`.
        #[default]
        Tsuya = "tsuya",
        /// For NeRF and Gaussian splatting, which add `.png` to each name, and know one centred perspective lens.
        Nerf = "nerf",
        /// Whole file names, and the camera model `ORTHOPHOTO`.
        Nerfstudio = "nerfstudio",
    }
}

pub struct Cameras {
    pub cameras: Vec<Camera>,
    pub size: Option<[u32; 2]>,
    pub warnings: Vec<String>,
}

/// `upright` turns the file's space into the scene's, which has this `anchor`. `size` serves where the file gives none.
pub fn read(path: &Path, upright: Mat3, anchor: DVec3, size: [u32; 2]) -> Result<Cameras, Error> {
    match colmap::files(path) {
        Some(files) => colmap::read(&files, upright.as_dmat3(), anchor),
        None if path.is_dir() => {
            Err(Error::in_file(path, "is a folder without COLMAP's `cameras` and `images`, as .bin or .txt"))
        }
        None => transforms::read(path, upright.as_dmat3(), anchor, size),
    }
}

/// Of a view's image, beside that of the first view.
fn check_size(own: Option<[u32; 2]>, first: Option<[u32; 2]>) -> Result<(), String> {
    if let Some([width, height]) = own {
        Settings { width, height, ..Settings::default() }.validate().map_err(|invalid| invalid.to_string())?;
    }
    if own == first {
        Ok(())
    } else {
        Err("its size is not the first frame's: give each size a file of its own".into())
    }
}
