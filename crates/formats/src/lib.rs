//! Internal to tsuya. Reads files into scenes, with messages that point at what is wrong.

#![forbid(unsafe_code)]

mod anchor;
pub mod cameras;
mod flaws;
mod foreign;
mod format;
pub mod grid;
mod input;
mod legacy;
mod limits;
pub mod look;
mod message;
pub mod model;
pub mod named;
mod pbrt;
mod picture;
mod ply;
mod polygon;
mod reason;
mod scene_file;
mod tangents;

use std::path::{Path, PathBuf};
use std::{fs, io};

use format::Format;
use input::Input;
pub use limits::Limits;
pub use message::{Error, printable};
pub use picture::Picture;
pub use reason::{Clause, Reason};
pub use scene_file::{camera_text, schema::schema};
use tsuya_scene::{Camera, Scene, Settings, parallel};

/// How an input file is to be read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub model: model::Options,
    pub look: tsuya_look::Look,
    /// One of a model's own, by its name or its number from 1.
    pub camera: Option<String>,
    /// In seconds. If there are any, the look frames the model's poses at all of them.
    pub framed_times: Vec<f32>,
}

/// What an input file holds.
pub struct Loaded {
    pub scene: Scene,
    pub camera: Camera,
    pub settings: Settings,
    pub warnings: Vec<String>,
    /// What was skipped or changed, and does no harm.
    pub notes: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// How a model was turned to stand upright.
    pub upright: glam::Mat3,
    /// Of a model's own cameras.
    pub camera_names: Vec<String>,
    /// For a model that has an animation.
    pub animated: Option<Box<look::Animated>>,
    /// Those of the span that was asked for.
    pub frames: Vec<u32>,
    /// As against a scene, which is not shown in a look.
    pub is_model: bool,
}

/// Whether its name is that of a model or a scene.
pub fn is_input(path: &Path) -> bool {
    Format::of_name(path).is_some()
}

/// A model heeds all of the `request`. A scene file heeds only the root, and a pbrt file the size too.
pub fn load(path: &Path, request: &Request) -> Result<Loaded, Error> {
    load_input(Input::open(path, &request.model.limits)?, request)
}

/// The same from memory. `name` is for messages, and its extension is a hint at the format.
pub fn load_bytes(name: &Path, bytes: Vec<u8>, request: &Request) -> Result<Loaded, Error> {
    load_input(Input::from_bytes(name, bytes, &request.model)?, request)
}

fn load_input(input: Input, request: &Request) -> Result<Loaded, Error> {
    match input.format {
        Format::Pbrt => pbrt::load(input, request),
        Format::SceneFile => scene_file::load(&input, &request.model),
        _ => look::load(input, request),
    }
}

pub fn load_picture(path: &Path) -> Result<Picture, Error> {
    picture::decode(path, &read_input(path, picture::MAX_BYTES)?, true)
}

fn read_input(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    read(path, limit).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Error::in_file(path, format!("can't be read: {error}")).because((&error).into())
}

/// Of a regular file. Opening any other may wait for ever.
fn size(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" }));
    }
    Ok(metadata.len())
}

fn check_size(size: u64, limit: u64) -> io::Result<()> {
    if size > limit {
        let problem = format!("it is larger than the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
    }
    Ok(())
}

/// Reads a whole file, unless it is longer than `limit`.
fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    check_size(size(path)?, limit)?;
    fs::read(path)
}

/// Runs a decoder that may panic on damaged data. Such a panic becomes an error and is not printed, while any other still
/// reaches the hook that was set before.
fn guarded<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    use std::panic;
    thread_local!(static IS_GUARDED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                earlier(info);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(decode));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|_| Err("its data is damaged".to_owned()))
}
