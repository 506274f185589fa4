//! Internal to tsuya. The pixels of a render in progress, and the image files made from them.

mod denoise;
mod encode;
mod film;
mod image;
mod layer;
pub mod output;
mod pass;
mod tone;

pub use denoise::{Oidn, denoise};
pub use encode::{Format, encode};
pub use film::{Film, Plane, TILE_PIXELS, TILE_SIDE, Tile, TooLarge};
pub use image::Image;
pub use layer::Layer;
pub use pass::Pass;
