//! Wavelengths, for the paths that meet glass that disperses.
//!
//! Red, green and blue each stand for a band with the shape of a tent, about the dominant wavelength of that primary of
//! sRGB. Each band's weights have a mean of 1, so white stays white.

use tsuya_lanes::math::{one_minus, safe_sqrt};
use tsuya_lanes::*;

use crate::warp;

/// In micrometres.
pub const CENTERS: [f32; 3] = [0.611, 0.549, 0.464];
const HALF_WIDTH: f32 = 0.065;
/// Fraunhofer's lines F, d and C. The index is given at d, and Abbe's number tells how it differs between the others.
const LINES: [f32; 3] = [0.486_13, 0.587_56, 0.656_27];

/// A path's wavelength, and what multiplies its `throughput` once it keeps to that.
#[inline(always)]
pub fn sample<L: Lanes>(throughput: Vector<L>, draw: Float<L>) -> (Float<L>, Vector<L>) {
    let (chances, lanes) = (shares(throughput), draw.lanes());
    let (channel, draw) = choose_channel(chances, draw);
    let (signed, centers) = (
        draw.mul_sub(2.0, 1.0),
        Vector::new(float(lanes, CENTERS[0]), float(lanes, CENTERS[1]), float(lanes, CENTERS[2])),
    );
    let offset = one_minus(safe_sqrt(one_minus(signed.abs()))).copysign(signed);
    let wavelength = offset.mul_add(0.9999 * HALF_WIDTH, channel.dot(centers));
    let bands = (Vector::one(lanes) - (centers - Vector::all(wavelength)).abs() * (1.0 / HALF_WIDTH)).clamp(0.0, 1.0);
    (wavelength, bands / bands.dot(chances).max(f32::MIN_POSITIVE))
}

/// By Cauchy's law, how far the index at a wavelength is from that at d, over how far that at F is from that at C.
#[inline(always)]
pub fn shift<L: Lanes>(wavelength: Float<L>) -> Float<L> {
    let [blue, yellow, red] = LINES.map(|line| (line * line).recip());
    only(((wavelength * wavelength).max(1e-6).recip() - yellow) * (blue - red).recip(), wavelength.gt(0.0))
}

/// Each channel's share of a colour.
#[inline(always)]
pub fn shares<L: Lanes>(color: Vector<L>) -> Vector<L> {
    color / (color.x + color.y + color.z).max(f32::MIN_POSITIVE)
}

/// A colour that is 1 in one channel, chosen by its chance, and a fresh draw.
#[inline(always)]
pub fn choose_channel<L: Lanes>(chances: Vector<L>, draw: Float<L>) -> (Vector<L>, Float<L>) {
    let (is_red, draw) = warp::choose(draw, chances.x);
    let (is_green, later) = warp::choose(draw, chances.y / (chances.y + chances.z).max(f32::MIN_POSITIVE));
    let one = float(draw.lanes(), 1.0);
    (
        Vector::new(only(one, is_red), only(one, !is_red & is_green), only(one, !is_red & !is_green)),
        is_red.select(draw, later),
    )
}
