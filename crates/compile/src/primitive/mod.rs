//! The few kinds of primitive that all shapes come down to, and their tables.

mod bake;
mod changes;
mod flat;
mod instance;
mod origin;
mod place;
mod round;
mod run;
mod triangle;
mod update;

use bytemuck::Pod;
pub use changes::{Changes, RowChanges};
pub use flat::Flat;
use glam::{Affine3A, Vec3, Vec4};
pub use instance::{Instance, Instances, Prototype};
pub use origin::Origin;
pub use round::{Cylinder, Sphere};
pub use triangle::{Face, Triangle, Vertex, Vertices};

use crate::Bounds;
use crate::material::Handle;

/// What a ray is tested against.
pub trait Primitive: Pod + Send + Sync {
    /// The top bits of its ids.
    const KIND: u32;
    /// How its table stores it.
    type Row: Pod + Send + Sync;
    /// What rows refer to.
    type Shared: Default + Sync;

    fn assemble(row: &Self::Row, shared: &Self::Shared) -> Self;

    /// `None` where it is unbounded.
    fn bounds(&self) -> Option<Bounds>;

    /// The area that it shows head-on under `transform`, and its normal if it has only one.
    fn face(&self, transform: &Affine3A) -> (f32, Option<Vec3>);
}

/// A primitive's id is its kind, its index in that kind's table, and a bit that tells its sides apart.
/// Of two hits at one distance, the lower id wins.
pub mod id {
    pub const NONE: u32 = u32::MAX;
    pub const KIND_SHIFT: u32 = 29;
    pub const INDEX_MASK: u32 = (1 << KIND_SHIFT) - 1;
    /// Set for the inside of a sphere or cylinder, and for the back of a flat primitive or triangle.
    pub const INSIDE: u32 = 1;

    pub const fn new(kind: u32, index: u32) -> u32 {
        kind << KIND_SHIFT | index << 1
    }

    pub const fn split(id: u32) -> (u32, u32) {
        (id >> KIND_SHIFT, (id & INDEX_MASK) >> 1)
    }
}

/// All primitives of one kind: first those that stand in the world, in the order of their objects, then prototypes.
pub struct Table<P: Primitive> {
    pub rows: Vec<P::Row>,
    pub shared: P::Shared,
    /// One for each row that stands in the world.
    pub materials: Vec<Handle>,
    /// Multiplies the material's colour and alpha. Rows past the end of this list are white.
    pub tints: Vec<Vec4>,
    /// Where each object's rows end, and its id.
    pub objects: Vec<[u32; 2]>,
    runs: Vec<run::Run>,
}

impl<P: Primitive> Table<P> {
    pub(crate) fn is_tinted(&self, kind: u32, index: u32) -> bool {
        kind == P::KIND && self.tints.get(index as usize).is_some_and(|&tint| tint != Vec4::ONE)
    }
}

impl<P: Primitive> Default for Table<P> {
    fn default() -> Self {
        let (rows, shared, materials, tints, objects, runs) = Default::default();
        Self { rows, shared, materials, tints, objects, runs }
    }
}

impl<P: Primitive> Table<P> {
    #[inline]
    pub fn get(&self, index: usize) -> P {
        P::assemble(&self.rows[index], &self.shared)
    }

    /// How many rows stand in the world.
    pub fn placed(&self) -> usize {
        self.materials.len()
    }

    /// Gives colours to the rows that are added next.
    fn tint(&mut self, colors: impl Iterator<Item = Vec4>) {
        self.tints.resize(self.rows.len(), Vec4::ONE);
        self.tints.extend(colors);
    }

    fn object(&self, index: u32) -> u32 {
        self.objects[self.objects.partition_point(|&[end, _]| end <= index)][1]
    }
}

#[derive(Default)]
pub struct Primitives {
    pub spheres: Table<Sphere>,
    pub cylinders: Table<Cylinder>,
    pub flats: Table<Flat>,
    pub triangles: Table<Triangle>,
    pub prototypes: Vec<Prototype>,
    pub instances: Instances,
    /// The index of the object that each run of each kind was baked from, and that each real instance stands for.
    baked: [Vec<u32>; 4],
    instanced: Vec<u32>,
}

/// Runs `body` for each kind of primitive, with the named fields of each owner.
#[macro_export]
macro_rules! for_each_kind {
    (|$($name:ident = $owner:ident),+| $body:expr) => {{
        { $(let $name = &$owner.spheres;)+ $body; }
        { $(let $name = &$owner.cylinders;)+ $body; }
        { $(let $name = &$owner.flats;)+ $body; }
        { $(let $name = &$owner.triangles;)+ $body; }
    }};
}

impl Primitives {
    pub fn count(&self) -> usize {
        self.spheres.rows.len() + self.cylinders.rows.len() + self.flats.rows.len() + self.triangles.rows.len()
    }

    /// The id of the object that a hit belongs to; 0 for a miss.
    pub fn object(&self, primitive: u32, instance: u32) -> u32 {
        match id::split(primitive) {
            _ if primitive == id::NONE => 0,
            _ if instance > 0 => self.instances[instance as usize].object,
            (Sphere::KIND, index) => self.spheres.object(index),
            (Cylinder::KIND, index) => self.cylinders.object(index),
            (Flat::KIND, index) => self.flats.object(index),
            (_, index) => self.triangles.object(index),
        }
    }
}

/// Where the unit `normal` points after `transform`. The outside of a shape stays outside in a mirror.
fn turned_normal(transform: &Affine3A, normal: Vec3) -> Vec3 {
    (transform.as_daffine3().matrix3.inverse().transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3()
}

/// The `face` of a parallelogram.
fn flat_face(transform: &Affine3A, u: Vec3, v: Vec3) -> (f32, Option<Vec3>) {
    let [u, v] = [u, v].map(|edge| transform.transform_vector3(edge).as_dvec3());
    let across = u.cross(v) * transform.as_daffine3().matrix3.determinant().signum();
    (across.length() as f32, across.try_normalize().map(|normal| normal.as_vec3()))
}
