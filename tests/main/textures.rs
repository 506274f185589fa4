//! Image files on materials.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbImage};
use tsuya::{Channel, Image, Light, Material, Mesh, Method, Pass, Scene, Shape, Texture, Wrap};

use crate::support::*;

/// Through the pixels' centres.
fn cast(shape: Shape, material: Material, size: u32) -> Image {
    let mut scene = Scene::new(head_on());
    scene.add(shape, material);
    render(&scene, &sized(size, size, 1).with_method(Method::Phong).with_pass(Pass::Normal))
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn loaded(name: &str, bytes: &[u8]) -> Texture {
    let folder = Folder::new();
    folder.write(name, bytes);
    Texture::load(folder.path(name)).unwrap()
}

fn plain(color: [u8; 3]) -> Texture {
    loaded("a.png", &encoded(RgbImage::from_pixel(2, 2, color.into()), ImageFormat::Png))
}

/// Byte 128 at the top left, and black elsewhere.
fn corner() -> DynamicImage {
    RgbImage::from_fn(32, 32, |x, y| [if x < 16 && y < 16 { 128 } else { 0 }; 3].into()).into()
}

fn exr<T: exr::prelude::IntoSample>(texel: impl Fn(usize, usize) -> T + Sync) -> Vec<u8> {
    let folder = Folder::new();
    exr::prelude::write_rgb_file(folder.path("a.exr"), 32, 32, |x, y| (texel(x, y), texel(x, y), texel(x, y))).unwrap();
    folder.read("a.exr")
}

#[test]
fn every_format_and_depth_gives_the_same_picture() {
    let linear = |x: usize, y: usize| if x < 16 && y < 16 { 0.2159_f32 } else { 0.0 };
    let floats = image::Rgb32FImage::from_fn(32, 32, |x, y| [linear(x as usize, y as usize); 3].into());
    for (name, bytes) in [
        ("a.png", encoded(corner(), ImageFormat::Png)),
        ("grey.PNG", encoded(corner().into_luma8(), ImageFormat::Png)),
        ("alpha.png", encoded(corner().into_luma_alpha16(), ImageFormat::Png)),
        ("deep.png", encoded(corner().into_rgba16(), ImageFormat::Png)),
        ("a.jpg", encoded(corner(), ImageFormat::Jpeg)),
        ("misnamed.png", encoded(corner(), ImageFormat::Jpeg)),
        ("a.webp", encoded(corner(), ImageFormat::WebP)),
        ("a.tga", encoded(corner(), ImageFormat::Tga)),
        ("a.hdr", encoded(floats, ImageFormat::Hdr)),
        ("a.exr", exr(linear)),
        ("half.exr", exr(|x, y| exr::prelude::f16::from_f32(linear(x, y)))),
    ] {
        let image = cast(square(0.0), Material::unlit(loaded(name, &bytes)), 2);
        channel(&image, "G")
            .iter()
            .zip([0.2159, 0.0, 0.0, 0.0])
            .for_each(|(&ours, expected)| assert!((ours - expected).abs() < 1e-3, "{name}: {ours}"));
    }
}

#[test]
fn colours_are_srgb_and_data_is_not() {
    let unlit = cast(square(0.0), Material::unlit(plain([128; 3])), 1);
    assert_near(center(&unlit)[0], 0.2159, 1e-4);
    assert_eq!(png(&unlit).get_pixel(0, 0)[0], 128);
    assert_near(center(&cast(square(0.0), Material::unlit(plain([128; 3]).with_srgb(false)), 1))[0], 0.502, 1e-4);
    assert_eq!(png(&cast(square(0.0), Material::emissive(0.5), 1)).get_pixel(0, 0)[0], 188);

    let highlight = |material: Material| {
        let mut scene = Scene::new(head_on());
        scene.add(square(0.0), material);
        scene.add_light(Light::directional([0.0, 0.0, -1.0], WHITE));
        brightness(&scene, 1)
    };
    assert_near(
        highlight(Material::conductor(1.0, plain([128; 3]))) / highlight(Material::conductor(1.0, 0.502)),
        1.0,
        1e-3,
    );
    let green = plain([0, 128, 0]).with_channel(Channel::Green);
    assert_near(highlight(Material::conductor(1.0, green)) / highlight(Material::conductor(1.0, 0.502)), 1.0, 1e-3);
    let flat = cast(square(0.0), Material::default().with_normal_map(plain([128, 128, 255]), 1.0), 1);
    assert_near(channel(&flat, "normal.Z")[0], 1.0, 1e-4);
}

#[test]
fn wrap_modes_transforms_and_interpolation() {
    let ramp = Texture::from_pixels(2, 1, [[0.0, 0.0, 0.0, 1.0], [1.0; 4]]);
    let row = |texture: Texture| channel(&cast(square(0.0), Material::unlit(texture), 4), "R")[..4].to_vec();
    let wide = |wrap| {
        ramp.clone().with_nearest(true).with_transform([2.0, 1.0], 0.0, [-1.0, 0.0]).with_wrap(wrap, Wrap::Repeat)
    };
    assert_eq!(row(wide(Wrap::Repeat)), [0.0, 1.0, 0.0, 1.0]);
    assert_eq!(row(wide(Wrap::Clamp)), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(row(wide(Wrap::Mirror)), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(row(ramp.clone()), [0.25, 0.25, 0.75, 0.75]);
    assert_eq!(
        row(ramp.clone().with_wrap(Wrap::Clamp, Wrap::Clamp).with_range([0.5; 3], WHITE)),
        [0.5, 0.625, 0.875, 1.0]
    );
    assert_eq!(row(ramp.with_nearest(true).with_transform([1.0; 2], -90.0, [0.0; 2])), [1.0; 4]);
}

#[test]
fn every_shape_shows_a_texture_upright_and_unmirrored() {
    let quarters = Texture::from_pixels(2, 2, [0.1, 0.2, 0.3, 0.4].map(|red| [red, 0.0, 0.0, 1.0])).with_nearest(true);
    let (z, corners) = ([0.0, 0.0, 1.0], [[-1.0, -1.0, 0.0], [3.0, -1.0, 0.0], [-1.0, 3.0, 0.0]]);
    let mesh =
        Mesh::new(corners, [[0, 1, 2]]).with_uvs([[0.0; 2]; 3]).with_second_uvs([[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]]);
    for shape in [
        square(0.0),
        Shape::sphere(ORIGIN, 1.0),
        Shape::sphere(ORIGIN, 1.0).rotated([0.0, 20.0, 0.0]),
        Shape::cylinder([0.0, -1.0, 0.0], UP, 1.0),
        Shape::cylinder(ORIGIN, z, 1.0),
        Shape::disk(ORIGIN, z, 1.0),
        Shape::cuboid([-1.0; 3], WHITE),
        Shape::cuboid([-1.0; 3], WHITE).rotated([0.0, 90.0, 0.0]),
        Shape::plane([-1.0, -1.0, 0.0], z).scaled([1.4, 1.4, 1.0]).translated([0.7, 0.7, 0.0]),
        Shape::mesh(mesh),
    ] {
        assert_eq!(
            channel(&cast(shape.clone(), Material::unlit(quarters.clone().with_uv_set(1)), 2), "R"),
            [0.1, 0.2, 0.3, 0.4],
            "{shape:?}"
        );
    }
}

#[test]
fn normal_and_bump_maps_tilt_the_normal_the_right_way() {
    let normal = |shape, material| {
        let image = cast(shape, material, 1);
        glam::Vec3::from(["normal.X", "normal.Y", "normal.Z"].map(|name| channel(&image, name)[0]))
    };
    let map = Texture::from_pixels(1, 1, [[0.68, 0.74, 0.9, 1.0]]);
    // White is 2 above black, and 1 to its right.
    let slope = Texture::from_pixels(2, 1, [[0.0; 4], [1.0; 4]]);
    for (shape, material, expected) in [
        (square(0.0), Material::default().with_normal_map(map.clone(), 1.0), [0.36, 0.48, 0.8]),
        (Shape::sphere(ORIGIN, 1.0), Material::default().with_normal_map(map.clone(), 0.5), [0.18, 0.24, 0.8]),
        (
            square(0.0),
            Material::default().with_normal_map(map.clone().with_transform([-3.0, 1.0], 0.0, [0.0; 2]), 1.0),
            [-0.36, 0.48, 0.8],
        ),
        (square(0.0).rotated([0.0, 180.0, 0.0]), Material::default().with_normal_map(map, 1.0), [0.36, -0.48, 0.8]),
        (square(0.0), Material::default().with_bump_map(slope, 2.0), [-2.0, 0.0, 1.0]),
    ] {
        let found = normal(shape, material);
        assert!(found.abs_diff_eq(glam::Vec3::from(expected).normalize(), 1e-4), "{found} is not along {expected:?}");
    }
}

fn with_texture(name: &str, bytes: &[u8]) -> Folder {
    let folder = Folder::with_scene(&SMALL_SCENE.replace("[0.8, 0.4, 0.2]", &format!("\"{name}\"")));
    folder.write(name, bytes);
    folder
}

#[test]
fn a_bad_texture_is_named_with_the_cause() {
    let noise = || RgbImage::from_fn(64, 64, |x, y| [(x * y * 37) as u8, (x * 91) as u8, (y * y) as u8].into());
    let mut files = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Tga]
        .map(|format| (format, encoded(noise(), format)))
        .to_vec();
    files.extend([
        (ImageFormat::Hdr, encoded(DynamicImage::from(noise()).into_rgb32f(), ImageFormat::Hdr)),
        (ImageFormat::OpenExr, exr(|x, y| (x * y) as f32)),
    ]);
    for (format, bytes) in files {
        let name = format!("wood.{}", format.extensions_str()[0]);
        with_texture(&name, &bytes[..bytes.len() * 3 / 4]).fails("render scene.toml", 1, &[&name, "cut off"]);
    }
    with_texture("wood.png", b"<html>").fails("render scene.toml", 1, &["wood.png is not a PNG"]);
    with_texture("wood.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 30000\n").fails(
        "render scene.toml",
        1,
        &["wood.hdr is too large"],
    );
    let missing = Folder::with_scene(&SMALL_SCENE.replace("[0.8, 0.4, 0.2]", "{ file = \"wood.png\" }"));
    missing.fails("render scene.toml", 1, &["scene.toml:19:18", "wood.png can't be read"]);
}

#[test]
fn values_that_are_not_finite_are_mended_with_a_warning_and_a_texture_is_never_overwritten() {
    let folder = with_texture("sky.exr", &exr(|x, _| [f32::NAN, f32::INFINITY, -1.0, 0.5][x % 4]));
    folder.write(
        "scene.toml",
        String::from_utf8(folder.read("scene.toml")).unwrap().replace("color = 0.5", "image = \"sky.exr\""),
    );
    let report = folder.json("render scene.toml");
    assert!(
        report["invalid_samples"] == 0
            && report["warnings"][0].as_str().unwrap().contains("1536 values that are NaN or infinite")
    );
    folder.fails("render scene.toml -o sky.exr", 1, &["one of the input files"]);
}
