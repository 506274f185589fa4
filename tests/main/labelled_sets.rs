//! BOP and COCO.

use serde_json::{Value, json};

use crate::support::*;

/// A unit is ten pixels at z = 0. The first brick is half behind the second, which is half outside the picture.
const SCENE: &str = "version = 1
image = { width = 40, height = 30 }
render = { method = 'phong', samples = 1 }
camera = { from = [0, 0, 1.5], at = [0, 0, 0], fov = 90 }
background = { color = 0.5 }
[[objects]]
type = 'plane'
point = [0, 0, -1]
normal = [0, 0, 1]
[[objects]]
type = 'mesh'
file = 'card.obj'
category = 7
instances = [{ translate = [0, 0, -0.0001] }, { translate = [1, 0, 0], category = 3, name = 'a \"card\"' }, { translate = [0, 0, 9], scale = 2 }]
";

fn folder(scene: &str) -> Folder {
    let folder = Folder::with_scene(scene);
    folder.write("card.obj", "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\n");
    folder
}

pub fn json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

fn picture(folder: &Folder, name: &str) -> image::DynamicImage {
    image::open(folder.path(name)).unwrap()
}

#[track_caller]
fn assert_numbers(found: &Value, wanted: &[f64]) {
    let found: Vec<f64> = serde_json::from_value(found.clone()).unwrap();
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}");
}

#[test]
fn a_bop_scene_has_poses_in_millimetres_and_counts_what_the_frame_cuts_off() {
    let folder = folder(SCENE);
    folder.run("render scene.toml --write-bop train/000000", 0);
    assert_eq!(folder.names(), ["card.obj", "scene.toml", "train"]);
    let [camera, poses, infos] =
        ["camera", "gt", "gt_info"].map(|name| json(&folder, &format!("train/000000/scene_{name}.json"))["0"].take());
    assert_numbers(&camera["cam_K"], &[15.0, 0.0, 19.5, 0.0, 15.0, 14.5, 0.0, 0.0, 1.0]);
    assert_numbers(&camera["cam_t_w2c"], &[0.0, 0.0, 1500.0]);
    assert_eq!([0, 1, 2].map(|at| &poses[at]["obj_id"]), [7, 3, 7]);
    assert_numbers(&poses[1]["cam_t_m2c"], &[1000.0, 0.0, 1500.0]);
    assert_numbers(&poses[2]["cam_R_m2c"], &[1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, -1.0]);
    let info = |whole: [i32; 4], seen: [i32; 4], [all, valid, visible]: [u32; 3], share: f64| {
        json!({ "bbox_obj": whole, "bbox_visib": seen, "px_count_all": all, "px_count_valid": valid,
            "px_count_visib": visible, "visib_fract": share })
    };
    assert_eq!(infos[0], info([20, 5, 19, 9], [20, 5, 9, 9], [200, 200, 100], 0.5));
    assert_eq!(infos[1], info([30, 5, 19, 9], [30, 5, 9, 9], [200, 100, 100], 0.5));
    assert_eq!(infos[2], info([-1; 4], [-1; 4], [0; 3], 0.0));
    for (name, area) in [("mask/000000_000000", 200), ("mask_visib/000000_000000", 100), ("mask/000000_000002", 0)] {
        let mask = picture(&folder, &format!("train/000000/{name}.png"));
        assert_eq!(mask.as_luma8().unwrap().iter().filter(|&&value| value == 255).count(), area);
    }
    assert_eq!(picture(&folder, "train/000000/rgb/000000.png").width(), 40);

    for (millimeters, step) in [(1000.0, 0.1), (1.0, 0.1), (100_000.0, 10.0)] {
        folder.run(&format!("render scene.toml --write-bop other --millimeters {millimeters}"), 0);
        assert_numbers(&json!([json(&folder, "other/scene_camera.json")["0"]["depth_scale"]]), &[step]);
        let depth = picture(&folder, "other/depth/000000.png").into_luma16();
        assert_eq!(
            [(35, 8), (0, 0)].map(|at| depth[at].0[0]),
            [1.5, 2.5].map(|z: f64| (z * millimeters / step).round() as u16)
        );
    }
}

/// The runs of pixels that a COCO string stands for.
fn runs(text: &str) -> Vec<i64> {
    let mut runs = Vec::new();
    for groups in text.as_bytes().split_inclusive(|&byte| byte < b'0' + 32) {
        let value = groups.iter().rev().fold(0, |value, byte| value << 5 | i64::from((byte - b'0') & 31));
        let spare = 64 - 5 * groups.len();
        runs.push((value << spare >> spare) + if runs.len() > 2 { runs[runs.len() - 2] } else { 0 });
    }
    runs
}

#[test]
fn cocos_masks_are_those_of_the_object_pass() {
    let folder = folder(&SCENE.replace("category = 7\n", "").replace(", category = 3", ""));
    folder.run("render scene.toml --orbit 11 --passes object -o set/{view}.exr --write-coco coco.json", 0);
    let coco = json(&folder, "coco.json");
    assert_eq!([0, 1].map(|at| &coco["categories"][at]["name"]), ["card", "a \"card\""]);
    let (images, annotations) = (coco["images"].as_array().unwrap(), coco["annotations"].as_array().unwrap());
    assert!(images.len() == 11 && annotations.len() > 8);
    for image in images {
        let (objects, mut painted) =
            (&read_exr(folder.path(image["file_name"].as_str().unwrap()))["object"], [0.0; 1200]);
        for own in annotations.iter().filter(|own| own["image_id"] == image["id"]) {
            let runs = runs(own["segmentation"]["counts"].as_str().unwrap());
            let values =
                runs.iter().zip([false, true].into_iter().cycle()).flat_map(|(&run, value)| vec![value; run as usize]);
            let inside: Vec<usize> =
                values.enumerate().filter(|own| own.1).map(|(at, _)| at % 30 * 40 + at / 30).collect();
            inside.iter().for_each(|&at| painted[at] = own["object"].as_f64().unwrap() as f32);
            assert!(runs.iter().sum::<i64>() == 1200 && own["area"] == inside.len());
            assert_eq!(own["category_id"], if own["object"] == 3 { 2 } else { 1 });
        }
        // The plane is left out.
        assert!(objects.iter().map(|&object| if object == 1.0 { 0.0 } else { object }).eq(painted));
    }
    assert_eq!(annotations[0]["bbox"], json!([20, 5, 10, 10]));
}

#[test]
fn what_the_formats_cant_hold_is_refused_before_any_file_is_written() {
    for (old, new, phrase) in [
        ("scale = 2", "scale = [1, 2, 1]", "object 4 (card) is stretched"),
        ("scale = 2", "scale = -1", "mirrored"),
        ("fov = 90", "projection = 'orthographic'", "perspective"),
    ] {
        let folder = folder(&SCENE.replace(old, new));
        folder.fails("render scene.toml --write-bop bop", 1, &[phrase]);
        assert!(!folder.path("bop/rgb").exists());
    }
    let folder = folder(SCENE);
    folder.fails("render scene.toml card.obj --write-bop bop", 2, &["{stem}"]);
    folder.fails("render scene.toml --orbit 2 -o a.gif --write-coco a.json", 2, &["names a picture for each view"]);
    folder.fails("render scene.toml --write-bop bop --skip-existing", 2, &["--skip-existing"]);
}

#[test]
fn the_cluttered_scene_of_the_manual_makes_a_data_set() {
    let folder = Folder::with_scene(&std::fs::read_to_string(project_file("examples/clutter.toml")).unwrap());
    let tables = "--write-bop bop --write-coco bop/coco.json --write-cameras transforms.json";
    folder.run(&format!("render scene.toml --hemisphere 3 --size 64x48 --samples 1 {tables}"), 0);
    assert_eq!(json(&folder, "bop/coco.json")["images"][2]["file_name"], "rgb/000002.png");
    assert_eq!(json(&folder, "transforms.json")["frames"][2]["file_path"], "bop/rgb/000002.png");
    let infos = json(&folder, "bop/scene_gt_info.json");
    let shares =
        ["0", "1", "2"].iter().flat_map(|view| infos[view].as_array().unwrap()).map(|own| own["visib_fract"].as_f64());
    assert!(shares.flatten().filter(|share| (0.1..0.9).contains(share)).count() > 5);
}
