//! Inputs whose names don't tell their formats: uploads, standard input, bytes and ZIP files.

use std::io::Write;
use std::process::Stdio;

use tsuya::{FileKind, Look, Reason, Scene, Series};

use crate::support::*;

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0];
const PAINTED: &str = "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1 4/1\n";

fn gltf(uri: &str) -> String {
    format!(
        r#"{{ "buffers": [{{ {uri} "byteLength": 36 }}], "bufferViews": [{{ "buffer": 0, "byteLength": 36 }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }}], "nodes": [{{ "mesh": 0 }}],
        "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }} }}] }}], "asset": {{ "version": "2.0" }} }}"#
    )
}

/// A file of each format, with its extension.
fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let corners: &[u8] = bytemuck::cast_slice(&TRIANGLE);
    let (json, word) = (format!("{:1000}", gltf("")), |number: u32| number.to_le_bytes());
    let glb = [b"glTF", &word(2), &word(1064), &word(1000), b"JSON", json.as_bytes(), &word(36), b"BIN\0", corners];
    let escaped: String = corners.iter().map(|byte| format!("%{byte:02x}")).collect();
    let three_mf = r#"<model><resources><object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/>
        <vertex x="0" y="1" z="1"/></vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
        <build><item objectid="1"/></build></model>"#;
    let text = [
        ("gltf", gltf(&format!(r#""uri": "data:,{escaped}","#))),
        ("obj", format!("# A brick\no brick\n{BRICK}")),
        ("stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 1\nendloop\nendfacet\nendsolid\n".into()),
        ("ply", "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\nend_header\n0 0 0\n1 2 3\n".into()),
        ("xyz", "2\nV2000\nC 0 0 0\nO 1.2 0 0\n".into()),
        ("pdb", "HETATM    1  C   UNK A   1       1.000   2.000   3.000  1.00  0.00           C\nEND\n".into()),
        ("cif", "data_a\nloop_\n_atom_site.group_PDB\n_atom_site.type_symbol\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\nATOM C 1 2 3\n".into()),
        ("mol", "2244\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 C   0  0\nM  END\n".into()),
        ("pbrt", "LookAt 0 0 5 0 0 0 0 1 0\nCamera \"perspective\"\nWorldBegin\nLightSource \"infinite\"\nShape \"sphere\"\n".into()),
        ("toml", SMALL_SCENE.into()),
    ];
    let binary = [
        ("glb", glb.concat()),
        ("stl", [format!("{:80}", "ply").as_bytes(), &word(1), &[0; 12], corners, &[0; 2]].concat()),
        ("3mf", zip(&[("_rels/.rels", b"<Relationships/>"), ("3D/3dmodel.model", three_mf.as_bytes())])),
    ];
    text.into_iter().map(|(extension, text)| (extension, text.into_bytes())).chain(binary).collect()
}

fn summary(scene: Result<Scene, tsuya::Error>) -> String {
    let scene = scene.unwrap_or_else(|error| panic!("{error}"));
    format!("{:?} {:?} {:?} {}", scene.file_kind(), scene.bounds(), scene.camera(), scene.warnings().len())
}

#[test]
fn the_content_tells_the_format_under_any_name() {
    let folder = Folder::new();
    for (extension, bytes) in samples() {
        let load = |name: &str, bytes: &[u8]| {
            folder.write(name, bytes);
            summary(Scene::load(folder.path(name)))
        };
        let wanted = load(&format!("a.{extension}"), &bytes);
        for name in ["upload", "a.bin", "a.vrm", "a.obj", "a.stl", "a.pdb", "a.xyz", "a.3mf", "a.zip", "a.toml", "a.gz"]
        {
            assert_eq!(load(name, &bytes), wanted, "{extension} as {name}");
        }
        assert_eq!(load("upload", &gzip(&bytes)), wanted, "{extension} packed");
        assert_eq!(summary(Scene::load_bytes("upload", &*bytes, &Look::default())), wanted, "{extension} in memory");
        if wanted.contains("Model") {
            assert_eq!(load("a.zip", &zip(&[(&format!("a.{extension}"), &bytes)])), wanted, "{extension} in a ZIP");
        }
    }
}

#[test]
fn text_is_recognised_however_it_was_saved() {
    let wanted = summary(Scene::load_bytes("a.obj", BRICK, &Look::default()));
    let wide = format!("\u{feff}{BRICK}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [wide, format!("\u{feff}{BRICK}").into(), BRICK.replace('\n', "\r\n").into(), BRICK.replace('\n', "\r").into()]
    {
        let bytes: Vec<u8> = bytes;
        assert_eq!(summary(Scene::load_bytes("upload", bytes, &Look::default())), wanted);
    }
}

#[test]
fn what_is_no_model_is_unsupported() {
    let png = png_file(&[[0; 3]]);
    let others: [&[u8]; 6] = [
        &png,
        &[0; 500],
        b"newmtl a\nKd 1 0 0\n",
        b"A model.\nIt starts:\nv 0 0 0\n",
        b"{ \"frames\": [] }",
        &gzip(&png),
    ];
    for bytes in others {
        assert_eq!(Scene::load_bytes("upload", bytes, &Look::default()).unwrap_err().reason(), Reason::Unsupported);
    }
}

#[test]
fn a_scene_that_is_not_named_as_one_is_confined_as_a_model_is() {
    let folder = Folder::new();
    folder.write("secret.png", png_file(&[[9; 3]]));
    folder.write("in/a.obj", BRICK);
    let toml = SMALL_SCENE.replace("color = 0.5", "image = '../secret.png'");
    let rooted = format!("{SMALL_SCENE}[[objects]]\ntype = 'model'\nfile = 'a.obj'\nroot = '..'");
    let pbrt = "WorldBegin\nLightSource \"infinite\" \"string filename\" \"../secret.png\"";
    for (text, own_name) in [(&*toml, "in/a.toml"), (&*rooted, "in/a.toml"), (pbrt, "in/a.pbrt")] {
        for name in [own_name, "in/upload", "in/a.glb"] {
            folder.write(name, text);
            let loaded = Scene::load(folder.path(name)).map_err(|error| error.to_string());
            assert!(loaded.map_or_else(|error| name != own_name && error.contains("is outside"), |_| name == own_name));
            Scene::load_with(folder.path(name), &Look::default().with_root(folder.path(""))).unwrap();
        }
    }
}

fn piped(folder: &Folder, arguments: &str, bytes: &[u8]) -> std::process::Output {
    let mut command = folder.command(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(bytes).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn a_dash_reads_standard_input() {
    let folder = Folder::new();
    folder.write("a.obj", BRICK);
    folder.run("render a.obj --size 8 --orbit 2", 0);
    for arguments in
        ["render - --orbit 2", "render - --orbit 2 --json-errors --deadline 600", "check -", "explain - 4 4"]
    {
        assert!(piped(&folder, &format!("{arguments} --size 8"), BRICK.as_bytes()).status.success(), "{arguments}");
        assert!(folder.read("stdin-0002.png") == folder.read("a-0002.png"));
    }
    folder.fails("render -", 1, &["stdin is empty"]);
    folder.fails("farm - --shards 2 --print", 2, &["needs a file"]);
    folder.fails("new --from -", 2, &["needs a file"]);
}

#[test]
fn a_checkpoint_tells_one_piped_model_from_another() {
    let (folder, arguments) = (Folder::new(), "render - --size 8 --checkpoint a.ckpt");
    let succeeds = |text: &str| piped(&folder, arguments, text.as_bytes()).status.success();
    assert!(succeeds(BRICK) && succeeds(BRICK) && !succeeds(&BRICK.replace("f 4 3 2 1\n", "")));
}

#[test]
fn bytes_read_other_files_only_from_the_root() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl a\nKd 1 0 0");
    let alone = Scene::load_bytes(folder.path("a.obj"), PAINTED, &Look::default()).unwrap();
    assert!(alone.files().is_empty() && alone.warnings()[0].contains("has no folder"), "{:?}", alone.warnings());
    let look = Look::default().with_root(folder.path(""));
    let (rooted, views) = Series::orbit(3).load_bytes("upload", PAINTED.as_bytes(), &look).unwrap();
    assert_eq!((rooted.files().len(), rooted.warnings().len(), views.cameras().len()), (1, 0, 3));
    assert_eq!(rooted.file_kind(), Some(FileKind::Model));
}

#[test]
fn a_zip_file_is_the_model_that_it_holds() {
    let (red, blue, obj) = (&*png_file(&[[255, 0, 0]]), &*png_file(&[[0, 0, 255]]), PAINTED.as_bytes());
    let mtl = b"newmtl a\nmap_Kd maps\\Wood.png";
    let layouts: [&[(&str, &[u8])]; 5] = [
        &[("a.obj", obj), ("a.mtl", mtl), ("maps/Wood.png", red), ("Wood.png", blue), ("README.txt", b"Free to use")],
        &[("top/a.obj", obj), ("top/a.mtl", mtl), ("top/MAPS/wood.PNG", red), ("__MACOSX/top/._a.obj", b"\0\x05")],
        &[("top\\", b""), ("top\\A.OBJ", obj), ("top\\a.mtl", mtl), ("top\\maps\\Wood.png", red), ("wood.png", blue)],
        &[("source/a.obj", obj), ("source/a.mtl", mtl), ("textures/wood.png", red)],
        &[("../model", obj), ("/a.mtl", mtl), ("./maps/Wood.png", red)],
    ];
    for entries in layouts {
        let shown = Shown::of("a.zip", zip(entries));
        assert_eq!((shown.albedo(0.0, 0.0), shown.1.len()), ([1.0, 0.0, 0.0], 0), "{:?}", shown.1);
    }
    let buffer = bytemuck::cast_slice(&TRIANGLE);
    assert!(
        Shown::of("a.zip", zip(&[("a.gltf", gltf(r#""uri": "a%20b.bin","#).as_bytes()), ("a b.bin", buffer)]))
            .covers(0.2, 0.2)
    );
}

#[test]
fn a_model_in_a_zip_file_reads_nothing_outside_it() {
    let folder = Folder::new();
    folder.write("red.png", png_file(&[[255, 0, 0]]));
    for name in ["red.png", "../red.png", &folder.path("red.png").display().to_string()] {
        let mtl = format!("newmtl a\nmap_Kd {name}");
        folder.write("a.zip", zip(&[("a.obj", PAINTED.as_bytes()), ("a.mtl", mtl.as_bytes())]));
        Shown::new(&folder, "a.zip", "").warns("is missing from the ZIP file");
    }
}

#[test]
fn a_zip_file_that_is_not_one_model_is_refused_with_the_reason() {
    let (brick, padding) = (BRICK.as_bytes(), vec![b'\n'; 65 << 20]);
    let whole = zip(&[("a.obj", brick)]);
    let (mut bzip2, deep) = (whole.clone(), format!("{}a.obj", "folder/".repeat(20)));
    let directory = bzip2.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    (bzip2[8], bzip2[directory + 10]) = (12, 12);
    for (bytes, reason, phrase) in [
        (zip(&[("a.obj", brick), ("b/c.stl", brick)]), Reason::Unsupported, "2 models, `a.obj`, `b/c.stl`"),
        (zip(&[("b.obj", brick), (&deep, brick)]), Reason::Unsupported, "folder/a.obj`"),
        (bzip2, Reason::Unsupported, "pack it with Deflate"),
        (zip(&[("a.txt", b"Kaydara"), ("b.zip", &whole)]), Reason::Unsupported, "only `a.txt`, `b.zip`"),
        (zip(&[("a.obj", brick), ("b.toml", SMALL_SCENE.as_bytes())]), Reason::Unsupported, "the scene `b.toml`"),
        (zip(&[("a.obj", b"f 1 2 3")]), Reason::Damaged, "a.obj:1:"),
        (whole[..whole.len() / 2].to_vec(), Reason::Damaged, "cut off"),
        (zip(&[("a.obj", &padding)]), Reason::TooLarge, "unpacks to more than the limit"),
        (zip(&[("a.obj.gz", &gzip(&padding))]), Reason::TooLarge, "unpacks to more than the limit"),
    ] {
        let error = Scene::load_bytes("a.zip", bytes, &Look::default()).unwrap_err();
        assert!(error.reason() == reason && error.to_string().contains(phrase), "{error:?}");
    }
}
