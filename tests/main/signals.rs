//! Signals, and other processes that want the same files.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::serving::{SLOW_SCENE, outcomes};
use crate::support::*;

const ENDLESS: &str = "--samples 1000000 --size 64 --threads 1";

fn send(signal: &str, process: impl std::fmt::Display) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {process}")]).status().unwrap().success());
}

/// Returns once the first input has samples in `scene.ckpt`.
fn start(folder: &Folder, setup: &str, arguments: &str) -> Child {
    let arguments = format!("render {arguments} {ENDLESS} --checkpoint {{stem}}.ckpt --checkpoint-every 10ms");
    let child = folder.in_shell(setup, &arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    folder.wait_for("scene.ckpt");
    child
}

#[test]
#[cfg(target_os = "linux")]
fn the_signals_of_terminals_and_schedulers_save_the_samples_also_in_a_batch() {
    // Under nohup the command would inherit an ignored SIGHUP. One that is handled here starts afresh there.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::new(AtomicBool::new(false))).unwrap();
    for (signal, inputs) in
        [("HUP", "scene.toml"), ("XCPU", "scene.toml"), ("USR1", "scene.toml b.toml"), ("USR2", "scene.toml b.toml")]
    {
        let folder = Folder::with_scene(SMALL_SCENE);
        let child = start(&folder, ":", &format!("{inputs} --json"));
        send(signal, child.id());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), outcomes(&output.stdout)), (Some(130), vec!["scene.toml done".to_owned()]));
        let resumed = folder.json("render scene.toml --size 64 --samples 1 --checkpoint scene.ckpt");
        assert_eq!(resumed["resumed_samples"], crate::serving::lines(&output.stdout)[0]["samples"]);
    }
}

#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let mut child = start(&folder, "trap '' HUP", "scene.toml --time-limit 1 --json-errors");
    send("HUP", child.id());
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_picture_with_holes_replaces_none() {
    let folder = Folder::with_scene(&SLOW_SCENE.replace("4000", "700"));
    folder.write("scene.png", "earlier");
    let arguments = "render scene.toml --threads 1 --checkpoint a.ckpt --checkpoint-every 1ms";
    let mut child = folder.command(arguments).stderr(Stdio::null()).spawn().unwrap();
    folder.wait_for("a.ckpt");
    send("TERM", child.id());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(folder.read("scene.png") == b"earlier" && folder.path("scene.partial.png").exists());
}

#[test]
fn a_file_past_the_limit_on_size_costs_only_itself() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let output = folder.in_shell("ulimit -f 16", "render scene.toml --size 64 -o a.npy -o a.jpg").output().unwrap();
    assert_eq!((output.status.code(), folder.names()), (Some(1), vec!["a.jpg".to_owned(), "scene.toml".to_owned()]));
}

#[test]
fn a_checkpoint_serves_one_render_at_a_time_and_a_killed_batch_lets_go() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let mut child = start(&folder, ":", "scene.toml --json-errors");
    std::os::unix::fs::symlink("scene.ckpt", folder.path("link.ckpt")).unwrap();
    let arguments = |name: &str| format!("render scene.toml --size 64 --samples 1 --checkpoint {name}");
    for name in ["scene.ckpt", "link.ckpt"] {
        folder.fails(&arguments(name), 1, &["another render is using it"]);
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(folder.json(&arguments("scene.ckpt"))["resumed_samples"].as_u64().unwrap() > 0);
    assert!(!folder.path(".scene.ckpt.lock").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_worker_that_dies_costs_only_its_input() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.write("slow.toml", SLOW_SCENE);
    let mut command = folder.command("render gone.obj slow.toml scene.toml --threads 1 --json-errors");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut stdout, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    stdout.read_line(&mut text).unwrap();
    let parent = format!("PPid:\t{}\n", child.id());
    let is_worker = |entry: &std::fs::DirEntry| {
        std::fs::read_to_string(entry.path().join("status")).is_ok_and(|status| status.contains(&parent))
    };
    send("ALRM", std::fs::read_dir("/proc").unwrap().flatten().find(is_worker).unwrap().file_name().display());
    stdout.read_to_string(&mut text).unwrap();
    assert_eq!(outcomes(text.as_bytes()), ["gone.obj io", "slow.toml crash", "scene.toml done"]);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
