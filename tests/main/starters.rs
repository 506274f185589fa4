//! `tsuya new`, and the examples in `scenes/`.

use std::fs;

use crate::support::*;

#[test]
fn every_example_is_listed_written_and_rendered_without_the_checkout() {
    let listing = String::from_utf8(Folder::new().run("new", 0).stdout).unwrap();
    let files = fs::read_dir(project_file("scenes")).unwrap().map(|entry| entry.unwrap().path());
    let examples: Vec<_> = files.filter(|path| path.extension().unwrap() == "toml").collect();
    assert_eq!(examples.len(), listing.lines().filter(|line| line.starts_with("  ")).count());
    for example in examples {
        let (folder, name) = (Folder::new(), &example.file_stem().unwrap().to_str().unwrap()[3..]);
        folder.run(&format!("new {name}"), 0);
        assert_eq!(folder.read(&format!("{name}.toml")), fs::read(&example).unwrap());
        for method in ["phong", "path"] {
            let report =
                folder.json(&format!("render {name}.toml --size 48x27 --samples 4 --method {method} -o a.exr"));
            assert_eq!(report["invalid_samples"], 0, "{name}");
            let green = &read_exr(folder.path("a.exr"))["G"];
            assert!(green.iter().any(|value| (value - green[0]).abs() > 0.05), "{name} is blank under {method}");
        }
    }
}

#[test]
fn a_seed_lays_out_another_cover_and_seed_0_is_the_example() {
    let cover = |seed: u32| Folder::new().run(&format!("new cover --seed {seed} -o -"), 0).stdout;
    assert_eq!(cover(0), fs::read(project_file("scenes/13-cover.toml")).unwrap());
    assert_ne!(cover(0), cover(7));
    Folder::with_scene(&String::from_utf8(cover(7)).unwrap()).run("render scene.toml --size 8x8", 0);
}

#[test]
fn an_edited_file_is_not_replaced() {
    let folder = Folder::new();
    folder.write("glass.toml", "mine");
    folder.fails("new glass", 1, &["already exists"]);
    assert_eq!(folder.read("glass.toml"), b"mine");
}
