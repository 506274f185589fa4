//! glTF's material: a mix of metal, matte plastic and glass, under layers.
//!
//! Khronos's sample formulas dim what lies below a gloss by the Fresnel term alone, which gains or loses energy. Here
//! it gets exactly the light that the gloss doesn't return.

use std::f32::consts::{FRAC_1_PI, TAU};

use tsuya_compile::material::{AlbedoTable, Detail, Slot};
use tsuya_scene::Fresnel;

use super::conductor::{COSINE_RULE, many_bounces};
use super::fresnel::{self, Dielectric};
use super::layers::{Layers, Passage};
use super::microfacet::{Microfacet, mirrored};
use super::{AlbedoTables, Bsdf, BsdfEval, BsdfSample, Draws, POLISHED, RoughGlass, ShadingPoint, below, glass};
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

/// How the base's microfacets treat the light along one direction.
#[derive(Clone, Copy)]
struct Side<L: Lanes> {
    /// What would bounce more than once.
    loss: Float<L>,
    /// What is reflected per unit of reflectance head-on, and per unit at a grazing angle.
    head_on: Float<L>,
    grazing: Float<L>,
}

impl<L: Lanes> Side<L> {
    #[inline(always)]
    fn new(loss: Float<L>, grazing: Float<L>) -> Self {
        Self { loss, head_on: (one_minus(loss) - grazing).max(0.0), grazing }
    }
}

pub struct Principled<'a, L: Lanes> {
    albedos: &'a AlbedoTables,
    microfacet: Microfacet<L>,
    color: Vector<L>,
    /// The shares of the surface, which sum to 1.
    metal: Float<L>,
    matte: Float<L>,
    thin: Float<L>,
    solid: Float<L>,
    /// The reflectance of what is not metal, head-on and at a grazing angle.
    f0: Vector<L>,
    f90: Float<L>,
    /// Where the light that goes straight through is left to `transparency`.
    pane: Mask<L>,
    glass: Option<RoughGlass<'a, L>>,
    layers: Option<Layers<'a, L>>,
    out: Passage<L>,
    /// Times the light that reaches the matte base from a direction, its value.
    diffused: Vector<L>,
    /// Times the loss toward a direction, the value of what is put back above and below.
    returned: [Vector<L>; 2],
    chances: [Float<L>; LOBES],
}

impl<'a, L: Lanes> Principled<'a, L> {
    #[inline(always)]
    fn side(&self, cosine: Float<L>) -> Side<L> {
        let (lanes, roughness) = (cosine.lanes(), self.microfacet.roughness);
        Side::new(
            self.albedos.at(uint(lanes, AlbedoTable::LOSS), cosine, roughness),
            self.albedos.at(uint(lanes, AlbedoTable::GRAZING), cosine, roughness),
        )
    }

    /// The light that the gloss of what is not metal returns.
    #[inline(always)]
    fn gloss(&self, side: &Side<L>) -> Float<L> {
        self.f0.max_element().mul_add(side.head_on, self.f90 * side.grazing)
    }

    #[inline(always)]
    fn reflectance(&self, cosine: Float<L>) -> Vector<L> {
        self.f0.along(Vector::all(self.f90) - self.f0, fresnel::grazing(cosine))
    }

    /// Of a pane.
    #[inline(always)]
    pub fn through(&self, view: Vector<L>) -> Vector<L> {
        (self.color * (self.thin * self.out.past_both * one_minus(self.reflectance(view.z).max_element())))
            .only(self.pane)
    }

    /// The mean share of the light that reaches the matte base.
    #[inline(always)]
    fn mean_reaching(&self, lanes: L, mean: &Side<L>) -> Float<L> {
        let (bare, mut sum) = (one_minus(self.gloss(mean)), float(lanes, 0.0));
        let Some(layers) = &self.layers else { return bare };
        for (cosine, weight) in COSINE_RULE {
            let cosine = float(lanes, cosine);
            sum +=
                one_minus(self.gloss(&self.side(cosine))) * layers.passage_at(lanes, cosine, cosine).past_both * weight;
        }
        layers.present().select(sum, bare)
    }

    /// Works out what depends on the view.
    #[inline(always)]
    fn face(&mut self, lanes: L, view: Vector<L>) {
        let (side, roughness, brightest) = (self.side(view.z), self.microfacet.roughness, self.color.max_element());
        let mean = Side::new(
            self.albedos.mean(uint(lanes, AlbedoTable::LOSS), roughness),
            self.albedos.mean(uint(lanes, AlbedoTable::GRAZING), roughness),
        );
        let mut sheen = float(lanes, 0.0);
        if let Some(layers) = &self.layers {
            self.out = layers.passage(view);
            sheen = self.out.past_coat * layers.sheen_color.max_element() * self.out.sheen_albedo.min(1.0).max(0.02);
        }
        let (past, gloss, loss) = (self.out.past_both, self.gloss(&side), only(side.loss, !self.microfacet.delta));
        let (reaching, mean_loss) = (one_minus(gloss).max(0.0) * past, mean.loss.max(1e-12));
        let bounced = many_bounces(fresnel::mean_schlick(self.color), mean_loss) * self.metal;
        self.diffused = self.color * (self.matte * reaching / self.mean_reaching(lanes, &mean).max(1e-6));
        self.returned = [bounced * (loss / mean_loss), self.color * (self.thin * loss / mean_loss)];
        self.chances = [
            self.matte * reaching * brightest + past * bounced.max_element() * loss,
            past * (self.metal * brightest.mul_add(side.head_on, side.grazing) + (self.matte + self.thin) * gloss),
            only(past * self.thin * brightest * (one_minus(loss) - gloss).max(0.01), !self.pane),
            past * self.thin * brightest * loss,
            past * self.solid,
            one_minus(self.out.past_coat),
            sheen,
        ];
        let mut total = float(lanes, f32::MIN_POSITIVE);
        for chance in self.chances {
            total += chance;
        }
        for chance in &mut self.chances {
            *chance *= total.recip();
        }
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
            sum.add(
                layers.eval_sheen((view, &self.out), (light, &into)),
                self.chance(Lobe::Sheen) / TAU,
                above & !delta,
            );
        }
        let (past, side, spread) =
            (self.out.past_both.min(into.past_both), self.side(light.z), light.z.abs() * FRAC_1_PI);
        let matte = (self.diffused * (one_minus(self.gloss(&side)).max(0.0) * into.past_both))
            .along(self.returned[0], past * side.loss);
        sum.add(matte * spread, self.chance(Lobe::Matte) * spread, above & !delta);
        sum.add(
            self.returned[1] * (past * side.loss * spread),
            self.chance(Lobe::MatteBelow) * spread,
            beneath & !delta,
        );

        let term = self.microfacet.reflection(view, Vector { z: light.z.abs(), ..light });
        let (reflectance, counts) = (self.reflectance(term.cosine), !(delta ^ self.microfacet.delta));
        let gloss =
            (reflectance * (self.matte + self.thin)).along(fresnel::schlick_color(self.color, term.cosine), self.metal);
        sum.add(gloss * (past * term.value), self.chance(Lobe::Gloss) * term.pdf, above & counts);
        let clear = self.color * (self.thin * one_minus(reflectance.max_element()) * past * term.value);
        sum.add(clear, self.chance(Lobe::Clear) * term.pdf, beneath & counts & !self.pane);
        if let Some(glass) = &self.glass {
            let BsdfEval { value, pdf } = glass.lobes(view, light, delta);
            sum.add(value * (self.solid * past), self.chance(Lobe::Solid) * pdf, self.solid.gt(0.0));
        }
        sum
    }
}

impl<'a, L: Lanes> Bsdf<'a, L> for Principled<'a, L> {
    #[inline(always)]
    fn load(point: &ShadingPoint<'a, '_, L>) -> Self {
        load(point.inputs.lanes(), point)
    }

    #[inline(always)]
    fn guide(&self, _: L) -> (Vector<L>, Mask<L>) {
        (self.color, self.microfacet.roughness.lt(POLISHED) & self.matte.lt(0.25))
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
        let upward = glossy.select(mirrored(view, self.microfacet.sample(view, square)), warp::cosine(square));
        let mut direction = (clear | matte_below).select(below(upward), upward);
        let (mut valid, mut delta) = (upward.z.gt(0.0), (glossy | solid) & self.microfacet.delta);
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
        let bare = self.microfacet.delta & self.matte.eq(0.0);
        if let Some(layers) = &self.layers { bare & !layers.present() } else { bare }
    }

    #[inline(always)]
    fn traps(&self, view: Vector<L>) -> Mask<L> {
        let Some(glass) = &self.glass else { return Mask::splat(view.lanes(), false) };
        self.solid.gt(0.0) & glass.traps(view)
    }

    #[inline(always)]
    fn transmits(&self, _: L) -> Mask<L> {
        (self.thin + self.solid).gt(0.0)
    }
}

#[inline(never)]
#[simd]
fn load<'a, L: Lanes>(lanes: L, point: &ShadingPoint<'a, '_, L>) -> Principled<'a, L> {
    let (inputs, zero) = (&point.inputs, Vector::zero(lanes));
    let (details, microfacet, color) =
        (inputs.details(), Microfacet::new(inputs.share(Slot::Roughness)), inputs.color(Slot::Color));
    let (metal, specular, ior) = (inputs.share(Slot::Metallic), inputs.share(Slot::Specular), glass::ior(inputs));
    let (clear, is_thin) = (one_minus(metal) * inputs.share(Slot::Transmission), details.has(Detail::THIN));
    let (specular_color, head_on, solid) =
        (inputs.get(Slot::SpecularColor), fresnel::head_on(ior), only(clear, !is_thin));
    let mut glass = None;
    if (inputs.mask & solid.gt(0.0)).any() {
        let dielectric = Dielectric { ratio: ior, fresnel: uint(lanes, Fresnel::Exact as u32), specular };
        let tints = &mut glass.insert(RoughGlass::new(point, &details, microfacet, dielectric, color)).tints;
        tints[0] = inputs.surface.contact.front.select(specular_color.clamp(0.0, 1.0), tints[0]);
    }
    let mut principled = Principled {
        albedos: point.albedos,
        microfacet,
        color,
        metal,
        matte: one_minus(metal) - clear,
        thin: only(clear, is_thin),
        solid,
        f0: (specular_color * head_on).clamp(0.0, 1.0) * specular,
        // With an index of 1 there is no boundary, and so no gloss at any angle.
        f90: specular * saturate(head_on * 1e3),
        pane: details.has(Detail::PANE) & microfacet.delta,
        glass,
        layers: Layers::load(point),
        out: Passage::open(lanes),
        diffused: zero,
        returned: [zero; 2],
        chances: [zero.x; LOBES],
    };
    principled.face(lanes, point.view);
    principled
}
