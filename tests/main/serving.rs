//! Batches of uploads: a line for each, within a deadline and a limit on memory.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

/// The camera is within a mirror, so every path is as long as it may be. One sample in each pixel takes many minutes.
pub const SLOW_SCENE: &str = "version = 1
image = { width = 4000, height = 4000 }
render.max_depth = 400
camera = { from = [0, 0, 0.5], at = [0.3, 0.1, 0] }
objects = [{ type = 'sphere', center = [0, 0, 0], radius = 1, material = { type = 'metal', color = 1, emission = 0.001 } }]";

pub fn lines(stdout: &[u8]) -> Vec<Value> {
    str::from_utf8(stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each input, with the kind of its error or with `done`.
pub fn outcomes(stdout: &[u8]) -> Vec<String> {
    let outcome = |line: Value| {
        format!("{} {}", line["input"].as_str().unwrap(), line["error"]["kind"].as_str().unwrap_or("done"))
    };
    lines(stdout).into_iter().map(outcome).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

/// Its memory goes into the parser of TOML, where nothing counts it.
fn listy_scene() -> String {
    format!("{SMALL_SCENE}instances = [{}]", "{},".repeat(2_000_000))
}

/// A brick whose texture claims 768 MiB.
fn write_hungry_model(folder: &Folder) {
    folder.write("hungry.obj", format!("mtllib hungry.mtl\nusemtl a\n{BRICK}vt 0 0\nf 1/1 2/1 3/1"));
    folder.write("hungry.mtl", "newmtl a\nmap_Kd hungry.ppm");
    folder.write("hungry.ppm", "P6 16384 16384 255\n");
}

#[test]
fn every_input_gets_one_line_with_the_kind_of_its_failure() {
    let gltf = |rest: &str| format!(r#"{{"asset":{{"version":"2.0"}},{rest}}}"#).into_bytes();
    let lost_buffer = r#""nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "accessors":[{"bufferView":0,"type":"VEC3","componentType":5126,"count":3}],
        "bufferViews":[{"byteLength":36}],"buffers":[{"uri":"gone.bin"}]"#;
    let cases = [
        ("good.obj", BRICK.into(), "done"),
        ("letter.txt", b"Dear all,".to_vec(), "unsupported"),
        ("old.gltf", br#"{"asset":{"version":"1.0"}}"#.to_vec(), "unsupported"),
        ("old.glb", b"glTF\x01\0\0\0".to_vec(), "unsupported"),
        ("needy.gltf", gltf(r#""extensionsRequired":["A_b"]"#), "unsupported"),
        ("new.toml", b"version = 2".to_vec(), "unsupported"),
        ("cut.glb", b"glTF\x02\0\0\0".to_vec(), "damaged"),
        ("cut.obj.gz", gzip(BRICK.as_bytes())[..30].to_vec(), "damaged"),
        ("typo.toml", b"version = 1\n[camera".to_vec(), "damaged"),
        ("bomb.obj.gz", gzip(&vec![b'\n'; 65 << 20]), "too-large"),
        ("many.gltf", gltf(&format!(r#""materials":[{}{{}}]"#, "{},".repeat(1_000_000))), "too-large"),
        ("lost.gltf", gltf(lost_buffer), "io"),
        ("lost.pbrt", b"Include \"gone.pbrt\"".to_vec(), "io"),
        ("lost.toml", format!("{SMALL_SCENE}[[objects]]\ntype = 'mesh'\nfile = 'gone.ply'").into(), "io"),
        ("last.toml", SMALL_SCENE.into(), "done"),
    ];
    let folder = Folder::new();
    cases.iter().for_each(|(name, bytes, _)| folder.write(name, bytes));
    let names = cases.each_ref().map(|(name, ..)| *name).join(" ");
    let wanted = cases.each_ref().map(|(name, _, kind)| format!("{name} {kind}"));
    for command in ["render", "check"] {
        let output = folder.run(&format!("{command} gone.stl {names} --size 8 --samples 1 --json-errors"), 1);
        let (outcomes, messages) = (outcomes(&output.stdout), String::from_utf8(output.stderr).unwrap());
        assert_eq!((&*outcomes[0], &outcomes[1..]), ("gone.stl io", &wanted[..]));
        for message in lines(&output.stdout).iter().filter_map(|line| line["error"]["message"].as_str()) {
            assert_eq!(messages.matches(message).count(), 1, "{message}");
        }
        assert!(messages.ends_with("14 of the 16 inputs failed\n"), "{messages}");
    }
    assert_eq!(outcomes(&folder.run("render good.obj --json-errors -o gone/a.png", 1).stdout), ["good.obj io"]);
    assert_eq!(outcomes(&folder.run("render good.obj --json-errors --camera 2", 1).stdout), ["good.obj invalid"]);
    assert_eq!(outcomes(&folder.run("render cut.glb last.toml --json", 1).stdout), ["last.toml done"]);
    folder.fails("render good.obj --json-errors -o -", 2, &["standard output"]);
}

#[test]
fn limits_that_are_not_reached_change_nothing() {
    let folder = Folder::new();
    folder.write("a.obj", BRICK);
    let picture = |flags: &str| folder.run(&format!("render a.obj --size 40 --samples 21 -o - {flags}"), 0).stdout;
    assert!(picture("") == picture("--deadline 1h --max-memory 1.5GiB"));
    folder.fails("render a.obj --max-memory 512", 2, &["like 512M"]);
}

#[test]
fn at_a_deadline_a_whole_picture_is_written_and_one_with_holes_fails() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("slow.toml", SLOW_SCENE);
    let output = folder.run("render slow.toml scene.toml --samples 1000000 --deadline 2 --threads 1 --json-errors", 1);
    assert_eq!(outcomes(&output.stdout), ["slow.toml timeout", "scene.toml done"]);
    let report = &lines(&output.stdout)[1];
    assert!(report["finished"] == true && report["warnings"][0].as_str().unwrap().contains("deadline"), "{report}");
    assert_eq!(folder.names(), ["scene.png", "scene.toml", "slow.toml"]);
}

#[test]
fn an_input_that_never_arrives_is_ended_by_force() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let mut command = folder.command("render - scene.toml --deadline 1 --threads 1 --json-errors");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _silent = child.stdin.take();
    assert_eq!(outcomes(&child.wait_with_output().unwrap().stdout), ["- timeout", "scene.toml done"]);
}

#[test]
fn a_new_worker_still_spares_the_files_of_the_input_that_ended_the_last() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("listy.toml", listy_scene().replace("color = 0.5", "image = 'scene.png'"));
    folder.write("scene.png", "a texture");
    let output = folder.run("render listy.toml scene.toml --max-memory 50M --json-errors", 1);
    assert_eq!(outcomes(&output.stdout), ["listy.toml too-large", "scene.toml io"]);
    assert_eq!(folder.read("scene.png"), b"a texture");
}

#[test]
fn views_share_a_deadline() {
    let output = Folder::with_scene(SMALL_SCENE)
        .run("render scene.toml --orbit 3 --samples 1000000 --deadline 3 --threads 1 --json-errors", 0);
    assert_eq!(outcomes(&output.stdout), ["scene.toml done"; 3]);
}

#[test]
fn a_time_limit_does_not_wait_for_ever_for_the_first_samples() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("slow.toml", SLOW_SCENE);
    let output = folder.run("render slow.toml scene.toml --time-limit 1ms --threads 1 --json-errors", 1);
    assert_eq!(outcomes(&output.stdout), ["slow.toml timeout", "scene.toml done"]);
}

#[test]
fn what_needs_too_much_memory_fails_alone() {
    let folder = Folder::with_scene(SMALL_SCENE);
    write_hungry_model(&folder);
    folder.write("wide.toml", SLOW_SCENE);
    folder.write("packed.obj.gz", gzip(&vec![b'\n'; 60 << 20]));
    folder.write("listy.toml", listy_scene());
    let names = ["hungry.obj", "wide.toml", "packed.obj.gz", "listy.toml"];
    for command in ["render", "check"] {
        let output = folder
            .run(&format!("{command} {} scene.toml --max-memory 50M --threads 1 --json-errors", names.join(" ")), 1);
        assert_eq!(outcomes(&output.stdout)[..4], names.map(|name| format!("{name} too-large")));
        assert_eq!(outcomes(&output.stdout)[4..], ["scene.toml done"]);
        assert!(
            lines(&output.stdout)[3]["error"]["message"]
                .as_str()
                .unwrap()
                .contains("more memory than the limit of 50 MiB")
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_a_message() {
    let folder = Folder::with_scene(SMALL_SCENE);
    write_hungry_model(&folder);
    let run = |arguments: &str| {
        folder.in_shell("ulimit -c 0; ulimit -v 700000", &format!("render {arguments} --threads 1")).output().unwrap()
    };
    let output = run("hungry.obj scene.toml --json-errors");
    assert_eq!(outcomes(&output.stdout), ["hungry.obj too-large", "scene.toml done"]);
    // Were the denoiser's memory asked for after these samples, the test would not end.
    for arguments in ["hungry.obj", "scene.toml --size 2000 --denoise builtin --samples 1000000"] {
        let output = run(arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains("not enough memory"), "{message}");
    }
}

#[test]
fn a_blank_picture_is_written_though_there_is_no_time_to_tell_why() {
    let sheets: String = (0..200).map(|index| format!("{{ translate = [0, 0, -{index}e-2] }},")).collect();
    let folder = Folder::with_scene(&format!(
        "version = 1\ncamera = {{ from = [0, 0, 5], at = [0, 0, 0] }}\nbackground.color = 1.5\n[[objects]]\ntype = 'quad'
        corner = [-9, -9, 0]\nu = [18, 0, 0]\nv = [0, 18, 0]\ninstances = [{sheets}]
        material = {{ type = 'diffuse', color = 1, alpha = 0.002 }}"
    ));
    let report = folder.json("render scene.toml --size 48 --threads 1 --samples 4 --time-limit 1");
    assert_eq!(report["warnings"], json!(["scene.toml: the picture is blank: `tsuya check` may tell why"]));
    assert!(folder.path("scene.png").exists());
}

#[test]
fn a_note_is_no_warning() {
    let folder = Folder::new();
    let atom = |number, name, residue, x: f32| {
        format!("{number:>5} {name:<4} {residue} A{number:>4}    {x:8.3}   0.000   0.000\n")
    };
    folder.write("a.pdb", format!("ATOM  {}HETATM{}", atom(1, " CA", "GLY", 0.0), atom(2, " O", "HOH", 4.0)));
    folder.write("a.obj", format!("usemtl unknown\n{BRICK}"));
    for command in ["check --strict", "render"] {
        let report = folder.json(&format!("{command} a.pdb --size 16"));
        assert!(report["warnings"] == json!([]) && report["notes"][0].as_str().unwrap().contains("water"), "{report}");
    }
    folder.write("baked.obj", format!("mtllib baked.mtl\nusemtl a\n{BRICK}"));
    folder.write("baked.mtl", "newmtl a\nKd 0.5 0.5 0.5\nmap_Ka a.png");
    assert!(folder.json("check baked.obj --strict --size 16")["notes"][0].as_str().unwrap().contains("map_Ka"));
    let output = folder.run("check a.obj a.pdb --strict --size 16 --json-errors", 1);
    assert_eq!(outcomes(&output.stdout), ["a.obj done", "a.pdb done"]);
}

#[test]
fn wrong_usage_echoes_no_control_character() {
    for word in ["--\x1b]0;a\x07", "--size=1\r\x08a", "--method=\u{9b}2J", "--view=\u{202e}", "--threads=1\n2"] {
        let output = Folder::new().command("render a.obj").arg(word).env("CLICOLOR_FORCE", "1").output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        let value = word.rsplit('=').next().unwrap();
        assert!(output.status.code() == Some(2) && message.contains(&tsuya::printable(value)), "{message:?}");
        assert!(!message.contains(value), "{message:?}");
    }
}
