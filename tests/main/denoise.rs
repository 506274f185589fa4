//! The built-in denoiser, and the way to Open Image Denoise.

use tsuya::{Background, Camera, Denoiser, Filter, Image, Material, Scene, Shape, Texture};

use crate::support::*;

/// A ball on a fine checker, lit by a large lamp.
fn scene() -> Scene {
    let mut scene = Scene::new(Camera::look_at([0.0, 4.0, 3.0], ORIGIN));
    let checker = Texture::checker([0.1; 3], [0.9; 3]).with_transform([3.0; 2], 0.0, [0.0; 2]);
    scene.set_background(Background::color([0.1; 3]));
    scene.add(Shape::plane(ORIGIN, UP), Material::diffuse(checker));
    scene.add(Shape::sphere([0.0, 0.8, 0.0], 0.8), Material::diffuse([0.8, 0.4, 0.2]));
    scene.add(Shape::sphere([-4.0, 4.0, 0.0], 2.5), Material::emissive(4.0));
    scene
}

fn error(image: &Image, converged: &Image) -> f32 {
    let pairs = channel(image, "G").iter().zip(channel(converged, "G"));
    mean(&pairs.map(|(ours, truth)| (ours - truth).powi(2) / (truth * truth + 0.01)).collect::<Vec<_>>())
}

#[test]
fn it_lowers_the_error_and_keeps_the_brightness() {
    let mut scene = scene();
    scene.add(Shape::plane([0.0, 0.0, -1.0], [0.0, 0.0, 1.0]), Material::diffuse(0.8));
    let (converged, noisy) = (render(&scene, &sized(128, 128, 256).with_seed(1)), render(&scene, &sized(128, 128, 16)));
    let denoised = render(&scene, &sized(128, 128, 16).with_denoiser(Denoiser::Builtin));
    assert!(error(&denoised, &converged) < 0.75 * error(&noisy, &converged));
    assert_near(mean(channel(&denoised, "G")) / mean(channel(&converged, "G")), 1.0, 0.01);
}

#[test]
fn a_texture_keeps_its_edges() {
    let mut scene = furnace(head_on());
    let checker = Texture::checker([0.1; 3], [0.9; 3]).with_transform([16.0; 2], 0.0, [0.0; 2]);
    scene.add(square(0.0), Material::diffuse(checker));
    let image = render(&scene, &sized(32, 32, 4).with_denoiser(Denoiser::Builtin));
    assert!(channel(&image, "G").iter().all(|value| ((value - 0.5).abs() - 0.4).abs() < 0.03));
}

/// In even light, a checker has no noise but at its edges, which the filter leaves alone.
#[test]
fn pooled_samples_give_the_tent_filter_with_less_error() {
    let mut scene = Scene::new(head_on());
    let checker = Texture::checker([0.1; 3], [0.9; 3]).with_transform([9.3; 2], 20.0, [0.0; 2]);
    scene.set_background(Background::color([0.5; 3]));
    scene.add(square(0.0), Material::diffuse(checker));
    let tent = |samples| sized(41, 37, samples).with_filter(Filter::Tent);
    let pooled = |samples| render(&scene, &tent(samples).with_denoiser(Denoiser::Builtin));
    let converged = render(&scene, &tent(2048).with_seed(1));
    assert!(error(&pooled(8), &converged) < 0.7 * error(&render(&scene, &tent(8)), &converged));
    assert!(error(&pooled(128), &converged) < error(&render(&scene, &tent(128)), &converged));
    assert!(error(&pooled(1024), &converged) < 2e-5);
}

#[test]
fn threads_change_no_bit() {
    for filter in [Filter::Box, Filter::Tent] {
        let settings = sized(37, 21, 4).with_filter(filter).with_denoiser(Denoiser::Builtin);
        let with = |threads| bits(&render(&scene(), &settings.clone().with_threads(threads)));
        assert!(with(1) == with(3));
    }
}

#[test]
fn without_open_image_denoise_it_says_how_to_get_it() {
    let output = Folder::with_scene(SMALL_SCENE);
    let output = output.command("render scene.toml --denoise oidn").env("TSUYA_OIDN", "./absent").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("openimagedenoise"));
}

#[test]
fn a_glint_stays_as_small_as_it_was() {
    let mut scene = Scene::new(head_on());
    scene.set_background(Background::color([0.2; 3]));
    scene.add_light(tsuya::Light::sun([0.3, -0.5, -1.0], [3.0; 3], 2.0));
    for ball in 0..25 {
        let center = [ball % 5, ball / 5].map(|place| 0.37 * place as f32 - 0.75);
        scene.add(Shape::sphere([center[0], center[1], 0.0], 0.17), Material::metal(0.9, 0.0));
    }
    let whites = |denoiser| {
        let image = render(&scene, &sized(96, 96, 16).with_filter(Filter::Tent).with_denoiser(denoiser));
        channel(&image, "G").iter().filter(|&&value| value > 1.0).count()
    };
    let [plain, denoised] = [Denoiser::None, Denoiser::Builtin].map(whites);
    assert!(plain >= 2 && denoised <= 2 * plain, "{plain} became {denoised}");
}

#[test]
fn it_works_as_well_in_light_that_is_far_too_dim_or_bright() {
    let with = |radiance: f32, settings: &tsuya::Settings| {
        let mut scene = Scene::new(Camera::look_at([0.0, 4.0, 3.0], ORIGIN).with_fov(25.0));
        scene.set_background(Background::color([radiance; 3]));
        scene.add(Shape::plane(ORIGIN, UP), Material::diffuse(0.5));
        scene.add(Shape::sphere([0.0, 0.6, 0.0], 0.6), Material::diffuse(0.5));
        noise(&scene, settings) / (radiance * radiance)
    };
    let plain = with(1.0, &sized(64, 64, 4));
    for radiance in [1e-4, 1.0, 1e4] {
        let left = with(radiance, &sized(64, 64, 4).with_denoiser(Denoiser::Builtin)) / plain;
        assert!(left < 0.4, "{left} of the noise is left at {radiance}");
    }
}
