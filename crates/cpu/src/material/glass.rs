//! Smooth glass: Snell's law, total internal reflection and Fresnel's reflectance.

use tsuya_compile::material::Row;
use tsuya_scene::Fresnel;

use super::{Draws, Evaluated, Material, Scattered, reflect};
use crate::lanes::math::safe_sqrt;
use crate::lanes::*;
use crate::surface::Surface;

pub struct Glass<S: Simd> {
    /// The index of refraction on the viewer's side over that on the other.
    pub ratio: Float<S>,
    /// A [`Fresnel`] variant.
    pub fresnel: Uint<S>,
}

impl<S: Simd> Material<S> for Glass<S> {
    const SPECULAR: bool = true;

    #[inline(always)]
    fn load(rows: &Gather<S, Row>, surface: &Surface<S>) -> Self {
        let ior = rows.group(0).1;
        Self { ratio: surface.contact.front.select(ior.recip(), ior), fresnel: rows.group(1).1.to_bits() }
    }

    #[inline(always)]
    fn sample(&self, view: Vector<S>, draws: &impl Draws<S>) -> Scattered<S> {
        let cos_in = view.z.max(1e-6);
        // Snell's law: the sine beyond is `ratio` times the sine here. Past 1, all light is reflected.
        let ratio_squared = self.ratio * self.ratio;
        let cos_out_squared = (cos_in * cos_in).mul_add(ratio_squared, -ratio_squared + 1.0);
        let cos_out = safe_sqrt(cos_out_squared);
        let reflects = cos_out_squared.simd_le(0.0) | draws.lobe().simd_lt(self.reflectance(cos_in, cos_out));
        let refracted = Vector::new(-view.x * self.ratio, -view.y * self.ratio, -cos_out);
        let direction = Vector::select(reflects, reflect(Vector { z: cos_in, ..view }), refracted);
        Scattered { direction, weight: Vector::all(float(view.simd(), 1.0)) }
    }

    #[inline(always)]
    fn eval(&self, view: Vector<S>, _: Vector<S>) -> Evaluated<S> {
        Evaluated { value: Vector::zero(view.simd()), density: float(view.simd(), 0.0) }
    }
}

impl<S: Simd> Glass<S> {
    #[inline(always)]
    fn reflectance(&self, cos_in: Float<S>, cos_out: Float<S>) -> Float<S> {
        let none = float(cos_in.token(), 0.0);
        let approximate = self.fresnel.simd_eq(Fresnel::Schlick as u32).select(schlick(self.ratio, cos_in), none);
        self.fresnel.simd_eq(Fresnel::Exact as u32).select(fresnel(self.ratio, cos_in, cos_out), approximate)
    }
}

/// The mean of the reflectances for both polarisations.
#[inline(always)]
fn fresnel<S: Simd>(ratio: Float<S>, cos_in: Float<S>, cos_out: Float<S>) -> Float<S> {
    let across = (ratio * cos_in - cos_out) / (ratio * cos_in + cos_out);
    let along = (cos_in - ratio * cos_out) / (cos_in + ratio * cos_out);
    across.mul_add(across, along * along) * 0.5
}

/// r0 + (1 - r0)(1 - c)⁵. A ratio and its inverse have the same r0.
#[inline(always)]
fn schlick<S: Simd>(ratio: Float<S>, cos_in: Float<S>) -> Float<S> {
    let amplitude = (ratio - 1.0) / (ratio + 1.0);
    let (r0, grazing) = (amplitude * amplitude, -cos_in + 1.0);
    (-r0 + 1.0).mul_add(grazing * grazing * grazing * grazing * grazing, r0)
}
