//! What makes a figure: the ray caster's shadows, depth cue and lines, sheets, and what a file says of itself.

use tsuya::{Background, Format, Image, Look, Material, Mesh, Method, Scene, Settings, Shape};

use crate::support::*;

fn cast(side: u32) -> Settings {
    sized(side, side, 32).with_method(Method::Phong)
}

#[test]
fn a_figure_has_the_key_lights_shadow_unless_it_is_turned_off() {
    let with = |look: Look| {
        let mut scene = Scene::new(head_on());
        scene.add(square(0.0), Material::diffuse(1.0));
        scene.add(Shape::sphere([0.0, 0.0, 0.6], 0.2), Material::emissive(1.0));
        scene
            .apply_look(&look.with_method(Method::Phong).with_view(0.0, 0.0).with_size(32, 32).with_depth_cue(false))
            .unwrap();
        channel(&render(&scene, scene.settings()), "G").iter().copied().fold(1.0, f32::min)
    };
    let [shaded, plain] = [true, false].map(|shadows| with(Look::default().with_shadows(shadows)));
    assert!(shaded > 0.25 && shaded < 0.5 * plain, "{shaded}, {plain}");
}

#[test]
fn the_depth_cue_fades_what_is_behind_its_centre_into_the_backdrop() {
    for (z, wanted) in [(0.5, 0.0), (-1.0, 0.25), (-3.0, 1.0)] {
        let mut scene = Scene::new(head_on());
        scene.set_background(Background::color(WHITE).with_backdrop([0.8; 3]).with_depth_cue(ORIGIN, 2.0));
        scene.add(square(z), Material::diffuse(0.0));
        assert_all_near(channel(&render(&scene, &cast(4)), "G"), 0.8 * wanted, 1e-4);
    }
}

#[test]
fn an_outline_is_as_wide_as_is_asked() {
    let mut scene = furnace(head_on());
    scene.add(Shape::quad([0.0, -2.0, 0.0], [2.0, 0.0, 0.0], [0.0, 4.0, 0.0]), Material::emissive(1.0));
    for width in [1.0, 4.5] {
        let image = render(&scene, &cast(32).with_outlines(true).with_outline_width(width));
        assert_near(32.0 * (1.0 - mean(channel(&image, "G"))), width, 0.1);
    }
}

#[test]
fn a_wireframe_has_lines_of_one_width_however_its_triangles_lean() {
    for lean in [0.0, 4.0] {
        let corners = [[0.0, -9.0, 0.0], [0.0, 9.0, 0.0], [-2.0, 0.0, -lean], [2.0, 0.0, -lean]];
        let mut scene = furnace(head_on());
        scene.add(Shape::mesh(Mesh::new(corners, [[0, 1, 2], [1, 0, 3]])), Material::diffuse(1.0));
        let image = render(&scene, &sized(32, 32, 32).with_wireframe(true).with_outline_width(5.0));
        assert_near(32.0 * (1.0 - mean(channel(&image, "G"))), 3.0 * 0.94, 0.1);
    }
}

#[test]
fn a_sheet_holds_the_views_row_by_row() {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    folder.run("render brick.obj --size 20x16 --orbit 6 --sheet -o sheet.png -o {view}.png", 0);
    let open = |name: &str| image::open(folder.path(name)).unwrap();
    let (sheet, views) = (open("sheet.png"), folder.names());
    assert_eq!((sheet.width(), sheet.height()), (60, 32));
    for (view, name) in (0..6).zip(&views) {
        assert!(sheet.crop_imm(view % 3 * 20, view / 3 * 16, 20, 16) == open(name), "{name}");
    }
    folder.run("render brick.obj --size 20x16 --sheet", 0);
    assert_eq!((open("brick.png").width(), open("brick.png").height()), (40, 32));
    folder.fails("render brick.obj --sheet -o {view}.png", 2, &["a sheet is one picture"]);
    folder.fails("render brick.obj --sheet --orbit 900", 1, &["a sheet of 900 pictures"]);
    assert!(Image::sheet([]).is_err());
}

fn holds(file: &[u8], part: &[u8]) -> bool {
    file.windows(part.len()).any(|own| own == part)
}

#[test]
fn png_and_jpeg_say_that_they_are_srgb_and_how_large_they_print() {
    let scene = furnace(head_on());
    let image = render(&scene, &cast(4).with_dpi(300.0));
    let [png, jpeg] = [Format::Png, Format::Jpeg].map(|format| image.encode(format).unwrap());
    // 11,811 pixels to the metre.
    assert!(holds(&png, b"sRGB") && holds(&png, b"pHYs\0\0\x2e\x23\0\0\x2e\x23\x01"));
    assert!(holds(&jpeg, b"ICC_PROFILE") && holds(&jpeg, b"JFIF\0\x01\x02\x01\x01\x2c\x01\x2c"));
    assert!(holds(&jpeg, b"\x07\xd0\0\x01\0\x01\0\0\0\0\0\0acsp"), "the profile has a fixed date");
    let other = render(&scene, &cast(4).with_transfer(tsuya::Transfer::Linear)).encode(Format::Png).unwrap();
    assert!(!holds(&other, b"sRGB") && !holds(&other, b"pHYs"));
}

#[test]
fn a_png_may_have_16_bits() {
    let folder = Folder::with_scene(SMALL_SCENE);
    folder.run("render scene.toml --bit-depth 16", 0);
    // 0.5 is 0.735357 in sRGB.
    assert_eq!(image::open(folder.path("scene.png")).unwrap().as_rgb16().unwrap().get_pixel(0, 0).0, [48_192; 3]);
    folder.fails("render scene.toml --bit-depth 12", 2, &["8, 16"]);
    folder.fails("render scene.toml --dpi 0", 2, &["--dpi"]);
}
