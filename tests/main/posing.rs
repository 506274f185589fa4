//! Playing a model's animation from memory.

use serde_json::json;
use tsuya::{Axis, ErrorKind, Finish, Lighting, Look, Material, Pass, Scene, Shape};

use crate::gltf::Gltf;
use crate::identity::{resume, save};
use crate::support::*;

const TIMES: [f32; 4] = [0.0, 0.7, 2.0, 0.3];

/// Four coloured squares: one still, one that slides with a light and a camera, one that morphs, and one skinned.
pub fn moving() -> Gltf {
    let mut gltf = Gltf::new();
    let (joints, weights) = (gltf.accessor("VEC4", 5121, 4, &[0; 16]), gltf.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 4]));
    let (times, path) =
        (gltf.floats("SCALAR", &[[0.0], [2.0]]), gltf.floats("VEC3", &[[0.0, 1.0, 0.0], [3.0, 2.0, 0.0]]));
    let attributes = json!({ "POSITION": 0, "COLOR_0": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    gltf.json["meshes"][0]["primitives"][0] =
        json!({ "attributes": attributes, "mode": 6, "targets": [{ "POSITION": 0 }] });
    gltf.json["nodes"] = json!([
        { "mesh": 0, "translation": [-2, 0, 0] },
        { "mesh": 0, "children": [5] },
        { "mesh": 0, "translation": [0, -3, -1], "weights": [0.1] },
        { "mesh": 0, "skin": 0 },
        { "rotation": [0, 0, 1, 0] },
        { "camera": 0, "translation": [0, 0, 9], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    ]);
    (gltf.json["skins"], gltf.json["scenes"]) = (json!([{ "joints": [4] }]), json!([{ "nodes": [0, 1, 2, 3, 4] }]));
    gltf.json["cameras"] = json!([{ "perspective": { "yfov": 1 } }]);
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 90 }] } });
    let channel = |sampler, node, path| json!({ "sampler": sampler, "target": { "node": node, "path": path } });
    gltf.json["animations"] = json!([{
        "samplers": [{ "input": times, "output": path }, { "input": times, "output": times }],
        "channels": [channel(0, 1, "translation"), channel(1, 2, "weights"), channel(0, 4, "translation")],
    }]);
    gltf
}

fn look() -> Look {
    Look::default().with_size(32, 32).with_framed_times(TIMES)
}

fn ids(scene: &Scene) -> Vec<f32> {
    channel(&render(scene, &sized(32, 32, 1).with_pass(Pass::Id)), "id").to_vec()
}

#[test]
fn a_pose_from_memory_has_the_bits_of_one_from_the_file() {
    let folder = moving().folder();
    let unlit = || look().with_lighting(Lighting::Studio);
    for look in [unlit(), unlit().with_view(20.0, 60.0).with_up(Axis::Z).with_finish(Finish::Gold)] {
        let load = |look: &Look| Scene::load_with(folder.path("a.glb"), look).unwrap();
        let (mut scene, mut pictures) = (load(&look), std::collections::HashSet::new());
        for time in TIMES {
            scene.set_time(time).unwrap();
            let picture = bits(&render(&scene, &sized(32, 32, 2)));
            assert!(picture == bits(&render(&load(&look.clone().with_time(time)), &sized(32, 32, 2))), "at {time}");
            assert!(pictures.insert(picture));
        }
    }
}

#[test]
fn the_whole_motion_fits_a_camera_that_holds_still() {
    let mut scene = Scene::load_with(moving().folder().path("a.glb"), &look().with_view(0.0, 0.0)).unwrap();
    let position = scene.camera().position();
    for time in TIMES {
        scene.set_time(time).unwrap();
        let [left, right, top, bottom] = extent(&ids(&scene), 32);
        assert!(left > 0 && top > 0 && right < 31 && bottom < 31 && scene.camera().position() == position);
    }
}

#[test]
fn the_files_own_camera_moves_and_no_file_is_read_again() {
    let (mut gltf, folder) = (moving(), Folder::new());
    // The curves lie in a file that the rest pose has no need of.
    gltf.json["buffers"] = json!([{ "uri": "mesh.bin" }, { "uri": "curves.bin" }]);
    [3, 4].into_iter().for_each(|view| gltf.json["bufferViews"][view]["buffer"] = json!(1));
    ["mesh.bin", "curves.bin"].into_iter().for_each(|name| folder.write(name, &gltf.bytes));
    folder.write("a.gltf", gltf.json.to_string());
    let mut scene = Scene::load(folder.path("a.gltf")).unwrap();
    drop(folder);
    scene.set_time(1.0).unwrap();
    assert_eq!((scene.camera().position(), scene.files().len()), ([1.5, 1.5, 9.0], 3));
}

#[test]
fn what_was_added_or_restaged_stays() {
    let folder = moving().folder();
    let mut scene = Scene::load_with(folder.path("a.glb"), &look().with_view(0.0, 0.0)).unwrap();
    scene.add(Shape::sphere([0.0, 0.0, 5.0], 1.0), Material::default());
    scene.apply_look(&Look::default().with_up(Axis::NegativeY)).unwrap();
    scene.set_time(2.0).unwrap();
    assert_eq!(scene.bounds(), Some([[-2.0, -3.0, -6.0], [4.0, 3.0, 1.0]]));
    assert_eq!(scene.names().count(), 5);
}

#[test]
fn a_checkpoint_belongs_to_one_moment() {
    let folder = moving().folder();
    let look = look().with_view(0.0, 0.0).with_lighting(Lighting::Studio);
    let mut scene = Scene::load_with(folder.path("a.glb"), &look).unwrap();
    save(&folder, &Scene::load_with(folder.path("a.glb"), &look.with_time(0.7)).unwrap());
    scene.set_time(0.3).unwrap();
    assert!(resume(&folder, &scene).unwrap_err().to_string().contains("another look"));
    scene.set_time(0.7).unwrap();
    assert_eq!(resume(&folder, &scene).unwrap(), [""; 0]);
}

#[test]
fn a_bad_time_or_curve_is_an_error_that_changes_nothing() {
    let mut gltf = moving();
    gltf.json["animations"][0]["samplers"][1]["output"] = json!(99);
    let mut scene = Scene::load(gltf.folder().path("a.glb")).unwrap();
    let before = ids(&scene);
    assert_eq!(scene.set_time(f32::NAN).unwrap_err().kind(), ErrorKind::Invalid);
    assert!(scene.set_time(1.0).unwrap_err().to_string().contains("accessor 99"));
    assert_eq!(ids(&scene), before);
}
