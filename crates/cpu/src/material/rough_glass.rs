//! Frosted glass: facets that reflect or refract (Walter et al. 2007, "Microfacet models for refraction through rough
//! surfaces").

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::{Detail, Sheet, Slot};
use tsuya_compile::rules::LEAST_CONTRAST;

use super::facets::{Facets, mirrored, refracted};
use super::fresnel::Boundary;
use super::{Albedos, Draws, Evaluated, Material, POLISHED, Scattered, Site, below, glass};
use crate::inputs::Details;
use crate::lanes::math::rest;
use crate::lanes::*;
use crate::warp::{self, Square};

pub struct RoughGlass<'a, S: Simd> {
    facets: Facets<S>,
    boundary: Boundary<S>,
    /// What reflection and refraction multiply light by.
    pub tints: [Vector<S>; 2],
    albedos: &'a Albedos,
    /// For the viewer's side and the other.
    sheets: [Uint<S>; 2],
    /// What one bounce loses at this view, or 0 where that is not put back.
    loss: Float<S>,
    /// Of what is put back, the share that stays on the viewer's side.
    staying: Float<S>,
    /// Times the loss toward a light on the viewer's side, the value of what is put back.
    returned: Float<S>,
}

impl<'a, S: Simd> RoughGlass<'a, S> {
    /// `boundary` holds the index in place of the ratio.
    #[inline(always)]
    pub fn new(
        site: &Site<'a, '_, S>,
        details: &Details<S>,
        facets: Facets<S>,
        boundary: Boundary<S>,
        color: Vector<S>,
    ) -> Self {
        let (albedos, front, simd) = (site.albedos, site.inputs.surface.contact.front, color.simd());
        let ior = (boundary.ratio - 1.0).abs().max(LEAST_CONTRAST).copysign(boundary.ratio - 1.0) + 1.0;
        let boundary = Boundary { ratio: front.select(ior.recip(), ior), ..boundary };
        let back_sheet = details.sheet + facets.anisotropic.select(uint(simd, Sheet::AZIMUTHS), uint(simd, 1));
        let sheets = [front.select(details.sheet, back_sheet), front.select(back_sheet, details.sheet)];
        let loss = only(
            albedos.toward(sheets[0], site.view, &facets),
            has(details.switches, Detail::COMPENSATE) & !facets.sharp,
        );
        // Weighing each side by its index squared keeps the lobe reciprocal.
        let here = albedos.mean(sheets[0], facets.roughness);
        let both = (here + albedos.mean(sheets[1], facets.roughness) / (boundary.ratio * boundary.ratio)).max(1e-12);
        let tints = [Vector::one(simd), glass::half_of(color)];
        Self { facets, boundary, tints, albedos, sheets, loss, staying: here / both, returned: loss / both }
    }

    /// A direction, and whether it is on the side that its lobe meant.
    #[inline(always)]
    pub fn direction(&self, view: Vector<S>, square: Square<S>, lobe: Float<S>) -> (Vector<S>, Mask<S>) {
        let ((scatters, lobe), normal) = (warp::choose(lobe, self.loss), self.facets.sample(view, square));
        let (reflectance, cos_out) = self.boundary.split(view.dot(normal));
        let (stays, spread) = (lobe.simd_lt(scatters.select(self.staying, reflectance)), warp::cosine(square));
        let once = Vector::select(stays, mirrored(view, normal), refracted(view, normal, self.boundary.ratio, cos_out));
        let direction = Vector::select(scatters, Vector::select(stays, spread, below(spread)), once);
        (direction, stays ^ direction.z.simd_lt(0.0))
    }

    /// Where `sharp`, of the exact directions, and elsewhere of all others.
    #[inline(always)]
    pub fn lobes(&self, view: Vector<S>, light: Vector<S>, sharp: Mask<S>) -> Evaluated<S> {
        let (above, ratio, mut sum) = (light.z.simd_gt(0.0), self.boundary.ratio, Evaluated::zero(view.simd()));
        let (reflection, (refraction, possible)) =
            (self.facets.reflection(view, light), self.facets.refraction(view, light, ratio));
        let reflectance = self.boundary.split(above.select(reflection.cosine, refraction.cosine)).0;
        let (share, tint) =
            (above.select(reflectance, rest(reflectance)), Vector::select(above, self.tints[0], self.tints[1]));
        let (value, density) =
            (above.select(reflection.value, refraction.value), above.select(reflection.density, refraction.density));
        sum.add(
            tint * (share * value),
            rest(self.loss) * share * density,
            (above | possible) & !(sharp ^ self.facets.sharp),
        );

        let loss = self.albedos.toward(above.select(self.sheets[0], self.sheets[1]), light, &self.facets);
        let (spread, returned) =
            (light.z.abs() * FRAC_1_PI, above.select(self.returned, self.returned / (ratio * ratio)));
        sum.add(
            tint * (returned * loss * spread),
            self.loss * above.select(self.staying, rest(self.staying)) * spread,
            !sharp,
        );
        sum
    }
}

impl<'a, S: Simd> Material<'a, S> for RoughGlass<'a, S> {
    #[inline(always)]
    fn load(site @ Site { inputs, .. }: &Site<'a, '_, S>) -> Self {
        let boundary =
            Boundary { ratio: glass::ior(inputs), fresnel: inputs.variant(), specular: float(inputs.simd(), 1.0) };
        let details = inputs.details();
        Self::new(site, &details, Facets::load(site, &details), boundary, inputs.color(Slot::Color))
    }

    #[inline(always)]
    fn guide(&self, _: S) -> (Vector<S>, Mask<S>) {
        (self.tints[1], self.facets.roughness.simd_lt(POLISHED))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let (direction, valid) = self.direction(view, draws.direction(), draws.lobe());
        Scattered::new(direction, self.lobes(view, direction, self.facets.sharp), self.facets.sharp, valid)
    }

    #[inline(always)]
    fn eval(&self, view: Vector<S>, light: Vector<S>) -> Evaluated<S> {
        self.lobes(view, light, Mask::splat(view.simd(), false))
    }

    #[inline(always)]
    fn traps(&self, view: Vector<S>) -> Mask<S> {
        self.boundary.split(view.z).1.simd_eq(0.0)
    }

    #[inline(always)]
    fn transmits(&self, simd: S) -> Mask<S> {
        Mask::splat(simd, true)
    }
}
