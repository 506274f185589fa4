//! Light that photons carry through mirrors and glass.

use tsuya::{Renderer, Scene, Settings};

use crate::support::*;

fn scene(camera: &str, rest: &str) -> Scene {
    let folder = Folder::new();
    folder.write("scene.toml", format!("version = 1\ncamera = {{ {camera} }}\n{rest}"));
    folder.write("brick.obj", BRICK);
    folder.load()
}

fn green(scene: &Scene, settings: &Settings) -> f32 {
    mean(channel(&render(scene, settings), "G"))
}

const DOWNWARD: &str = "from = [0, 0.5, 0], at = [0, 0, 0], fov = 10";
const SPECK: &str = "{ type = 'disk', center = [0, 0, 0], normal = [0, 1, 0], radius = 0.1, material = { type = 'diffuse', color = 0.5 } }";
const MIRROR: &str =
    "{ type = 'quad', corner = [-4, 2, -4], u = [8, 0, 0], v = [0, 0, 8], material = { type = 'metal', color = 1 } }";

#[test]
fn a_point_shines_through_a_pane_unless_caustics_are_off() {
    let pane = "{ type = 'box', min = [-2, 1, -2], max = [2, 1.3, 2], material = { type = 'glass', ior = 1.5 } }";
    let scene = scene(
        DOWNWARD,
        &format!("lights = [{{ type = 'point', position = [0, 2, 0], intensity = 4 }}]\nobjects = [{SPECK}, {pane}]"),
    );
    // The pane lets 0.96 / 1.04 through, and seems a third thinner than it is.
    let (expected, settings) = (0.5 * 4.0 * (0.96 / 1.04) / (1.9 * 1.9), sized(16, 16, 64));
    at_every_level(&scene, &settings, |image| assert_near(mean(channel(image, "G")), expected, 0.015));
    assert_eq!(green(&scene, &settings.clone().with_caustics(false)), 0.0);
    // The light takes three segments to the speck, and one more to the camera.
    assert_eq!(green(&scene, &settings.clone().with_max_depth(3)), 0.0);
    assert_near(green(&scene, &settings.with_max_depth(4)), expected, 0.015);
}

#[test]
fn a_lamp_of_any_shape_lights_from_a_mirror_as_its_image_would() {
    for shape in [
        "type = 'sphere', center = [1, 1, 0], radius = 0.02",
        "type = 'quad', corner = [1, 1, 0], u = [0, 0, 0.03], v = [0.03, 0, 0]",
        "type = 'disk', center = [1, 1, 0], normal = [0, 1, 0], radius = 0.02",
        "type = 'cylinder', from = [1, 1, 0], to = [1, 1, 0.05], radius = 0.01",
        "type = 'model', file = 'brick.obj', instances = [{ scale = 0.02, translate = [1, 1, 0] }, { scale = 0.01, translate = [0, 1, 1] }]",
    ] {
        let lamp = |shape: &str| format!("{{ {shape}, material = {{ type = 'emissive', radiance = 10000 }} }}");
        let image = match shape.split_once(", instances") {
            Some((own, _)) => format!(
                "{own}, instances = [{{ scale = [0.02, -0.02, 0.02], translate = [1, 3, 0] }}, {{ scale = [0.01, -0.01, 0.01], translate = [0, 3, 1] }}]"
            ),
            None => format!("{shape}, scale = [1, -1, 1], translate = [0, 4, 0]"),
        };
        let lit = |more: &str| {
            let objects = format!("objects = [{}, {}, {more}]", SPECK.replace("0.1", "0.5"), lamp(shape));
            green(&scene(&DOWNWARD.replace("10", "60"), &objects), &sized(32, 32, 128).with_max_depth(3))
        };
        let direct = lit("");
        assert_near((lit(MIRROR) - direct) / (lit(&lamp(&image)) - direct), 1.0, 0.05);
    }
}

#[test]
fn photons_land_as_thickly_on_slanted_and_curved_surfaces_as_light_does() {
    let spot = |height: f32, up: f32| {
        format!(
            "lights = [{{ type = 'spot', position = [1, {height}, 0], direction = [-0.3, {up}, 0], intensity = 9, inner_angle = 2, outer_angle = 9 }}]"
        )
    };
    for shape in [
        "type = 'disk', center = [0, 0, 0], normal = [1, 1, 0], radius = 0.2",
        "type = 'disk', center = [0, 0, 0], normal = [1, 1, 1], radius = 0.2",
        "type = 'disk', center = [0, 0, 0], normal = [0.1, 1, -0.6], radius = 0.2",
        "type = 'sphere', center = [0, -0.1, 0], radius = 0.1",
    ] {
        let lit = |light: String, more: &str| {
            green(&scene(DOWNWARD, &format!("{light}\nobjects = [{{ {shape} }}, {more}]")), &sized(32, 32, 32))
        };
        assert_near(lit(spot(1.0, 1.0), MIRROR) / lit(spot(3.0, -1.0), ""), 1.0, 0.025);
    }
}

#[test]
fn a_light_within_fog_makes_it_glow_from_a_mirror() {
    let fog = "{ type = 'box', min = [-3, -1, -3], max = [3, 4, 3], material = { type = 'boundary', medium = { scattering = 0.002, absorption = 0.4 } } }";
    let lit = |height: f32, up: f32, more: &str| {
        let light = format!(
            "{{ type = 'spot', position = [0, {height}, 0], direction = [0, {up}, 0], intensity = 900, inner_angle = 10, outer_angle = 15 }}"
        );
        let scene = scene(
            "from = [0, 0, 9], at = [0, 0, 0], fov = 6",
            &format!("lights = [{light}]\nobjects = [{fog}, {more}]"),
        );
        green(&scene, &sized(96, 96, 256))
    };
    assert_near(lit(1.0, 1.0, MIRROR) / lit(3.0, -1.0, ""), 1.0, 0.1);
}

#[test]
fn a_sun_of_any_size_lights_the_floor_under_water_alike() {
    let lit = |angle: f32, settings: Settings| {
        let objects = "{ type = 'plane', point = [0, 0.3, 0], normal = [0, 1, 0], material = { type = 'glass', ior = 1.33, attenuation_color = 0.5 } },
  { type = 'disk', center = [0, 0, 0], normal = [0, 1, 0], radius = 0.1 }";
        let sun = format!("{{ type = 'directional', direction = [0.6, -1, 0], intensity = 1, angle = {angle} }}");
        green(&scene(DOWNWARD, &format!("lights = [{sun}]\nobjects = [{objects}]")), &settings)
    };
    let traced = lit(25.0, sized(32, 32, 256).with_caustics(false));
    for angle in [0.0, 1.0, 25.0] {
        assert_near(lit(angle, sized(24, 24, 64)) / traced, 1.0, 0.03);
    }
}

#[test]
fn rough_mirrors_and_glass_throw_the_same_caustics_with_less_noise() {
    for material in [
        "type = 'conductor', roughness = 0.2",
        "type = 'glass', roughness = 0.3",
        "type = 'principled', roughness = 0.25, transmission = 1",
    ] {
        let position = if material.contains("conductor") { "[0, 0.1, 0]" } else { "[0, 2, 0]" };
        let direction = if material.contains("conductor") { 1 } else { -1 };
        let scene = scene(
            "from = [0, 1, 3], at = [0, 0, 0], fov = 12",
            &format!("lights = [{{ type = 'spot', position = {position}, direction = [0, {direction}, 0], intensity = 40, outer_angle = 12, inner_angle = 8 }}]
objects = [{{ type = 'plane', point = [0, 0, 0], normal = [0, 1, 0] }}, {{ type = 'sphere', center = [0, 1, 0], radius = 0.3, material = {{ {material} }} }}]"),
        );
        let settings = sized(48, 48, 48).with_guiding(false);
        let plain = settings.clone().with_caustics(false);
        assert_near(green(&scene, &settings) / green(&scene, &plain.clone().with_samples(8192)), 1.0, 0.05);
        assert!(noise(&scene, &settings) < 0.25 * noise(&scene, &plain), "{material}");
    }
}

#[test]
fn explain_names_the_light_of_a_photon() {
    let lights = "lights = [{ type = 'spot', position = [1, 1, 0], direction = [-0.3, 1, 0], intensity = 9 }]";
    let scene = scene(DOWNWARD, &format!("{lights}\nobjects = [{SPECK}, {MIRROR}]"));
    let explanation =
        Renderer::new(&scene, &sized(16, 16, 20)).unwrap().explain(&scene, scene.camera(), [8, 8]).unwrap();
    let [(name, light)] = explanation.sources()[..] else { panic!("there is one light") };
    assert!(light[1] > 0.1 && explanation.to_text().contains(&format!("gathers a photon of {name}")));
    assert_near(light[1], explanation.color()[1], 1e-5);
}

#[test]
fn the_pool_is_clean_at_256_samples() {
    let scene = Scene::load(project_file("scenes/31-pool.toml")).unwrap();
    let [one, other] = [1, 2]
        .map(|seed| render(&scene, &scene.settings().clone().with_size(64, 64).with_samples(256).with_seed(seed)));
    assert!(share_of_like_blocks(channel(&one, "G"), channel(&other, "G"), 64) > 0.9);
    let dark = render(
        &scene,
        &scene.settings().clone().with_size(64, 64).with_samples(16).with_caustics(false).with_clamp(1.0),
    );
    let water = |image| (28..44).map(|y| mean(&channel(image, "G")[64 * y + 16..][..24])).sum::<f32>();
    assert!(water(&one) > 2.0 * water(&dark));
}
