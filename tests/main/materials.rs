//! Materials in whole scenes. Their lobes are tested one by one beside their code.

use tsuya::{Camera, Fresnel, Light, Material, Method, Scene, Shape, Texture};

use crate::solids::Solid;
use crate::support::*;

fn in_furnace(shape: Shape, material: Material, camera: Camera) -> Vec<f32> {
    let mut scene = furnace(camera);
    scene.add(shape, material);
    channel(&render(&scene, &sized(4, 4, 4096).with_max_depth(200)), "R").to_vec()
}

fn ball_in_furnace(material: Material) -> Vec<f32> {
    in_furnace(Shape::sphere(ORIGIN, 1.0), material, head_on())
}

#[test]
fn rough_white_metal_vanishes_in_a_furnace_unless_compensation_is_off() {
    for roughness in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let half_metal = Material::principled(1.0).with_metallic(0.5).with_roughness(roughness);
        for material in [
            Material::conductor(1.0, roughness),
            Material::conductor(1.0, roughness).with_anisotropy(0.7, 30.0),
            half_metal,
        ] {
            let pixels = ball_in_furnace(material);
            assert_near(mean(&pixels), 1.0, 0.004);
            assert_all_near(&pixels, 1.0, 0.03);
        }
    }
    let dull = Material::conductor(1.0, 1.0).with_compensation(false);
    assert_near(mean(&in_furnace(Shape::sphere(ORIGIN, 1.0), dull, head_on().with_orthographic(0.01))), 0.307, 0.002);
}

#[test]
fn clear_bodies_and_mixes_vanish_in_a_furnace() {
    let frosted = Material::glass(1.5).with_roughness(0.5);
    let mixed = Material::mix(
        frosted.clone().with_alpha(0.5),
        Material::mix(Material::diffuse(1.0), Material::glass(1.3).with_thin(true), 0.5),
        0.5,
    );
    for material in [frosted.clone(), frosted.with_thin(true), Material::principled(1.0).with_transmission(0.7), mixed]
    {
        assert_near(mean(&ball_in_furnace(material)), 1.0, 0.01);
    }
    // Normals that are not the facets' own trap a few paths within glass for good.
    for (material, tolerance) in
        [(Material::diffuse(1.0), 1e-4), (Material::metal(1.0, 0.0), 1e-4), (Material::glass(1.5), 0.01)]
    {
        assert_near(
            mean(&in_furnace(Shape::mesh(Solid::icosphere().mesh().with_smooth(true)), material, head_on())),
            1.0,
            tolerance,
        );
    }
}

#[test]
fn a_normal_map_that_faces_away_leaves_a_mirror_white() {
    let tilt = 0.5 - 0.5 * 45.0_f32.to_radians().sin();
    let (map, (sin, cos)) =
        (Texture::from_pixels(1, 1, [[tilt, 0.5, 1.0 - tilt, 1.0]]), 80.0_f32.to_radians().sin_cos());
    for material in [Material::conductor(1.0, 0.0), Material::metal(1.0, 0.0), Material::diffuse(1.0)] {
        let camera = Camera::look_at([sin, 0.0, cos], ORIGIN).with_orthographic(0.1);
        assert_all_near(&in_furnace(square(0.0), material.with_normal_map(map.clone(), 1.0), camera), 1.0, 1e-5);
    }
}

#[test]
fn glass_absorbs_by_the_distance_within_it() {
    let tinted = Material::glass(1.5).with_fresnel(Fresnel::None).with_attenuation([0.5; 3], 1.0);
    let narrow = || head_on().with_orthographic(1e-3);
    assert_near(mean(&in_furnace(Shape::cuboid([-1.0; 3], [1.0, 1.0, 2.0]), tinted.clone(), narrow())), 0.125, 1e-3);
    let principled = Material::principled(0.8).with_transmission(1.0).with_roughness(0.0).with_specular(0.0, 1.0);
    assert_near(
        mean(&in_furnace(Shape::sphere(ORIGIN, 1.0), principled.with_attenuation([0.5; 3], 2.0), narrow())),
        0.4,
        1e-3,
    );
    // Radiance falls by the square of the index as it comes out.
    let lamp = (0.5, Material::emissive(1.0), 0.5_f32.sqrt() / 2.25);
    for (inner, material, expected) in [(-0.5, tinted.clone(), 0.5), lamp] {
        let mut scene = furnace(narrow());
        scene.add(Shape::sphere(ORIGIN, 1.0), tinted.clone());
        scene.add(Shape::sphere(ORIGIN, inner), material);
        assert_near(brightness(&scene, 16), expected, 1e-3);
    }
}

#[test]
fn a_mix_and_an_alpha_blend_by_their_shares_under_both_methods() {
    let mut scene = furnace(head_on());
    let inner = Material::mix(Material::unlit(0.0), Material::unlit(0.8), 0.25);
    scene.add(square(0.0), Material::mix(inner, Material::unlit(0.4).with_alpha(0.5), 0.6));
    for method in [Method::Path, Method::Phong] {
        let image = render(&scene, &sized(16, 16, 64).with_method(method).with_max_depth(1));
        assert_near(mean(channel(&image, "R")), 0.4 * 0.2 + 0.6 * 0.7, 0.003);
    }
}

#[test]
fn anisotropy_stretches_a_highlight_along_the_tangent() {
    for (degrees, along, across) in [(0.0, (15, 8), (8, 15)), (90.0, (8, 15), (15, 8)), (45.0, (14, 2), (2, 2))] {
        let mut scene = Scene::new(head_on());
        scene.add(square(0.0), Material::conductor(1.0, 0.6).with_anisotropy(0.9, degrees));
        scene.add_light(Light::point([0.0, 0.0, 2.0], WHITE));
        let image = render(&scene, &sized(17, 17, 4));
        assert!(image.pixel(along.0, along.1)[0] > 20.0 * image.pixel(across.0, across.1)[0], "{degrees}");
    }
}

#[test]
fn a_bad_material_is_pointed_at() {
    for (keys, phrase) in [
        ("type = \"conductor\"\nroughness = 1.5", "`roughness` is 1.5, which is out of range"),
        ("type = \"conductor\"\neta = 0.2", "`k` is missing"),
        ("type = \"emissive\"", "`radiance` is missing"),
        ("type = \"principled\"\nmetalness = 1", "did you mean `metallic`?"),
        ("type = \"mix\"\nmaterials = [\"clay\", \"clay\"]", "a part of itself"),
        ("type = \"mix\"\nmaterials = [\"clay\"]", "a list of two"),
        ("type = \"diffuse\"\nnormal = 0.5", "`normal` is not a texture"),
        ("type = \"diffuse\"\ncolor = { checker = [0, 2] }", "`color` is above 1"),
        ("type = \"diffuse\"\ncolor = { scale = 2 }", "the texture has no image"),
    ] {
        let text = SMALL_SCENE.replace("type = \"diffuse\"\ncolor = [0.8, 0.4, 0.2]", keys);
        Folder::with_scene(&text).fails("render scene.toml", 1, &["scene.toml:1", phrase]);
    }
}
