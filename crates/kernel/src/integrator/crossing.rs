//! Steps that may send a ray straight on through what it hit. A device traces it again and repeats the step, up to
//! [`MAX_LAYERS`](crate::transparency::MAX_LAYERS) times.

use tsuya_compile::Tables;
use tsuya_compile::material::{Detail, Handle, Materials};
use tsuya_lanes::*;

use super::{ShadowRay, floor};
use crate::body::{Meeting, Stack};
use crate::inputs::{Inputs, flagged};
use crate::medium::Medium;
use crate::ray::{FAR, Ray, Traced};
use crate::shape::is_inside;
use crate::surface::{self, Surface};
use crate::{Job, World, transparency};

/// Rays at their latest hit or miss.
pub struct Crossing<L: Lanes> {
    pub traced: Traced<L>,
    pub mask: Mask<L>,
    /// How many surfaces they have gone through.
    pub layer: Uint<L>,
}

impl<L: Lanes> Crossing<L> {
    #[inline(always)]
    pub fn may_go_on(&self) -> Mask<L> {
        self.layer.lt(transparency::MAX_LAYERS)
    }

    /// The handles of the materials that were hit, and which of them are transparent.
    #[inline(always)]
    pub fn materials(&self, tables: &Tables) -> (Uint<L>, Mask<L>) {
        let handles = surface::materials(&tables.primitives, &self.traced, self.mask);
        (handles, flagged(&tables.materials, handles, Handle::TRANSPARENT))
    }
}

/// Rays that go on through what they hit.
pub struct Onward<L: Lanes> {
    pub ray: Ray<L>,
    pub reach: Float<L>,
    pub mask: Mask<L>,
}

impl<L: Lanes> Onward<L> {
    #[inline(always)]
    pub(super) fn through(surface: &Surface<L>, mask: Mask<L>) -> Self {
        Self { ray: surface.pass(), reach: float(mask.lanes(), FAR), mask }
    }
}

/// Camera rays go through the backs of one-sided materials, as if they had met nothing there.
#[inline(always)]
pub fn skip_back_faces<L: Lanes>(tables: &Tables, crossing: &Crossing<L>) -> Option<Onward<L>> {
    let Crossing { traced, mask, .. } = crossing;
    let behind = *mask & traced.hit.found() & is_inside(&traced.hit) & crossing.may_go_on();
    if !behind.any() {
        return None;
    }
    let indices = surface::materials(&tables.primitives, traced, behind) & Handle::INDEX_MASK;
    let mask = behind & has(Gather::new(&tables.materials.details, indices).group(0).0.x.to_bits(), Detail::HIDES_BACK);
    Some(Onward::through(&Surface::new(mask.lanes(), tables, traced, uint(mask.lanes(), 0), mask), mask))
}

/// For the passes, rays go through surfaces whose alpha is below the threshold.
#[inline(always)]
pub fn skip_faint<L: Lanes>(job: &Job, crossing: &Crossing<L>) -> Option<Onward<L>> {
    let tables = job.world.tables;
    let ((handles, transparent), lanes) = (crossing.materials(tables), crossing.mask.lanes());
    let (mask, mut alpha) = (transparent & crossing.may_go_on(), float(lanes, 0.0));
    if !mask.any() {
        return None;
    }
    let surface = Surface::new(lanes, tables, &crossing.traced, handles, mask);
    transparency::for_parts(
        &Inputs::new(tables, &surface, handles, mask),
        &mut alpha,
        #[inline(always)]
        |alpha, part, share| *alpha += only(share * transparency::alpha(part), part.mask),
    );
    Some(Onward::through(&surface, mask & alpha.lt(uniform(lanes, job.settings.alpha_threshold))))
}

/// Whether a surface may be absent for a path, or change its bodies as it passes.
#[inline(always)]
pub fn has_absences(materials: &Materials) -> bool {
    materials.bodies.nesting > 0 || materials.any_switch(Detail::BOUNDARY)
}

/// Of the transparent materials in `mask`, those at which light is shared between passing and staying.
#[inline(always)]
pub(super) fn veiled<L: Lanes>(materials: &Materials, handles: Uint<L>, mask: Mask<L>) -> Mask<L> {
    let switches = Gather::new(&materials.details, handles & Handle::INDEX_MASK).group(0).0.x.to_bits();
    mask & has(switches, Detail::VEILS).if_possible(materials.any_switch(Detail::VEILS))
}

/// Whether shadow rays need [`attenuate`].
#[inline(always)]
pub fn attenuates(tables: &Tables) -> bool {
    tables.materials.any(Handle::TRANSPARENT) || floor::is_lit_through_glass(tables)
}

/// For `light` that is to arrive within these `bodies`. Where no surface lets it through, it is in one medium all the
/// way, and is dimmed at once.
#[inline(always)]
pub(super) fn shadow_ray<'a, L: Lanes>(
    tables: &Tables,
    (ray, reach): (Ray<L>, Float<L>),
    mut light: Vector<L>,
    bodies: &'a Stack<L>,
    mask: Mask<L>,
) -> ShadowRay<'a, L> {
    if tables.materials.bodies.has_media() && !attenuates(tables) {
        light = light * transmittance(mask.lanes(), tables, bodies.medium(), (&ray, reach), mask);
    }
    ShadowRay { ray, reach, light, bodies: Some(bodies) }
}

#[inline(never)]
#[simd]
fn transmittance<L: Lanes>(
    lanes: L,
    tables: &Tables,
    entries: Uint<L>,
    stretch: (&Ray<L>, Float<L>),
    mask: Mask<L>,
) -> Vector<L> {
    let Some(medium) = Medium::new(tables, entries, stretch, mask) else { return Vector::one(lanes) };
    medium.transmittance()
}

/// How many words of its bodies a shadow ray carries.
#[inline(always)]
pub fn shadow_nesting(tables: &Tables) -> usize {
    if attenuates(tables) { tables.materials.bodies.nesting } else { 0 }
}

/// What a shadow ray carries on its way.
#[derive(Clone, Copy, Pack)]
pub struct Shadow<L: Lanes> {
    pub light: Vector<L>,
    pub reach: Float<L>,
    pub bodies: Stack<L>,
}

/// Shadow rays go through media and transparent surfaces, which dim their light and use up their reach.
#[inline(always)]
pub fn attenuate<L: Lanes>(world: &World, crossing: &Crossing<L>, shadow: &mut Shadow<L>) -> Option<Onward<L>> {
    let (tables, materials, traced) = (world.tables, &world.tables.materials, &crossing.traced);
    let ((handles, mut mask), lanes) = (crossing.materials(tables), crossing.mask.lanes());
    let (mut veiled, mut meeting, mut turns) = (mask, None, Mask::splat(lanes, false));
    if floor::is_lit_through_glass(tables) {
        turns =
            crossing.mask & traced.hit.found() & floor::are_its_own(shadow.light) & crossing.layer.lt(floor::MAX_TURNS);
        turns = floor::is_glass(&Inputs::new(tables, &Surface::blank(lanes), handles, turns));
    }
    if has_absences(materials) && (mask | turns).any() {
        let is_absent = meeting.insert(Meeting::new(lanes, materials, &shadow.bodies, handles, &traced.hit)).is_absent;
        veiled = self::veiled(materials, handles, mask) & !is_absent;
        mask = (mask | turns) & (veiled | is_absent);
    }
    turns &= !mask;
    if materials.bodies.has_media() {
        let (stretch, is_open) =
            ((&traced.ray, traced.hit.distance), mask | turns | (crossing.mask & !traced.hit.found()));
        shadow.light = shadow.light * transmittance(lanes, tables, shadow.bodies.medium(), stretch, is_open);
    }
    if !(mask | turns).any() {
        return None;
    }
    let (surface, mut dimmed) = (Surface::new(lanes, tables, traced, handles, mask | turns), shadow.light);
    if veiled.any() {
        let inputs = Inputs::new(tables, &surface, handles, veiled);
        dimmed = (veiled & !transparency::lets_in(&inputs))
            .select(dimmed * transparency::through(lanes, world, &inputs), dimmed);
    }
    if let Some(meeting) = &meeting {
        shadow.bodies = (mask & (meeting.is_absent | meeting.leaves)).select(meeting.beyond, shadow.bodies);
        dimmed = dimmed * meeting.unbent_scale(&materials.bodies);
    }
    // The ray starts again a little off its line, so it must stop a little sooner.
    let (mut ray, mut reach) =
        (surface.pass(), (shadow.reach - traced.hit.distance - surface.contact.clearance * 4.0).max(0.0));
    if let Some(own) = tables.lights.floor.as_ref().filter(|_| floor::is_lit_through_glass(tables) && turns.any()) {
        let turned = floor::refract(lanes, own, &Inputs::new(tables, &surface, handles, turns));
        (ray, reach, dimmed) =
            turns.select((turned.ray, float(lanes, FAR), dimmed * turned.weight), (ray, reach, dimmed));
        if let Some(meeting) = &meeting {
            shadow.bodies = (turns & turned.through).select(meeting.beyond, shadow.bodies);
        }
        mask |= turns;
    }
    (shadow.light, shadow.reach) = mask.select((dimmed, reach), (shadow.light, shadow.reach));
    Some(Onward { ray, reach, mask: mask & dimmed.is_nonzero() })
}
