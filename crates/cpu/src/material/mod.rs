//! How each material scatters light under the path tracer.
//!
//! Directions are unit vectors that point away from the surface, in a frame whose z is the normal on the viewer's side.

mod diffuse;
mod glass;
mod metal;
pub mod phong;

pub use diffuse::Diffuse;
pub use glass::Glass;
pub use metal::Metal;
pub use phong::Phong;
use tsuya_compile::material::Row;

use crate::lanes::*;
use crate::random::{Dimension, Random};
use crate::surface::Surface;
use crate::warp::Square;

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
    /// Below the surface where light goes through it.
    pub direction: Vector<S>,
    /// The finished factor for the path: value over density. Zero where the path is absorbed.
    pub weight: Vector<S>,
}

pub struct Evaluated<S: Simd> {
    /// The BSDF times the cosine of the light's direction.
    pub value: Vector<S>,
    /// How likely `sample` is to choose that direction, per solid angle.
    pub density: Float<S>,
}

pub trait Material<S: Simd> {
    /// Whether it scatters only into exact directions, so that aiming at a light is of no use.
    const SPECULAR: bool = false;

    fn load(rows: &Gather<S, Row>, surface: &Surface<S>) -> Self;

    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S>;

    fn eval(&self, view: Vector<S>, light: Vector<S>) -> Evaluated<S>;
}

/// The mirror image of a direction about the normal.
#[inline(always)]
fn reflect<S: Simd>(view: Vector<S>) -> Vector<S> {
    Vector::new(-view.x, -view.y, view.z)
}
