//! The formats that people upload beside glTF, OBJ and STL.

mod collada;
mod fbx;
mod scans;
mod slicers;
mod splat_files;
mod splats;
mod usd;

use tsuya::{Look, Reason, Scene};

use crate::support::*;

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
const OFF: &str = "COFF\n# Two squares\n6 2 0\n-1 0 0 255 0 0 255\n0 0 0 255 0 0 255\n1 0 0 255 0 0 255
-1 1 0 255 0 0 255\n0 1 0 255 0 0 255\n1 1 0 255 0 0 255\n4 0 1 4 3\n4 1 2 5 4 0 255 0\n";

/// `tests/exchange/make.py` writes those that are binary.
fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(project_file("tests/exchange").join(name)).unwrap()
}

fn load(name: &str, bytes: &[u8]) -> Result<Scene, tsuya::Error> {
    Scene::load_bytes(name, bytes, &Look::default())
}

/// At 60 places up to this `end`.
#[track_caller]
fn assert_refused_if_cut(name: &str, bytes: &[u8], end: usize) {
    load(name, bytes).unwrap();
    for length in (1..end).step_by((end / 60) | 1) {
        let message = load(name, &bytes[..length]).map(drop).expect_err(&format!("{name} is read from {length} bytes"));
        assert!(message.to_string().contains(name), "{message}");
    }
}

#[test]
fn off_has_the_colours_of_its_vertices_and_faces() {
    let shown = Shown::of("a.off", OFF);
    assert_eq!((shown.area(), shown.albedo(-0.5, 0.5), shown.albedo(0.5, 0.5)), (2.0, RED, GREEN));
    // ModelNet's files lack the end of the first line.
    assert_eq!(Shown::of("a.off", "OFF4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n").area(), 1.0);
    with("a.off", OFF.replace("5 4 0", "6 4 0")).fails("render a.off", 1, &["a.off:11:7", "only 6 vertices"]);
    assert_refused_if_cut("a.off", OFF.as_bytes(), OFF.len() - 10);
}

/// One block of UASTC, whose mode is that of a single colour.
fn ktx2([red, green, blue]: [u8; 3]) -> Vec<u8> {
    let header: [u32; 17] = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0];
    let (level, description): ([u32; 6], [u32; 14]) =
        ([160, 0, 16, 0, 16, 0], [44, 0, 40 << 16 | 2, 0x02_01a6, 0x303, 16, 0, 127 << 16, 0, 0, u32::MAX, 0, 0, 0]);
    let block = 0x17 | u128::from(u32::from_le_bytes([red, green, blue, 255])) << 5;
    [
        b"\xabKTX 20\xbb\r\n\x1a\n",
        bytemuck::cast_slice(&[&header[..], &level, &description].concat()),
        &block.to_le_bytes(),
    ]
    .concat()
}

#[test]
fn gltf_has_its_ktx2_textures() {
    let folder = with("a.bin", bytemuck::cast_slice(&[0.0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0, 0.0]));
    folder.write(
        "a.gltf",
        r#"{ "asset": { "version": "2.0" }, "extensionsRequired": ["KHR_texture_basisu"], "nodes": [{ "mesh": 0 }],
        "buffers": [{ "uri": "a.bin" }], "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "images": [{ "uri": "a.ktx2" }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }, { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2" }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }] }"#,
    );
    let whole = ktx2([255, 188, 0]);
    folder.write("a.ktx2", &whole);
    assert_eq!(Shown::new(&folder, "a.gltf", "").albedo(0.5, 0.5), [1.0, 0.5, 0.0]);
    for length in [20, 90, 150, 170] {
        folder.write("a.ktx2", &whole[..length]);
        Shown::new(&folder, "a.gltf", "").warns("is cut off");
    }
}

#[test]
fn a_format_that_is_known_and_not_read_is_named_with_what_to_export() {
    let step = b"ISO-10303-21;\nHEADER;\n";
    for (name, bytes, phrases) in [
        ("a.STEP", step.to_vec(), ["STEP", "3MF or STL"]),
        ("a.stl", step.to_vec(), ["STEP", "3MF or STL"]),
        ("a.zip", zip(&[("b.stp", step)]), ["`b.stp` in it is a STEP", "3MF or STL"]),
        ("upload", gzip(b"BLENDER-v293"), ["Blender project", "as glTF"]),
        ("a.blend", b"\x28\xb5\x2f\xfd".to_vec(), ["Blender project", "as glTF"]),
        ("a.f3d", zip(&[("Manifest.dat", b"")]), ["CAD", "3MF or STL"]),
        (
            "a.gltf",
            br#"{ "asset": { "version": "1.0" }, "meshes": {} }"#.to_vec(),
            ["glTF `1.0`", "export it as glTF 2.0"],
        ),
        ("a.glb", b"glTF\x01\0\0\0".to_vec(), ["GLB version 1", "export it as glTF 2.0"]),
    ] {
        assert_eq!(load(name, &bytes).unwrap_err().reason(), Reason::Unsupported);
        with(name, bytes).fails(&format!("render {name}"), 1, &phrases);
    }
}

#[test]
fn no_picture_takes_the_place_of_a_texture() {
    for (name, text) in [("a.fbx", fbx::TEXT), ("a.dae", collada::TEXT), ("a.usda", usd::TEXTURED)] {
        let (folder, texture) = (with(name, text), png_file(&[[255, 0, 0]]));
        folder.write("a.png", &texture);
        _ = folder.command(&format!("render {name} --size 8 -o a.png")).output();
        assert_eq!(folder.read("a.png"), texture, "{name}");
    }
}
