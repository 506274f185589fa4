//! Internal to tsuya. Scientific figures: atoms and fields, and how they become shapes. No I/O.
//!
//! A [`Figure`] is what the user asks for. With a [`molecule::Molecule`] or a [`field::Field`] it gives a [`Drawn`].

#![forbid(unsafe_code)]

pub mod colormap;
mod colors;
pub mod draw;
pub mod field;
mod hull;
mod isosurface;
mod kd_tree;
pub mod molecule;
mod options;
mod selection;
pub mod values;

use std::sync::Arc;

use glam::Mat3;
pub use options::{Coloring, Figure, Key, Style, Takes, Topic};
use tsuya_scene::{Material, Scene};

#[derive(Default)]
pub struct Drawn {
    pub scene: Scene,
    /// Turns it to show its best side.
    pub upright: Mat3,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

/// For shapes that have colours of their own. Through one that is translucent, its far side would only confuse.
fn material(alpha: f32) -> Arc<Material> {
    let is_clear = alpha < 1.0;
    Arc::new(Material { alpha: is_clear.then(|| alpha.into()), hides_back: is_clear, ..tsuya_look::plastic(1.0, 0.38) })
}
