//! Internal to tsuya. What a scene is: plain data and its validation, with no I/O.

#![forbid(unsafe_code)]

mod camera;
pub mod check;
pub mod color;
mod light;
mod material;
mod named;
mod settings;
mod shape;

pub use camera::{Camera, Projection};
pub use check::Invalid;
pub use color::{Color, Transfer};
pub use light::{Background, Light, Sky};
pub use material::{Fresnel, Material, Scatter};
pub use named::Named;
pub use settings::{Filter, Method, Settings, Visibility};
pub use shape::{Particles, Shape};

/// Everything that is seen. The camera and the settings stand apart, so that one scene serves many pictures.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub background: Background,
    pub lights: Vec<Light>,
    pub materials: Vec<Material>,
    pub objects: Vec<Object>,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub shape: Shape,
    /// An index into [`Scene::materials`].
    pub material: usize,
}

impl Scene {
    /// A tree has 27 bits to say where a leaf starts.
    pub const MAX_PRIMITIVES: usize = 125_000_000;
    /// A material's handle has 24 bits for its index, and each object may need a variant of its own.
    pub const MAX_OBJECTS: usize = 8_000_000;

    pub fn add_material(&mut self, material: Material) -> usize {
        self.materials.push(material);
        self.materials.len() - 1
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        self.background.validate().map_err(|fault| fault.within("the background"))?;
        for (index, light) in self.lights.iter().enumerate() {
            light.validate().map_err(|fault| fault.within(format!("light {}", index + 1)))?;
        }
        for (index, object) in self.objects.iter().enumerate() {
            let checked = object.shape.validate().and_then(|()| self.materials[object.material].validate());
            checked.map_err(|fault| fault.within(format!("object {}", index + 1)))?;
        }
        let primitives: usize = self.objects.iter().map(|object| object.shape.primitive_count()).sum();
        if primitives > Self::MAX_PRIMITIVES || self.objects.len().max(self.materials.len()) > Self::MAX_OBJECTS {
            let limits = format!("{} objects and {} primitives", Self::MAX_OBJECTS, Self::MAX_PRIMITIVES);
            return Err(Invalid::new("objects", "are too many", format!("a scene holds at most {limits}")));
        }
        Ok(())
    }
}
