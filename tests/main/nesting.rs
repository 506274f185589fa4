//! Bodies within bodies, and dispersion, against Fresnel's and Snell's laws.

use tsuya::{Camera, Material, Scene, Shape};

use crate::support::*;

const LAMP: &str = "{ type = 'quad', corner = [-5, -5, -4], u = [10, 0, 0], v = [0, 10, 0], material = { type = 'emissive', radiance = 1 } }";

/// A box of glass between two heights, with more `keys`.
fn slab([low, high]: [f32; 2], ior: f32, keys: &str) -> String {
    let side = 1.0 + 0.1 * (high - low);
    format!(
        "{{ type = 'box', min = [-{side}, -{side}, {low}], max = [{side}, {side}, {high}], material = {{ type = 'glass', ior = {ior}{keys} }} }}"
    )
}

fn seen_through(objects: &[String]) -> f32 {
    mean_color(&speck([0.1, 0.2], &format!("objects = [{}, {LAMP}]", objects.join(", "))), 256)[0]
}

/// Head-on through a pile of interfaces between these indices, with all reflections (Stokes 1862).
fn pile(indices: &[f32]) -> f32 {
    let odds = |pair: &[f32]| (pair[0] - pair[1]).powi(2) / (4.0 * pair[0] * pair[1]);
    1.0 / (1.0 + indices.windows(2).map(odds).sum::<f32>())
}

#[test]
fn each_interface_refracts_by_the_indices_on_its_two_sides() {
    assert_near(seen_through(&[slab([-1.0, 1.0], 1.33, ""), slab([-0.5, 0.5], 1.31, "")]), 0.9606, 0.002);
    let bubble = [slab([-1.0, 1.0], 2.0, ""), slab([-0.5, 0.5], 1.0, "")];
    assert_near(seen_through(&bubble), pile(&[1.0, 2.0, 1.0, 2.0, 1.0]), 0.004);
    let onion: Vec<String> = (0..6)
        .map(|shell| slab([-3.0 + 0.4 * shell as f32, 3.0 - 0.4 * shell as f32], 1.2 + 0.3 * shell as f32, ""))
        .collect();
    assert_near(seen_through(&onion), pile(&[1.0, 1.2, 1.5, 1.8, 2.1, 2.4, 2.7, 2.4, 2.1, 1.8, 1.5, 1.2, 1.0]), 0.004);
}

#[test]
fn an_index_below_one_is_a_ratio() {
    let bubble = [slab([-1.0, 1.0], 2.0, ""), slab([-0.5, 0.5], 0.5, "")];
    assert_near(seen_through(&bubble), pile(&[1.0, 2.0, 1.0, 2.0, 1.0]), 0.004);
}

#[test]
fn the_higher_priority_fills_an_overlap_and_else_the_last_entered() {
    let dark = |priority: i32| format!(", fresnel = 'none', medium = {{ absorption = 1 }}, priority = {priority}");
    for (priority, length) in [(1, 2.0_f32), (0, 1.5), (-1, 1.5)] {
        let pair = [slab([0.0, 2.0], 1.5, &dark(priority)), slab([-1.0, 0.5], 1.2, ", fresnel = 'none'")];
        assert_near(seen_through(&pair), (-length).exp(), 1e-3);
    }
    let hidden = [slab([-1.0, 1.0], 1.5, ", priority = 1"), slab([-0.5, 0.5], 3.0, "")];
    assert_near(seen_through(&hidden), pile(&[1.0, 1.5, 1.0]), 0.003);
}

#[test]
fn bodies_that_touch_have_one_interface() {
    for pair in [
        [slab([0.0, 1.0], 1.5, ""), slab([-2.0, 0.0], 2.0, "")],
        [slab([-2.0, 0.0], 2.0, ""), slab([0.0, 1.0], 1.5, "")],
    ] {
        assert_near(seen_through(&pair), pile(&[1.0, 1.5, 2.0, 1.0]), 0.004);
    }
}

#[test]
fn cylinders_that_touch_have_one_interface() {
    let rod = |[from, to]: [f32; 2], ior: f32| {
        let shape = format!("type = 'cylinder', from = [0, 0, {from}], to = [0, 0, {to}], radius = 1");
        format!("{{ {shape}, material = {{ type = 'glass', ior = {ior} }} }}")
    };
    assert_near(seen_through(&[rod([0.0, 1.0], 1.5), rod([-2.0, 0.0], 2.0)]), pile(&[1.0, 1.5, 2.0, 1.0]), 0.004);
}

#[test]
fn a_body_is_in_contact_with_a_sheet_whichever_way_that_faces() {
    for lamp in [LAMP.to_owned(), LAMP.replace("u = [10, 0, 0], v = [0, 10, 0]", "v = [10, 0, 0], u = [0, 10, 0]")] {
        let (lamp, milk) =
            (lamp.replace("= 1 }", "= 1, two_sided = true }"), ", fresnel = 'none', medium = { scattering = 1e-6 }");
        let folder = speck([0.1, 0.2], &format!("objects = [{}, {lamp}]", slab([-4.0, 0.0], 1.5, milk)));
        assert_near(mean_color(&folder, 4)[0], 1.0 / 2.25, 1e-3);
    }
}

#[test]
fn of_two_bodies_with_a_common_face_the_smaller_fills_their_space_in_either_order() {
    let smoke = |bottom: f32, absorption: f32| {
        let material = format!("{{ type = 'boundary', medium = {{ absorption = {absorption} }} }}");
        format!("{{ type = 'box', min = [-1, -1, {bottom}], max = [1, 1, 1], material = {material} }}")
    };
    for pair in [[smoke(0.0, 1.0), smoke(-2.0, 0.1)], [smoke(-2.0, 0.1), smoke(0.0, 1.0)]] {
        assert_near(seen_through(&pair), (-1.2_f32).exp(), 1e-3);
    }
}

#[test]
fn a_liquid_fills_a_hollow_whether_it_fits_or_reaches_into_the_wall() {
    let ball = |radius: f32, keys: &str| {
        format!(
            "{{ type = 'sphere', center = [0.1, 0.2, 0], radius = {radius}, material = {{ type = 'glass', {keys} }} }}"
        )
    };
    let (glass, water) = ("ior = 2, priority = 1", "ior = 1.4");
    for radius in [0.7, 0.8] {
        let seen = seen_through(&[ball(radius, water), ball(0.9, glass), ball(-0.7, glass)]);
        assert_near(seen, pile(&[1.0, 2.0, 1.4, 2.0, 1.0]), 0.004);
    }
}

#[test]
fn a_negative_radius_makes_a_hollow_whatever_its_material() {
    let ball = |radius: f32, keys: &str| {
        format!(
            "{{ type = 'sphere', center = [0.1, 0.2, 0], radius = {radius}, material = {{ type = 'glass', fresnel = 'none'{keys} }} }}"
        )
    };
    assert_near(seen_through(&[ball(1.0, ", medium = { absorption = 1 }"), ball(-0.75, "")]), (-0.5_f32).exp(), 1e-3);
}

#[test]
fn radiance_changes_by_the_square_of_the_ratio() {
    assert_near(seen_through(&[slab([-5.0, 1.0], 1.5, ", fresnel = 'none'")]), 1.0 / 2.25, 1e-4);
    assert_near(seen_through(&[slab([0.0, 7.0], 1.5, ", fresnel = 'none'")]), 2.25, 1e-4);
    let both = [slab([-5.0, 1.0], 2.0, ", fresnel = 'none'"), slab([-9.0, 9.0], 1.5, ", fresnel = 'none'")];
    assert_near(seen_through(&both), 2.25 / 4.0, 1e-4);
}

#[test]
fn smoke_that_reaches_into_glass_leaves_its_index_alone() {
    let smoke = "{ type = 'box', min = [-2, -2, -2], max = [2, 2, 0], material = { type = 'boundary', medium = { absorption = 0.5 } } }";
    assert_near(
        seen_through(&[slab([-1.0, 1.0], 1.5, ", fresnel = 'none'"), smoke.to_owned()]),
        (-1.0_f32).exp(),
        1e-3,
    );
}

/// Looks at 45° into a block whose floor, 1 below its top, glows in proportion to x.
#[test]
fn red_and_blue_are_bent_by_snells_angles() {
    let (ior, abbe) = (1.6, 10.0);
    let mut scene = Scene::new(Camera::look_at([-1.0, 0.0, 1.0], ORIGIN).with_orthographic(1e-4));
    let ramp = tsuya::Texture::from_f32(2, 1, vec![0.0, 1.0]).with_wrap(tsuya::Wrap::Clamp, tsuya::Wrap::Clamp);
    scene.add(Shape::quad([-0.5, -1.0, -1.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]), Material::emissive(ramp));
    scene.add(
        Shape::cuboid([-3.0; 3], [3.0, 3.0, 0.0]),
        Material::glass(ior).with_abbe(abbe).with_fresnel(tsuya::Fresnel::None),
    );
    let image = render(&scene, &sized(16, 16, 1024));
    // The mean of 1 / λ² over a band is that of its centre, a little more.
    for (name, wavelength) in [("R", 0.611_f32), ("G", 0.549), ("B", 0.464)] {
        let inverse_square = wavelength.powi(-2) * (1.0 + 0.5 * (0.065 / wavelength).powi(2));
        let index = ior
            + (ior - 1.0) / abbe * (inverse_square - 0.58756_f32.powi(-2))
                / (0.48613_f32.powi(-2) - 0.65627_f32.powi(-2));
        let landing = (0.5_f32.sqrt() / index).asin().tan();
        assert_near(mean(channel(&image, name)) * index * index, landing, 0.001);
    }
}

#[test]
fn white_light_stays_white_through_glass_that_disperses() {
    for keys in [
        "type = 'glass'",
        "type = 'glass', roughness = 0.2",
        "type = 'principled', color = 1, transmission = 1, roughness = 0",
    ] {
        let ball = format!("{{ type = 'sphere', center = [0, 0, 0], radius = 1, material = {{ {keys}, abbe = 15 }} }}");
        assert_color(
            mean_color(&speck([0.5, 0.6], &format!("background.color = 1\nobjects = [{ball}]")), 256),
            WHITE,
            0.01,
        );
    }
}
