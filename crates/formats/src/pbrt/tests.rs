//! Seeded properties of the parser.

use std::path::Path;

use tsuya_scene::Shape;

use crate::{Error, Loaded};

/// Every token is set apart by a space, and a `~` is one within a string.
const SAMPLE: &str = r#"LookAt 0 1 5 0 0 0 0 1 0 Camera "perspective" "float~fov" [ 30 ] "float~lensradius" 0.1
Film "rgb" "integer~xresolution" [ 8 ] "float~cropwindow" [ 0 1 0.5 1 ] Sampler "stratified" "integer~xsamples" 2
PixelFilter "box" Integrator "path" "integer~maxdepth" 3 WorldBegin
LightSource "spot" "blackbody~I" 3000 "float~power" 2 LightSource "infinite" "spectrum~L" [ 400 1 700 2 ]
Texture "a~#" "float" "checkerboard" "float~uscale" 4 Texture "b" "spectrum" "mix" "texture~amount" "a~#" "rgb~tex1" [ 1 0 0 ]
MakeNamedMaterial "c" "string~type" "conductor" "texture~roughness" "a~#" "bool~remaproughness" false
MakeNamedMaterial "d" "string~type" "coateddiffuse" "texture~reflectance" "b"
MakeNamedMedium "e" "string~type" "homogeneous" MediumInterface "e" "" Material "mix" "string~materials" [ "c" "d" ]
ObjectBegin "f" Shape "curve" "point3~P" [ 0 0 0 1 0 0 1 1 0 1 1 1 ] "float~width" 0.01 ObjectEnd
AttributeBegin Rotate 30 0 1 0 Scale 1 -2 1 ObjectInstance "f" AreaLightSource "diffuse" "float~power" 3
Shape "bilinearmesh" "point3~P" [ 0 0 0 1 0 0 0 1 0 1 1 1 ] Material "dielectric" Shape "sphere" "float~radius" 2 AttributeEnd
Shape "loopsubdiv" "integer~levels" 1 "point3~P" [ 0 0 0 1 0 0 0 1 0 0 0 1 ] "integer~indices" [ 0 1 2 0 3 1 ]
Shape "cylinder" "float~phimax" 90
Texture "g" "float" "wrinkled" "integer~octaves" 3 "float~roughness" 0.4 Texture "h" "spectrum" "directionmix" "vector~dir" [ 1 0 0 ]
Texture "i" "float" "bilerp" "float~uscale" 2 Texture "j" "float" "checkerboard" "string~mapping" "planar" "vector~v1" [ 1 2 0 ]
MakeNamedMedium "k" "string~type" "uniformgrid" "integer~nx" 1 "float~density" [ 1 ] "rgb~Le" [ 1 1 1 ] "point~p0" [ 0 0 0 ]
Material "subsurface" "texture~reflectance" "h" "texture~roughness" "g" "float~g" 0.5 "texture~displacement" "i"
ActiveTransform EndTime Rotate 20 1 0 0 Scale 1 2 1 MediumInterface "" "k"
Shape "trianglemesh" "point3~P" [ 0 0 0 1 0 0 0 3 0 ] "normal~N" [ 0 0 1 0 0 1 0 0 1 ] "texture~alpha" "j""#;

fn load(folder: &Path, text: &str) -> Result<Loaded, Error> {
    std::fs::write(folder.join("a.pbrt"), text.replace('~', " ")).unwrap();
    crate::load(&folder.join("a.pbrt"), &crate::Request::default())
}

fn contents(Loaded { scene, camera, settings, warnings, .. }: Loaded) -> String {
    format!("{scene:?} {camera:?} {settings:?} {warnings:?}")
}

#[test]
fn spacing_and_comments_change_nothing() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let clean = contents(load(folder.path(), SAMPLE).unwrap());
    for _ in 0..30 {
        let mut text = random.choice(["", "\u{feff}", "# é\r"]).unwrap().to_owned();
        for token in SAMPLE.split_whitespace() {
            let may_touch = text.ends_with(['"', '[', ']']) || token.starts_with(['"', '[', ']']);
            let gaps = [" ", "\t", "\r\n", "\n\n", "# \"[ Shape\n", ""];
            text += gaps[random.usize(..gaps.len() - usize::from(!may_touch))];
            text += token;
        }
        assert_eq!(contents(load(folder.path(), &text).unwrap()), clean, "{text}");
    }
}

#[test]
fn numbers_are_read_back_to_the_bit() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2));
    let numbers: Vec<f32> = (0..900).map(|_| (random.f32() - 0.5) * 10_f32.powi(random.i32(-9..9))).collect();
    let spell = |number: &f32| {
        [format!("{number} "), format!("{number:+e} "), format!("{number:E} ")][random.usize(..3)].clone()
    };
    let points: String = numbers.iter().map(spell).collect();
    let text = format!("WorldBegin Shape \"trianglemesh\" \"integer indices\" [0 1 2] \"point P\" [{points}]");
    let Shape::Mesh(mesh) = load(folder.path(), &text).unwrap().scene.objects.remove(0).shape else { panic!() };
    assert_eq!(mesh.positions.iter().flat_map(|point| point.to_array()).collect::<Vec<_>>(), numbers);
}

#[test]
fn a_damaged_file_gives_a_valid_scene_or_a_message_that_names_it() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3));
    let tokens: Vec<&str> = SAMPLE.split_whitespace().collect();
    let strays = ["0", "-1", "1e12", "1e-30", "1e39", "4000000000", "\"", "\"\"", "[", "]", "", "\\", "é"];
    for _ in 0..600 {
        let mut damaged = tokens.clone();
        for _ in 0..random.usize(1..4) {
            let stray =
                if random.bool() { strays[random.usize(..strays.len())] } else { tokens[random.usize(..tokens.len())] };
            damaged[random.usize(..tokens.len())] = stray;
        }
        match load(folder.path(), &damaged.join("\n")) {
            Ok(loaded) => {
                loaded.scene.validate().and(loaded.camera.validate()).and(loaded.settings.validate()).unwrap()
            }
            Err(error) => assert!(error.to_string().contains("a.pbrt"), "{error}"),
        }
    }
}
