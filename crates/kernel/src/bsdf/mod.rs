//! The BSDFs: how each kind of material scatters light under the path tracer.
//!
//! Directions are unit vectors that point away from the surface, in a frame whose z is the normal on the viewer's side.

mod albedo;
mod conductor;
mod diffuse;
mod fold;
pub mod fresnel;
mod glass;
mod gloss;
mod layers;
mod measure;
mod metal;
mod microfacet;
pub mod phong;
mod principled;
mod rough_glass;
mod sheen;
mod spill;
pub mod subsurface;
mod thin_film;

pub use albedo::AlbedoTables;
pub use conductor::Conductor;
pub use diffuse::Diffuse;
pub use glass::{Glass, half_of, ior};
pub(crate) use layers::COAT_REFLECTANCE;
pub use metal::Metal;
pub use phong::Phong;
pub use principled::Principled;
pub use rough_glass::RoughGlass;
pub use subsurface::Subsurface;
use tsuya_compile::material::Kind;

use crate::inputs::Inputs;
use crate::sampler::{Dimension, Sampler};
use crate::warp::Square;
use tsuya_lanes::*;

/// Up to this roughness, a reflection or refraction is a picture with edges of its own.
const POLISHED: f32 = 0.1;

/// Up to this one, it throws a caustic.
const SPECULAR: f32 = 0.6;

/// Work that is compiled for each BSDF.
pub trait WithBsdf<'a, L: Lanes> {
    type Output;

    fn run<B: Bsdf<'a, L>>(self) -> Self::Output;
}

/// The list of BSDFs. `None` for the kinds that have none.
#[inline(always)]
pub fn with_bsdf<'a, L: Lanes, W: WithBsdf<'a, L>>(kind: Kind, work: W) -> Option<W::Output> {
    Some(match kind {
        Kind::Diffuse => work.run::<Diffuse<L>>(),
        Kind::Metal => work.run::<Metal<L>>(),
        Kind::Glass => work.run::<Glass<L>>(),
        Kind::Phong => work.run::<Phong<L>>(),
        Kind::Conductor => work.run::<Conductor<L>>(),
        Kind::RoughGlass => work.run::<RoughGlass<L>>(),
        Kind::Principled => work.run::<Principled<L>>(),
        Kind::Subsurface => work.run::<Subsurface<L>>(),
        Kind::Medium | Kind::None => return None,
    })
}

/// Where BSDFs are loaded: a point, seen from one direction.
pub struct ShadingPoint<'a, 'b, L: Lanes> {
    pub inputs: Inputs<'b, L>,
    pub albedos: &'a AlbedoTables,
    pub frame: Frame<L>,
    pub view: Vector<L>,
    /// Where bodies are nested or disperse.
    pub surroundings: Option<&'b Surroundings<L>>,
}

/// What a material's index depends on beside its own inputs.
pub struct Surroundings<L: Lanes> {
    /// The index before the surface's front.
    pub ior: Float<L>,
    /// The [shift](crate::spectrum::shift) of the path's wavelength.
    pub shift: Float<L>,
}

impl<'a, 'b, L: Lanes> ShadingPoint<'a, 'b, L> {
    #[inline(always)]
    pub fn new(albedos: &'a AlbedoTables, inputs: Inputs<'b, L>, glossy: bool) -> Self {
        let normal = inputs.normal();
        let frame = Frame::around(if glossy { inputs.mirror_safe(normal) } else { normal.0 });
        let view = frame.local(inputs.surface.view);
        Self { inputs, albedos, frame, view: Vector { z: view.z.max(1e-6), ..view }, surroundings: None }
    }
}

/// The uniform numbers that one scattering may use.
pub trait Draws<L: Lanes> {
    fn direction(&self) -> Square<L>;
    fn lobe(&self) -> Float<L>;
}

impl<L: Lanes> Draws<L> for Sampler<'_, L> {
    #[inline(always)]
    fn direction(&self) -> Square<L> {
        self.pair(Dimension::Direction)
    }

    #[inline(always)]
    fn lobe(&self) -> Float<L> {
        self.single(Dimension::Lobe)
    }
}

pub struct BsdfSample<L: Lanes> {
    pub direction: Vector<L>,
    /// The finished factor for the path: value over pdf. Zero where the path is absorbed.
    pub weight: Vector<L>,
    /// As `eval` gives it. 0 for a delta lobe, such as a mirror's, of which `eval` knows nothing.
    pub pdf: Float<L>,
}

impl<L: Lanes> BsdfSample<L> {
    #[inline(always)]
    fn new(direction: Vector<L>, BsdfEval { value, pdf }: BsdfEval<L>, delta: Mask<L>, valid: Mask<L>) -> Self {
        Self { direction, weight: (value / pdf).only(valid & pdf.gt(1e-30)), pdf: only(pdf, !delta) }
    }
}

#[derive(Clone, Copy)]
pub struct BsdfEval<L: Lanes> {
    /// The BSDF times the cosine of the light's direction.
    pub value: Vector<L>,
    /// How likely `sample` is to choose that direction, per solid angle.
    pub pdf: Float<L>,
}

impl<L: Lanes> BsdfEval<L> {
    #[inline(always)]
    fn zero(lanes: L) -> Self {
        Self { value: Vector::zero(lanes), pdf: float(lanes, 0.0) }
    }

    /// Counts a lobe where `mask` is set.
    #[inline(always)]
    fn add(&mut self, value: Vector<L>, pdf: Float<L>, mask: Mask<L>) {
        (self.value, self.pdf) = (self.value + value.only(mask), self.pdf + only(pdf, mask));
    }
}

/// `view` is always that of the [`ShadingPoint`] that it was loaded at.
pub trait Bsdf<'a, L: Lanes>: Sized {
    /// Whether the view matters to it.
    const GLOSSY: bool = true;
    /// Whether light may ever go through it. A scene with no body to enter runs less code for one that says no.
    const TRANSMITS: bool = true;

    fn load(point: &ShadingPoint<'a, '_, L>) -> Self;

    /// Loads it where it will stay. One that is large can spare itself a copy by this.
    #[inline(always)]
    fn load_into<'b>(place: &'b mut Option<Self>, point: &ShadingPoint<'a, '_, L>) -> &'b Self {
        place.insert(Self::load(point))
    }

    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L>;

    fn eval(&self, view: Vector<L>, light: Vector<L>) -> BsdfEval<L>;

    /// For the denoiser: its colour, and where it is smooth enough to show other things in its place.
    fn guide(&self, lanes: L) -> (Vector<L>, Mask<L>);

    /// Where it has only delta lobes, so that sampling a light is of no use.
    #[inline(always)]
    fn is_delta(&self, lanes: L) -> Mask<L> {
        Mask::splat(lanes, false)
    }

    /// Where, from any view, it is like a blurred mirror or glass, which throws a blurred caustic. It must be reciprocal.
    #[inline(always)]
    fn is_specular(&self, lanes: L) -> Mask<L> {
        Mask::splat(lanes, false)
    }

    /// How much of a backdrop it shows, as a mirror or glass does, in what it reflects and in what it lets through.
    #[inline(always)]
    fn clarity(&self, lanes: L) -> [Float<L>; 2] {
        [float(lanes, 0.0); 2]
    }

    /// For an observer: where the view is past the critical angle.
    #[inline(always)]
    fn traps(&self, view: Vector<L>) -> Mask<L> {
        Mask::splat(view.lanes(), false)
    }

    /// Where a direction with a negative z goes through the surface.
    #[inline(always)]
    fn transmits(&self, lanes: L) -> Mask<L> {
        Mask::splat(lanes, false)
    }
}

/// The [clarity](Bsdf::clarity) of a reflection.
#[inline(always)]
fn polish<L: Lanes>(roughness: Float<L>) -> Float<L> {
    math::saturate(roughness.mul_add(-2.0 / SPECULAR, 2.0))
}

/// The mirror image of a direction about the normal.
#[inline(always)]
fn reflect<L: Lanes>(view: Vector<L>) -> Vector<L> {
    Vector::new(-view.x, -view.y, view.z)
}

/// A direction's image in the surface.
#[inline(always)]
fn below<L: Lanes>(direction: Vector<L>) -> Vector<L> {
    Vector { z: -direction.z, ..direction }
}
