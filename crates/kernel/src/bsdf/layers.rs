//! What lies over a principled base: a clear coat on top, and sheen below that.

use std::f32::consts::FRAC_1_PI;

use tsuya_compile::material::{AlbedoTable, Slot};

use super::fold::tabulate;
use super::microfacet::{Microfacet, mirrored};
use super::sheen::{LEAST_SHEEN_ROUGHNESS, Sheen};
use super::spill::{Drops, EDGES, edge_cosine};
use super::{AlbedoTables, ShadingPoint, fresnel};
use crate::warp::Square;
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

/// Head-on, of a varnish with an index of 1.5.
pub const COAT_REFLECTANCE: f32 = 0.04;

pub struct Layers<'a, L: Lanes> {
    albedos: &'a AlbedoTables,
    coat: Float<L>,
    pub coat_microfacet: Microfacet<L>,
    /// The coat has a normal of its own. This is its frame within the base's.
    coat_frame: Frame<L>,
    coated: Mask<L>,
    pub sheen_color: Vector<L>,
    sheen_roughness: Float<L>,
    sheen: Sheen<L>,
    sheen_table: Uint<L>,
    /// Where there is sheen.
    fuzzy: Mask<L>,
    /// Of the coat alone, and of both layers.
    coat_drops: Drops<L>,
    pub drops: Drops<L>,
    /// Times the sheen's spill toward a light, the value of what is put back.
    sheen_returned: Float<L>,
}

/// How the layers treat the light along one direction.
#[derive(Clone, Copy)]
pub struct Passage<L: Lanes> {
    pub past_coat: Float<L>,
    pub past_both: Float<L>,
    /// Of white sheen.
    pub sheen_albedo: Float<L>,
}

impl<L: Lanes> Passage<L> {
    #[inline(always)]
    pub fn open(lanes: L) -> Self {
        Self { past_coat: float(lanes, 1.0), past_both: float(lanes, 1.0), sheen_albedo: float(lanes, 0.0) }
    }
}

impl<'a, L: Lanes> Layers<'a, L> {
    /// Leaves the `place` empty if no lane has any.
    #[inline(always)]
    pub fn load_into(place: &mut Option<Self>, point @ ShadingPoint { inputs, .. }: &ShadingPoint<'a, '_, L>) {
        let (coat, sheen_color) = (inputs.share(Slot::Clearcoat), inputs.get(Slot::SheenColor).clamp(0.0, 1.0));
        if (inputs.mask & (coat + sheen_color.max_element()).gt(0.0)).any() {
            *place = Some(Self::new(inputs.lanes(), point, coat, sheen_color));
        }
    }

    #[inline(never)]
    #[simd]
    fn new(lanes: L, point: &ShadingPoint<'a, '_, L>, coat: Float<L>, sheen_color: Vector<L>) -> Self {
        let ShadingPoint { inputs, frame, albedos, view, .. } = point;
        let (normal, mapped) = inputs.mapped_normal(lanes, Slot::ClearcoatNormal);
        let sheen_roughness = inputs.share(Slot::SheenRoughness).max(LEAST_SHEEN_ROUGHNESS);
        let mut layers = Self {
            albedos,
            coat,
            coat_microfacet: Microfacet::new(inputs.share(Slot::ClearcoatRoughness)),
            coat_frame: Frame::around(frame.local(inputs.mirror_safe((normal, mapped | inputs.surface.smooth)))),
            coated: inputs.mask & coat.gt(0.0).if_possible(inputs.materials.any_nonzero(Slot::Clearcoat)),
            sheen_color,
            sheen_roughness,
            sheen: Sheen::new(sheen_roughness),
            sheen_table: Uint::uniform(lanes, inputs.materials.albedo_tables.sheen),
            fuzzy: inputs.mask & sheen_color.is_nonzero().if_possible(inputs.materials.any_nonzero(Slot::SheenColor)),
            coat_drops: Drops::none(lanes),
            drops: Drops::none(lanes),
            sheen_returned: float(lanes, 0.0),
        };
        let open = float(lanes, 1.0);
        let at_edges: [_; EDGES] = tabulate(
            layers.present(),
            (open, open),
            #[inline(always)]
            |edge| {
                let passage = layers.level_passage(edge_cosine(edge));
                (passage.past_coat, passage.past_both)
            },
        );
        let (mut past_coat, mut past_both) = ([open; EDGES], [open; EDGES]);
        for (edge, past) in at_edges.into_iter().enumerate() {
            (past_coat[edge], past_both[edge]) = past;
        }
        (layers.coat_drops, layers.drops) = (Drops::new(past_coat), Drops::new(past_both));
        layers.sheen_returned = layers.sheen_spill(lanes, Some(*view)) / layers.sheen_spill(lanes, None).max(1e-12);
        layers
    }

    #[inline(always)]
    pub fn present(&self) -> Mask<L> {
        self.coated | self.fuzzy
    }

    #[inline(always)]
    pub fn passage(&self, direction: Vector<L>) -> Passage<L> {
        self.passage_at(direction.lanes(), self.coat_frame.z.dot(direction), direction.z)
    }

    /// As if the coat had the base's normal.
    #[inline(always)]
    pub fn level_passage(&self, cosine: Float<L>) -> Passage<L> {
        self.passage_at(cosine.lanes(), cosine, cosine)
    }

    #[inline(never)]
    #[simd]
    fn passage_at(&self, lanes: L, coat_cosine: Float<L>, cosine: Float<L>) -> Passage<L> {
        let (mut passage, roughness) = (Passage::open(lanes), self.coat_microfacet.roughness);
        if self.coated.any() {
            let loss = self.albedos.at(uint(lanes, AlbedoTable::LOSS), coat_cosine, roughness);
            let grazing = self.albedos.at(uint(lanes, AlbedoTable::GRAZING), coat_cosine, roughness);
            let reflected = self.coat * (one_minus(loss) - grazing).mul_add(COAT_REFLECTANCE, grazing);
            passage.past_coat = one_minus(only(reflected, self.coated)).max(0.0);
        }
        if self.fuzzy.any() {
            passage.sheen_albedo = only(self.sheen_albedo(AlbedoTable::SHEEN, cosine).min(1.0), self.fuzzy);
        }
        passage.past_both = passage.past_coat * one_minus(self.sheen_color.max_element() * passage.sheen_albedo);
        passage
    }

    #[inline(always)]
    fn sheen_albedo(&self, quantity: u32, cosine: Float<L>) -> Float<L> {
        self.albedos.at(self.sheen_table + quantity, cosine, self.sheen_roughness)
    }

    /// Under the coat, along a direction or else the mean.
    #[inline(never)]
    #[simd]
    fn sheen_spill(&self, _lanes: L, direction: Option<Vector<L>>) -> Float<L> {
        self.coat_drops.spill(
            self.coated & self.fuzzy,
            #[inline(always)]
            |band| self.albedos.over(self.sheen_table + band + AlbedoTable::SPILL, direction, self.sheen_roughness),
        )
    }

    /// A reflection off the coat, and whether it is above the coat.
    #[inline(always)]
    pub fn sample_coat(&self, view: Vector<L>, square: Square<L>) -> (Vector<L>, Mask<L>) {
        let view = self.coat_frame.local(view);
        let direction = mirrored(view, self.coat_microfacet.sample(view, square));
        (self.coat_frame.world(direction), direction.z.gt(0.0))
    }

    /// The coat's value and pdf, and where there are any.
    #[inline(always)]
    pub fn eval_coat(&self, view: Vector<L>, light: Vector<L>) -> (Float<L>, Float<L>, Mask<L>) {
        let (view, light) = (self.coat_frame.local(view), self.coat_frame.local(light));
        let term = self.coat_microfacet.reflection(view, light);
        let reflectance = self.coat * fresnel::schlick(float(view.lanes(), COAT_REFLECTANCE), term.cosine);
        (reflectance * term.value, term.pdf, light.z.gt(0.0) & view.z.gt(0.0))
    }

    /// Dimmed alike from both ends wherever it would return more than all the light. `past_coat` is the lesser of theirs.
    #[inline(always)]
    pub fn eval_sheen(&self, view: Vector<L>, light: Vector<L>, past_coat: Float<L>) -> Vector<L> {
        let (lanes, both) = (view.lanes(), self.coated & self.fuzzy);
        if !self.fuzzy.any() {
            return Vector::zero(lanes);
        }
        let limit = self
            .sheen_albedo(AlbedoTable::UNLIMITED_SHEEN, view.z)
            .max(self.sheen_albedo(AlbedoTable::UNLIMITED_SHEEN, light.z));
        let mut value = self.sheen.value(view, light) * past_coat / limit.max(1.0);
        if both.any() {
            value += only(self.sheen_returned * self.sheen_spill(lanes, Some(light)) * light.z * FRAC_1_PI, both);
        }
        (self.sheen_color * value).only(self.fuzzy)
    }
}
