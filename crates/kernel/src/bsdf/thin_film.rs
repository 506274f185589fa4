//! The colours of a thin film: Airy's sum of the waves that go back and forth within it, integrated over the spectrum
//! term by term (Belcour and Barla 2017, "A practical extension to microfacet theory for the modeling of varying
//! iridescence"), with the inputs of `KHR_materials_iridescence`.

use std::f32::consts::TAU;

use tsuya_compile::material::Slot;
use tsuya_lanes::math::{exp, lerp, one_minus, sin_cos_turns};
use tsuya_lanes::*;
use tsuya_scene::Principled;

use crate::inputs::Inputs;

/// How many terms of the series are kept.
const ORDERS: usize = 4;

/// The extension's Gaussian fit of CIE X, X again, Y and Z over the wavenumber, per micrometre: the relative height,
/// the centre and half the variance of each.
const GAUSSIANS: [[f32; 3]; 4] =
    [[5.4856, 1.681, 4.3278e-3], [0.9747, 2.2399, 4.5282e-3], [4.4201, 1.7953, 9.3046e-3], [5.2481, 2.2084, 6.6121e-3]];
/// What those count for in linear red, green and blue.
const PRIMARIES: [[f32; 4]; 3] = [
    [3.240_454, 3.240_454, -1.537_138, -0.498_531],
    [-0.969_266, -0.969_266, 1.876_011, 0.041_556],
    [0.055_643, 0.055_643, -0.204_026, 1.057_225],
];

#[derive(Clone, Copy)]
pub struct ThinFilm<L: Lanes> {
    pub present: Mask<L>,
    amount: Float<L>,
    ior: Float<L>,
    /// In micrometres.
    thickness: Float<L>,
}

impl<L: Lanes> ThinFilm<L> {
    /// `None` if no lane has one.
    #[inline(always)]
    pub fn load(inputs: &Inputs<L>) -> Option<Self> {
        if !inputs.materials.any_nonzero(Slot::Iridescence) {
            return None;
        }
        let amount = inputs.share(Slot::Iridescence);
        let (inputs, iors) = (inputs.within(amount.gt(0.0)), Principled::FILM_IORS);
        if !inputs.mask.any() {
            return None;
        }
        let ior = inputs.get(Slot::IridescenceIor).x.max(*iors.start()).min(*iors.end());
        let nanometres = inputs.get(Slot::IridescenceThickness).x.max(0.0).min(*Principled::FILM_THICKNESSES.end());
        Some(Self { present: inputs.mask, amount, ior, thickness: nanometres * 1e-3 })
    }

    #[inline(always)]
    pub fn splat(lanes: L, [amount, ior, nanometres]: [f32; 3]) -> Self {
        let (present, thickness) = (Mask::splat(lanes, true), float(lanes, nanometres * 1e-3));
        Self { present, amount: float(lanes, amount), ior: float(lanes, ior), thickness }
    }

    /// Where `wanted`, takes the `bare` reflectance of a base toward that with the film on it.
    #[inline(always)]
    pub fn over(&self, head_on: Vector<L>, cosine: Float<L>, bare: Vector<L>, wanted: Mask<L>) -> Vector<L> {
        let mask = self.present & wanted;
        if !mask.any() {
            return bare;
        }
        mask.select(bare.along(self.reflectance(cosine.lanes(), head_on, cosine) - bare, self.amount), bare)
    }

    /// The share that is not let through and the tint of that, from those of bare glass. The film reflects alike from both
    /// sides, so it goes by the cosine on the thinner one. As in glTF, its brightest channel dims all that goes through.
    #[inline(always)]
    pub fn on_glass(
        &self,
        head_on: Vector<L>,
        [cos_in, cos_out]: [Float<L>; 2],
        bare: Float<L>,
        tint: Vector<L>,
    ) -> (Float<L>, Vector<L>) {
        let film = self.reflectance(bare.lanes(), head_on, cos_in.min(cos_out));
        let (share, color) =
            (lerp(bare, film.max_element(), self.amount), (tint * bare).along(film - tint * bare, self.amount));
        (self.present & cos_out.gt(0.0)).select((share, color / share.max(1e-12)), (bare, tint))
    }

    /// For unpolarised light from the air, on a clear base that reflects `head_on` when it is bare.
    #[inline(never)]
    #[simd]
    fn reflectance(&self, lanes: L, head_on: Vector<L>, cosine: Float<L>) -> Vector<L> {
        let (outside, ior) = (cosine.max(1e-4).min(1.0), self.ior);
        let within = refracted_cosine(outside, ior.recip());
        let fringes = fringes(ior * self.thickness * within * 2.0);
        // Fresnel's amplitudes, for each of the two polarisations. Their signs are the shifts of phase.
        let top = [contrast(outside, ior * within), contrast(ior * outside, within)];
        let mut channels = [float(lanes, 0.0); 3];
        for (channel, head_on) in head_on.axes().into_iter().enumerate() {
            // One over the base's index, which is 0 for a perfect mirror.
            let per_ior = contrast(float(lanes, 1.0), head_on.max(0.0).min(1.0).sqrt());
            let below = refracted_cosine(outside, per_ior);
            let bottom = [contrast(ior * within * per_ior, below), contrast(within, ior * below * per_ior)];
            let passed = transmittance(top[0], bottom[0], &fringes[channel])
                + transmittance(top[1], bottom[1], &fringes[channel]);
            channels[channel] = one_minus(passed * 0.5);
        }
        Vector::new(channels[0], channels[1], channels[2]).clamp(0.0, 1.0)
    }
}

#[inline(always)]
fn contrast<L: Lanes>(one: Float<L>, other: Float<L>) -> Float<L> {
    (one - other) / (one + other)
}

/// Snell's law, into a medium whose index is 1 / `ratio` and no less than 1.
#[inline(always)]
fn refracted_cosine<L: Lanes>(cosine: Float<L>, ratio: Float<L>) -> Float<L> {
    (cosine * ratio).mul_add(cosine * ratio, one_minus(ratio * ratio).max(0.0)).sqrt()
}

/// With a and b the amplitudes, Airy's (1 - a²)(1 - b²) / (1 + a²b² + 2ab cos δ) as a series in cos mδ.
#[inline(always)]
fn transmittance<L: Lanes>(top: Float<L>, bottom: Float<L>, fringes: &[Float<L>; ORDERS]) -> Float<L> {
    let (echo, mut series) = (-top * bottom, float(top.lanes(), 0.0));
    for fringe in fringes.iter().rev() {
        series = (series + *fringe) * echo;
    }
    one_minus(top * top) * one_minus(bottom * bottom) / one_minus(echo * echo).max(1e-12) * series.mul_add(2.0, 1.0)
}

/// By channel, its mean of cos mδ for each order m, where δ is the phase of a detour of this many micrometres.
#[inline(always)]
fn fringes<L: Lanes>(detour: Float<L>) -> [[Float<L>; ORDERS]; 3] {
    let lanes = detour.lanes();
    let areas = GAUSSIANS.map(|[height, _, spread]| height * spread.sqrt());
    // Each channel's weights sum to 1, so a flat spectrum stays grey.
    let totals = PRIMARIES.map(|row| row[0] * areas[0] + row[1] * areas[1] + row[2] * areas[2] + row[3] * areas[3]);
    let mut sums = [[float(lanes, 0.0); ORDERS]; 3];
    for (index, [_, center, spread]) in GAUSSIANS.into_iter().enumerate() {
        // A Gaussian's mean of cos mδ is cos mδ at its centre, faded to the power m².
        let (first, fade) = (sin_cos_turns(detour * center).1, exp(detour * detour * (-spread * TAU * TAU)).max(1e-6));
        let (mut before, mut cosine, mut faded, mut step) = (float(lanes, 1.0), first, fade, fade);
        for order in 0..ORDERS {
            for (channel, sums) in sums.iter_mut().enumerate() {
                sums[order] += cosine * faded * (PRIMARIES[channel][index] * areas[index] / totals[channel]);
            }
            (before, cosine) = (cosine, (first * 2.0).mul_sub(cosine, before));
            // The floors keep the powers from going subnormal, which is slow.
            step = (step * fade * fade).max(1e-12);
            faded = faded.max(1e-12) * step;
        }
    }
    sums
}
