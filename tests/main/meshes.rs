//! Triangles, transforms and instances.

use glam::Vec3;
use tsuya::{Camera, Light, Material, Mesh, Method, Pass, Renderer, Scene, Shape, SimdLevel, Texture, Visibility};

use crate::solids::Solid;
use crate::support::*;

/// Far from everything, a second user makes a mesh an instance.
fn add(scene: &mut Scene, shape: Shape, material: Material, instanced: bool) {
    if instanced {
        scene.add(shape.clone().scaled([1e-4; 3]).translated([1e8, -3e8, 7e8]), Material::default());
    }
    scene.add(shape, material);
}

#[test]
fn no_ray_slips_through_a_seam_and_a_crossing_counts_once() {
    for (solid, instanced) in
        [Solid::cube(), Solid::icosphere()].iter().flat_map(|solid| [(solid, false), (solid, true)])
    {
        let mut scene = furnace(head_on());
        add(&mut scene, Shape::mesh(solid.mesh()), Material::unlit(0.0).with_alpha(0.5), instanced);
        for (level, visibility) in
            SimdLevel::available().flat_map(|level| [(level, Visibility::Tree), (level, Visibility::DepthBuffer)])
        {
            let settings = sized(1, 1, 1).with_method(Method::Phong).with_visibility(visibility).with_simd(level);
            let renderer = Renderer::new(&scene, &settings).unwrap();
            for target in solid.seams() {
                assert_eq!(
                    center(&renderer.render(&Camera::look_at(ORIGIN, target.into())).unwrap())[0],
                    0.5,
                    "{target}"
                );
            }
        }
    }
}

#[test]
fn a_closed_mesh_lets_no_light_in_at_any_scale_or_place() {
    for (solid, size, offset) in [
        (Solid::cube(), 5e-4, 0.0),
        (Solid::icosphere(), 5e-4, 0.0),
        (Solid::cube(), 1e5, 0.0),
        (Solid::icosphere(), 1.0, 3e3),
    ] {
        for (instanced, method) in [(false, Method::Path), (true, Method::Path), (false, Method::Phong)] {
            let at = |point: Vec3| (point * size + offset).to_array();
            let mut scene = furnace(Camera::look_at(at(Vec3::ZERO), at(Vec3::ONE)).with_fov(140.0));
            let shape = Shape::mesh(solid.mesh().with_smooth(true)).scaled([size; 3]).translated([offset; 3]);
            add(&mut scene, shape, Material::diffuse(1.0), instanced);
            scene.add_light(Light::directional([0.1, -1.0, 0.3], WHITE));
            scene.add_light(Light::point(at(Vec3::new(1.01, 0.3, 0.2)), [size * size; 3]));
            assert_all_near(channel(&render(&scene, &sized(32, 32, 32).with_method(method)), "R"), 0.0, 0.0);
        }
    }
}

#[test]
fn a_convex_mesh_never_meets_itself_at_any_scale_or_place() {
    for (size, offset, instanced) in [(1e-6, 0.0, false), (1e6, 0.0, true), (1.0, 1e4, false), (1.0, 1e4, true)] {
        let mut scene = furnace(Camera::look_at([offset, offset, offset + 5.0 * size], [offset; 3]).with_fov(12.0));
        let shape = Shape::mesh(Solid::icosphere().mesh().with_smooth(false)).rotated([10.0, 20.0, 30.0]);
        add(
            &mut scene,
            shape.scaled([size, 1.5 * size, size]).translated([offset; 3]),
            Material::diffuse(0.5),
            instanced,
        );
        assert_all_near(channel(&render(&scene, &sized(32, 32, 16)), "R"), 0.5, 1e-6);
    }
}

#[test]
fn a_coarse_smooth_sphere_has_no_jagged_terminator() {
    let (solid, toward) = (Solid::icosphere(), Vec3::new(1.0, 0.2, 0.1).normalize());
    let mut scene = Scene::new(head_on());
    scene.add(
        Shape::mesh(solid.mesh().with_normals(solid.positions.iter().map(|normal| normal.to_array()))),
        Material::diffuse(1.0),
    );
    scene.add_light(Light::directional((-toward).into(), WHITE));
    for (method, samples) in [(Method::Phong, 1), (Method::Path, 16)] {
        let worst = |fix| {
            let image = render(
                &scene,
                &sized(64, 64, samples).with_method(method).with_pass(Pass::Normal).with_terminator_fix(fix),
            );
            let normal =
                |at: usize| Vec3::from(["normal.X", "normal.Y", "normal.Z"].map(|name| channel(&image, name)[at]));
            (0..64 * 64)
                .map(|at| (channel(&image, "R")[at] - normal(at).dot(toward).max(0.0)).abs())
                .fold(0.0, f32::max)
        };
        assert!(worst(true) < 0.02 && worst(false) > 0.15, "{method}: {} and {}", worst(true), worst(false));
    }
}

#[test]
fn a_mirrored_scene_is_the_mirror_image_baked_or_instanced() {
    let corners = [[-0.2, -0.8, 0.0], [0.9, -0.8, 0.0], [0.9, 0.8, 0.0], [-0.2, 0.8, 0.0]];
    let plain = Mesh::new(corners, [[0, 1, 2], [0, 2, 3]]).with_uvs([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
    let picture = |mesh: &Mesh, x: f32, instanced| {
        let mut scene = Scene::new(head_on());
        let tilted = Texture::from_pixels(2, 1, [[0.8, 0.6, 0.9, 1.0], [0.3, 0.2, 0.9, 1.0]]);
        add(
            &mut scene,
            Shape::mesh(mesh.clone()).scaled([x, 1.0, 1.0]),
            Material::diffuse(0.8).with_normal_map(tilted, 1.0),
            instanced,
        );
        let lamp = Mesh::new([[1.5, 0.0, 1.0], [1.2, 0.8, 2.0], [1.7, 0.9, 1.0]], [[0, 1, 2]]);
        add(&mut scene, Shape::mesh(lamp).scaled([x, 1.0, 1.0]), Material::emissive(20.0), instanced);
        render(&scene, &sized(16, 16, 1024))
    };
    let original = picture(&plain, 1.0, false);
    assert!(mean(channel(&original, "R")) > 0.05);
    for mesh in [&plain, &plain.clone().with_tangents([[1.0, 0.0, 0.0, 1.0]; 4])] {
        for (x, instanced) in [(1.0, true), (-1.0, false), (-1.0, true)] {
            let other = picture(mesh, x, instanced);
            for (column, row) in (0..256).map(|at| (at % 16, at / 16)) {
                assert_near(
                    other.pixel(if x < 0.0 { 15 - column } else { column }, row)[0],
                    original.pixel(column, row)[0],
                    0.012,
                );
            }
        }
    }
}

#[test]
fn faces_laid_back_to_back_each_show_and_are_lit_from_their_own_side() {
    let corners = [[-7.0, -5.0, 0.3], [7.0, -5.0, -0.2], [0.0, 9.0, 0.1]];
    let mesh =
        Mesh::new(corners, [[0, 1, 2], [0, 2, 1]]).with_face_colors([[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
    for (z, shown, hidden) in [(5.0, "R", "B"), (-5.0, "B", "R")] {
        let mut scene = Scene::new(Camera::look_at([0.3, 0.2, z], ORIGIN));
        scene.add(Shape::mesh(mesh.clone()), Material::default());
        scene.add_light(Light::directional([0.0, 0.0, -z], WHITE));
        for method in [Method::Path, Method::Phong] {
            let image = render(&scene, &sized(32, 32, 4).with_method(method));
            assert_all_near(channel(&image, shown), 1.0, 2e-3);
            assert_all_near(channel(&image, hidden), 0.0, 0.0);
        }
    }
}

#[test]
fn a_cube_looks_the_same_inside_out_and_as_a_box() {
    let picture = |shape: Shape| {
        let mut scene = Scene::new(Camera::look_at([3.0, 4.0, 5.0], ORIGIN));
        scene.add(shape.rotated([0.0, 10.0, 5.0]), Material::principled([0.8, 0.4, 0.2]));
        scene.add_light(Light::directional([-1.0, -2.0, -3.0], WHITE));
        render(&scene, &sized(32, 32, 4))
    };
    let expected = picture(Shape::cuboid([-1.0; 3], WHITE));
    for solid in [Solid::cube(), Solid::cube().inside_out()] {
        let image = picture(Shape::mesh(solid.mesh()));
        channel(&image, "R")
            .iter()
            .zip(channel(&expected, "R"))
            .for_each(|(&ours, &theirs)| assert_near(ours, theirs, 1e-3));
    }
}

#[test]
fn every_shape_takes_any_transform() {
    let z = [0.0, 0.0, 1.0];
    let shapes = [
        (Shape::sphere(ORIGIN, 1.0), std::f32::consts::PI),
        (Shape::particles([(ORIGIN, 1.0)]), std::f32::consts::PI),
        (Shape::disk(ORIGIN, z, 1.0), std::f32::consts::PI),
        (Shape::cylinder([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], 1.0), 4.0),
        (Shape::cuboid([-1.0; 3], WHITE), 4.0),
        (square(0.0), 4.0),
        (Shape::mesh(Solid::cube().mesh()), 4.0),
    ];
    for (shape, area) in shapes {
        for [x, y, z] in [[0.5, 0.5, 0.5], [-0.3, 0.6, 2.0]] {
            let mut scene = Scene::new(head_on());
            scene.add(
                shape.clone().scaled([x, y, z]).rotated([0.0, 0.0, 30.0]).translated([0.1, -0.1, -1.0]),
                Material::emissive(4.0),
            );
            for method in [Method::Path, Method::Phong] {
                assert_near(
                    mean(channel(&render(&scene, &sized(32, 32, 64).with_method(method)), "R")),
                    area * (x * y).abs(),
                    3e-3,
                );
            }
        }
    }
}

#[test]
fn vertex_colours_blend_and_each_instance_has_its_own_material_and_id() {
    let corners = [[-1.0, -1.0, 0.0], [0.0, -1.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let strip = Shape::mesh(
        Mesh::new(corners, [[0, 1, 2], [0, 2, 3]]).with_colors([0.0, 1.0, 1.0, 0.0].map(|red| [red, 1.0, 0.0, 1.0])),
    );
    let mut scene = Scene::new(head_on());
    scene.add(strip.clone(), Material::unlit(0.3));
    scene.add(strip.translated([1.0, 0.0, 0.0]), Material::emissive(2.0));
    let image = render(&scene, &sized(4, 1, 1).with_method(Method::Phong).with_pass(Pass::Id).with_size(4, 4));
    assert_eq!(channel(&image, "id")[..4], [1.0, 1.0, 2.0, 2.0]);
    channel(&image, "R")
        .iter()
        .zip([0.25, 0.75, 0.5, 1.5])
        .for_each(|(&red, expected)| assert_near(red, expected, 1e-4));
}

#[test]
fn a_mesh_that_cannot_be_rendered_is_refused_with_the_cause() {
    let triangle = || Mesh::new([ORIGIN, UP, WHITE], [[0, 1, 2]]);
    for (shape, phrase) in [
        (Shape::mesh(Mesh::new([ORIGIN, UP], [[0, 1, 2]])), "has the index 2, but there are 2 vertices"),
        (Shape::mesh(Mesh::new([ORIGIN, UP, [f32::NAN; 3]], [[0, 1, 2]])), "`positions` is not a number"),
        (Shape::mesh(triangle().with_uvs([[0.0; 2]])), "`uvs` has 1 entries"),
        (Shape::mesh(triangle()).scaled([1.0, 0.0, 1.0]), "flattens the object"),
    ] {
        let mut scene = Scene::new(head_on());
        scene.add(shape, Material::default());
        let message = Renderer::new(&scene, &sized(1, 1, 1)).err().unwrap().to_string();
        assert!(message.contains("object 1") && message.contains(phrase), "{message}");
    }
}
