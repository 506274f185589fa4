//! Models that were made for a rasteriser, or by a scanner, in the default look.

use serde_json::{Value, json};

use crate::support::*;

const CUBE: [[u16; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// Its meshes are a cube from -1 to 1 and that cube inside out, each with the material of its number, and the cube's +z side.
pub fn model(nodes: Value, materials: [Value; 2]) -> Folder {
    let corners = (0..8).flat_map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { -1.0_f32 } else { 1.0 }));
    let outward = CUBE.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]);
    let indices = outward.clone().chain(outward.rev()).flat_map(u16::to_le_bytes);
    let bytes: Vec<u8> = corners.flat_map(f32::to_le_bytes).chain(indices).collect();
    let indices = |first: usize, count: usize| json!({ "bufferView": 0, "byteOffset": 96 + 2 * first, "componentType": 5123, "count": count, "type": "SCALAR" });
    let mesh = |indices: usize, material: usize| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": indices, "material": material }] });
    let file = json!({
        "asset": { "version": "2.0" }, "nodes": nodes, "materials": materials, "meshes": [mesh(1, 0), mesh(2, 1), mesh(3, 0)],
        "cameras": [
            { "type": "perspective", "perspective": { "yfov": 0.2, "znear": 3 } },
            { "type": "orthographic", "orthographic": { "xmag": 0.5, "ymag": 0.5, "znear": 3, "zfar": 99 } },
        ],
        "buffers": [{ "uri": "m.bin", "byteLength": bytes.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3" },
            indices(0, 36), indices(36, 36), indices(30, 6),
        ],
    });
    let folder = Folder::new();
    folder.write("m.bin", bytes);
    folder.write("m.gltf", file.to_string());
    folder
}

fn matte(color: f32) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": [color, color, color, 1], "metallicFactor": 0 } })
}

/// The mean of a channel over the middle of the picture.
fn middle(folder: &Folder, flags: &str, name: &str) -> f32 {
    folder.run(&format!("render m.gltf --size 16 --passes z,distance -o m.exr {flags}"), 0);
    let values = &read_exr(folder.path("m.exr"))[name];
    mean(&(6..10).flat_map(|row| values[16 * row + 6..][..4].to_vec()).collect::<Vec<_>>())
}

#[test]
fn light_comes_in_through_a_shell_that_faces_inward() {
    let bare = model(json!([{ "mesh": 0 }]), [matte(0.5), matte(0.0)]);
    let outlined = model(json!([{ "mesh": 0 }, { "mesh": 1, "scale": [1.05, 1.05, 1.05] }]), [matte(0.5), matte(0.0)]);
    for flags in ["--samples 256 --denoise none --clamp 1000", "--method phong --occlusion"] {
        let [bare, outlined] = [&bare, &outlined].map(|folder| middle(folder, &format!("--view front {flags}"), "R"));
        assert_near(outlined / bare, 1.0, 0.1);
    }
}

#[test]
fn light_comes_in_through_a_roof_but_a_lone_backdrop_stays_opaque() {
    let behind = json!({ "mesh": 2, "translation": [0, 0, -4], "scale": [3, 3, 1] });
    let roof = json!({ "mesh": 2, "translation": [0, 4, 0], "scale": [3, 3, 1], "rotation": [0.6, 0, 0, 0.6] });
    for (sheet, is_opaque) in [(behind, true), (roof, false)] {
        let [one_sided, two_sided] = [false, true].map(|double_sided| {
            let mut material = matte(0.5);
            material["doubleSided"] = json!(double_sided);
            let folder = model(json!([{ "mesh": 0 }, sheet]), [material, matte(0.5)]);
            middle(&folder, "--view front --zoom 3 --samples 64 --denoise none", "R")
        });
        assert_eq!(one_sided < 1.03 * two_sided, is_opaque, "{one_sided} and {two_sided}");
    }
}

#[test]
fn a_cameras_near_plane_cuts_away_what_is_nearer_and_depth_is_still_from_the_eye() {
    for camera in [0, 1] {
        let nodes = json!([{ "mesh": 0 }, { "mesh": 2, "translation": [0, 0, 3] }, { "camera": camera, "translation": [0, 0, 6] }]);
        let folder = model(nodes, [matte(0.5), matte(0.5)]);
        for flags in ["--samples 1", "--method phong"] {
            assert_near(middle(&folder, flags, "Z"), 5.0, 1e-5);
            assert_near(middle(&folder, flags, "distance"), 5.0, 2e-3);
        }
        folder.run("new --from m.gltf -o scene.toml", 0);
        assert!(folder.load().camera().to_toml().contains("near = 3.0"));
    }
}

#[test]
fn what_is_hidden_counts_for_nothing_in_the_framing() {
    let mut unseen = matte(0.5);
    (unseen["alphaMode"], unseen["pbrMetallicRoughness"]["baseColorFactor"][3]) = (json!("BLEND"), json!(0));
    for (mesh, scale) in [(0, [0.0; 3]), (0, [0.0, 1.0, 0.0]), (0, [1e-5; 3]), (1, [1.0; 3])] {
        let nodes = json!([{ "mesh": 0 }, { "mesh": mesh, "scale": scale, "translation": [0, -50, 0] }]);
        assert_framed(&model(nodes, [matte(0.5), unseen.clone()]), "m.gltf", [64, 64]);
    }
}

#[test]
fn a_sheet_that_faces_away_is_seen_from_its_front_unless_the_view_is_given() {
    for rotation in [[0.0, 1.0, 0.0, 0.0], [0.707, 0.0, 0.0, 0.707]] {
        let folder = model(json!([{ "mesh": 2, "rotation": rotation }]), [matte(0.5), matte(0.5)]);
        assert_framed(&folder, "m.gltf", [64, 64]);
        assert!(folder.json("render m.gltf --size 8 --view iso")["warnings"].to_string().contains("turned away"));
    }
}

#[test]
fn strays_are_left_out_of_the_framing_with_a_warning_but_a_wide_floor_is_not() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let cloud: String = (0..500).map(|_| format!("{} {} {}\n", random.f32(), random.f32(), random.f32())).collect();
    let header =
        "ply\nformat ascii 1.0\nelement vertex 501\nproperty float x\nproperty float y\nproperty float z\nend_header";
    folder.write("scan.ply", format!("{header}\n{cloud}900 0 0\n"));
    let many = BRICK.to_owned() + &"f 5 6 7 8\n".repeat(100);
    folder.write("spike.obj", format!("{many}v 0 5000 0\nv 0.05 0 0\nf 1 10 9\n"));
    folder.write("floor.obj", format!("{many}v -50 0 -50\nv -50 0 50\nv 50 0 0\nf 9 10 11\n"));
    let warnings = |name: &str| folder.json(&format!("render {name} --size 8 --method phong"))["warnings"].to_string();
    assert!(warnings("scan.ply").contains("1 of its points") && warnings("spike.obj").contains("1 of its points"));
    assert_eq!(warnings("floor.obj"), "[]");
    folder.write("apart.obj", format!("{BRICK}v 900 0 0\nv 904 0 0\nv 900 4 0\nf 9 10 11\n"));
    assert!(warnings("apart.obj").contains("specks"));
    assert_framed(&folder, "scan.ply", [64, 64]);
}

#[test]
fn unlit_colours_keep_their_bytes_beside_lit_ones() {
    let unlit = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [1.0, 0.21586, 0.02122, 1] }, "extensions": { "KHR_materials_unlit": {} },
    });
    let folder = model(
        json!([{ "mesh": 0 }, { "mesh": 1, "scale": [0.3, 0.3, 0.3], "translation": [1.4, 0, 0] }]),
        [unlit, matte(0.5)],
    );
    for flags in [
        "",
        "--backdrop transparent",
        "--backdrop transparent --no-floor --denoise none",
        "--method phong --tone-mapping agx",
    ] {
        folder.run(&format!("render m.gltf --size 48 {flags}"), 0);
        let picture = image::open(folder.path("m.png")).unwrap().into_rgba8();
        assert_eq!(picture.get_pixel(18, 26).0, [255, 128, 40, 255], "with {flags}");
    }
}
