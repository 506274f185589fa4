//! How much light a smooth boundary reflects, and where the rest goes.

use tsuya_scene::Fresnel;

use tsuya_lanes::math::{one_minus, safe_sqrt, saturate};
use tsuya_lanes::*;

/// (1 - cos)⁵.
#[inline(always)]
pub fn grazing<L: Lanes>(cosine: Float<L>) -> Float<L> {
    let grazing = saturate(one_minus(cosine));
    (grazing * grazing) * (grazing * grazing) * grazing
}

/// r0 + (1 - r0)(1 - cos)⁵.
#[inline(always)]
pub fn schlick<L: Lanes>(head_on: Float<L>, cosine: Float<L>) -> Float<L> {
    one_minus(head_on).mul_add(grazing(cosine), head_on)
}

#[inline(always)]
pub fn schlick_color<L: Lanes>(head_on: Vector<L>, cosine: Float<L>) -> Vector<L> {
    head_on.along(Vector::one(cosine.lanes()) - head_on, grazing(cosine))
}

/// The mean of Schlick's curve over all directions, weighed by their cosines.
#[inline(always)]
pub fn mean_schlick<L: Lanes>(head_on: Vector<L>) -> Vector<L> {
    (head_on * 20.0 + Vector::one(head_on.lanes())) * (1.0 / 21.0)
}

/// r0. An index and its inverse have the same.
#[inline(always)]
pub fn head_on<L: Lanes>(ior: Float<L>) -> Float<L> {
    let amplitude = (ior - 1.0) / (ior + 1.0);
    amplitude * amplitude
}

/// Of a metal with the complex index `eta` + i `k`, for unpolarised light.
#[inline(always)]
pub fn metal<L: Lanes>(eta: Float<L>, k: Float<L>, cosine: Float<L>) -> Float<L> {
    let (cos_squared, sin_squared) = (cosine * cosine, one_minus(cosine * cosine));
    // With a + i b the root of (eta + i k)² - sin², these are a² + b² and 2 a cos.
    let real = eta * eta - k * k - sin_squared;
    let norm = real.mul_add(real, eta * eta * k * k * 4.0).sqrt();
    let cross = safe_sqrt((norm + real) * 2.0) * cosine;
    let across = (norm + cos_squared - cross) / (norm + cos_squared + cross).max(f32::MIN_POSITIVE);
    let (even, odd) = (cos_squared.mul_add(norm, sin_squared * sin_squared), cross * sin_squared);
    saturate(across * (even + 1e-30) / (even + odd + 1e-30))
}

/// Between two clear media.
#[derive(Clone, Copy)]
pub struct Dielectric<L: Lanes> {
    /// The index of refraction on the viewer's side over that on the other.
    pub ratio: Float<L>,
    /// A [`Fresnel`] variant.
    pub fresnel: Uint<L>,
    /// Scales the reflectance wherever light can refract.
    pub specular: Float<L>,
}

impl<L: Lanes> Dielectric<L> {
    /// The reflectance, and the cosine of the refracted direction.
    #[inline(always)]
    pub fn split(&self, cos_in: Float<L>) -> (Float<L>, Float<L>) {
        // Snell's law: the sine beyond is `ratio` times the sine here. Past 1, all light is reflected.
        let (ratio, ratio_squared) = (self.ratio, self.ratio * self.ratio);
        let cos_out_squared = (cos_in * cos_in).mul_add(ratio_squared, one_minus(ratio_squared));
        let cos_out = safe_sqrt(cos_out_squared);
        // Fresnel's equations, for each of the two polarisations.
        let across = (ratio * cos_in - cos_out) / (ratio * cos_in + cos_out);
        let along = (cos_in - ratio * cos_out) / (cos_in + ratio * cos_out);
        let approximate = only(schlick(head_on(ratio), cos_in), self.fresnel.eq(Fresnel::Schlick as u32));
        let partial =
            self.fresnel.eq(Fresnel::Exact as u32).select(across.mul_add(across, along * along) * 0.5, approximate);
        (cos_out_squared.gt(0.0).select(partial * self.specular, float(ratio.lanes(), 1.0)), cos_out)
    }
}
