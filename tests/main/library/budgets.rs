//! Limits of time and noise, and checkpoints.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use tsuya::{Budget, Event, Renderer, Settings};

use super::*;

#[test]
fn a_limit_takes_the_place_of_the_count_of_samples() {
    let samples = |budget: Budget| budget.apply(sized(8, 8, 3)).samples();
    assert_eq!(samples(Budget::default()), 3);
    assert_eq!(samples(Budget::default().with_noise(0.02)), 4096);
    assert_eq!(samples(Budget::default().with_noise(0.02).with_time_limit(Duration::MAX)), Settings::MAX_SAMPLES);
}

#[test]
fn even_no_time_gives_every_pixel_a_sample() {
    let (scene, budget) = (ball(), Budget::default().with_time_limit(Duration::ZERO));
    let renderer = Renderer::new(&scene, &budget.apply(sized(64, 64, 1))).unwrap();
    let mut film = budget.start(&renderer, scene.camera()).unwrap();
    assert!(!film.is_covered());
    let watch = |event: Event| {
        assert!(matches!(event, Event::Progress(0.0..=1.0)), "{event:?}");
        ControlFlow::Continue(())
    };
    budget.refine(&renderer, &mut film, watch).unwrap();
    assert!(film.is_finished() && film.is_covered() && film.samples() < Settings::MAX_SAMPLES);
}

#[test]
fn a_level_of_noise_gives_the_picture_that_the_setting_does() {
    let (scene, budget) = (ball(), Budget::default().with_noise(0.05));
    let renderer = Renderer::new(&scene, &budget.apply(sized(32, 32, 1))).unwrap();
    let mut film = budget.start(&renderer, scene.camera()).unwrap();
    budget.refine(&renderer, &mut film, |_| ControlFlow::Continue(())).unwrap();
    assert!((16..4096).contains(&film.samples()));
    assert!(bits(&film.develop().unwrap()) == bits(&render(&scene, &sized(32, 32, 4096).with_noise(0.05))));
}

#[test]
fn a_stopped_render_goes_on_from_its_checkpoint_to_the_same_bits() {
    let (folder, scene, settings) = (Folder::new(), ball(), sized(48, 48, 64));
    let budget = Budget::default().with_checkpoint(folder.path("a.ckpt")).with_checkpoint_every(Duration::ZERO);
    let (renderer, saves) = (Renderer::new(&scene, &settings).unwrap(), AtomicU32::new(0));
    let mut film = budget.start(&renderer, scene.camera()).unwrap();
    let stop_at_second_save = |event: Event| match event {
        Event::Saved(_) if saves.fetch_add(1, Ordering::Relaxed) == 1 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    budget.refine(&renderer, &mut film, stop_at_second_save).unwrap();
    assert!(!film.is_finished() && saves.into_inner() == 3);
    let mut resumed = budget.start(&renderer, scene.camera()).unwrap();
    assert!(resumed.mean_samples() > 0.0 && resumed.mean_samples() == film.mean_samples());
    budget.with_checkpoint_every(Duration::MAX).refine(&renderer, &mut resumed, |_| ControlFlow::Continue(())).unwrap();
    assert!(bits(&resumed.develop().unwrap()) == bits(&render(&scene, &settings)));
}

#[test]
fn a_checkpoint_that_fails_costs_no_samples() {
    let (folder, scene, failures) = (Folder::new(), ball(), AtomicU32::new(0));
    let budget = Budget::default().with_checkpoint(folder.path("gone/a.ckpt")).with_checkpoint_every(Duration::ZERO);
    let renderer = Renderer::new(&scene, &sized(32, 32, 32)).unwrap();
    let mut film = budget.start(&renderer, scene.camera()).unwrap();
    let outcome = budget.refine(&renderer, &mut film, |event| {
        failures.fetch_add(matches!(event, Event::SaveFailed(_)).into(), Ordering::Relaxed);
        ControlFlow::Continue(())
    });
    assert_refused(outcome, ErrorKind::Output, "a.ckpt");
    assert!(failures.into_inner() > 0 && film.is_finished() && film.mean_samples() == 32.0);
}

#[test]
fn neither_a_preview_nor_a_strange_film_replaces_a_checkpoint() {
    let (folder, scene) = (Folder::new(), ball());
    folder.write("a.ckpt", "precious");
    let [renderer, other] = [(); 2].map(|()| Renderer::new(&scene, &sized(8, 8, 1)).unwrap());
    let preview = renderer.start_preview(scene.camera()).unwrap();
    assert_refused(preview.save(folder.path("a.ckpt")), ErrorKind::Invalid, "preview");
    let (budget, mut film) =
        (Budget::default().with_checkpoint(folder.path("a.ckpt")), other.start(scene.camera()).unwrap());
    let outcome = budget.refine(&renderer, &mut film, |_| ControlFlow::Continue(()));
    assert_refused(outcome, ErrorKind::Invalid, "another renderer");
    assert_eq!(folder.read("a.ckpt"), b"precious");
}
