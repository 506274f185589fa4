//! No command replaces a file that an input names.

use std::io::Write;

use tsuya::{Look, named_files};

use crate::support::*;

const PLY: &str = "ply\nformat ascii 1.0\ncomment TextureFile wood.png\nelement vertex oops\n";

/// With `wood.png` and these files.
fn with_wood(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    folder.write("wood.png", png_file(&[[200, 100, 0]]));
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

#[track_caller]
fn assert_spared(folder: &Folder, command: &str) {
    folder.fails(command, 1, &["wood.png can't be written", "one of the input files"]);
    assert_eq!(folder.read("wood.png"), png_file(&[[200, 100, 0]]));
}

#[test]
fn what_a_broken_input_names_is_spared_by_the_others() {
    let cases: [&[(&str, &str)]; 14] = [
        &[("a.obj", "f 1 2 9\nmtllib a.mtl"), ("a.mtl", "newmtl a\nKd x\nmap_Kd -s 1 1 1 -clamp on wood.png # oak")],
        &[("a.obj", "f 1 2 9\rMTLLIB b.mtl \\\r A.MTL\r"), ("a.mtl", "bump C:\\art\\WOOD.PNG -bm 2")],
        &[("a.obj", "mtllib my lib.mtl\nf 1"), ("my lib.mtl", "newmtl a\nrefl -type sphere \"wood.png\"")],
        &[("in/a.obj", "mtllib a.mtl\nf 1"), ("in/a.mtl", "newmtl a\nmap_Kd ../wood.png")],
        &[("upload", "mtllib a.mtl\nv 0 0 0\nf 1 2 9"), ("a.mtl", "map_Kd wood.png")],
        &[("a.gltf", r#"{ "asset": oops, "images": [{ "uri" : "D:\\art\\wo%6F\u0064.png" }, { "ur"#)],
        &[("a.glb", "glTF\x02\0\0\0\0\0\0\0\x7f\0\0\0JSON{\"images\":[{\"uri\":\"wood.png\"}]}")],
        &[("a.ply", PLY)],
        &[("a.toml", "version = \n[background]\nimage = \"wo\\u006fd.png\"")],
        &[("a.toml", "version = 1\n[materials.a]\ncolor = { file = \"C:\\art\\Wood.png\" }")],
        &[("a.toml", "objects = [{ color = '#123456', file = 'b' }]"), ("b", PLY)],
        &[("a.pbrt", "Oops ]\nTexture \"t\" \"spectrum\" \"imagemap\"\n \"string filename\" [ \"wood.png\" ]")],
        &[
            ("a.pbrt", "Oops ] Include \"in/b.txt\""),
            ("in/b.txt", "LightSource \"infinite\" \"string mapname\" \"wood.png\""),
        ],
        &[("a.pbrt", "Oops ] Shape \"plymesh\" \"string filename\" \"b.ply\""), ("b.ply", PLY)],
    ];
    for files in cases {
        let (folder, broken) = (with_wood(files), files[0].0);
        println!("{files:?}");
        folder.write("wood.obj", BRICK);
        assert_spared(&folder, &format!("render {broken} wood.obj --size 8"));
        assert_spared(&folder, &format!("render wood.obj {broken} --size 8"));
        #[cfg(unix)]
        assert_spared(&folder, &format!("farm {broken} -o wood.png --shards 2 --print"));
    }
}

#[test]
fn names_are_found_in_packed_and_wide_text() {
    let folder = with_wood(&[]);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(format!("{}mtllib a.mtl\n", "v 0 0 0\n".repeat(20_000)).as_bytes()).unwrap();
    folder.write("a.obj.gz", packed.finish().unwrap());
    folder.write("a.mtl", "\u{feff}map_Kd wood.png".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let named = named_files(folder.path("a.obj.gz"), &Look::default());
    assert!(named.len() == 3 && named.iter().any(|file| file.ends_with("wood.png")), "{named:?}");
}

#[test]
fn a_map_that_is_not_drawn_is_spared_by_every_command() {
    let obj = format!("mtllib a.mtl\nusemtl a\n{BRICK}");
    let mtl = "newmtl a\nnewmtl unused\nmap_Ka C:\\art\\WOOD.png\ndecal logo.svg";
    let folder = with_wood(&[("wood.obj", &obj), ("a.mtl", mtl), ("logo.svg", "<svg/>")]);
    assert_spared(&folder, "render wood.obj --size 8");
    assert_spared(&folder, "render wood.obj --size 8 --skip-existing");
    folder.run("render wood.obj --size 8 --shard 1/1 --checkpoint wood.ckpt", 0);
    assert_spared(&folder, "merge wood.ckpt -o {stem}.png");
    folder.fails("explain wood.obj 0 0 --size 8 --svg logo.svg", 1, &["one of the input files"]);
}

#[test]
fn an_earlier_picture_is_no_input() {
    let obj = format!("mtllib a.mtl\nusemtl a\n{BRICK}");
    let mtl = "newmtl a\n# map_Kd wood.png\nmap_Kd -s 1 1 1 maps/wood.png\nmap_Ka old wood.png";
    let pbrt = "Film \"rgb\"\n\"string filename\" \"wood.png\"\nWorldBegin # \"wood.png\"\nLightSource \"infinite\"";
    for input in ["wood.obj", "wood.pbrt"] {
        let folder = with_wood(&[("wood.obj", &obj), ("a.mtl", mtl), ("wood.pbrt", pbrt)]);
        folder.write("maps/wood.png", png_file(&[[0; 3]]));
        folder.run(&format!("render {input} --size 8"), 0);
        assert_eq!(image::image_dimensions(folder.path("wood.png")).unwrap(), (8, 8));
    }
}

#[test]
fn a_stem_of_dots_stays_in_its_folder() {
    for name in ["...obj", "..obj", "...obj.gz"] {
        let folder = Folder::new();
        folder.write(name, BRICK);
        assert_eq!(folder.json(&format!("render {name} --size 8 -o out/{{stem}}/a.png"))["outputs"][0], "out/_/a.png");
    }
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.run("render scene.toml --checkpoint ...ckpt", 0);
    assert_eq!(folder.json("merge ...ckpt -o out/{stem}/a.png")["outputs"][0], "out/_/a.png");
}

#[test]
fn an_unknown_placeholder_gets_a_warning() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let report = folder.json("render scene.toml -o {stem}-{name}.png --checkpoint {pass}.ckpt");
    let warnings = report["warnings"].as_array().unwrap();
    assert!(warnings.len() == 2 && warnings[0].as_str().unwrap().contains("{name} is not a placeholder"), "{report}");
    assert_eq!(report["outputs"][0], "scene-{name}.png");
    for command in [
        "merge {pass}.ckpt -o {x}.png",
        #[cfg(unix)]
        "farm scene.toml --shards 2 --print -o {x}.png",
        "explain scene.toml 0 0 --svg {x}.svg",
        "compare {x}.png {x}.png --map a{x}.png",
        "new phong -o {x}.toml",
    ] {
        folder.fails(command, 0, &["{x} is not a placeholder"]);
    }
}
