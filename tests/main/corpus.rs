//! Other people's files, which are not part of the project. `TSUYA_CORPUS` names their folder.

use std::path::{Path, PathBuf};

use tsuya::{Pass, Scene};

use crate::support::*;

/// Their notes say that a reader of glTF 2.0 must refuse them.
const REFUSED: [(&str, &str); 2] = [("Compatibility_04", "2.1"), ("Compatibility_05", "requires the extension")];

fn files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_wanted =
        |path: &Path| extensions.iter().any(|wanted| path.extension().unwrap_or_default().eq_ignore_ascii_case(wanted));
    paths
        .flat_map(|path| {
            if path.is_dir() { files(&path, extensions) } else { Vec::from_iter(is_wanted(&path).then_some(path)) }
        })
        .collect()
}

fn corpus() -> PathBuf {
    std::env::var_os("TSUYA_CORPUS").expect("TSUYA_CORPUS names a folder").into()
}

#[test]
#[ignore = "needs the corpus"]
fn every_model_and_molecule_renders() {
    let extensions = ["gltf", "glb", "obj", "stl", "ply", "3mf", "pdb", "cif", "xyz", "sdf"];
    let models = ["gltf", "mesh", "molecule"].map(|folder| files(&corpus().join(folder), &extensions)).concat();
    assert!(!models.is_empty());
    for model in models {
        println!("{}", model.display());
        if let Some((_, phrase)) = REFUSED.iter().find(|(stem, _)| model.file_stem().unwrap() == *stem) {
            assert!(Scene::load(&model).unwrap_err().to_string().contains(phrase));
            continue;
        }
        let scene = Scene::load(&model).unwrap();
        let image = render(&scene, &scene.settings().clone().with_size(96, 96).with_samples(4).with_pass(Pass::Albedo));
        assert!(channel(&image, "G").iter().any(|green| (green - image.pixel(0, 0)[1]).abs() > 0.05));
    }
}
