//! The distributions that guiding and photons draw from.

use glam::Vec3;
use tsuya_kernel::guiding::Lobe;
use tsuya_kernel::photon::Lattice;
use tsuya_kernel::warp;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

const SIDE: usize = 256;

/// The mean of `value` over a grid on the unit square.
fn integral<S: Simd>(simd: S, mut value: impl FnMut(warp::Square<S>) -> Float<S>) -> f32 {
    let place = |cell: Float<S>| (cell + 0.5) / SIDE as f32;
    let block =
        |at: usize| (place(to_float(lane_numbers(simd) + (at % SIDE) as u32)), place(float(simd, (at / SIDE) as f32)));
    (blocks(SIDE * SIDE).flat_map(|at| *value(block(at))).map(f64::from).sum::<f64>() / (SIDE * SIDE) as f64) as f32
}

#[test]
fn the_sphere_is_covered_evenly_and_the_way_back_is_exact() {
    at_every_level!(|simd| {
        let cap = Vector::splat(simd, Vec3::new(0.6, -0.48, 0.64));
        let share = integral(simd, |square| {
            let direction = warp::sphere(square);
            let (u, v) = warp::sphere_inverse(direction);
            assert!(
                ((u - square.0).abs() + (v - square.1).abs() + (direction.length_squared() - 1.0).abs()).reduce_max()
                    < 1e-4
            );
            only(float(simd, 1.0), direction.dot(cap).gt(0.6))
        });
        assert!((share - 0.2).abs() < 1e-3, "{share}");
    });
}

#[test]
fn a_lobe_is_sampled_by_its_pdf() {
    at_every_level!(|simd| for radius_squared in [0.1, 1.0, 50.0] {
        let lobe = Lobe::new(
            (Vector::splat(simd, Vec3::new(1.0, -1.0, 0.5)), float(simd, radius_squared)),
            Vector::zero(simd),
        );
        for versine in [0.05, 0.5, 2.1] {
            let sampled =
                integral(simd, |square| only(float(simd, 1.0), lobe.versine(lobe.sample(square)).lt(versine)));
            let summed = integral(simd, |square| {
                let own = lobe.versine(warp::sphere(square));
                only(lobe.pdf(own) * (4.0 * std::f32::consts::PI), own.lt(versine))
            });
            assert!((sampled - summed).abs() < 6e-3, "{sampled} and {summed} within {versine}");
        }
    });
}

#[test]
fn a_planes_area_in_a_cell_is_right_at_any_slant() {
    let lattice = Lattice {
        eye: Vec3::ZERO,
        side_per_distance: 0.0,
        least_side: 1.0,
        unit: 1.0,
        offset: Vec3::new(0.3, 0.41, 0.77),
        moments: 1.0,
    };
    at_every_level!(|simd| for normal in
        [Vec3::Y, Vec3::new(1.0, 0.0, -1.0), Vec3::new(-0.8, 1.1, 0.9), Vec3::new(0.02, -1.0, 0.3)]
    {
        let (frame, mut areas) =
            (Frame::around(Vector::splat(simd, normal.normalize())), std::collections::HashMap::new());
        integral(simd, |(u, v)| {
            let location =
                lattice.locate((frame.x * (u - 0.5) + frame.y * (v - 0.5)) * 4.0, float(simd, 0.0), u.lt(0.0));
            let is_inner = (u - 0.5).abs().max((v - 0.5).abs()).lt(0.49);
            for lane in 0..LANES {
                let entry = areas.entry(location.key[lane]).or_insert((location.area(frame.z)[lane], 0.0, true));
                (entry.1, entry.2) = (entry.1 + 16.0 / (SIDE * SIDE) as f32, entry.2 && is_inner.lane(lane));
            }
            u
        });
        let whole: Vec<_> = areas.values().filter(|entry| entry.2).collect();
        assert!(whole.len() >= 4 && whole.iter().all(|(area, counted, _)| (area - counted).abs() < 0.03), "{whole:?}");
    });
}
