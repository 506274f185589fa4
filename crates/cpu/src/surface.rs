//! What is known of a hit once it has won.

use tsuya_compile::for_each_kind;
use tsuya_compile::material::Handle;
use tsuya_compile::primitive::{Primitives, Table, id};
use tsuya_compile::rules::GRAZING;

use crate::instance::Placed;
use crate::lanes::*;
use crate::ray::{Hit, Ray, Traced};
use crate::shape::{Blended, Contact, Mapping, Shape, locate};

pub struct Surface<S: Simd> {
    pub contact: Contact<S>,
    /// Toward where the ray came from.
    pub view: Vector<S>,
    pub id: Uint<S>,
    pub instance: Uint<S>,
    /// Where the mesh has normals.
    pub smooth: Mask<S>,
    /// Of unit length, on the side of the contact's normal, and the same as that except where `smooth`.
    pub smooth_normal: Vector<S>,
    /// How large the facet is, where `smooth`.
    pub size: Float<S>,
    /// These multiply the material's colour and alpha.
    pub tint: Vector<S>,
    pub opacity: Float<S>,
    /// Both sets, if any of the materials needs them.
    pub mappings: Option<[Mapping<S>; 2]>,
}

impl<S: Simd> Surface<S> {
    /// Lanes outside `mask` are filled with anything.
    #[inline(always)]
    pub fn new(simd: S, primitives: &Primitives, traced: &Traced<S>, materials: Uint<S>, mask: Mask<S>) -> Self {
        let mut surface = Self::blank(simd);
        surface.set(simd, primitives, traced, materials, mask);
        surface
    }

    #[inline(always)]
    pub fn blank(simd: S) -> Self {
        let (zero, never) = (Vector::zero(simd), Mask::splat(simd, false));
        Self {
            contact: Contact { point: zero, normal: zero, front: never, clearance: zero.x, local: zero },
            view: zero,
            id: uint(simd, 0),
            instance: uint(simd, 0),
            smooth: never,
            smooth_normal: zero,
            size: zero.x,
            tint: zero,
            opacity: zero.x,
            mappings: None,
        }
    }

    /// As `new`, in place: a surface is so large that a hot loop can't afford to copy it.
    #[inline(never)]
    #[simd]
    pub fn set(&mut self, simd: S, primitives: &Primitives, traced: &Traced<S>, materials: Uint<S>, mask: Mask<S>) {
        let (direction, zero) = (traced.ray.direction, Vector::zero(simd));
        self.contact = Contact { point: zero, normal: direction, front: mask, clearance: zero.x, local: zero };
        (self.view, self.id, self.instance) = (-direction, traced.hit.id, traced.instance);
        (self.smooth, self.size) = (Mask::splat(simd, false), zero.x);
        (self.tint, self.opacity) = (Vector::one(simd), float(simd, 1.0));
        self.mappings = None;
        let placed = Placed::new(primitives, traced.instance, mask);
        let (ray, hit) = if let Some(placed) = &placed { placed.local_hit(traced) } else { (traced.ray, traced.hit) };
        for_each_kind!(|table = primitives| self.fill(table, &ray, &hit, mask));
        let mapped = mask & has(materials, Handle::MAPPED);
        if mapped.any_true() {
            self.map(simd, primitives, mapped);
        }
        if let Some(placed) = &placed {
            self.place(simd, placed);
        }
        let (normal, blended) = (self.contact.normal, self.smooth_normal);
        self.smooth_normal = normal;
        if self.smooth.any_true() {
            let blended = blended.normalize_any();
            self.smooth_normal = Vector::select(self.smooth, blended.flip(blended.dot(normal).simd_lt(0.0)), normal);
        }
    }

    #[inline(always)]
    fn fill<P: Shape>(&mut self, table: &Table<P>, ray: &Ray<S>, hit: &Hit<S>, mask: Mask<S>) {
        let (index, mask) = locate::<S, P>(hit.id, mask);
        if !mask.any_true() {
            return;
        }
        let (new, old) = (P::contact(&P::gather(table, index), ray, hit), self.contact);
        self.contact = Contact {
            point: Vector::select(mask, new.point, old.point),
            normal: Vector::select(mask, new.normal, old.normal),
            front: select_mask(mask, new.front, old.front),
            clearance: mask.select(new.clearance, old.clearance),
            local: Vector::select(mask, new.local, old.local),
        };
        if !table.tints.is_empty() {
            self.dye(Gather::new(&table.tints, index).group(0), mask & index.simd_lt(table.tints.len() as u32));
        }
        if let Some(Blended { normal, size, color }) = P::blended(table, index, &new) {
            self.smooth = mask & normal.abs().max_element().simd_gt(1e-3);
            (self.smooth_normal, self.size) = (normal, size);
            if let Some(color) = color {
                self.dye(color, mask);
            }
        }
    }

    #[inline(always)]
    fn dye(&mut self, (tint, opacity): (Vector<S>, Float<S>), mask: Mask<S>) {
        self.tint = Vector::select(mask, self.tint * tint, self.tint);
        self.opacity = mask.select(self.opacity * opacity, self.opacity);
    }

    #[inline(never)]
    #[simd]
    fn map(&mut self, simd: S, primitives: &Primitives, mask: Mask<S>) {
        let zero = Vector::zero(simd);
        let mut mappings = [Mapping { uv: (zero.x, zero.x), along_u: zero, along_v: zero }; 2];
        for_each_kind!(|table = primitives| self.map_kind(table, &mut mappings, mask));
        self.mappings = Some(mappings);
    }

    #[inline(always)]
    fn map_kind<P: Shape>(&self, table: &Table<P>, mappings: &mut [Mapping<S>; 2], mask: Mask<S>) {
        let (index, mask) = locate::<S, P>(self.id, mask);
        if mask.any_true() {
            let [first, second] = P::mappings(table, index, &self.contact);
            *mappings = [Mapping::select(mask, first, mappings[0]), Mapping::select(mask, second, mappings[1])];
        }
    }

    #[inline(never)]
    #[simd]
    fn place(&mut self, _simd: S, placed: &Placed<S>) {
        self.contact = placed.world_contact(self.contact);
        (self.smooth_normal, self.size) = (placed.world_normal(self.smooth_normal), placed.world_length(self.size));
        for Mapping { along_u, along_v, .. } in self.mappings.iter_mut().flatten() {
            (*along_u, *along_v) = (placed.world_vector(*along_u), placed.world_vector(*along_v));
        }
    }

    /// A ray that leaves the surface: on the side that was hit, or on the other where it goes `through`.
    #[inline(always)]
    pub fn spawn(&self, direction: Vector<S>, through: Mask<S>) -> Ray<S> {
        let Contact { point, normal, clearance, .. } = self.contact;
        let origin = point.along(normal, through.select(-clearance, clearance));
        Ray { origin, direction, left: through.select(self.id ^ id::INSIDE, self.id), left_instance: self.instance }
    }

    /// The ray that came, going on.
    #[inline(always)]
    pub fn pass(&self) -> Ray<S> {
        self.spawn(-self.view, Mask::splat(self.view.simd(), true))
    }

    /// A tilted normal lets light come from the wrong side of the facet's plane. This finds those directions.
    #[inline(always)]
    pub fn is_astray(&self, direction: Vector<S>, through: Mask<S>) -> Mask<S> {
        direction.dot(self.contact.normal.flip(through)).simd_le(0.0)
    }

    /// Bends the directions of `astray` until they just clear the plane.
    #[inline(always)]
    pub fn bend(&self, direction: Vector<S>, through: Mask<S>, astray: Mask<S>) -> Vector<S> {
        let normal = self.contact.normal.flip(through);
        Vector::select(
            astray,
            direction.across(normal).along(normal, float(normal.simd(), GRAZING)).normalize(),
            direction,
        )
    }

    /// The ray to a light that is `reach` away, and where that light can arrive at all.
    ///
    /// The `terminator_fix` lets in the light that a smooth normal faces and its facet doesn't, if the way along the
    /// facet is clear. That proves nothing of a light as near as the facet is large, which may be just behind it.
    #[inline(always)]
    pub fn shadow_ray(
        &self,
        (direction, reach): (Vector<S>, Float<S>),
        through: Mask<S>,
        terminator_fix: bool,
    ) -> (Ray<S>, Mask<S>) {
        let astray = self.is_astray(direction, through);
        if !terminator_fix || !(astray & self.smooth).any_true() {
            return (self.spawn(direction, through), !astray);
        }
        let faced = direction.dot(self.smooth_normal.flip(through)).simd_gt(0.0);
        let bent = astray & self.smooth & faced & reach.simd_gt(self.size * 2.0);
        (self.spawn(self.bend(direction, through, bent), through), !astray | bent)
    }
}

impl<S: Simd> Mapping<S> {
    #[inline(always)]
    pub fn select(mask: Mask<S>, chosen: Self, other: Self) -> Self {
        Self {
            uv: (mask.select(chosen.uv.0, other.uv.0), mask.select(chosen.uv.1, other.uv.1)),
            along_u: Vector::select(mask, chosen.along_u, other.along_u),
            along_v: Vector::select(mask, chosen.along_v, other.along_v),
        }
    }
}

/// The handles of the materials that were hit. Outside `mask` they have no flags.
#[inline(always)]
pub fn materials<S: Simd>(primitives: &Primitives, traced: &Traced<S>, mask: Mask<S>) -> Uint<S> {
    let (mut handles, mut mask) = (uint(traced.instance.token(), 0), mask & traced.hit.found());
    if !primitives.instances.is_empty() {
        let instanced = mask & traced.instance.simd_ne(0);
        handles = instanced.select(Gather::new(&primitives.instances, traced.instance).group(3).1.to_bits(), handles);
        mask &= !instanced;
    }
    for_each_kind!(|table = primitives| handles = table_materials(table, traced.hit.id, mask, handles));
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
