//! Internal to tsuya. The default look: a camera, light, a floor, materials and settings for any scene. No I/O.
//!
//! A [`Look`] is what the user asks for. With a [`Subject`] it gives a [`Stage`], which is plain data.

#![forbid(unsafe_code)]

mod bulk;
mod cut;
mod framing;
mod lights;
mod materials;
mod options;
mod restyle;
mod stage;

pub use cut::Cut;
pub use framing::{ModelCamera, Subject};
pub use lights::placed_lights;
pub use materials::{UNPAINTED, plastic, uncolor};
pub use options::{Axis, Finish, Lighting, Look, Quality};
pub use restyle::aimed;
pub use stage::{BACKDROP, Stage};
