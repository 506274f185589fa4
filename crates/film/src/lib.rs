//! Internal to tsuya. The pixels of a render in progress, and the image files made from them.

#![forbid(unsafe_code)]

mod encode;
mod film;
mod image;
pub mod output;
mod pass;
mod tone;

pub use encode::{Format, encode};
pub use film::{Film, Plane, TILE_PIXELS, TILE_SIDE, Tile, TooLarge};
pub use image::Image;
pub use pass::Pass;
