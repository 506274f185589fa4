//! Internal to tsuya. Reads files into scenes, with messages that point at what is wrong.

#![forbid(unsafe_code)]

pub mod cameras;
pub mod look;
mod message;
pub mod model;
mod pbrt;
mod picture;
mod ply;
mod polygon;
mod scene_file;
mod tangents;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use message::{Error, printable};
pub use picture::Picture;
pub use scene_file::{camera_text, schema::schema};
use tsuya_scene::{Camera, Scene, Settings};

/// What an input file holds.
pub struct Loaded {
    pub scene: Scene,
    pub camera: Camera,
    pub settings: Settings,
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// How a model was turned to stand upright.
    pub upright: glam::Mat3,
    /// Of a model's own cameras.
    pub camera_names: Vec<String>,
}

/// Whether its name is that of a model or a scene.
pub fn is_input(path: &Path) -> bool {
    model::is_model(path) || pbrt::is_scene(path) || model::extension(path) == ("toml".to_owned(), false)
}

/// A model gets the `look`. Of that, a scene file heeds only the root, and a pbrt file the size too.
pub fn load(path: &Path, look: &look::Look) -> Result<Loaded, Error> {
    if model::is_model(path) {
        return look::load(path, look);
    } else if pbrt::is_scene(path) {
        return pbrt::load(path, look);
    } else if path.is_dir() {
        return Err(Error::in_file(
            path,
            format!("is a folder: name the files in it, as in {}", path.join("*.glb").display()),
        ));
    } else if path.is_file() && !is_input(path) {
        return Err(Error::in_file(
            path,
            format!("is neither a scene file (.toml or .pbrt) nor a model ({})", model::FORMATS),
        ));
    }
    let bytes = read_input(path, scene_file::MAX_BYTES)?;
    scene_file::parse(path, &encoding_rs::UTF_8.decode(&bytes).0, look.model.root.clone())
}

pub fn load_picture(path: &Path) -> Result<Picture, Error> {
    picture::decode(path, &read_input(path, picture::MAX_BYTES)?, true)
}

fn read_input(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    read(path, limit).map_err(|error| Error::in_file(path, format!("can't be read: {error}")))
}

/// Reads a whole file, unless it is longer than `limit`.
fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" }));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    fs::read(path)
}
