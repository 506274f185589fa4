//! Holds the phase function to its pdf, and wavelengths to their colours.

#[expect(dead_code, reason = "other tests use the rest")]
mod support;

use fastrand::Rng;
use glam::Vec3;
use support::{Batch, EDGE_DRAWS, chi_square, fastest, to_lanes};
use tsuya_kernel::medium::phase;
use tsuya_kernel::spectrum;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

const WAY: Vec3 = Vec3::new(0.48, 0.6, -0.64);

#[simd]
fn sample<S: Simd>(simd: S, g: f32, draws: &Batch<Vec3>) -> Batch<(Vec3, f32)> {
    let draws = to_lanes(simd, draws);
    let (direction, pdf) = phase::sample(float(simd, g), Vector::splat(simd, WAY), (draws.x, draws.y));
    std::array::from_fn(|lane| (direction.lane(lane), pdf[lane]))
}

#[simd]
fn pdf<S: Simd>(simd: S, g: f32, directions: &Batch<Vec3>) -> Batch<f32> {
    *phase::eval(float(simd, g), to_lanes(simd, directions).dot(Vector::splat(simd, WAY)))
}

#[test]
fn directions_follow_the_phase_function_and_their_mean_cosine_is_g() {
    with_level!(fastest(), |simd| for g in [-0.7, -0.021, 0.0, 1e-4, 0.3, 0.85] {
        let random = &mut Rng::with_seed(5);
        let mut draws = || [(); LANES].map(|()| Vec3::new(random.f32(), random.f32(), 0.0));
        let samples: Vec<_> = (0..2500).flat_map(|_| sample(simd, g, &draws())).map(|(own, _)| Some(own)).collect();
        let deviations = chi_square(&samples, |directions| pdf(simd, g, directions));
        assert!(deviations < 4.5, "{deviations} deviations at g = {g}");
        let mean = samples.iter().flatten().map(|own| own.dot(WAY)).sum::<f32>() / samples.len() as f32;
        assert!((mean - g).abs() < 0.01, "{mean} is not {g}");
    });
}

#[test]
fn no_draw_gives_a_direction_or_a_pdf_that_is_not_finite() {
    let draws = std::array::from_fn(|lane| Vec3::new(EDGE_DRAWS[lane % 3], EDGE_DRAWS[lane / 3 % 3], 0.0));
    at_every_level!(|simd| for g in [-0.999, 0.0, 0.999] {
        assert!(sample(simd, g, &draws).iter().all(|&(own, pdf)| own.is_normalized() && pdf > 0.0 && pdf.is_finite()));
    });
}

#[test]
fn a_path_of_any_colour_keeps_it_over_all_wavelengths() {
    at_every_level!(|simd| for color in [Vec3::ONE, Vec3::new(0.9, 0.02, 0.3), Vec3::Y] {
        let mut sum = Vec3::ZERO;
        for first in (0..8192).step_by(LANES) {
            let draws = (to_float(lane_numbers(simd) + first) + 0.5) / 8192.0;
            let (_, tint) = spectrum::sample(Vector::splat(simd, color), draws);
            sum += (0..LANES).map(|lane| tint.lane(lane) * color / 8192.0).sum::<Vec3>();
        }
        assert!(sum.abs_diff_eq(color, 1e-3), "{sum} is not {color}");
    });
}
