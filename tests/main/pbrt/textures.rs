//! Mappings, solid textures, and relief.

use std::f32::consts::TAU;

use glam::Vec3;

use super::*;

/// `world` defines the texture `a`, which colours the `shape`.
fn painted_in(folder: &Folder, film: &str, world: &str, shape: &str) -> Image {
    let material = r#"Material "matte" "texture Kd" "a""#;
    picture(&load_in(folder, &format!("{ABOVE} {film} WorldBegin {world} Identity {material} {shape}")))
}

fn painted(film: &str, world: &str, shape: &str) -> Image {
    painted_in(&Folder::new(), film, world, shape)
}

fn albedo(image: &Image, x: f32, y: f32) -> [f32; 3] {
    ["albedo.R", "albedo.G", "albedo.B"].map(|name| at(image, name, x, y))
}

#[test]
fn each_mapping_has_pbrts_axes() {
    // The texture's frame has the point that is looked at here.
    let (own, lowered) = (Vec3::new(0.45, 0.65, 0.5), "Translate 0 0 -0.5");
    let (around, plane) =
        (own.y.atan2(own.x) / TAU, r#""planar" "vector v1" [0 0.5 0] "vector v2" [1 0 0.5] "float udelta" 0.1"#);
    for (film, mapping, [s, t]) in [
        (V4, r#""spherical""#, [own.normalize().z.acos() / PI, around]),
        (V4, r#""cylindrical""#, [0.5 + around, 0.5]),
        (V3, r#""cylindrical""#, [0.5 + around, own.normalize().z]),
        (V4, plane, [0.425, 0.7]),
        (V3, plane, [0.425, 0.45]),
    ] {
        let image =
            painted(film, &format!(r#"{lowered} Texture "a" "spectrum" "uv" "string mapping" {mapping}"#), SQUARE);
        assert_color(albedo(&image, 0.45, 0.65), [s, t, 0.0], 0.005);
    }
}

#[test]
fn solid_textures_have_pbrts_values_in_each_versions_frame() {
    // Close to the origin, Perlin's noise is x + z. The mix is 0.5 and ten times its amount.
    let amplified = |kind: &str| {
        format!(
            r#"Texture "n" "float" {kind} Texture "a" "spectrum" "mix"
                "rgb tex1" [0.5 0.5 0.5] "rgb tex2" [10.5 10.5 10.5] "texture amount" "n""#
        )
    };
    let (fbm, wrinkled) = (r#""fbm" "integer octaves" 2"#, r#""wrinkled" "integer octaves" 2 "float roughness" 0.25"#);
    for (film, before, kind, value) in [
        (V4, "Scale 100 100 100", fbm, -0.0085 * 1.995),
        (V3, "Scale 0.01 0.01 0.01", fbm, -0.0085 * 1.995),
        (V4, "Scale 100 100 100", wrinkled, 0.0085 * 1.4975 + 0.2 * 0.0625),
    ] {
        let image = painted(film, &format!("{before} {}", amplified(kind)), SQUARE);
        assert_near(at(&image, "albedo.G", -0.85, 0.05), 0.5 + 10.0 * value, 0.005);
    }
    let cubes = r#"Translate 0 0 -0.5 Texture "a" "spectrum" "checkerboard" "integer dimension" 3
        "rgb tex1" [2 0 0] "rgb tex2" [0 0 1]"#;
    let image = painted(V4, cubes, SQUARE);
    assert_eq!([albedo(&image, 0.5, 0.5), albedo(&image, -0.5, 0.5)], [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    // Where the sine is 5/6, it is half way along the last curve.
    let y = (5.0_f32 / 6.0).asin();
    let marble = format!(
        r#"Translate 0 {} 0 Texture "a" "spectrum" "marble" "float variation" 0 "float scale" 0.01"#,
        -100.0 * y
    );
    assert_color(albedo(&painted(V4, &marble, SQUARE), 0.05, 0.05), [0.65625, 0.65625, 0.748], 0.005);
}

#[test]
fn a_cell_has_a_dot_where_the_noise_is_positive() {
    // Each pixel lies well within one cell's dot, if it has one.
    let dots =
        r#"Texture "a" "spectrum" "dots" "float uscale" 4 "float vscale" 4 "float udelta" -0.5 "float vdelta" -0.5"#;
    let dots = painted(V4, dots, SQUARE);
    let noise = r#"Translate -1 -1 -0.25 Scale 0.5 0.5 0.5 Texture "n" "float" "fbm" "integer octaves" 1
        Texture "a" "spectrum" "mix" "float tex1" 0.5 "float tex2" 0.9 "texture amount" "n""#;
    let (noise, mut seen) = (painted(V4, noise, SQUARE), [false; 2]);
    for [x, y] in (0..16).map(|cell| [cell % 4, cell / 4].map(|index| index as f32 / 2.0 - 0.75)) {
        let value = at(&noise, "albedo.G", x, y) - 0.5;
        if value.abs() > 0.03 {
            // `outside` is the colour of the dots.
            assert_near(at(&dots, "albedo.G", x, y), f32::from(value < 0.0), 1e-6);
            seen[usize::from(value < 0.0)] = true;
        }
    }
    assert_eq!(seen, [true; 2]);
}

#[test]
fn a_direction_mix_goes_by_the_normal() {
    let mix = r#"Rotate -90 0 0 1 Texture "a" "spectrum" "directionmix" "rgb tex1" [1 0 0] "rgb tex2" [0 1 0]"#;
    let image = painted(V4, mix, r#"Rotate 40 1 1 0 Shape "sphere""#);
    assert_color(albedo(&image, -0.65, 0.25), [0.65, 0.35, 0.0], 0.02);
}

#[test]
fn an_image_may_have_black_around_it() {
    let folder = Folder::new();
    folder.write("a.png", png_file(&[[255; 3]]));
    let image = r#"Texture "a" "spectrum" "imagemap" "string filename" "a.png" "string wrap" "black"
        "string filter" "point" "float uscale" 2"#;
    let image = painted_in(&folder, V4, image, SQUARE);
    assert_eq!([-0.95, -0.05, 0.05].map(|x| at(&image, "albedo.G", x, 0.5)), [1.0, 1.0, 0.0]);
}

#[test]
fn bumps_tilt_in_the_frame_that_pbrt_gives_a_mesh() {
    let folder = Folder::new();
    // The height is u / 4 + v / 2.
    let texels = (0..16 * 16).flat_map(|at| ((at % 16 + at / 16 * 2) as f32 / 64.0).to_le_bytes());
    folder.write("h.pfm", b"Pf\n16 16\n-1.0\n".iter().copied().chain(texels).collect::<Vec<_>>());
    let (smooth, map) =
        (format!(r#"{SQUARE} "normal N" [0 0 1 0 0 1 0 0 1 0 0 1]"#), r#""imagemap" "string filename" "h.pfm""#);
    let flipped = smooth.replace("[0 0 1 0 1 1 0 1]", "[0 1 1 1 1 0 0 0]");
    for (film, texture, shape, [x, y]) in [
        (V3, map, SQUARE.to_owned(), [-0.125, -0.25]),
        (V3, map, smooth.clone(), [0.25, 0.5]),
        (V3, map, format!(r#"{smooth} "vector S" [0 1 0 0 1 0 0 1 0 0 1 0]"#), [-0.5, 0.25]),
        (V3, &format!(r#"{map} "float uscale" -0.5"#), flipped.clone(), [-0.125, 0.5]),
        (V4, map, format!("Scale 1 4 1 {SQUARE}"), [-0.125, -0.0625]),
        (V4, map, format!("Scale 1 4 1 {smooth}"), [-0.125, -0.25]),
        (V4, map, flipped, [-0.125, -0.25]),
        (V4, map, format!("Scale -1 1 1 {smooth}"), [0.125, 0.25]),
    ] {
        let world = format!(r#"Texture "h" "float" {texture} Material "matte" "texture bumpmap" "h" {shape}"#);
        let scene = load_in(&folder, &format!("{ABOVE} {film} WorldBegin {world}"));
        let image = render(&scene, &scene.settings().clone().with_pass(Pass::Normal));
        println!("{world}");
        let normal = ["normal.X", "normal.Y", "normal.Z"].map(|name| at(&image, name, 0.05, 0.25));
        assert_color(normal, Vec3::new(x, y, 1.0).normalize().into(), 0.003);
    }
}
