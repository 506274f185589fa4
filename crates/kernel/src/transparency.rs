//! What a ray may go straight through, which is alpha and thin glass, and the mixes that may hide them.

use tsuya_compile::material::{Detail, Handle, Kind, Slot};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;
use tsuya_scene::Material;

use crate::World;
use crate::bsdf::{Bsdf, Glass, Principled, ShadingPoint};
use crate::inputs::Inputs;
use crate::warp;

/// A ray that has gone through this many surfaces in a row is lost.
pub const MAX_LAYERS: u32 = 256;

/// Calls `visit` with each material that is no mix and its share of the surface. Only `state` passes lanes out of it.
#[inline(always)]
pub fn for_parts<L: Lanes, T: Pack<L> + Copy>(
    inputs: &Inputs<L>,
    state: &mut T,
    mut visit: impl FnMut(&mut T, &Inputs<L>, Float<L>),
) {
    // A route's bits, from the top, say which part to take of each mix within a mix.
    const ROUTES: u32 = 1 << Material::MAX_NESTING;
    let (lanes, mixed) = (inputs.lanes(), mixes(inputs));
    let mut carried = (uint(lanes, 0), *state);
    lanes.repeat(
        &mut carried,
        inputs.mask,
        #[inline(always)]
        |(route, state), active| {
            let mut part = (inputs.handles, float(lanes, 1.0), uint(lanes, ROUTES));
            if (active & mixed).any() {
                descend(lanes, &inputs.within(active & mixed), *route, &mut part);
            }
            let (handles, share, step) = part;
            visit(state, &Inputs { handles, mask: active, ..*inputs }, share);
            *route += step;
            active & mixed & route.lt(ROUTES)
        },
    );
    *state = carried.1;
}

/// Follows a route down from mixes, and leaves the part, its share, and the step to the next route.
#[inline(never)]
#[simd]
fn descend<L: Lanes>(lanes: L, inputs: &Inputs<L>, route: Uint<L>, part: &mut (Uint<L>, Float<L>, Uint<L>)) {
    lanes.repeat(
        part,
        inputs.mask,
        #[inline(always)]
        |part, mask| {
            let ((handles, share, step), mix) = (*part, Inputs { handles: part.0, mask, ..*inputs });
            let (amount, [first, second]) = (mix.share(Slot::Alpha), mix.parts());
            let (handles_below, amount) =
                (route & (step >> 1)).ne(0).select((second, amount), (first, one_minus(amount)));
            *part = mask.select((handles_below, share * amount, step >> 1), (handles, share, step));
            mixes(&Inputs { handles: part.0, ..mix })
        },
    );
}

#[inline(always)]
fn mixes<L: Lanes>(inputs: &Inputs<L>) -> Mask<L> {
    inputs.switched(Detail::MIX)
}

/// Of materials that are no mix.
#[inline(always)]
pub fn alpha<L: Lanes>(inputs: &Inputs<L>) -> Float<L> {
    let opaque = only(float(inputs.lanes(), 1.0), !inputs.switched(Detail::BOUNDARY));
    if !inputs.flagged(Handle::TRANSPARENT).any() {
        return opaque;
    }
    let details = inputs.details();
    let with_alpha = details.has(Detail::ALPHA);
    let hidden = details.has(Detail::HIDES_BACK) & !inputs.surface.contact.front;
    let alpha = inputs.within(with_alpha).share(Slot::Alpha) * inputs.surface.opacity;
    let masked = only(opaque, alpha.ge(details.alpha_cutoff));
    only(with_alpha.select(details.has(Detail::MASK).select(masked, alpha), opaque), !(hidden & with_alpha))
}

/// The light that goes straight through materials that are no mix, where their alpha is 1.
#[inline(never)]
#[simd]
pub fn pane<L: Lanes>(lanes: L, world: &World, inputs: &Inputs<L>) -> Vector<L> {
    let (panes, mut through) = (inputs.within(inputs.switched(Detail::PANE)), Vector::zero(lanes));
    let (glass, principled) = (panes.of_kind(Kind::Glass), panes.of_kind(Kind::Principled));
    if glass.any() {
        let point = ShadingPoint::new(world.albedos, panes.within(glass), true);
        through = Glass::load(&point).through(point.view).only(glass);
    }
    if principled.any() {
        let point = ShadingPoint::new(world.albedos, panes.within(principled), true);
        through = principled.select(Principled::load_into(&mut None, &point).through(point.view), through);
    }
    through
}

/// The light that goes straight through.
#[inline(never)]
#[simd]
pub fn through<L: Lanes>(lanes: L, world: &World, inputs: &Inputs<L>) -> Vector<L> {
    let mut sum = Vector::zero(lanes);
    for_parts(
        inputs,
        &mut sum,
        #[inline(always)]
        |sum, part, share| {
            let alpha = alpha(part);
            *sum =
                *sum + (Vector::all(one_minus(alpha)).along(pane(lanes, world, part), alpha) * share).only(part.mask);
        },
    );
    sum
}

/// Where a path that goes on will find light that came in through the hidden back of a shell.
#[inline(always)]
pub fn lets_in<L: Lanes>(inputs: &Inputs<L>) -> Mask<L> {
    inputs.switched(Detail::SHELL) & inputs.surface.contact.front
}

/// What a path does at such a surface.
#[derive(Clone, Copy, Pack)]
pub struct Fate<L: Lanes> {
    pub passes: Mask<L>,
    /// The material that it meets, which is no mix.
    pub handles: Uint<L>,
    pub weight: Vector<L>,
    /// Whether another draw could have given another fate.
    pub by_chance: Mask<L>,
}

impl<L: Lanes> Fate<L> {
    /// The inside of a shell sends both its own light and all that is behind it. The darker it is, the more paths go on.
    #[inline(always)]
    pub fn within_shell(self, inputs: &Inputs<L>, draw: Float<L>) -> Self {
        if !inputs.mask.any() {
            return self;
        }
        let chance = inputs.color(Slot::Color).max_element().mul_add(-1.0, 0.9).max(0.2);
        let (passes, stays) = (draw.lt(chance), (self.weight / one_minus(chance)).only(!self.passes));
        Self {
            passes: (inputs.mask & passes) | (!inputs.mask & self.passes),
            weight: inputs.mask.select(passes.select(Vector::all(chance.recip()), stays), self.weight),
            by_chance: self.by_chance | inputs.mask,
            ..self
        }
    }
}

#[inline(never)]
#[simd]
pub fn choose<L: Lanes>(
    lanes: L,
    world: &World,
    inputs: &Inputs<L>,
    (part_draw, pass_draw): warp::Square<L>,
) -> Fate<L> {
    let mut state = (inputs.handles, part_draw, Mask::splat(lanes, false));
    lanes.repeat(
        &mut state,
        mixes(inputs),
        #[inline(always)]
        |(handles, draw, by_chance), mask| {
            let mix = Inputs { handles: *handles, mask, ..*inputs };
            let amount = mix.share(Slot::Alpha);
            let ([first, second], (is_second, fresh)) = (mix.parts(), warp::choose(*draw, amount));
            *by_chance |= mask & amount.gt(0.0) & amount.lt(1.0);
            (*handles, *draw) = mask.select((is_second.select(second, first), fresh), (*handles, *draw));
            mixes(&Inputs { handles: *handles, ..mix })
        },
    );
    let (chosen, by_chance) = (Inputs { handles: state.0, ..*inputs }, state.2);
    let (alpha, pane) = (alpha(&chosen), pane(lanes, world, &chosen));
    // Some paths must stay at a pane that glows, however clear it is.
    let clarity = chosen.flagged(Handle::EMITS).select(pane.max_element().min(0.5), pane.max_element());
    let chance = clarity.mul_add(alpha, one_minus(alpha));
    let passes = pass_draw.lt(chance);
    let Vector { x, y, z } = Vector::all(one_minus(alpha)).along(pane, alpha);
    let weight =
        passes.select(Vector::new(x / chance, y / chance, z / chance), Vector::all(one_minus(clarity).recip()));
    Fate { passes, handles: chosen.handles, weight, by_chance: by_chance | (chance.gt(0.0) & chance.lt(1.0)) }
}
