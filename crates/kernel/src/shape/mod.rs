//! Where rays meet each kind of primitive.
//!
//! A formula here serves both ways of filling lanes, many rays against one primitive and one ray against many, and
//! gives the same bits in both.

mod cylinder;
mod flat;
mod rectangle;
pub mod sphere;
pub mod triangle;

use tsuya_compile::primitive::{Primitive, Table, id};

use crate::ray::{Hit, Ray};
use crate::warp::Square;
use tsuya_lanes::*;

/// A hit point may be this far from its surface, as a share of the numbers that it was computed from.
pub const ROUNDING: f32 = 3.0 * f32::EPSILON;

/// Whether a ray that starts inside a sphere meets it. The ray caster's spheres have no inside.
#[derive(Clone, Copy, PartialEq)]
pub enum Spheres {
    WithInside,
    WithoutInside,
}

/// The geometry at a hit.
#[derive(Clone, Copy, Pack)]
pub struct Contact<L: Lanes> {
    pub point: Vector<L>,
    /// Of unit length, on the side that the ray came from.
    pub normal: Vector<L>,
    /// Whether that is the side of the shape's own normal.
    pub front: Mask<L>,
    /// How far along the normal a new ray must start to be clear of rounding.
    pub clearance: Float<L>,
    /// Where on its primitive the point is, in terms of that kind's own.
    pub local: Vector<L>,
}

/// What a mesh interpolates between its vertices.
pub struct Blended<L: Lanes> {
    /// Of any length and on either side; zero on a flat mesh.
    pub normal: Vector<L>,
    /// The length of the longest edge.
    pub size: Float<L>,
    /// With alpha.
    pub color: Option<(Vector<L>, Float<L>)>,
}

/// One set of texture coordinates, and how far the point moves as each of them grows by 1.
#[derive(Clone, Copy, Pack)]
pub struct Mapping<L: Lanes> {
    pub uv: Square<L>,
    pub along_u: Vector<L>,
    pub along_v: Vector<L>,
}

/// A random direction toward a primitive.
pub struct DirectionSample<L: Lanes> {
    pub direction: Vector<L>,
    /// Per solid angle.
    pub pdf: Float<L>,
    /// Where the sampled point may be hidden by the primitive itself: whether it is seen from the inside.
    pub inside: Option<Mask<L>>,
}

impl<L: Lanes> DirectionSample<L> {
    /// At a point, `offset` away, that is uniform over `area`.
    #[inline(always)]
    fn by_area(offset: Vector<L>, normal: Vector<L>, area: Float<L>) -> Self {
        let direction = offset.normalize();
        Self {
            direction,
            pdf: area_to_solid_angle_pdf(offset.dot(direction), direction.dot(normal), area),
            inside: None,
        }
    }
}

/// The pdf per solid angle of points that are uniform over `area`.
#[inline(always)]
fn area_to_solid_angle_pdf<L: Lanes>(distance: Float<L>, cosine: Float<L>, area: Float<L>) -> Float<L> {
    (distance * distance / (cosine.abs() * area).max(f32::MIN_POSITIVE)).min(1e18)
}

pub trait Shape: Primitive {
    /// How many words of a row `intersect` and `corners` read.
    const WORDS: usize;

    fn gather<L: Lanes>(table: &Table<Self>, index: Uint<L>) -> impl Fields<L>;

    /// The first hit ahead of each ray, and where there is one. `ids` are the primitives' own.
    fn intersect<L: Lanes>(fields: &impl Fields<L>, ids: Uint<L>, ray: &Ray<L>, spheres: Spheres) -> (Hit<L>, Mask<L>);

    /// Holds wherever `intersect` finds a hit, if that is much quicker to tell.
    #[inline(always)]
    fn may_hit<L: Lanes>(_fields: &impl Fields<L>, _ids: Uint<L>, _ray: &Ray<L>) -> Option<Mask<L>> {
        None
    }

    /// The least and greatest corners of a box around it, if those are quick to find.
    fn corners<L: Lanes>(fields: &impl Fields<L>) -> Option<(Vector<L>, Vector<L>)>;

    fn contact<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Contact<L>;

    /// The `contact` with a row of the table, and what is blended there.
    #[inline(always)]
    fn touch<L: Lanes>(
        table: &Table<Self>,
        index: Uint<L>,
        ray: &Ray<L>,
        hit: &Hit<L>,
    ) -> (Contact<L>, Option<Blended<L>>) {
        (Self::contact(&Self::gather(table, index), ray, hit), None)
    }

    /// Both sets.
    fn mappings<L: Lanes>(table: &Table<Self>, index: Uint<L>, contact: &Contact<L>) -> [Mapping<L>; 2];

    fn sample<L: Lanes>(fields: &impl Fields<L>, from: Vector<L>, square: Square<L>) -> DirectionSample<L>;

    /// How likely `sample` is to choose a ray that makes this hit, per solid angle.
    fn pdf<L: Lanes>(fields: &impl Fields<L>, ray: &Ray<L>, hit: &Hit<L>) -> Float<L>;
}

#[inline(always)]
fn with_side<L: Lanes>(ids: Uint<L>, inside: Mask<L>) -> Uint<L> {
    inside.select(ids | id::INSIDE, ids)
}

#[inline(always)]
pub fn is_inside<L: Lanes>(hit: &Hit<L>) -> Mask<L> {
    (hit.id & id::INSIDE).ne(0)
}

/// The rows of the primitives that are in `table`, and which those are. `None` if there are none.
#[inline(always)]
pub fn locate<L: Lanes, P: Shape>(table: &Table<P>, ids: Uint<L>, mask: Mask<L>) -> Option<(Uint<L>, Mask<L>)> {
    if table.rows.is_empty() {
        return None;
    }
    let mask = mask & (ids >> id::KIND_SHIFT).eq(P::KIND);
    if mask.any() { Some((mask.select((ids & id::INDEX_MASK) >> 1, uint(ids.lanes(), 0)), mask)) } else { None }
}
