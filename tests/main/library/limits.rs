//! A deadline and a limit on memory.

use std::time::{Duration, Instant};

use tsuya::{Denoiser, Limits, Look, Reason, Renderer};

use super::*;

#[test]
fn limits_hold_from_loading_to_the_picture() {
    let folder = Folder::new();
    folder.write("a.obj", BRICK);
    folder.write("long.obj", format!("{BRICK}{}", "\n".repeat(2 << 20)));
    folder.write("dense.obj", format!("{BRICK}{}", "f 1 2 3\n".repeat(20_000)));
    let render = |name: &str, side, limits| {
        let scene = Scene::load_with(folder.path(name), &Look::default().with_size(side, side).with_limits(limits))?;
        Renderer::new(&scene, scene.settings())?.render(scene.camera())
    };
    let (small, late) = (Limits::default().with_max_memory(1 << 20), Limits::default().with_deadline(Instant::now()));
    assert!(render("a.obj", 16, small).is_ok());
    for (outcome, kind, reason, phrase) in [
        (render("long.obj", 16, small), ErrorKind::Input, Reason::TooLarge, "can't be used"),
        (render("dense.obj", 16, small), ErrorKind::Machine, Reason::TooLarge, "can't be built"),
        (render("a.obj", 200, small), ErrorKind::Machine, Reason::TooLarge, "at 200x200"),
        (render("a.obj", 16, late), ErrorKind::Input, Reason::Timeout, "deadline"),
        (render("gone.obj", 16, small), ErrorKind::Input, Reason::Io, "can't be read"),
    ] {
        assert_eq!(outcome.as_ref().err().map(tsuya::Error::reason), Some(reason), "{phrase}");
        assert_refused(outcome, kind, phrase);
    }
}

#[test]
fn at_a_deadline_a_film_needs_a_sample_in_every_pixel() {
    let (scene, settings) = (ball(), sized(32, 32, 1));
    let mut renderer = Renderer::new(&scene, &settings).unwrap();
    let [mut empty, mut covered] = [(); 2].map(|()| renderer.start_preview(scene.camera()).unwrap());
    renderer.refine(&mut covered, |_| ControlFlow::Continue(())).unwrap();
    renderer
        .set_settings(&settings.with_samples(64).with_limits(Limits::default().with_deadline(Instant::now())))
        .unwrap();
    assert_eq!(renderer.refine(&mut empty, |_| ControlFlow::Continue(())).unwrap_err().reason(), Reason::Timeout);
    renderer.refine(&mut covered, |_| ControlFlow::Continue(())).unwrap();
    assert!(covered.is_finished() && covered.samples() == 1 && covered.warnings()[0].contains("deadline"));
}

#[test]
fn a_picture_that_is_late_goes_without_denoising() {
    let (scene, settings) = (ball(), sized(64, 64, 1).with_denoiser(Denoiser::Builtin));
    let mut renderer = Renderer::new(&scene, &settings).unwrap();
    let mut film = renderer.start_preview(scene.camera()).unwrap();
    renderer.refine(&mut film, |_| ControlFlow::Continue(())).unwrap();
    let denoised = film.develop().unwrap();
    let late = Limits::default().with_deadline(Instant::now() - Duration::from_secs(1));
    renderer.set_settings(&settings.with_limits(late)).unwrap();
    renderer.refine(&mut film, |_| ControlFlow::Continue(())).unwrap();
    let noisy = film.develop().unwrap();
    assert!(film.warnings()[0].contains("denoising") && bits(&noisy) != bits(&denoised));
    assert_near(mean(channel(&noisy, "R")), mean(channel(&denoised, "R")), 0.01);
}
