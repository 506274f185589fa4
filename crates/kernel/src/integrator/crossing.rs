//! Steps that may send a ray straight on through what it hit. A device traces it again and repeats the step, up to
//! [`MAX_LAYERS`](crate::transparency::MAX_LAYERS) times.

use tsuya_compile::Tables;
use tsuya_compile::material::{Detail, Handle};
use tsuya_lanes::*;

use crate::inputs::{Inputs, flagged};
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

/// Shadow rays go through transparent surfaces, which dim their light and use up their reach.
#[inline(always)]
pub fn attenuate<L: Lanes>(
    world: &World,
    crossing: &Crossing<L>,
    (light, reach): &mut (Vector<L>, Float<L>),
) -> Option<Onward<L>> {
    let ((handles, mask), lanes) = (crossing.materials(world.tables), crossing.mask.lanes());
    if !mask.any() {
        return None;
    }
    let surface = Surface::new(lanes, world.tables, &crossing.traced, handles, mask);
    let inputs = Inputs::new(world.tables, &surface, handles, mask);
    let dimmed = transparency::lets_in(&inputs).select(*light, *light * transparency::through(lanes, world, &inputs));
    // The ray starts again a little off its line, so it must stop a little sooner.
    let shortened = (*reach - crossing.traced.hit.distance - surface.contact.clearance * 4.0).max(0.0);
    (*light, *reach) = mask.select((dimmed, shortened), (*light, *reach));
    Some(Onward { ray: surface.pass(), reach: shortened, mask: mask & dimmed.is_nonzero() })
}
