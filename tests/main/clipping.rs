//! The clipping plane, and the caps on its cuts.

use tsuya::{Clip, Image, Look, Material, Mesh, Pass, Scene, Shape};

use crate::support::*;

/// Cut at z = 0, and seen from the side that is gone.
fn cut(shapes: impl IntoIterator<Item = Shape>) -> Image {
    let mut scene = furnace(head_on());
    shapes.into_iter().for_each(|shape| scene.add(shape, Material::diffuse(0.5)));
    scene.set_clip(Some(Clip::new([0.0, 0.0, 1.0]).through([0.0; 3])));
    render(&scene, &sized(100, 100, 1).with_pass(Pass::Z))
}

fn area_of_cap(image: &Image) -> f32 {
    assert!(channel(image, "Z").iter().all(|&depth| depth > 4.997));
    channel(image, "Z").iter().filter(|&&depth| depth < 5.001).count() as f32 / 2500.0
}

/// A cube about the origin that faces out, or in if `half` is below 0. Its faces share no vertex.
fn cube(half: f32) -> Vec<[[f32; 3]; 3]> {
    let face = |(axis, side): (usize, f32)| {
        let corner = |[u, v]: [f32; 2]| std::array::from_fn(|own| [side, u * side, v][(own + 3 - axis) % 3] * half);
        [[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0]], [[-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]].map(|own| own.map(corner))
    };
    (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).flat_map(face).collect()
}

fn mesh(triangles: &[[[f32; 3]; 3]]) -> Shape {
    let corners = Vec::from_iter((0..triangles.len() as u32).map(|own| [3 * own, 3 * own + 1, 3 * own + 2]));
    Shape::mesh(Mesh::new(triangles.concat(), corners))
}

#[test]
fn a_solid_is_capped_around_its_hollow_whichever_way_it_faces() {
    for side in [1.0, -1.0] {
        let nested = [0.8, -0.6, 0.2].map(|half| cube(half * side)).concat();
        assert_near(area_of_cap(&cut([mesh(&nested)])), 2.56 - 1.44 + 0.16, 0.01);
    }
}

#[test]
fn an_open_mesh_gets_no_cap() {
    assert_eq!(area_of_cap(&cut([mesh(&cube(0.8)[2..])])), 0.0);
}

#[test]
fn simple_shapes_and_particles_are_capped() {
    let disk = |radius: f32| std::f32::consts::PI * radius * radius;
    assert_near(area_of_cap(&cut([Shape::sphere([0.0, 0.0, 0.6], 1.0)])), disk(0.8), 0.02);
    assert_near(area_of_cap(&cut([Shape::cuboid([-0.5, -0.2, -1.0], [0.5, 0.4, 1.0])])), 0.6, 0.01);
    assert_near(area_of_cap(&cut([Shape::cylinder([0.0, 0.0, -1.0], [0.0, 0.0, 2.0], 0.5)])), disk(0.5), 0.02);
    let atoms = Shape::particles([([-0.5, 0.0, 0.0], 0.4), ([0.5, 0.0, 3.0], 0.4), ([0.5, 0.0, -3.0], 0.4)]);
    assert_near(area_of_cap(&cut([atoms])), disk(0.4), 0.02);
}

#[test]
fn cut_glass_is_still_closed() {
    let mut scene = furnace(head_on());
    let glass = Material::glass(1.0).with_attenuation([0.5; 3], 1.0);
    scene.add(mesh(&cube(2.0)), glass);
    scene.set_clip(Some("z=-1".parse().unwrap()));
    assert_near(brightness(&scene, 64), 0.5, 0.02);
}

#[test]
fn a_model_is_cut_in_its_files_coordinates_and_its_scene_file_says_so() {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    let flags = "--up z --clip x=0.5 --view right --size 32";
    folder.run(&format!("render brick.obj {flags} --passes position -o model.exr"), 0);
    assert_near(read_exr(folder.path("model.exr"))["position.X"][16 * 32 + 16], 0.5, 1e-4);
    folder.run(&format!("new --from brick.obj {flags} -o scene.toml"), 0);
    assert!(channel(&folder.render(), "G") == read_exr(folder.path("model.exr"))["G"]);
    folder.fails("render brick.obj --clip w", 2, &["like front, x or -z"]);
    folder.fails("render brick.obj --clip 0,0,0", 2, &["--clip"]);
    // With nothing left, the picture is blank.
    let gone = Look::default().with_size(8, 8).with_clip("y=-9".parse().unwrap());
    let scene = Scene::load_bytes("brick.obj", BRICK, &gone).unwrap();
    assert!(render(&scene, scene.settings()).is_blank());
}
