//! Flags, the JSON report and exit statuses.

use serde_json::json;

use crate::support::*;

#[test]
fn the_default_output_is_the_stem_in_the_current_folder() {
    let folder = Folder::new();
    folder.write("deep/my.scene.toml", SMALL_SCENE);
    assert!(folder.run("render deep/my.scene.toml", 0).stdout.is_empty());
    assert_eq!(folder.names(), ["deep", "my.scene.png"]);
}

#[test]
fn flags_override_the_file_and_json_reports_what_was_used() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let simd = slowest_level();
    let flags = format!("--size 7x5 --samples 3 --method phong --simd {simd} --visibility depth-buffer --threads 3");
    let mut report = folder.json(&format!("render scene.toml {flags} -o a.png -o a.exr"));
    let seconds = report.as_object_mut().unwrap().remove("seconds").unwrap();
    assert!(["load", "build", "render", "write"].iter().all(|stage| seconds[stage].as_f64().unwrap() > 0.0));
    let expected = json!({
        "input": "scene.toml", "outputs": ["a.png", "a.exr"], "size": [7, 5], "method": "phong", "samples": 3,
        "resumed_samples": 0, "device": "cpu", "simd": simd, "visibility": "depth-buffer", "warnings": [],
        "invalid_samples": 0, "mean_samples": 3.0, "finished": true,
    });
    assert_eq!(report, expected);
    assert_eq!(image::image_dimensions(folder.path("a.png")).unwrap(), (7, 5));
}

#[test]
fn the_defaults_are_those_documented() {
    let folder = Folder::with_scene("version = 1\ncamera = { from = [0, 0, 1], at = [0, 0, 0] }");
    let report = folder.json("render scene.toml --method phong");
    assert_eq!([&report["size"], &report["samples"]], [&json!([960, 540]), &json!(4)]);
    let report = folder.json("render scene.toml --size 2x2");
    assert_eq!([&report["method"], &report["samples"]], [&json!("path"), &json!(64)]);
}

#[test]
fn the_seed_and_depth_flags_reach_the_picture() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let picture = |flags: &str| folder.run(&format!("render scene.toml -o - {flags}"), 0).stdout;
    assert_eq!(picture(""), picture("--seed 0"));
    assert_ne!(picture(""), picture("--seed 1"));
    assert_ne!(picture(""), picture("--max-depth 1"));
}

#[test]
fn a_batch_goes_on_past_a_bad_input() {
    let folder = Folder::new();
    folder.write("a.toml", SMALL_SCENE);
    folder.write("c.toml", SMALL_SCENE);
    let output = folder.run("render a.toml b.toml c.toml -o {stem}.jpg --json", 1);
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count(), 2);
    assert_eq!(folder.names(), ["a.jpg", "a.toml", "c.jpg", "c.toml"]);
}

#[test]
fn wrong_usage_has_status_2_and_writes_nothing() {
    let folder = Folder::with_scene(SMALL_SCENE);
    for (flags, phrase) in [
        ("--size 100x", "1920x1080"),
        ("--size 0x10", "out of range"),
        ("--size 60000x60000", "too large"),
        ("--samples 0", "--samples"),
        ("--method fong", "phong"),
        ("--passes depth -o a.exr", "distance"),
        ("--passes z", "EXR"),
        ("-o a.bmp", ".png"),
        ("-o - --json", "standard output"),
        ("./scene.toml -o a.png", "two images"),
    ] {
        folder.fails(&format!("render scene.toml {flags}"), 2, &[phrase]);
    }
    assert_eq!(folder.names(), ["scene.toml"]);
}

#[test]
fn a_level_that_the_cpu_lacks_is_refused() {
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    Folder::with_scene(SMALL_SCENE).fails(&format!("render scene.toml --simd {foreign}"), 1, &[&slowest_level()]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_has_status_130() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    // The warning shows that the command has come as far as rendering.
    let stub = "[[objects]]\ntype = 'cylinder'\nfrom = [0, 0, 0]\nto = [0, 0, 0]\nradius = 1";
    let folder = Folder::with_scene(&format!("{SMALL_SCENE}{stub}"));
    let mut child =
        folder.command("render scene.toml --size 999x999 --samples 999999").stderr(Stdio::piped()).spawn().unwrap();
    let warning = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(warning.contains("scene.toml:26:1: this cylinder has no length"), "{warning}");
}

#[test]
fn the_command_names_no_internal_crate() {
    let entries = |folder: &std::path::Path| folder.read_dir().unwrap().map(|entry| entry.unwrap());
    let crates: Vec<String> =
        entries(&project_file("crates")).map(|entry| format!("tsuya_{}", entry.file_name().display())).collect();
    let (mut paths, mut files) = (vec![project_file("src/bin")], 0);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(entries(&path).map(|entry| entry.path()));
        } else {
            let text = std::fs::read_to_string(&path).unwrap();
            assert_eq!(crates.iter().find(|&name| text.contains(name)), None, "in {}", path.display());
            files += 1;
        }
    }
    assert!(files > 0 && crates.iter().any(|name| name == "tsuya_scene"));
}
