//! Long renders: checkpoints, shards, budgets and signals.

use std::process::Stdio;
use std::time::Duration;

use crate::support::*;

/// Denoised, on a floor, with passes: every kind of plane that a film has.
const FLAGS: &str = "brick.obj --size 70x40 --material glass --passes z,normal";

fn brick() -> Folder {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    folder
}

fn pixels(folder: &Folder, arguments: &str) -> Vec<Vec<u32>> {
    folder.run(&format!("{arguments} -o out.exr"), 0);
    let channels: std::collections::BTreeMap<_, _> = read_exr(folder.path("out.exr")).into_iter().collect();
    channels.values().map(|values| values.iter().map(|value| value.to_bits()).collect()).collect()
}

#[test]
fn threads_more_samples_and_shards_give_the_bits_of_one_run() {
    for (fewer, more) in [("--samples 8", "--samples 16"), ("--noise 0.03 --samples 24", "--noise 0.015 --samples 200")]
    {
        let (folder, mut random) = (brick(), fastrand::Rng::with_seed(1));
        let whole = pixels(&folder, &format!("render {FLAGS} {more} --threads 1"));
        assert!(whole == pixels(&folder, &format!("render {FLAGS} {more} --threads 5")));
        assert!(whole != pixels(&folder, &format!("render {FLAGS} {fewer} --checkpoint a.ckpt")));
        assert!(whole == pixels(&folder, &format!("render {FLAGS} {more} --checkpoint a.ckpt")));
        for count in [1, 3, 17] {
            let mut parts: Vec<String> = (1..=count).map(|shard| format!("{shard}-{count}.ckpt")).collect();
            for (shard, part) in (1..).zip(&parts) {
                folder.run(&format!("render {FLAGS} {more} --shard {shard}/{count} --checkpoint {part}"), 0);
            }
            random.shuffle(&mut parts);
            assert!(whole == pixels(&folder, &format!("merge {}", parts.join(" "))), "{count} shards");
        }
    }
}

#[test]
fn media_and_motion_keep_those_bits_too() {
    let scene = crate::media::MEDLEY.replace("scattering = 0.5", "scattering = 1, density = { noise = [0, 1] }");
    let (folder, render) = (Folder::with_scene(&scene), "render scene.toml --size 50x35");
    let whole = pixels(&folder, &format!("{render} --samples 21 --threads 1"));
    assert!(whole == pixels(&folder, &format!("{render} --samples 21 --threads 5")));
    assert!(whole != pixels(&folder, &format!("{render} --samples 5 --checkpoint a.ckpt")));
    assert!(whole == pixels(&folder, &format!("{render} --samples 21 --checkpoint a.ckpt")));
    for shard in 1..=3 {
        folder.run(&format!("{render} --samples 21 --shard {shard}/3 --checkpoint {shard}.ckpt"), 0);
    }
    assert!(whole == pixels(&folder, "merge 3.ckpt 1.ckpt 2.ckpt"));
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_bits() {
    let (folder, mut random) = (brick(), fastrand::Rng::with_seed(2));
    let arguments = format!("render {FLAGS} --samples 700 --checkpoint a.ckpt --checkpoint-every 5ms");
    for _ in 0..8 {
        let mut child = folder.command(&format!("{arguments} -o out.exr")).stderr(Stdio::null()).spawn().unwrap();
        folder.wait_for("a.ckpt");
        std::thread::sleep(Duration::from_millis(random.u64(..120)));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert!(folder.json(&format!("{arguments} -o out.exr"))["resumed_samples"].as_u64().unwrap() > 0);
    assert!(pixels(&folder, &arguments) == pixels(&folder, &format!("render {FLAGS} --samples 700")));
}

#[cfg(unix)]
#[test]
fn a_signal_writes_the_picture_and_the_checkpoint() {
    for (signal, flags, picture) in [("INT", "", "scene.png"), ("TERM", "--skip-existing", "scene.partial.png")] {
        let folder = Folder::with_scene(SMALL_SCENE);
        let arguments = format!(
            "render scene.toml --size 64x64 --samples 1000000 --checkpoint a.ckpt --checkpoint-every 0.05 --json {flags}"
        );
        let child = folder.command(&arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        folder.wait_for("a.ckpt");
        std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &report["finished"]), (Some(130), &false.into()));
        assert_eq!(image::open(folder.path(picture)).unwrap().into_rgb8().get_pixel(0, 0).0, [188; 3]);
        folder.fails("merge a.ckpt -o a.png", 1, &["a.ckpt is unfinished"]);
        let resumed = folder.json("render scene.toml --size 64x64 --samples 1 --checkpoint a.ckpt");
        assert_eq!(resumed["resumed_samples"], report["samples"]);
    }
}

#[test]
fn a_time_limit_ends_a_render_with_every_pixel_sampled() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let report = folder.json("render scene.toml --size 400x300 --time-limit 1ms -o a.exr");
    assert_eq!(report["finished"], true);
    assert!(read_exr(folder.path("a.exr"))["A"].iter().all(|&alpha| alpha == 1.0));
}

#[test]
fn a_level_of_noise_is_met_and_spares_what_is_clean() {
    let floor = "[[objects]]\ntype = 'plane'\npoint = [0, -1, 0]\nnormal = [0, 1, 0]\n";
    let folder = Folder::with_scene(&format!("{SMALL_SCENE}{floor}"));
    let report = folder.json("render scene.toml --size 96x64 --noise 0.006 -o a.exr");
    assert!(report["mean_samples"].as_f64().unwrap() < 0.7 * report["samples"].as_f64().unwrap());
    folder.run("render scene.toml --size 96x64 --samples 2048 --seed 1 -o b.exr", 0);
    let [ours, converged] = ["a.exr", "b.exr"].map(|name| read_exr(folder.path(name)).remove("G").unwrap());
    let mut squares = [0.0; 24];
    (0..96 * 64).for_each(|at| {
        squares[at / (96 * 16) * 6 + at % 96 / 16] += (ours[at].sqrt() - converged[at].sqrt()).powi(2) / 256.0
    });
    assert!(squares.iter().all(|square| square.sqrt() < 0.006), "{squares:?}");
}

#[test]
fn a_foreign_or_damaged_checkpoint_is_refused_and_left_alone() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.run("render scene.toml --checkpoint a.ckpt", 0);
    let good = folder.read("a.ckpt");
    let refuses = |bytes: &[u8], flags: &str, phrase: &str| {
        folder.write("a.ckpt", bytes);
        folder.fails(&format!("render scene.toml --checkpoint a.ckpt {flags}"), 1, &["a.ckpt", phrase]);
        assert!(folder.read("a.ckpt") == bytes);
    };
    for (flags, phrase) in [
        ("--seed 3", "`seed` 0, not 3"),
        ("--size 9x9", "24x16, not 9x9"),
        ("--max-depth 2", "max_depth"),
        ("--shard 1/2", "1/1, not 1/2"),
        ("--denoise builtin", "denoised"),
        ("--passes z -o a.exr", "passes"),
    ] {
        refuses(&good, flags, phrase);
    }
    refuses(b"my notes", "", "not a tsuya checkpoint");
    refuses(&good[..good.len() - 1], "", "damaged");
    refuses(&[&good[..8], &[3], &good[9..]].concat(), "", "version 3");
    for at in (12..good.len()).step_by(good.len() / 23).chain([100, 400]) {
        let mut changed = good.clone();
        changed[at] ^= 4;
        refuses(&changed, "", "damaged");
    }
    folder.write("scene.toml", SMALL_SCENE.replace("radius = 1", "radius = 1.01"));
    refuses(&good, "", "scene.toml has changed");
    folder.write("scene.toml", SMALL_SCENE.replace("[0, 0, 5]", "[0, 0, 6]"));
    refuses(&good, "", "another camera");
    folder.write("scene.toml", SMALL_SCENE.replace("samples = 4", "samples = 9 # more"));
    let report = folder.json("render scene.toml --checkpoint a.ckpt --exposure 1");
    assert_eq!([&report["resumed_samples"], &report["samples"]], [4, 9]);
    folder.fails("render scene.toml --checkpoint scene.toml", 1, &["one of the input files"]);
}

#[test]
fn another_look_is_foreign_and_another_level_is_a_warning() {
    let folder = brick();
    folder.run(&format!("render brick.obj --size 8x8 --samples 1 --checkpoint a.ckpt --simd {}", slowest_level()), 0);
    folder.fails("render brick.obj --size 8x8 --checkpoint a.ckpt --material gold", 1, &["another look"]);
    let report = folder.json("render brick.obj --size 8x8 --checkpoint a.ckpt");
    assert_eq!(report["warnings"].to_string().contains("the bits may differ"), report["simd"] != slowest_level());
}

#[test]
fn a_merge_names_each_shard_that_is_wrong() {
    let folder = Folder::with_scene(SMALL_SCENE);
    for (name, flags) in [("a", "1/5"), ("b", "1/5"), ("c", "2/5 --samples 5"), ("d", "3/5"), ("e", "4/6")] {
        folder.run(&format!("render scene.toml --checkpoint {name} --shard {flags}"), 0);
    }
    let phrases = [
        "b repeats shard 1/5",
        "c doesn't match a: it has 5 samples",
        "one of 6 shards",
        "shards 2, 4, 5 of 5 are missing",
        "f can't be read",
    ];
    folder.fails("merge a b c d e f -o out.png", 1, &phrases);
    assert!(!folder.path("out.png").exists() && !folder.path("scene.png").exists());
}

/// A limit on the size of files fails a write part of the way through, as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_loses_neither_the_checkpoint_nor_the_image() {
    let (folder, arguments) =
        (Folder::with_scene(SMALL_SCENE), "render scene.toml --size 99x99 --checkpoint a.ckpt -o a.exr");
    folder.run(arguments, 0);
    let before = [folder.read("a.ckpt"), folder.read("a.exr")];
    let output = folder.in_shell("trap '' XFSZ; ulimit -f 2", &format!("{arguments} --samples 8")).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && message.contains("a.ckpt can't") && message.contains("a.exr can't"),
        "{message}"
    );
    assert!(before == [folder.read("a.ckpt"), folder.read("a.exr")]);
    assert_eq!(folder.names(), ["a.ckpt", "a.exr", "scene.toml"]);
}

#[test]
fn a_checkpoint_of_format_1_goes_on() {
    let folder = Folder::new();
    for name in ["scene.toml", "version-1.ckpt", "version-1-denoised.ckpt"] {
        folder.write(name, std::fs::read(project_file("tests/stored").join(name)).unwrap());
    }
    for flags in ["version-1.ckpt", "version-1-denoised.ckpt --denoise builtin"] {
        let report = folder.json(&format!("render scene.toml --checkpoint {flags} --samples 8 -o a.exr"));
        assert_eq!([&report["resumed_samples"], &report["samples"]], [4, 8]);
        assert_near(read_exr(folder.path("a.exr"))["R"][0], 0.5, 1e-6);
    }
}

#[test]
fn textures_that_have_changed_places_make_another_scene() {
    let materials = "[materials]\na = { type = 'diffuse', color = 'a.png' }\nb = { type = 'diffuse', color = 'b.png' }";
    let ball = |name| format!("{{ type = 'sphere', center = [0, 0, 0], radius = 1, material = '{name}' }}");
    let camera = "camera = { from = [0, 0, 5], at = [0, 0, 0] }";
    let folder =
        Folder::with_scene(&format!("version = 1\n{camera}\nobjects = [{}, {}]\n{materials}", ball("a"), ball("b")));
    for (names, status) in [(["a.png", "b.png"], 0), (["b.png", "a.png"], 1)] {
        names.into_iter().zip([0, 255]).for_each(|(name, grey)| folder.write(name, png_file(&[[grey; 3]])));
        folder.run("render scene.toml --size 8 --samples 1 --checkpoint a.ckpt", status);
    }
}
