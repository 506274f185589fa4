//! `transforms.json` as other programs write and read it.

use serde_json::{Value, json};

use crate::support::*;

fn frame(focal: u32) -> Value {
    json!({ "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4]], "fl_x": focal })
}

/// With a scene, a model, and `file` in `in.json`.
fn folder(file: Value) -> Folder {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("in.json", file.to_string());
    folder.write("brick.obj", BRICK);
    folder
}

fn written(folder: &Folder, arguments: &str) -> Value {
    folder.run(&format!("render {arguments} --method phong --write-cameras out.json"), 0);
    serde_json::from_slice(&folder.read("out.json")).unwrap()
}

#[test]
fn only_what_all_frames_share_stands_at_the_top() {
    let folder = folder(json!({ "w": 8, "h": 8, "frames": [frame(8), frame(16)] }));
    let file = written(&folder, "scene.toml --cameras in.json");
    assert!(["fl_x", "fl_y", "camera_angle_x"].iter().all(|key| file.get(key).is_none()), "{file}");
    assert_eq!([&file["cx"], &file["w"]], [&json!(4.0), &json!(8)]);
    assert_near(file["frames"][1]["fl_y"].as_f64().unwrap() as f32, 16.0, 1e-4);
    let file = written(&folder, "brick.obj --size 8 --sphere 7 --orthographic");
    assert!(file["fl_x"].is_number() && file["camera_model"] == "ORTHOGRAPHIC", "{file}");
}

#[test]
fn distortion_is_read_in_each_form_and_what_has_no_place_is_warned_of() {
    for (keys, model, terms, warns) in [
        (json!({ "distortion_params": [0.5, 0, 0.25, 0, 0, 0.125] }), "OPENCV", [0.5, 0.25, 0.125], false),
        (json!({ "k1": 0.5, "k3": 0.25, "p2": 0.125, "k4": 1 }), "OPENCV", [0.5, 0.25, 0.125], true),
        (json!({ "k1": 0.5, "k4": 1, "camera_model": "FULL_OPENCV" }), "FULL_OPENCV", [0.5, 0.0, 0.0], false),
        (json!({ "k1": 0.5, "k3": 0.25, "is_fisheye": true }), "OPENCV_FISHEYE", [0.5, 0.25, 0.0], false),
        (json!({ "k3": 0.25, "p2": 1, "camera_model": "OPENCV_FISHEYE" }), "OPENCV_FISHEYE", [0.0, 0.25, 0.0], true),
    ] {
        let mut file = keys.clone();
        file["frames"] = json!([frame(8)]);
        let folder = folder(file);
        let report = folder.json("render scene.toml --cameras in.json --write-cameras out.json");
        assert_eq!(report["warnings"].to_string().contains("distortion"), warns, "{keys}");
        let file: Value = serde_json::from_slice(&folder.read("out.json")).unwrap();
        assert_eq!(file["camera_model"], model);
        assert_eq!(["k1", "k3", "p2"].map(|key| file[key].as_f64().unwrap_or(0.0)), terms, "{keys}");
    }
}

#[test]
fn every_lens_is_written_and_read_back_to_the_same_picture() {
    for keys in [
        "distortion = [-0.9, 0.1, 0.02, -0.03, 0.2, 0.3, 0, 0.1]\nnear = 4.1\nfar = 4.5",
        "projection = 'fisheye'\nfov = 200\ndistortion = [0.1, 0, 0, -0.01]",
        "projection = 'equirectangular'",
    ] {
        let folder = Folder::with_scene(SMALL_SCENE);
        folder.write("lens.toml", SMALL_SCENE.replace("[camera]", &format!("[camera]\n{keys}")));
        written(&folder, "lens.toml --passes distance -o a.exr");
        folder.run("render scene.toml --method phong --cameras out.json --passes distance -o b.exr", 0);
        let [first, again] = ["a.exr", "b.exr"].map(|name| read_exr(folder.path(name)).remove("distance").unwrap());
        assert!(first.iter().any(|distance| distance.is_finite()));
        assert!(
            first.iter().zip(again).all(|(&first, again)| first == again || (first - again).abs() < 1e-3),
            "{keys}"
        );
        folder.fails("render lens.toml --write-cameras b.json --camera-format nerf", 1, &["perspective"]);
    }
}

#[test]
fn distortion_stands_at_the_top_only_if_all_of_it_is_shared() {
    let mut frames = [frame(8), frame(8)];
    frames[1]["k2"] = json!(0.25);
    let file = written(&folder(json!({ "k1": 0.5, "frames": frames })), "scene.toml --cameras in.json");
    assert!(file.get("k1").is_none() && file["frames"][0]["k1"] == 0.5 && file["frames"][1]["k2"] == 0.25);
}

#[test]
fn nerf_gets_names_to_add_png_to_and_no_lens_that_it_would_misread() {
    let folder = folder(json!({ "w": 8, "h": 8, "frames": [frame(8), frame(16)] }));
    let file = written(&folder, "brick.obj --size 8x6 --orbit 2 --camera-format nerf -o train/{view}.png");
    assert!(file["frames"][1]["file_path"] == "train/0002" && file["camera_angle_x"].is_number());
    assert!(folder.path("train/0002.png").is_file());
    for (flags, phrase) in [
        ("--orbit 2 -o {view}.jpg", "end in .png"),
        ("--orbit 2 --orthographic", "perspective"),
        ("--cameras in.json", "these differ"),
    ] {
        folder.fails(
            &format!("render brick.obj --size 8 --write-cameras b.json --camera-format nerf {flags}"),
            1,
            &[phrase],
        );
    }
}

#[test]
fn nerfstudios_orthophoto_is_written_and_read() {
    let folder = folder(json!({}));
    let file = written(&folder, "brick.obj --size 24 --orthographic --camera-format nerfstudio -o a.png");
    assert_eq!([&file["camera_model"], &file["frames"][0]["file_path"]], ["ORTHOPHOTO", "a.png"]);
    folder.run("render brick.obj --method phong --cameras out.json -o b.png", 0);
    let [first, again] = ["a.png", "b.png"].map(|name| image::open(folder.path(name)).unwrap().into_rgb8());
    assert!(first.iter().zip(&*again).all(|(first, again)| first.abs_diff(*again) <= 1));
}

#[test]
fn only_several_views_need_a_placeholder() {
    let one = folder(json!({ "frames": [frame(8)] }));
    one.run("render scene.toml --cameras in.json -o a.png --checkpoint a.ckpt", 0);
    assert!(one.path("a.png").is_file());
    folder(json!({ "frames": [frame(8), frame(8)] })).fails(
        "render scene.toml --cameras in.json -o a.png",
        2,
        &["{view}"],
    );
}

#[test]
fn of_a_repeated_view_with_one_name_the_last_counts_with_a_warning() {
    let (folder, render) = (folder(json!({})), "render brick.obj --size 16 --method phong");
    let report = folder.json(&format!("{render} --view front --view -30,20 -o twice.png"));
    assert!(report["warnings"].to_string().contains("--view is given 2 times"));
    assert_eq!(folder.json(&format!("{render} --view -30,20 -o once.png"))["warnings"], json!([]));
    assert_eq!(folder.read("twice.png"), folder.read("once.png"));
}
