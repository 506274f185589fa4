//! What is known of a hit once it has won.

use tsuya_compile::material::{Detail, Handle};
use tsuya_compile::primitive::{Primitives, Table, id};
use tsuya_compile::{Tables, for_each_kind};

use crate::inputs::flagged;
use crate::instance::Placed;
use crate::motion;
use crate::ray::{Hit, Ray, Traced};
use crate::shape::{Blended, Contact, Mapping, Shape, locate};
use crate::warp::Square;
use tsuya_lanes::*;

/// A direction that is bent to the other side of a facet's plane clears it by this sine.
const GRAZING: f32 = 1e-3;

pub struct Surface<L: Lanes> {
    pub contact: Contact<L>,
    /// Toward where the ray came from.
    pub view: Vector<L>,
    pub id: Uint<L>,
    pub instance: Uint<L>,
    /// The ray's time, as its `left_instance` has it.
    pub moment: Uint<L>,
    /// Where the mesh has normals.
    pub smooth: Mask<L>,
    /// Of unit length, on the side of the contact's normal, and the same as that except where `smooth`.
    pub smooth_normal: Vector<L>,
    /// How large the facet is, where `smooth`.
    pub size: Float<L>,
    /// These multiply the material's colour and alpha.
    pub tint: Vector<L>,
    pub opacity: Float<L>,
    /// Both sets, if any of the materials needs them.
    pub mappings: Option<[Mapping<L>; 2]>,
    /// If it is on an instance and a texture needs them: the point in its object's coordinates, and the matrix into those.
    pub local: Option<(Vector<L>, Frame<L>)>,
    /// The width that textures are averaged over, if the camera sees it directly.
    pub footprint: Option<Float<L>>,
}

impl<L: Lanes> Surface<L> {
    /// Lanes outside `mask` are filled with anything.
    #[inline(always)]
    pub fn new(lanes: L, tables: &Tables, traced: &Traced<L>, materials: Uint<L>, mask: Mask<L>) -> Self {
        let mut surface = Self::blank(lanes);
        surface.set(lanes, tables, traced, materials, mask);
        surface
    }

    #[inline(always)]
    pub fn blank(lanes: L) -> Self {
        let (zero, never) = (Vector::zero(lanes), Mask::splat(lanes, false));
        Self {
            contact: Contact { point: zero, normal: zero, front: never, clearance: zero.x, local: zero },
            view: zero,
            id: uint(lanes, 0),
            instance: uint(lanes, 0),
            moment: uint(lanes, 0),
            smooth: never,
            smooth_normal: zero,
            size: zero.x,
            tint: zero,
            opacity: zero.x,
            mappings: None,
            local: None,
            footprint: None,
        }
    }

    /// As `new`, in place: a surface is so large that a hot loop can't afford to copy it.
    #[inline(never)]
    #[simd]
    pub fn set(&mut self, lanes: L, tables: &Tables, traced: &Traced<L>, materials: Uint<L>, mask: Mask<L>) {
        let (primitives, direction, zero) = (&tables.primitives, traced.ray.direction, Vector::zero(lanes));
        self.contact = Contact { point: zero, normal: direction, front: mask, clearance: zero.x, local: zero };
        (self.view, self.id, self.instance) = (-direction, traced.hit.id, traced.instance);
        (self.smooth, self.size) = (Mask::splat(lanes, false), zero.x);
        (self.tint, self.opacity) = (Vector::one(lanes), float(lanes, 1.0));
        self.moment = motion::moment(&primitives.instances, traced.ray.left_instance);
        self.mappings = None;
        self.local = None;
        self.footprint = None;
        let placed = Placed::new(primitives, traced.instance, self.moment, mask);
        let (ray, hit) = if let Some(placed) = &placed { placed.local_hit(traced) } else { (traced.ray, traced.hit) };
        for_each_kind!(|table = primitives| self.fill(table, &ray, &hit, mask));
        let mapped = mask & flagged(&tables.materials, materials, Handle::MAPPED);
        if mapped.any() {
            self.map(lanes, primitives, mapped);
        }
        if let Some(placed) = &placed {
            self.place(lanes, placed, tables.materials.any_switch(Detail::LOCAL));
        }
        let (normal, blended) = (self.contact.normal, self.smooth_normal);
        self.smooth_normal = normal;
        if self.smooth.any() {
            let blended = blended.normalize_any();
            self.smooth_normal = self.smooth.select(blended.flip(blended.dot(normal).lt(0.0)), normal);
        }
    }

    #[inline(always)]
    fn fill<P: Shape>(&mut self, table: &Table<P>, ray: &Ray<L>, hit: &Hit<L>, all: Mask<L>) {
        let Some((index, mask)) = locate(table, hit.id, all) else { return };
        let (new, blended) = P::touch(table, index, ray, hit);
        self.contact = if (all & !mask).any() { mask.select(new, self.contact) } else { new };
        if !table.tints.is_empty() {
            self.dye(
                Gather::new(&table.tints, index).group(0),
                mask & index.lt(Uint::uniform(mask.lanes(), table.tints.len() as u32)),
            );
        }
        if let Some(Blended { normal, size, color }) = blended {
            self.smooth = mask & normal.abs().max_element().gt(1e-3);
            (self.smooth_normal, self.size) = (normal, size);
            if let Some(color) = color {
                self.dye(color, mask);
            }
        }
    }

    #[inline(always)]
    fn dye(&mut self, (tint, opacity): (Vector<L>, Float<L>), mask: Mask<L>) {
        self.tint = mask.select(self.tint * tint, self.tint);
        self.opacity = mask.select(self.opacity * opacity, self.opacity);
    }

    #[inline(never)]
    #[simd]
    fn map(&mut self, lanes: L, primitives: &Primitives, mask: Mask<L>) {
        let zero = Vector::zero(lanes);
        let mut mappings = [Mapping { uv: (zero.x, zero.x), along_u: zero, along_v: zero }; 2];
        for_each_kind!(|table = primitives| self.map_kind(table, &mut mappings, mask));
        self.mappings = Some(mappings);
    }

    #[inline(always)]
    fn map_kind<P: Shape>(&self, table: &Table<P>, mappings: &mut [Mapping<L>; 2], mask: Mask<L>) {
        if let Some((index, mask)) = locate(table, self.id, mask) {
            let [first, second] = P::mappings(table, index, &self.contact);
            *mappings = [mask.select(first, mappings[0]), mask.select(second, mappings[1])];
        }
    }

    #[inline(never)]
    #[simd]
    fn place(&mut self, _lanes: L, placed: &Placed<L>, keeps_local: bool) {
        if keeps_local {
            self.local = Some((self.contact.point, placed.inverse()));
        }
        self.contact = placed.world_contact(self.contact);
        (self.smooth_normal, self.size) = (placed.world_normal(self.smooth_normal), placed.world_length(self.size));
        for Mapping { along_u, along_v, .. } in self.mappings.iter_mut().flatten() {
            (*along_u, *along_v) = (placed.world_vector(*along_u), placed.world_vector(*along_v));
        }
    }

    /// A ray that leaves the surface: on the side that was hit, or on the other where it goes `through`.
    #[inline(always)]
    pub fn spawn(&self, direction: Vector<L>, through: Mask<L>) -> Ray<L> {
        let Contact { point, normal, clearance, .. } = self.contact;
        let origin = point.along(normal, through.select(-clearance, clearance));
        Ray {
            origin,
            direction,
            left: through.select(self.id ^ id::INSIDE, self.id),
            left_instance: self.instance | self.moment,
        }
    }

    /// The ray that came, going on.
    #[inline(always)]
    pub fn pass(&self) -> Ray<L> {
        self.spawn(-self.view, Mask::splat(self.view.lanes(), true))
    }

    /// A tilted normal lets light come from the wrong side of the facet's plane. This finds those directions.
    #[inline(always)]
    pub fn is_astray(&self, direction: Vector<L>, through: Mask<L>) -> Mask<L> {
        direction.dot(self.contact.normal.flip(through)).le(0.0)
    }

    /// Bends the directions of `astray` until they just clear the plane.
    #[inline(always)]
    pub fn bend(&self, direction: Vector<L>, through: Mask<L>, astray: Mask<L>) -> Vector<L> {
        let normal = self.contact.normal.flip(through);
        astray.select(direction.across(normal).along(normal, float(normal.lanes(), GRAZING)).normalize(), direction)
    }

    /// The ray to a light that is `reach` away, and where that light can arrive at all.
    ///
    /// The `terminator_fix` lets in the light that a smooth normal faces and its facet doesn't, if the way along the
    /// facet is clear. That proves nothing of a light as near as the facet is large, which may be just behind it.
    #[inline(always)]
    pub fn shadow_ray(
        &self,
        (direction, reach): (Vector<L>, Float<L>),
        through: Mask<L>,
        terminator_fix: bool,
    ) -> (Ray<L>, Mask<L>) {
        let astray = self.is_astray(direction, through);
        if !terminator_fix || !(astray & self.smooth).any() {
            return (self.spawn(direction, through), !astray);
        }
        let faced = direction.dot(self.smooth_normal.flip(through)).gt(0.0);
        let bent = astray & self.smooth & faced & reach.gt(self.size * 2.0);
        (self.spawn(self.bend(direction, through, bent), through), !astray | bent)
    }
}

/// The first set of texture coordinates at each hit, whether or not its material needs any.
#[inline(never)]
#[simd]
pub fn uv<L: Lanes>(lanes: L, primitives: &Primitives, traced: &Traced<L>) -> Square<L> {
    let (mask, mut surface) = (traced.hit.found(), Surface { id: traced.hit.id, ..Surface::blank(lanes) });
    let placed = Placed::new(primitives, traced.instance, traced.ray.left_instance, mask);
    let (ray, hit) = if let Some(placed) = &placed { placed.local_hit(traced) } else { (traced.ray, traced.hit) };
    for_each_kind!(|table = primitives| surface.fill(table, &ray, &hit, mask));
    surface.map(lanes, primitives, mask);
    let (u, v) = surface.mappings.expect("it has been mapped")[0].uv;
    (only(u, mask), only(v, mask))
}

/// The handles of the materials that were hit. Outside `mask` they have no flags.
#[inline(always)]
pub fn materials<L: Lanes>(primitives: &Primitives, traced: &Traced<L>, mask: Mask<L>) -> Uint<L> {
    let (mut handles, mut mask) = (uint(traced.instance.lanes(), 0), mask & traced.hit.found());
    if !primitives.instances.is_empty() {
        let instanced = mask & traced.instance.ne(0);
        handles = instanced.select(Gather::new(&primitives.instances, traced.instance).group(3).1.to_bits(), handles);
        mask &= !instanced;
    }
    for_each_kind!(|table = primitives| handles = table_materials(table, traced.hit.id, mask, handles));
    handles
}

#[inline(always)]
fn table_materials<L: Lanes, P: Shape>(table: &Table<P>, ids: Uint<L>, mask: Mask<L>, others: Uint<L>) -> Uint<L> {
    let Some((index, mask)) = locate(table, ids, mask) else { return others };
    mask.select(gather_words(bytemuck::cast_slice(&table.materials), index), others)
}

/// The ids of the objects that were hit, or 0.
#[inline(always)]
pub fn objects<L: Lanes>(primitives: &Primitives, traced: &Traced<L>) -> Uint<L> {
    let (mut objects, mut mask) = (uint(traced.instance.lanes(), 0), traced.hit.found());
    if !primitives.instances.is_empty() {
        let instanced = mask & traced.instance.ne(0);
        objects = instanced.select(Gather::new(&primitives.instances, traced.instance).group(5).1.to_bits(), objects);
        mask &= !instanced;
    }
    for_each_kind!(|table = primitives| objects = table_objects(table, traced.hit.id, mask, objects));
    objects
}

/// A binary search among the ends of the objects' rows.
#[inline(always)]
fn table_objects<L: Lanes, P: Shape>(table: &Table<P>, ids: Uint<L>, mask: Mask<L>, others: Uint<L>) -> Uint<L> {
    let Some((index, mask)) = locate(table, ids, mask) else { return others };
    let (lanes, words) = (ids.lanes(), table.objects.as_flattened());
    let mut range = (uint(lanes, 0), Uint::uniform(lanes, table.objects.len() as u32));
    lanes.repeat(
        &mut range,
        mask,
        #[inline(always)]
        |range, active| {
            let ((low, high), middle) = (*range, (range.0 + range.1) >> 1);
            let half = index.lt(gather_words(words, middle << 1)).select((low, middle), (middle + 1, high));
            *range = active.select(half, *range);
            active & range.0.lt(range.1)
        },
    );
    mask.select(gather_words(words, (range.0 << 1) + 1), others)
}
