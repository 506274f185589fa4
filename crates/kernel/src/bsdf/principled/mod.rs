//! glTF's material: a mix of metal, matte plastic and glass, under layers.
//!
//! Khronos's sample formulas dim what lies below a gloss by the Fresnel term alone, which gains or loses energy. Here
//! it gets exactly the light that the gloss doesn't return.

mod load;

use std::f32::consts::{FRAC_1_PI, TAU};

use super::gloss::{Gloss, Side};
use super::layers::{Layers, Passage};
use super::microfacet::mirrored;
use super::{Bsdf, BsdfEval, BsdfSample, Draws, POLISHED, RoughGlass, SPECULAR, ShadingPoint, below};
use crate::warp;
use tsuya_lanes::math::{one_minus, saturate};
use tsuya_lanes::*;

/// The ways to choose a direction.
#[derive(Clone, Copy)]
enum Lobe {
    Matte,
    Gloss,
    /// The gloss's image below a thin sheet.
    Clear,
    MatteBelow,
    Solid,
    Coat,
    Sheen,
}

const LOBES: usize = Lobe::Sheen as usize + 1;

/// The light along one direction, or on the mean, that gets past the layers and that no glossy lobe returns.
#[derive(Clone, Copy)]
struct Left<L: Lanes> {
    /// For the matte base.
    reaching: Float<L>,
    /// Of metal and of a thin sheet.
    missing: Float<L>,
}

impl<L: Lanes> Left<L> {
    #[inline(always)]
    fn bare(side: &Side<L>) -> Self {
        Self { reaching: one_minus(side.dielectric).max(0.0), missing: side.loss }
    }

    /// `past` is the share of each that the layers let by.
    #[inline(always)]
    fn covered(side: &Side<L>, past: [Float<L>; 2], spill: Float<L>) -> Self {
        let (bare, reflectance) = (Self::bare(side), side.dielectric / one_minus(side.loss).max(1e-3));
        Self { reaching: bare.reaching * past[0] + spill * reflectance, missing: bare.missing * past[1] + spill }
    }
}

/// What makes up for the light that solid glass would lose under layers.
#[derive(Clone, Copy)]
struct CoveredGlass<L: Lanes> {
    /// Times what gets past toward a light, the factor for what bounces more than once.
    again: Float<L>,
    /// Times its spill toward a light, the value of what is put back.
    returned: Float<L>,
    /// The spill of smooth glass, which is put back in its mirror image.
    mirrored: Float<L>,
}

pub struct Principled<'a, L: Lanes> {
    gloss: Gloss<'a, L>,
    color: Vector<L>,
    guide_color: Vector<L>,
    /// The shares of the surface, which sum to 1.
    metal: Float<L>,
    matte: Float<L>,
    thin: Float<L>,
    solid: Float<L>,
    /// The share of the matte one that scatters to the other side.
    translucent: Float<L>,
    /// Where the light that goes straight through is left to `transparency`.
    pane: Mask<L>,
    glass: Option<RoughGlass<'a, L>>,
    layers: Option<Layers<'a, L>>,
    out: Passage<L>,
    covered_glass: CoveredGlass<L>,
    /// Times the light that reaches the matte base from a direction, its value above and below.
    diffused: [Vector<L>; 2],
    /// Times what is missing toward a direction, the value of what is put back above and below.
    returned: [Vector<L>; 2],
    chances: [Float<L>; LOBES],
}

impl<L: Lanes> Principled<'_, L> {
    /// Of a pane.
    #[inline(always)]
    pub fn through(&self, view: Vector<L>) -> Vector<L> {
        (self.color * (self.thin * self.out.past_both * one_minus(self.gloss.dielectric(view.z).max_element())))
            .only(self.pane)
    }

    #[inline(always)]
    fn left(&self, direction: Vector<L>, side: &Side<L>, passage: &Passage<L>) -> Left<L> {
        let Some(layers) = &self.layers else { return Left::bare(side) };
        let spill = self.gloss.spill(direction.lanes(), &layers.drops, Some(direction), layers.present());
        Left::covered(side, [passage.past_both; 2], spill)
    }

    #[inline(always)]
    fn chance(&self, lobe: Lobe) -> Float<L> {
        self.chances[lobe as usize]
    }

    /// Where `delta`, of the delta lobes, and elsewhere of all others.
    #[inline(never)]
    #[simd]
    fn lobes(&self, lanes: L, view: Vector<L>, light: Vector<L>, delta: Mask<L>) -> BsdfEval<L> {
        let (above, beneath, mut sum) = (light.z.gt(0.0), light.z.lt(0.0), BsdfEval::zero(lanes));
        let mut into = Passage::open(lanes);
        if let Some(layers) = &self.layers {
            into = layers.passage(light);
            let (value, pdf, reflected) = layers.eval_coat(view, light);
            let counts = reflected & (above | !self.transmits(lanes)) & !(delta ^ layers.coat_microfacet.delta);
            sum.add(Vector::all(value), self.chance(Lobe::Coat) * pdf, counts);
            let sheen = layers.eval_sheen(view, light, self.out.past_coat.min(into.past_coat));
            sum.add(sheen, self.chance(Lobe::Sheen) / TAU, above & !delta);
        }
        let (past, spread) = (self.out.past_both.min(into.past_both), light.z.abs() * FRAC_1_PI);
        let Left { reaching, missing } = self.left(light, &self.gloss.side(Some(light)), &into);
        let (diffused, returned, chance) = above.select(
            (self.diffused[0], self.returned[0], self.chance(Lobe::Matte)),
            (self.diffused[1], self.returned[1], self.chance(Lobe::MatteBelow)),
        );
        sum.add((diffused * reaching).along(returned, missing) * spread, chance * spread, (above | beneath) & !delta);

        let microfacet = &self.gloss.microfacet;
        let term = microfacet.reflection(view, Vector { z: light.z.abs(), ..light });
        let (reflectance, counts) = (self.gloss.dielectric(term.cosine), !(delta ^ microfacet.delta));
        let gloss = (reflectance * (self.matte + self.thin)).along(self.gloss.metal(term.cosine), self.metal);
        sum.add(gloss * (past * term.value), self.chance(Lobe::Gloss) * term.pdf, above & counts);
        let clear = self.color * (self.thin * one_minus(reflectance.max_element()) * past * term.value);
        sum.add(clear, self.chance(Lobe::Clear) * term.pdf, beneath & counts & !self.pane);
        if let Some(glass) = &self.glass {
            let (CoveredGlass { again, returned, mirrored }, solid) = (self.covered_glass, self.solid.gt(0.0));
            let BsdfEval { value, pdf } = glass.dimmed_lobes(view, light, delta, [past, again * into.past_both]);
            sum.add(value * self.solid, self.chance(Lobe::Solid) * pdf, solid);
            if let Some(layers) = &self.layers {
                let rough =
                    returned * glass.spill(lanes, &layers.drops, Some(light), solid & layers.present()) * spread;
                let value = glass.tints[0] * microfacet.delta.select(mirrored * term.value, rough);
                sum.add(value, float(lanes, 0.0), solid & layers.present() & above & counts);
            }
        }
        sum
    }
}

impl<'a, L: Lanes> Bsdf<'a, L> for Principled<'a, L> {
    #[inline(always)]
    fn load(point: &ShadingPoint<'a, '_, L>) -> Self {
        let mut place = None;
        Self::load_into(&mut place, point);
        place.expect("it was loaded")
    }

    #[inline(always)]
    fn load_into<'b>(place: &'b mut Option<Self>, point: &ShadingPoint<'a, '_, L>) -> &'b Self {
        load::load(point.inputs.lanes(), place, point);
        place.as_ref().expect("it was loaded")
    }

    #[inline(always)]
    fn is_specular(&self, _: L) -> Mask<L> {
        self.gloss.microfacet.roughness.lt(SPECULAR) & self.matte.lt(0.25)
    }

    #[inline(always)]
    fn clarity(&self, _: L) -> [Float<L>; 2] {
        let (clear, reflected) = (self.thin + self.solid, saturate(self.matte.mul_add(-2.0, 1.0)));
        [reflected * super::polish(self.gloss.microfacet.roughness), clear / (clear + self.translucent).max(1e-12)]
    }

    #[inline(always)]
    fn guide(&self, _: L) -> (Vector<L>, Mask<L>) {
        (self.guide_color, self.gloss.microfacet.roughness.lt(POLISHED) & self.matte.lt(0.25))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L> {
        let (square, mut draw, lanes) = (draws.direction(), draws.lobe(), view.lanes());
        let (mut chosen, mut within) = ([Mask::splat(lanes, false); LOBES], draw);
        for (lobe, chance) in self.chances.into_iter().enumerate() {
            chosen[lobe] = draw.ge(0.0) & draw.lt(chance);
            if lobe == Lobe::Solid as usize {
                within = saturate(draw / chance);
            }
            draw -= chance;
        }
        let [_, gloss, clear, matte_below, solid, coat, sheen] = chosen;
        let glossy = gloss | clear;
        let upward = glossy.select(mirrored(view, self.gloss.microfacet.sample(view, square)), warp::cosine(square));
        let mut direction = (clear | matte_below).select(below(upward), upward);
        let (mut valid, mut delta) = (upward.z.gt(0.0), (glossy | solid) & self.gloss.microfacet.delta);
        if let Some(glass) = &self.glass {
            let (through_glass, meant) = glass.direction(view, square, within);
            (direction, valid) = (solid.select(through_glass, direction), solid.select(meant, valid));
        }
        if let Some(layers) = &self.layers {
            let (off_coat, above) = layers.sample_coat(view, square);
            direction = coat.select(off_coat, sheen.select(warp::direction(one_minus(square.0), square.1), direction));
            valid = coat.select(above & (off_coat.z.gt(0.0) | !self.transmits(lanes)), valid);
            delta |= coat & layers.coat_microfacet.delta;
        }
        BsdfSample::new(direction, self.lobes(lanes, view, direction, delta), delta, valid)
    }

    #[inline(always)]
    fn eval(&self, view: Vector<L>, light: Vector<L>) -> BsdfEval<L> {
        self.lobes(view.lanes(), view, light, Mask::splat(view.lanes(), false))
    }

    #[inline(always)]
    fn is_delta(&self, _: L) -> Mask<L> {
        let bare = self.gloss.microfacet.delta & self.matte.eq(0.0);
        if let Some(layers) = &self.layers { bare & !layers.present() } else { bare }
    }

    #[inline(always)]
    fn traps(&self, view: Vector<L>) -> Mask<L> {
        let Some(glass) = &self.glass else { return Mask::splat(view.lanes(), false) };
        self.solid.gt(0.0) & glass.traps(view)
    }

    #[inline(always)]
    fn transmits(&self, _: L) -> Mask<L> {
        (self.thin + self.solid + self.translucent).gt(0.0)
    }
}
