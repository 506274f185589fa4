//! What is known of a hit once it has won.

use tsuya_compile::primitive::{Primitives, Table, id};

use crate::lanes::*;
use crate::ray::{Hit, Ray};
use crate::shape::{Contact, Shape, for_each_kind};

pub struct Surface<S: Simd> {
    pub contact: Contact<S>,
    pub id: Uint<S>,
    /// Multiplies the material's colour.
    pub tint: Vector<S>,
}

impl<S: Simd> Surface<S> {
    /// Lanes outside `mask` are filled with anything.
    #[simd]
    pub fn new(simd: S, primitives: &Primitives, ray: &Ray<S>, hit: &Hit<S>, mask: Mask<S>) -> Self {
        let contact = Contact { point: ray.origin, normal: ray.direction, front: mask, clearance: hit.distance };
        let mut surface = Self { contact, id: hit.id, tint: Vector::all(float(simd, 1.0)) };
        for_each_kind!(|table = primitives| surface.fill(table, ray, hit, mask));
        surface
    }

    #[inline(always)]
    fn fill<P: Shape>(&mut self, table: &Table<P>, ray: &Ray<S>, hit: &Hit<S>, mask: Mask<S>) {
        let (index, mask) = locate::<S, P>(hit.id, mask);
        if !mask.any_true() {
            return;
        }
        let (new, old) = (P::contact(&Gather::new(&table.rows, index), ray, hit), self.contact);
        self.contact = Contact {
            point: Vector::select(mask, new.point, old.point),
            normal: Vector::select(mask, new.normal, old.normal),
            front: (mask & new.front) | (!mask & old.front),
            clearance: mask.select(new.clearance, old.clearance),
        };
        if !table.tints.is_empty() {
            let tinted = mask & index.simd_lt(table.tints.len() as u32);
            self.tint = Vector::select(tinted, Gather::new(&table.tints, index).group(0).0, self.tint);
        }
    }

    /// A ray that leaves the surface: on the side that was hit, or on the other where it goes `through`.
    #[inline(always)]
    pub fn spawn(&self, direction: Vector<S>, through: Mask<S>) -> Ray<S> {
        let Contact { point, normal, clearance, .. } = self.contact;
        let origin = point.along(normal, through.select(-clearance, clearance));
        Ray { origin, direction, left: through.select(self.id ^ id::INSIDE, self.id) }
    }
}

/// The handles of the materials that were hit.
#[inline(always)]
pub fn materials<S: Simd>(primitives: &Primitives, ids: Uint<S>, mask: Mask<S>) -> Uint<S> {
    let mut handles = uint(ids.token(), u32::MAX);
    for_each_kind!(|table = primitives| handles = table_materials(table, ids, mask, handles));
    handles
}

#[inline(always)]
fn table_materials<S: Simd, P: Shape>(table: &Table<P>, ids: Uint<S>, mask: Mask<S>, others: Uint<S>) -> Uint<S> {
    let (index, mask) = locate::<S, P>(ids, mask);
    if mask.any_true() {
        mask.select(gather_words(bytemuck::cast_slice(&table.materials), index), others)
    } else {
        others
    }
}

/// The rows of the primitives that are of kind `P`, and which those are.
#[inline(always)]
fn locate<S: Simd, P: Shape>(ids: Uint<S>, mask: Mask<S>) -> (Uint<S>, Mask<S>) {
    let mask = mask & (ids >> id::KIND_SHIFT).simd_eq(P::KIND);
    (mask.select((ids & id::INDEX_MASK) >> 1, uint(ids.token(), 0)), mask)
}
