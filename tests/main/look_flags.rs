//! The look's flags for data sets, and what they do to a scene file.

use glam::Vec3;
use serde_json::{Value, json};
use tsuya::{Look, Scene, Series};

use crate::support::*;

fn bounds(scene: &Scene) -> [Vec3; 2] {
    scene.bounds().unwrap().map(Vec3::from)
}

#[test]
fn a_normalized_model_is_centred_with_a_longest_side_of_1_wherever_it_lay() {
    for text in [BRICK, "v 500000 4000000 7\nv 500002 4000000 7\nv 500000 4000001 8\nf 1 2 3\n"] {
        let scene = Scene::load_bytes("a.obj", text, &Look::default().with_normalize(true)).unwrap();
        assert_eq!(bounds(&scene), [Vec3::new(-0.5, -0.25, -0.25), Vec3::new(0.5, 0.25, 0.25)]);
    }
    let point = Scene::load_bytes("a.obj", "v 1 2 3\n", &Look::default().with_normalize(true));
    assert!(point.unwrap_err().to_string().contains("one point"));
}

#[test]
fn an_animation_keeps_the_normalization_of_its_first_pose() {
    // A triangle of side 4 that slides 2 along x in a second.
    let gltf = r#"{ "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "animations": [{ "samplers": [{ "input": 1, "output": 2 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }] }],
        "accessors": [{ "bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 3 },
            { "bufferView": 0, "byteOffset": 9, "type": "SCALAR", "componentType": 5121, "count": 2 },
            { "bufferView": 0, "byteOffset": 11, "type": "VEC3", "componentType": 5121, "count": 2 }],
        "bufferViews": [{ "byteLength": 17 }],
        "buffers": [{ "uri": "data:,%00%00%00%04%00%00%00%04%00%00%01%00%00%00%02%00%00" }] }"#;
    let mut scene = Scene::load_bytes("a.gltf", gltf, &Look::default().with_normalize(true).with_time(0.0)).unwrap();
    scene.set_time(1.0).unwrap();
    assert_eq!(bounds(&scene), [Vec3::new(0.0, -0.5, 0.0), Vec3::new(1.0, 0.5, 0.0)]);
}

#[test]
fn a_radius_is_for_points_and_in_normalized_units() {
    let (cloud, look) = ("0 0 0\n8 0 0\n0 4 2\n", Look::default().with_radius(0.125));
    let load = |name: &str, text: &str, look: &Look| Scene::load_bytes(name, text, look).unwrap();
    assert_eq!(bounds(&load("a.xyz", cloud, &look))[1], Vec3::new(8.125, 4.125, 2.125));
    assert_eq!(bounds(&load("a.xyz", cloud, &look.clone().with_normalize(true)))[1], Vec3::new(0.625, 0.375, 0.25));
    assert!(load("a.xyz", "1\n\nC 0 0 0\n", &look).warnings()[0].contains("no points"));
}

#[test]
fn fov_keeps_a_model_framed_and_distance_places_the_camera() {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    assert_framed(&folder, "brick.obj --fov 70", [60, 40]);
    let flags = "--normalize --fov 60 --distance 2 --size 20x30 --method phong";
    folder.run(&format!("render brick.obj {flags} --sphere 3 --write-cameras out.json"), 0);
    let file: Value = serde_json::from_slice(&folder.read("out.json")).unwrap();
    assert_near(file["fl_y"].as_f64().unwrap() as f32, 15.0 * 3_f32.sqrt(), 1e-4);
    for frame in file["frames"].as_array().unwrap() {
        let shift = Vec3::from([0, 1, 2].map(|axis| frame["t"][axis].as_f64().unwrap() as f32));
        assert!(shift.abs_diff_eq(Vec3::Z * 2.0, 1e-5), "{shift}");
    }
    folder.write("cloud.xyz", "0 0 0\n8 0 0\n0 4 2\n");
    folder.run(&format!("new --from cloud.xyz {flags} --radius 0.2 -o a.toml"), 0);
    folder.run("render a.toml -o a.npy", 0);
    folder.run(&format!("render cloud.xyz {flags} --radius 0.2 -o b.npy"), 0);
    assert_eq!(folder.read("a.npy"), folder.read("b.npy"));
}

#[test]
fn a_list_of_views_gives_a_picture_of_each_from_one_distance() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("brick.obj", BRICK);
    for (name, middle) in [("brick.obj", Vec3::new(1.0, 0.5, 0.5)), ("scene.toml", Vec3::ZERO)] {
        let series = Series::angles([[0.0, 90.0], [90.0, 0.0], [0.0, 0.0]]);
        let (_, views) = series.load(folder.path(name), &Look::default().with_distance(9.0)).unwrap();
        for (camera, side) in views.cameras().iter().zip([Vec3::Y, Vec3::X, Vec3::Z]) {
            assert!((middle + side * 9.0).abs_diff_eq(camera.position().into(), 1e-4), "{camera:?}");
        }
        assert_near(views.cameras()[1].extrinsics().0[1][1] as f32, -1.0, 1e-5);
    }
    let lines = folder.run("render brick.obj --size 8 --view front --view top --json", 0).stdout;
    assert_eq!(String::from_utf8(lines).unwrap().matches("\"warnings\":[]").count(), 2);
    assert_ne!(folder.read("brick-0001.png"), folder.read("brick-0002.png"));
}

#[test]
fn flags_change_a_scene_file_as_its_keys_would() {
    let (folder, from) = (Folder::with_scene(SMALL_SCENE), "from = [0, 0, 5]");
    folder.write("sky.png", png_file(&[[255, 0, 0], [0, 99, 255]]));
    for (flags, old, new) in [
        ("--view right --distance 3 --fov 50 --environment sky.png", from, "from = [3, 0, 0]\nfov = 50"),
        ("--orthographic", from, "from = [0, 0, 5]\nprojection = 'orthographic'"),
        ("--zoom 2", from, "from = [0, 0, 5]\nfov = 20.628209"),
        ("--backdrop transparent", "color = 0.5", "color = 0.5\ntransparent = true"),
        ("--backdrop white", "color = 0.5", "color = 0.5\nbackdrop = 1"),
        ("--material clay --color white", "[0.8, 0.4, 0.2]", "1"),
        ("--outlines", "samples = 4", "samples = 4\nmethod = 'phong'\noutlines = true"),
    ] {
        let sky = if flags.contains("sky") { "image = 'sky.png'" } else { "color = 0.5" };
        folder.write("keys.toml", SMALL_SCENE.replace(old, new).replace("color = 0.5", sky));
        assert_eq!(folder.json(&format!("render scene.toml {flags} -o a.png"))["warnings"], json!([]));
        folder.run("render keys.toml -o b.png", 0);
        let [flagged, keyed] = ["a.png", "b.png"].map(|name| image::open(folder.path(name)).unwrap().into_rgba8());
        assert!(flagged.iter().zip(&*keyed).all(|(one, other)| one.abs_diff(*other) <= 1), "{flags}");
    }
    let warnings = folder.json("render scene.toml --zoom 2 --water --normalize")["warnings"].to_string();
    assert!(warnings.contains(": --normalize, --water") && !warnings.contains("--zoom"), "{warnings}");
    folder.fails("render scene.toml --environment sky.png -o sky.png", 1, &["one of the input files"]);
    folder.run("render scene.toml --checkpoint a.ckpt", 0);
    folder.fails("render scene.toml --material gold --checkpoint a.ckpt", 1, &["another scene"]);
}
