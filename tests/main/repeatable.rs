//! What must never change a pixel, and what must.

use std::ops::ControlFlow;

use fastrand::Rng;
use tsuya::{
    Background, Camera, ErrorKind, Light, Material, Method, Pass, Renderer, Scene, Shape, SimdLevel, Texture,
    Visibility,
};

use crate::solids::Solid;
use crate::support::*;

fn point(random: &mut Rng, reach: f32) -> [f32; 3] {
    [(); 3].map(|()| reach * (2.0 * random.f32() - 1.0))
}

/// Every shape, material and light, all around a camera that may be in their midst.
fn jumble(seed: u64) -> Scene {
    let random = &mut Rng::with_seed(seed);
    let camera = Camera::look_at(point(random, 6.0), point(random, 1.0)).with_fov(20.0 + 120.0 * random.f32());
    let mut scene = Scene::new(if seed % 4 == 3 { camera.with_orthographic(8.0) } else { camera });
    scene.set_background(Background::gradient(WHITE, [0.2, 0.4, 1.0]));
    scene.add_light(Light::ambient([0.1; 3]));
    scene.add_light(Light::directional(point(random, 1.0), [0.5; 3]));
    scene.add_light(Light::point(point(random, 4.0), [3.0; 3]));
    let (mesh, checker) = (Shape::mesh(Solid::icosphere().mesh()), Texture::checker([0.2; 3], [0.9; 3]));
    scene.add(Shape::plane([0.0, -7.0, 0.0], [0.1, 1.0, 0.0]), Material::default());
    for index in 0..240 {
        let (at, size, color) = (point(random, 4.0), 0.02 + random.f32().powi(6), point(random, 1.0).map(f32::abs));
        let (u, v) = (point(random, size), point(random, size));
        let end = [0, 1, 2].map(|axis| at[axis] + 3.0 * u[axis]);
        let shape = match index % 8 {
            0 => Shape::sphere(at, size),
            1 => Shape::cylinder(at, end, size / 2.0),
            2 => Shape::tube(at, end, size / 2.0),
            3 => Shape::quad(at, u, v),
            4 => Shape::disk(at, u, size),
            5 => mesh.clone().scaled([size, -size, size / 2.0]).translated(at),
            6 => Shape::mesh(Solid::cube().mesh()).scaled([size; 3]).rotated(point(random, 90.0)).translated(at),
            _ => Shape::cuboid(at, at.map(|low| low + size)),
        };
        let materials = [
            Material::diffuse(color),
            Material::metal(color, 0.3),
            Material::glass(1.5),
            Material::phong(color, WHITE, 20.0),
            Material::emissive(color),
            Material::conductor(color, 0.4).with_anisotropy(0.5, 10.0),
            Material::glass(1.4).with_roughness(0.3).with_attenuation(color, 1.0),
            Material::principled(checker.clone()).with_clearcoat(1.0, 0.1).with_bump_map(checker.clone(), 0.01),
            Material::principled(color).with_transmission(0.5).with_sheen(0.5, 0.5),
            Material::mix(
                Material::glass(1.5).with_thin(true),
                Material::diffuse(color).with_alpha(0.7),
                checker.clone(),
            ),
        ];
        scene.add(shape, materials[random.usize(..materials.len())].clone());
    }
    scene
}

#[test]
fn threads_change_no_bit() {
    let scene = jumble(1);
    for (method, level) in SimdLevel::available().flat_map(|level| [(Method::Path, level), (Method::Phong, level)]) {
        let settings = sized(33, 17, 21).with_method(method).with_simd(level).with_pass(Pass::Distance);
        let [one, two, seven] = [1, 2, 7].map(|threads| bits(&render(&scene, &settings.clone().with_threads(threads))));
        assert!(one == two && one == seven, "{method} at {level}");
    }
}

#[test]
fn the_depth_buffer_gives_the_trees_image_to_the_bit() {
    for seed in 0..16 {
        let scene = jumble(seed);
        for level in SimdLevel::available() {
            let settings =
                sized(97, 61, 1 + seed as u32 % 5).with_method(Method::Phong).with_simd(level).with_pass(Pass::Z);
            let [tree, buffer] = [Visibility::Tree, Visibility::DepthBuffer]
                .map(|visibility| bits(&render(&scene, &settings.clone().with_visibility(visibility))));
            assert!(tree == buffer, "seed {seed} at {level}");
        }
    }
}

#[test]
fn seeds_give_independent_noise() {
    let scene = jumble(2);
    let [a, b, c, d] = [0, 1, 2, 1 << 40].map(|seed| render(&scene, &sized(96, 96, 4).with_seed(seed)));
    let noise =
        |a, b| channel(a, "R").iter().zip(channel(b, "R")).map(|(a, b)| a.min(1.0) - b.min(1.0)).collect::<Vec<_>>();
    let product = |x: &[f32], y: &[f32]| mean(&x.iter().zip(y).map(|(x, y)| x * y).collect::<Vec<_>>());
    let (first, second) = (noise(&a, &b), noise(&c, &d));
    assert_near(product(&first, &second) / product(&first, &first), 0.0, 0.06);
}

#[test]
fn a_renderer_can_be_cancelled_and_used_again() {
    let scene = jumble(0);
    let renderer = Renderer::new(&scene, &sized(40, 40, 32)).unwrap();
    let before = bits(&renderer.render(scene.camera()).unwrap());
    let stop_halfway = |done| if done > 0.5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert_eq!(renderer.render_with_progress(scene.camera(), stop_halfway).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(bits(&renderer.render(scene.camera()).unwrap()), before);
}
