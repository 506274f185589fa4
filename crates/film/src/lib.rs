//! Internal to tsuya. The pixels of a render in progress, and the image files made from them.

mod animation;
mod by_name;
pub mod checkpoint;
mod denoise;
mod develop;
mod encode;
mod film;
mod goal;
mod image;
mod layer;
pub mod movie;
pub mod output;
mod overlay;
mod pass;
pub mod pass_file;
mod quantize;
mod sheet;
mod tone;
mod webp;

pub use denoise::{Oidn, bytes as denoiser_bytes};
pub use develop::Development;
pub use encode::{Encoding, Format, encode};
pub use film::{Counts, Film, Layout, Plane, TILE_PIXELS, TILE_SIDE, Tile, TooLarge};
pub use goal::{Goal, Progress};
pub use image::Image;
pub use layer::Layer;
pub use overlay::Overlay;
pub use pass::{CENTER_PASSES, Pass};
