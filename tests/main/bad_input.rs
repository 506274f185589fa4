//! Scene files as people get them wrong, and as they save them.

use fastrand::Rng;
use tsuya::{Renderer, Scene};

use crate::support::*;

#[track_caller]
fn refused(from: &str, to: &str, phrases: &[&str]) {
    assert!(SMALL_SCENE.contains(from));
    Folder::with_scene(&SMALL_SCENE.replacen(from, to, 1)).fails("render scene.toml", 1, phrases);
}

#[test]
fn a_misspelling_gets_the_place_the_text_and_the_nearest_word() {
    refused("radius", "raduis", &["scene.toml:24:1", "raduis = 1", "did you mean `radius`?"]);
    refused("\"clay\"", "\"cley\"", &["scene.toml:25:12", "no material named `cley`", "did you mean `clay`?"]);
    refused("\"sphere\"", "\"Sphere\"", &["scene.toml:22:8", "did you mean `sphere`?"]);
    refused("[camera]", "[camrea]", &["scene.toml:10:2", "did you mean `camera`?"]);
    refused("color = [", "colour = [", &["scene.toml:19:1", "did you mean `color`?"]);
    refused("type = \"sphere\"", "typ = \"sphere\"", &["scene.toml:22:1", "did you mean `type`?"]);
}

#[test]
fn a_value_that_cannot_be_rendered_gets_the_place_and_the_mend() {
    refused("radius = 1", "radius = nan", &["scene.toml:24:10", "NaN", "finite number"]);
    refused("radius = 1", "radius = 0", &["scene.toml:24:10", "is zero"]);
    refused("radius = 1", "radius = '1'", &["scene.toml:24:10", "without quotes"]);
    refused("radius = 1", "", &["scene.toml:21:1", "`radius` is missing"]);
    refused("center = [0, 0, 0]", "center = [0, inf, 0]", &["scene.toml:23:10", "too large"]);
    refused("center = [0, 0, 0]", "center = [0, 0]", &["scene.toml:23:10", "three numbers"]);
    refused("at = [0, 0, 0]", "at = [0, 0, 5]", &["scene.toml:12:6", "`at` is the same point as `from`"]);
    refused("at = [0, 0, 0]", "at = [0, 0, 0]\nfov = 180", &["scene.toml:13:7", "below 180"]);
    refused("at = [0, 0, 0]", "at = [0, 0, 0]\nup = [0, 0, 0]", &["scene.toml:13:6", "no length"]);
    refused("[0.8, 0.4, 0.2]", "[204, 102, 51]", &["scene.toml:19:9", "#rrggbb"]);
    refused("samples = 4", "samples = 0", &["scene.toml:8:11", "from 1 to"]);
    refused("version = 1", "version = 2", &["scene.toml:1:11", "newer tsuya"]);
    refused("version = 1", "", &["`version` is missing"]);
    refused("[[objects]]", "[objects]", &["double brackets"]);
}

#[test]
fn an_absurd_image_size_is_refused() {
    refused("width = 24", "width = 1000000", &["scene.toml:4:9", "65535"]);
    refused("width = 24", "width = 1e30", &["scene.toml:4:9", "far too large"]);
    refused("width = 24", "width = -24", &["scene.toml:4:9", "positive"]);
    refused("width = 24\nheight = 16", "width = 60000\nheight = 50000", &["scene.toml:4:9", "16384x16384"]);
}

#[test]
fn a_missing_or_cut_off_file_is_named() {
    Folder::new().fails("render nothing.toml", 1, &["nothing.toml can't be read"]);
    let cut = &SMALL_SCENE[..SMALL_SCENE.find("0.4").unwrap()];
    Folder::with_scene(cut).fails("render scene.toml", 1, &["scene.toml:19:"]);
}

#[test]
fn text_from_a_file_cannot_act_on_the_terminal() {
    let folder = Folder::with_scene(&SMALL_SCENE.replace("\"clay\"", "\"\\u001b[2J\" # \u{9b}"));
    let message = String::from_utf8(folder.run("render scene.toml", 1).stderr).unwrap();
    assert!(!message.contains(['\u{1b}', '\u{9b}']), "{message:?}");
}

#[test]
fn a_file_saved_another_way_gives_the_same_picture() {
    let clean = bits(&Folder::with_scene(SMALL_SCENE).render());
    let utf16: Vec<u8> = format!("\u{feff}{SMALL_SCENE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        format!("\u{feff}{}", SMALL_SCENE.replace('\n', "\r\n")).into_bytes(),
        SMALL_SCENE.replace(' ', "\t").replace("radius\t=\t1", "radius=1.0").into_bytes(),
        SMALL_SCENE.replace(".clay", ".\"粘土\"").replace("clay", "粘土").into_bytes(),
        [b"# caf\xe9\n", SMALL_SCENE.as_bytes()].concat(),
        utf16,
    ] {
        let folder = Folder::new();
        folder.write("scene.toml", saved);
        assert_eq!(bits(&folder.render()), clean);
    }
}

#[test]
fn extreme_numbers_are_refused_or_rendered_but_never_panic() {
    let (random, folder) = (&mut Rng::with_seed(1), Folder::new());
    let extremes = ["0", "-1", "1e-12", "1e12", "-1e12", "1e-30", "nan", "1e6"];
    let mut rendered = 0;
    for name in ["04-shapes", "09-glass", "11-defocus", "12-both-methods"].repeat(60) {
        let text = std::fs::read_to_string(project_file(&format!("scenes/{name}.toml"))).unwrap();
        let mut words: Vec<&str> = text.split_inclusive([' ', ',', '[', ']', '\n']).collect();
        let numbers: Vec<usize> =
            (0..words.len()).filter(|&at| words[at][..words[at].len() - 1].parse::<f32>().is_ok()).collect();
        let at = random.choice(numbers).unwrap();
        let changed = format!("{}{}", random.choice(extremes).unwrap(), &words[at][words[at].len() - 1..]);
        words[at] = &changed;
        folder.write("scene.toml", words.concat());
        if let Ok(scene) = Scene::load(folder.path("scene.toml")) {
            let renderer = Renderer::new(&scene, &scene.settings().clone().with_size(16, 9).with_samples(2)).unwrap();
            assert_eq!(renderer.render(scene.camera()).unwrap().invalid_samples(), 0, "{}", words.concat());
            rendered += 1;
        }
    }
    assert!(rendered > 100, "only {rendered} were rendered");
}

#[test]
fn a_beginners_slip_gets_its_own_mend() {
    for (text, mend) in [
        ("[camera]\nposition = [0, 0, 1]", "did you mean `from`?"),
        ("[objects]\n[objects]", "double brackets"),
        ("CAMERA\nbackground.floor = true", "floor = { height = 0 }"),
        ("CAMERA\nlights = [{ type = 'ambient', color = 1 }]", "did you mean `intensity`?"),
        ("CAMERA\nobjects = [{ BALL, material = 'glass' }]", "{ type = \"glass\" }"),
        ("CAMERA\nobjects = [{ BALL, rotate = 90 }]", "[0, 90, 0]"),
    ] {
        let text = text
            .replace("CAMERA", "camera = { from = [0, 0, 5], at = [0, 0, 0] }")
            .replace("BALL", "type = 'sphere', center = [0, 0, 0], radius = 1");
        Folder::with_scene(&format!("version = 1\n{text}")).fails("render scene.toml", 1, &[mend]);
    }
}
