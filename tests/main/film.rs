//! Alpha, tone, filters, the clamp and the passes.

use std::ops::ControlFlow;

use tsuya::{Background, Camera, Filter, Light, Material, Method, Pass, Renderer, Scene, Settings, Shape, ToneMapping};

use crate::support::*;

/// A white, glowing surface over the left half of the view.
fn half_covered(background: Background) -> Scene {
    let mut scene = Scene::new(head_on());
    scene.set_background(background);
    scene.add(square(0.0).scaled([9.0; 3]).translated([-9.0, 0.0, 0.0]), Material::emissive(1.0));
    scene
}

#[test]
fn an_edge_against_a_transparent_background_has_no_fringe() {
    let image = render(&half_covered(Background::color([0.0, 1.0, 0.0]).with_transparent(true)), &sized(1, 1, 64));
    assert_all_near(&center(&image), 0.5, 1e-6);
    assert_eq!(png(&image).get_pixel(0, 0).0, [255, 255, 255, 128]);
}

#[test]
fn a_half_clear_surface_has_half_the_alpha_under_both_methods() {
    let mut scene = Scene::new(head_on());
    scene.set_background(Background::color(WHITE).with_transparent(true));
    scene.add(square(0.0), Material::unlit(0.8).with_alpha(0.5));
    for method in [Method::Path, Method::Phong] {
        let [red, .., alpha] = center(&render(&scene, &sized(1, 1, 256).with_method(method)));
        assert_all_near(&[red / 0.8, alpha], 0.5, 0.005);
    }
}

#[test]
fn tone_mapping_spares_the_backdrop_and_linear_files() {
    for (tone_mapping, method, white) in
        [(ToneMapping::Neutral, Method::Path, 240), (ToneMapping::Agx, Method::Phong, 202)]
    {
        let settings = sized(3, 3, 256).with_tone_mapping(tone_mapping).with_method(method);
        let image = render(&half_covered(Background::color(WHITE)), &settings);
        let [object, edge, backdrop] = [0, 1, 2].map(|x| png(&image).get_pixel(x, 0)[1]);
        assert!(
            object.abs_diff(white) <= 1 && edge.abs_diff(white.midpoint(255)) <= 3 && backdrop == 255,
            "{object} {edge} {backdrop}"
        );
        assert_all_near(channel(&image, "R"), 1.0, 0.0);
    }
}

#[test]
fn exposure_doubles_the_light_at_each_stop() {
    let folder = Folder::with_scene(&SMALL_SCENE.replace("width", "exposure = 2\ntone_mapping = \"agx\"\nwidth"));
    assert_eq!(folder.render().pixel(0, 0), [2.0, 2.0, 2.0, 1.0]);
    folder.run("render scene.toml --exposure -1 --tone-mapping none --clamp 5 -o a.exr", 0);
    assert_eq!(read_exr(folder.path("a.exr"))["R"][0], 0.25);
    folder.fails("render scene.toml --exposure 100", 2, &["out of range"]);
}

#[test]
fn each_filter_lets_its_share_across_an_edge() {
    // Half a pixel from the centre: nothing of the box, an eighth of the tent, and the bell's tail past one deviation.
    for (filter, share) in [(Filter::Box, 0.0), (Filter::Tent, 0.125), (Filter::Gaussian, 0.155)] {
        for method in [Method::Path, Method::Phong] {
            let image = render(
                &half_covered(Background::default()),
                &sized(32, 32, 256).with_filter(filter).with_method(method),
            );
            let column = |x: u32| mean(&(0..32).map(|y| image.pixel(x, y)[0]).collect::<Vec<_>>());
            assert_all_near(&[column(16), 1.0 - column(15)], share, 0.004);
            assert_eq!((column(13), column(18)), (1.0, 0.0));
        }
    }
}

#[test]
fn the_clamp_dims_only_light_that_has_bounced_twice() {
    let mut scene = floor_speck();
    scene.add_light(Light::point([0.0, 0.5, 0.0], [25.0; 3]));
    scene.add(Shape::plane(UP, UP), Material::diffuse(0.5));
    let light = |settings: Settings| center(&render(&scene, &settings))[0];
    let settings = sized(1, 1, 256).with_max_depth(3);
    assert!(light(settings.clone()) > 52.0);
    assert_near(light(settings.with_clamp(0.01)), 50.01, 0.005);
}

#[test]
fn depths_and_ids_are_never_blended_and_look_past_what_is_mostly_clear() {
    let mut scene = Scene::new(
        Camera::look_at(ORIGIN, [0.0, 0.0, -1.0]).with_fov(2.0 * 1.5_f32.atan().to_degrees()).with_aperture(0.3),
    );
    scene.add(
        Shape::quad([-99.0, -99.0, -5.0], [198.0, 0.0, 0.0], [0.0, 101.0, 0.0]),
        Material::diffuse([0.2, 0.4, 0.6]),
    );
    scene.add(Shape::quad([0.4, -9.0, -2.0], [9.0, 0.0, 0.0], [0.0, 9.9, 0.0]), Material::default().with_alpha(0.5));
    scene.add(Shape::plane([0.0, 0.0, -1.0], [0.0, 0.0, 1.0]), Material::default().with_alpha(0.49));
    let passes = [Pass::Distance, Pass::Z, Pass::Id, Pass::Normal, Pass::Albedo];
    for method in [Method::Path, Method::Phong] {
        let image = render(
            &scene,
            &passes
                .into_iter()
                .fold(sized(3, 3, 16).with_filter(Filter::Gaussian).with_method(method), Settings::with_pass),
        );
        assert_eq!(channel(&image, "id"), [0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 1.0, 1.0, 2.0]);
        assert_eq!(channel(&image, "Z")[0], f32::INFINITY);
        channel(&image, "Z")[3..]
            .iter()
            .zip([5.0, 5.0, 2.0, 5.0, 5.0, 2.0])
            .for_each(|(&z, expected)| assert_near(z, expected, 1e-5));
        assert_near(channel(&image, "distance")[5], 2.828, 1e-3);
        assert_near(channel(&image, "albedo.G")[6], 0.4, 0.03);
        assert_near(channel(&image, "normal.Z")[6], 1.0, 0.07);
    }
}

#[test]
fn a_renderer_refuses_anothers_film_and_an_image_of_a_shard() {
    let (scene, settings) = (furnace(head_on()), sized(32, 32, 1));
    let [own, other] = [settings.clone(), settings.with_shard(1, 2)].map(|own| Renderer::new(&scene, &own).unwrap());
    let refined = other.refine(&mut own.start(scene.camera()).unwrap(), |_| ControlFlow::Continue(()));
    assert_eq!(refined.unwrap_err().kind(), tsuya::ErrorKind::Invalid);
    assert_eq!(other.render(scene.camera()).unwrap_err().kind(), tsuya::ErrorKind::Invalid);
}
