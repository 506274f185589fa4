//! Phong's reflection model, and the nearest thing to it that a path can scatter from.

use std::f32::consts::{FRAC_1_PI, TAU};

use tsuya_compile::material::Row;

use super::{Diffuse, Draws, Evaluated, Material, Scattered, reflect};
use crate::lanes::math::pow;
use crate::lanes::*;
use crate::surface::Surface;
use crate::warp;

pub struct Phong<S: Simd> {
    /// Kd.
    pub diffuse: Vector<S>,
    /// Ks.
    pub specular: Vector<S>,
    /// n.
    pub shininess: Float<S>,
}

impl<S: Simd> Phong<S> {
    /// Kd max(N·L, 0) + Ks max(R·V, 0)ⁿ, and nothing at all where N·L ≤ 0.
    #[inline(always)]
    pub fn reflection(&self, normal: Vector<S>, view: Vector<S>, light: Vector<S>) -> Vector<S> {
        let cosine = normal.dot(light);
        let mirrored = (-light).along(normal, cosine * 2.0);
        let highlight = pow(mirrored.dot(view).min(1.0), self.shininess);
        (self.diffuse * cosine).along(self.specular, highlight).only(cosine.simd_gt(0.0))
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

impl<S: Simd> Material<S> for Phong<S> {
    /// Dimmed where it would return more light than it gets, which the ray caster's formula is free to do.
    #[inline(always)]
    fn load(rows: &Gather<S, Row>, surface: &Surface<S>) -> Self {
        let (color, shininess) = rows.group(0);
        let phong = Self { diffuse: color * surface.tint, specular: rows.group(1).0, shininess };
        let excess = (phong.diffuse + phong.highlight_albedo()).max_element().max(1.0);
        Self { diffuse: phong.diffuse / excess, specular: phong.specular / excess, shininess }
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let matte =
            Diffuse { color: self.diffuse, ball: Mask::splat(view.simd(), false) }.sample(view, draws).direction;
        let glossy = Frame::around(reflect(view)).world(warp::cosine_power(draws.direction(), self.shininess));
        let direction = Vector::select(draws.lobe().simd_lt(self.highlight_chance()), glossy, matte);
        let Evaluated { value, density } = self.eval(view, direction);
        Scattered { direction, weight: (value / density).only(density.simd_gt(0.0)) }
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
