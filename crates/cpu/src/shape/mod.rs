//! Where rays meet each kind of primitive.
//!
//! A formula here serves both ways of filling lanes, many rays against one primitive and one ray against many, and
//! gives the same bits in both.

mod cylinder;
mod flat;
mod sphere;

use bytemuck::Pod;
use tsuya_compile::primitive::{Primitive, id};

use crate::lanes::*;
use crate::ray::{Hit, Ray};

/// A hit point may be this far from its surface, as a share of the numbers that it was computed from.
const ROUNDING: f32 = 3.0 * f32::EPSILON;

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
}

pub trait Shape: Primitive {
    /// How many words of a row `intersect` and `corners` read.
    const WORDS: usize;

    /// The first hit ahead of each ray, and where there is one. `ids` are the primitives' own.
    fn intersect<S: Simd>(fields: &impl Fields<S>, ids: Uint<S>, ray: &Ray<S>, spheres: Spheres) -> (Hit<S>, Mask<S>);

    /// The least and greatest corners of a box around it, if those are quick to find.
    fn corners<S: Simd>(fields: &impl Fields<S>) -> Option<(Vector<S>, Vector<S>)>;

    fn contact<S: Simd>(fields: &impl Fields<S>, ray: &Ray<S>, hit: &Hit<S>) -> Contact<S>;
}

#[inline(always)]
fn with_side<S: Simd>(ids: Uint<S>, inside: Mask<S>) -> Uint<S> {
    inside.select(ids | id::INSIDE, ids)
}

#[inline(always)]
fn is_inside<S: Simd>(hit: &Hit<S>) -> Mask<S> {
    (hit.id & id::INSIDE).simd_ne(0)
}

/// Runs `body` for each kind of primitive, with the named fields of each owner.
macro_rules! for_each_kind {
    (|$($name:ident = $owner:ident),+| $body:expr) => {{
        { $(let $name = &$owner.spheres;)+ $body; }
        { $(let $name = &$owner.cylinders;)+ $body; }
        { $(let $name = &$owner.flats;)+ $body; }
    }};
}
pub(crate) use for_each_kind;
