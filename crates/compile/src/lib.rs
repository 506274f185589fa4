//! Internal to tsuya. Turns a [`Scene`] into the tables that back ends render from.
//!
//! A row of a table is groups of four 32-bit words, so that a back end fetches a group with one load.

#![forbid(unsafe_code)]

pub mod body;
mod bounds;
pub mod bvh;
mod clip;
mod lens;
pub mod light;
pub mod material;
mod mipmap;
pub mod motion;
mod overlays;
pub mod primitive;
mod shells;
mod size;
pub mod splats;
#[cfg(test)]
mod tests;
pub mod texture;
mod view;

pub use bounds::{Bounds, PADDING};
pub use lens::{Distortion, Lens};
pub use view::{View, ViewMotion};

use glam::{Affine3A, Vec3};
use light::Lights;
use material::{Detail, Handle, Kind, Materials, Slot};
use primitive::{Changes, Primitives};
use splats::SplatTable;
use texture::Textures;
use tsuya_scene::{Material, Object, Scene, Shape};

pub struct Tables {
    pub primitives: Primitives,
    pub materials: Materials,
    pub lights: Lights,
    /// Only the CPU draws them.
    pub splats: Option<SplatTable>,
}

impl Tables {
    /// `scene` must be valid.
    pub fn new(scene: &Scene) -> Self {
        let (mut primitives, mut splats) = Default::default();
        let (materials, _) = place(scene, (&mut primitives, &mut splats), Textures::new());
        let lights = Lights::new(scene, &primitives, &materials, None);
        Self { primitives, materials, lights, splats }
    }

    /// Makes them what [`Tables::new`] gives for `scene`, which must be valid, and keeps all costly work that still holds.
    pub fn update(&mut self, scene: &Scene) -> Changes {
        let (materials, changes) =
            place(scene, (&mut self.primitives, &mut self.splats), self.materials.textures.successor());
        self.lights = Lights::new(scene, &self.primitives, &materials, Some(&mut self.lights));
        self.materials = materials;
        changes
    }

    /// Whether glass or mirrors may show the camera a backdrop. Mirrors don't show one that is transparent.
    #[inline(always)]
    pub fn relays_backdrop(&self) -> bool {
        let Self { materials, lights, .. } = self;
        let has_mirrors = materials.any_kind([Kind::Metal, Kind::Conductor]) || materials.any_nonzero(Slot::Metallic);
        (materials.has_glass() && lights.transparent)
            || ((materials.has_glass() || has_mirrors) && lights.backdrop.is_some() && !lights.transparent)
    }

    /// Whether it has unlit materials or splats, and their light can be told from a backdrop in the floor's shadow.
    pub fn can_spare_unlit(&self) -> bool {
        let Lights { floor, backdrop, transparent, .. } = &self.lights;
        (self.materials.any_switch(Detail::UNLIT) || self.splats.is_some())
            && (floor.is_none() || backdrop.is_some() || *transparent)
    }
}

fn place(
    scene: &Scene,
    (primitives, splats): (&mut Primitives, &mut Option<SplatTable>),
    textures: Textures,
) -> (Materials, Changes) {
    let floor = scene.background.floor.map(|floor| Object {
        shape: Shape::Plane { point: Vec3::Y * floor.height, normal: Vec3::Y },
        material: Material::default().into(),
        transform: Affine3A::IDENTITY,
        id: 0,
        motion: None,
    });
    // The floor comes first, which gives it the first row among flat primitives.
    let clipped = scene.clip.map(|plane| clip::clipped(&scene.objects, plane));
    let mut objects: Vec<&Object> = floor.iter().chain(clipped.as_ref().unwrap_or(&scene.objects)).collect();
    let (mut materials, handles): (Materials, Vec<Handle>) = Materials::new(scene, &objects, textures);
    materials.textures.add_mipmaps();
    let lifted = overlays::lifted(&objects, &handles, &materials);
    lifted.iter().for_each(|(index, object)| objects[*index] = object);
    let changes = primitives.update(&objects, &handles, &materials);
    *splats = SplatTable::new(&objects, splats.take());
    (materials, changes)
}
