//! Frosted glass: microfacets that reflect or refract (Walter et al. 2007, "Microfacet models for refraction through rough
//! surfaces").

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::{AlbedoTable, Detail, Slot};

use super::fresnel::Dielectric;
use super::microfacet::{Microfacet, mirrored, refracted};
use super::spill::Drops;
use super::thin_film::ThinFilm;
use super::{AlbedoTables, Bsdf, BsdfEval, BsdfSample, Draws, POLISHED, SPECULAR, ShadingPoint, below, glass};
use crate::inputs::Details;
use crate::warp::{self, Square};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

/// An index nearer to 1 than this bends light too little for an `f32` to tell which facet did it.
const LEAST_CONTRAST: f32 = 2e-3;

pub struct RoughGlass<'a, L: Lanes> {
    microfacet: Microfacet<L>,
    dielectric: Dielectric<L>,
    /// What reflection and refraction multiply light by.
    pub tints: [Vector<L>; 2],
    /// With the reflectance head-on of what it lies on.
    pub film: Option<(ThinFilm<L>, Vector<L>)>,
    albedos: &'a AlbedoTables,
    /// For the viewer's side and the other.
    albedo_tables: [Uint<L>; 2],
    /// What one bounce loses at this view, or 0 where that is not put back.
    loss: Float<L>,
    /// Of what is put back, the share that stays on the viewer's side.
    staying: Float<L>,
    /// Times the loss toward a light on the viewer's side, the value of what is put back.
    returned: Float<L>,
}

impl<'a, L: Lanes> RoughGlass<'a, L> {
    /// `dielectric` holds the index in place of the ratio.
    #[inline(always)]
    pub fn new(
        point: &ShadingPoint<'a, '_, L>,
        details: &Details<L>,
        microfacet: Microfacet<L>,
        dielectric: Dielectric<L>,
        color: Vector<L>,
    ) -> Self {
        let (albedos, front, lanes) = (point.albedos, point.inputs.surface.contact.front, color.lanes());
        let ior = (dielectric.ratio - 1.0).abs().max(LEAST_CONTRAST).copysign(dielectric.ratio - 1.0) + 1.0;
        let dielectric = Dielectric { ratio: front.select(ior.recip(), ior), ..dielectric };
        let back_table =
            details.albedo_table + microfacet.anisotropic.select(uint(lanes, AlbedoTable::AZIMUTHS), uint(lanes, 1));
        let albedo_tables =
            [front.select(details.albedo_table, back_table), front.select(back_table, details.albedo_table)];
        let loss = only(
            albedos.toward(albedo_tables[0], point.view, &microfacet),
            details.has(Detail::COMPENSATE) & !microfacet.delta,
        );
        // Weighing each side by its index squared keeps the lobe reciprocal.
        let here = albedos.mean(albedo_tables[0], microfacet.roughness);
        let both = (here
            + albedos.mean(albedo_tables[1], microfacet.roughness) / (dielectric.ratio * dielectric.ratio))
            .max(1e-12);
        let tints = [Vector::one(lanes), glass::half_of(color)];
        Self {
            microfacet,
            dielectric,
            tints,
            film: None,
            albedos,
            albedo_tables,
            loss,
            staying: here / both,
            returned: loss / both,
        }
    }

    /// The reflectance of a facet, the tint of its reflection, and the cosine of the refracted direction.
    #[inline(always)]
    fn split(&self, cosine: Float<L>) -> (Float<L>, Vector<L>, Float<L>) {
        let (reflectance, cos_out) = self.dielectric.split(cosine);
        let Some((film, head_on)) = &self.film else { return (reflectance, self.tints[0], cos_out) };
        let (reflectance, tint) = film.on_glass(*head_on, [cosine, cos_out], reflectance, self.tints[0]);
        (reflectance, tint, cos_out)
    }

    /// Where the view goes through a smooth surface, and the share of its light that does.
    #[inline(always)]
    pub fn through(&self, view: Vector<L>) -> (Vector<L>, Float<L>) {
        let (reflectance, _, cos_out) = self.split(view.z);
        (refracted(view, Vector::unit_z(view.lanes()), self.dielectric.ratio, cos_out), one_minus(reflectance))
    }

    /// What one bounce loses along a direction on both sides, each weighed by its index squared.
    #[inline(always)]
    pub fn loss_on_both_sides(&self, direction: Vector<L>) -> Float<L> {
        let (lanes, [here, beyond], ratio) = (direction.lanes(), self.albedo_tables, self.dielectric.ratio);
        self.albedos.around(lanes, here, Some(direction), &self.microfacet) * ratio
            + self.albedos.around(lanes, beyond, Some(direction), &self.microfacet) / ratio
    }

    /// Its spill along a direction on the viewer's side, or else the mean. 0 where it is smooth or not `wanted`.
    #[inline(never)]
    #[simd]
    pub fn spill(&self, lanes: L, drops: &Drops<L>, direction: Option<Vector<L>>, wanted: Mask<L>) -> Float<L> {
        let stride = self.microfacet.anisotropic.select(uint(lanes, 2 * AlbedoTable::AZIMUTHS), uint(lanes, 2));
        drops.spill(
            wanted & !self.microfacet.delta,
            #[inline(always)]
            |band| self.albedos.around(lanes, self.albedo_tables[0] + stride * (band + 1), direction, &self.microfacet),
        )
    }

    /// A direction, and whether it is on the side that its lobe meant.
    #[inline(always)]
    pub fn direction(&self, view: Vector<L>, square: Square<L>, lobe: Float<L>) -> (Vector<L>, Mask<L>) {
        let ((scatters, lobe), normal) = (warp::choose(lobe, self.loss), self.microfacet.sample(view, square));
        let (reflectance, _, cos_out) = self.split(view.dot(normal));
        let (stays, spread) = (lobe.lt(scatters.select(self.staying, reflectance)), warp::cosine(square));
        let once = stays.select(mirrored(view, normal), refracted(view, normal, self.dielectric.ratio, cos_out));
        let direction = scatters.select(stays.select(spread, below(spread)), once);
        (direction, stays ^ direction.z.lt(0.0))
    }

    /// Where `delta`, of the delta lobes, and elsewhere of all others.
    #[inline(always)]
    fn lobes(&self, view: Vector<L>, light: Vector<L>, delta: Mask<L>) -> BsdfEval<L> {
        self.dimmed_lobes(view, light, delta, [float(view.lanes(), 1.0); 2])
    }

    /// The same, with a factor for the light that bounces once and one for what is put back.
    #[inline(always)]
    pub fn dimmed_lobes(
        &self,
        view: Vector<L>,
        light: Vector<L>,
        delta: Mask<L>,
        [once, again]: [Float<L>; 2],
    ) -> BsdfEval<L> {
        let (above, ratio, mut sum) = (light.z.gt(0.0), self.dielectric.ratio, BsdfEval::zero(view.lanes()));
        let (reflection, (refraction, possible)) =
            (self.microfacet.reflection(view, light), self.microfacet.refraction(view, light, ratio));
        let (reflectance, tint, _) = self.split(above.select(reflection.cosine, refraction.cosine));
        let (share, tint) = (above.select(reflectance, one_minus(reflectance)), above.select(tint, self.tints[1]));
        let (value, pdf) =
            (above.select(reflection.value, refraction.value), above.select(reflection.pdf, refraction.pdf));
        sum.add(
            tint * (share * value * once),
            one_minus(self.loss) * share * pdf,
            (above | possible) & !(delta ^ self.microfacet.delta),
        );

        let loss =
            self.albedos.toward(above.select(self.albedo_tables[0], self.albedo_tables[1]), light, &self.microfacet);
        let (spread, returned) =
            (light.z.abs() * FRAC_1_PI, above.select(self.returned, self.returned / (ratio * ratio)));
        sum.add(
            above.select(self.tints[0], self.tints[1]) * (returned * loss * spread * again),
            self.loss * above.select(self.staying, one_minus(self.staying)) * spread,
            !delta,
        );
        sum
    }
}

impl<'a, L: Lanes> Bsdf<'a, L> for RoughGlass<'a, L> {
    #[inline(always)]
    fn load(point @ ShadingPoint { inputs, .. }: &ShadingPoint<'a, '_, L>) -> Self {
        let dielectric =
            Dielectric { ratio: glass::ior(point), fresnel: inputs.fresnel(), specular: float(inputs.lanes(), 1.0) };
        let details = inputs.details();
        Self::new(point, &details, Microfacet::load(point, &details), dielectric, inputs.color(Slot::Color))
    }

    #[inline(always)]
    fn is_specular(&self, _: L) -> Mask<L> {
        self.microfacet.roughness.lt(SPECULAR)
    }

    #[inline(always)]
    fn clarity(&self, lanes: L) -> [Float<L>; 2] {
        [super::polish(self.microfacet.roughness), float(lanes, 1.0)]
    }

    #[inline(always)]
    fn guide(&self, _: L) -> (Vector<L>, Mask<L>) {
        (self.tints[1], self.microfacet.roughness.lt(POLISHED))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L> {
        let (direction, valid) = self.direction(view, draws.direction(), draws.lobe());
        BsdfSample::new(direction, self.lobes(view, direction, self.microfacet.delta), self.microfacet.delta, valid)
    }

    #[inline(always)]
    fn eval(&self, view: Vector<L>, light: Vector<L>) -> BsdfEval<L> {
        self.lobes(view, light, Mask::splat(view.lanes(), false))
    }

    #[inline(always)]
    fn traps(&self, view: Vector<L>) -> Mask<L> {
        self.dielectric.split(view.z).1.eq(0.0)
    }

    #[inline(always)]
    fn transmits(&self, lanes: L) -> Mask<L> {
        Mask::splat(lanes, true)
    }
}
