//! Veiled materials: mixes, and whatever light goes straight through, which is alpha and thin glass.

use bytemuck::Zeroable;
use tsuya_compile::material::{Detail, Handle, Kind, Slot};
use tsuya_compile::primitive::id;
use tsuya_compile::rules::MAX_LAYERS;

use crate::inputs::Inputs;
use crate::lanes::math::rest;
use crate::lanes::*;
use crate::material::{Glass, Material, Principled, Site};
use crate::ray::{Ray, Rays, Traced};
use crate::trace::{Query, Scratch};
use crate::warp;
use crate::wave::WAVE;
use crate::world::World;

/// Calls `visit`, which must be `#[inline(always)]`, with each material that is no mix and its share of the surface.
#[inline(always)]
pub fn for_parts<S: Simd>(inputs: &Inputs<S>, mut visit: impl FnMut(&Inputs<S>, Float<S>)) {
    descend(inputs.simd(), inputs, float(inputs.simd(), 1.0), &mut visit);
}

#[inline(never)]
#[simd]
fn descend<S: Simd, V: FnMut(&Inputs<S>, Float<S>)>(simd: S, inputs: &Inputs<S>, share: Float<S>, visit: &mut V) {
    let mixes = inputs.within(mixes(inputs));
    if (inputs.mask & !mixes.mask).any_true() {
        visit(&inputs.within(!mixes.mask), share);
    }
    if mixes.mask.any_true() {
        let (amount, [first, second]) = (mixes.share(Slot::Alpha), mixes.parts());
        descend(simd, &Inputs { handles: first, ..mixes }, share * rest(amount), visit);
        descend(simd, &Inputs { handles: second, ..mixes }, share * amount, visit);
    }
}

#[inline(always)]
fn mixes<S: Simd>(inputs: &Inputs<S>) -> Mask<S> {
    let veiled = inputs.flagged(Handle::VEILED);
    if veiled.any_true() { veiled & has(inputs.details().switches, Detail::MIX) } else { veiled }
}

/// Of materials that are no mix.
#[inline(always)]
pub fn alpha<S: Simd>(inputs: &Inputs<S>) -> Float<S> {
    let opaque = float(inputs.simd(), 1.0);
    if !inputs.flagged(Handle::VEILED).any_true() {
        return opaque;
    }
    let details = inputs.details();
    let with_alpha = has(details.switches, Detail::ALPHA);
    let hidden = has(details.switches, Detail::HIDES_BACK) & !inputs.surface.contact.front;
    let alpha = inputs.within(with_alpha).share(Slot::Alpha) * inputs.surface.opacity;
    let masked = only(opaque, alpha.simd_ge(details.alpha_cutoff));
    only(with_alpha.select(has(details.switches, Detail::MASK).select(masked, alpha), opaque), !(hidden & with_alpha))
}

/// The light that goes straight through materials that are no mix, where their alpha is 1.
#[inline(never)]
#[simd]
pub fn pane<S: Simd>(simd: S, world: &World, inputs: &Inputs<S>) -> Vector<S> {
    let (panes, mut through) = (inputs.within(has(inputs.details().switches, Detail::PANE)), Vector::zero(simd));
    let (glass, principled) = (panes.of_kind(Kind::Glass), panes.of_kind(Kind::Principled));
    if glass.any_true() {
        let site = Site::new(&world.albedos, panes.within(glass), true);
        through = Glass::load(&site).through(site.view).only(glass);
    }
    if principled.any_true() {
        let site = Site::new(&world.albedos, panes.within(principled), true);
        through = Vector::select(principled, Principled::load(&site).through(site.view), through);
    }
    through
}

/// The light that goes straight through.
#[inline(never)]
#[simd]
pub fn through<S: Simd>(simd: S, world: &World, inputs: &Inputs<S>) -> Vector<S> {
    let mut sum = Vector::zero(simd);
    for_parts(
        inputs,
        #[inline(always)]
        |part, share| {
            let alpha = alpha(part);
            sum = sum + (Vector::all(rest(alpha)).along(pane(simd, world, part), alpha) * share).only(part.mask);
        },
    );
    sum
}

/// What a path does at a veil.
pub struct Fate<S: Simd> {
    pub passes: Mask<S>,
    /// The material that it meets, which is no mix.
    pub handles: Uint<S>,
    pub weight: Vector<S>,
    /// Whether another draw could have given another fate.
    pub by_chance: Mask<S>,
}

#[inline(never)]
#[simd]
pub fn choose<S: Simd>(
    simd: S,
    world: &World,
    inputs: &Inputs<S>,
    (mut part_draw, pass_draw): warp::Square<S>,
) -> Fate<S> {
    let (mut chosen, mut by_chance) = (*inputs, Mask::splat(simd, false));
    loop {
        let mixes = chosen.within(mixes(&chosen));
        if !mixes.mask.any_true() {
            break;
        }
        let amount = mixes.share(Slot::Alpha);
        let ([first, second], (is_second, fresh)) = (mixes.parts(), warp::choose(part_draw, amount));
        by_chance |= mixes.mask & amount.simd_gt(0.0) & amount.simd_lt(1.0);
        chosen.handles = mixes.mask.select(is_second.select(second, first), chosen.handles);
        part_draw = mixes.mask.select(fresh, part_draw);
    }
    let (alpha, pane) = (alpha(&chosen), pane(simd, world, &chosen));
    // Some paths must stay at a pane that glows, however clear it is.
    let clarity = chosen.flagged(Handle::EMITS).select(pane.max_element().min(0.5), pane.max_element());
    let chance = clarity.mul_add(alpha, rest(alpha));
    let passes = pass_draw.simd_lt(chance);
    let Vector { x, y, z } = Vector::all(rest(alpha)).along(pane, alpha);
    let weight =
        Vector::select(passes, Vector::new(x / chance, y / chance, z / chance), Vector::all(rest(clarity).recip()));
    Fate { passes, handles: chosen.handles, weight, by_chance: by_chance | (chance.simd_gt(0.0) & chance.simd_lt(1.0)) }
}

/// A thread's working memory for following rays through veils.
#[derive(Zeroable)]
pub struct Layers {
    pub scratch: Scratch,
    rays: Rays,
    /// For each block, the lanes that have gone on.
    going: [u16; WAVE / LANES],
}

/// Rays that go on through what they hit.
pub struct Onward<S: Simd> {
    pub ray: Ray<S>,
    pub reach: Float<S>,
    pub mask: Mask<S>,
}

/// One block's visit in [`Layers::follow`].
pub struct Visit<S: Simd> {
    pub at: usize,
    pub traced: Traced<S>,
    pub mask: Mask<S>,
    /// How many veils the rays have gone through.
    pub layer: usize,
    /// Whether they may go through another.
    pub may_go_on: bool,
}

impl Layers {
    /// Shows `visit`, which must be `#[inline(always)]`, each hit or miss of the traced `rays`. Those that it sends on
    /// are traced and shown again, and keep their places in the queue.
    #[inline(always)]
    pub fn follow<S: Simd>(
        &mut self,
        simd: S,
        world: &World,
        (rays, from_camera): (&mut Rays, bool),
        mut visit: impl FnMut(&Visit<S>) -> Option<Onward<S>>,
    ) {
        for layer in 0..=MAX_LAYERS {
            self.rays.len = 0;
            for at in blocks(rays.len) {
                let going = std::mem::take(&mut self.going[at / LANES]);
                let mask = if layer == 0 { rays.live(simd, at) } else { Mask::from_bitmask(simd, going.into()) };
                if !mask.any_true() {
                    continue;
                }
                let may_go_on = layer < MAX_LAYERS;
                if let Some(onward) = visit(&Visit { at, traced: rays.traced(simd, at), mask, layer, may_go_on }) {
                    let mask = mask & onward.mask & Mask::splat(simd, may_go_on);
                    rays.origin.store_where(at, onward.ray.origin, mask);
                    self.rays.push(&onward.ray, onward.reach, mask);
                    self.going[at / LANES] = mask.to_bitmask() as u16;
                }
            }
            if self.rays.len == 0 {
                return;
            }
            world.trace(simd, &mut self.rays, Query::Nearest, &mut self.scratch);
            self.bring_back(simd, rays, if from_camera { world.floor() } else { id::NONE });
        }
    }

    /// A hit on `unseen` counts as a miss.
    #[inline(never)]
    #[simd]
    fn bring_back<S: Simd>(&self, simd: S, rays: &mut Rays, unseen: u32) {
        let mut from = 0;
        for at in blocks(rays.len) {
            let mask = Mask::from_bitmask(simd, self.going[at / LANES].into());
            rays.distance.store_where(at, self.rays.distance.load(simd, from).to_bits().expand(mask).bitcast(), mask);
            let ids = self.rays.id.load(simd, from).expand(mask);
            rays.id.store_where(at, (ids & !id::INSIDE).simd_eq(unseen).select(uint(simd, id::NONE), ids), mask);
            rays.instance.store_where(at, self.rays.instance.load(simd, from).expand(mask), mask);
            from += count(mask);
        }
    }
}
