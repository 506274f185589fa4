//! OBJ, STL and 3MF.

use std::io::{Cursor, Write};

use crate::support::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";

fn painted(material: &str) -> Shown {
    let folder = Folder::new();
    folder.write("a.obj", format!("mtllib my paint.mtl\n{SQUARE}usemtl paint\nf 1/1 2/2 3/3 4/4\n"));
    folder.write("my paint.mtl", format!("newmtl paint\n{material}\n"));
    folder.write("Maps/red blue.png", png_file(&[[255, 0, 0], [255, 0, 0], [0, 0, 255], [0, 0, 255]]));
    Shown::new(&folder, "a.obj", "")
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let shown = Shown::of("a.obj", "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf -6 -5 -4 -3 -2 -1");
    assert!(shown.area() == 3.0 && !shown.covers(1.25, 1.25));
}

#[test]
fn smoothing_groups_say_which_edges_are_soft() {
    let slope = |first: &str, second: &str| {
        let roof = "v -1 0 0\nv 0 0 1\nv 0 1 1\nv -1 1 0\nv 1 0 0\nv 1 1 0";
        Shown::of("a.obj", format!("{roof}\ns {first}\nf 1 2 3 4\ns {second}\nf 2 5 6 3")).at("normal.X", 0.05, 0.5)
    };
    assert_near(slope("1", "1"), 0.04, 0.03);
    assert_near(slope("1", "2"), 0.707, 0.001);
}

#[test]
fn dissolve_wins_over_transparency_and_nothing_is_invisible() {
    for material in ["d 1\nTr 0", "Tr 0\nd 1", "Tr 1\nd 1", "Tr 0.1"] {
        let shown = painted(material);
        assert!(shown.area() == 1.0 && shown.1.is_empty(), "{material}");
    }
    assert_eq!([painted("d 0.2").area(), painted("Tr 0.8").area(), painted("Tr 1").area()], [0.0, 0.0, 1.0]);
    painted("Tr 1").warns("Tr");
}

#[test]
fn textures_have_options_spaces_and_windows_paths() {
    assert_eq!(painted(r"map_Kd .\maps\red blue.png").albedo(0.25, 0.5), [1.0, 0.0, 0.0]);
    assert_eq!(painted(r"map_Kd -o 0.5 0 0 -bm 1 Maps\red blue.png").albedo(0.25, 0.5), [0.0, 0.0, 1.0]);
    let missing = painted("Kd 0.5 0.5 0.5\nmap_Kd gone.png");
    missing.warns("gone.png");
    assert_eq!(missing.area(), 1.0);
}

#[test]
fn a_fault_in_a_text_model_is_placed() {
    for (file, text, place) in [
        ("a.obj", "v 0 0 0\nv 1 0,5 0\n", "a.obj:2:5"),
        ("a.obj", "v 0 0 0\nf 1 1 9\n", "a.obj:2:7"),
        ("a.stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0\nendloop", "a.stl:5:1"),
        ("a.xyz", "2\n\nH 0 0 0\nH 0 0 x\n", "a.xyz:4:7"),
    ] {
        let folder = Folder::new();
        folder.write(file, text);
        folder.fails(&format!("render {file}"), 1, &[place]);
    }
}

pub fn binary_stl(count: u32) -> Vec<u8> {
    let numbers = [0.0_f32, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0, 0.0].map(f32::to_le_bytes);
    [format!("{:80}", "solid part").as_bytes(), &count.to_le_bytes(), numbers.as_flattened(), &[0, 0]].concat()
}

#[test]
fn a_binary_stl_may_start_with_solid_and_have_no_normals() {
    let text = "solid a\r\nfacet normal 0 0 0\r\nouter loop\r\nvertex 0 0 0\r\nvertex 2 0 0\r\nvertex 0 2e0 0\r\nendloop\r\nendfacet";
    let binary = Shown::of("a.STL", binary_stl(1));
    assert_eq!((binary_stl(1).len(), binary.at("normal.Z", 0.5, 0.5)), (134, 1.0));
    assert_eq!(bits(&binary.0), bits(&Shown::of("a.stl", text).0));
}

#[test]
fn a_count_that_lies_is_refused() {
    let folder = Folder::new();
    folder.write("a.stl", binary_stl(4_000_000_000));
    folder.fails("render a.stl", 1, &["4000000000 triangles"]);
    folder.write("a.xyz", "4000000000\n\nH 0 0 0\n");
    folder.fails("render a.xyz", 1, &["4000000000"]);
}

pub fn package(resources: &str, build: &str, other: &str) -> Vec<u8> {
    let model = |resources: &str, build: &str| {
        format!(
            r#"<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:m="m" xmlns:p="p">
            <resources>{resources}</resources><build>{build}</build></model>"#
        )
    };
    let links = r#"<Relationships><Relationship Target="/3D/main.model" Id="a"
        Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", links.to_owned()),
        ("3D/main.model", model(resources, build)),
        ("3D/part.model", model(other, "")),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_3mf_has_components_colours_and_parts_in_other_files() {
    let part = r##"<m:colorgroup id="5"><m:color color="#FF0000"/><m:color color="#0000FFFF"/></m:colorgroup>
        <object id="1" pid="5" pindex="0"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/>
        <vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/></vertices><triangles><triangle v1="0" v2="1" v3="2"/>
        <triangle v1="0" v2="2" v3="3" pid="5" p1="1"/></triangles></mesh></object>"##;
    let pair = r#"<object id="1"><components><component p:path="/3D/part.model" objectid="1"/>
        <component p:path="/3D/part.model" objectid="1" transform="1 0 0 0 1 0 0 0 1 -2 0 0"/></components></object>"#;
    let shown = Shown::of("a.3mf", package(pair, r#"<item objectid="1" transform="1 0 0 0 1 0 0 0 1 0 -1 0"/>"#, part));
    assert_eq!([shown.albedo(0.75, -0.75), shown.albedo(-1.75, -0.25)], [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_eq!(shown.area(), 2.0);
}

#[test]
fn a_3mf_that_holds_itself_or_unpacks_without_end_is_refused() {
    let (folder, item) = (Folder::new(), r#"<item objectid="1"/>"#);
    folder.write(
        "a.3mf",
        package(r#"<object id="1"><components><component objectid="1"/></components></object>"#, item, ""),
    );
    folder.fails("render a.3mf", 1, &["a.3mf", "itself"]);
    folder.write("a.3mf", package(&" ".repeat(65 << 20), item, ""));
    folder.fails("render a.3mf", 1, &["a.3mf", "64 MiB"]);
}

#[test]
fn a_model_reads_only_from_its_folder_or_the_root() {
    let folder = Folder::new();
    folder.write("maps/red.png", png_file(&[[255, 0, 0]]));
    folder.write("model/a.obj", format!("mtllib a.mtl\n{SQUARE}usemtl paint\nf 1/1 2/2 3/3 4/4\n"));
    let with = |path: &str, keys: &str| {
        folder.write("model/a.mtl", format!("newmtl paint\nmap_Kd {path}\n"));
        Shown::new(&folder, "model/a.obj", keys)
    };
    let outside = ["../maps/red.png".to_owned(), folder.path("maps/red.png").display().to_string()];
    #[cfg(unix)]
    let outside = {
        std::os::unix::fs::symlink(folder.path("maps"), folder.path("model/link")).unwrap();
        outside.into_iter().chain(["link/red.png".to_owned()])
    };
    for path in outside {
        with(&path, "").warns("--root");
        assert_ne!(with(&path, "").albedo(0.5, 0.5), [1.0, 0.0, 0.0]);
        assert_eq!(with(&path, "root = '.'").albedo(0.5, 0.5), [1.0, 0.0, 0.0]);
    }
    with("https://example.invalid/red.png", "root = '.'").warns("network");
    folder.write("model/red.png", png_file(&[[0, 255, 0]]));
    assert_eq!(with(r"C:\Users\me\red.png", "").albedo(0.5, 0.5), [0.0, 1.0, 0.0]);
}

#[test]
fn the_colours_of_one_objects_vertices_leave_the_others_alone() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl red\nKd 1 0 0\n");
    let blue = "o blue\nv 0 0 0 0 0 255\nv -2 0 0 0 0 255\nv 0 -2 0 0 0 255\nf 5 6 \\\n7\n";
    folder.write("a.obj", format!("mtllib a.mtl\n# from C:\\models\\\n{SQUARE}usemtl red\nf 1 2 3 4\nf 1 2\n{blue}"));
    let shown = Shown::new(&folder, "a.obj", "");
    assert_eq!([shown.albedo(0.5, 0.5), shown.albedo(-0.5, -0.5)], [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn glass_and_a_whole_stl_keep_their_colours() {
    assert_eq!(painted("illum 7\nNi 1.5\nTf 0 1 0").albedo(0.5, 0.5), [0.0, 1.0, 0.0]);
    let mut stl = binary_stl(1);
    stl[..10].copy_from_slice(b"COLOR=\xff\0\0\xff");
    stl[133] = 0x80;
    assert_eq!(Shown::of("a.stl", stl).albedo(0.5, 0.5), [1.0, 0.0, 0.0]);
}
