//! Other people's files, which are not part of the project. `TSUYA_CORPUS` names their folder.

use std::path::{Path, PathBuf};

use tsuya::{Pass, Scene};

use crate::support::*;

/// Their notes say that a reader of glTF 2.0 must refuse them.
const REFUSED: [(&str, &str); 2] = [("Compatibility_04", "2.1"), ("Compatibility_05", "requires the extension")];

pub fn files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_wanted =
        |path: &Path| extensions.iter().any(|wanted| path.extension().unwrap_or_default().eq_ignore_ascii_case(wanted));
    paths
        .flat_map(|path| {
            if path.is_dir() { files(&path, extensions) } else { Vec::from_iter(is_wanted(&path).then_some(path)) }
        })
        .collect()
}

pub fn corpus() -> PathBuf {
    std::env::var_os("TSUYA_CORPUS").expect("TSUYA_CORPUS names a folder").into()
}

#[test]
#[ignore = "needs the corpus"]
fn every_model_and_molecule_renders() {
    let extensions = ["gltf", "glb", "obj", "stl", "ply", "3mf", "pdb", "cif", "xyz", "sdf"];
    let extensions = [
        &extensions[..],
        &["poscar", "mol2", "gro", "lammpstrj", "cube", "mrc"],
        &["fbx", "usdz", "dae", "zae", "off"],
    ]
    .concat();
    let models = ["gltf", "mesh", "molecule", "science", "exchange", "showpieces"]
        .map(|folder| files(&corpus().join(folder), &extensions))
        .concat();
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

/// The file asks for seven bounces, but Tungsten's picture has the light of four.
#[test]
#[ignore = "needs the corpus"]
fn the_volumetric_caustic_is_tungstens() {
    let folder = corpus().join("pbrt/volumetric-caustic");
    let scene = Scene::load(folder.join("scene-v4.pbrt")).unwrap();
    let ours = render(&scene, &scene.settings().clone().with_size(128, 128).with_samples(256).with_max_depth(5));
    let theirs = read_exr(folder.join("TungstenRender.exr"));
    for name in ["R", "G", "B"] {
        let pixel = |at: usize| {
            (0..64).map(|part| theirs[name][(at / 128 * 8 + part / 8) * 1024 + at % 128 * 8 + part % 8]).sum::<f32>()
                / 64.0
        };
        assert!(share_of_like_blocks(channel(&ours, name), &Vec::from_iter((0..128 * 128).map(pixel)), 128) >= 0.9);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_pbrt_scene_renders() {
    let mut scenes = files(&corpus().join("pbrt"), &["pbrt"]);
    scenes.retain(|path| !path.parent().unwrap().ends_with("geometry"));
    assert!(!scenes.is_empty());
    for path in scenes {
        println!("{}", path.display());
        let scene = Scene::load(&path).unwrap();
        assert!(
            mean(channel(&render(&scene, &scene.settings().clone().with_size(64, 64).with_samples(4)), "G")) > 0.01
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn pbrt_scenes_are_as_bright_as_their_references() {
    let (folder, pbrt) = (Folder::new(), corpus().join("pbrt"));
    let brightness = |path: PathBuf, side: u32, samples: u32| {
        let scene = Scene::load(path).unwrap();
        let [width, height] = scene.settings().size();
        let image =
            render(&scene, &scene.settings().clone().with_size(side, side * height / width).with_samples(samples));
        mean(&["R", "G", "B"].map(|name| mean(channel(&image, name))))
    };
    let reference = |name: &str| {
        let channels = read_exr(pbrt.join(name).join("TungstenRender.exr"));
        mean(&["R", "G", "B"].map(|name| mean(&channels[name])))
    };
    for version in ["scene-v3.pbrt", "scene-v4.pbrt"] {
        assert_near(brightness(pbrt.join("cornell-box").join(version), 128, 16) / reference("cornell-box"), 1.0, 0.01);
        // The reference's plates have an albedo of 0.3, as the Mitsuba file beside it shows. The pbrt files lost that.
        let mut text = std::fs::read_to_string(pbrt.join("veach-mis").join(version)).unwrap().replace('\t', " ");
        let (share, order) = ("\"float amount\" 0.3", "\"string materials\" [\"Null\"");
        for plate in ["Smooth", "Glossy", "Rough", "SuperRough"] {
            let own = format!("NamedMaterial \"{plate}\"");
            let at = text.rfind(&own).unwrap();
            text.replace_range(at..at + own.len(), &format!("Material \"mix\" {share} {order} \"{plate}\"]"));
        }
        folder.write(version, text);
        assert_near(brightness(folder.path(version), 640, 16) / reference("veach-mis"), 1.0, 0.03);
    }
    // The mean that Mitsuba 3.9.1 gives for the file beside it, at 256x256 with 256 samples.
    assert_near(brightness(pbrt.join("veach-bidir/scene-v4.pbrt"), 128, 256) / 0.3559, 1.0, 0.03);
}
