//! Scene files in the words of *Ray Tracing in One Weekend*, and of a lesson on Phong's model.

use tsuya::Scene;

use crate::support::*;

const CAMERA: &str = "[camera]\nfrom = [0, 0, 0]\nat = [0, 0, -1]\n";
const BALL: &str = "[[objects]]\ntype = 'sphere'\ncenter = [0, 0, -1]\nradius = 0.3\n";

/// The help of the message, for what follows the camera's keys.
fn help(text: &str) -> String {
    let folder = Folder::with_scene(&format!("version = 1\n{CAMERA}{}", text.replace("BALL ", BALL)));
    let message = Scene::load(folder.path("scene.toml")).unwrap_err().to_string();
    message.split_once("help: ").unwrap().1.to_owned()
}

#[test]
fn a_word_of_the_book_leads_to_ours() {
    for (text, ours) in [
        ("lookfrom = 1", "did you mean `from`?"),
        ("lookAt = 1\nvup = 1\nvfov = 20", "did you mean `at`? (Also, `vup` is `up`, `vfov` is `fov`.)"),
        ("defocus_angle = 0.6", "did you mean `aperture`?"),
        ("focus_dist = 10", "did you mean `focus`?"),
        ("aspect_ratio = 1.5", "`width` and `height` in `[image]`"),
        ("image_height = 100", "`height` in `[image]`"),
        ("samples_per_pixel = 10", "`samples` in `[render]`"),
        ("max_depth = 10", "`max_depth` in `[render]`"),
        ("[image]\nimage_width = 400", "did you mean `width`?"),
        ("[render]\nsamples_per_pixel = 10", "did you mean `samples`?"),
        ("[render]\nvisibility = 'z-buffer'", "did you mean `depth-buffer`?"),
        ("[[world]]", "did you mean `objects`?"),
        ("BALL center2 = [0, 1, 0]", "`motion = { translate"),
        ("BALL albedo = 0.5", "`color` in the object's `material`"),
        ("BALL material = 'lambertian'", "{ type = \"diffuse\" }"),
        ("BALL material = { type = 'lambertian' }", "did you mean `diffuse`?"),
        ("BALL material = { type = 'dielectric' }", "did you mean `glass`?"),
        ("BALL material = { type = 'diffuse_light' }", "did you mean `emissive`?"),
        ("BALL material = { type = 'metal', albedo = 0.5 }", "did you mean `color`?"),
        ("BALL material = { type = 'glass', refraction_index = 1.5 }", "did you mean `ior`?"),
        (
            "BALL material = { type = 'phong', Kd = 1, Ks = 1, n = 9 }",
            "`color`? (Also, `Ks` is `specular`, `n` is `shininess`.)",
        ),
        ("BALL material = { type = 'phong', Ka = 1 }", "`type = \"ambient\"`"),
        ("[[lights]]\ntype = 'directional'\nL = [0, 1, 0]", "opposite of L"),
    ] {
        assert!(help(text).contains(ours), "{text}: {}", help(text));
    }
    assert!(!help("defocus_angle = 0.6").contains("focus"));
}

#[test]
fn the_books_syntax_leads_to_tomls() {
    for (text, ours) in [
        ("up = (0, 1, 0)", "square brackets"),
        ("up = vec3(0,1,0);", "square brackets"),
        ("fov = 20;", "semicolon"),
        ("fov = 20 // narrow", "starts with #"),
        ("fov = 1.0/1.5", "arithmetic"),
        ("up = [0, .5, 0]", "0.5"),
    ] {
        assert!(help(text).contains(ours), "{text}: {}", help(text));
    }
}

#[test]
fn a_picture_of_nothing_but_the_sky_gets_a_warning() {
    let sky = "[background]\ngradient = { bottom = 1, top = [0.5, 0.7, 1] }\n";
    let ball = |center: &str| BALL.replace("0, 0, -1", center);
    let wall = |z: i32| format!("[[objects]]\ntype = 'plane'\npoint = [0, 0, {z}]\nnormal = [0, 0, 1]\n");
    for (objects, is_empty) in [
        (ball("0, 0, 1"), true),
        (ball("-3, 0, -1") + &ball("0, 3, -1") + &wall(2), true),
        (ball("0, 0, 1") + &ball("0.5, 0, -1"), false),
        (ball("0, 0, 1") + &wall(-2), false),
    ] {
        for projection in ["perspective", "orthographic"] {
            let folder =
                Folder::with_scene(&format!("version = 1\n{CAMERA}projection = '{projection}'\n{sky}{objects}"));
            let scene = folder.load();
            assert_eq!(scene.is_out_of_view(scene.camera(), scene.settings()), is_empty, "{objects}");
            let warnings = folder.json("render scene.toml --size 16 --samples 1")["warnings"].to_string();
            assert_eq!(warnings.contains("looks at nothing"), is_empty, "{objects}{warnings}");
        }
    }
}
