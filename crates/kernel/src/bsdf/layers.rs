//! What lies over a principled base: a clear coat on top, and sheen below that.

use tsuya_compile::material::{AlbedoTable, Slot};

use super::microfacet::{Microfacet, mirrored};
use super::sheen::{LEAST_SHEEN_ROUGHNESS, Sheen};
use super::{AlbedoTables, ShadingPoint, fresnel};
use crate::warp::Square;
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

/// Head-on, of a varnish with an index of 1.5.
pub const COAT_REFLECTANCE: f32 = 0.04;

pub struct Layers<'a, L: Lanes> {
    albedos: &'a AlbedoTables,
    pub coat: Float<L>,
    pub coat_microfacet: Microfacet<L>,
    /// The coat has a normal of its own. This is its frame within the base's.
    coat_frame: Frame<L>,
    pub sheen_color: Vector<L>,
    sheen_roughness: Float<L>,
    sheen: Sheen<L>,
}

/// How the layers treat the light along one direction.
#[derive(Clone, Copy)]
pub struct Passage<L: Lanes> {
    pub past_coat: Float<L>,
    pub past_both: Float<L>,
    /// Of white sheen, and not yet limited to 1.
    pub sheen_albedo: Float<L>,
}

impl<L: Lanes> Passage<L> {
    #[inline(always)]
    pub fn open(lanes: L) -> Self {
        Self { past_coat: float(lanes, 1.0), past_both: float(lanes, 1.0), sheen_albedo: float(lanes, 0.0) }
    }
}

impl<'a, L: Lanes> Layers<'a, L> {
    /// `None` if no lane has any.
    #[inline(always)]
    pub fn load(point @ ShadingPoint { inputs, frame, .. }: &ShadingPoint<'a, '_, L>) -> Option<Self> {
        let (coat, sheen_color) = (inputs.share(Slot::Clearcoat), inputs.get(Slot::SheenColor).clamp(0.0, 1.0));
        if !(inputs.mask & (coat + sheen_color.max_element()).gt(0.0)).any() {
            return None;
        }
        let (normal, mapped) = inputs.mapped_normal(inputs.lanes(), Slot::ClearcoatNormal);
        let coat_frame = Frame::around(frame.local(inputs.mirror_safe((normal, mapped | inputs.surface.smooth))));
        let coat_microfacet = Microfacet::new(inputs.share(Slot::ClearcoatRoughness));
        let sheen_roughness = inputs.share(Slot::SheenRoughness).max(LEAST_SHEEN_ROUGHNESS);
        let (albedos, sheen) = (point.albedos, Sheen::new(sheen_roughness));
        Some(Self { albedos, coat, coat_microfacet, coat_frame, sheen_color, sheen_roughness, sheen })
    }

    #[inline(always)]
    pub fn present(&self) -> Mask<L> {
        (self.coat + self.sheen_color.max_element()).gt(0.0)
    }

    #[inline(always)]
    pub fn passage(&self, direction: Vector<L>) -> Passage<L> {
        self.passage_at(direction.lanes(), self.coat_frame.z.dot(direction), direction.z)
    }

    #[inline(never)]
    #[simd]
    pub fn passage_at(&self, lanes: L, coat_cosine: Float<L>, cosine: Float<L>) -> Passage<L> {
        let loss = self.albedos.at(uint(lanes, AlbedoTable::LOSS), coat_cosine, self.coat_microfacet.roughness);
        let grazing = self.albedos.at(uint(lanes, AlbedoTable::GRAZING), coat_cosine, self.coat_microfacet.roughness);
        let past_coat = one_minus(self.coat * (one_minus(loss) - grazing).mul_add(COAT_REFLECTANCE, grazing)).max(0.0);
        let sheen_albedo = self.albedos.at(uint(lanes, AlbedoTable::SHEEN), cosine, self.sheen_roughness);
        Passage {
            past_coat,
            past_both: past_coat * one_minus(self.sheen_color.max_element() * sheen_albedo.min(1.0)),
            sheen_albedo,
        }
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

    /// Dimmed alike from both ends wherever it would return more than all the light.
    #[inline(always)]
    pub fn eval_sheen(
        &self,
        (view, out): (Vector<L>, &Passage<L>),
        (light, into): (Vector<L>, &Passage<L>),
    ) -> Vector<L> {
        let share = out.past_coat.min(into.past_coat) / out.sheen_albedo.max(into.sheen_albedo).max(1.0);
        self.sheen_color * (self.sheen.value(view, light) * share)
    }
}
