//! The studios, and how a draft spends its samples and filters its textures.

use tsuya::{Background, Camera, Choice, Look, Material, Quality, Renderer, Scene, Shape, Studio, Texture};

use crate::support::*;

fn ball(studio: Studio, camera: Camera) -> Scene {
    let mut scene = Scene::new(camera);
    scene.set_background(Background::studio(1.0, 0.0).with_style(studio).with_transparent(true));
    scene.add(Shape::sphere(ORIGIN, 1.0), Material::diffuse(0.5));
    scene
}

#[test]
fn every_studio_exposes_a_model_well_and_the_flat_one_shows_its_colour() {
    for &studio in Studio::ALL {
        let image = render(&ball(studio, head_on()), &sized(24, 24, 32));
        let light = mean(channel(&image, "G")) / mean(channel(&image, "A")) / 0.5;
        let range = match studio {
            Studio::Flat => 0.99..1.01,
            Studio::Dramatic => 0.25..0.6,
            _ => 0.45..0.9,
        };
        assert!(range.contains(&light), "{studio}: {light}");
    }
}

#[test]
fn the_studio_turns_with_the_cameras_up() {
    let cameras = [([0.0, 1.0, 5.0], UP), ([0.0, -5.0, 1.0], [0.0, 0.0, 1.0]), ([0.0, -1.0, 5.0], [0.0, -1.0, 0.0])];
    let [upright, others @ ..] = cameras
        .map(|(from, up)| render(&ball(Studio::Soft, Camera::look_at(from, ORIGIN).with_up(up)), &sized(6, 6, 2048)));
    for other in others {
        channel(&other, "G")
            .iter()
            .zip(channel(&upright, "G"))
            .for_each(|(&own, &wanted)| assert_near(own, wanted, 0.02));
    }
}

#[test]
fn a_scene_file_names_its_studio_and_a_flag_replaces_it() {
    let with = |studio: &str| Folder::with_scene(&SMALL_SCENE.replace("color = 0.5", &format!("studio = {studio}")));
    assert!(bits(&with("true").render()) == bits(&with("'soft'").render()));
    assert!(bits(&with("true").render()) != bits(&with("'outdoor'").render()));
    with("'dramatc'").fails("render scene.toml", 1, &["dramatic"]);
    let folder = with("'soft'");
    folder.run("render scene.toml --studio flat -o a.exr", 0);
    assert_near(read_exr(folder.path("a.exr"))["G"][8 * 24 + 12], 0.4, 1e-3);
}

#[test]
fn a_draft_spends_its_samples_where_the_noise_is_unless_a_count_is_given() {
    let look = Look::default().with_size(128, 128).with_quality(Quality::Draft).with_zoom(0.4);
    let scene = Scene::load_bytes("brick.obj", BRICK, &look).unwrap();
    let counts = |settings: &tsuya::Settings| {
        let renderer = Renderer::new(&scene, settings).unwrap();
        let mut film = renderer.start_preview(scene.camera()).unwrap();
        renderer.refine(&mut film, |_| std::ops::ControlFlow::Continue(())).unwrap();
        (film.mean_samples(), film.samples())
    };
    let (mean, most) = counts(scene.settings());
    assert!(most == scene.settings().samples() && mean < 0.75 * f64::from(most), "{mean} of {most}");
    assert_eq!(counts(&scene.settings().clone().with_samples(5)), (5.0, 5));
}

#[test]
fn a_fine_texture_is_averaged_over_the_pixel_in_linear_light() {
    let folder = Folder::new();
    let checks = image::RgbImage::from_fn(510, 257, |x, y| image::Rgb([255 * ((x + y) % 2) as u8; 3]));
    checks.save(folder.path("checks.png")).unwrap();
    let mut scene = furnace(head_on());
    scene.add(square(0.0), Material::diffuse(Texture::load(folder.path("checks.png")).unwrap().with_nearest(true)));
    assert_all_near(channel(&render(&scene, &sized(24, 24, 4)), "G"), 0.5, 0.03);
    // From near by, it is as sharp as it was.
    let near = Renderer::new(&scene, &sized(24, 24, 1)).unwrap().render(&head_on().with_orthographic(0.02)).unwrap();
    assert!(channel(&near, "G").iter().all(|&value| !(0.01..0.99).contains(&value)));
}
