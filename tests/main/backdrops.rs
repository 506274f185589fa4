//! The backdrop and the floor's shadow, as glass and mirrors show them.

use tsuya::{Background, Camera, Denoiser, Image, Material, Scene, Settings, Shape, ToneMapping};

use crate::support::*;

/// What a slab of index 1.5 lets through head-on, with the light that goes back and forth in it.
const PASSED: f32 = 0.96 / 1.04;

fn rgb(image: &Image) -> [f32; 3] {
    ["R", "G", "B"].map(|name| mean(channel(image, name)))
}

fn slab(material: Material, background: Background) -> Scene {
    let mut scene = Scene::new(head_on());
    scene.set_background(background);
    scene.add(Shape::cuboid([-9.0, -9.0, -0.1], [9.0, 9.0, 0.1]), material);
    scene
}

#[test]
fn glass_shows_the_backdrop_and_reflects_the_sky() {
    let scene = slab(Material::glass(1.5), Background::color([2.0; 3]).with_backdrop([0.8, 0.0, 0.4]));
    let wanted = [0.8, 0.0, 0.4].map(|behind| PASSED * behind + (1.0 - PASSED) * 2.0);
    assert_color(rgb(&render(&scene, &sized(16, 16, 256))), wanted, 0.005);
}

#[test]
fn frosted_glass_shows_it_too_in_place_of_the_sky() {
    let studio = Background::studio(1.0, 0.0);
    let [white, black] = [1.0, 0.0].map(|grey| {
        let scene = slab(Material::glass(1.5).with_roughness(0.2), studio.clone().with_backdrop([grey; 3]));
        rgb(&render(&scene, &sized(16, 16, 128)))[1]
    });
    assert_near(white - black, PASSED, 0.04);
    assert!(black < 0.08, "{black}");
}

#[test]
fn on_a_transparent_backdrop_glass_is_right_over_white_and_keeps_its_reflection() {
    let (sky, settings) = (Background::color([0.5; 3]), sized(16, 16, 256));
    let clear = render(&slab(Material::glass(1.5), sky.clone().with_transparent(true)), &settings);
    assert_near(mean(channel(&clear, "A")), 1.0 - PASSED, 0.005);
    assert_color(rgb(&clear), [0.5 * (1.0 - PASSED); 3], 0.005);
    let tinted = || Material::glass(1.5).with_color([0.9, 0.5, 0.2]);
    let [cut_out, on_white] = [sky.clone().with_transparent(true), sky.with_backdrop(WHITE)]
        .map(|own| render(&slab(tinted(), own), &settings));
    let alpha = mean(channel(&cut_out, "A"));
    assert_color(rgb(&cut_out).map(|front| front + 1.0 - alpha), rgb(&on_white), 1e-3);
    assert!(alpha < 0.85 && channel(&cut_out, "B").iter().all(|&blue| blue >= 0.0));
}

#[test]
fn a_highlight_on_glass_and_a_flame_survive_in_a_transparent_png() {
    let scene = slab(Material::glass(1.5), Background::color([8.0; 3]).with_transparent(true));
    for tone_mapping in [ToneMapping::None, ToneMapping::Neutral] {
        let [red, _, _, alpha] =
            png(&render(&scene, &sized(4, 4, 1024).with_tone_mapping(tone_mapping))).get_pixel(2, 2).0;
        assert!(red > 230 && alpha.abs_diff(157) < 16, "{red}, {alpha}");
    }
    let flame = "[[objects]]\ntype = 'sphere'\ncenter = [0, 0, 0]\nradius = 1\nmaterial = { type = 'boundary', medium = { emission = 0.3 } }";
    let image = render(&speck([0.0; 2], &format!("background.transparent = true\n{flame}")).load(), &sized(4, 4, 16));
    assert!(png(&image).get_pixel(2, 2).0[3] > 100);
}

/// A ball on a floor, under an even sky.
fn ball(material: Material, camera: Camera, backdrop: [f32; 3]) -> Scene {
    let mut scene = Scene::new(camera);
    scene.set_background(Background::color(WHITE).with_backdrop(backdrop).with_floor(0.0, 1e6));
    scene.add(Shape::sphere([0.0, 1.0, 0.0], 1.0), material);
    scene
}

#[test]
fn a_mirror_sees_the_backdrop_and_its_own_shadow_below_it_and_a_matte_surface_does_not() {
    let look = |height: f32, material: Material, backdrop| {
        let camera = Camera::look_at([0.0, height, 5.0], [0.0, height, 0.0]).with_orthographic(0.01);
        rgb(&render(&ball(material, camera, backdrop), &sized(8, 8, 64)))
    };
    let (mirror, red) = (|| Material::metal(1.0, 0.0), [1.0, 0.0, 0.0]);
    assert_color(look(1.4, mirror(), red), WHITE, 1e-3);
    let [far, near] = [0.9, 0.3].map(|height| look(height, mirror(), red));
    assert_color(far, [0.9, 0.1, 0.1], 0.02);
    assert!(near[0] < 0.6 && near[0] > 8.0 * near[1], "{near:?}");
    assert_eq!(look(0.5, Material::diffuse(0.8), red), look(0.5, Material::diffuse(0.8), WHITE));
}

/// How much of the backdrop is left on the floor at this point.
fn floor_at(scene: &Scene, [x, z]: [f32; 2]) -> f32 {
    let camera = Camera::look_at([x, 0.001, z], [x, 0.0, z]).with_orthographic(0.01);
    mean(channel(&tsuya::Renderer::new(scene, &sized(16, 16, 64)).unwrap().render(&camera).unwrap(), "G"))
}

#[test]
fn clear_glass_throws_a_light_shadow_with_a_caustic() {
    let [glass, stone] = [Material::glass(1.5), Material::diffuse(0.8)].map(|own| ball(own, head_on(), WHITE));
    // A ball hides (r / d)³ of the sky from the floor.
    assert_near(floor_at(&stone, [0.5, 0.0]), 1.0 - 1.25_f32.powf(-1.5), 0.02);
    assert!(floor_at(&glass, [0.5, 0.0]) > 0.7);
    let mut lit = glass;
    lit.set_background(Background::color([0.1; 3]).with_backdrop([0.4; 3]).with_floor(0.0, 1e6));
    lit.add_light(tsuya::Light::sun([1.0, -1.0, 0.0], WHITE, 20.0));
    let [focus, beside] = [[1.0, 0.0], [1.0, 0.7]].map(|place| floor_at(&lit, place));
    assert!(focus > 0.42 && beside < 0.25, "{focus}, {beside}");
}

#[test]
fn a_pane_of_any_colour_shades_the_floor_by_its_mean() {
    for color in [[0.9, 0.0, 0.0], [0.0, 0.0, 0.9]] {
        let mut scene = ball(Material::diffuse(0.0).with_alpha(0.0), head_on(), WHITE);
        scene.add(Shape::disk([0.0, 3.0, 0.0], UP, 1e3), Material::glass(1.0).with_thin(true).with_color(color));
        assert_near(floor_at(&scene, [5.0, 0.0]), 0.3, 0.02);
    }
}

#[test]
fn a_model_has_the_exact_backdrop_all_along_its_border_and_shows_it_through_glass() {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    let picture = |flags: &str| {
        folder.run(&format!("render brick.obj --size 64x48 {flags}"), 0);
        image::open(folder.path("brick.png")).unwrap().into_rgba8()
    };
    for (flags, wanted) in [("--backdrop white", [255; 3]), ("--backdrop 3060c0 --material glass", [0x30, 0x60, 0xc0])]
    {
        let image = picture(flags);
        let mut border = image.enumerate_pixels().filter(|(x, y, _)| x % 63 == 0 || y % 47 == 0);
        assert!(border.all(|(_, _, pixel)| pixel.0[..3] == wanted), "{flags}");
    }
    let clear = "--material glass --color white --view front --no-floor";
    assert!(picture(&format!("{clear} --backdrop white")).get_pixel(32, 24).0[0] > 230);
    assert!(picture(&format!("{clear} --backdrop transparent")).get_pixel(32, 24).0[3] < 50);
}

#[test]
fn the_denoiser_leaves_glass_as_clear_as_it_was() {
    let scene = slab(Material::glass(1.5), Background::color([0.5; 3]).with_transparent(true));
    let image =
        render(&scene, &Settings::default().with_size(48, 48).with_samples(16).with_denoiser(Denoiser::Builtin));
    assert_all_near(channel(&image, "A"), 1.0 - PASSED, 0.03);
}
