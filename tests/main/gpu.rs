//! The GPU against the CPU. Both take the same random numbers, so a single sample of a pixel must agree, and each pixel is
//! a seeded input to the WGSL and to the Rust.

use std::io::Write;
use std::ops::ControlFlow;

use tsuya::{Device, Film, Image, Look, Method, Pass, Renderer, Scene, Settings};

use crate::support::*;

/// `TSUYA_REQUIRE_GPU` makes it a failure to have none.
pub fn has_adapter() -> bool {
    let is_there = !tsuya_gpu::adapters().is_empty();
    if !is_there {
        assert!(std::env::var_os("TSUYA_REQUIRE_GPU").is_none(), "there is no GPU adapter");
        // The test runner would hide what `eprintln` writes.
        _ = writeln!(std::io::stderr(), "skipped: there is no GPU adapter");
    }
    is_there
}

fn with_passes(settings: Settings) -> Settings {
    <Pass as tsuya::Choice>::ALL.iter().copied().fold(settings, Settings::with_pass)
}

/// Of each object, and of the background, this `share` of the pixels must agree in every channel. Rounding sends the
/// rest another way at an edge or a threshold.
#[track_caller]
fn assert_agree(scene: &Scene, settings: &Settings, share: f32) {
    let plain = settings.clone().with_guiding(false).with_caustics(false);
    let [cpu, gpu] = [Device::Cpu, Device::Gpu].map(|device| render(scene, &plain.clone().with_device(device)));
    let names = ["R", "G", "B", "A", "Z", "distance", "normal.X", "normal.Y", "albedo.R", "albedo.B", "id"];
    let of_surface = ["object", "position.X", "position.Z", "surface-normal.Y", "camera-normal.Z", "uv.U", "uv.V"];
    let pairs: Vec<_> =
        names.into_iter().chain(of_surface).filter_map(|name| cpu.channel(name).zip(gpu.channel(name))).collect();
    let agrees =
        |at: usize| pairs.iter().all(|(a, b)| a[at] == b[at] || (a[at] - b[at]).abs() <= 1e-3 * a[at].abs().max(1.0));
    let ids = render(scene, &settings.clone().with_samples(1).with_pass(Pass::Id));
    for id in scene.names().map(|(id, _)| id).chain([0]) {
        let own = (0..pairs[0].0.len()).filter(|&at| channel(&ids, "id")[at] == id as f32);
        let (count, agreeing) = (own.clone().count(), own.filter(|&at| agrees(at)).count());
        assert!(agreeing as f32 + 1.0 >= share * count as f32, "{agreeing} of {count} pixels of object {id} agree");
    }
    pairs.iter().for_each(|(cpu, gpu)| assert_bounded(cpu, gpu, 1.0 - share));
    assert!(mean(channel(&gpu, "G")) > 0.02);
}

/// A sample that went another way is still a sample of the same picture. So the GPU's values stay near the range of the
/// CPU's, and all differences together are at most half this `share` of the channel.
#[track_caller]
fn assert_bounded(cpu: &[f32], gpu: &[f32], share: f32) {
    let finite = || cpu.iter().copied().filter(|value| value.is_finite());
    let (least, most) = (finite().fold(0.0, f32::min), finite().fold(0.0, f32::max));
    let (range, has_misses) = (1.5 * least - 1e-3..=1.5 * most + 1e-3, cpu.contains(&f32::INFINITY));
    let stray = gpu.iter().find(|&value| !(range.contains(value) || has_misses && *value == f32::INFINITY));
    assert_eq!(stray, None, "the CPU's values are within {range:?}");
    let difference: f32 = cpu.iter().zip(gpu).map(|(a, b)| (a - b).abs()).filter(|own| own.is_finite()).sum();
    let total: f32 = finite().map(f32::abs).sum();
    assert!(difference <= 0.5 * share * total + 1e-3, "they differ by {difference} of {total}");
}

const MATERIALS: [&str; 28] = [
    "type = 'diffuse'",
    "type = 'diffuse', scatter = 'ball', alpha = 0.6",
    "type = 'metal'",
    "type = 'metal', fuzz = 0.4",
    "type = 'phong', specular = 0.6, shininess = 20",
    "type = 'glass', attenuation_color = [0.2, 0.6, 0.9]",
    "type = 'glass', fresnel = 'schlick', color = [0.9, 0.5, 0.5]",
    "type = 'glass', thin = true",
    "type = 'glass', roughness = 0.4",
    "type = 'glass', roughness = 0.6, anisotropy = 0.7, rotation = 30, fresnel = 'none'",
    "type = 'conductor', color = [0.9, 0.6, 0.2]",
    "type = 'conductor', roughness = 0.7, anisotropy = 0.5, rotation = 70",
    "type = 'conductor', roughness = 0.3, eta = [0.2, 0.9, 1.1], k = [3.9, 2.4, 2.1]",
    "type = 'conductor', roughness = 0.5, compensate = false, bump = { file = 'map.png', strength = 0.03 }",
    "type = 'principled', color = { file = 'map.png', scale = 3, wrap = 'mirror' }, metallic = 0.4",
    "type = 'principled', roughness = 0, transmission = 0.7, specular_color = [1, 0.5, 0.2]",
    "type = 'principled', roughness = 0.4, transmission = 0.8",
    "type = 'principled', roughness = 0.4, transmission = 0.8, thin = true",
    "type = 'principled', roughness = 0, transmission = 1, thin = true, clearcoat = 1",
    "type = 'principled', clearcoat = 0.8, clearcoat_roughness = 0.3, clearcoat_normal = 'map.png', sheen_color = 0.7",
    "type = 'principled', metallic = 0.8, roughness = 0.2, anisotropy = 0.7, rotation = 30, anisotropy_direction = 'map.png', clearcoat = 0.5",
    "type = 'principled', metallic = 0.5, roughness = 0.3, iridescence = 0.8, iridescence_thickness = { checker = [250, 600] }",
    "type = 'principled', roughness = 0.3, transmission = 1, iridescence = 1, iridescence_ior = 1.8, anisotropy = 0.4, sheen_color = 0.5",
    "type = 'principled', roughness = 0, transmission = 1, clearcoat = 1",
    "type = 'principled', diffuse_transmission = 0.6, diffuse_transmission_color = [0.3, 0.9, 0.2], thin = true",
    "type = 'principled', diffuse_transmission = 0.8, attenuation_color = [0.9, 0.5, 0.2]",
    "type = 'principled', unlit = true, color = { checker = [0.1, 0.9] }, alpha = 'map.png', alpha_cutoff = 0.3",
    "type = 'mix', amount = 0.3, materials = [{ type = 'metal' }, { type = 'diffuse', normal = 'map.png' }]",
];

#[test]
fn every_material_scatters_as_on_the_cpu() {
    if !has_adapter() {
        return;
    }
    let mut text = "version = 1
camera = { from = [2.5, 2, 9], at = [2.5, 2, 0], projection = 'orthographic', height = 5 }
background = { gradient = { bottom = [0.9, 0.3, 0], top = [0, 0.6, 1] } }
lights = [{ type = 'directional', direction = [1, -2, -2], intensity = 1, angle = 40 }, { type = 'point', position = [2, 2, -3], intensity = 9 }]"
        .to_owned();
    for (at, material) in MATERIALS.iter().enumerate() {
        text += &format!(
            "\n[[objects]]\ntype = 'sphere'\ncenter = [{}, {}, 0]\nradius = 0.45\nmaterial = {{ {material} }}",
            at % 6,
            at / 6
        );
    }
    let folder = Folder::with_scene(&text);
    folder.write("map.png", png_file(&[[40, 120, 230], [200, 150, 250], [120, 90, 210]]));
    assert_agree(&folder.load(), &sized(150, 100, 1).with_max_depth(4).with_seed(1 << 40 | 7), 0.97);
}

#[test]
fn it_says_that_it_sends_no_photons() {
    if !has_adapter() {
        return;
    }
    let folder = speck(
        [0.0; 2],
        "lights = [{ type = 'point', position = [0, 3, 0], intensity = 1 }]
objects = [{ type = 'sphere', center = [0, 0, 0], radius = 1, material = { type = 'metal' } }]",
    );
    for (flag, warns) in [("", true), ("--no-caustics", false)] {
        let report = folder.json(&format!("render scene.toml --size 8 --samples 1 --device gpu -o a.exr {flag}"));
        assert_eq!(report["warnings"].to_string().contains("no photons"), warns);
    }
}

#[test]
fn media_bodies_motion_and_solid_textures_are_as_on_the_cpu() {
    if !has_adapter() {
        return;
    }
    assert_agree(&Folder::with_scene(crate::media::MEDLEY).load(), &sized(120, 80, 1).with_max_depth(6), 0.95);
}

#[test]
fn every_light_and_shape_shines_as_on_the_cpu() {
    if !has_adapter() {
        return;
    }
    let points: String =
        (0..9).map(|x| format!("{{ type = 'point', position = [{x}, 3, 1], intensity = 0.5 }},")).collect();
    let text = format!("version = 1
camera = {{ from = [0, 4, 7], at = [0, 0, 0], aperture = 0.2 }}
background = {{ studio = true, rotation = 50, intensity = 0.3 }}
lights = [{points} {{ type = 'ambient', intensity = 0.1 }}, {{ type = 'directional', direction = [1, -1, 0], intensity = 0.2 }},
  {{ type = 'spot', position = [0, 3, 2], direction = [0, -1, 0], intensity = 5 }}]
materials.lamp = {{ type = 'emissive', radiance = [3, 2, 1] }}
objects = [
  {{ type = 'plane', point = [0, 0, 0], normal = [0, 1, 0] }},
  {{ type = 'sphere', center = [-3, 1, 0], radius = 0.4, material = 'lamp' }},
  {{ type = 'sphere', center = [0, 0, 0], radius = 0.3, scale = [1, 2, 1], translate = [-2, 1, 2], material = 'lamp' }},
  {{ type = 'cylinder', from = [-1.5, 0.2, 0], to = [-1, 1.2, 0], radius = 0.3, material = 'lamp' }},
  {{ type = 'quad', corner = [0, 0.2, -1], u = [1, 0, 0], v = [0, 1, 0], material = 'lamp' }},
  {{ type = 'disk', center = [2, 1, 0], normal = [0, -1, 1], radius = 0.5, material = {{ type = 'diffuse', emission = 2, two_sided = true }} }},
  {{ type = 'model', file = 'brick.obj', scale = 0.5, translate = [1, 0.2, 2], material = 'lamp' }},
]");
    let folder = Folder::with_scene(&text);
    folder.write("brick.obj", BRICK);
    let settings =
        Settings::default().with_size(128, 80).with_samples(1).with_max_depth(3).with_filter(tsuya::Filter::Gaussian);
    assert_agree(&folder.load(), &settings.with_clamp(2.0), 0.97);
}

#[test]
fn the_ray_caster_and_every_pass_agree_on_a_model() {
    if !has_adapter() {
        return;
    }
    let folder = Folder::new();
    folder.write("a.xyz", "3\n\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n");
    let look = Look::default()
        .with_size(72, 56)
        .with_method(Method::Phong)
        .with_outlines(true)
        .with_occlusion(true)
        .with_transparent(true);
    let scene = Scene::load_with(folder.path("a.xyz"), &look).unwrap();
    assert_agree(&scene, &with_passes(scene.settings().clone()), 0.97);
}

#[test]
fn the_backdrop_in_glass_and_mirrors_agrees() {
    if !has_adapter() {
        return;
    }
    let objects = "objects = [
        { type = 'sphere', center = [-1, 1, 0], radius = 1, material = { type = 'glass', attenuation_color = [1, 0.8, 0.6] } },
        { type = 'box', min = [0.2, 0.01, -1], max = [1.8, 2, 0], material = { type = 'conductor', roughness = 0.4 } }]";
    for backdrop in
        ["backdrop = [0.8, 0.3, 0.2], floor = { reach = 3 }", "transparent = true, floor = {}", "backdrop = 0.5"]
    {
        let camera = "camera = { from = [1, 3, 6], at = [0, 1, 0], up = [0.2, 1, 0] }";
        let folder = Folder::with_scene(&format!(
            "version = 1\n{camera}\nbackground = {{ studio = true, {backdrop} }}\n{objects}"
        ));
        assert_agree(&folder.load(), &sized(48, 40, 1), 0.93);
    }
    let look = Look::default().with_size(48, 40).with_wireframe(true).with_clip("front".parse().unwrap());
    let scene = Scene::load_bytes("brick.obj", BRICK, &look).unwrap();
    assert_agree(&scene, &sized(48, 40, 1), 0.95);
}

#[test]
fn samples_are_pooled_and_denoised_as_on_the_cpu() {
    if !has_adapter() {
        return;
    }
    let settings = sized(37, 21, 4).with_filter(tsuya::Filter::Tent).with_denoiser(tsuya::Denoiser::Builtin);
    assert_agree(&Folder::with_scene(SMALL_SCENE).load(), &settings, 0.9);
}

#[test]
fn stopping_resuming_and_shards_change_no_bit() {
    if !has_adapter() {
        return;
    }
    let folder = Folder::with_scene(SMALL_SCENE);
    let (scene, settings) = (folder.load(), sized(70, 40, 48).with_noise(0.01).with_device(Device::Gpu));
    let (whole, camera) = (Renderer::new(&scene, &settings).unwrap(), scene.camera());
    let wanted: Image = whole.render(camera).unwrap();
    for shard in 1..=2 {
        let (renderer, path) =
            (Renderer::new(&scene, &settings.clone().with_shard(shard, 2)).unwrap(), folder.path(&shard.to_string()));
        let mut film = renderer.start(camera).unwrap();
        loop {
            renderer.refine(&mut film, |_| ControlFlow::Break(())).unwrap();
            film.save(&path).unwrap();
            if film.is_finished() {
                break;
            }
            film = renderer.resume(camera, &path).unwrap();
        }
    }
    assert!(bits(&Film::merge(["2", "1"].map(|name| folder.path(name))).unwrap().develop().unwrap()) == bits(&wanted));

    assert_eq!(folder.json("render scene.toml --device gpu --checkpoint a.ckpt")["device"], "gpu");
    let told = folder.json("render scene.toml --checkpoint a.ckpt --samples 8");
    assert!(told["resumed_samples"] == 4 && told["warnings"][0].as_str().unwrap().contains("on gpu"));
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_adapter_gpu_says_so_and_auto_takes_the_cpu() {
    let folder = Folder::with_scene(SMALL_SCENE);
    let run = |arguments: &str| {
        let hidden = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, folder.path("none.json")));
        folder.command(arguments).envs(hidden).output().unwrap()
    };
    let refused = run("render scene.toml --device gpu");
    assert!(refused.status.code() == Some(1) && String::from_utf8_lossy(&refused.stderr).contains("there is no GPU"));
    assert!(String::from_utf8_lossy(&run("devices").stdout).contains("gpu  none"));
    let taken = run("render scene.toml --device auto --time-limit 0.05 --threads 1 --json");
    assert!(String::from_utf8_lossy(&taken.stdout).contains(r#""device":"cpu""#));
}

#[test]
#[ignore = "needs the corpus, and is slow on a software adapter"]
fn textured_models_agree() {
    if !has_adapter() {
        return;
    }
    let models = crate::corpus::files(&crate::corpus::corpus().join("gltf"), &["gltf", "glb"]);
    let names = ["GlassVaseFlowers", "LightsPunctualLamp", "NormalTangentMirrorTest"];
    for name in names {
        let path = models.iter().find(|path| path.file_stem().unwrap() == name).unwrap();
        let scene = Scene::load_with(path, &Look::default().with_size(96, 96)).unwrap();
        assert_agree(&scene, &scene.settings().clone().with_samples(1).with_denoiser(tsuya::Denoiser::None), 0.9);
    }
}

#[test]
fn shells_near_planes_and_unlit_materials_agree() {
    if !has_adapter() {
        return;
    }
    let nodes = serde_json::json!([
        { "mesh": 0, "scale": [0.3, 0.3, 0.3] }, { "mesh": 1 }, { "mesh": 2, "translation": [0, 0, 3] },
        { "camera": 0, "translation": [0, 0, 6] },
    ]);
    let materials = [serde_json::json!({ "extensions": { "KHR_materials_unlit": {} } }), serde_json::json!({})];
    let scene = Scene::load(crate::game_assets::model(nodes, materials).path("m.gltf")).unwrap();
    let settings = scene.settings().clone().with_size(32, 32).with_samples(1).with_denoiser(tsuya::Denoiser::None);
    assert_agree(&scene, &with_passes(settings), 0.95);
}

#[test]
fn lenses_and_far_clipping_agree() {
    if !has_adapter() {
        return;
    }
    let veil =
        "[[objects]]\ntype = 'sphere'\ncenter = [0, 0, 0]\nradius = 1.2\nmaterial = { type = 'diffuse', alpha = 0.3 }";
    for (keys, method) in [
        ("distortion = [-1.5, 0.1, 0.02, -0.03, 0.2, 0.3, 0, 0.1]\nfar = 1.4\naperture = 0.1", Method::Path),
        ("projection = 'fisheye'\nfov = 300\ndistortion = [0.1, 0, 0, -0.001]\nnear = 0.5", Method::Phong),
        ("projection = 'equirectangular'\nfar = 1.5", Method::Phong),
    ] {
        let text = SMALL_SCENE.replace("from = [0, 0, 5]", &format!("from = [0, 0, 2.2]\n{keys}"));
        let scene = Folder::with_scene(&format!("{text}{veil}")).load();
        assert_agree(&scene, &with_passes(sized(48, 32, 1).with_method(method)), 0.98);
    }
}
