//! glTF and GLB, on files that are put together here.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use serde_json::{Value, json};

use crate::support::*;

/// Starts as one node with the square from (0, 0) to (1, 1).
pub struct Gltf {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 6 }] }],
            "accessors": [], "bufferViews": [],
        });
        let mut gltf = Self { json, bytes: Vec::new() };
        gltf.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
        gltf
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        views.len() - 1
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let accessors = self.json["accessors"].as_array_mut().unwrap();
        accessors.push(json!({ "bufferView": view, "type": kind, "componentType": component, "count": count }));
        accessors.len() - 1
    }

    pub fn floats<const N: usize>(&mut self, kind: &str, values: &[[f32; N]]) -> usize {
        let bytes: Vec<u8> = values.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        self.accessor(kind, 5126, values.len(), &bytes)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.bytes.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.bytes.len()), b"BIN\0", &self.bytes].concat()
    }

    pub fn folder(&self) -> Folder {
        let folder = Folder::new();
        folder.write("a.glb", self.glb());
        folder
    }

    pub fn show(&self, keys: &str) -> Shown {
        Shown::new(&self.folder(), "a.glb", keys)
    }
}

#[test]
fn lists_strips_and_fans_give_one_square() {
    for (mode, indices) in [(4, &[0_u8, 1, 2, 0, 2, 3][..]), (5, &[0, 1, 3, 2]), (6, &[1, 2, 3, 0])] {
        let mut gltf = Gltf::new();
        let indices = gltf.accessor("SCALAR", 5121, indices.len(), indices);
        // A material with one side shows that every triangle faces the front.
        *gltf.primitive() = json!({ "attributes": { "POSITION": 0 }, "mode": mode, "indices": indices, "material": 0 });
        gltf.json["materials"] = json!([{}]);
        assert_eq!(gltf.show("").area(), 1.0, "mode {mode}");
        assert_eq!(gltf.show("rotate = [0, 180, 0]").area(), 0.0, "mode {mode}");
    }
}

#[test]
fn a_node_is_scaled_turned_and_moved_within_its_parent() {
    let mut gltf = Gltf::new();
    gltf.json["nodes"] = json!([
        { "children": [1, 2], "translation": [0, -2, 0] },
        { "mesh": 0, "scale": [3, 1, 1], "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 3, 2, 1] },
    ]);
    let shown = gltf.show("");
    assert_eq!([shown.at("id", -0.5, 0.9), shown.at("id", 1.5, 1.5), shown.area()], [1.0, 2.0, 4.0]);
    assert_near(shown.at("Z", 1.5, 1.5), 3.0, 1e-5);
}

#[test]
fn a_sparse_accessor_and_a_morph_target_move_vertices() {
    let mut gltf = Gltf::new();
    let (places, values) = (gltf.view(&[1, 2]), gltf.floats("VEC3", &[[2.0, 0.0, 0.0]; 2]));
    let sparse = json!({
        "count": 2, "indices": { "bufferView": places, "componentType": 5121 },
        "values": { "bufferView": gltf.json["accessors"][values]["bufferView"] },
    });
    gltf.json["accessors"][values] = json!({ "type": "VEC3", "componentType": 5126, "count": 4, "sparse": sparse });
    gltf.primitive()["targets"] = json!([{ "POSITION": values }]);
    assert_eq!(gltf.show("").area(), 1.0);
    gltf.json["meshes"][0]["weights"] = json!([0.25]);
    assert_eq!(gltf.show("").area(), 1.5);
}

#[test]
fn each_interpolation_poses_a_node_at_a_time() {
    let (rest, far) = ([0.0; 3], [0.0, 0.0, 2.0]);
    for (interpolation, values, heights) in [
        ("STEP", vec![rest, far], [0.0, 0.0, 2.0]),
        ("LINEAR", vec![rest, far], [0.0, 0.5, 2.0]),
        ("CUBICSPLINE", vec![rest, rest, [0.0, 0.0, 1.0], rest, far, rest], [0.0, 0.593_75, 2.0]),
    ] {
        let mut gltf = Gltf::new();
        let (input, output) = (gltf.floats("SCALAR", &[[1.0], [3.0]]), gltf.floats("VEC3", &values));
        gltf.json["animations"] = json!([{
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }]);
        for (time, height) in [0.0, 1.5, 9.0].into_iter().zip(heights) {
            assert_near(5.0 - gltf.show(&format!("time = {time}")).at("Z", 0.5, 0.5), height, 1e-5);
        }
    }
}

#[test]
fn a_skinned_mesh_is_framed_where_its_joint_puts_it() {
    let mut gltf = Gltf::new();
    let (joints, weights) = (gltf.accessor("VEC4", 5121, 4, &[0; 16]), gltf.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 4]));
    gltf.primitive()["attributes"] = json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    gltf.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [7, 7, 7] }, { "scale": [100, 100, 100] }]);
    (gltf.json["skins"], gltf.json["scenes"]) = (json!([{ "joints": [1] }]), json!([{ "nodes": [0, 1] }]));
    assert_eq!(gltf.show("scale = 0.01").area(), 1.0);
    assert_framed(&gltf.folder(), "a.glb", [64, 64]);
}

#[test]
fn normalised_positions_are_framed_by_their_values() {
    let mut gltf = Gltf::new();
    let shorts = [0, 0, 0, 0, i16::MAX, 0, 0, 0, i16::MAX, i16::MAX, 0, 0, 0, i16::MAX, 0, 0].map(i16::to_le_bytes);
    let positions = gltf.accessor("VEC3", 5122, 4, shorts.as_flattened());
    gltf.json["bufferViews"][1]["byteStride"] = json!(8);
    gltf.json["accessors"][positions]["normalized"] = json!(true);
    gltf.json["accessors"][positions]["max"] = json!([32767, 32767, 0]);
    gltf.primitive()["attributes"]["POSITION"] = json!(positions);
    assert_eq!(gltf.show("").area(), 1.0);
    assert_framed(&gltf.folder(), "a.glb", [64, 64]);
}

#[test]
fn a_candela_at_one_metre_gives_a_grey_floor_the_luminance_of_the_specification() {
    let mut gltf = Gltf::new();
    gltf.json["nodes"] = json!([
        { "mesh": 0, "children": [1] },
        { "translation": [0.55, 0.55, 1], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    ]);
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 1 }] } });
    assert_near(gltf.show("material = { type = 'diffuse', color = 0.5 }").at("R", 0.55, 0.55), 0.159, 0.001);
}

#[test]
fn a_texture_is_srgb_times_its_factor_and_follows_its_transform() {
    let mut gltf = Gltf::new();
    let uvs = gltf.floats("VEC2", &[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
    let image = gltf.view(&png_file(&[[255, 188, 0], [0, 0, 255]]));
    gltf.primitive()["attributes"]["TEXCOORD_0"] = json!(uvs);
    gltf.primitive()["material"] = json!(0);
    (gltf.json["images"], gltf.json["samplers"]) = (json!([{ "bufferView": image }]), json!([{ "magFilter": 9728 }]));
    gltf.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    let with = |transform: Value| {
        let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
        json!([{ "pbrMetallicRoughness": { "baseColorTexture": texture, "baseColorFactor": [0.8, 1, 1, 1] } }])
    };
    let (orange, blue) = ([0.8, 0.5, 0.0], [0.0, 0.0, 1.0]);
    for (transform, top_left, bottom_left) in [
        (json!({}), orange, orange),
        (json!({ "offset": [0.5, 0] }), blue, blue),
        (json!({ "rotation": FRAC_PI_2 }), orange, blue),
    ] {
        gltf.json["materials"] = with(transform);
        let shown = gltf.show("");
        assert_eq!([shown.albedo(0.25, 0.75), shown.albedo(0.25, 0.25)], [top_left, bottom_left]);
    }
}

#[test]
fn a_variant_is_chosen_by_name_and_instances_are_placed() {
    let mut gltf = Gltf::new();
    let places = gltf.floats("VEC3", &[[-2.0, 0.0, 0.0], [1.0, -1.0, 0.0]]);
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    gltf.json["materials"] = json!([{}, { "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 1] } }]);
    gltf.json["extensions"] = json!({ "KHR_materials_variants": { "variants": [{ "name": "moss" }] } });
    gltf.primitive()["material"] = json!(0);
    gltf.primitive()["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [0] }] } });
    assert_eq!(gltf.show("").albedo(-1.5, 0.5), WHITE);
    assert_eq!(gltf.show("variant = 'moss'").albedo(1.5, -0.5), [0.0, 1.0, 0.0]);
    gltf.folder().fails("render a.glb --variant mud", 1, &["`mud`", "`moss`"]);
}

#[test]
fn the_files_camera_is_used_unless_a_view_is_given() {
    let mut gltf = Gltf::new();
    gltf.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "camera": 0, "translation": [0, 0, 3] }]);
    gltf.json["cameras"] = json!([{ "type": "orthographic", "orthographic": { "xmag": 2, "ymag": 2 } }]);
    let folder = gltf.folder();
    folder.run("render a.glb --size 40x40 --method phong --passes id -o a.exr", 0);
    assert_eq!(extent(&read_exr(folder.path("a.exr"))["id"], 40), [20, 29, 10, 19]);
    assert_framed(&folder, "a.glb --view front", [64, 64]);
}

#[test]
fn what_is_unknown_is_warned_of_or_if_required_refused() {
    let mut gltf = Gltf::new();
    gltf.json["extensionsUsed"] = json!(["ACME_fur"]);
    gltf.show("").warns("ACME_fur");
    gltf.json["extensionsRequired"] = json!(["ACME_fur"]);
    gltf.folder().fails("render a.glb", 1, &["requires", "ACME_fur"]);
}

#[test]
fn cycles_and_counts_that_lie_are_refused() {
    for (pointer, value, phrase) in [
        ("/nodes", json!([{ "mesh": 0, "children": [1] }, { "children": [0] }]), "ancestor"),
        ("/accessors/0/count", json!(100_000_000), "claims"),
        ("/accessors/0/count", json!(u64::MAX), "claims"),
        ("/accessors/0", json!({ "type": "VEC3", "componentType": 5126, "count": 100_000_000 }), "claims"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "claims"),
        ("/nodes/0/mesh", json!(3), "mesh 3"),
    ] {
        let mut gltf = Gltf::new();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        gltf.folder().fails("render a.glb", 1, &["a.glb", phrase]);
    }
}

#[test]
fn no_cut_or_changed_byte_makes_it_panic() {
    let (whole, folder, mut random) = (Gltf::new().glb(), Folder::new(), fastrand::Rng::with_seed(4));
    for length in 0..whole.len() - 1 {
        folder.write("a.glb", &whole[..length]);
        assert!(tsuya::Scene::load(folder.path("a.glb")).is_err(), "{length} bytes");
        let mut changed = whole.clone();
        changed[length] = random.u8(..);
        folder.write("a.glb", changed);
        drop(tsuya::Scene::load(folder.path("a.glb")));
    }
}

#[test]
fn data_that_is_named_again_and_again_is_counted_each_time() {
    let mut gltf = Gltf::new();
    gltf.json["skins"] = json!([{ "joints": vec![0; 20_000] }]);
    gltf.json["nodes"] = json!(vec![json!({ "mesh": 0, "skin": 0 }); 2000]);
    gltf.json["scenes"] = json!([]);
    gltf.primitive()["attributes"]["JOINTS_0"] = json!(0);
    gltf.folder().fails("render a.glb", 1, &["limit for its size"]);
}

#[test]
fn whole_numbers_may_have_a_point_and_a_hidden_node_keeps_its_camera() {
    let mut gltf = Gltf::new();
    let hidden = json!({ "camera": 0, "mesh": 0, "translation": [0, 0, 3], "extensions": { "KHR_node_visibility": { "visible": false } } });
    gltf.json["nodes"] = json!([{ "mesh": 0.0, "children": [1.0] }, hidden]);
    gltf.json["cameras"] = json!([{ "name": "eye", "perspective": { "yfov": 1 } }]);
    assert_near(gltf.show("").at("Z", 0.5, 0.5), 5.0, 1e-5);
    gltf.folder().run("render a.glb --camera eye --size 8x8", 0);
}

/// The square moves 4 units along x in 2 seconds.
pub fn sliding() -> Gltf {
    let mut gltf = Gltf::new();
    let (input, output) = (gltf.floats("SCALAR", &[[0.0], [2.0]]), gltf.floats("VEC3", &[[0.0; 3], [4.0, 0.0, 0.0]]));
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
    gltf.json["animations"] = json!([{ "samplers": [{ "input": input, "output": output }], "channels": [channel] }]);
    gltf.json["nodes"][0]["name"] = json!("tile");
    gltf
}

#[test]
fn the_camera_holds_still_over_a_range_of_time() {
    let folder = sliding().folder();
    folder.run("render a.glb --time-range 0,2 --fps 2 --view front --size 64x64 --passes id -o {view}.exr --write-ids ids.json", 0);
    let lefts = [1, 2, 3, 4].map(|view| extent(&read_exr(folder.path(&format!("000{view}.exr")))["id"], 64)[0]);
    assert!(
        lefts[0] > 0 && lefts.array_windows().all(|[before, after]| (13..=15).contains(&(after - before))),
        "{lefts:?}"
    );
    assert!(
        !folder.path("0005.exr").exists()
            && String::from_utf8(folder.read("ids.json")).unwrap().contains("\"1\": \"tile\"")
    );
}
