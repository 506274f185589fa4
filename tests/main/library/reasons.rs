//! Checking a scene, explaining a pixel and comparing images.

use serde_json::{Value, json};
use tsuya::{Background, Check, Comparison, Method, Pixels, ProblemKind, Renderer};

use super::*;

#[test]
fn a_scene_built_in_code_is_checked_from_any_camera() {
    let (scene, settings) = (ball(), sized(32, 32, 4).with_shard(1, 2));
    let check = Check::new(&scene, scene.camera(), &settings).unwrap();
    assert!(check.problems().is_empty() && check.warnings().is_empty() && check.bytes() > 32 * 32 * 16);
    let check = check.with_warning("a\x1b[2J");
    let report: Value = serde_json::from_str(&check.to_json("\"ball\"")).unwrap();
    assert_eq!(
        [&report["input"], &report["primitives"], &report["lights"]],
        [&json!("\"ball\""), &json!({ "flat_faces": 1, "spheres": 1 }), &json!({ "background": 1, "point": 1 })]
    );
    assert!(check.to_text("ball").ends_with("warning: a\\u{1b}[2J\nno problem found\n"));

    let inside = Camera::look_at(ORIGIN, [0.0, 0.0, 1.0]);
    let check = Check::new(&scene, &inside, &settings).unwrap();
    assert_eq!(check.problems()[0].kind(), ProblemKind::Inside);
    assert!(check.problems()[0].message().contains("object 1 (sphere)"));
    let renderer = Renderer::new(&scene, &sized(8, 8, 1)).unwrap();
    assert!(renderer.render(&inside).unwrap().is_blank() && !renderer.render(scene.camera()).unwrap().is_blank());
    assert_refused(Check::new(&scene, &inside.with_fov(0.0), &settings), ErrorKind::Invalid, "fov");
}

#[test]
fn an_explanation_adds_up_to_its_pixel() {
    let scene = ball();
    let renderer = Renderer::new(&scene, &sized(33, 33, 16)).unwrap();
    let (told, image) = renderer.explain_with_image(&scene, scene.camera(), [16, 16]).unwrap();
    assert!(bits(&image) == bits(&renderer.render(scene.camera()).unwrap()));
    assert_eq!((told.pixel(), told.samples(), told.color()), ([16, 16], 16, image.pixel(16, 16)));
    assert_near(told.sources().iter().map(|(_, light)| light[0]).sum(), told.color()[0], 1e-5);
    assert!(told.sources().iter().any(|&(name, _)| name == "light 1 (point)"));
    assert_near(told.depth().unwrap(), 3.0, 0.01);
    assert!(told.to_text().contains("object 1 (sphere): diffuse bounce"));
    assert_eq!(told.to_json(), renderer.explain(&scene, scene.camera(), [16, 16]).unwrap().to_json());
    assert!(told.to_svg(&image).unwrap().contains(&told.caption()[0].0));
    assert_refused(told.to_svg(&render(&scene, &sized(8, 8, 1))), ErrorKind::Invalid, "33x33");
}

#[test]
fn the_strokes_start_at_the_pixel() {
    let scene = ball();
    let renderer = Renderer::new(&scene, &sized(33, 33, 1).with_method(Method::Phong)).unwrap();
    let strokes = renderer.explain(&scene, scene.camera(), [16, 12]).unwrap().strokes();
    assert_eq!(strokes.iter().map(|stroke| stroke.label()).collect::<Vec<_>>(), ["L", "R", "N"]);
    let [tail, head] = strokes[0].ends();
    assert!(glam::Vec2::from(tail).abs_diff_eq(glam::vec2(16.5, 12.5), 1e-2) && head[1] < tail[1]);
    assert!(!strokes[0].is_dashed() && strokes[0].color() != strokes[2].color());
}

#[test]
fn explaining_the_wrong_thing_is_no_panic() {
    let (scene, settings) = (ball(), sized(32, 32, 4));
    let renderer = Renderer::new(&scene, &settings).unwrap();
    assert_refused(renderer.explain(&scene, scene.camera(), [32, 0]), ErrorKind::Invalid, "outside");
    let text = renderer.explain(&Scene::new(head_on()), scene.camera(), [16, 16]).unwrap().to_text();
    assert!(text.contains("an object") && text.contains("a light"), "{text}");
    let renderer = Renderer::new(&scene, &settings.with_shard(2, 4)).unwrap();
    assert_refused(renderer.explain(&scene, scene.camera(), [0, 0]), ErrorKind::Invalid, "shard");
}

#[test]
fn an_image_is_compared_with_a_file() {
    let grey = |level: f32, width: u32| {
        let mut scene = Scene::new(head_on());
        scene.set_background(Background::color([level; 3]));
        render(&scene, &sized(width, 8, 1))
    };
    let folder = Folder::new();
    grey(0.3, 16).save(folder.path("a.exr")).unwrap();
    let reference = Pixels::load(folder.path("a.exr")).unwrap();
    let comparison = Comparison::new(Pixels::from(&grey(0.33, 16)), reference.clone()).unwrap();
    assert_near(comparison.mean_ratio() as f32, 1.1, 1e-5);
    assert_near(comparison.relative_mse() as f32, 0.009, 1e-5);
    assert_near(comparison.block_error() as f32, 0.009_f32.sqrt(), 1e-5);
    let [red, _, blue] = image::load_from_memory(&comparison.to_png()).unwrap().into_rgb8()[(15, 7)].0;
    assert!(red > blue && comparison.invalid_values() == 0);
    assert_refused(Comparison::new(Pixels::from(&grey(0.3, 9)), reference), ErrorKind::Input, "a.exr is 16x8");
}
