//! How each material scatters light under the path tracer.
//!
//! Directions are unit vectors that point away from the surface, in a frame whose z is the normal on the viewer's side.

mod albedo;
mod conductor;
mod diffuse;
mod facets;
pub mod fresnel;
mod glass;
mod layers;
mod metal;
pub mod phong;
mod principled;
mod rough_glass;
mod sheen;
#[cfg(test)]
mod tests;

pub use albedo::Albedos;
pub use conductor::Conductor;
pub use diffuse::Diffuse;
pub use glass::Glass;
pub use metal::Metal;
pub use phong::Phong;
pub use principled::Principled;
pub use rough_glass::RoughGlass;

use tsuya_compile::rules::POLISHED;

use crate::inputs::Inputs;
use crate::lanes::*;
use crate::random::{Dimension, Random};
use crate::warp::Square;

/// Where materials are loaded: a point, seen from one direction.
pub struct Site<'a, 'b, S: Simd> {
    pub inputs: Inputs<'b, S>,
    pub albedos: &'a Albedos,
    pub frame: Frame<S>,
    pub view: Vector<S>,
}

impl<'a, 'b, S: Simd> Site<'a, 'b, S> {
    #[inline(always)]
    pub fn new(albedos: &'a Albedos, inputs: Inputs<'b, S>, glossy: bool) -> Self {
        let normal = inputs.normal();
        let frame = Frame::around(if glossy { inputs.mirror_safe(normal) } else { normal.0 });
        let view = frame.local(inputs.surface.view);
        Self { inputs, albedos, frame, view: Vector { z: view.z.max(1e-6), ..view } }
    }
}

/// The uniform numbers that one scattering may use.
pub trait Draws<S: Simd> {
    fn direction(&self) -> Square<S>;
    fn lobe(&self) -> Float<S>;
}

impl<S: Simd> Draws<S> for Random<S> {
    #[inline(always)]
    fn direction(&self) -> Square<S> {
        self.pair(Dimension::Direction)
    }

    #[inline(always)]
    fn lobe(&self) -> Float<S> {
        self.single(Dimension::Lobe)
    }
}

pub struct Scattered<S: Simd> {
    pub direction: Vector<S>,
    /// The finished factor for the path: value over density. Zero where the path is absorbed.
    pub weight: Vector<S>,
    /// As `eval` gives it. 0 for an exact direction, such as a mirror's, of which `eval` knows nothing.
    pub density: Float<S>,
}

impl<S: Simd> Scattered<S> {
    #[inline(always)]
    fn new(direction: Vector<S>, Evaluated { value, density }: Evaluated<S>, sharp: Mask<S>, valid: Mask<S>) -> Self {
        Self {
            direction,
            weight: (value / density).only(valid & density.simd_gt(1e-30)),
            density: only(density, !sharp),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Evaluated<S: Simd> {
    /// The BSDF times the cosine of the light's direction.
    pub value: Vector<S>,
    /// How likely `sample` is to choose that direction, per solid angle.
    pub density: Float<S>,
}

impl<S: Simd> Evaluated<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self { value: Vector::zero(simd), density: float(simd, 0.0) }
    }

    /// Counts a lobe where `mask` is set.
    #[inline(always)]
    fn add(&mut self, value: Vector<S>, density: Float<S>, mask: Mask<S>) {
        (self.value, self.density) = (self.value + value.only(mask), self.density + only(density, mask));
    }
}

/// `view` is always that of the [`Site`] that it was loaded at.
pub trait Material<'a, S: Simd> {
    /// Whether the view matters to it.
    const GLOSSY: bool = true;

    fn load(site: &Site<'a, '_, S>) -> Self;

    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S>;

    fn eval(&self, view: Vector<S>, light: Vector<S>) -> Evaluated<S>;

    /// For the denoiser: its colour, and where it is smooth enough to show other things in its place.
    fn guide(&self, simd: S) -> (Vector<S>, Mask<S>);

    /// Where it scatters only into exact directions, so that aiming at a light is of no use.
    #[inline(always)]
    fn is_exact(&self, simd: S) -> Mask<S> {
        Mask::splat(simd, false)
    }

    /// For an observer: where the view is past the critical angle.
    #[inline(always)]
    fn traps(&self, view: Vector<S>) -> Mask<S> {
        Mask::splat(view.simd(), false)
    }

    /// Where a direction with a negative z goes through the surface.
    #[inline(always)]
    fn transmits(&self, simd: S) -> Mask<S> {
        Mask::splat(simd, false)
    }
}

/// The mirror image of a direction about the normal.
#[inline(always)]
fn reflect<S: Simd>(view: Vector<S>) -> Vector<S> {
    Vector::new(-view.x, -view.y, view.z)
}

/// A direction's image in the surface.
#[inline(always)]
fn below<S: Simd>(direction: Vector<S>) -> Vector<S> {
    Vector { z: -direction.z, ..direction }
}
