//! The lobes of glTF's extensions, against their formulas worked out here.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec2, Vec3};
use tsuya_lanes::simd::LANES;
use tsuya_scene::{Bsdf, Material, Principled};

use crate::probe::Probe;
use crate::{cases, view};

fn probe(principled: Principled, color: impl Into<tsuya_scene::Input>) -> Probe {
    Probe::new(&Material::new(Bsdf::Principled(Box::new(principled)), color))
}

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.abs_diff_eq(expected, tolerance), "{actual} is not {expected}");
}

/// Airy's reflectance at one wavelength, of a film of index `film` between the air and a base of index `base`.
fn airy([film, base]: [f32; 2], thickness: f32, cosine: f32, wavelength: f32) -> f32 {
    let indices = [1.0, film, base];
    let cosines = indices.map(|index| (1.0 - (1.0 - cosine * cosine) / (index * index)).sqrt());
    let detour = Vec2::from_angle(TAU * 2.0 * film * thickness * cosines[1] / wavelength);
    let polarised = |admittance: fn(f32, f32) -> f32| {
        let [air, film, base] = [0, 1, 2].map(|medium| admittance(indices[medium], cosines[medium]));
        let (top, bottom) = ((air - film) / (air + film), (film - base) / (film + base));
        (top * Vec2::X + bottom * detour).length_squared() / (Vec2::X + top * bottom * detour).length_squared()
    };
    0.5 * (polarised(|index, cosine| index * cosine) + polarised(|index, cosine| index / cosine))
}

/// A spectrum's linear colour by the extension's fit of the eye, summed wavelength by wavelength.
fn color_of(spectrum: impl Fn(f32) -> f32) -> Vec3 {
    let to_rgb = Mat3::from_cols_array(&[3.2405, -0.9693, 0.0556, -1.5371, 1.876, -0.204, -0.4985, 0.0416, 1.0572]);
    let (mut sum, mut white) = (Vec3::ZERO, Vec3::ZERO);
    for per_micrometre in (0..1000).map(|step| 1.0 + 0.002 * step as f32) {
        let bell = |height: f32, center: f32, spread: f32| {
            height * (-(per_micrometre - center).powi(2) / (4e-3 * spread)).exp()
        };
        let x = bell(5.4856, 1.681, 4.3278) + bell(0.9747, 2.2399, 4.5282);
        let response = to_rgb * Vec3::new(x, bell(4.4201, 1.7953, 9.3046), bell(5.2481, 2.2084, 6.6121));
        (sum, white) = (sum + response * spectrum(1000.0 / per_micrometre), white + response);
    }
    (sum / white).saturate()
}

fn filmed([film, base]: [f32; 2], thickness: f32) -> Principled {
    Principled {
        roughness: 0.0.into(),
        body: cases::body(base, false),
        iridescence: 1.0.into(),
        iridescence_ior: film.into(),
        iridescence_thickness: thickness.into(),
        ..Principled::default()
    }
}

#[test]
fn a_thin_film_reflects_as_airy_says() {
    for indices @ [_, base] in [[1.33, 1.0], [1.3, 2.0], [1.8, 1.5], [1.4, 4.0]] {
        for thickness in [0.0, 90.0, 250.0, 400.0, 730.0, 5000.0] {
            let own = filmed(indices, thickness);
            let metal =
                probe(Principled { metallic: 1.0.into(), ..own.clone() }, ((base - 1.0) / (base + 1.0)).powi(2));
            for (probe, cosine) in [(&probe(own, 0.0), 1.0), (&metal, 0.8), (&metal, 0.5)] {
                let expected = color_of(|wavelength| airy(indices, thickness, cosine, wavelength));
                assert_near(probe.albedo(view(cosine)), expected, 2e-3);
            }
        }
    }
}

#[test]
fn a_quarter_wave_film_takes_the_green_out_of_a_reflection() {
    let film = 1.5_f32.sqrt();
    let color = probe(filmed([film, 1.5], 545.0 / 4.0 / film), 0.0).albedo(Vec3::Z);
    assert!(color.y < 5e-4 && color.z > 2e-3, "{color}");
}

#[test]
fn a_film_on_glass_is_the_same_from_within_and_dims_all_channels_alike() {
    let glass = probe(Principled { transmission: 1.0.into(), ..filmed([1.8, 1.5], 400.0) }, 1.0);
    let reflected = color_of(|wavelength| airy([1.8, 1.5], 400.0, 0.6, wavelength));
    for cosine in [0.6, -(1.0 - (0.8_f32 / 1.5).powi(2)).sqrt()] {
        assert_near(glass.albedo(view(cosine)), reflected + 1.0 - reflected.max_element(), 2e-3);
    }
}

#[test]
fn a_grain_has_the_distribution_and_the_masking_of_the_extension() {
    let (across, along, tangent) = (0.09, 0.09 + 0.91 * 0.36, Vec2::from_angle(30_f32.to_radians()));
    let own =
        Principled { roughness: 0.3.into(), anisotropy: 0.6.into(), rotation: 30.0.into(), ..Principled::default() };
    let (probe, eye) = (probe(own, 0.0), view(0.8));
    let aligned = |own: Vec3| Vec3::new(own.truncate().dot(tangent), own.truncate().dot(tangent.perp()), own.z);
    for light in [Vec3::new(-0.5, -0.4, 0.8), Vec3::new(0.1, -0.3, 0.9), Vec3::new(-0.7, 0.1, 0.5)].map(Vec3::normalize)
    {
        let (halfway, alphas) = ((eye + light).normalize(), Vec3::new(along, across, 1.0));
        let distribution = 1.0 / (PI * along * across * (aligned(halfway) / alphas).length_squared().powi(2));
        let visibility =
            0.5 / (light.z * (aligned(eye) * alphas).length() + eye.z * (aligned(light) * alphas).length());
        let expected = (0.04 + 0.96 * (1.0 - eye.dot(halfway)).powi(5)) * distribution * visibility * light.z;
        assert_near(probe.eval(&[eye; LANES], &[light; LANES])[0].value, Vec3::splat(expected), expected * 1e-3);
    }
}

#[test]
fn diffuse_transmission_takes_its_share_of_the_matte_base_to_the_other_side() {
    let (front, back) = (Vec3::new(0.9, 0.5, 0.2), Vec3::new(0.1, 0.8, 0.4));
    let (diffuse_transmission, diffuse_transmission_color) = (0.25.into(), back.into());
    let own =
        Principled { specular: 0.0.into(), diffuse_transmission, diffuse_transmission_color, ..Principled::default() };
    let probe = probe(own, front);
    for side in [1.0, -1.0] {
        let value = |cosine: f32| probe.eval(&[view(0.7 * side); LANES], &[view(cosine * side); LANES])[0].value;
        assert_near(value(0.5), front * 0.75 * 0.5 / PI, 1e-5);
        assert_near(value(-0.5), back * 0.25 * 0.5 / PI, 1e-5);
    }
}

#[test]
fn coated_glass_keeps_its_light_near_the_critical_angle() {
    let own =
        Principled { transmission: 1.0.into(), clearcoat: 1.0.into(), roughness: 0.0.into(), ..Principled::default() };
    let milky = Principled { transmission: 0.5.into(), diffuse_transmission: 0.5.into(), ..own.clone() };
    for probe in [probe(own, 1.0), probe(milky, 1.0)] {
        for cosine in [-0.8, -0.76, -0.75, -0.7] {
            assert_near(probe.albedo(view(cosine)), Vec3::ONE, 5e-3);
        }
    }
}
