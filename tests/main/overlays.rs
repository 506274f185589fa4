//! What can be seen through, where it lies exactly on another surface.

use tsuya::{Background, Camera, Material, Mesh, Method, Pass, Renderer, Scene, Shape};

use crate::support::*;

fn sheet(half: f32) -> Shape {
    let corners = [[-half, -half, 0.0], [half, -half, 0.0], [half, half, 0.0], [-half, half, 0.0]];
    Shape::mesh(Mesh::new(corners, [[0, 1, 2], [0, 2, 3]]))
}

/// Requires the middle of the view to be all `red` and opaque, at the `depth` of the layers, however those are turned.
#[track_caller]
fn assert_layers(layers: &[(Shape, Material)], red: f32, depth: f32) {
    for (turn, method) in [(0.0_f32, Method::Phong), (37.0, Method::Phong), (37.0, Method::Path)] {
        let (sin, cos) = turn.to_radians().sin_cos();
        let mut scene = Scene::new(Camera::look_at([5.0 * sin, 0.0, 5.0 * cos], ORIGIN).with_orthographic(0.4));
        scene.set_background(Background::color(WHITE).with_transparent(true));
        for (shape, material) in layers {
            scene.add(shape.clone().rotated([0.0, turn, 0.0]), material.clone());
        }
        let image = render(&scene, &sized(8, 8, 1024).with_method(method).with_pass(Pass::Z));
        assert_all_near(channel(&image, "A"), 1.0, 0.0);
        assert_all_near(channel(&image, "R"), red, 0.04);
        assert_all_near(channel(&image, "Z"), depth, 0.05);
    }
}

#[test]
fn a_decal_shows_over_its_face_and_makes_no_hole() {
    let (wall, decal) = (Material::unlit(0.0), Material::unlit(1.0).with_alpha(0.25));
    let bases =
        [sheet(1.0), square(0.0), Shape::plane(ORIGIN, [0.0, 0.0, 1.0]), Shape::cuboid([-1.0; 3], [1.0, 1.0, 0.0])];
    let overlays = [sheet(0.7), sheet(30.0), square(0.0), Shape::disk(ORIGIN, [0.0, 0.0, -1.0], 0.5)];
    for (base, overlay) in bases.iter().flat_map(|base| overlays.iter().map(move |overlay| (base, overlay))) {
        let layers = [(base.clone(), wall.clone()), (overlay.clone(), decal.clone())];
        assert_layers(&layers, 0.25, 5.0);
        assert_layers(&[layers[1].clone(), layers[0].clone()], 0.25, 5.0);
    }
}

#[test]
fn later_decals_lie_over_earlier_ones_and_over_a_masked_wall() {
    let wall = (sheet(1.0), Material::unlit(0.0).with_alpha_mask(1.0, 0.5));
    let [white, black] = [1.0, 0.0].map(|color| (sheet(0.7), Material::unlit(color).with_alpha(0.5)));
    assert_layers(&[white.clone(), black.clone(), wall.clone()], 0.25, 5.0);
    assert_layers(&[wall, black, white], 0.5, 5.0);
}

#[test]
fn a_label_lies_on_a_ball_and_on_a_can() {
    let (paint, label) = (Material::unlit(0.0), Material::unlit(1.0).with_alpha(0.25));
    let can = |half: f32| Shape::cylinder([0.0, -half, 0.0], [0.0, half, 0.0], 1.0);
    assert_layers(
        &[(Shape::sphere(ORIGIN, 1.0), label.clone()), (Shape::sphere(ORIGIN, 1.0), paint.clone())],
        0.25,
        4.0,
    );
    assert_layers(&[(can(2.0), paint), (can(0.5), label)], 0.25, 4.0);
}

#[test]
fn what_lies_on_nothing_stays_where_it_is() {
    let mut scene = Scene::new(head_on());
    scene.add(square(0.0).translated([2.0, 0.0, 0.0]), Material::unlit(0.0));
    scene.add(sheet(1.0), Material::unlit(1.0).with_alpha(0.75));
    let image = render(&scene, &sized(4, 4, 1).with_pass(Pass::Z));
    assert_all_near(channel(&image, "Z"), 5.0, 1e-6);
}

#[test]
fn the_passes_warn_of_a_faint_object_and_a_threshold_lets_it_in() {
    let mut scene = Scene::new(head_on());
    scene.add(square(0.0), Material::unlit(1.0).with_alpha(0.45));
    for (threshold, id, warnings) in [(0.5, 0.0, 1), (0.4, 1.0, 0)] {
        let settings = sized(4, 4, 1).with_pass(Pass::Id).with_alpha_threshold(threshold);
        assert_all_near(channel(&render(&scene, &settings), "id"), id, 0.0);
        let film = Renderer::new(&scene, &settings).unwrap().start(scene.camera()).unwrap();
        assert_eq!(film.warnings().len(), warnings);
    }
    let folder = Folder::new();
    folder.write("cup.obj", format!("mtllib cup.mtl\nusemtl a\n{BRICK}"));
    folder.write("cup.mtl", "newmtl a\nd 0.45\n");
    let warnings =
        |flags: &str| folder.json(&format!("render cup.obj --size 8 -o a.exr {flags}"))["warnings"].to_string();
    assert!(["object 1 has", "--alpha-threshold"].iter().all(|phrase| warnings("--passes z").contains(phrase)));
    assert_eq!([warnings(""), warnings("--passes z --alpha-threshold 0.4")], ["[]", "[]"]);
}
