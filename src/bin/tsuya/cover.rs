//! Lays out the random field of spheres on the cover of *Ray Tracing in One Weekend*.

use fastrand::Rng;

const HEAD: &str = r#"# The cover of "Ray Tracing in One Weekend": everything so far, 480 times over.
#
# For another layout: tsuya new cover --seed 7

version = 1

objects = [
  # The ground, and the three large spheres.
  { type = "sphere", center = [0, -1000, 0], radius = 1000, material = { type = "diffuse", color = 0.5 } },
  { type = "sphere", center = [0, 1, 0], radius = 1, material = "glass" },
  { type = "sphere", center = [-4, 1, 0], radius = 1, material = { type = "diffuse", color = [0.4, 0.2, 0.1] } },
  { type = "sphere", center = [4, 1, 0], radius = 1, material = { type = "metal", color = [0.7, 0.6, 0.5] } },
  # A small sphere somewhere in each square of a grid: 80% matte, 15% metal and 5% glass.
"#;

const TAIL: &str = r#"]

[materials.glass]
type = "glass"
ior = 1.5
fresnel = "schlick"

[image]
width = 1200
height = 675
transfer = "gamma2"

[render]
samples = 64
max_depth = 50

[camera]
from = [13, 2, 3]
at = [0, 0, 0]
fov = 20
aperture = 0.1
focus = 10

[background]
gradient = { bottom = [1.0, 1.0, 1.0], top = [0.5, 0.7, 1.0] }
"#;

pub fn scene_file(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = HEAD.to_owned();
    for (column, row) in (-11..11).flat_map(|column| (-11..11).map(move |row| (column, row))) {
        let (x, z) = (f64::from(column) + 0.9 * random.f64(), f64::from(row) + 0.9 * random.f64());
        if [-4.0, 0.0, 4.0].iter().all(|large| (x - large).hypot(z) > 0.9) {
            let material = material(&mut random);
            text += &format!(
                "  {{ type = \"sphere\", center = [{x:.2}, 0.2, {z:.2}], radius = 0.2, material = {material} }},\n"
            );
        }
    }
    text + TAIL
}

fn material(random: &mut Rng) -> String {
    let color = |channels: [f64; 3]| format!("color = {channels:.2?}");
    match random.f64() {
        ..0.8 => format!("{{ type = \"diffuse\", {} }}", color([(); 3].map(|()| random.f64() * random.f64()))),
        ..0.95 => {
            let color = color([(); 3].map(|()| 0.5 + 0.5 * random.f64()));
            format!("{{ type = \"metal\", {color}, fuzz = {:.2} }}", 0.5 * random.f64())
        }
        _ => "\"glass\"".to_owned(),
    }
}
