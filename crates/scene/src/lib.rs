//! Internal to tsuya. What a scene is: plain data and its validation, with no I/O.

#![forbid(unsafe_code)]

mod camera;
pub mod check;
pub mod color;
mod image;
mod light;
mod material;
mod mesh;
mod named;
pub mod object;
mod reach;
mod settings;
mod shape;
mod texture;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use camera::{Camera, Projection};
use check::Checked;
pub use check::Invalid;
pub use color::{Color, ToneMapping, Transfer};
use glam::{Affine3A, Vec3};
pub use image::{Image, Texels};
pub use light::{Background, Cone, Environment, Falloff, Floor, Light, Sky};
pub use material::{Body, Bsdf, Facets, Fresnel, Glow, Material, Principled, Relief, Scatter};
pub use mesh::Mesh;
pub use named::Named;
pub use object::Object;
use rustc_hash::{FxHashMap, FxHashSet};
pub use settings::{Denoiser, Filter, Method, Settings, Visibility};
pub use shape::{Particles, Rods, Shape};
pub use texture::{Channel, Input, Texture, Wrap};

/// Everything that is seen. The camera and the settings stand apart, so that one scene serves many pictures.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub background: Background,
    pub lights: Vec<Light>,
    pub objects: Vec<Object>,
    /// By id, for the objects that have one.
    pub names: BTreeMap<u32, String>,
}

/// What has been checked already, by its address.
#[derive(Default)]
struct Seen {
    materials: FxHashSet<*const Material>,
    extents: FxHashMap<usize, Vec3>,
    primitives: usize,
}

impl Scene {
    /// A tree has 27 bits to say where a leaf starts. Instances of one shape count once.
    pub const MAX_PRIMITIVES: usize = 125_000_000;
    /// An `f32` holds every id exactly.
    pub const MAX_OBJECTS: usize = 8_000_000;
    /// A material's handle has 22 bits for its index, and each may need a variant for shapes with colours.
    pub const MAX_MATERIALS: usize = 2_000_000;

    pub fn next_id(&self) -> u32 {
        self.objects.last().map_or(1, |object| object.id + 1)
    }

    /// One with no name goes by the kind of its shape.
    pub fn name(&self, object: &Object) -> &str {
        self.names.get(&object.id).map_or(object.shape.kind(), String::as_str)
    }

    /// Adds an object with the next id.
    pub fn add(&mut self, shape: Shape, material: impl Into<Arc<Material>>, transform: Affine3A) {
        self.objects.push(Object { shape, material: material.into(), transform, id: self.next_id() });
    }

    pub fn validate(&self) -> Checked {
        self.background.validate().map_err(|fault| fault.within("the background"))?;
        for (index, light) in self.lights.iter().enumerate() {
            light.validate().map_err(|fault| fault.within(format!("light {}", index + 1)))?;
        }
        let mut seen = Seen::default();
        for object in &self.objects {
            seen.object(object).map_err(|fault| fault.within(format!("object {}", object.id)))?;
        }
        for (count, limit, what) in [
            (self.objects.len(), Self::MAX_OBJECTS, "objects"),
            (seen.primitives, Self::MAX_PRIMITIVES, "primitives"),
            (seen.materials.len(), Self::MAX_MATERIALS, "materials"),
        ] {
            check::require(
                count <= limit,
                "objects",
                "are too many",
                &format!("a scene holds at most {limit} {what}"),
            )?;
        }
        Ok(())
    }
}

impl Seen {
    fn object(&mut self, Object { shape, material, transform, .. }: &Object) -> Checked {
        let known = shape.address().and_then(|address| self.extents.get(&address).copied());
        if known.is_none() {
            shape.validate()?;
            self.primitives += shape.primitive_count();
        }
        let extent = known.unwrap_or_else(|| shape.extent());
        self.extents.extend(shape.address().map(|address| (address, extent)));
        object::check_transform("transform", transform).and(object::check_reach(transform, extent))?;
        self.material(material)
    }

    fn material(&mut self, material: &Arc<Material>) -> Checked {
        if !self.materials.insert(Arc::as_ptr(material)) {
            return Ok(());
        }
        material.validate()?;
        material.parts().iter().try_for_each(|part| self.material(part))
    }
}
