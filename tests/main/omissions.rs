//! The less usual parts of model files: they are drawn, or named in a warning.

use meshoptimizer_rs::codec::{self, VertexEncoding};
use serde_json::json;

use crate::gltf::Gltf;
use crate::model_files::package;
use crate::support::*;

const WIRE: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z
element edge 4\nproperty int vertex1\nproperty int vertex2\nproperty uchar red\nproperty uchar green\nproperty uchar blue
end_header\n0.05 0.05 0\n1.05 0.05 0\n1.05 1.05 0\n0.05 1.05 0\n0 1 255 0 0\n1 2 0 255 0\n2 3 0 0 255\n3 0 0 0 255\n";

#[test]
fn the_edges_of_a_ply_file_are_lines_with_or_without_faces() {
    let face = "element face 1\nproperty list uchar int vertex_indices\nend_header";
    for (text, is_filled) in [(WIRE.to_owned(), false), (WIRE.replace("end_header", face) + "3 0 1 2\n", true)] {
        let shown = Shown::of("a.ply", &text);
        assert!([[0.55, 0.05], [1.05, 0.55], [0.55, 1.05], [0.05, 0.55]].iter().all(|&[x, y]| shown.covers(x, y)));
        assert_eq!((shown.covers(0.75, 0.35), shown.1.len()), (is_filled, 0));
        let folder = Folder::with_scene(&format!("{SMALL_SCENE}[[objects]]\ntype = 'mesh'\nfile = 'a.ply'"));
        folder.write("a.ply", text);
        assert_eq!(folder.json("check scene.toml")["primitives"]["cylinders"], 4);
    }
    let folder = Folder::new();
    folder.write("a.ply", WIRE);
    let close = Shown::new(&folder, "a.ply", "scale = 40\ntranslate = [-22, -2, 0]");
    assert_eq!(close.albedo(0.0, 0.05), [1.0, 0.0, 0.0]);
    folder.write("a.ply", WIRE.replace("vertex 4", "vertex 5").replace("0\n0 1 255", "0\n2 2 2\n0 1 255"));
    assert_eq!(folder.json("check a.ply")["primitives"], json!({ "cylinders": 4, "spheres": 1 }));
}

#[test]
fn a_stray_line_in_a_ply_header_is_skipped_but_a_misspelt_one_is_not() {
    let stray = Shown::of("a.ply", WIRE.replace("element edge", "Created by a modeller, source: \nelement edge"));
    assert!(stray.1.is_empty() && bits(&stray.0) == bits(&Shown::of("a.ply", WIRE).0));
    let folder = Folder::new();
    folder.write("a.ply", WIRE.replace("property float y", "proprety float y"));
    folder.fails("render a.ply", 1, &["a.ply:5:1", "did you mean `property`?"]);
}

#[test]
fn what_is_not_drawn_is_named() {
    let text = WIRE
        .replace("uchar red", "uchar load")
        .replace("uchar green", "uchar flags")
        .replace("uchar blue", "uchar strain");
    let shown =
        Shown::of("a.ply", text.replace("end_header", "element camera 1\nproperty float focal\nend_header") + "35\n");
    ["of each edge, these are left out: `load`, `strain`", "`camera`"]
        .into_iter()
        .for_each(|phrase| shown.warns(phrase));
    let cloud = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z
property float intensity\nend_header\n0 0 0 7\n";
    let folder =
        Folder::with_scene(&format!("{SMALL_SCENE}[[objects]]\ntype = 'particles'\nfile = 'a.ply'\nradius = 1"));
    folder.write("a.ply", cloud);
    assert!(matches!(folder.load().warnings(), [only] if only.contains("`intensity`")));

    let obj = Shown::of("a.obj", "v 0 0 0 1 0 0 0.5\nv 1 0 0\nv 0 1 0\n#MRGB ffff0000\nf 1 2 3\n");
    ["alpha", "ZBrush"].into_iter().for_each(|phrase| obj.warns(phrase));
    let mut gltf = Gltf::new();
    gltf.primitive()["attributes"]["_TEMPERATURE"] = 0.into();
    gltf.show("").warns("`_TEMPERATURE`");
    let resources =
        "<m:colorgroup id='5'><m:color color='#FF000080'/></m:colorgroup><object id='1' pid='6'><mesh><vertices>
        <vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/><vertex x='1' y='1' z='0'/></vertices>
        <triangles><triangle v1='0' v2='1' v3='2'/></triangles></mesh></object>";
    let build = "<item objectid='1'/><item objectid='1' transform='1 0 0 0 1 0 0 0 1 nan 0 0'/>";
    let parts = Shown::of("a.3mf", package(resources, build, ""));
    ["alpha", "properties that are missing", "transform"].into_iter().for_each(|phrase| parts.warns(phrase));
}

#[test]
fn meshopt_has_two_versions_of_its_bitstream_and_a_filter_for_colours() {
    for (extension, version) in
        [("EXT_meshopt_compression", 0), ("KHR_meshopt_compression", 0), ("KHR_meshopt_compression", 1)]
    {
        let (mut gltf, encoding) = (Gltf::new(), VertexEncoding::new(version, 2).unwrap());
        let corners = gltf.bytes.clone();
        let orange =
            codec::encode_filter_color(4, 8, 16, &[1.0, 0.5, 0.0, 1.0].repeat(4), &mut Default::default()).unwrap();
        let streams = [("POSITION", "VEC3", 5126, corners, "NONE"), ("COLOR_0", "VEC4", 5123, orange, "COLOR")];
        for (name, kind, component, bytes, filter) in streams.into_iter().take(1 + usize::from(version)) {
            let stride = bytes.len() / 4;
            let packed = codec::encode_vertex_buffer(&bytes, 4, stride, encoding, &mut Default::default()).unwrap();
            let index = gltf.accessor(kind, component, 4, &packed);
            let mut own = gltf.json["bufferViews"][index].take();
            (own["byteStride"], own["count"]) = (stride.into(), 4.into());
            (own["mode"], own["filter"]) = ("ATTRIBUTES".into(), filter.into());
            gltf.json["bufferViews"][index] =
                json!({ "buffer": 1, "byteLength": bytes.len(), "extensions": { extension: own } });
            gltf.json["accessors"][index]["normalized"] = (component == 5123).into();
            gltf.primitive()["attributes"][name] = index.into();
        }
        (gltf.json["extensionsUsed"], gltf.json["extensionsRequired"]) = (json!([extension]), json!([extension]));
        let shown = gltf.show("");
        assert_eq!((shown.area(), shown.1.len(), shown.albedo(0.5, 0.5) == [1.0, 0.5, 0.0]), (1.0, 0, version == 1));
    }
}
