//! Guiding, roulette and splitting, which must change a picture's noise and nothing else.

use std::ops::ControlFlow;

use tsuya::{Denoiser, Renderer, Settings};

use crate::support::*;

/// A room that is lit by way of a small spot on its ceiling, with a glass ball under a point light.
const ROOM: &str = "version = 1
camera = { from = [0, 1, 1.9], at = [0, 0.6, 0], fov = 60 }
lights = [{ type = 'spot', position = [0.8, 1.8, 1], direction = [0, 1, 0], intensity = 30, inner_angle = 20, outer_angle = 30 },
  { type = 'spot', position = [-0.5, 1.9, -0.5], direction = [0, -1, 0], intensity = 0.3, inner_angle = 5, outer_angle = 10 }]
objects = [
  { type = 'box', min = [-2, 0, -2], max = [2, 2, 2], material = { type = 'diffuse', color = 0.6 } },
  { type = 'sphere', center = [-0.5, 0.6, -0.5], radius = 0.3, material = { type = 'glass' } },
  { type = 'sphere', center = [0.6, 0.4, -0.3], radius = 0.4, material = { type = 'principled', roughness = 0.4, clearcoat = 1 } },
  { type = 'quad', corner = [-1.5, 0, 0], u = [0.6, 0, 0], v = [0, 1, 0], material = { type = 'diffuse', alpha = 0.5, emission = 0.1 } },
]";

const FOG: &str = "version = 1
camera = { from = [0, 0, 5], at = [0, 0, 0], fov = 20 }
lights = [{ type = 'point', position = [0, 1.3, 0], intensity = 5 }]
objects = [{ type = 'box', min = [-2, -2, -2], max = [2, 2, 2], material = { type = 'boundary', medium = { scattering = [0.3, 0.5, 0.7] } } }]";

fn small(samples: u32) -> Settings {
    sized(96, 96, samples).with_max_depth(6)
}

#[test]
fn guiding_keeps_the_mean_and_takes_most_of_the_noise() {
    for (text, noise_left) in [(ROOM, 0.25), (FOG, 0.5)] {
        let (scene, plain) = (Folder::with_scene(text).load(), small(32).with_guiding(false));
        let [guided, traced] = [small(32), plain.clone().with_samples(1024)].map(|settings| render(&scene, &settings));
        for name in ["R", "B"] {
            assert_near(mean(channel(&guided, name)) / mean(channel(&traced, name)), 1.0, 0.03);
        }
        assert!(noise(&scene, &small(32)) < noise_left * noise(&scene, &plain));
    }
}

#[test]
fn a_picture_with_little_noise_is_not_guided() {
    let scene = Folder::with_scene(SMALL_SCENE).load();
    let settings = small(4).with_caustics(false);
    assert!(bits(&render(&scene, &settings)) == bits(&render(&scene, &settings.with_guiding(false))));
}

#[test]
fn threads_shards_and_resuming_change_no_bit() {
    let folder = Folder::with_scene(ROOM);
    let run =
        |flags: &str| folder.run(&format!("render scene.toml --size 96 --max-depth 6 --denoise builtin {flags}"), 0);
    // The second stage starts at 64, and a new photon map at every 16.
    run("--samples 70 --threads 1 -o whole.npy");
    for samples in [3, 21, 70] {
        run(&format!("--samples {samples} --threads 3 --checkpoint a.ckpt -o resumed.npy"));
    }
    for shard in [1, 2] {
        run(&format!("--samples 70 --shard {shard}/2 --checkpoint {shard}.ckpt"));
    }
    folder.run("merge 1.ckpt 2.ckpt -o merged.npy", 0);
    assert!(
        folder.read("whole.npy") == folder.read("resumed.npy") && folder.read("whole.npy") == folder.read("merged.npy")
    );
    folder.fails(
        "render scene.toml --size 96 --max-depth 6 --denoise builtin --no-guiding --checkpoint a.ckpt -o a.npy",
        1,
        &["`guiding`"],
    );
}

#[test]
fn a_render_that_is_stopped_while_it_learns_goes_on_to_the_same_bits() {
    let scene = Folder::with_scene(ROOM).load();
    let renderer = Renderer::new(&scene, &small(4)).unwrap();
    let mut film = renderer.start(scene.camera()).unwrap();
    renderer.refine(&mut film, |_| ControlFlow::Break(())).unwrap();
    assert_eq!(film.samples(), 0);
    // Stopped at every chance, it still gets on.
    (0..50).for_each(|_| renderer.refine(&mut film, |_| ControlFlow::Break(())).unwrap());
    assert!(film.is_finished());
    renderer.refine(&mut film, |_| ControlFlow::Continue(())).unwrap();
    assert!(bits(&film.develop().unwrap()) == bits(&render(&scene, &small(4))));
}

#[test]
fn explain_accounts_for_the_light_of_all_branches() {
    let scene = Folder::with_scene(ROOM).load();
    let settings = small(24).with_denoiser(Denoiser::None);
    let (renderer, image, mut has_split) =
        (Renderer::new(&scene, &settings).unwrap(), render(&scene, &settings), false);
    for pixel @ [x, y] in [[10, 10], [80, 5], [36, 70], [60, 55], [48, 90], [15, 60]] {
        let explanation = renderer.explain(&scene, scene.camera(), pixel).unwrap();
        assert_eq!(explanation.color(), image.pixel(x, y));
        let sum: f32 = explanation.sources().iter().map(|(_, light)| light[1]).sum();
        assert_near(sum / explanation.color()[1], 1.0, 1e-4);
        has_split |= explanation.to_text().contains("split off");
    }
    assert!(has_split);
}
