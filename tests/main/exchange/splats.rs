//! Splats in a scene.

use glam::{Quat, Vec3};
use tsuya::{Pass, Settings};

use super::splat_files::{Splat, ply};
use super::*;

/// A sheet that faces z.
fn sheet(center: [f32; 3], opacity: f32, color: [f32; 3]) -> Splat {
    let scale = Vec3::new(0.5, 0.5, 0.01);
    Splat {
        center: center.into(),
        scale,
        rotation: Quat::IDENTITY,
        opacity,
        color: color.into(),
        harmonics: [Vec3::ZERO; 15],
    }
}

const SPLATS: &str = "[[objects]]\ntype = 'model'\nfile = 'a.ply'\n";

#[test]
fn the_default_look_keeps_their_colours_and_stands_them_up() {
    let folder = with(
        "a.ply",
        ply(&[
            [sheet([0.0, -2.0, 0.0], 0.999, [1.0, 0.2, 0.2]); 3],
            [sheet([0.0, 2.0, 0.0], 0.999, [0.2, 0.8, 0.2]); 3],
        ]
        .concat()),
    );
    assert_eq!(folder.json("render a.ply --view front --orthographic --size 64")["samples"], 1);
    let picture = image::load_from_memory(&folder.read("a.png")).unwrap().into_rgb8();
    assert_eq!([13, 50].map(|row| picture[(32, row)].0), [[255, 51, 51], [51, 204, 51]]);
    assert_eq!(folder.json("check a.ply")["problems"], serde_json::json!([]));
    assert_eq!(folder.json("check a.ply --radius 0.5")["primitives"]["spheres"], 6);
    let explained =
        String::from_utf8(folder.run("explain a.ply 32 13 --view front --orthographic --size 64", 0).stdout).unwrap();
    assert!(explained.contains("Gaussian splats"), "{explained}");
    folder.fails("render a.ply --device gpu", 1, &["--device cpu"]);
}

#[test]
fn depth_and_id_are_where_their_alpha_passes_a_half() {
    let folder = with(
        "a.ply",
        ply(&[
            sheet([0.0, 0.0, 2.0], 0.4, RED),
            sheet([0.0, 0.0, 1.0], 0.4, GREEN),
            sheet([0.0, 0.0, -1.0], 0.9, BLUE),
        ]),
    );
    let shown = Shown::new(&folder, "a.ply", "[[objects]]\ntype = 'plane'\npoint = [0, 0, 0]\nnormal = [0, 0, 1]");
    assert_eq!([0.0, 1.0].map(|x| [shown.at("Z", x, 0.0), shown.at("id", x, 0.0)]), [[4.0, 1.0], [5.0, 2.0]]);
}

#[test]
fn they_cast_shadows_by_their_alpha_under_both_methods() {
    for method in ["path", "phong"] {
        let sun = "lights = [{ type = 'directional', direction = [-1, 0, -1], intensity = 1 }]";
        let floor = "[[objects]]\ntype = 'plane'\npoint = [0, 0, 0]\nnormal = [0, 0, 1]\nmaterial = { type = 'diffuse', color = 1 }";
        let folder = speck(
            [0.0; 2],
            &format!(
                "render = {{ method = '{method}', samples = 1 }}\nimage = {{ width = 8, height = 8 }}\n{sun}\n{SPLATS}{floor}"
            ),
        );
        folder.write("a.ply", ply(&[sheet([3.0, 0.0, 3.0], 0.5, [0.0; 3]), sheet([4.0, 0.0, 4.0], 0.4, [0.0; 3])]));
        assert_near(center(&folder.render())[0], 0.3 * 0.5_f32.sqrt(), 1e-3);
    }
}

#[test]
fn a_mirror_shows_them_and_so_does_a_pane() {
    let wall = "[[objects]]\ntype = 'plane'\npoint = [0, 0, 0]\nnormal = [0, 0, 1]\nmaterial =";
    for (z, material, share) in
        [(8.0, "{ type = 'metal', color = 1 }", 0.6), (-2.0, "{ type = 'diffuse', alpha = 0.5 }", 0.3)]
    {
        let folder = speck([0.0; 2], &format!("background = {{ transparent = true }}\n{SPLATS}{wall} {material}"));
        folder.write("a.ply", ply(&[sheet([0.0, 0.0, z], 0.6, RED)]));
        assert_color(mean_color(&folder, 64), [share, 0.0, 0.0], 0.015);
    }
}

#[test]
fn every_camera_sees_them_where_it_sees_a_ball_and_the_waves_change_no_bit() {
    for keys in [
        "",
        "projection = 'orthographic', height = 8",
        "projection = 'fisheye', fov = 170",
        "projection = 'equirectangular'",
        "aperture = 0.5, focus = 2",
    ] {
        let camera = format!(
            "version = 1\ncamera = {{ from = [0, 0, 4], at = [0, 0, 0], {} }}\n",
            if keys.is_empty() { "fov = 70" } else { keys }
        );
        let [own, ball] = [SPLATS, "[[objects]]\ntype = 'sphere'\ncenter = [0.9, 0.5, 0]\nradius = 0.586"]
            .map(|object| Folder::with_scene(&format!("{camera}{object}")));
        own.write("a.ply", ply(&[Splat { scale: Vec3::splat(0.5), ..sheet([0.9, 0.5, 0.0], 0.99, RED) }]));
        let settings: Settings = sized(96, 96, 5).with_pass(Pass::Id);
        let [image, wanted] = [&own, &ball].map(|folder| render(&folder.load(), &settings));
        let [sides, wanted] = [&image, &wanted].map(|own| extent(channel(own, "id"), 96));
        assert!(
            sides.iter().zip(wanted).all(|(own, wanted)| own.abs_diff(wanted) <= 1),
            "{keys}: {sides:?} is not {wanted:?}"
        );
        assert!(image.pixel((sides[0] + sides[1]) as u32 / 2, (sides[2] + sides[3]) as u32 / 2)[0] > 0.3, "{keys}");
        own.run("render scene.toml --size 40 --samples 3 --checkpoint a.ckpt -o a.exr", 0);
        own.run("render scene.toml --size 40 --samples 8 --checkpoint a.ckpt -o a.exr", 0);
        own.run("render scene.toml --size 40 --samples 8 -o b.exr", 0);
        assert!(read_exr(own.path("a.exr")) == read_exr(own.path("b.exr")), "{keys}");
    }
}
