//! Internal to tsuya. What a scene is: plain data and its validation, with no I/O.

#![forbid(unsafe_code)]

mod annotations;
mod body;
mod camera;
pub mod check;
mod clip;
pub mod closure;
pub mod color;
mod grid;
pub mod group;
mod image;
mod light;
mod material;
mod medium;
mod mesh;
mod motion;
mod named;
pub mod object;
pub mod parallel;
mod pattern;
mod principled;
mod reach;
mod settings;
mod shape;
mod splats;
pub mod strays;
mod texture;
pub mod words;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use annotations::{Annotations, Legend};
pub use body::{Body, Subsurface};
pub use camera::{Camera, CameraMotion, Projection};
use check::Checked;
pub use check::Invalid;
pub use clip::Clip;
pub use color::{Color, ToneMapping, Transfer};
use glam::{Affine3A, DVec3, Vec3};
pub use grid::{CellType, Grid};
pub use image::{Image, Texels};
pub use light::{Background, Cone, Daylight, DepthCue, Environment, Falloff, Floor, Light, Sky, Studio};
pub use material::{Bsdf, Fresnel, Glow, Material, Microfacets, Relief, Scatter};
pub use medium::{Field, Medium};
pub use mesh::Mesh;
pub use motion::{Motion, Movement};
pub use named::Named;
pub use object::Object;
pub use pattern::{Figure, Pattern};
pub use principled::Principled;
use rustc_hash::{FxHashMap, FxHashSet};
pub use settings::{Denoiser, Filter, Method, Settings, Visibility, pixels};
pub use shape::{Particles, Reservation, Rods, Shape};
pub use splats::{Gaussian, Splats};
pub use texture::{Channel, Input, Mapping, Texture, Wrap};

/// Everything that is seen. The camera and the settings stand apart, so that one scene serves many pictures.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The point that its objects, lights and floor are measured from. Far from the origin, an `f32` is too coarse.
    pub anchor: DVec3,
    pub background: Background,
    pub lights: Vec<Light>,
    /// In the order of their ids. The parts of one object share an id.
    pub objects: Vec<Object>,
    /// By id, for the objects that have one.
    pub names: BTreeMap<u32, String>,
    /// No id up to this one is given out again, as its object may have been removed.
    pub retired_ids: u32,
    /// In the order of their ids.
    pub groups: Vec<group::Group>,
    /// What the camera is in, where a file declares its media. It is in the world's coordinates, and has no end.
    pub camera_medium: Option<Arc<Medium>>,
    pub clip: Option<Clip>,
    pub annotations: Annotations,
}

/// The bulk data that has been found valid, by its address, with its extent.
#[derive(Default)]
pub struct Validated(FxHashMap<usize, (Vec3, Reservation)>);

/// What has been checked already, by its address.
#[derive(Default)]
struct Seen {
    materials: FxHashSet<*const Material>,
    shapes: Validated,
    primitives: usize,
    motions: FxHashSet<*const Motion>,
    keys: usize,
    grids: FxHashSet<*const Grid>,
}

impl Scene {
    /// A tree has 27 bits to say where a leaf starts. Instances of one shape count once, unless they are splats.
    pub const MAX_PRIMITIVES: usize = 125_000_000;
    /// An `f32` holds every id exactly.
    pub const MAX_OBJECTS: usize = 8_000_000;
    /// A material's handle has 22 bits for its index, and each may need a variant for shapes with colours.
    pub const MAX_MATERIALS: usize = 2_000_000;

    pub fn next_id(&self) -> u32 {
        self.objects.last().map_or(0, |object| object.id).max(self.retired_ids) + 1
    }

    pub fn has_only_splats(&self) -> bool {
        !self.objects.is_empty() && self.objects.iter().all(|object| matches!(object.shape, Shape::Splats(_)))
    }

    /// One with no name goes by the kind of its shape.
    pub fn name(&self, object: &Object) -> &str {
        self.names.get(&object.id).map_or(object.shape.kind(), String::as_str)
    }

    /// Adds an object with the next id.
    pub fn add(&mut self, shape: Shape, material: impl Into<Arc<Material>>, transform: Affine3A) {
        self.objects.push(Object::new(shape, material.into(), transform, self.next_id()));
    }

    pub fn validate(&self) -> Checked {
        self.validate_since(&Validated::default()).map(drop)
    }

    /// Doesn't read the bulk data that was found valid `before`.
    pub fn validate_since(&self, before: &Validated) -> Result<Validated, Invalid> {
        self.background.validate().map_err(|fault| fault.within("the background"))?;
        self.clip.map_or(Ok(()), Clip::validate).map_err(|fault| fault.within("the clipping plane"))?;
        for (index, light) in self.lights.iter().enumerate() {
            light.validate().map_err(|fault| fault.within(format!("light {}", index + 1)))?;
        }
        let mut seen = Seen::default();
        if let Some(medium) = &self.camera_medium {
            medium.validate().map_err(|fault| fault.within("the camera's medium"))?;
            seen.medium(medium);
        }
        for object in &self.objects {
            seen.object(object, before).map_err(|fault| fault.within(format!("object {}", object.id)))?;
        }
        for (count, limit, what) in [
            (self.objects.len(), Self::MAX_OBJECTS, "objects"),
            (seen.primitives, Self::MAX_PRIMITIVES, "primitives"),
            (seen.materials.len(), Self::MAX_MATERIALS, "materials"),
            (seen.grids.len(), Medium::MAX_GRIDS, "grids"),
            (seen.keys, Motion::MAX_KEYS, "steps of motion"),
        ] {
            check::require(
                count <= limit,
                "objects",
                "are too many",
                &format!("a scene holds at most {limit} {what}"),
            )?;
        }
        Ok(seen.shapes)
    }
}

impl Seen {
    fn object(&mut self, object: &Object, before: &Validated) -> Checked {
        let Object { shape, material, transform, motion, .. } = object;
        let extent_in = |shapes: &Validated| Some(shapes.0.get(&shape.address()?)?.0);
        let known = extent_in(&self.shapes);
        let extent = match known.or_else(|| extent_in(before)) {
            Some(extent) => extent,
            None => shape.validate().map(|()| shape.extent())?,
        };
        if known.is_none() || matches!(shape, Shape::Splats(_)) {
            self.primitives += shape.primitive_count();
            self.shapes.0.extend(shape.address().zip(shape.reservation().map(|reservation| (extent, reservation))));
        }
        object::check_transform("transform", transform).and(object::check_reach(transform, extent))?;
        if let Some(motion) = motion {
            if self.motions.insert(Arc::as_ptr(motion)) {
                motion.validate()?;
            }
            self.keys += motion.keys.len();
            object.poses().try_for_each(|pose| object::check_reach(&pose, extent))?;
        }
        self.material(material)
    }

    fn medium(&mut self, medium: &Medium) {
        for field in medium.fields() {
            if let Field::Grid { grid, .. } = field {
                self.grids.insert(Arc::as_ptr(grid));
            }
        }
    }

    fn material(&mut self, material: &Arc<Material>) -> Checked {
        if !self.materials.insert(Arc::as_ptr(material)) {
            return Ok(());
        }
        material.validate()?;
        let own = material.body().and_then(|body| body.medium.as_ref());
        material.sides.iter().flatten().flatten().chain(own).for_each(|medium| self.medium(medium));
        material.parts().iter().try_for_each(|part| self.material(part))
    }
}
