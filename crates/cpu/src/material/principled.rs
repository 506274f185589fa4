//! glTF's material: a mix of metal, matte plastic and glass, under layers.
//!
//! Khronos's sample formulas dim what lies below a gloss by the Fresnel term alone, which gains or loses energy. Here
//! it gets exactly the light that the gloss doesn't return.

use std::f32::consts::{FRAC_1_PI, TAU};

use tsuya_compile::material::{Detail, Sheet, Slot};
use tsuya_scene::Fresnel;

use super::conductor::{COSINE_RULE, many_bounces};
use super::facets::{Facets, mirrored};
use super::fresnel::{self, Boundary};
use super::layers::{Layers, Passage};
use super::{Albedos, Draws, Evaluated, Material, POLISHED, RoughGlass, Scattered, Site, below, glass};
use crate::lanes::math::{rest, saturate};
use crate::lanes::*;
use crate::warp;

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

/// How the base's facets treat the light along one direction.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    /// What would bounce more than once.
    loss: Float<S>,
    /// What is reflected per unit of reflectance head-on, and per unit at a grazing angle.
    head_on: Float<S>,
    grazing: Float<S>,
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn new(loss: Float<S>, grazing: Float<S>) -> Self {
        Self { loss, head_on: (rest(loss) - grazing).max(0.0), grazing }
    }
}

pub struct Principled<'a, S: Simd> {
    albedos: &'a Albedos,
    facets: Facets<S>,
    color: Vector<S>,
    /// The shares of the surface, which sum to 1.
    metal: Float<S>,
    matte: Float<S>,
    thin: Float<S>,
    solid: Float<S>,
    /// The reflectance of what is not metal, head-on and at a grazing angle.
    f0: Vector<S>,
    f90: Float<S>,
    /// Where the light that goes straight through is the veil stage's to follow.
    pane: Mask<S>,
    glass: Option<RoughGlass<'a, S>>,
    layers: Option<Layers<'a, S>>,
    out: Passage<S>,
    /// Times the light that reaches the matte base from a direction, its value.
    diffused: Vector<S>,
    /// Times the loss toward a direction, the value of what is put back above and below.
    returned: [Vector<S>; 2],
    chances: [Float<S>; LOBES],
}

impl<'a, S: Simd> Principled<'a, S> {
    #[inline(always)]
    fn side(&self, cosine: Float<S>) -> Side<S> {
        let (simd, roughness) = (cosine.token(), self.facets.roughness);
        Side::new(
            self.albedos.at(uint(simd, Sheet::LOSS), cosine, roughness),
            self.albedos.at(uint(simd, Sheet::GRAZING), cosine, roughness),
        )
    }

    /// The light that the gloss of what is not metal returns.
    #[inline(always)]
    fn gloss(&self, side: &Side<S>) -> Float<S> {
        self.f0.max_element().mul_add(side.head_on, self.f90 * side.grazing)
    }

    #[inline(always)]
    fn reflectance(&self, cosine: Float<S>) -> Vector<S> {
        self.f0.along(Vector::all(self.f90) - self.f0, fresnel::grazing(cosine))
    }

    /// Of a pane.
    #[inline(always)]
    pub fn through(&self, view: Vector<S>) -> Vector<S> {
        (self.color * (self.thin * self.out.past_both * rest(self.reflectance(view.z).max_element()))).only(self.pane)
    }

    /// The mean share of the light that reaches the matte base.
    #[inline(always)]
    fn mean_reaching(&self, simd: S, mean: &Side<S>) -> Float<S> {
        let (bare, mut sum) = (rest(self.gloss(mean)), float(simd, 0.0));
        let Some(layers) = &self.layers else { return bare };
        for (cosine, weight) in COSINE_RULE {
            let cosine = float(simd, cosine);
            sum += rest(self.gloss(&self.side(cosine))) * layers.passage_at(simd, cosine, cosine).past_both * weight;
        }
        layers.present().select(sum, bare)
    }

    /// Works out what depends on the view.
    #[inline(always)]
    fn face(&mut self, simd: S, view: Vector<S>) {
        let (side, roughness, brightest) = (self.side(view.z), self.facets.roughness, self.color.max_element());
        let mean = Side::new(
            self.albedos.mean(uint(simd, Sheet::LOSS), roughness),
            self.albedos.mean(uint(simd, Sheet::GRAZING), roughness),
        );
        let mut sheen = float(simd, 0.0);
        if let Some(layers) = &self.layers {
            self.out = layers.passage(view);
            sheen = self.out.past_coat * layers.sheen_color.max_element() * self.out.sheen_albedo.min(1.0).max(0.02);
        }
        let (past, gloss, loss) = (self.out.past_both, self.gloss(&side), only(side.loss, !self.facets.sharp));
        let (reaching, mean_loss) = (rest(gloss).max(0.0) * past, mean.loss.max(1e-12));
        let bounced = many_bounces(fresnel::mean_schlick(self.color), mean_loss) * self.metal;
        self.diffused = self.color * (self.matte * reaching / self.mean_reaching(simd, &mean).max(1e-6));
        self.returned = [bounced * (loss / mean_loss), self.color * (self.thin * loss / mean_loss)];
        self.chances = [
            self.matte * reaching * brightest + past * bounced.max_element() * loss,
            past * (self.metal * brightest.mul_add(side.head_on, side.grazing) + (self.matte + self.thin) * gloss),
            only(past * self.thin * brightest * (rest(loss) - gloss).max(0.01), !self.pane),
            past * self.thin * brightest * loss,
            past * self.solid,
            rest(self.out.past_coat),
            sheen,
        ];
        let mut total = float(simd, f32::MIN_POSITIVE);
        for chance in self.chances {
            total += chance;
        }
        for chance in &mut self.chances {
            *chance *= total.recip();
        }
    }

    #[inline(always)]
    fn chance(&self, lobe: Lobe) -> Float<S> {
        self.chances[lobe as usize]
    }

    /// Where `sharp`, of the exact directions, and elsewhere of all others.
    #[inline(never)]
    #[simd]
    fn lobes(&self, simd: S, view: Vector<S>, light: Vector<S>, sharp: Mask<S>) -> Evaluated<S> {
        let (above, beneath, mut sum) = (light.z.simd_gt(0.0), light.z.simd_lt(0.0), Evaluated::zero(simd));
        let mut into = Passage::open(simd);
        if let Some(layers) = &self.layers {
            into = layers.passage(light);
            let (value, density, reflected) = layers.eval_coat(view, light);
            let counts = reflected & (above | !self.transmits(simd)) & !(sharp ^ layers.coat_facets.sharp);
            sum.add(Vector::all(value), self.chance(Lobe::Coat) * density, counts);
            sum.add(
                layers.eval_sheen((view, &self.out), (light, &into)),
                self.chance(Lobe::Sheen) / TAU,
                above & !sharp,
            );
        }
        let (past, side, spread) =
            (self.out.past_both.min(into.past_both), self.side(light.z), light.z.abs() * FRAC_1_PI);
        let matte = (self.diffused * (rest(self.gloss(&side)).max(0.0) * into.past_both))
            .along(self.returned[0], past * side.loss);
        sum.add(matte * spread, self.chance(Lobe::Matte) * spread, above & !sharp);
        sum.add(
            self.returned[1] * (past * side.loss * spread),
            self.chance(Lobe::MatteBelow) * spread,
            beneath & !sharp,
        );

        let glint = self.facets.reflection(view, Vector { z: light.z.abs(), ..light });
        let (reflectance, counts) = (self.reflectance(glint.cosine), !(sharp ^ self.facets.sharp));
        let gloss = (reflectance * (self.matte + self.thin))
            .along(fresnel::schlick_color(self.color, glint.cosine), self.metal);
        sum.add(gloss * (past * glint.value), self.chance(Lobe::Gloss) * glint.density, above & counts);
        let clear = self.color * (self.thin * rest(reflectance.max_element()) * past * glint.value);
        sum.add(clear, self.chance(Lobe::Clear) * glint.density, beneath & counts & !self.pane);
        if let Some(glass) = &self.glass {
            let Evaluated { value, density } = glass.lobes(view, light, sharp);
            sum.add(value * (self.solid * past), self.chance(Lobe::Solid) * density, self.solid.simd_gt(0.0));
        }
        sum
    }
}

impl<'a, S: Simd> Material<'a, S> for Principled<'a, S> {
    #[inline(always)]
    fn load(site: &Site<'a, '_, S>) -> Self {
        load(site.inputs.simd(), site)
    }

    #[inline(always)]
    fn guide(&self, _: S) -> (Vector<S>, Mask<S>) {
        (self.color, self.facets.roughness.simd_lt(POLISHED) & self.matte.simd_lt(0.25))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let (square, mut draw, simd) = (draws.direction(), draws.lobe(), view.simd());
        let (mut chosen, mut within) = ([Mask::splat(simd, false); LOBES], draw);
        for (lobe, chance) in self.chances.into_iter().enumerate() {
            chosen[lobe] = draw.simd_ge(0.0) & draw.simd_lt(chance);
            if lobe == Lobe::Solid as usize {
                within = saturate(draw / chance);
            }
            draw -= chance;
        }
        let [_, gloss, clear, matte_below, solid, coat, sheen] = chosen;
        let glossy = gloss | clear;
        let upward = Vector::select(glossy, mirrored(view, self.facets.sample(view, square)), warp::cosine(square));
        let mut direction = Vector::select(clear | matte_below, below(upward), upward);
        let (mut valid, mut sharp) = (upward.z.simd_gt(0.0), (glossy | solid) & self.facets.sharp);
        if let Some(glass) = &self.glass {
            let (through_glass, meant) = glass.direction(view, square, within);
            (direction, valid) = (Vector::select(solid, through_glass, direction), select_mask(solid, meant, valid));
        }
        if let Some(layers) = &self.layers {
            let (off_coat, above) = layers.sample_coat(view, square);
            direction = Vector::select(
                coat,
                off_coat,
                Vector::select(sheen, warp::direction(rest(square.0), square.1), direction),
            );
            valid = select_mask(coat, above & (off_coat.z.simd_gt(0.0) | !self.transmits(simd)), valid);
            sharp |= coat & layers.coat_facets.sharp;
        }
        Scattered::new(direction, self.lobes(simd, view, direction, sharp), sharp, valid)
    }

    #[inline(always)]
    fn eval(&self, view: Vector<S>, light: Vector<S>) -> Evaluated<S> {
        self.lobes(view.simd(), view, light, Mask::splat(view.simd(), false))
    }

    #[inline(always)]
    fn is_exact(&self, _: S) -> Mask<S> {
        let bare = self.facets.sharp & self.matte.simd_eq(0.0);
        if let Some(layers) = &self.layers { bare & !layers.present() } else { bare }
    }

    #[inline(always)]
    fn traps(&self, view: Vector<S>) -> Mask<S> {
        let Some(glass) = &self.glass else { return Mask::splat(view.simd(), false) };
        self.solid.simd_gt(0.0) & glass.traps(view)
    }

    #[inline(always)]
    fn transmits(&self, _: S) -> Mask<S> {
        (self.thin + self.solid).simd_gt(0.0)
    }
}

#[inline(never)]
#[simd]
fn load<'a, S: Simd>(simd: S, site: &Site<'a, '_, S>) -> Principled<'a, S> {
    let (inputs, zero) = (&site.inputs, Vector::zero(simd));
    let (details, facets, color) =
        (inputs.details(), Facets::new(inputs.share(Slot::Roughness)), inputs.color(Slot::Color));
    let (metal, specular, ior) = (inputs.share(Slot::Metallic), inputs.share(Slot::Specular), glass::ior(inputs));
    let (clear, is_thin) = (rest(metal) * inputs.share(Slot::Transmission), has(details.switches, Detail::THIN));
    let (specular_color, head_on, solid) =
        (inputs.get(Slot::SpecularColor), fresnel::head_on(ior), only(clear, !is_thin));
    let mut glass = None;
    if (inputs.mask & solid.simd_gt(0.0)).any_true() {
        let boundary = Boundary { ratio: ior, fresnel: uint(simd, Fresnel::Exact as u32), specular };
        let tints = &mut glass.insert(RoughGlass::new(site, &details, facets, boundary, color)).tints;
        tints[0] = Vector::select(inputs.surface.contact.front, specular_color.clamp(0.0, 1.0), tints[0]);
    }
    let mut principled = Principled {
        albedos: site.albedos,
        facets,
        color,
        metal,
        matte: rest(metal) - clear,
        thin: only(clear, is_thin),
        solid,
        f0: (specular_color * head_on).clamp(0.0, 1.0) * specular,
        // With an index of 1 there is no boundary, and so no gloss at any angle.
        f90: specular * saturate(head_on * 1e3),
        pane: has(details.switches, Detail::PANE) & facets.sharp,
        glass,
        layers: Layers::load(site),
        out: Passage::open(simd),
        diffused: zero,
        returned: [zero; 2],
        chances: [zero.x; LOBES],
    };
    principled.face(simd, site.view);
    principled
}
