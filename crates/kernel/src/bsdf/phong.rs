//! Phong's reflection model, and the nearest thing to it that a path can scatter from.

use std::f32::consts::{FRAC_1_PI, TAU};

use tsuya_compile::material::{Kind, Slot};

use super::{Bsdf, BsdfEval, BsdfSample, Draws, ShadingPoint, reflect};
use crate::inputs::Inputs;
use crate::warp;
use tsuya_lanes::math::pow;
use tsuya_lanes::*;

pub struct Phong<L: Lanes> {
    /// Kd.
    pub diffuse: Vector<L>,
    /// Ks.
    pub specular: Vector<L>,
    /// n.
    pub shininess: Float<L>,
}

/// The parts of Phong's formula for one light.
pub struct Reflection<L: Lanes> {
    /// N·L, R and R·V.
    pub cosine: Float<L>,
    pub mirrored: Vector<L>,
    pub alignment: Float<L>,
    /// Kd max(N·L, 0) and Ks max(R·V, 0)ⁿ. Both are nothing where N·L ≤ 0.
    pub diffuse: Vector<L>,
    pub specular: Vector<L>,
}

impl<L: Lanes> Phong<L> {
    /// The nearest look of any material.
    #[inline(always)]
    pub fn look(inputs: &Inputs<L>) -> Self {
        let specular = inputs.get(Slot::LookSpecular).clamp(0.0, f32::MAX);
        // A metal's highlight has its colour.
        let metal = inputs.of_kind(Kind::Metal) | inputs.of_kind(Kind::Conductor);
        let specular = metal.select(specular * inputs.surface.tint, specular);
        Self {
            diffuse: inputs.color(Slot::LookDiffuse),
            specular,
            shininess: inputs.get(Slot::LookShininess).x.max(0.0),
        }
    }

    #[inline(always)]
    pub fn reflection(&self, normal: Vector<L>, view: Vector<L>, light: Vector<L>) -> Reflection<L> {
        let cosine = normal.dot(light);
        let mirrored = (-light).along(normal, cosine * 2.0);
        let (alignment, lit) = (mirrored.dot(view).min(1.0), cosine.gt(0.0));
        let (diffuse, specular) =
            ((self.diffuse * cosine).only(lit), (self.specular * pow(alignment, self.shininess)).only(lit));
        Reflection { cosine, mirrored, alignment, diffuse, specular }
    }

    /// The most light that the highlight returns: 2 Ks / (n + 1).
    #[inline(always)]
    fn highlight_albedo(&self) -> Vector<L> {
        self.specular * 2.0 / (self.shininess + 1.0)
    }

    #[inline(always)]
    fn highlight_chance(&self) -> Float<L> {
        let highlight = self.highlight_albedo().max_element();
        highlight / (highlight + self.diffuse.max_element()).max(f32::MIN_POSITIVE)
    }
}

impl<L: Lanes> Bsdf<'_, L> for Phong<L> {
    const TRANSMITS: bool = false;

    /// Dimmed where it would return more light than it gets, which the ray caster's formula is free to do.
    #[inline(always)]
    fn load(ShadingPoint { inputs, .. }: &ShadingPoint<L>) -> Self {
        let phong = Self::look(inputs);
        let excess = (phong.diffuse + phong.highlight_albedo()).max_element().max(1.0);
        Self { diffuse: phong.diffuse / excess, specular: phong.specular / excess, ..phong }
    }

    #[inline(always)]
    fn guide(&self, lanes: L) -> (Vector<L>, Mask<L>) {
        (self.diffuse, Mask::splat(lanes, false))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L> {
        let (matte, lanes) = (warp::cosine(draws.direction()), view.lanes());
        let glossy = Frame::around(reflect(view)).world(warp::cosine_power(draws.direction(), self.shininess));
        let direction = draws.lobe().lt(self.highlight_chance()).select(glossy, matte);
        BsdfSample::new(direction, self.eval(view, direction), Mask::splat(lanes, false), Mask::splat(lanes, true))
    }

    /// Scaled by 1 / π, so that a light looks the same under both methods. Behind the mirror direction there is no
    /// highlight, even for n = 0.
    #[inline(always)]
    fn eval(&self, view: Vector<L>, light: Vector<L>) -> BsdfEval<L> {
        let (alignment, zero) = (reflect(view).dot(light), float(view.lanes(), 0.0));
        let highlight = alignment.gt(0.0).select(pow(alignment.min(1.0), self.shininess), zero);
        let chance = self.highlight_chance();
        let pdf = chance * highlight * (self.shininess + 1.0) / TAU + (-chance + 1.0) * light.z * FRAC_1_PI;
        let above = light.z.gt(0.0);
        let value = (self.diffuse * light.z).along(self.specular, highlight) * FRAC_1_PI;
        BsdfEval { value: value.only(above), pdf: above.select(pdf, zero) }
    }
}
