//! Shapes and cameras where rounding and special cases bite.

use std::f32::consts::PI;

use tsuya::{
    Background, Camera, ErrorKind, Fresnel, Light, Material, Method, Pass, Renderer, Scene, Shape, Visibility,
};

use crate::support::*;

/// A convex shape never sees itself, so in the furnace every sample on it is exactly its colour.
fn assert_no_acne(shape: Shape, camera: Camera) {
    let mut scene = furnace(camera);
    scene.add(shape, Material::diffuse([0.5; 3]));
    at_every_level(&scene, &sized(32, 32, 32), |image| assert_all_near(channel(image, "R"), 0.5, 1e-6));
}

fn convex_shapes(at: [f32; 3], size: f32) -> [Shape; 6] {
    let point = |offset: [f32; 3]| [0, 1, 2].map(|axis| at[axis] + size * offset[axis]);
    [
        Shape::sphere(at, size),
        Shape::cylinder(point([-0.6, -0.7, -0.5]), point([0.6, 0.7, 0.5]), size),
        Shape::cuboid(point([-1.0; 3]), point(WHITE)),
        Shape::plane(at, [0.3, 0.2, 1.0]),
        Shape::disk(at, [0.3, 0.2, 1.0], 2.0 * size),
        Shape::quad(point([-2.0, -2.0, -0.5]), [4.0 * size, 0.0, size], [0.0, 4.0 * size, 0.3 * size]),
    ]
}

#[test]
fn no_acne_at_any_scale() {
    for scale in [1e-6, 1.0, 1e6] {
        for shape in convex_shapes(ORIGIN, scale) {
            assert_no_acne(shape, Camera::look_at([scale, scale, 4.0 * scale], ORIGIN).with_fov(16.0));
        }
    }
}

#[test]
fn no_acne_far_from_the_origin() {
    for shape in convex_shapes([1e5; 3], 1.0) {
        assert_no_acne(shape, Camera::look_at([1e5 + 1.0, 1e5 + 1.0, 1e5 + 4.0], [1e5; 3]).with_fov(16.0));
    }
}

#[test]
fn no_acne_from_a_distant_orthographic_camera() {
    for shape in convex_shapes(ORIGIN, 1.0) {
        assert_no_acne(shape, Camera::look_at([2e4, 2e4, 1e5], ORIGIN).with_orthographic(1.2));
    }
}

#[test]
fn a_ray_does_not_skip_a_surface_just_under_glass() {
    let mut scene = furnace(Camera::look_at([0.0, 0.0, 8.0], ORIGIN).with_fov(15.0));
    scene.add(Shape::sphere(ORIGIN, 2.0), Material::diffuse([1.0, 0.0, 0.0]));
    scene.add(Shape::sphere(ORIGIN, 2.0001), Material::glass(1.5).with_fresnel(Fresnel::None));
    at_every_level(&scene, &sized(16, 16, 32).with_max_depth(200), |image| {
        assert_all_near(channel(image, "G"), 0.0, 0.0);
        assert_near(mean(channel(image, "R")), 1.0, 0.01);
    });
}

#[test]
fn no_light_leaks_into_a_closed_millimetre_box_of_quads() {
    for corner in [ORIGIN, [0.3, -0.2, 0.1]] {
        let point = |offset: [f32; 3]| [0, 1, 2].map(|axis| corner[axis] + 1e-3 * offset[axis]);
        let mut scene = furnace(Camera::look_at(point([0.5; 3]), corner).with_fov(100.0));
        scene.add_light(Light::point(point([1.5, 1.2, 1.1]), WHITE));
        scene.add_light(Light::directional([1.0, 2.0, 3.0], WHITE));
        let edges = [[1e-3, 0.0, 0.0], [0.0, 1e-3, 0.0], [0.0, 0.0, 1e-3]];
        for axis in 0..3 {
            for start in [corner, point(edges[axis].map(|length| length * 1e3))] {
                scene.add(Shape::quad(start, edges[(axis + 1) % 3], edges[(axis + 2) % 3]), Material::diffuse(WHITE));
            }
        }
        at_every_level(&scene, &sized(48, 48, 16), |image| assert_all_near(channel(image, "R"), 0.0, 0.0));
    }
}

/// The area that `shape` covers in an orthographic view, by each method and kind of visibility.
fn assert_silhouette(shape: &Shape, from: [f32; 3], area: f32) {
    let mut scene = furnace(Camera::look_at(from, ORIGIN).with_orthographic(4.0));
    scene.add(shape.clone(), Material::diffuse(ORIGIN));
    let phong = sized(64, 64, 64).with_method(Method::Phong);
    for settings in [
        sized(64, 64, 64),
        phong.clone().with_visibility(Visibility::Tree),
        phong.with_visibility(Visibility::DepthBuffer),
    ] {
        at_every_level(&scene, &settings, |image| assert_near(16.0 * (1.0 - mean(channel(image, "R"))), area, 0.005));
    }
}

#[test]
fn a_cylinder_is_a_disk_along_its_axis_and_a_square_across_it() {
    let cylinder = Shape::cylinder([0.0, 0.0, -1.0], [0.0, 0.0, 1.0], 1.0);
    assert_silhouette(&cylinder, [0.0, 0.0, 5.0], PI);
    assert_silhouette(&cylinder, [5.0, 0.0, 0.0], 4.0);
    let tube = Shape::tube([0.0, 0.0, -1.0], [0.0, 0.0, 1.0], 1.0);
    assert_silhouette(&tube, [0.0, 0.0, 5.0], 0.0);
    assert_silhouette(&tube, [5.0, 0.0, 0.0], 4.0);
}

#[test]
fn a_cylinder_of_no_length_is_skipped() {
    assert_silhouette(&Shape::cylinder(ORIGIN, ORIGIN, 1.0), [0.0, 0.0, 5.0], 0.0);
}

#[test]
fn flat_shapes_and_boxes_have_their_areas() {
    assert_silhouette(&Shape::disk(ORIGIN, [0.0, 1.0, 1.0], 1.5), [0.0, 0.0, 5.0], PI * 2.25 / 2.0_f32.sqrt());
    assert_silhouette(&Shape::quad([-1.0, -1.0, 0.0], [1.5, 0.0, 0.0], [0.7, 2.0, 0.0]), [0.0, 0.0, -5.0], 3.0);
    assert_silhouette(&Shape::cuboid([-1.0; 3], WHITE), [5.0; 3], 4.0 * 3.0_f32.sqrt());
}

#[test]
fn a_negative_radius_is_a_bubble_of_air_with_or_without_a_tree() {
    let picture = |bubble: (f32, f32), hidden: u16| {
        let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 2.0], ORIGIN));
        scene.set_background(Background::gradient(WHITE, [0.1, 0.3, 1.0]));
        scene.add(Shape::sphere(ORIGIN, 0.5), Material::glass(1.5));
        scene.add(Shape::sphere(ORIGIN, bubble.0), Material::glass(bubble.1));
        // Enough spheres to need a tree, sealed in one that is there either way.
        scene.add(Shape::sphere([3.0, 0.0, 0.0], 1.0), Material::diffuse([0.5; 3]));
        for index in 0..hidden {
            scene.add(Shape::sphere([3.0, f32::from(index) * 0.01, 0.0], 0.45), Material::default());
        }
        render(&scene, &sized(32, 32, 64))
    };
    let hollow = picture((-0.4, 1.5), 0);
    assert_eq!(bits(&hollow), bits(&picture((-0.4, 1.5), 40)));
    let difference = |other: &tsuya::Image| {
        let pairs = channel(&hollow, "R").iter().zip(channel(other, "R"));
        mean(&pairs.map(|(a, b)| (a - b).abs()).collect::<Vec<_>>())
    };
    assert!(difference(&picture((0.4, 1.0 / 1.5), 40)) < 1e-4);
    assert!(difference(&picture((0.4, 1.0), 40)) < 1e-4);
    assert!(difference(&picture((0.4, 1.5), 40)) > 0.01, "the bubble should differ from solid glass");
}

#[test]
fn looking_along_up_puts_negative_z_at_the_top() {
    let mut scene = furnace(Camera::look_at([0.0, 5.0, 0.0], ORIGIN));
    scene.add(Shape::sphere([1.0, 0.0, -1.0], 0.5), Material::diffuse(ORIGIN));
    let image = render(&scene, &sized(9, 9, 4));
    assert_eq!([(7, 1), (1, 1), (7, 7)].map(|(x, y)| image.pixel(x, y)[0] < 0.5), [true, false, false]);
}

#[test]
fn an_eye_at_its_target_is_an_error_that_names_the_field() {
    let scene = furnace(Camera::look_at(UP, UP));
    let error = Renderer::new(&scene, &sized(4, 4, 1)).unwrap().render(scene.camera()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains("`at` is the same point as `from`"), "{error}");
}

#[test]
fn the_ray_caster_sees_no_sphere_from_inside_and_the_path_tracer_does() {
    let mut scene = furnace(Camera::look_at([0.0, 0.0, 0.5], ORIGIN));
    scene.add(Shape::sphere(ORIGIN, 1.0), Material::default());
    scene.add(Shape::sphere([0.0, 0.0, 5.0], 1.0), Material::default());
    for visibility in [Visibility::Tree, Visibility::DepthBuffer] {
        let image = render(&scene, &sized(8, 8, 1).with_method(Method::Phong).with_visibility(visibility));
        assert_all_near(channel(&image, "R"), 1.0, 0.0);
    }
    assert_all_near(channel(&render(&scene, &sized(8, 8, 4)), "R"), 0.0, 0.0);
}

#[test]
fn depth_is_never_filtered_and_z_is_not_distance() {
    let mut scene = furnace(Camera::look_at(ORIGIN, [0.0, 0.0, -1.0]).with_fov(100.0).with_aperture(0.5));
    scene.add(Shape::quad([-9.0, -9.0, -2.0], [9.37, 0.0, 0.0], [0.0, 18.0, 0.0]), Material::default());
    scene.add(Shape::quad([-9.0, -1.0, -5.0], [18.0, 0.0, 0.0], [0.0, 18.0, 0.0]), Material::default());
    for method in [Method::Path, Method::Phong] {
        let image = render(&scene, &sized(31, 31, 16).with_method(method).with_pass(Pass::Z).with_pass(Pass::Distance));
        let count =
            |depth: f32| channel(&image, "Z").iter().filter(|&&z| z == depth || (z - depth).abs() < 1e-5).count();
        let counts = [2.0, 5.0, f32::INFINITY].map(count);
        assert!(!counts.contains(&0) && counts.iter().sum::<usize>() == 31 * 31, "{counts:?}");
        // The centre of this pixel is 45° off the axis.
        assert_near(channel(&image, "distance")[15 * 31 + 2], 2.828, 1e-3);
    }
}
