//! Holds every BSDF to its own pdf, to reciprocity and to the conservation of energy.

mod cases;
mod gltf_lobes;
mod probe;
#[path = "../support/mod.rs"]
mod support;

use cases::Law;
use fastrand::Rng;
use glam::Vec3;
use probe::{Outcome, Probe};
use tsuya_scene::{Bsdf, Fresnel, Material, Principled};

use crate::support::{Batch, EDGE_DRAWS, any_direction, chi_square};
use tsuya_lanes::simd::LANES;
use tsuya_lanes::simd::SimdLevel;

const ORANGE: Vec3 = Vec3::new(0.9, 0.5, 0.2);

/// A negative cosine looks from behind.
fn view(cosine: f32) -> Vec3 {
    Vec3::new(0.8, 0.6, 0.0) * (1.0 - cosine * cosine).sqrt() + Vec3::Z * cosine
}

/// Calls `check` for each material at each roughness, and lists all the faults that it returns.
fn for_all(color: Vec3, roughnesses: &[f32], check: impl Fn(&mut Probe, &Material, Law) -> Vec<String>) {
    let mut faults = Vec::new();
    for &roughness in roughnesses {
        for (number, (material, law)) in cases::all(color, roughness).iter().enumerate() {
            let found = check(&mut Probe::new(material), material, *law);
            faults.extend(
                found.into_iter().take(4).map(|fault| format!("case {number} at roughness {roughness}: {fault}")),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn differ(a: Vec3, b: Vec3, share: f32) -> bool {
    !(a - b).abs().cmple(a.max(b) * share + 1e-6).all()
}

#[test]
fn directions_follow_their_pdf() {
    for_all(ORANGE, &[0.45, 0.9], |probe, _, _| {
        let test = |cosine: f32| {
            let outcomes = probe.sample(view(cosine), 30_000, &mut Rng::with_seed(2));
            let blurred = |outcome: &Outcome| {
                (outcome.sampled_pdf > 0.0 && outcome.weight != Vec3::ZERO).then_some(outcome.direction)
            };
            let samples: Vec<_> = outcomes.iter().map(blurred).collect();
            let deviations =
                chi_square(&samples, |lights| probe.eval(&[view(cosine); LANES], lights).map(|outcome| outcome.pdf));
            (deviations.is_nan() || deviations > 4.5).then(|| format!("{deviations} deviations at the cosine {cosine}"))
        };
        [0.3, -0.85].into_iter().filter_map(test).collect()
    });
}

#[test]
fn a_sample_weighs_its_value_over_its_pdf_at_every_level() {
    for_all(ORANGE, &[0.0, 0.2, 1.0], |probe, _, _| {
        let mut faults = Vec::new();
        for (level, cosine) in SimdLevel::available().flat_map(|level| [1.0, 0.2, -0.6].map(|cosine| (level, cosine))) {
            probe.level = level;
            for batch in probe.sample(view(cosine), 128, &mut Rng::with_seed(3)).as_chunks::<LANES>().0 {
                let evaluated = probe.eval(&[view(cosine); LANES], &batch.map(|outcome| outcome.direction));
                for (sampled, Outcome { value, pdf, .. }) in batch.iter().zip(evaluated) {
                    let wrong = differ(sampled.weight, value / pdf, 1e-3)
                        || differ(Vec3::splat(pdf), Vec3::splat(sampled.sampled_pdf), 1e-2);
                    if wrong && sampled.sampled_pdf > 0.0 && sampled.weight != Vec3::ZERO {
                        faults.push(format!("{sampled:?}, but {value} over {pdf} at {level}"));
                    }
                }
            }
        }
        faults
    });
}

/// Over the square of the index on the light's side, a BSDF is the same in both directions.
#[test]
fn light_goes_both_ways_alike() {
    for_all(ORANGE, &[0.0, 0.3, 0.7, 1.0], |probe, material, law| {
        let (random, mut faults) = (&mut Rng::with_seed(4), Vec::new());
        let plain = |outcome: Outcome, light: Vec3| {
            outcome.value / light.z.abs() / if light.z < 0.0 { cases::index_within(material).powi(2) } else { 1.0 }
        };
        for _ in 0..if law == Law::None { 0 } else { 30 } {
            let [ones, others]: [Batch<Vec3>; 2] = [(); 2].map(|()| [(); LANES].map(|()| any_direction(random)));
            let (there, back) = (probe.eval(&ones, &others), probe.eval(&others, &ones));
            for lane in 0..LANES {
                let (there, back) = (plain(there[lane], others[lane]), plain(back[lane], ones[lane]));
                if differ(there, back, 2e-3) {
                    faults.push(format!("{there} and {back} between {} and {}", ones[lane], others[lane]));
                }
            }
        }
        faults
    });
}

#[test]
fn white_materials_vanish_in_a_furnace() {
    for_all(Vec3::ONE, &[0.0, 0.03, 0.15, 0.4, 0.7, 1.0], |probe, _, law| {
        let test = |cosine: f32| {
            let (albedo, least) = (probe.albedo(view(cosine)), if let Law::Keeps(least) = law { least } else { 0.0 });
            (!(least..=1.015).contains(&albedo.max_element())).then(|| format!("{albedo} at the cosine {cosine}"))
        };
        [1.0, 0.7, 0.25, -0.9, -0.4].into_iter().filter_map(test).collect()
    });
}

#[test]
fn no_draw_or_view_gives_a_value_that_is_not_finite() {
    for color in [Vec3::ZERO, Vec3::ONE] {
        for_all(color, &[0.0, 0.02, 1.0], |probe, _, _| {
            let mut faults = Vec::new();
            for (level, first) in SimdLevel::available().flat_map(|level| [(level, 0), (level, 11)]) {
                let draws =
                    std::array::from_fn(|lane| Vec3::from([1, 3, 9].map(|step| EDGE_DRAWS[(first + lane) / step % 3])));
                probe.level = level;
                for view in [1.0, 0.5, 1e-4, 0.0, -1e-4, -1.0].map(view) {
                    let lights = std::array::from_fn(|lane| {
                        [view, -view, view.with_z(-view.z), -view.with_z(-view.z), Vec3::X][lane % 5]
                    });
                    let sound = |outcome: &Outcome| {
                        let Outcome { direction, weight, value, pdf, through, sampled_pdf } = *outcome;
                        let aimed = weight == Vec3::ZERO
                            || ((direction.length() - 1.0).abs() < 1e-3 && sampled_pdf.is_finite());
                        aimed && (weight + value + through + pdf).is_finite() && weight.min(value).min_element() >= 0.0
                    };
                    let outcomes = probe.run(&[view; LANES], &lights, &draws);
                    faults.extend(
                        outcomes
                            .iter()
                            .filter(|outcome| !sound(outcome))
                            .map(|outcome| format!("{outcome:?} from {view}")),
                    );
                }
            }
            faults
        });
    }
}

#[track_caller]
fn assert_albedo(bsdf: Bsdf, color: f32, cosine: f32, expected: f32) {
    let albedo = Probe::new(&Material::new(bsdf, color)).albedo(view(cosine)).x;
    assert!((albedo - expected).abs() < 2e-3, "{albedo} is not {expected}");
}

#[test]
fn albedos_match_their_closed_forms() {
    assert_albedo(
        Bsdf::Conductor { index: None, microfacets: cases::microfacets(1.0, 0.0, false) },
        1.0,
        1.0,
        1.0 - 2.0_f32.ln(),
    );
    let complex = |eta: f32, k: f32| Bsdf::Conductor {
        index: Some([eta.into(), k.into()]),
        microfacets: cases::microfacets(0.0, 0.0, true),
    };
    assert_albedo(complex(0.2, 3.0), 1.0, 1.0, (0.64 + 9.0) / (1.44 + 9.0));
    // Without extinction, a conductor reflects as glass does. At Brewster's angle one polarisation is not reflected.
    assert_albedo(complex(1.5, 0.0), 1.0, 1.5_f32.atan().cos(), 0.5 * (1.25_f32 / 3.25).powi(2));
    let pane = Bsdf::Glass {
        body: cases::body(1.5, true),
        fresnel: Fresnel::Exact,
        microfacets: cases::microfacets(0.0, 0.0, true),
    };
    assert_albedo(pane, 0.0, 1.0, 0.08 / 1.04);
    let polished = Principled { roughness: 0.0.into(), ..Principled::default() };
    assert_albedo(Bsdf::Principled(Box::new(polished.clone())), 0.0, 0.5, 0.04 + 0.96 / 32.0);
    assert_albedo(
        Bsdf::Principled(Box::new(Principled { clearcoat: 1.0.into(), ..polished })),
        0.0,
        1.0,
        0.04 + 0.96 * 0.04,
    );
}
