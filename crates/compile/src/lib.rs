//! Internal to tsuya. Turns a [`Scene`] into the immutable tables that back ends render from.
//!
//! A row of a table is groups of four 32-bit words, so that a back end fetches a group with one load.

#![forbid(unsafe_code)]

mod bounds;
pub mod light;
pub mod material;
pub mod primitive;
pub mod tree;
mod view;

pub use bounds::{Bounds, PADDING};
pub use view::View;

use light::Lights;
use material::Materials;
use primitive::Primitives;
use tsuya_scene::Scene;

pub struct Tables {
    pub primitives: Primitives,
    pub materials: Materials,
    pub lights: Lights,
}

impl Tables {
    /// `scene` must be valid.
    pub fn new(scene: &Scene) -> Self {
        let mut materials = Materials::default();
        let mut primitives = Primitives::default();
        let mut handles = vec![[None; 2]; scene.materials.len()];
        for object in &scene.objects {
            let (material, colored) = (&scene.materials[object.material], object.shape.has_colors());
            let handle = *handles[object.material][usize::from(colored)].get_or_insert_with(|| {
                if colored { materials.add(&material.whitened()) } else { materials.add(material) }
            });
            primitives.add(&object.shape, handle);
        }
        Self { primitives, materials, lights: Lights::new(scene) }
    }
}
