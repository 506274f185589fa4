//! What `--skip-existing` may take for done.

use crate::support::*;

const QUICK: &str = "--size 16 --method phong --samples 1 --threads 1";

/// The reports of the pictures that were rendered.
fn rendered(folder: &Folder, arguments: &str) -> Vec<serde_json::Value> {
    let lines = folder.run(&format!("render {arguments} {QUICK} --json"), 0).stdout;
    String::from_utf8(lines).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn with_brick() -> Folder {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    folder
}

#[test]
fn an_input_that_is_skipped_is_named() {
    let folder = with_brick();
    let said =
        || String::from_utf8(folder.run(&format!("render brick.obj {QUICK} --skip-existing"), 0).stderr).unwrap();
    assert!(!said().contains("skipped"));
    assert!(said().contains("skipped brick.obj"));
}

#[test]
fn a_model_whose_number_has_shifted_is_rendered_again() {
    let folder = Folder::new();
    for (name, length) in [("a", "1"), ("b", "2"), ("c", "5")] {
        folder.write(&format!("{name}/m.obj"), BRICK.replace("v 2", &format!("v {length}")));
    }
    let all = "a/m.obj b/m.obj c/m.obj";
    assert_eq!(rendered(&folder, "b/m.obj c/m.obj --skip-existing").len(), 2);
    assert_eq!(rendered(&folder, &format!("{all} --skip-existing")).len(), 3);
    assert_eq!(rendered(&folder, &format!("{all} --skip-existing")).len(), 0);
    rendered(&folder, &format!("{all} -o fresh/{{stem}}.png"));
    for name in ["m-obj.png", "m-obj-2.png", "m-obj-3.png"] {
        assert!(folder.read(name) == folder.read(&format!("fresh/{name}")));
    }
    rendered(&folder, "c/m.obj a/m.obj");
    assert_eq!(rendered(&folder, &format!("{all} --skip-existing")).len(), 2);
}

#[test]
fn no_picture_is_kept_under_another_pose() {
    let set = |flags: &str| format!("brick.obj {flags} --skip-existing -o {{view}}.png --write-cameras cameras.json");
    let fresh = with_brick();
    rendered(&fresh, &set("--orbit 4"));
    for (earlier, again) in [
        (set("--orbit 4"), 0),
        (set("--orbit 2"), 3),
        (set("--orbit 4 --zoom 2"), 4),
        (set("--hemisphere 4"), 4),
        ("brick.obj --orbit 3 -o {view}.png".to_owned(), 4),
    ] {
        let folder = with_brick();
        rendered(&folder, &earlier);
        assert_eq!(rendered(&folder, &set("--orbit 4")).len(), again, "after {earlier}");
        assert_eq!(folder.names(), fresh.names());
        assert!(fresh.names().iter().all(|name| folder.read(name) == fresh.read(name)), "after {earlier}");
    }
}

#[test]
fn a_run_that_ends_after_writing_new_cameras_vouches_for_no_old_picture() {
    let (folder, set) = (with_brick(), "brick.obj -o {view}.png --write-cameras cameras.json");
    rendered(&folder, &format!("{set} --orbit 4"));
    folder.write("0001.ckpt", "damaged");
    folder.run(&format!("render {set} --hemisphere 4 {QUICK} --checkpoint {{view}}.ckpt"), 1);
    assert_eq!(rendered(&folder, &format!("{set} --hemisphere 4 --skip-existing")).len(), 4);
}

/// Once its `checkpoint` shows that it is rendering.
#[cfg(unix)]
fn interrupt(folder: &Folder, arguments: &str, [pattern, checkpoint]: [&str; 2]) {
    let endless = format!("render {arguments} --samples 1000000 --checkpoint {pattern} --checkpoint-every 0.05");
    let mut child = folder.command(&endless).stderr(std::process::Stdio::null()).spawn().unwrap();
    folder.wait_for(checkpoint);
    std::process::Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    std::fs::remove_file(folder.path(checkpoint)).unwrap();
}

#[cfg(unix)]
#[test]
fn an_interrupted_picture_is_not_taken_for_a_finished_one_and_does_not_stay() {
    for (flags, checkpoint, left, finished) in [
        ("", ["a.ckpt"; 2], "scene.png", "scene.png"),
        ("--skip-existing", ["a.ckpt"; 2], "scene.partial.png", "scene.png"),
        ("--orbit 1", ["{view}.ckpt", "0001.ckpt"], "scene-0001.partial.png", "scene-0001.png"),
    ] {
        let folder = Folder::with_scene(SMALL_SCENE);
        interrupt(&folder, &format!("scene.toml {flags}"), checkpoint);
        assert!(folder.path(left).is_file());
        assert_eq!(rendered(&folder, &format!("scene.toml {flags} --skip-existing")).len(), 1);
        assert_eq!(folder.names(), [finished, "scene.toml"]);
        assert_eq!(rendered(&folder, &format!("scene.toml {flags} --skip-existing")).len(), 0);
    }
}

#[test]
fn a_picture_that_is_only_named_like_a_partial_one_stays() {
    let folder = with_brick();
    folder.write("brick.partial.obj", BRICK);
    rendered(&folder, "brick.partial.obj brick.obj");
    assert!(folder.path("brick.partial.png").is_file());
}
