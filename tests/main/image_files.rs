//! The kinds of TIFF, and the colour spaces of EXR.

use exr::math::Vec2;
use exr::meta::attribute::Chromaticities;
use exr::prelude::{SpecificChannels, WritableImage};
use tiff::encoder::{Compression, TiffEncoder, colortype};
use tiff::tags::Tag;
use tsuya::{Material, Method, Pass, Scene, Texture};

use crate::support::*;

fn cast(material: Material) -> tsuya::Image {
    let mut scene = Scene::new(head_on());
    scene.add(square(0.0), material);
    render(&scene, &sized(2, 2, 1).with_method(Method::Phong).with_pass(Pass::Normal))
}

fn texture(name: &str, bytes: &[u8]) -> Texture {
    let folder = Folder::new();
    folder.write(name, bytes);
    Texture::load(folder.path(name)).unwrap().with_nearest(true)
}

#[track_caller]
fn assert_color(actual: [f32; 4], expected: [f32; 3]) {
    assert!((0..3).all(|at| (actual[at] - expected[at]).abs() < 0.006), "{actual:?} is not {expected:?}");
}

/// Of one row and two columns.
fn tiff<C: colortype::ColorType>(samples: &[C::Inner], tags: &[(Tag, &[u16])]) -> Vec<u8>
where
    [C::Inner]: tiff::encoder::TiffValue,
{
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(Compression::Lzw);
    let mut image = encoder.new_image::<C>(2, 1).unwrap();
    tags.iter().for_each(|&(tag, values)| image.encoder().write_tag(tag, values).unwrap());
    image.write_data(samples).unwrap();
    file.into_inner()
}

#[test]
fn every_kind_of_tiff_gives_its_colours() {
    let mut palette = [0; 768];
    (palette[7], palette[256 + 7]) = (65_535, 128 * 257);
    let (orange, grey) = ([1.0, 0.2159, 0.0], [0.2159; 3]);
    for (bytes, expected) in [
        (tiff::<colortype::RGB8>(&[255, 128, 0, 0, 0, 0], &[]), orange),
        (tiff::<colortype::RGB8>(&[0, 0, 0, 255, 128, 0], &[(Tag::Orientation, &[3])]), orange),
        (tiff::<colortype::RGB16>(&[65_535, 128 * 257, 0, 0, 0, 0], &[]), orange),
        (tiff::<colortype::RGB32Float>(&[3.0, 0.2159, 0.0, 0.0, 0.0, 0.0], &[]), [3.0, 0.2159, 0.0]),
        (tiff::<colortype::CMYK8>(&[0, 127, 255, 0, 0, 0, 0, 255], &[]), orange),
        (
            tiff::<colortype::Gray8>(&[7, 0], &[(Tag::PhotometricInterpretation, &[3]), (Tag::ColorMap, &palette)]),
            orange,
        ),
        (tiff::<colortype::Gray8>(&[127, 255], &[(Tag::PhotometricInterpretation, &[0])]), grey),
        (tiff::<colortype::Gray32Float>(&[0.2159, 0.0], &[]), grey),
        (tiff::<colortype::RGBA8>(&[128, 64, 0, 128, 0, 0, 0, 0], &[(Tag::ExtraSamples, &[1])]), orange),
    ] {
        let image = cast(Material::emissive(texture("a.tif", &bytes)));
        assert_color(image.pixel(0, 0), expected);
        assert_color(image.pixel(1, 0), [0.0; 3]);
    }
}

/// A page of 2x2 pixels, with `data` at byte 8 and these tags, whose values are shorts.
fn by_hand(data: &[u8], tags: &[(u16, &[u16])]) -> Vec<u8> {
    let shorts = |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let (mut body, mut entries) = (data.to_vec(), shorts(&[tags.len() as u16 + 4]));
    for &(tag, values) in [(256, &[2][..]), (257, &[2]), (258, &[8]), (262, &[2])].iter().chain(tags) {
        let value = if values.len() == 1 { values[0] } else { 8 + body.len() as u16 };
        entries.extend(shorts(&[tag, 3, values.len() as u16, 0, value, 0]));
        body.extend(shorts(values));
    }
    [b"II*\0", &*shorts(&[8 + body.len() as u16, 0]), &body, &entries, &[0; 4]].concat()
}

#[test]
fn tiled_planes_and_extra_samples_are_untangled() {
    let planes = [[255; 256], [128; 256], [0; 256]].concat();
    let tiled = [(277, &[3][..]), (284, &[2]), (322, &[16]), (323, &[16]), (324, &[8, 264, 520]), (325, &[256; 3])];
    // Each pixel is stored as its difference from the one before.
    let differences = [255, 128, 0, 9, 0, 0, 0, 0].repeat(2);
    let extra = [(273, &[8][..]), (277, &[4]), (279, &[16]), (317, &[2]), (338, &[0])];
    for bytes in [by_hand(&planes, &tiled), by_hand(&differences, &extra)] {
        assert_color(cast(Material::emissive(texture("a.tif", &bytes))).pixel(1, 1), [1.0, 0.2159, 0.0]);
    }
}

#[test]
fn a_model_may_have_bmp_and_tiff_textures() {
    let (folder, mut bmp) = (Folder::new(), std::io::Cursor::new(Vec::new()));
    image::RgbImage::from_pixel(2, 2, [255, 0, 0].into()).write_to(&mut bmp, image::ImageFormat::Bmp).unwrap();
    folder.write("a.obj", "mtllib a.mtl\nusemtl m\nv -2 -2 0\nv 2 -2 0\nv 0 2 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    for (name, bytes) in
        [("a.bmp", bmp.into_inner()), ("a.TIFF", tiff::<colortype::RGB8>(&[255, 0, 0, 255, 0, 0], &[]))]
    {
        folder.write("a.mtl", format!("newmtl m\nKd 1 1 1\nmap_Kd {name}\n"));
        folder.write(name, &bytes);
        let [red, green, _] = Shown::new(&folder, "a.obj", "").albedo(0.0, 0.0);
        assert!(red > 0.9 && green < 0.1, "{name}");
        folder.write(name, &bytes[..bytes.len() / 2]);
        Shown::new(&folder, "a.obj", "").warns("cut off or damaged");
    }
}

/// The chromaticities of red, green, blue and white.
fn exr(color: [f32; 3], [red, green, blue, white]: [[f32; 2]; 4], neutral: Option<[f32; 2]>) -> Vec<u8> {
    let (point, mut file) = (|[x, y]: [f32; 2]| Vec2(x, y), std::io::Cursor::new(Vec::new()));
    let mut image = exr::image::Image::from_channels((2, 2), SpecificChannels::rgb(|_| (color[0], color[1], color[2])));
    image.attributes.chromaticities =
        Some(Chromaticities { red: point(red), green: point(green), blue: point(blue), white: point(white) });
    image.layer_data.attributes.adopted_neutral = neutral.map(point);
    image.write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

const D65: [f32; 2] = [0.3127, 0.329];
const ACES_WHITE: [f32; 2] = [0.32168, 0.33767];
const AP0: [[f32; 2]; 4] = [[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077], ACES_WHITE];
const XYZ: [[f32; 2]; 4] = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0 / 3.0; 2]];

#[test]
fn other_primaries_and_whites_are_converted() {
    let red = [1.0, 0.0, 0.0];
    // The first columns of the published matrices from sRGB to each space.
    for (bytes, expected) in [
        (exr([0.4397, 0.0898, 0.0175], AP0, None), red),
        (exr([0.6131, 0.0702, 0.0206], [[0.713, 0.293], [0.165, 0.83], [0.128, 0.044], ACES_WHITE], None), red),
        (exr([0.6274, 0.0691, 0.0164], [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65], None), red),
        (exr([0.4124, 0.2126, 0.0193], XYZ, None), red),
        (exr([0.5; 3], AP0, None), [0.5; 3]),
        (exr([0.5; 3], XYZ, Some([1.0 / 3.0; 2])), [0.5; 3]),
        (exr([0.5, 0.2, 0.1], [[0.0; 2]; 4], None), [0.5, 0.2, 0.1]),
    ] {
        assert_color(cast(Material::emissive(texture("a.exr", &bytes))).pixel(0, 0), expected);
        let folder = Folder::with_scene(&SMALL_SCENE.replace("color = 0.5", "image = 'sky.exr'"));
        folder.write("sky.exr", bytes);
        assert_color(folder.render().pixel(0, 0), expected);
    }
}

#[test]
fn a_normal_map_is_no_colour_whatever_its_primaries() {
    let flat = texture("a.exr", &exr([0.5, 0.5, 1.0], AP0, None));
    assert_near(channel(&cast(Material::default().with_normal_map(flat, 1.0)), "normal.Z")[0], 1.0, 1e-4);
}
