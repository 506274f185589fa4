//! `tsuya farm`. The ignored tests need a Slurm, which `.ci/slurm` starts.

use std::process::Command;
use std::time::Duration;

use crate::support::*;

const AWKWARD: &str = "it's \"a\" $(touch x) `scene` %j\nEND\n.toml";

fn run(folder: &Folder, script: &str) -> String {
    let output = Command::new("sh").current_dir(folder.path("")).args(["-c", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn the_printed_script_keeps_names_as_text() {
    let (folder, flags) = (Folder::new(), "--size 40x40 --samples 3 --exposure -1");
    folder.write(AWKWARD, SMALL_SCENE);
    let printed = folder
        .command(&format!("farm --shards 2 --print {flags}"))
        .args([AWKWARD, "--", "--comment=a b"])
        .output()
        .unwrap();
    assert_eq!(folder.names(), [AWKWARD]);
    folder.write("submit", printed.stdout);
    // Stands in for sbatch: it notes its options, and runs the script at once.
    let sbatch = r#"sbatch() { printf '%s\n' "$@" >> options; cat > job; for id in 1 2; do SLURM_ARRAY_TASK_ID=$id sh job; done; echo '7;east'; }"#;
    run(&folder, &format!("{sbatch}\n. ./submit"));
    assert!(folder.command(&format!("render {flags} -o direct.png")).arg(AWKWARD).output().unwrap().status.success());
    assert_eq!(folder.read(&AWKWARD.replace(".toml", ".png")), folder.read("direct.png"));
    let options = String::from_utf8(folder.read("options")).unwrap();
    assert!(
        ["\n--array=1-2\n", "\n--comment=a b\n", "\n--dependency=afterok:7\n"]
            .iter()
            .all(|option| options.contains(option))
    );
    assert!(!folder.path("x").exists());
}

#[test]
#[ignore = "needs Slurm"]
fn slurm_renders_the_bits_of_one_run() {
    let (folder, flags) = (Folder::new(), "--size 90x60 --denoise builtin");
    folder.write(AWKWARD, SMALL_SCENE);
    let output = folder
        .command(&format!("farm --shards 3 --wait {flags}"))
        .args([AWKWARD, "-o", "a 'b' %a.png", "--", "--time=5"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(folder.command(&format!("render {flags} -o direct.png")).arg(AWKWARD).output().unwrap().status.success());
    assert_eq!(folder.read("a 'b' %a.png"), folder.read("direct.png"));
    folder.write("bad.toml", "version = 9");
    folder.fails("farm bad.toml --shards 1 --wait", 1, &["failed"]);
}

#[test]
#[ignore = "needs Slurm"]
fn slurm_requeues_a_task_and_it_goes_on() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let wait_until = |holds: &dyn Fn() -> bool| {
        assert!((0..1200).any(|_| holds() || (std::thread::sleep(Duration::from_millis(100)), false).1))
    };
    let flags = "scene.toml --size 160x160 --samples 8000";
    let message = folder.run(&format!("farm {flags} --shards 1 --checkpoint-every 0.1 -o a.npy"), 0).stderr;
    let job = String::from_utf8(message).unwrap().split(' ').nth(2).unwrap().to_owned();
    wait_until(&|| folder.path("a.npy.parts/1.ckpt").exists());
    run(&folder, &format!("scontrol requeue {job}_1"));
    folder.run(&format!("render {flags} -o direct.npy"), 0);
    wait_until(&|| folder.path("a.npy").exists());
    assert!(folder.read("a.npy") == folder.read("direct.npy"));
    let log = String::from_utf8(folder.read("a.npy.parts/1.log")).unwrap();
    assert!(log.contains("interrupted") && log.contains("going on from"), "{log}");
}
