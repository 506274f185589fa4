//! Image files, and the files that were there before.

use crate::support::*;

fn backdrop(keys: &str, image_keys: &str) -> Folder {
    let camera = "camera = { from = [0, 0, 1], at = [0, 0, 0] }";
    Folder::with_scene(&format!(
        "version = 1\n{camera}\n[background]\n{keys}\n[image]\nwidth = 8\nheight = 4\n{image_keys}"
    ))
}

fn first_pixel(folder: &Folder, name: &str) -> [u8; 4] {
    let image = image::open(folder.path(name)).unwrap().into_rgba8();
    assert_eq!(image.dimensions(), (8, 4));
    image.get_pixel(0, 0).0
}

#[test]
fn each_transfer_curve_is_applied_once_and_never_to_exr() {
    for (transfer, byte) in [("", 188), ("transfer = 'gamma2'", 181), ("transfer = 'linear'", 128)] {
        let folder = backdrop("color = 0.5", transfer);
        folder.run("render scene.toml -o a.png -o a.JPG -o a.ppm -o a.exr", 0);
        for name in ["a.png", "a.JPG", "a.ppm"] {
            assert_eq!(first_pixel(&folder, name), [byte, byte, byte, 255], "{name} with {transfer}");
        }
        assert_eq!(read_exr(folder.path("a.exr"))["G"], [0.5; 32]);
    }
}

#[test]
fn a_hexadecimal_colour_comes_back_as_its_bytes() {
    let folder = backdrop("color = '#80FF0a'", "");
    folder.run("render scene.toml", 0);
    assert_eq!(first_pixel(&folder, "scene.png"), [0x80, 0xff, 0x0a, 255]);
    assert_near(center(&folder.render())[0], 0.2159, 1e-4);
}

#[test]
fn a_transparent_background_has_no_alpha() {
    let folder = backdrop("color = 0.5\ntransparent = true", "");
    folder.run("render scene.toml", 0);
    assert_eq!(first_pixel(&folder, "scene.png"), [0; 4]);
}

#[test]
fn exr_has_colour_alpha_and_the_passes_asked_for() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.run("render scene.toml --size 5x5 --passes z,distance -o a.exr", 0);
    let channels = read_exr(folder.path("a.exr"));
    let mut names: Vec<_> = channels.keys().collect();
    names.sort();
    assert_eq!(names, ["A", "B", "G", "R", "Z", "distance"]);
    assert_eq!([channels["Z"][12], channels["distance"][12], channels["Z"][0]], [4.0, 4.0, f32::INFINITY]);
}

#[test]
fn a_dash_writes_ppm_to_standard_output_and_nothing_else() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let piped = folder.run("render scene.toml -o - -o a.ppm", 0).stdout;
    assert!(piped.starts_with(b"P6"));
    assert_eq!(piped, folder.read("a.ppm"));
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_render() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("taken.png/inside", "");
    // This render would take days.
    let endless = "render scene.toml --size 8000x8000 --samples 1000000 -o fine.png -o";
    folder.fails(&format!("{endless} missing/a.png"), 1, &["missing/a.png", "folder does not exist"]);
    folder.fails(&format!("{endless} taken.png"), 1, &["taken.png", "it is a folder"]);
    assert_eq!(folder.names(), ["scene.toml", "taken.png"]);
}

#[test]
fn a_failure_leaves_an_earlier_image_as_it_was() {
    let folder = Folder::with_scene(&SMALL_SCENE.replace("radius", "radios"));
    folder.write("scene.png", "earlier");
    folder.run("render scene.toml", 1);
    assert_eq!(folder.read("scene.png"), b"earlier");
    assert_eq!(folder.names(), ["scene.png", "scene.toml"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_an_earlier_image_as_it_was() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("a.ppm", "earlier");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" render scene.toml --size 200x200 -o a.ppm";
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_tsuya")]).current_dir(folder.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(folder.read("a.ppm"), b"earlier");
    assert_eq!(folder.names(), ["a.ppm", "scene.toml"]);
}

#[cfg(unix)]
#[test]
fn an_input_is_never_overwritten_under_another_name() {
    let folder = Folder::with_scene(SMALL_SCENE);
    std::os::unix::fs::symlink("scene.toml", folder.path("scene.png")).unwrap();
    folder.fails("render scene.toml", 1, &["one of the input files"]);
    assert_eq!(folder.read("scene.toml"), SMALL_SCENE.as_bytes());
}

/// A brick with a material of this one `line`, beside a texture called `wood.png`.
fn with_wood(name: &str, line: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, format!("mtllib a.mtl\nusemtl a\n{BRICK}"));
    folder.write("a.mtl", format!("newmtl a\n{line}"));
    folder.write("wood.png", png_file(&[[200, 100, 0]]));
    folder
}

#[test]
fn a_texture_is_spared_by_an_earlier_input_by_a_farm_and_where_it_is_left_out() {
    let batch = with_wood("chair.obj", "map_Kd wood.png");
    batch.write("wood.obj", BRICK);
    let gltf = Folder::new();
    gltf.write("wood.png", png_file(&[[200, 100, 0]]));
    gltf.write("wood.gltf", r#"{ "asset": { "version": "2.0" }, "images": [{ "uri": "wo%6Fd.png" }],
        "buffers": [{ "byteLength": 36, "uri": "corners.bin" }], "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }], "nodes": [{ "mesh": 0 }], "scenes": [{ "nodes": [0] }] }"#);
    gltf.write("corners.bin", bytemuck::cast_slice(&[0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]));
    for (folder, command) in [
        (batch, "render wood.obj chair.obj"),
        #[cfg(unix)]
        (with_wood("wood.obj", "map_Kd wood.png"), "farm wood.obj --shards 2 --print"),
        (with_wood("wood.obj", "map_Ka wood.png"), "render wood.obj"),
        (gltf, "render wood.gltf"),
    ] {
        folder.fails(&format!("{command} --size 8"), 1, &["wood.png", "one of the input files"]);
        assert_eq!(folder.read("wood.png"), png_file(&[[200, 100, 0]]));
    }
}

#[test]
fn an_output_of_the_wrong_kind_is_refused_with_the_right_one() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.fails("render scene.toml --write-ids notes.toml", 2, &["end it in .json"]);
    folder.fails("render scene.toml --write-cameras notes.toml", 2, &["end it in .json"]);
    folder.fails("explain --svg notes.toml scene.toml 1 1", 2, &["end it in .svg"]);
    folder.fails("render scene.toml -o previews/", 2, &["previews/{stem}.png"]);
    folder.fails("render . scene.toml", 1, &["is a folder", "*.glb", "1 of the 2 inputs failed"]);
}

#[test]
fn the_report_has_an_animation_and_warns_of_lost_alpha() {
    let report = Folder::with_scene(SMALL_SCENE).json("render scene.toml --orbit 1 -o a.gif");
    assert_eq!(report["outputs"], serde_json::json!(["a.gif"]));
    let report = backdrop("transparent = true", "").json("render scene.toml -o a.jpg");
    assert!(report["warnings"].to_string().contains("JPEG has no alpha"));
}

#[test]
fn a_pbrt_file_is_rendered_to_its_stem() {
    let folder = Folder::new();
    folder.write("a.pbrt", "WorldBegin LightSource \"infinite\"");
    assert_eq!(folder.json("render a.pbrt --size 4")["outputs"], serde_json::json!(["a.png"]));
}

#[test]
fn webp_is_near_the_png_up_to_its_edges_or_equal_to_it_and_has_its_alpha() {
    let clear = SMALL_SCENE.replace("color = 0.5", "color = 0.5\ntransparent = true");
    for (scene, size) in [(SMALL_SCENE, "33x19"), (SMALL_SCENE, "1x1"), (&clear, "48x32"), (&clear, "35x17")] {
        let folder = Folder::with_scene(scene);
        folder.run(&format!("render scene.toml --size {size} -o a.png -o lossy.webp"), 0);
        folder.run(&format!("render scene.toml --size {size} -o exact.webp --lossless"), 0);
        let [png, lossy, exact] =
            ["a.png", "lossy.webp", "exact.webp"].map(|name| image::open(folder.path(name)).unwrap().into_rgba8());
        assert!(png == exact && png.dimensions() == lossy.dimensions());
        assert!(png.pixels().zip(lossy.pixels()).all(|(one, other)| one[3] == other[3]));
        let errors: Vec<f32> = png.iter().zip(lossy.iter()).map(|(one, other)| one.abs_diff(*other).into()).collect();
        assert!(mean(&errors) < 3.0 && errors[errors.len() - 4..].iter().all(|&error| error < 6.0), "{size}");
        assert!(folder.read("lossy.webp").windows(4).any(|chunk| chunk == b"VP8 "));
    }
    let endless = "render scene.toml --size 16384x1000 --samples 1000000 -o a.webp";
    Folder::with_scene(SMALL_SCENE).fails(endless, 1, &["at most 16383 pixels"]);
}

#[test]
fn standard_output_takes_other_formats() {
    let folder = Folder::with_scene(SMALL_SCENE);
    for (format, flags) in [("png", ""), ("webp", ""), ("webp", "--lossless")] {
        let flags = format!("-o - --stdout-format {format} -o a.{format} {flags}");
        let piped = folder.run(&format!("render scene.toml --checkpoint a.ckpt {flags}"), 0).stdout;
        assert!(piped == folder.read(&format!("a.{format}")));
        assert!(piped == folder.run(&format!("merge a.ckpt {flags}"), 0).stdout);
    }
    if cfg!(unix) {
        let script = folder.run("farm scene.toml --shards 2 --print -o a.webp --lossless", 0).stdout;
        assert!(String::from_utf8(script).unwrap().contains("--lossless"));
    }
}
