//! Internal to tsuya. Turns a [`Scene`] into the immutable tables that back ends render from.
//!
//! A row of a table is groups of four 32-bit words, so that a back end fetches a group with one load.

#![forbid(unsafe_code)]

mod bounds;
mod describe;
pub mod light;
pub mod material;
pub mod primitive;
pub mod rules;
pub mod texture;
pub mod tree;
mod view;

pub use bounds::{Bounds, PADDING};
pub use view::View;

use glam::{Affine3A, Vec3};
use light::Lights;
use material::{Handle, Materials};
use primitive::Primitives;
use tsuya_scene::{Material, Object, Scene, Shape};

pub struct Tables {
    pub primitives: Primitives,
    pub materials: Materials,
    pub lights: Lights,
}

impl Tables {
    /// `scene` must be valid.
    pub fn new(scene: &Scene) -> Self {
        let floor = scene.background.floor.map(|floor| Object {
            shape: Shape::Plane { point: Vec3::Y * floor.height, normal: Vec3::Y },
            material: Material::default().into(),
            transform: Affine3A::IDENTITY,
            id: 0,
        });
        // The floor comes first, which gives it the first row among flat primitives.
        let objects: Vec<&Object> = floor.iter().chain(&scene.objects).collect();
        let (materials, handles): (Materials, Vec<Handle>) = Materials::new(&objects);
        let primitives = Primitives::new(&objects, &handles);
        let lights = Lights::new(scene, &primitives, &materials);
        Self { primitives, materials, lights }
    }
}
