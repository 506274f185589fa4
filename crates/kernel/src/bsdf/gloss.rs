//! The microfacets of a principled base: what they reflect, and how much light that comes to.

use tsuya_compile::material::{AlbedoTable, Slot};
use tsuya_lanes::math::{lerp, one_minus, saturate};
use tsuya_lanes::*;

use super::fold::{over_cosines, tabulate, weigh};
use super::microfacet::Microfacet;
use super::spill::Drops;
use super::thin_film::ThinFilm;
use super::{AlbedoTables, ShadingPoint, fresnel};

const KNOTS: usize = AlbedoTable::KNOTS as usize;

/// How they treat the light along one direction, or on the mean.
#[derive(Clone, Copy)]
pub struct Side<L: Lanes> {
    /// What would bounce more than once.
    pub loss: Float<L>,
    /// What is reflected per unit of reflectance head-on, and per unit at a grazing angle.
    pub head_on: Float<L>,
    pub grazing: Float<L>,
    /// What is reflected where they are not metal, by the brightest channel.
    pub dielectric: Float<L>,
}

pub struct Gloss<'a, L: Lanes> {
    albedos: &'a AlbedoTables,
    pub microfacet: Microfacet<L>,
    /// For anisotropic ones: the first layer of the rung below them in its table, and how far they are toward the next.
    rung: (Uint<L>, Float<L>),
    color: Vector<L>,
    /// Where some of the surface is metal, and where some is not.
    parts: [Mask<L>; 2],
    /// The reflectance of what is not metal, head-on and at a grazing angle.
    pub f0: Vector<L>,
    f90: Float<L>,
    /// The reflectance of the metal over all directions.
    pub mean_metal: Vector<L>,
    pub film: Option<Film<L>>,
}

pub struct Film<L: Lanes> {
    pub own: ThinFilm<L>,
    /// At each knot of the table of facets, what the film adds to the brightest channel of what is not metal.
    excess: [Float<L>; KNOTS],
    table: Uint<L>,
    roughness: Float<L>,
}

impl<'a, L: Lanes> Gloss<'a, L> {
    #[inline(always)]
    pub fn new(
        point @ ShadingPoint { inputs, .. }: &ShadingPoint<'a, '_, L>,
        microfacet: Microfacet<L>,
        (color, metal): (Vector<L>, Float<L>),
        (specular_color, specular): (Vector<L>, Float<L>),
        ior: Float<L>,
    ) -> Self {
        let (lanes, head_on, layout) = (inputs.lanes(), fresnel::head_on(ior), &inputs.materials.albedo_tables);
        let mut gloss = Self {
            albedos: point.albedos,
            microfacet,
            rung: (uint(lanes, 0), float(lanes, 0.0)),
            color,
            parts: [metal.gt(0.0).if_possible(inputs.materials.any_nonzero(Slot::Metallic)), metal.lt(1.0)],
            f0: (specular_color * head_on).clamp(0.0, 1.0) * specular,
            // With an index of 1 there is no boundary, and so no gloss at any angle.
            f90: specular * saturate(head_on * 1e3),
            mean_metal: fresnel::mean_schlick(color),
            film: None,
        };
        if microfacet.anisotropic.any() {
            let steps = (AlbedoTable::RUNGS - 1) as f32;
            let place = (microfacet.evenness() * steps).min(steps - 1e-4);
            gloss.rung =
                (Uint::uniform(lanes, layout.brushed) + to_uint(place) * AlbedoTable::AZIMUTHS, place - place.floor());
        }
        gloss
    }

    #[inline(always)]
    pub fn load_film(&mut self, ShadingPoint { inputs, .. }: &ShadingPoint<L>) {
        if let Some(film) = ThinFilm::load(inputs) {
            self.add_film(inputs.lanes(), &film, Uint::uniform(inputs.lanes(), inputs.materials.albedo_tables.facets));
        }
    }

    #[inline(never)]
    #[simd]
    fn add_film(&mut self, lanes: L, own: &ThinFilm<L>, table: Uint<L>) {
        let (metal, dielectric) = (own.present & self.parts[0], own.present & self.parts[1]);
        let excess = tabulate(
            dielectric,
            float(lanes, 0.0),
            #[inline(always)]
            |knot| {
                let cosine = knot / (KNOTS - 1) as f32;
                let bare = self.bare_dielectric(cosine);
                own.over(self.f0, cosine, bare, dielectric).max_element() - bare.max_element()
            },
        );
        let mean = over_cosines(
            metal,
            Vector::zero(lanes),
            #[inline(always)]
            |sum, cosine, weight| {
                sum.along(own.over(self.color, cosine, fresnel::schlick_color(self.color, cosine), metal), weight)
            },
        );
        self.mean_metal = metal.select(mean, self.mean_metal);
        self.film = Some(Film { own: *own, excess, table, roughness: self.microfacet.mean_roughness() });
    }

    #[inline(always)]
    fn bare_dielectric(&self, cosine: Float<L>) -> Vector<L> {
        self.f0.along(Vector::all(self.f90) - self.f0, fresnel::grazing(cosine))
    }

    /// The reflectance of a facet that is not metal.
    #[inline(always)]
    pub fn dielectric(&self, cosine: Float<L>) -> Vector<L> {
        let bare = self.bare_dielectric(cosine);
        if let Some(film) = &self.film { film.own.over(self.f0, cosine, bare, self.parts[1]) } else { bare }
    }

    /// The reflectance of one that is.
    #[inline(always)]
    pub fn metal(&self, cosine: Float<L>) -> Vector<L> {
        let bare = fresnel::schlick_color(self.color, cosine);
        if let Some(film) = &self.film { film.own.over(self.color, cosine, bare, self.parts[0]) } else { bare }
    }

    /// A quantity of their table along a direction, or else its mean.
    #[inline(always)]
    fn read(&self, quantity: Uint<L>, direction: Option<Vector<L>>) -> Float<L> {
        let (microfacet, (rung, share), lanes) = (&self.microfacet, self.rung, self.color.lanes());
        let even = self.albedos.over(quantity, direction, microfacet.roughness);
        if !microfacet.anisotropic.any() {
            return even;
        }
        let layer = rung + quantity * (AlbedoTable::RUNGS * AlbedoTable::AZIMUTHS);
        let below = self.albedos.around(lanes, layer, direction, microfacet);
        let above = self.albedos.around(lanes, layer + AlbedoTable::AZIMUTHS, direction, microfacet);
        microfacet.anisotropic.select(lerp(below, above, share), even)
    }

    #[inline(always)]
    pub fn side(&self, direction: Option<Vector<L>>) -> Side<L> {
        let lanes = self.color.lanes();
        let (loss, grazing) = (
            self.read(uint(lanes, AlbedoTable::LOSS), direction),
            self.read(uint(lanes, AlbedoTable::GRAZING), direction),
        );
        let head_on = (one_minus(loss) - grazing).max(0.0);
        let mut dielectric = self.f0.max_element().mul_add(head_on, self.f90 * grazing);
        if let Some(film) = &self.film {
            let filmed = (dielectric + film.added(lanes, self.albedos, direction)).max(0.0);
            dielectric = film.own.present.select(filmed, dielectric);
        }
        Side { loss, head_on, grazing, dielectric }
    }

    /// As perfect mirrors, along a direction or else on the mean. 0 unless `wanted`.
    #[inline(never)]
    #[simd]
    pub fn spill(&self, _lanes: L, drops: &Drops<L>, direction: Option<Vector<L>>, wanted: Mask<L>) -> Float<L> {
        drops.spill(
            wanted & !self.microfacet.delta,
            #[inline(always)]
            |band| self.read(band + AlbedoTable::SPILL, direction),
        )
    }
}

impl<L: Lanes> Film<L> {
    /// To the light that is reflected.
    #[inline(never)]
    #[simd]
    fn added(&self, _lanes: L, albedos: &AlbedoTables, direction: Option<Vector<L>>) -> Float<L> {
        weigh(
            &self.excess,
            self.own.present,
            #[inline(always)]
            |knot| albedos.over(self.table + knot, direction, self.roughness),
        )
    }
}
