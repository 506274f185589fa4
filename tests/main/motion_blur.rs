//! Motion blur, against the share of the time for which a point is covered.

use serde_json::json;
use tsuya::{Camera, Material, Motion, Pass, Renderer, Scene, Shape};

use crate::gltf::Gltf;
use crate::support::*;

const BAR: &str = "type = 'quad', corner = [0, -0.1, 0], u = [1, 0, 0], v = [0, 0.2, 0], material = { type = 'emissive', radiance = 1 }";

fn covered(point: [f32; 2], keys: &str) -> f32 {
    mean_color(&speck(point, &format!("objects = [{{ {BAR}, {keys} }}]")), 64)[0]
}

#[test]
fn each_number_moves_evenly_and_a_key_left_out_keeps_its_value() {
    assert_near(covered([2.0, 0.0], "motion = { translate = [4, 0, 0] }"), 0.25, 2e-3);
    assert_near(covered([2.0, 3.0], "translate = [0, 3, 0], motion = { scale = 5 }"), 0.75, 2e-3);
    let sweep = 2.0 * (0.1_f32 / 0.5).asin().to_degrees();
    assert_near(covered([0.0, 0.5], "motion = { rotate = [0, 0, 180] }"), sweep / 180.0, 2e-3);
    assert_near(covered([0.0, -0.5], "motion = { rotate = [0, 0, 180] }"), 0.0, 0.0);
    assert_near(covered([0.0, -0.5], "motion = { rotate = [0, 0, 720] }"), sweep / 360.0, 2e-3);
    assert_near(
        covered([0.0, 0.5], "motion = { matrix = [[-0.6, -0.8, 0, 0], [0.8, -0.6, 0, 0], [0, 0, 1, 0]] }"),
        sweep / 126.87,
        2e-3,
    );
}

#[test]
fn an_instance_moves_on_top_of_its_object() {
    let keys = "motion = { translate = [1, 0, 0] }, instances = [{ motion = { translate = [3, 0, 0] } }, { translate = [0, 1, 0] }]";
    assert_near(covered([2.0, 0.0], keys), 0.25, 2e-3);
    assert_near(covered([1.5, 1.0], keys), 0.5, 2e-3);
}

#[test]
fn a_camera_that_moves_blurs_all_but_what_goes_along() {
    let at = |x: f32| Camera::look_at([x, 0.0, 5.0], [x, 0.0, 0.0]).with_fov(0.01);
    let mut scene = Scene::new(at(0.0).with_motion(&at(4.0)));
    let lamp = scene.insert(square(0.0), Material::emissive(1.0));
    assert_near(brightness(&scene, 64), 0.25, 2e-3);
    scene.set_motion(lamp, &Motion::default().with_translation(ORIGIN, [4.0, 0.0, 0.0])).unwrap();
    assert_near(brightness(&scene, 64), 1.0, 0.0);
    let text = format!("version = 1\n{}", scene.camera().to_toml());
    assert_eq!(Folder::with_scene(&text).load().camera(), scene.camera());
}

#[test]
fn shadows_lamps_and_smoke_are_of_the_same_moment() {
    let floor = "{ type = 'plane', point = [0, 0, 0], normal = [0, 0, 1], material = { type = 'diffuse', color = 1 } }";
    let sun = "lights = [{ type = 'directional', direction = [-1, 0, -1], intensity = 1.4142 }]";
    let shade = "{ type = 'quad', corner = [0.5, -1, 1], u = [1, 0, 0], v = [0, 2, 0], motion = { translate = [0, 4, 0] }, material = { type = 'diffuse', color = 0 } }";
    assert_near(mean_color(&speck([0.0; 2], &format!("{sun}\nobjects = [{floor}, {shade}]")), 64)[0], 0.75, 2e-3);

    // Under a ball of radius r at the distance d, a white floor has the radiance r² cos / d².
    let lamp = "{ type = 'sphere', center = [1, 0, 1], radius = 0.1, motion = { translate = [2, 0, 0] }, material = { type = 'emissive', radiance = 100 } }";
    let integral = (3.0 / 10.0_f32.sqrt() - 0.5_f32.sqrt()) / 2.0;
    assert_near(mean_color(&speck([0.0; 2], &format!("objects = [{floor}, {lamp}]")), 64)[0], integral, 1e-3);

    let smoke = "medium = { absorption = 500, density = { file = 'one.npy', min = [0, -1, -1], max = [1, 1, 1] } }";
    let cube = format!(
        "{{ type = 'box', min = [-9, -2, -2], max = [9, 2, 2], motion = {{ translate = [4, 0, 0] }}, material = {{ type = 'boundary', {smoke} }} }}"
    );
    let folder = speck([2.0, 0.0], &format!("background.color = 1\nobjects = [{cube}]"));
    folder.write("one.npy", npy_file("1, 1, 1", &[1.0]));
    assert_near(mean_color(&folder, 64)[0], 0.75, 2e-3);
}

#[test]
fn passes_are_of_the_opening_and_an_update_gives_the_bits_of_a_fresh_build() {
    let (mut scene, settings) = (furnace(head_on()), sized(32, 32, 4).with_pass(Pass::Id));
    let ball = scene.insert(Shape::sphere(ORIGIN, 0.4), Material::diffuse(0.5));
    let mut renderer = Renderer::new(&scene, &settings).unwrap();
    let still = renderer.render(scene.camera()).unwrap();
    scene.set_motion(ball, &Motion::default().with_translation(ORIGIN, [0.5, 0.0, 0.0])).unwrap();
    renderer.update(&scene).unwrap();
    let blurred = renderer.render(scene.camera()).unwrap();
    assert!(channel(&blurred, "id") == channel(&still, "id") && channel(&blurred, "R") != channel(&still, "R"));
    assert!(bits(&blurred) == bits(&render(&scene, &settings)));
    scene.set_motion(ball, &Motion::default()).unwrap();
    assert!(bits(&still) == bits(&render(&scene, &settings)));
}

#[test]
fn a_shutter_blurs_a_node_that_slides_and_a_mesh_that_grows() {
    let mut gltf = Gltf::new();
    let (times, path) = (gltf.floats("SCALAR", &[[0.0], [2.0]]), gltf.floats("VEC3", &[ORIGIN, [2.0, 0.0, 0.0]]));
    gltf.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0 }]);
    for (key, output, moment, share) in [
        ("translation", path, "shutter = 2", 0.5),
        ("translation", path, "time = 1, shutter = 1", 0.56),
        ("translation", path, "time = 1, shutter = 0", 1.0),
        ("weights", times, "shutter = 2", 0.72),
    ] {
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": key } });
        gltf.json["animations"] =
            json!([{ "samplers": [{ "input": times, "output": output }], "channels": [channel] }]);
        let model =
            format!("type = 'model', file = 'a.glb', {moment}, material = {{ type = 'emissive', radiance = 1 }}");
        let folder = speck([1.56, 0.5], &format!("objects = [{{ {model} }}]"));
        folder.write("a.glb", gltf.glb());
        assert_near(mean_color(&folder, 64)[0], share, 0.005);
    }
    let (folder, flags) = (gltf.folder(), "render a.glb --size 24x24 --time 0.5 -o -");
    assert!(folder.run(flags, 0).stdout != folder.run(&format!("{flags} --shutter 1"), 0).stdout);
    folder.fails(&format!("{flags} --shutter=-1"), 1, &["shutter"]);
}

#[test]
fn faults_are_named() {
    for (keys, phrase) in [
        ("motion = { scale = -1 }", "`motion` flattens the object"),
        ("motion = { scale = 0 }", "`motion` flattens the object"),
        ("motion = { rotate = [0, 1e6, 0] }", "`motion` turns too far"),
        ("motion = { translat = [0, 1, 0] }", "`translate`"),
        ("matrix = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]], motion = { scale = 2 }", "give its motion a `matrix`"),
    ] {
        speck([0.0; 2], &format!("objects = [{{ {BAR}, {keys} }}]")).fails(
            "render scene.toml",
            1,
            &["scene.toml:3:", phrase],
        );
    }
}
