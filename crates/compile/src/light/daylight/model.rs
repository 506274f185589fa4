//! Hosek and Wilkie's fits to a simulated atmosphere: "An analytic model for full spectral sky-dome radiance" (2012) and
//! "Adding a solar-radiance function to the Hošek-Wilkie skylight model" (2013). Their coefficients are under `LICENSE`.

use std::array;
use std::f32::consts::FRAC_PI_2;

use tsuya_scene::Color;

/// By channel, turbidity, albedo (0 and 1) and Bézier control point: nine terms of the shape, and a radiance.
static SKY: &[u8; 3 * 10 * 2 * 6 * 10 * 4] = include_bytes!("sky.bin");
/// By channel, turbidity and span of elevations: a cubic for the irradiance.
static SUN: &[u8; 3 * 10 * SPANS * 4 * 4] = include_bytes!("sun.bin");
const SPANS: usize = 45;

/// The width of its disk, in degrees.
pub(super) const SUN_ANGLE: f32 = 0.5358;

/// Times the tables' units, which are Mitsuba's. With it, white level ground has a radiance of 1 on the default day.
const EXPOSURE: f32 = 2.8;

fn entry(table: &[u8], index: usize) -> f32 {
    f32::from_le_bytes(table.as_chunks().0[index])
}

fn blend(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// `of_row` gives the value at each whole turbidity, from 1.
fn at_turbidity(turbidity: f32, of_row: impl Fn(usize) -> f32) -> f32 {
    let row = (turbidity as usize - 1).min(8);
    blend(of_row(row), of_row(row + 1), turbidity - 1.0 - row as f32)
}

/// From 0 to 1. Both fits use it, as light changes fastest when the sun is low.
fn height(elevation: f32) -> f32 {
    (elevation / FRAC_PI_2).cbrt()
}

/// On a surface that faces the sun. `elevation` is in radians.
pub(super) fn sun_irradiance(elevation: f32, turbidity: f32) -> Color {
    // A low sun is far brighter at its top. Two points with the spread of the disk give the mean over it.
    let offset = SUN_ANGLE.to_radians() / 4.0;
    let [low, high] = [-offset, offset].map(|own| sunlight((elevation + own).clamp(0.0, FRAC_PI_2), turbidity));
    // A setting sun is redder than sRGB can show.
    low.midpoint(high).max(Color::ZERO) * EXPOSURE
}

fn sunlight(elevation: f32, turbidity: f32) -> Color {
    let span = ((height(elevation) * SPANS as f32) as usize).min(SPANS - 1);
    let past = elevation - FRAC_PI_2 * (span as f32 / SPANS as f32).powi(3);
    let cubic =
        |row: usize| (0..4).rev().fold(0.0, |sum, power| sum * past + entry(SUN, (row * SPANS + span) * 4 + power));
    Color::from(array::from_fn(|channel| at_turbidity(turbidity, |row| cubic(channel * 10 + row))))
}

pub(super) struct Dome([[f32; 10]; 3]);

impl Dome {
    /// `elevation` is the sun's, in radians.
    pub fn new(elevation: f32, turbidity: f32, albedo: Color) -> Self {
        let t = height(elevation);
        let weights: [f32; 6] =
            array::from_fn(|n| [1.0, 5.0, 10.0, 10.0, 5.0, 1.0][n] * t.powi(n as i32) * (1.0 - t).powi(5 - n as i32));
        let term = |channel: usize, term: usize| {
            let curve = |index: usize| (0..6).map(|n| weights[n] * entry(SKY, (index * 6 + n) * 10 + term)).sum();
            at_turbidity(turbidity, |row| {
                let black = (channel * 10 + row) * 2;
                blend(curve(black), curve(black + 1), albedo[channel])
            })
        };
        Self(array::from_fn(|channel| array::from_fn(|index| term(channel, index))))
    }

    /// The radiance around a circle of directions whose y is `up`, as a function of their cosine to the sun.
    pub fn circle(&self, up: f32) -> impl Fn(f32) -> Color {
        let gradation = self.0.map(|[a, b, .., radiance]| (1.0 + a * (b / (up + 0.01)).exp()) * radiance * EXPOSURE);
        move |cosine| {
            let (angle, square) = (cosine.clamp(-1.0, 1.0).acos(), cosine * cosine);
            let indicatrix = |channel: usize| {
                let [_, _, even, aureole, falloff, rayleigh, mie, zenith, g, _] = self.0[channel];
                let spread = 1.0 + g * g - 2.0 * g * cosine;
                let lobe = (1.0 + square) / (spread * spread.sqrt());
                even + aureole * (falloff * angle).exp() + rayleigh * square + mie * lobe + zenith * up.sqrt()
            };
            (Color::from(array::from_fn(indicatrix)) * Color::from(gradation)).max(Color::ZERO)
        }
    }
}
