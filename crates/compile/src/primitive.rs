//! The few kinds of primitive that all shapes come down to.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};
use tsuya_scene::check::MIN_LENGTH;
use tsuya_scene::{Color, Shape};

use crate::Bounds;
use crate::material::Handle;

/// A row of a table of primitives.
pub trait Primitive: Pod + Send + Sync {
    /// The top bits of its ids.
    const KIND: u32;

    /// `None` where it is unbounded.
    fn bounds(&self) -> Option<Bounds>;
}

/// A primitive's id is its kind, its index in that kind's table, and a bit that tells its sides apart.
/// Of two hits at one distance, the lower id wins.
pub mod id {
    pub const NONE: u32 = u32::MAX;
    pub const KIND_SHIFT: u32 = 29;
    pub const INDEX_MASK: u32 = (1 << KIND_SHIFT) - 1;
    /// Set for the inside of a sphere or cylinder, and for the back of a flat primitive.
    pub const INSIDE: u32 = 1;

    pub const fn new(kind: u32, index: u32) -> u32 {
        kind << KIND_SHIFT | index << 1
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    pub center: Vec3,
    /// Negative where the normal points inward.
    pub radius: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cylinder {
    pub center: Vec3,
    pub radius: f32,
    /// Of unit length.
    pub axis: Vec3,
    /// From the centre to either end; negative for a tube without caps.
    pub reach: f32,
}

/// A plane, quad or disk: the points `origin + a u + b v`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Flat {
    pub origin: Vec3,
    /// 1 for a disk, where a² + b² ≤ 1. Otherwise 0, and a and b run from 0 to 1.
    pub round: f32,
    pub normal: Vec3,
    /// How far rounding may have moved an edge, in scene units.
    pub slack: f32,
    /// Its dot product with `point - origin` is a. Zero for a plane, so that every point is within the outline.
    pub to_a: Vec3,
    pub to_a_length: f32,
    pub to_b: Vec3,
    pub to_b_length: f32,
    pub u: Vec3,
    padding_u: f32,
    pub v: Vec3,
    padding_v: f32,
}

impl Primitive for Sphere {
    const KIND: u32 = 0;

    #[inline]
    fn bounds(&self) -> Option<Bounds> {
        Some(Bounds::around(self.center, Vec3::splat(self.radius.abs())))
    }
}

impl Primitive for Cylinder {
    const KIND: u32 = 1;

    #[inline]
    fn bounds(&self) -> Option<Bounds> {
        let [x, y, z] = (self.axis * self.axis).to_array();
        let rim = Vec3::new(y + z, z + x, x + y).map(f32::sqrt) * self.radius;
        Some(Bounds::around(self.center, (self.axis * self.reach).abs() + rim))
    }
}

impl Primitive for Flat {
    const KIND: u32 = 2;

    #[inline]
    fn bounds(&self) -> Option<Bounds> {
        let (u, v) = (self.u, self.v);
        if self.round != 0.0 {
            return Some(Bounds::around(self.origin, (u * u + v * v).map(f32::sqrt)));
        }
        (u != Vec3::ZERO).then(|| Bounds::around(self.origin + 0.5 * (u + v), 0.5 * (u.abs() + v.abs())))
    }
}

impl Flat {
    fn plane(origin: Vec3, normal: Vec3) -> Self {
        Self { origin, normal: normal.normalize(), ..Self::zeroed() }
    }

    fn quad(origin: Vec3, u: Vec3, v: Vec3) -> Self {
        let (wide_u, wide_v) = (u.as_dvec3(), v.as_dvec3());
        let across = wide_u.cross(wide_v);
        let dual = |edge: DVec3| (edge.cross(across) / across.length_squared()).as_vec3();
        let (to_a, to_b) = (dual(wide_v), dual(-wide_u));
        let slack = f32::EPSILON * (origin.abs() + 2.0 * (u.abs() + v.abs())).max_element();
        let (to_a_length, to_b_length) = (to_a.length(), to_b.length());
        let normal = across.normalize().as_vec3();
        Self { origin, normal, slack, to_a, to_a_length, to_b, to_b_length, u, v, ..Self::zeroed() }
    }

    fn disk(center: Vec3, normal: Vec3, radius: f32) -> Self {
        let (u, v) = normal.normalize().any_orthonormal_pair();
        Self { round: 1.0, normal: normal.normalize(), ..Self::quad(center, u * radius, v * radius) }
    }
}

/// All primitives of one kind, in the order of their objects.
pub struct Table<P> {
    pub rows: Vec<P>,
    pub materials: Vec<Handle>,
    /// Multiplies the material's colour. Rows past the end of this list are white.
    pub tints: Vec<Vec4>,
}

impl<P> Default for Table<P> {
    fn default() -> Self {
        Self { rows: Vec::new(), materials: Vec::new(), tints: Vec::new() }
    }
}

impl<P> Table<P> {
    fn add(&mut self, rows: impl IntoIterator<Item = P>, material: Handle) {
        self.rows.extend(rows);
        self.materials.resize(self.rows.len(), material);
    }

    /// Gives colours to the rows that are added next.
    fn tint(&mut self, colors: impl Iterator<Item = Color>) {
        self.tints.resize(self.rows.len(), Vec4::ONE);
        self.tints.extend(colors.map(|color| color.extend(1.0)));
    }
}

#[derive(Default)]
pub struct Primitives {
    pub spheres: Table<Sphere>,
    pub cylinders: Table<Cylinder>,
    pub flats: Table<Flat>,
}

impl Primitives {
    pub fn count(&self) -> usize {
        self.spheres.rows.len() + self.cylinders.rows.len() + self.flats.rows.len()
    }

    pub(crate) fn add(&mut self, shape: &Shape, material: Handle) {
        match *shape {
            Shape::Sphere { center, radius } => self.spheres.add([Sphere { center, radius }], material),
            Shape::Plane { point, normal } => self.flats.add([Flat::plane(point, normal)], material),
            Shape::Quad { corner, u, v } => self.flats.add([Flat::quad(corner, u, v)], material),
            Shape::Disk { center, normal, radius } => self.flats.add([Flat::disk(center, normal, radius)], material),
            Shape::Box { min, max } => self.flats.add(box_faces(min, max), material),
            Shape::Cylinder { from, to, radius, caps } => {
                let length = from.distance(to);
                let reach = if caps { 0.5 * length } else { -0.5 * length };
                let cylinder = Cylinder { center: from.midpoint(to), radius, axis: (to - from) / length, reach };
                self.cylinders.add((length >= MIN_LENGTH).then_some(cylinder), material);
            }
            Shape::Particles(ref particles) => {
                let drawn = |sphere: &Vec4| sphere.w >= MIN_LENGTH;
                if shape.has_colors() {
                    let colored = particles.spheres.iter().zip(&particles.colors);
                    self.spheres.tint(colored.filter(|(sphere, _)| drawn(sphere)).map(|(_, &color)| color));
                }
                self.spheres.rows.reserve(particles.spheres.len());
                self.spheres.add(particles.spheres.iter().copied().filter(drawn).map(bytemuck::cast), material);
            }
        }
    }
}

/// Six quads that face outward.
fn box_faces(min: Vec3, max: Vec3) -> [Flat; 6] {
    let [x, y, z] = Vec3::AXES.map(|axis| axis * (max - min));
    [(min, z, y), (min, x, z), (min, y, x), (max, -y, -z), (max, -z, -x), (max, -x, -y)]
        .map(|(corner, u, v)| Flat::quad(corner, u, v))
}
