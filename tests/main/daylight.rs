//! The sun and the sky of `[background] daylight`.

use crate::support::{Folder, assert_near, channel, mean};

const WHITE_GROUND: &str = "[[objects]]\ntype = 'plane'\npoint = [0, 0, 0]\nnormal = [0, 1, 0]
    material = { type = 'diffuse', color = 1 }";

/// The mean colour of a view that is `fov` degrees high.
fn seen(daylight: &str, toward: [f32; 3], fov: f32, objects: &str) -> [f32; 3] {
    let at = [toward[0], toward[1] + 1.0, toward[2]];
    let image = Folder::with_scene(&format!(
        "version = 1\ncamera = {{ from = [0, 1, 0], at = {at:?}, fov = {fov} }}
        image = {{ width = 16, height = 16 }}\nrender.samples = 64\nbackground.daylight = {{ {daylight} }}\n{objects}"
    ))
    .render();
    ["R", "G", "B"].map(|name| mean(channel(&image, name)))
}

#[test]
fn white_ground_has_a_radiance_of_one_by_default() {
    let [red, green, blue] = seen("", [0.0, -1.0, -1.0], 20.0, WHITE_GROUND);
    assert_near(0.2126 * red + 0.7152 * green + 0.0722 * blue, 1.0, 0.01);
}

#[test]
fn the_lower_half_looks_like_a_plane_of_its_albedo() {
    for keys in ["", ", sun = false", ", elevation = 8, turbidity = 6, intensity = [2, 1, 0.5]"] {
        let [map, plane] =
            ["", WHITE_GROUND].map(|own| seen(&format!("albedo = 1{keys}"), [0.0, -1.0, -1.0], 20.0, own));
        map.into_iter().zip(plane).for_each(|(map, plane)| assert_near(map / plane, 1.0, 0.02));
    }
}

#[test]
fn the_sun_and_its_glow_stand_at_the_azimuth() {
    let glow = |x| seen("azimuth = 90", [x, 1.0, 0.0], 10.0, "")[0];
    assert!(glow(1.0) > 3.0 * glow(-1.0));
    // A mirror shows the disk. It is 0.5358° wide, and so fills π/16 of a view that is twice as wide.
    let disk = |fov| seen("azimuth = 90", [1.0, -1.0, 0.0], fov, &WHITE_GROUND.replace("diffuse", "metal"))[0];
    assert_near(disk(2.0 * 0.5358) / disk(0.2), std::f32::consts::PI / 16.0, 0.01);
}
