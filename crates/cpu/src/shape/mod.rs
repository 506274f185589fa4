//! Where rays meet each kind of primitive.
//!
//! A formula here serves both ways of filling lanes, many rays against one primitive and one ray against many, and
//! gives the same bits in both.

mod cylinder;
mod flat;
mod rectangle;
pub mod sphere;
mod triangle;

use bytemuck::Pod;
use tsuya_compile::primitive::{Primitive, Table, id};
pub use tsuya_compile::rules::ROUNDING;

use crate::lanes::*;
use crate::ray::{Hit, Ray};
use crate::warp::Square;

/// Whether a ray that starts inside a sphere meets it. The ray caster's spheres have no inside.
#[derive(Clone, Copy, PartialEq)]
pub enum Spheres {
    WithInside,
    WithoutInside,
}

/// Rows of a table in lanes.
pub trait Fields<S: Simd> {
    /// Words `4 index` to `4 index + 3`.
    fn group(&self, index: usize) -> (Vector<S>, Float<S>);
}

/// The same row in every lane.
pub struct Splat<'a, S, T>(pub S, pub &'a T);

impl<S: Simd, T: Pod> Fields<S> for Splat<'_, S, T> {
    #[inline(always)]
    fn group(&self, index: usize) -> (Vector<S>, Float<S>) {
        let [x, y, z, w] = bytemuck::cast_slice::<T, [f32; 4]>(std::slice::from_ref(self.1))[index];
        (Vector::splat(self.0, glam::Vec3::new(x, y, z)), float(self.0, w))
    }
}

impl<S: Simd, T: Pod> Fields<S> for Gather<'_, S, T> {
    #[inline(always)]
    fn group(&self, index: usize) -> (Vector<S>, Float<S>) {
        Gather::group(self, index)
    }
}

/// The geometry at a hit.
#[derive(Clone, Copy)]
pub struct Contact<S: Simd> {
    pub point: Vector<S>,
    /// Of unit length, on the side that the ray came from.
    pub normal: Vector<S>,
    /// Whether that is the side of the shape's own normal.
    pub front: Mask<S>,
    /// How far along the normal a new ray must start to be clear of rounding.
    pub clearance: Float<S>,
    /// Where on its primitive the point is, in terms of that kind's own.
    pub local: Vector<S>,
}

/// What a mesh interpolates between its vertices.
pub struct Blended<S: Simd> {
    /// Of any length and on either side; zero on a flat mesh.
    pub normal: Vector<S>,
    /// The length of the longest edge.
    pub size: Float<S>,
    /// With alpha.
    pub color: Option<(Vector<S>, Float<S>)>,
}

/// One set of texture coordinates, and how far the point moves as each of them grows by 1.
#[derive(Clone, Copy)]
pub struct Mapping<S: Simd> {
    pub uv: Square<S>,
    pub along_u: Vector<S>,
    pub along_v: Vector<S>,
}

/// A random direction toward a primitive.
pub struct Aim<S: Simd> {
    pub direction: Vector<S>,
    /// Per solid angle.
    pub density: Float<S>,
    /// Where the point aimed at may be hidden by the primitive itself: whether it is seen from the inside.
    pub inside: Option<Mask<S>>,
}

impl<S: Simd> Aim<S> {
    /// At a point, `offset` away, that is uniform over `area`.
    #[inline(always)]
    fn by_area(offset: Vector<S>, normal: Vector<S>, area: Float<S>) -> Self {
        let direction = offset.normalize();
        Self { direction, density: area_density(offset.dot(direction), direction.dot(normal), area), inside: None }
    }
}

/// The density per solid angle of points that are uniform over `area`.
#[inline(always)]
fn area_density<S: Simd>(distance: Float<S>, cosine: Float<S>, area: Float<S>) -> Float<S> {
    (distance * distance / (cosine.abs() * area).max(f32::MIN_POSITIVE)).min(1e18)
}

pub trait Shape: Primitive {
    /// How many words of a row `intersect` and `corners` read.
    const WORDS: usize;

    fn gather<S: Simd>(table: &Table<Self>, index: Uint<S>) -> impl Fields<S>;

    /// The first hit ahead of each ray, and where there is one. `ids` are the primitives' own.
    fn intersect<S: Simd>(fields: &impl Fields<S>, ids: Uint<S>, ray: &Ray<S>, spheres: Spheres) -> (Hit<S>, Mask<S>);

    /// Holds wherever `intersect` finds a hit, if that is much quicker to tell.
    #[inline(always)]
    fn may_hit<S: Simd>(_fields: &impl Fields<S>, _ids: Uint<S>, _ray: &Ray<S>) -> Option<Mask<S>> {
        None
    }

    /// The least and greatest corners of a box around it, if those are quick to find.
    fn corners<S: Simd>(fields: &impl Fields<S>) -> Option<(Vector<S>, Vector<S>)>;

    fn contact<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Contact<S>;

    #[inline(always)]
    fn blended<S: Simd>(_table: &Table<Self>, _index: Uint<S>, _contact: &Contact<S>) -> Option<Blended<S>> {
        None
    }

    /// Both sets.
    fn mappings<S: Simd>(table: &Table<Self>, index: Uint<S>, contact: &Contact<S>) -> [Mapping<S>; 2];

    fn aim<S: Simd>(fields: &impl Fields<S>, from: Vector<S>, square: Square<S>) -> Aim<S>;

    /// How likely `aim` is to choose a ray that makes this hit, per solid angle.
    fn density<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Float<S>;
}

#[inline(always)]
fn with_side<S: Simd>(ids: Uint<S>, inside: Mask<S>) -> Uint<S> {
    inside.select(ids | id::INSIDE, ids)
}

#[inline(always)]
pub fn is_inside<S: Simd>(hit: &Hit<S>) -> Mask<S> {
    (hit.id & id::INSIDE).simd_ne(0)
}

/// The rows of the primitives that are of kind `P`, and which those are.
#[inline(always)]
pub fn locate<S: Simd, P: Shape>(ids: Uint<S>, mask: Mask<S>) -> (Uint<S>, Mask<S>) {
    let mask = mask & (ids >> id::KIND_SHIFT).simd_eq(P::KIND);
    (mask.select((ids & id::INDEX_MASK) >> 1, uint(ids.token(), 0)), mask)
}
