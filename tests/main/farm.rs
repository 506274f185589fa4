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
fn with_more_shards_than_tasks_each_task_renders_several() {
    let (folder, flags) = (Folder::with_scene(SMALL_SCENE), "scene.toml --size 64x48");
    let script = |more: &str| String::from_utf8(folder.run(&format!("farm {flags} --print {more}"), 0).stdout).unwrap();
    assert!(
        script("--shards 2000").contains("--array=1-1000'")
            && script("--shards 2000 --tasks 4000").contains("=1-2000'")
    );
    folder.write("submit", script("--shards 5 --tasks 2"));
    let sbatch = "sbatch() { cat > job; for id in 1 2; do SLURM_ARRAY_TASK_ID=$id sh job 2>> log || :; done; echo 7; }";
    run(&folder, &format!("{sbatch}\n. ./submit"));
    folder.run(&format!("render {flags} -o direct.png"), 0);
    assert_eq!(folder.read("scene.png"), folder.read("direct.png"));
}

/// Two models with one name, one with an awkward name, and a damaged one. Their list is as Windows saves it.
fn data_set() -> Folder {
    let folder = Folder::new();
    for (name, text) in [("a/m.obj", BRICK), ("b/m.obj", &BRICK.replace("v 2", "v 3")[..]), ("bad.obj", "f 1 2 3")] {
        folder.write(name, text);
    }
    folder.write(AWKWARD, SMALL_SCENE);
    folder.write("list.txt", "\u{feff}a/m.obj\r\nb/m.obj \r\n\r\nbad.obj\r\n");
    folder
}

const SET: &str = "--size 12 --method phong --orbit 2 --write-cameras {stem}.json";

#[test]
fn a_list_gets_the_names_of_one_run_and_goes_on_and_reports_what_is_missing() {
    let folder = data_set();
    let farm = format!("farm --inputs list.txt --tasks 2 --parts parts --print {SET} -o set/{{stem}}-{{view}}.png");
    folder.write("submit", folder.command(&farm).arg(AWKWARD).output().unwrap().stdout);
    let submit = |tasks: &str| {
        let each = format!("for id in {tasks}; do SLURM_ARRAY_TASK_ID=$id sh job 2>> log || :; done");
        run(&folder, &format!("sbatch() {{ cat > job; {each}; }}\n. ./submit"))
    };
    submit("1");
    let report = String::from_utf8(folder.run("farm --report parts", 1).stdout).unwrap();
    assert!(report.lines().count() == 2 && report.contains("a/m.obj\tunfinished\t"), "{report}");

    folder.write("set/m-obj-2-0001.png", "kept");
    submit("1 2");
    let report: serde_json::Value =
        serde_json::from_slice(&folder.run("farm --report parts --json-errors", 1).stdout).unwrap();
    assert_eq!([&report["input"], &report["error"]["kind"]], ["bad.obj", "damaged"]);
    assert_eq!(folder.read("set/m-obj-2-0001.png"), b"kept");
    folder.run(&format!("render a/m.obj b/m.obj {SET} -o direct/{{stem}}-{{view}}.png"), 0);
    for name in ["m-obj-0001.png", "m-obj-2-0002.png"] {
        assert_eq!(folder.read(&format!("set/{name}")), folder.read(&format!("direct/{name}")));
    }
    assert!(!folder.path("x").exists());
}

#[test]
fn a_list_that_would_go_wrong_is_refused_before_it_is_submitted() {
    let folder = data_set();
    folder.write("empty.txt", "\n");
    folder.write("bad.png", png_file(&[[0; 3]]));
    folder.write("lit.toml", SMALL_SCENE.replace("color = 0.5", "image = 'bad.png'"));
    for (flags, status, phrase) in [
        ("--inputs list.txt -o one.png", 2, "{stem}"),
        ("--inputs empty.txt", 2, "empty"),
        ("--inputs bad.png", 1, "UTF-8"),
        ("bad.obj lit.toml -o {stem}.png -o {stem}.exr", 1, "one of the input files"),
        ("bad.obj lit.toml --shards 2", 2, "one input"),
        ("lit.toml --shards 2 --orbit 3", 2, "--orbit"),
    ] {
        folder.fails(&format!("farm --print {flags}"), status, &[phrase]);
    }
    let script = folder.run("farm --print --inputs list.txt --write-bop bop/{stem}", 0).stdout;
    assert!(!String::from_utf8(script).unwrap().contains("--skip-existing"));
}

#[test]
#[ignore = "needs Slurm"]
fn slurm_renders_a_list_and_then_what_had_failed() {
    let (folder, farm) = (data_set(), format!("farm --inputs list.txt --tasks 2 --wait {SET}"));
    assert!(folder.run(&farm, 1).stdout.starts_with(b"bad.obj\tdamaged\t"));
    folder.write("m-obj-0002.png", "kept");
    folder.write("bad.obj", BRICK);
    folder.fails(&farm, 0, &["3 done, 0 failed"]);
    assert_eq!(folder.read("bad-0001.png"), folder.read("m-obj-0001.png"));
    assert_eq!(folder.read("m-obj-0002.png"), b"kept");
}

#[test]
#[ignore = "needs Slurm"]
fn slurm_takes_more_shards_than_an_array_may_have_tasks() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let message = folder.run("farm scene.toml --shards 2000 -- --hold --job-name=many-shards", 0).stderr;
    run(&folder, "scancel --name=many-shards");
    assert!(String::from_utf8(message).unwrap().contains("2000 shards"));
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
    ["--shards 1", "--shards 2 --tasks 1"].into_iter().for_each(requeue);
}

fn requeue(shards: &str) {
    let folder = Folder::with_scene(SMALL_SCENE);
    let wait_until = |holds: &dyn Fn() -> bool| {
        assert!((0..1200).any(|_| holds() || (std::thread::sleep(Duration::from_millis(100)), false).1))
    };
    let flags = "scene.toml --size 160x160 --samples 8000";
    let message = folder.run(&format!("farm {flags} {shards} --checkpoint-every 0.1 -o a.npy"), 0).stderr;
    let job = String::from_utf8(message).unwrap().split(' ').nth(2).unwrap().to_owned();
    wait_until(&|| folder.path("a.npy.parts/1.ckpt").exists());
    run(&folder, &format!("scontrol requeue {job}_1"));
    folder.run(&format!("render {flags} -o direct.npy"), 0);
    wait_until(&|| folder.path("a.npy").exists());
    assert!(folder.read("a.npy") == folder.read("direct.npy"));
    let log = String::from_utf8(folder.read("a.npy.parts/1.log")).unwrap();
    assert!(log.contains("interrupted") && log.contains("going on from"), "{log}");
}
