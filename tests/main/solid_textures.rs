//! Textures that go by where a point is.

use tsuya::{Image, Mapping, Material, Pass, Scene, Shape, Texture};

use crate::support::*;

fn shown(shape: Shape, texture: Texture) -> Image {
    let mut scene = Scene::new(head_on());
    scene.add(shape, Material::emissive(texture));
    render(&scene, &sized(32, 32, 1).with_method(tsuya::Method::Phong))
}

fn at(point: [f32; 3], texture: &str) -> f32 {
    let sheet = format!("type = 'plane', point = [0, 0, {}], normal = [0, 0, 1]", point[2]);
    let object = format!("{{ {sheet}, material = {{ type = 'emissive', radiance = {{ {texture} }} }} }}");
    mean_color(&speck([point[0], point[1]], &format!("objects = [{object}]")), 4)[0]
}

#[test]
fn cubes_alternate_along_every_axis() {
    for (point, expected) in
        [([0.5, 0.5, 0.5], 0.2), ([-0.5, 0.5, 0.5], 0.9), ([0.5, 1.5, -0.5], 0.2), ([0.5, 0.5, 1.0], 0.9)]
    {
        assert_near(at(point, "cubes = [0.2, 0.9]"), expected, 1e-5);
    }
    assert_near(at([0.7, 0.2, 0.2], "cubes = [0.2, 0.9], scale = 2"), 0.9, 1e-5);
    assert_near(at([0.7, 0.2, 0.2], "cubes = [0.2, 0.9], offset = [0.5, 0, 0]"), 0.9, 1e-5);
}

/// At the origin Perlin's tables give the gradient (1, 0, 1).
#[test]
fn noise_is_perlins() {
    assert_near(at([3.0, -2.0, 1.0], "noise = [0, 1]"), 0.5, 1e-3);
    assert_near(at([0.02, 0.0, 0.0], "noise = [0, 1]"), 0.51, 1e-3);
    assert_near(at([0.0, 0.0, -0.02], "turbulence = [0, 1], octaves = 2"), 0.02 + 0.5 * 1.99 * 0.02, 1e-3);
    assert_near(at([0.02, 0.0, 0.0], "noise = [0, 1], levels = [0.5, 0.6]"), 0.1, 2e-3);
    assert_near(at([0.3, 1.0, 0.4], "marble = [0, 1], distortion = 0"), 0.5 + 0.5 * 1.0_f32.sin(), 1e-3);
    let values = shown(square(0.3), Texture::noise(ORIGIN, WHITE).with_solid_transform([20.0; 3], ORIGIN, ORIGIN));
    assert_near(mean(channel(&values, "R")), 0.5, 0.02);
}

#[test]
fn a_pattern_goes_along_with_its_object_unless_it_is_in_the_world() {
    let marble = Texture::marble(ORIGIN, WHITE);
    let far = Shape::quad([4.0, -1.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]).translated([-5.0, 0.0, 0.0]);
    let shifted = shown(square(0.0), marble.clone().with_solid_transform(WHITE, ORIGIN, [5.0, 0.0, 0.0]));
    for (texture, expected) in
        [(marble.clone(), shifted), (marble.clone().with_world(true), shown(square(0.0), marble))]
    {
        let image = shown(far.clone(), texture);
        channel(&image, "R")
            .iter()
            .zip(channel(&expected, "R"))
            .for_each(|(&own, &other)| assert_near(own, other, 1e-3));
    }
}

#[test]
fn mappings_agree_with_the_shapes_that_they_are_named_for() {
    let map = Texture::from_f32(4, 4, (0..16).map(|value| value as f32 / 16.0).collect());
    let flat = map
        .clone()
        .with_mapping(Mapping::Planar, [-1.0, -1.0, 0.0], [0.0, 0.0, 1.0])
        .with_transform([0.5; 2], 0.0, [0.0; 2]);
    let round = map.clone().with_mapping(Mapping::Spherical, [0.1, 0.0, 0.0], UP);
    for (shape, mapped) in [(square(0.0), flat), (Shape::sphere([0.1, 0.0, 0.0], 0.8), round)] {
        let [own, other] = [mapped.clone(), map.clone()].map(|texture| shown(shape.clone(), texture));
        channel(&own, "R").iter().zip(channel(&other, "R")).for_each(|(&own, &other)| assert_near(own, other, 1e-4));
        let [own, other] = [mapped, map.clone()].map(|texture| {
            let mut scene = Scene::new(head_on());
            scene.add(shape.clone(), Material::diffuse(0.5).with_bump_map(texture, 0.1));
            render(&scene, &sized(32, 32, 1).with_pass(Pass::Normal))
        });
        channel(&own, "normal.Y")
            .iter()
            .zip(channel(&other, "normal.Y"))
            .for_each(|(&own, &other)| assert_near(own, other, 2e-3));
    }
    assert_near(at([0.3, 0.2, 1.0], "checker = [0.2, 0.9], mapping = 'cylindrical'"), 0.9, 1e-5);
    assert_near(at([0.3, 0.7, 1.0], "checker = [0.2, 0.9], mapping = 'cylindrical'"), 0.2, 1e-5);
}

#[test]
fn a_solid_bump_tilts_the_normal_by_its_slope() {
    let waves = Texture::marble(ORIGIN, WHITE).with_distortion(0.0);
    let mut scene = Scene::new(head_on().with_orthographic(0.01));
    scene.add(square(0.0), Material::diffuse(0.5).with_bump_map(waves, 1.5));
    assert_near(mean(channel(&render(&scene, &sized(4, 4, 1).with_pass(Pass::Normal)), "normal.Y")), -0.6, 2e-3);
}
