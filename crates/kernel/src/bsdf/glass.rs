//! Smooth glass: Snell's law, total internal reflection and Fresnel's reflectance.

use tsuya_compile::material::{Detail, Slot};
use tsuya_scene::Body;

use super::fresnel::Dielectric;
use super::{Bsdf, BsdfEval, BsdfSample, Draws, ShadingPoint, reflect};
use tsuya_lanes::math::one_minus;
use tsuya_lanes::*;

pub struct Glass<L: Lanes> {
    dielectric: Dielectric<L>,
    color: Vector<L>,
    /// A pane. What goes through one is left to `transparency`, so only its reflection is left to scatter.
    thin: Mask<L>,
}

/// The index behind the surface's front over that before it.
#[inline(always)]
pub fn ior<L: Lanes>(ShadingPoint { inputs, surroundings, .. }: &ShadingPoint<L>) -> Float<L> {
    let mut ior = inputs.get(Slot::Ior).x;
    if let Some(around) = surroundings {
        let disperses = inputs.switched(Detail::DISPERSES);
        if disperses.any() {
            ior += only((ior - 1.0) * inputs.get(Slot::Dispersion).x * around.shift, disperses);
        }
        ior /= around.ior;
    }
    ior.max(*Body::IORS.start()).min(*Body::IORS.end())
}

/// Light crosses a solid's surface twice, and comes out with its colour.
#[inline(always)]
pub fn half_of<L: Lanes>(color: Vector<L>) -> Vector<L> {
    Vector::new(color.x.sqrt(), color.y.sqrt(), color.z.sqrt())
}

/// The reflectance of a pane, with all the light that goes back and forth within it.
#[inline(always)]
fn of_pane<L: Lanes>(reflectance: Float<L>) -> Float<L> {
    (reflectance + reflectance) / (reflectance + 1.0)
}

impl<L: Lanes> Glass<L> {
    /// Of a pane.
    #[inline(always)]
    pub fn through(&self, view: Vector<L>) -> Vector<L> {
        self.color * one_minus(of_pane(self.dielectric.split(view.z).0))
    }
}

impl<L: Lanes> Bsdf<'_, L> for Glass<L> {
    #[inline(always)]
    fn is_delta(&self, lanes: L) -> Mask<L> {
        Mask::splat(lanes, true)
    }

    #[inline(always)]
    fn load(point @ ShadingPoint { inputs, .. }: &ShadingPoint<L>) -> Self {
        let (ior, thin) = (ior(point), inputs.switched(Detail::PANE));
        let ratio = (inputs.surface.contact.front | thin).select(ior.recip(), ior);
        let dielectric = Dielectric { ratio, fresnel: inputs.fresnel(), specular: float(inputs.lanes(), 1.0) };
        Self { dielectric, color: inputs.color(Slot::Color), thin }
    }

    #[inline(always)]
    fn clarity(&self, lanes: L) -> [Float<L>; 2] {
        [float(lanes, 1.0); 2]
    }

    #[inline(always)]
    fn guide(&self, lanes: L) -> (Vector<L>, Mask<L>) {
        (self.color, Mask::splat(lanes, true))
    }

    #[inline(always)]
    fn sample(&self, view: Vector<L>, draws: &impl Draws<L>) -> BsdfSample<L> {
        let ((reflectance, cos_out), ratio) = (self.dielectric.split(view.z), self.dielectric.ratio);
        let reflects = self.thin | draws.lobe().lt(reflectance);
        let direction = reflects.select(reflect(view), Vector::new(-view.x * ratio, -view.y * ratio, -cos_out));
        let reflected = Vector::all(self.thin.select(of_pane(reflectance), float(view.lanes(), 1.0)));
        BsdfSample { direction, weight: reflects.select(reflected, half_of(self.color)), pdf: float(view.lanes(), 0.0) }
    }

    #[inline(always)]
    fn eval(&self, view: Vector<L>, _: Vector<L>) -> BsdfEval<L> {
        BsdfEval::zero(view.lanes())
    }

    #[inline(always)]
    fn traps(&self, view: Vector<L>) -> Mask<L> {
        self.dielectric.split(view.z).1.eq(0.0)
    }

    #[inline(always)]
    fn transmits(&self, _: L) -> Mask<L> {
        !self.thin
    }
}
