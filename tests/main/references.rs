//! Pictures from independent renderers: see `tests/reference/README.md`.

use std::collections::HashMap;

use tsuya::{Device, Image, Pass, Scene, Settings, SimdLevel, Visibility};

use crate::support::*;

type Channels = HashMap<String, Vec<f32>>;

fn reference(name: &str) -> (Scene, Channels) {
    let path = project_file("tests/reference").join(name);
    (Scene::load(path.with_extension("toml")).unwrap(), read_exr(path.with_extension("exr")))
}

fn block_means(values: &[f32], width: usize) -> Vec<f32> {
    let block = |rows: &[f32], left: usize| rows.chunks(width).flat_map(|row| &row[left..left + 8]).sum::<f32>() / 64.0;
    values.chunks_exact(8 * width).flat_map(|rows| (0..width / 8).map(move |column| block(rows, 8 * column))).collect()
}

fn block_error(image: &Image, reference: &Channels) -> f32 {
    let width = image.size()[0] as usize;
    let errors = ["R", "G", "B"].map(|name| {
        let pairs = block_means(channel(image, name), width).into_iter().zip(block_means(&reference[name], width));
        pairs.map(|(ours, theirs)| (ours - theirs).powi(2) / (theirs * theirs + 0.01)).collect::<Vec<_>>()
    });
    mean(&errors.concat()).sqrt()
}

/// Each way of rendering on a device. On the CPU the fastest comes first.
fn ways(settings: &Settings, device: Device) -> Vec<Settings> {
    let levels = SimdLevel::available().take(if device == Device::Cpu { usize::MAX } else { 1 });
    levels.map(|level| settings.clone().with_simd(level).with_device(device)).collect()
}

/// The slower levels and the GPU get at most `slow_samples`, which only makes the tolerances harder to meet.
fn traced((name, device): (&str, Device), slow_samples: u32, mean_tolerance: f32, block_tolerance: f32) {
    let (scene, reference) = reference(name);
    for (rank, settings) in ways(scene.settings(), device).into_iter().enumerate() {
        let samples =
            scene.settings().samples().min(if rank == 0 && device == Device::Cpu { u32::MAX } else { slow_samples });
        let image = &render(&scene, &settings.with_samples(samples));
        assert_eq!(channel(image, "R").len(), reference["R"].len());
        let ours: f32 = ["R", "G", "B"].map(|name| mean(channel(image, name))).iter().sum();
        let theirs: f32 = ["R", "G", "B"].map(|name| mean(&reference[name])).iter().sum();
        assert_near(ours / theirs, 1.0, mean_tolerance);
        assert_near(block_error(image, &reference), 0.0, block_tolerance);
    }
}

fn cast(name: &str, device: Device) {
    let (scene, reference) = reference(name);
    let pixels = reference["R"].len();
    let share = |agrees: &dyn Fn(usize) -> bool| (0..pixels).filter(|&at| agrees(at)).count() as f32 / pixels as f32;
    for visibility in [Visibility::Tree, Visibility::DepthBuffer] {
        for settings in ways(&scene.settings().clone().with_pass(Pass::Distance).with_visibility(visibility), device) {
            let image = &render(&scene, &settings);
            let pair = |name, at: usize| (channel(image, name)[at], reference[name][at]);
            let colors =
                share(&|at| ["R", "G", "B"].map(|name| pair(name, at)).iter().all(|(a, b)| (a - b).abs() <= 0.002));
            let distances = share(&|at| {
                let (ours, theirs) = pair("distance", at);
                ours == theirs || (ours / theirs - 1.0).abs() <= 1e-4
            });
            assert!(
                colors >= 0.998 && distances >= 0.998,
                "{visibility}: {colors} of colours, {distances} of distances"
            );
        }
    }
}

fn book(name: &str, device: Device) {
    traced((name, device), u32::MAX, 0.003, 0.008);
}

fn mitsuba(name: &str, device: Device) {
    traced((name, device), 128, 0.01, 0.025);
}

fn in_media(name: &str, device: Device) {
    traced((name, device), 256, 0.01, 0.025);
}

macro_rules! references {
    ($($test:ident: $check:ident,)+) => {
        $(#[test]
        fn $test() {
            $check(&stringify!($test).replace('_', "-"), Device::Cpu);
        })+

        #[cfg(feature = "gpu")]
        mod gpu {
            $(#[test]
            #[ignore = "is slow on a software adapter"]
            fn $test() {
                if crate::gpu::has_adapter() {
                    super::$check(&stringify!($test).replace('_', "-"), tsuya::Device::Gpu);
                }
            })+
        }
    };
}

references! {
    phong_spheres: cast,
    phong_shapes: cast,
    diffuse_lambert: book,
    diffuse_ball: book,
    metal_fuzz: book,
    glass_hollow: book,
    defocus: book,
    depth_limit: book,
    cover: book,
    cornell: mitsuba,
    knots: mitsuba,
    sphere_lights: mitsuba,
    fog: in_media,
    smoke: in_media,
    milk: in_media,
    nested: in_media,
    motion: mitsuba,
}

/// Only the CPU sends photons.
#[test]
fn caustic() {
    mitsuba("caustic", Device::Cpu);
}
