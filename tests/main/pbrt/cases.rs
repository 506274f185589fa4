//! The files in `tests/pbrt`. Each shows one thing that pbrt does, and `right.tsv` has what its source says comes out.

use tsuya::{Pass, Scene};

use crate::corpus::files;
use crate::support::*;

#[test]
fn each_comes_out_as_in_pbrt() {
    let folder = project_file("tests/pbrt");
    let table = std::fs::read_to_string(folder.join("right.tsv")).unwrap();
    assert_eq!(table.lines().count() - 1, files(&folder, &["pbrt"]).len());
    for row in table.lines().skip(1) {
        println!("{row}");
        let mut words = row.split_whitespace();
        let scene = Scene::load(folder.join(words.next().unwrap()).with_extension("pbrt")).unwrap();
        let image = render(&scene, &scene.settings().clone().with_pass(Pass::Normal));
        let names = match words.next().unwrap() {
            "color" => ["R", "G", "B"],
            "normal" => ["normal.X", "normal.Y", "normal.Z"],
            _ => {
                assert!(scene.warnings().len() == 1 && mean(channel(&image, "G")) > 0.49, "{:?}", scene.warnings());
                continue;
            }
        };
        let right: Vec<f32> = words.map(|word| word.parse().unwrap()).collect();
        assert_color(names.map(|name| mean(channel(&image, name))), [0, 1, 2].map(|at| right[at % right.len()]), 0.012);
    }
}
