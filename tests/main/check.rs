//! `tsuya check`, and the reason that `render` gives for a blank picture.

use serde_json::json;

use crate::support::*;

const START: &str = "version = 1\nimage = { width = 64, height = 48 }\ncamera = { from = [0, 1, 5], at = [0, 0, 0] }\n";
const BALL: &str = "{ type = 'sphere', center = [0, 0, 0], radius = 1 }";
const FLOOR: &str = "{ type = 'plane', point = [0, -1, 0], normal = [0, 1, 0] }";
const SKY: &str = "background.color = 1";

fn scene(rest: &str, objects: &[&str]) -> Folder {
    Folder::with_scene(&format!("{START}{rest}\nobjects = [{}]", objects.join(", ")))
}

#[test]
fn each_broken_scene_gets_its_reason() {
    let point =
        |intensity: f32| format!("lights = [{{ type = 'point', position = [0, 3, 3], intensity = {intensity:e} }}]");
    let with = |material: &str| BALL.replace(" }", &format!(", material = {{ {material} }} }}"));
    let upward = "{ type = 'quad', corner = [-1, 9, -1], u = [0, 0, 2], v = [2, 0, 0], material = { type = 'emissive', radiance = 50 } }";
    let bulb =
        "{ type = 'sphere', center = [0, 9, 0], radius = 0.5, material = { type = 'emissive', radiance = 500 } }";
    let (room, shade) = (
        "{ type = 'sphere', center = [0, 0, 0], radius = 9 }",
        "{ type = 'box', min = [-1, 2.5, 2], max = [1, 4, 4] }",
    );
    let from_below = "lights = [{ type = 'directional', direction = [0, 1, 0], intensity = 1 }]";
    for (folder, flags, kind, phrase, is_blank) in [
        (scene(SKY, &[]), "", "empty", "no objects", true),
        (scene("", &[BALL, FLOOR]), "", "no-light", "no light", true),
        (scene(SKY, &[BALL]), "--method phong", "no-light", "ray caster", false),
        (scene("", &[BALL, FLOOR, upward]), "", "facing-away", "face away", true),
        (scene(&point(9.0), &[BALL, FLOOR, shade]), "", "sealed", "light 1 is sealed in object 3 (box)", true),
        (
            scene("", &[BALL, bulb, "{ type = 'sphere', center = [0, 9, 0], radius = 1 }"]),
            "",
            "sealed",
            "object 2 (sphere) is sealed in object 3",
            true,
        ),
        (scene(SKY, &[BALL, room]), "", "inside", "inside object 2", true),
        (scene(&point(9.0), &[room]), "--method phong", "inside", "inside object 1", true),
        (scene(SKY, &[&BALL.replace("0, 0, 0", "0, 0, 20")]), "", "nothing-in-view", "behind it", true),
        (scene(SKY, &[&BALL.replace("radius = 1", "radius = 1e-5")]), "", "nothing-in-view", "too small", true),
        (scene(SKY, &[&with("type = 'diffuse', alpha = 0")]), "", "transparent", "transparent", true),
        (scene(SKY, &[&with("type = 'glass'"), FLOOR]), "--max-depth 2", "depth", "too small for the glass", false),
        (scene(SKY, &[BALL]), "--max-depth 1", "depth", "before they find light", false),
        (scene(&point(1e-3), &[BALL, FLOOR]), "", "exposure", "too dark: try --exposure 13", true),
        (scene("background.color = 800", &[BALL]), "", "exposure", "too bright: try --exposure -11", true),
        (scene(&point(9.0), &[&with("type = 'diffuse', color = 0")]), "", "black", "is black", true),
        (scene(from_below, &[BALL, FLOOR]), "", "unlit", "no light reaches", true),
    ] {
        let problems = &folder.json(&format!("check scene.toml {flags}"))["problems"];
        let message = problems[0]["message"].as_str().unwrap_or_default();
        assert!(problems[0]["kind"] == kind && message.contains(phrase), "{phrase}: {problems}");
        let expected = Vec::from_iter(is_blank.then(|| format!("scene.toml: the picture is blank: {message}")));
        assert_eq!(folder.json(&format!("render scene.toml --samples 4 {flags}"))["warnings"], json!(expected));
    }
}

#[test]
fn it_tells_what_a_model_holds_and_lacks() {
    let folder = Folder::new();
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl brick\n{BRICK}"));
    folder.write("a.mtl", "newmtl brick\nmap_Kd gone.png");
    let report = folder.json("check a.obj");
    assert_eq!(
        [&report["primitives"], &report["bounds"]],
        [&json!({ "triangles": 12 }), &json!([[0.0, 0.0, 0.0], [2.0, 1.0, 1.0]])]
    );
    assert!(
        report["problems"][0]["kind"] == "missing-texture"
            && report["warnings"][0].as_str().unwrap().contains("gone.png")
    );
    assert!(String::from_utf8(folder.run("check a.obj --strict", 1).stdout).unwrap().contains("triangles 12"));
}

#[test]
fn no_example_raises_a_false_alarm() {
    for entry in project_file("scenes").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if entry.extension().unwrap() == "toml" {
            let output = Folder::new().command("check --strict").arg(&entry).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        }
    }
}
