//! Lamps, spots, suns and environment maps, against closed forms.

use std::f32::consts::PI;

use tsuya::{Background, Camera, Light, Material, Mesh, Method, Scene, Shape, Texture};

use crate::solids::Solid;
use crate::support::*;

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

/// The share of a floor's view that a square of side 2 fills from the height 1.
const SQUARE_FORM_FACTOR: f32 = 0.554_126;

fn ceiling() -> Shape {
    square(0.0).rotated([90.0, 0.0, 0.0]).translated(UP)
}

fn under(shape: Shape, material: Material) -> f32 {
    let mut scene = floor_speck();
    scene.add(shape, material);
    brightness(&scene, 256)
}

#[test]
fn a_floor_gets_each_shapes_form_factor() {
    let corners = [[-1.0, 1.0, -1.0], [1.0, 1.0, -1.0], [1.0, 1.0, 1.0], [-1.0, 1.0, 1.0]];
    for (shape, form_factor) in [
        (ceiling(), SQUARE_FORM_FACTOR),
        (Shape::mesh(Mesh::new(corners, [[0, 1, 2], [0, 2, 3]])), SQUARE_FORM_FACTOR),
        (Shape::cuboid([-1.0, 1.0, -1.0], [1.0, 2.0, 1.0]), SQUARE_FORM_FACTOR),
        (Shape::disk(UP, DOWN, 1.0), 0.5),
        (Shape::cylinder(UP, [0.0, 3.0, 0.0], 1.0), 0.5),
        (Shape::sphere([0.0, 2.0, 0.0], 1.0), 0.25),
        (Shape::particles([([0.0, 2.0, 0.0], 1.0)]), 0.25),
        // The tangent cone of a spheroid has tan² = a² / (d² - c²).
        (Shape::sphere(ORIGIN, 1.0).scaled([2.0, 1.0, 2.0]).translated([0.0, 3.0, 0.0]), 1.0 / 3.0),
        (Shape::plane(UP, DOWN), 1.0),
    ] {
        assert_near(under(shape, Material::emissive(2.0)), form_factor, 0.004);
    }
}

#[test]
fn a_lamp_shines_from_its_front_or_both_sides_and_by_its_texture_and_alpha() {
    let (lamp, full) = (Material::emissive(2.0), SQUARE_FORM_FACTOR);
    let facing_away = square(0.0).rotated([-90.0, 0.0, 0.0]).translated(UP);
    assert_eq!(under(facing_away.clone(), lamp.clone()), 0.0);
    assert_near(under(facing_away, lamp.clone().with_two_sided(true)), full, 0.004);
    assert_near(under(ceiling(), Material::emissive(Texture::checker(ORIGIN, [4.0; 3]))), full, 0.004);
    assert_near(under(ceiling(), lamp.clone().with_alpha(0.25)), 0.25 * full, 0.004);
    assert_near(under(ceiling(), Material::mix(Material::diffuse(0.0), lamp.clone(), 0.75)), 0.75 * full, 0.004);
    assert_eq!(under(ceiling(), Material::unlit(1.0)), 0.0);
    // Half of the near side, and a quarter of the far side's inside.
    assert_near(
        under(Shape::sphere([0.0, 2.0, 0.0], 1.0), lamp.with_two_sided(true).with_alpha(0.5)),
        0.75 * 0.25,
        0.004,
    );
}

#[test]
fn a_patch_inside_a_lamp_is_lit_from_all_around() {
    for center in [ORIGIN, [0.3, 0.6, 0.0], [0.0, 0.9999, 0.0]] {
        let mut scene = Scene::new(Camera::look_at([0.0, 0.01, 0.0], ORIGIN).with_orthographic(1e-4));
        scene.add(Shape::disk(ORIGIN, UP, 1e-3), Material::diffuse(0.5));
        scene.add(Shape::sphere(center, -1.0), Material::emissive(1.0));
        at_every_level(&scene, &sized(16, 16, 64), |image| assert_near(mean(channel(image, "R")), 0.5, 0.002));
    }
}

#[test]
fn a_room_that_glows_and_reflects_sums_the_geometric_series() {
    let glowing = Material::diffuse(0.5).with_emission(1.0).with_two_sided(true);
    for room in [
        Shape::sphere(ORIGIN, 6.0),
        Shape::cylinder([0.0, 0.0, -6.0], [0.0, 0.0, 6.0], 3.0),
        Shape::mesh(Solid::cube().mesh()).scaled([6.0; 3]),
    ] {
        let mut scene = Scene::new(head_on());
        scene.add(room, glowing.clone());
        for (depth, expected) in [(1, 1.0), (2, 1.5), (3, 1.75), (40, 2.0)] {
            assert_near(
                mean(channel(&render(&scene, &sized(16, 16, 128).with_max_depth(depth)), "R")),
                expected,
                0.008,
            );
        }
    }
}

#[test]
fn degenerate_triangles_in_a_lamp_change_nothing() {
    let corners = [
        [-1.0, 1.0, -1.0],
        [1.0, 1.0, -1.0],
        [1.0, 1.0, 1.0],
        [-1.0, 1.0, 1.0],
        [0.0, 1.0, 0.0],
        [1.0, 1.0, 0.0],
        [0.5, 1.0, 1e-12],
    ];
    let mesh = Mesh::new(corners, [[0, 1, 2], [0, 2, 3], [0, 0, 1], [4, 5, 6], [0, 4, 2], [3, 3, 3]]);
    assert_near(under(Shape::mesh(mesh), Material::emissive(2.0)), SQUARE_FORM_FACTOR, 0.004);
    assert_eq!(under(Shape::mesh(Mesh::new(corners, [[0, 0, 1]])), Material::emissive(2.0)), 0.0);
}

#[test]
fn thousands_of_lamps_and_points_add_up_with_little_noise() {
    let (mut scene, mut expected, random) = (floor_speck(), 0.0, &mut fastrand::Rng::with_seed(0));
    for index in 0..4000 {
        let (x, z, power) = (random.f32() * 40.0 - 20.0, random.f32() * 40.0 - 20.0, random.f32().powi(4));
        if index % 2 == 0 {
            scene.add_light(Light::point([x, 1.0, z], [power; 3]));
        } else {
            scene.add(Shape::sphere([x, 1.0, z], 0.002), Material::emissive(power / 0.002_f32.powi(2)));
        }
        expected += 0.5 * power / (x * x + 1.0 + z * z).powf(1.5);
    }
    let image = render(&scene, &sized(16, 16, 64));
    assert_near(mean(channel(&image, "R")) / expected, 1.0, 0.01);
    assert_all_near(channel(&image, "R"), expected, 0.3 * expected);
}

#[test]
fn a_spot_fades_between_its_cones_under_both_methods() {
    let cosine = |degrees: f32| degrees.to_radians().cos();
    for (tilt, fade) in
        [(10.0_f32, 1.0), (30.0, ((cosine(30.0) - cosine(40.0)) / (cosine(20.0) - cosine(40.0))).powi(2)), (41.0, 0.0)]
    {
        let mut scene = floor_speck();
        scene.add_light(Light::spot([0.0, 2.0, 0.0], [tilt.to_radians().tan(), -1.0, 0.0], [8.0; 3], [20.0, 40.0]));
        for method in [Method::Path, Method::Phong] {
            assert_near(mean(channel(&render(&scene, &sized(4, 4, 4).with_method(method)), "R")), fade, 1e-3);
        }
    }
}

#[test]
fn a_sun_is_as_bright_at_any_size_and_half_hidden_behind_an_edge() {
    for angle in [0.0, 0.001, 0.53, 30.0, 180.0] {
        let mut scene = floor_speck();
        scene.add_light(Light::sun(DOWN, [2.0; 3], angle));
        assert_near(brightness(&scene, 64), 1.0, 0.003);
        scene.add(
            Shape::mesh(Mesh::new([[0.0, 0.1, -99.0], [99.0, 0.1, 0.0], [0.0, 0.1, 99.0]], [[0, 1, 2]])),
            Material::diffuse(0.0),
        );
        assert_near(brightness(&scene, 64), 0.5, 0.01);
    }
}

#[test]
fn one_bright_texel_of_an_environment_map_gives_little_noise() {
    let texels = (0..64 * 32).map(|at| if at == 8 * 64 + 20 { [1e5, 1e5, 1e5, 1.0] } else { [0.0, 0.0, 0.0, 1.0] });
    let (map, mut scene) = (Texture::from_pixels(64, 32, texels), floor_speck());
    scene.set_background(Background::image(map.clone().with_nearest(true), 1.0, 0.0));
    at_every_level(&scene, &sized(8, 8, 16), |image| assert_all_near(channel(image, "R"), 76.2, 0.5));
    scene.set_background(Background::image(map, 0.5, 77.0));
    assert_near(brightness(&scene, 16), 38.1, 0.3);
}

#[test]
fn an_environment_map_has_minus_z_at_its_centre_and_turns_anticlockwise() {
    let map = Texture::from_pixels(3, 2, (0..6).map(|at| [at as f32, 0.0, 0.0, 1.0])).with_nearest(true);
    for (toward, degrees, texel) in [
        ([0.0, 0.2, -1.0], 0.0, 1.0),
        ([1.0, 0.2, 0.0], 0.0, 2.0),
        ([-1.0, -0.2, 0.0], 0.0, 3.0),
        ([-1.0, 0.2, 0.0], 90.0, 1.0),
    ] {
        let mut scene = Scene::new(Camera::look_at(ORIGIN, toward).with_fov(1.0));
        scene.set_background(Background::image(map.clone(), 1.0, degrees));
        for method in [Method::Path, Method::Phong] {
            assert_eq!(center(&render(&scene, &sized(1, 1, 1).with_method(method)))[0], texel);
        }
    }
}

#[test]
fn an_uneven_environment_map_lights_a_floor_by_its_integral() {
    // From the zenith, in steps of 45°: the first row fills half of a floor's view, as does the second.
    let map = Texture::from_pixels(
        5,
        4,
        (0..20).map(|at| [[[9.0, 0.0, 1.0, 0.0, 0.0], [0.2; 5], [5.0; 5], [0.0; 5]][at / 5][at % 5]; 4]),
    );
    let mut scene = floor_speck();
    scene.set_background(Background::image(map.with_nearest(true), 1.0, PI));
    assert_near(brightness(&scene, 256), 0.5 * (2.0 + 0.2) / 2.0, 0.003);
}

#[test]
fn shadow_rays_pass_through_thin_glass_and_cut_outs() {
    let holes = Texture::checker(ORIGIN, WHITE).with_transform([0.01; 2], 0.0, [0.0; 2]);
    let window = Material::principled([0.5; 3]).with_transmission(1.0).with_roughness(0.0).with_thin(true);
    for (material, passed) in [
        (Material::glass(1.0), 1.0),
        (Material::glass(1.5).with_thin(true), 0.923),
        (window, 0.48),
        (Material::diffuse(0.0).with_alpha(0.25), 0.75),
        (Material::diffuse(0.0).with_alpha_mask(holes, 0.5), 1.0),
        (Material::diffuse(0.0).with_alpha_mask(0.6, 0.5), 0.0),
        (Material::mix(Material::diffuse(0.0), Material::glass(1.0), 0.3), 0.3),
        (Material::glass(1.5), 0.0),
    ] {
        for small_lamp in [false, true] {
            let mut scene = floor_speck();
            scene.add(ceiling(), material.clone());
            if small_lamp {
                scene.add(Shape::sphere([0.0, 2.0, 0.0], 0.001), Material::emissive(8e6));
            } else {
                scene.add_light(Light::point([0.0, 2.0, 0.0], [8.0; 3]));
            }
            assert_near(center(&render(&scene, &sized(1, 1, 16).with_max_depth(2)))[0], passed, 1e-3);
        }
    }
}

#[test]
fn a_large_lamp_behind_veils_is_counted_once() {
    let mut scene = floor_speck();
    scene.add(ceiling(), Material::emissive(2.0));
    for height in [0.3, 0.6] {
        scene.add(Shape::plane([0.0, height, 0.0], UP), Material::diffuse(0.0).with_alpha(0.5));
    }
    assert_near(brightness(&scene, 256), 0.25 * SQUARE_FORM_FACTOR, 0.002);
}
