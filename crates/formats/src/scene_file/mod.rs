//! The scene file: TOML, as `docs/scene-file.md` describes it.

mod assets;
mod builder;
mod document;
mod form;
mod inputs;
mod lights;
mod materials;
mod media;
mod models;
mod objects;
mod placement;
mod principled;
pub mod schema;
mod setup;
mod table;
mod value;
mod vocabulary;
mod warnings;

pub use document::{MAX_BYTES, load};
pub use setup::camera_text;
