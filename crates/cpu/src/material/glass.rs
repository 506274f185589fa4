//! Smooth glass: Snell's law, total internal reflection and Fresnel's reflectance.

use tsuya_compile::material::{Detail, Handle, Slot};
use tsuya_scene::Body;

use super::fresnel::Boundary;
use super::{Draws, Evaluated, Material, Scattered, Site, reflect};
use crate::inputs::Inputs;
use crate::lanes::math::rest;
use crate::lanes::*;

pub struct Glass<S: Simd> {
    boundary: Boundary<S>,
    color: Vector<S>,
    /// A pane. What goes through one is the veil stage's to follow, so only its reflection is left to scatter.
    thin: Mask<S>,
}

#[inline(always)]
pub fn ior<S: Simd>(inputs: &Inputs<S>) -> Float<S> {
    inputs.get(Slot::Ior).x.max(*Body::IORS.start()).min(*Body::IORS.end())
}

/// Light crosses a solid's surface twice, and comes out with its colour.
#[inline(always)]
pub fn half_of<S: Simd>(color: Vector<S>) -> Vector<S> {
    Vector::new(color.x.sqrt(), color.y.sqrt(), color.z.sqrt())
}

/// The reflectance of a pane, with all the light that goes back and forth within it.
#[inline(always)]
fn of_pane<S: Simd>(reflectance: Float<S>) -> Float<S> {
    (reflectance + reflectance) / (reflectance + 1.0)
}

impl<S: Simd> Glass<S> {
    /// Of a pane.
    #[inline(always)]
    pub fn through(&self, view: Vector<S>) -> Vector<S> {
        self.color * rest(of_pane(self.boundary.split(view.z).0))
    }
}

impl<S: Simd> Material<'_, S> for Glass<S> {
    #[inline(always)]
    fn is_exact(&self, simd: S) -> Mask<S> {
        Mask::splat(simd, true)
    }

    #[inline(always)]
    fn load(Site { inputs, .. }: &Site<S>) -> Self {
        let (ior, mut thin) = (ior(inputs), inputs.flagged(Handle::VEILED));
        if thin.any_true() {
            thin &= has(inputs.details().switches, Detail::THIN);
        }
        let ratio = (inputs.surface.contact.front | thin).select(ior.recip(), ior);
        let boundary = Boundary { ratio, fresnel: inputs.variant(), specular: float(inputs.simd(), 1.0) };
        Self { boundary, color: inputs.color(Slot::Color), thin }
    }

    #[inline(always)]
    fn guide(&self, simd: S) -> (Vector<S>, Mask<S>) {
        (self.color, Mask::splat(simd, true))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let ((reflectance, cos_out), ratio) = (self.boundary.split(view.z), self.boundary.ratio);
        let reflects = self.thin | draws.lobe().simd_lt(reflectance);
        let direction =
            Vector::select(reflects, reflect(view), Vector::new(-view.x * ratio, -view.y * ratio, -cos_out));
        let reflected = Vector::all(self.thin.select(of_pane(reflectance), float(view.simd(), 1.0)));
        Scattered {
            direction,
            weight: Vector::select(reflects, reflected, half_of(self.color)),
            density: float(view.simd(), 0.0),
        }
    }

    #[inline(always)]
    fn eval(&self, view: Vector<S>, _: Vector<S>) -> Evaluated<S> {
        Evaluated::zero(view.simd())
    }

    #[inline(always)]
    fn traps(&self, view: Vector<S>) -> Mask<S> {
        self.boundary.split(view.z).1.simd_eq(0.0)
    }

    #[inline(always)]
    fn transmits(&self, _: S) -> Mask<S> {
        !self.thin
    }
}
