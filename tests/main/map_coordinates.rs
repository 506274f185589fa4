//! Models and scenes far from the origin, where single precision has steps of half a metre.

use glam::DVec3;
use serde_json::{Value, json};
use tsuya::{Camera, Light, Material, Method, Pass, Renderer, Scene, Shape};

use crate::gltf::Gltf;
use crate::identity::rewrite_header;
use crate::model_files::package;
use crate::support::*;

const FAR: DVec3 = DVec3::new(512_345.678, 310.25, 5_412_345.321);
const CORNERS: [[f64; 3]; 4] = [[0.1, 0.0, 0.0], [1.3, 0.1, 0.2], [0.4, 1.1, 0.3], [0.6, 0.3, 0.9]];
const FACES: [[usize; 3]; 4] = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];

fn corners(at: DVec3) -> [DVec3; 4] {
    CORNERS.map(|corner| DVec3::from(corner) + at)
}

fn words(point: DVec3) -> String {
    format!("{} {} {}", point.x, point.y, point.z)
}

fn list(point: DVec3) -> String {
    format!("{:?}", point.to_array())
}

fn point(value: &Value) -> DVec3 {
    DVec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

fn obj(at: DVec3) -> Vec<u8> {
    let faces = FACES.map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    (corners(at).map(|corner| format!("v {}\n", words(corner))).concat() + &faces.concat()).into()
}

fn stl(at: DVec3) -> Vec<u8> {
    let vertex = |corner: usize| format!("vertex {}\n", words(corners(at)[corner]));
    let facets =
        FACES.map(|face| format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n", face.map(vertex).concat()));
    format!("solid a\n{}endsolid a\n", facets.concat()).into()
}

fn ply_header(format: &str, kind: &str, faces: usize) -> String {
    let xyz = ["x", "y", "z"].map(|name| format!("property {kind} {name}\n")).concat();
    format!(
        "ply\nformat {format} 1.0\nelement vertex 4\n{xyz}element face {faces}\nproperty list uchar uchar vertex_indices\nend_header\n"
    )
}

fn ply(at: DVec3) -> Vec<u8> {
    let faces = FACES.map(|[a, b, c]| format!("3 {a} {b} {c}\n")).concat();
    (ply_header("ascii", "float", 4) + &corners(at).map(|corner| words(corner) + "\n").concat() + &faces).into()
}

fn cloud(at: DVec3) -> Vec<u8> {
    let numbers = corners(at).into_iter().flat_map(|corner| corner.to_array()).flat_map(f64::to_be_bytes);
    ply_header("binary_big_endian", "double", 0).bytes().chain(numbers).collect()
}

fn molecule(at: DVec3) -> Vec<u8> {
    format!("4\n\n{}", corners(at).map(|corner| format!("C {}\n", words(corner))).concat()).into()
}

/// Half of the way is in the vertices, and half in the item's transform.
fn three_mf(at: DVec3) -> Vec<u8> {
    let vertices = corners(at / 2.0).map(|DVec3 { x, y, z }| format!("<vertex x='{x}' y='{y}' z='{z}'/>")).concat();
    let triangles = FACES.map(|[a, b, c]| format!("<triangle v1='{a}' v2='{b}' v3='{c}'/>")).concat();
    let object = format!(
        "<object id='1'><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>"
    );
    package(&object, &format!("<item objectid='1' transform='1 0 0 0 1 0 0 0 1 {}'/>", words(at / 2.0)), "")
}

/// A plain square, two instances, a skinned square and a sliding one, with a camera and a light.
fn glb(at: DVec3) -> Vec<u8> {
    let mut gltf = Gltf::new();
    let shifts = gltf.floats("VEC3", &[[1.2, 0.0, 0.1], [2.4, 0.0, 0.2]]);
    let (joints, weights) = (gltf.accessor("VEC4", 5121, 4, &[0; 16]), gltf.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 4]));
    let (times, path) =
        (gltf.floats("SCALAR", &[[0.0], [2.0]]), gltf.floats("VEC3", &[[0.0, -1.2, 0.0], [1.3, -1.2, 0.0]]));
    let skinned = json!({ "attributes": { "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights }, "mode": 6 });
    gltf.json["meshes"].as_array_mut().unwrap().push(json!({ "primitives": [skinned] }));
    gltf.json["nodes"] = json!([
        { "translation": at.to_array(), "children": [1, 2, 3, 4, 5, 6, 7] },
        { "mesh": 0, "rotation": [0, 0.28, 0, 0.96] },
        { "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": shifts } } } },
        { "mesh": 1, "skin": 0 },
        { "translation": [0.3, 1.2, 0.1] },
        { "mesh": 0 },
        { "camera": 0, "translation": [1.6, 0.4, 6.1] },
        { "translation": [0.7, 0.6, 0.8], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    ]);
    gltf.json["skins"] = json!([{ "joints": [4] }]);
    gltf.json["cameras"] = json!([{ "perspective": { "yfov": 0.7 } }]);
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point" }] } });
    gltf.json["animations"] = json!([{
        "samplers": [{ "input": times, "output": path }],
        "channels": [{ "sampler": 0, "target": { "node": 5, "path": "translation" } }],
    }]);
    gltf.glb()
}

fn picture(scene: &Scene) -> tsuya::Image {
    render(scene, &sized(48, 48, 1).with_method(Method::Phong).with_pass(Pass::Z))
}

#[track_caller]
fn assert_alike(near: &tsuya::Image, far: &tsuya::Image) {
    let depths = || channel(near, "Z").iter().zip(channel(far, "Z"));
    assert!(depths().filter(|(near, _)| near.is_finite()).count() >= 8);
    assert_eq!(depths().filter(|(near, far)| near != far && (*near - *far).abs() > 1e-3).count(), 0);
    channel(near, "G").iter().zip(channel(far, "G")).for_each(|(&near, &far)| assert_near(far, near, 5e-3));
}

fn load(folder: &Folder, name: &str, contents: impl AsRef<[u8]>) -> Scene {
    folder.write(name, contents);
    Scene::load(folder.path(name)).unwrap_or_else(|error| panic!("{error}"))
}

type Writer = fn(DVec3) -> Vec<u8>;
const MODELS: [(&str, Writer); 7] = [
    ("a.obj", obj),
    ("a.stl", stl),
    ("a.ply", ply),
    ("cloud.ply", cloud),
    ("a.3mf", three_mf),
    ("a.glb", glb),
    ("a.xyz", molecule),
];

#[test]
fn every_format_gives_the_picture_of_the_same_model_at_the_origin() {
    for (name, write) in MODELS {
        println!("{name}");
        let [mut near, mut far] = [DVec3::ZERO, FAR].map(|at| load(&Folder::new(), name, write(at)));
        assert_eq!(far.warnings(), [""; 0]);
        assert_alike(&picture(&near), &picture(&far));
        near.set_time(1.0).and(far.set_time(1.0)).unwrap();
        assert_alike(&picture(&near), &picture(&far));
    }
}

#[test]
fn floats_that_are_exact_far_away_are_framed_and_traced_as_at_the_origin() {
    let square = |at: f32| [[0.0, 0.0], [1.5, 0.0], [1.5, 1.0], [0.0, 1.0]].map(|[x, y]| [x + at, y, x - at]);
    let in_stl = |at| {
        let numbers = [[0.0; 3]].into_iter().chain(square(at)).take(4).flatten().flat_map(f32::to_le_bytes);
        [0; 80].into_iter().chain([1, 0, 0, 0]).chain(numbers).chain([0, 0]).collect::<Vec<u8>>()
    };
    let in_glb = |at| {
        let mut gltf = Gltf::new();
        gltf.primitive()["attributes"]["POSITION"] = gltf.floats("VEC3", &square(at)).into();
        gltf.json["nodes"] = json!([{ "children": [1, 2] }, { "mesh": 0 }, { "mesh": 0, "translation": [0, 1.1, 0] }]);
        gltf.glb()
    };
    let in_pbrt = |at: f32| {
        let points = square(at).as_flattened().iter().map(|value| format!("{value} ")).collect::<String>();
        let (x, z, light) = (at + 1.0, 3.0 - at, r#"LightSource "point" "point3 from""#);
        let shape = r#"Shape "trianglemesh" "integer indices" [0 1 2 0 2 3] "point3 P""#;
        format!("LookAt {x} 0.5 {z} {x} 0.5 {} 0 1 0\nCamera \"perspective\"\nWorldBegin\n{light} [{x} 1 {z}]\n{shape} [{points}]", -at).into_bytes()
    };
    for (name, write) in [("a.stl", &in_stl as &dyn Fn(f32) -> Vec<u8>), ("a.glb", &in_glb), ("a.pbrt", &in_pbrt)] {
        let [near, far] = [0.0, 5e6].map(|at| picture(&load(&Folder::new(), name, write(at))));
        assert_alike(&near, &far);
    }
}

#[test]
fn a_stray_vertex_at_the_origin_costs_no_precision() {
    let stray = |at| [obj(at), b"v 0 0 0\nf 1 2 3\n".to_vec()].concat();
    let [near, far] = [DVec3::ZERO, FAR].map(|at| picture(&load(&Folder::new(), "a.obj", stray(at))));
    assert_alike(&near, &far);
}

#[test]
fn a_scene_file_places_files_shapes_and_lights_in_double_precision() {
    // The files lie at `files`, and all else at `at`.
    let scene = |files: DVec3, at: DVec3| {
        let (folder, near) = (Folder::new(), |offset: [f64; 3]| list(at + DVec3::from(offset)));
        MODELS.iter().for_each(|(name, write)| folder.write(name, write(files)));
        let moved = |offset: [f64; 3]| list(at - files + DVec3::from(offset));
        let text = format!(
            "version = 1
            camera = {{ from = {}, at = {} }}
            lights = [{{ type = 'point', position = {}, intensity = 4 }}]
            objects = [
                {{ type = 'model', file = 'a.obj', translate = {} }},
                {{ type = 'mesh', file = 'a.ply', instances = [{{ translate = {} }}, {{ translate = {} }}] }},
                {{ type = 'particles', file = 'cloud.ply', radius = 0.2, translate = {} }},
                {{ type = 'model', file = 'a.3mf', translate = {}, instances = [{{ rotate = [0, 30, 0], translate = {} }}] }},
                {{ type = 'sphere', center = {}, radius = 0.3 }},
                {{ type = 'box', min = {}, max = {} }},
                {{ type = 'plane', point = [0, {}, 0], normal = [0, 1, 0] }},
            ]",
            near([0.1, 2.2, 6.3]), near([0.1, 0.2, 0.3]), near([0.3, 2.1, 2.2]), moved([0.0; 3]), moved([-1.4, 0.0, 0.0]),
            moved([-1.4, 1.2, 0.0]), moved([0.2, 1.2, 0.0]), list(-files), near([0.9, -1.0, 0.1]), near([-0.3, -0.6, 0.7]),
            near([-1.7, -1.1, 0.1]), near([-1.1, -0.4, 0.6]), at.y - 1.1,
        );
        picture(&load(&folder, "a.toml", text))
    };
    let wanted = scene(DVec3::ZERO, DVec3::ZERO);
    for [files, at] in [[FAR, FAR], [FAR, DVec3::ZERO], [DVec3::ZERO, FAR]] {
        assert_alike(&wanted, &scene(files, at));
    }
}

#[test]
fn cameras_bounds_and_explanations_are_in_the_files_coordinates() {
    let folder = Folder::new();
    let mut told = Vec::new();
    for (name, at) in [("near", DVec3::ZERO), ("far", FAR)] {
        folder.write(&format!("{name}.obj"), obj(at));
        let flags = format!("{name}.obj --size 32 --method phong");
        folder.run(&format!("render {flags} --up z --orbit 2 -o {name}{{view}}.png --write-cameras {name}.json"), 0);
        let cameras: Value = serde_json::from_slice(&folder.read(&format!("{name}.json"))).unwrap();
        let eye = json!([0, 1, 2].map(|row| &cameras["frames"][1]["transform_matrix"][row][3]));
        let (bounds, explained) =
            (folder.json(&format!("check {flags}")), folder.json(&format!("explain {flags} 16 16")));
        let (bounds, path) = (&bounds["bounds"], &explained["paths"][0]);
        told.push(
            [&eye, &bounds[0], &bounds[1], &path["origin"], &path["steps"][0]["point"]].map(|own| point(own) - at),
        );
    }
    assert!(told[0].iter().zip(told[1]).all(|(near, far)| near.abs_diff_eq(far, 1e-4)), "{told:?}");
    let text = String::from_utf8(folder.run("check far.obj", 0).stdout).unwrap();
    assert!(text.contains("(512345.778, 310.25, 5412345.321) to (512346.978, 311.35, 5412346.221)"), "{text}");
    let [near, far] = ["near", "far"].map(|name| {
        folder.run(
            &format!("render {name}.obj --up z --method phong --cameras {name}.json --passes z -o {{view}}.exr"),
            0,
        );
        read_exr(folder.path("0002.exr")).remove("Z").unwrap()
    });
    assert!(near.iter().any(|depth| depth.is_finite()));
    assert!(near.iter().zip(far).all(|(&near, far)| near == far || (near - far).abs() < 1e-3));
}

#[test]
fn the_written_look_has_the_bits_of_the_model() {
    for (name, write) in MODELS {
        let folder = Folder::new();
        let model = load(&folder, name, write(FAR));
        folder.run(&format!("new --from {name} -o scene.toml"), 0);
        assert!(bits(&render(&folder.load(), &sized(16, 16, 2))) == bits(&render(&model, &sized(16, 16, 2))), "{name}");
    }
}

#[test]
fn the_library_edits_and_views_a_far_model_in_its_own_coordinates() {
    // An `f32` holds this place, and steps of a half from it.
    let place = DVec3::new(500_000.0, 300.0, 5_400_000.0);
    let [near, far] = [DVec3::ZERO, place].map(|at| {
        let mut scene = load(&Folder::new(), "a.obj", obj(at));
        let single = |offset: [f64; 3]| (at + DVec3::from(offset)).as_vec3().to_array();
        assert!((DVec3::from(scene.bounds_f64().unwrap()[0]) - at).abs_diff_eq(DVec3::X * 0.1, 1e-6));
        let (model, [x, _, z]) = (scene.objects().next().unwrap(), single([0.0; 3]));
        scene.set_vertices(model, [[0.0; 3], [1.5, 0.0, 0.0], [0.5, 1.0, 0.0], [0.5, 0.5, -1.0]].map(single)).unwrap();
        scene.set_pose(model, [[-1.0, 0.0, 0.0, 2.0 * x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, -1.0, 2.0 * z]]).unwrap();
        scene.add(Shape::sphere(single([0.5, 0.5, 0.0]), 0.4), Material::diffuse(0.5));
        scene.add_light(Light::point(single([0.0, 1.0, 1.5]), WHITE));
        let eye = at + DVec3::new(0.13, 0.71, 4.37);
        let camera = Camera::look_at_f64(eye.into(), (at + 0.21).into());
        assert_eq!(camera.position_f64(), eye.to_array());
        let settings = sized(48, 48, 1).with_method(Method::Phong).with_pass(Pass::Z);
        Renderer::new(&scene, &settings).unwrap().render(&camera).unwrap()
    });
    assert_alike(&near, &far);
}

#[test]
fn a_checkpoint_that_has_no_anchor_resumes_with_its_camera_on_the_model() {
    let folder = Folder::new();
    folder.write("a.obj", obj(FAR));
    folder.run("new --from a.obj", 0);
    for input in ["a.obj", "a.toml"] {
        let command =
            format!("render {input} --size 16 --denoise none --passes id --checkpoint {input}.ckpt -o a.exr --samples");
        folder.run(&format!("{command} 2"), 0);
        let before = mean(&read_exr(folder.path("a.exr"))["R"]);
        rewrite_header(&folder, &format!("{input}.ckpt"), |header| {
            let anchor = point(&header.as_object_mut().unwrap().remove("anchor").unwrap());
            for axis in 0..3 {
                header["camera"][axis] = ((header["camera"][axis].as_f64().unwrap() + anchor[axis]) as f32).into();
            }
            header["subject"]["scene"] = "another".into();
        });
        for [resumed, samples] in [[2, 32], [32, 48]] {
            assert_eq!(folder.json(&format!("{command} {samples}"))["resumed_samples"], resumed);
        }
        assert_near(mean(&read_exr(folder.path("a.exr"))["R"]), before, 0.04);
    }
}
