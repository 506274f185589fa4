//! The files in `tests/stored`, which earlier releases wrote. They must open for good.

use std::ops::ControlFlow;

use tsuya::{Background, Camera, Film, Look, Material, Renderer, Scene, Settings, Shape, Views};

use crate::identity::rewrite_header;
use crate::support::*;

const FLAGS: &str = "--size 32 --checkpoint";
const RESTAGED: &str = "the default look or the way they are read has changed";
const UNPROVEN: &str = "can't prove that it is of the same scene";

fn stored() -> Folder {
    let folder = Folder::new();
    for entry in std::fs::read_dir(project_file("tests/stored")).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    folder
}

fn edit(folder: &Folder, name: &str, from: &str, to: &str) {
    let text = String::from_utf8(folder.read(name)).unwrap();
    assert!(text.contains(from));
    folder.write(name, text.replace(from, to));
}

fn values(folder: &Folder, name: &str) -> Vec<f32> {
    folder.read(name)[128..].as_chunks().0.iter().map(|word| f32::from_le_bytes(*word)).collect()
}

#[track_caller]
fn assert_same_picture(folder: &Folder, names: [&str; 2]) {
    let [ours, stored] = names.map(|name| values(folder, name));
    assert!(ours.len() == 32 * 32 * 4 && ours == stored);
}

/// Requires `a.npy` to be within this `error` of a stored picture, on the mean.
#[track_caller]
fn assert_like_picture(folder: &Folder, name: &str, error: f32) {
    let [ours, stored] = ["a.npy", name].map(|name| values(folder, name));
    assert_near(mean(&Vec::from_iter(ours.iter().zip(stored).map(|(ours, other)| (ours - other).abs()))), 0.0, error);
}

/// The warnings, but for the one about another version or SIMD level.
fn remarks(report: &serde_json::Value) -> Vec<&str> {
    let warnings = report["warnings"].as_array().unwrap().iter().filter_map(|warning| warning.as_str());
    warnings.filter(|warning| !warning.contains("the bits may differ")).collect()
}

#[test]
fn each_checkpoint_opens_with_its_picture_and_takes_more_samples() {
    let folder = stored();
    for (input, is_model) in [("cornell.toml", false), ("ball.pbrt", false), ("trefoil.ply", true), ("water.xyz", true)]
    {
        let name = input.split_once('.').unwrap().0;
        let (command, picture) = (format!("render {input} {FLAGS} {name}.ckpt -o a.npy"), format!("{name}.npy"));
        let released = folder.read(&format!("{name}.ckpt"));
        for samples in [16, 48] {
            folder.write(&format!("{name}.ckpt"), &released);
            let report = folder.json(&format!("{command} --samples {samples}"));
            assert_eq!([&report["resumed_samples"], &report["samples"]], [16, samples]);
            assert_eq!(remarks(&report).concat().contains(RESTAGED), is_model && samples > 16);
            assert_eq!(remarks(&report).len(), usize::from(is_model && samples > 16));
            if samples == 16 && is_model {
                // The samples are the stored ones, but today's denoiser develops them.
                let planes = |file: &[u8]| {
                    file[16 + u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize..file.len() - 8].to_vec()
                };
                assert!(planes(&folder.read(&format!("{name}.ckpt"))) == planes(&released));
                assert_like_picture(&folder, &picture, 0.006);
            } else if samples == 16 {
                assert_same_picture(&folder, ["a.npy", &picture]);
            }
        }
        let [more, before] = ["a.npy", &picture].map(|name| values(&folder, name));
        assert!(more != before);
        assert_near(mean(&more) / mean(&before), 1.0, 0.02);
        assert_eq!(folder.json(&format!("{command} --samples 49"))["resumed_samples"], 48);
    }
}

#[test]
fn the_shards_merge_with_each_other_and_with_new_ones() {
    let folder = stored();
    folder.run("merge shard2.ckpt shard1.ckpt -o a.npy", 0);
    assert_same_picture(&folder, ["a.npy", "cornell.npy"]);
    let shard = |name: &str| folder.run(&format!("render cornell.toml --samples 16 --shard 2/2 {FLAGS} {name}"), 0);
    shard("new.ckpt");
    edit(&folder, "cornell.toml", "version = 1", "version = 1 # A note.");
    shard("noted.ckpt");
    for (parts, is_proven) in
        [("shard1.ckpt new.ckpt", true), ("new.ckpt shard1.ckpt", true), ("shard1.ckpt noted.ckpt", false)]
    {
        let report = folder.json(&format!("merge {parts} -o a.npy"));
        assert_eq!(report["warnings"].to_string().contains(UNPROVEN), !is_proven);
        assert_near(mean(&values(&folder, "a.npy")) / mean(&values(&folder, "cornell.npy")), 1.0, 0.02);
    }
}

#[test]
fn the_shards_take_more_samples() {
    let folder = stored();
    for shard in [1, 2] {
        let command = format!("render cornell.toml --samples 32 --shard {shard}/2 {FLAGS} shard{shard}.ckpt");
        assert_eq!(folder.json(&command)["resumed_samples"], 16);
    }
    assert_eq!(folder.json("merge shard1.ckpt shard2.ckpt -o a.npy")["samples"], 32);
}

#[test]
fn a_comment_may_have_been_edited_but_not_the_scene() {
    let command = format!("render cornell.toml --samples 20 {FLAGS} cornell.ckpt");
    let folder = stored();
    edit(&folder, "cornell.toml", "version = 1", "version = 1 # A note.");
    let report = folder.json(&command);
    assert!(report["resumed_samples"] == 16 && remarks(&report)[0].contains(UNPROVEN));
    assert_eq!(remarks(&folder.json(&command)), [""; 0]);

    let folder = stored();
    let before = folder.read("cornell.ckpt");
    edit(&folder, "cornell.toml", "[0.73, 0.73, 0.73]", "[0.73, 0.6, 0.73]");
    folder.fails(&command, 1, &["cornell.toml has changed"]);
    assert!(folder.read("cornell.ckpt") == before);
}

/// As if a later release drew other random numbers.
#[test]
fn noise_alone_never_makes_a_checkpoint_foreign() {
    for (input, name) in [("cornell.toml", "cornell.ckpt"), ("ball.pbrt", "ball.ckpt"), ("trefoil.ply", "trefoil.ckpt")]
    {
        for seed in 1..=4 {
            let folder = stored();
            rewrite_header(&folder, name, |header| {
                (header["settings"]["seed"], header["files"]) = (seed.into(), serde_json::json!([]));
            });
            let report = folder.json(&format!("render {input} --samples 16 --seed {seed} {FLAGS} {name}"));
            assert!(report["resumed_samples"] == 16 && remarks(&report)[0].contains(UNPROVEN));
        }
    }
}

#[test]
fn a_scene_that_was_built_in_code_goes_on() {
    let folder = stored();
    // The same scene in code gave the same checkpoint, but for its files.
    rewrite_header(&folder, "ball-in-code.ckpt", |header| header["files"] = serde_json::json!([]));
    let resume = |color: f32| {
        let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], ORIGIN));
        scene.set_background(Background::color([0.5; 3]));
        scene.add(Shape::sphere(ORIGIN, 1.0), Material::diffuse(color));
        let renderer = Renderer::new(&scene, &Settings::default().with_size(16, 16).with_samples(8)).unwrap();
        let mut film: Film = renderer.resume(scene.camera(), folder.path("ball-in-code.ckpt"))?;
        assert!(film.samples() == 4 && film.warnings()[0].contains(UNPROVEN));
        renderer.refine(&mut film, |_| ControlFlow::Continue(())).map(|()| film.samples())
    };
    assert_eq!(resume(0.8).unwrap(), 8);
    assert!(resume(0.7).unwrap_err().to_string().contains("another scene"));
}

#[test]
fn the_options_of_a_look_are_recognised() {
    let folder = stored();
    let flags = "--size 16 --quality draft --view 10,-20.5 --zoom 1.1 --up -z --color e2634d --material ceramic \
                 --backdrop 336699 --lights studio --style ball-and-stick --no-floor --max-depth 5";
    let command = format!("render water.xyz {flags} --samples 8 --checkpoint options.ckpt");
    folder.fails(&command.replace("ceramic", "clay"), 1, &["another look"]);
    folder.fails(&command.replace("--max-depth 5", ""), 1, &["`max_depth` 5"]);
    let report = folder.json(&command);
    assert_eq!(report["resumed_samples"], 6);
    assert!(matches!(remarks(&report)[..], [only] if only.contains(RESTAGED)));
}

#[test]
fn the_scene_file_of_a_look_gives_its_picture() {
    let folder = stored();
    assert_eq!(remarks(&folder.json("render look.toml --size 32 -o a.npy")), [""; 0]);
    // Its studio is today's, which lights it a little otherwise.
    assert_like_picture(&folder, "trefoil.npy", 0.015);
}

#[test]
fn the_cameras_of_a_data_set_load() {
    let folder = stored();
    let scene = Scene::load_with(folder.path("trefoil.ply"), &Look::default()).unwrap();
    let views = Views::load(folder.path("transforms.json"), &scene, [8, 8]).unwrap();
    assert_eq!((views.cameras().len(), views.size(), views.warnings()), (3, Some([32, 32]), &[][..]));
    assert_eq!(views.cameras()[2].position(), [-4.838_099, 2.635_411_7, 0.168_950_33]);
    folder.run("render trefoil.ply --cameras transforms.json --samples 1 --passes id -o {view}.exr", 0);
    for view in 1..=3 {
        let [left, right, ..] = extent(&read_exr(folder.path(&format!("{view:04}.exr")))["id"], 32);
        assert!(left > 0 && right < 31 && right - left > 12);
    }
}
