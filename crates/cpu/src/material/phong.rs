//! Phong's reflection model, and the nearest thing to it that a path can scatter from.

use std::f32::consts::{FRAC_1_PI, TAU};

use tsuya_compile::material::{Kind, Slot};

use super::{Draws, Evaluated, Material, Scattered, Site, reflect};
use crate::inputs::Inputs;
use crate::lanes::math::pow;
use crate::lanes::*;
use crate::warp;

pub struct Phong<S: Simd> {
    /// Kd.
    pub diffuse: Vector<S>,
    /// Ks.
    pub specular: Vector<S>,
    /// n.
    pub shininess: Float<S>,
}

/// The parts of Phong's formula for one light.
pub struct Reflection<S: Simd> {
    /// N·L, R and R·V.
    pub cosine: Float<S>,
    pub mirrored: Vector<S>,
    pub alignment: Float<S>,
    /// Kd max(N·L, 0) and Ks max(R·V, 0)ⁿ. Both are nothing where N·L ≤ 0.
    pub diffuse: Vector<S>,
    pub specular: Vector<S>,
}

impl<S: Simd> Phong<S> {
    /// The nearest look of any material.
    #[inline(always)]
    pub fn look(inputs: &Inputs<S>) -> Self {
        let specular = inputs.get(Slot::LookSpecular).clamp(0.0, f32::MAX);
        // A metal's highlight has its colour.
        let metal = inputs.of_kind(Kind::Metal) | inputs.of_kind(Kind::Conductor);
        let specular = Vector::select(metal, specular * inputs.surface.tint, specular);
        Self {
            diffuse: inputs.color(Slot::LookDiffuse),
            specular,
            shininess: inputs.get(Slot::LookShininess).x.max(0.0),
        }
    }

    #[inline(always)]
    pub fn reflection(&self, normal: Vector<S>, view: Vector<S>, light: Vector<S>) -> Reflection<S> {
        let cosine = normal.dot(light);
        let mirrored = (-light).along(normal, cosine * 2.0);
        let (alignment, lit) = (mirrored.dot(view).min(1.0), cosine.simd_gt(0.0));
        let (diffuse, specular) =
            ((self.diffuse * cosine).only(lit), (self.specular * pow(alignment, self.shininess)).only(lit));
        Reflection { cosine, mirrored, alignment, diffuse, specular }
    }

    /// The most light that the highlight returns: 2 Ks / (n + 1).
    #[inline(always)]
    fn highlight_albedo(&self) -> Vector<S> {
        self.specular * 2.0 / (self.shininess + 1.0)
    }

    #[inline(always)]
    fn highlight_chance(&self) -> Float<S> {
        let highlight = self.highlight_albedo().max_element();
        highlight / (highlight + self.diffuse.max_element()).max(f32::MIN_POSITIVE)
    }
}

impl<S: Simd> Material<'_, S> for Phong<S> {
    /// Dimmed where it would return more light than it gets, which the ray caster's formula is free to do.
    #[inline(always)]
    fn load(Site { inputs, .. }: &Site<S>) -> Self {
        let phong = Self::look(inputs);
        let excess = (phong.diffuse + phong.highlight_albedo()).max_element().max(1.0);
        Self { diffuse: phong.diffuse / excess, specular: phong.specular / excess, ..phong }
    }

    #[inline(always)]
    fn guide(&self, simd: S) -> (Vector<S>, Mask<S>) {
        (self.diffuse, Mask::splat(simd, false))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let (matte, simd) = (warp::cosine(draws.direction()), view.simd());
        let glossy = Frame::around(reflect(view)).world(warp::cosine_power(draws.direction(), self.shininess));
        let direction = Vector::select(draws.lobe().simd_lt(self.highlight_chance()), glossy, matte);
        Scattered::new(direction, self.eval(view, direction), Mask::splat(simd, false), Mask::splat(simd, true))
    }

    /// Scaled by 1 / π, so that a light looks the same under both methods. Behind the mirror direction there is no
    /// highlight, even for n = 0.
    #[inline(always)]
    fn eval(&self, view: Vector<S>, light: Vector<S>) -> Evaluated<S> {
        let (alignment, zero) = (reflect(view).dot(light), float(view.simd(), 0.0));
        let highlight = alignment.simd_gt(0.0).select(pow(alignment.min(1.0), self.shininess), zero);
        let chance = self.highlight_chance();
        let density = chance * highlight * (self.shininess + 1.0) / TAU + (-chance + 1.0) * light.z * FRAC_1_PI;
        let above = light.z.simd_gt(0.0);
        let value = (self.diffuse * light.z).along(self.specular, highlight) * FRAC_1_PI;
        Evaluated { value: value.only(above), density: above.select(density, zero) }
    }
}
