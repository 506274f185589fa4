//! What lies over a principled base: a clear coat on top, and sheen below that.

use tsuya_compile::material::{Sheet, Slot};
use tsuya_compile::rules::{COAT_REFLECTANCE, LEAST_SHEEN_ROUGHNESS};

use super::facets::{Facets, mirrored};
use super::sheen::Sheen;
use super::{Albedos, Site, fresnel};
use crate::lanes::math::rest;
use crate::lanes::*;
use crate::warp::Square;

pub struct Layers<'a, S: Simd> {
    albedos: &'a Albedos,
    pub coat: Float<S>,
    pub coat_facets: Facets<S>,
    /// The coat has a normal of its own. This is its frame within the base's.
    coat_frame: Frame<S>,
    pub sheen_color: Vector<S>,
    sheen_roughness: Float<S>,
    sheen: Sheen<S>,
}

/// How the layers treat the light along one direction.
#[derive(Clone, Copy)]
pub struct Passage<S: Simd> {
    pub past_coat: Float<S>,
    pub past_both: Float<S>,
    /// Of white sheen, and not yet limited to 1.
    pub sheen_albedo: Float<S>,
}

impl<S: Simd> Passage<S> {
    #[inline(always)]
    pub fn open(simd: S) -> Self {
        Self { past_coat: float(simd, 1.0), past_both: float(simd, 1.0), sheen_albedo: float(simd, 0.0) }
    }
}

impl<'a, S: Simd> Layers<'a, S> {
    /// `None` if no lane has any.
    #[inline(always)]
    pub fn load(site @ Site { inputs, frame, .. }: &Site<'a, '_, S>) -> Option<Self> {
        let (coat, sheen_color) = (inputs.share(Slot::Clearcoat), inputs.get(Slot::SheenColor).clamp(0.0, 1.0));
        if !(inputs.mask & (coat + sheen_color.max_element()).simd_gt(0.0)).any_true() {
            return None;
        }
        let (normal, mapped) = inputs.mapped_normal(inputs.simd(), Slot::ClearcoatNormal);
        let coat_frame = Frame::around(frame.local(inputs.mirror_safe((normal, mapped | inputs.surface.smooth))));
        let coat_facets = Facets::new(inputs.share(Slot::ClearcoatRoughness));
        let sheen_roughness = inputs.share(Slot::SheenRoughness).max(LEAST_SHEEN_ROUGHNESS);
        let (albedos, sheen) = (site.albedos, Sheen::new(sheen_roughness));
        Some(Self { albedos, coat, coat_facets, coat_frame, sheen_color, sheen_roughness, sheen })
    }

    #[inline(always)]
    pub fn present(&self) -> Mask<S> {
        (self.coat + self.sheen_color.max_element()).simd_gt(0.0)
    }

    #[inline(always)]
    pub fn passage(&self, direction: Vector<S>) -> Passage<S> {
        self.passage_at(direction.simd(), self.coat_frame.z.dot(direction), direction.z)
    }

    #[inline(never)]
    #[simd]
    pub fn passage_at(&self, simd: S, coat_cosine: Float<S>, cosine: Float<S>) -> Passage<S> {
        let loss = self.albedos.at(uint(simd, Sheet::LOSS), coat_cosine, self.coat_facets.roughness);
        let grazing = self.albedos.at(uint(simd, Sheet::GRAZING), coat_cosine, self.coat_facets.roughness);
        let past_coat = rest(self.coat * (rest(loss) - grazing).mul_add(COAT_REFLECTANCE, grazing)).max(0.0);
        let sheen_albedo = self.albedos.at(uint(simd, Sheet::SHEEN), cosine, self.sheen_roughness);
        Passage {
            past_coat,
            past_both: past_coat * rest(self.sheen_color.max_element() * sheen_albedo.min(1.0)),
            sheen_albedo,
        }
    }

    /// A reflection off the coat, and whether it is above the coat.
    #[inline(always)]
    pub fn sample_coat(&self, view: Vector<S>, square: Square<S>) -> (Vector<S>, Mask<S>) {
        let view = self.coat_frame.local(view);
        let direction = mirrored(view, self.coat_facets.sample(view, square));
        (self.coat_frame.world(direction), direction.z.simd_gt(0.0))
    }

    /// The coat's value and density, and where there are any.
    #[inline(always)]
    pub fn eval_coat(&self, view: Vector<S>, light: Vector<S>) -> (Float<S>, Float<S>, Mask<S>) {
        let (view, light) = (self.coat_frame.local(view), self.coat_frame.local(light));
        let glint = self.coat_facets.reflection(view, light);
        let reflectance = self.coat * fresnel::schlick(float(view.simd(), COAT_REFLECTANCE), glint.cosine);
        (reflectance * glint.value, glint.density, light.z.simd_gt(0.0) & view.z.simd_gt(0.0))
    }

    /// Dimmed alike from both ends wherever it would return more than all the light.
    #[inline(always)]
    pub fn eval_sheen(
        &self,
        (view, out): (Vector<S>, &Passage<S>),
        (light, into): (Vector<S>, &Passage<S>),
    ) -> Vector<S> {
        let share = out.past_coat.min(into.past_coat) / out.sheen_albedo.max(into.sheen_albedo).max(1.0);
        self.sheen_color * (self.sheen.value(view, light) * share)
    }
}
