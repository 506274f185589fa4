//! Scenes whose light is known in closed form.

use tsuya::{Background, Camera, Fresnel, Light, Material, Method, Scatter, Scene, Shape};

use crate::support::*;

const BOTH: [Method; 2] = [Method::Phong, Method::Path];

/// A floor, of which the camera sees one point at the origin.
fn floor(material: Material, from: [f32; 3]) -> Scene {
    let mut scene = Scene::new(Camera::look_at(from, ORIGIN).with_fov(0.01));
    scene.add(Shape::plane(ORIGIN, UP), material);
    scene
}

fn seen(scene: &Scene, method: Method) -> f32 {
    mean(channel(&render(scene, &sized(8, 8, 256).with_method(method)), "R"))
}

#[test]
fn both_methods_light_a_matte_surface_alike() {
    let cosine = 0.8;
    for (light, expected) in [
        (Light::directional([3.0, -4.0, 0.0], [2.0; 3]), 2.0 * cosine),
        (Light::point([3.0, 4.0, 0.0], [50.0; 3]), 50.0 / 25.0 * cosine),
        (Light::ambient([0.3; 3]), 0.3),
        (Light::directional(UP, WHITE), 0.0),
    ] {
        let mut scene = floor(Material::diffuse([0.5; 3]), [0.0, 1.0, 1.0]);
        scene.add_light(light);
        BOTH.into_iter().for_each(|method| assert_near(seen(&scene, method), 0.5 * expected, 1e-4));
    }
}

#[test]
fn any_number_of_lights_add_up() {
    let mut scene = floor(Material::diffuse(WHITE), [0.0, 1.0, 1.0]);
    (0..300).for_each(|_| scene.add_light(Light::point([0.0, 2.0, 0.0], [0.01; 3])));
    BOTH.into_iter().for_each(|method| assert_near(seen(&scene, method), 0.75, 0.01));
}

#[test]
fn a_highlight_follows_the_mirror_direction_and_needs_a_lit_side() {
    let material = Material::phong(ORIGIN, [0.5; 3], 4.0);
    let mut scene = floor(material.clone(), [0.0, 4.0, 3.0]);
    scene.add_light(Light::directional([0.0, -1.0, 0.0], WHITE));
    BOTH.into_iter().for_each(|method| assert_near(seen(&scene, method), 0.5 * 0.8_f32.powi(4), 1e-4));

    // R·V is near 1 here, but the light is just below the horizon.
    let mut scene = floor(material, [0.0, 0.1, 5.0]);
    scene.add_light(Light::directional([0.0, 0.01, 1.0], WHITE));
    let settings = sized(1, 1, 1).with_method(Method::Phong).with_shadows(false);
    assert_eq!(center(&render(&scene, &settings))[0], 0.0);
}

#[test]
fn a_shadow_keeps_only_ambient_light_and_ends_at_the_lamp() {
    let lit = |blocker_height: f32, shadows: bool| {
        let mut scene = floor(Material::phong([0.5; 3], ORIGIN, 1.0), [0.0, 1.0, 5.0]);
        scene.add_light(Light::ambient([0.2; 3]));
        scene.add_light(Light::point([0.0, 2.0, 0.0], [4.0; 3]));
        scene.add(Shape::sphere([0.0, blocker_height, 0.0], 0.3), Material::default());
        center(&render(&scene, &sized(1, 1, 1).with_method(Method::Phong).with_shadows(shadows)))[0]
    };
    assert_near(lit(1.0, true), 0.1, 1e-6);
    assert_near(lit(1.0, false), 0.6, 1e-5);
    assert_near(lit(3.0, true), 0.6, 1e-5);
}

#[test]
fn ambient_light_shows_in_mirrors_but_not_to_the_camera() {
    let mut mirror = floor(Material::metal([0.5; 3], 0.0), [0.0, 1.0, 1.0]);
    let mut empty = Scene::new(mirror.camera().clone());
    for scene in [&mut mirror, &mut empty] {
        scene.set_background(Background::color([0.2; 3]));
        scene.add_light(Light::ambient([0.6; 3]));
    }
    assert_near(seen(&mirror, Method::Path), 0.4, 1e-6);
    assert_near(seen(&empty, Method::Path), 0.2, 1e-6);
}

#[test]
fn the_depth_limit_counts_segments() {
    let mut scene = floor(Material::diffuse([0.5; 3]), [0.0, 1.0, 1.0]);
    scene.set_background(Background::color(WHITE));
    scene.add_light(Light::directional([0.0, -1.0, 0.0], WHITE));
    assert_eq!([1, 2].map(|depth| center(&render(&scene, &sized(1, 1, 4).with_max_depth(depth)))[0]), [0.0, 1.0]);
}

#[test]
fn the_two_diffuse_laws_see_a_gradient_sky_by_their_mean_cosines() {
    for (scatter, mean_cosine) in [(Scatter::Lambert, 2.0 / 3.0), (Scatter::Ball, 0.8)] {
        let mut scene = floor(Material::diffuse(WHITE).with_scatter(scatter), [0.0, 1.0, 1.0]);
        scene.set_background(Background::gradient(ORIGIN, WHITE));
        assert_near(seen(&scene, Method::Path), (mean_cosine + 1.0) / 2.0, 1e-3);
    }
}

#[test]
fn roulette_keeps_the_mean() {
    // Between two grey mirrors, every ray bounces exactly eight times before it leaves.
    let mut scene = furnace(Camera::look_at([0.0, 0.5, 0.0], [1.0, -0.5, 0.0]).with_fov(0.01));
    for height in [0.0, 1.0] {
        scene.add(Shape::quad([0.0, height, -1.0], [8.0, 0.0, 0.0], [0.0, 0.0, 2.0]), Material::metal([0.6; 3], 0.0));
    }
    let image = render(&scene, &sized(32, 32, 255));
    assert!(channel(&image, "R").iter().any(|&value| value != center(&image)[0]), "no path played roulette");
    assert_near(mean(channel(&image, "R")) / 0.6_f32.powi(8), 1.0, 0.015);
}

#[test]
fn a_glass_cube_is_invisible_in_the_furnace() {
    for fresnel in [Fresnel::Exact, Fresnel::Schlick, Fresnel::None] {
        let mut scene = furnace(Camera::look_at([3.0, 2.0, 4.0], ORIGIN));
        scene.add(Shape::cuboid([-1.0; 3], WHITE), Material::glass(1.5).with_fresnel(fresnel));
        at_every_level(&scene, &sized(24, 24, 16).with_max_depth(1000), |image| {
            assert_all_near(channel(image, "R"), 1.0, 1e-6)
        });
    }
}

/// What a glass floor reflects of a ray that arrives `degrees` from its normal, which is `normal`.
fn reflectance(material: Material, normal: [f32; 3], degrees: f32) -> f32 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let mut scene = furnace(Camera::look_at([sin, cos, 0.0], ORIGIN).with_fov(1e-4));
    scene.add(Shape::plane(ORIGIN, normal), material);
    scene.add(Shape::plane([0.0, -1.0, 0.0], UP), Material::diffuse(ORIGIN));
    mean(channel(&render(&scene, &sized(8, 8, 1024)), "R"))
}

#[test]
fn fresnel_is_exact_by_default_and_schlick_keeps_the_books_values() {
    let (down, schlick) = ([0.0, -1.0, 0.0], |ior| Material::glass(ior).with_fresnel(Fresnel::Schlick));
    assert_near(reflectance(Material::glass(1.5), down, 41.0), 0.380, 1e-3);
    assert_near(reflectance(schlick(1.5), down, 41.0), 0.041, 1e-3);
    assert_near(reflectance(Material::glass(1.0), UP, 80.0), 0.0, 0.0);
    assert_near(reflectance(schlick(1.0), UP, 80.0), 0.385, 1e-3);
    assert_near(reflectance(Material::glass(1.5), UP, 0.0), 0.04, 1e-3);
}

#[test]
fn past_the_critical_angle_all_light_is_reflected() {
    let glass = || Material::glass(1.5).with_fresnel(Fresnel::None);
    assert_eq!([41.7, 41.9].map(|degrees| reflectance(glass(), [0.0, -1.0, 0.0], degrees)), [0.0, 1.0]);
}

#[test]
fn fuzz_above_one_counts_as_one() {
    let picture = |fuzz| {
        let mut scene = furnace(Camera::look_at([0.0, 0.0, 3.0], ORIGIN));
        scene.add(Shape::sphere(ORIGIN, 1.0), Material::metal(WHITE, fuzz));
        bits(&render(&scene, &sized(8, 8, 16)))
    };
    assert_eq!(picture(1.0), picture(7.0));
    assert_ne!(picture(1.0), picture(0.9));
}
