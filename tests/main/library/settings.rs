//! Changing the settings of a renderer that is built.

use tsuya::{Choice, Denoiser, Device, Filter, Method, Pass, Renderer, SimdLevel, ToneMapping, Visibility};

use super::*;

#[test]
fn new_settings_give_the_bits_of_a_new_renderer() {
    let (scene, start) = (ball(), sized(20, 20, 4));
    let (mut renderer, phong) = (Renderer::new(&scene, &start).unwrap(), start.clone().with_method(Method::Phong));
    for settings in [
        phong.clone().with_shadows(false).with_visibility(Visibility::DepthBuffer),
        phong.clone().with_occlusion(1.0).with_outlines(true),
        phong.with_visibility(Visibility::Tree),
        sized(33, 17, 6).with_seed(7).with_max_depth(2).with_filter(Filter::Gaussian).with_pass(Pass::Id),
        start.clone().with_denoiser(Denoiser::Builtin).with_tone_mapping(ToneMapping::Agx).with_exposure(1.0),
        sized(20, 20, 64).with_noise(0.05).with_clamp(0.1).with_simd(renderer.simd()),
        start,
    ] {
        renderer.set_settings(&settings).unwrap();
        let (image, fresh) = (renderer.render(scene.camera()).unwrap(), render(&scene, &settings));
        assert!(bits(&image) == bits(&fresh) && image.to_rgba8() == fresh.to_rgba8(), "{settings:?}");
    }
}

#[test]
fn the_threads_change() {
    let scene = ball();
    let mut renderer = Renderer::new(&scene, &sized(8, 8, 1).with_threads(1)).unwrap();
    renderer.set_settings(&sized(8, 8, 1).with_threads(3)).unwrap();
    let threads = std::sync::OnceLock::new();
    let count = |done| (threads.set(rayon::current_num_threads()), go_on(done)).1;
    renderer.render_with_progress(scene.camera(), count).unwrap();
    assert_eq!(threads.get(), Some(&3));
}

#[test]
fn what_cannot_change_is_refused_and_leaves_the_renderer_as_it_was() {
    let mut renderer = Renderer::new(&ball(), &sized(8, 8, 1)).unwrap();
    assert_refused(renderer.set_settings(&sized(0, 9, 1)), ErrorKind::Invalid, "width");
    assert_refused(renderer.set_settings(&sized(9, 9, 1).with_device(Device::Gpu)), ErrorKind::Invalid, "device");
    for &level in SimdLevel::ALL {
        if level != renderer.simd() {
            let kind =
                if SimdLevel::available().any(|own| own == level) { ErrorKind::Invalid } else { ErrorKind::Machine };
            assert_refused(renderer.set_settings(&sized(9, 9, 1).with_simd(level)), kind, "SIMD level");
        }
    }
    assert_eq!(renderer.settings().size(), [8, 8]);
}

#[test]
fn a_film_takes_more_samples_but_none_of_another_picture() {
    let (scene, more) = (ball(), sized(20, 20, 9));
    let mut renderer = Renderer::new(&scene, &sized(20, 20, 4)).unwrap();
    let mut film = renderer.start(scene.camera()).unwrap();
    renderer.refine(&mut film, go_on).unwrap();
    for other in
        [more.clone().with_seed(1), more.clone().with_pass(Pass::Z), more.clone().with_shard(1, 2), sized(9, 9, 9)]
    {
        renderer.set_settings(&other).unwrap();
        assert_refused(renderer.refine(&mut film, go_on), ErrorKind::Invalid, "other settings");
    }
    renderer.set_settings(&more).unwrap();
    renderer.refine(&mut film, go_on).unwrap();
    assert_refused(film.set_exposure(f32::NAN), ErrorKind::Invalid, "exposure");
    film.set_exposure(1.0).unwrap();
    assert!(bits(&film.develop().unwrap()) == bits(&render(&scene, &more.with_exposure(1.0))));
}
