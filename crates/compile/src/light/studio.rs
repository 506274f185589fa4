//! The studio that is built in: a neutral dome with three soft boxes, for a camera that looks along -z.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use tsuya_scene::{Color, Environment, Image, Texels};

use super::Sun;
use crate::View;

/// Raise this whenever the studio's light changes, so that whoever resumes an older checkpoint is warned.
pub const STUDIO_EDITION: u32 = 1;

const WIDTH: u32 = 256;

/// In degrees: to the right of the camera and above it, and half the width and height. Then the radiance.
const SOFT_BOXES: [([f32; 2], [f32; 2], f32); 3] =
    [([-58.0, 44.0], [18.0, 15.0], 7.8), ([70.0, 15.0], [12.0, 22.0], 0.8), ([150.0, 45.0], [28.0, 9.0], 2.5)];

fn toward(right: f32, up: f32) -> Vec3 {
    Vec3::new(right.sin() * up.cos(), up.sin(), right.cos() * up.cos())
}

fn smooth_step(x: f32) -> f32 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

pub(super) fn environment(intensity: Color, rotation: f32) -> Environment {
    static IMAGE: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(image()));
    Environment { intensity, rotation, ..Environment::new(IMAGE.clone()) }
}

fn image() -> Image {
    let boxes = SOFT_BOXES.map(|([right, up], halves, radiance)| {
        let (center, side) = (toward(right.to_radians(), up.to_radians()), toward((right + 90.0).to_radians(), 0.0));
        (center, [side, center.cross(side)], halves.map(|half| half.to_radians().sin()), radiance)
    });
    let texel = |index: u32| {
        let (u, v) =
            (((index % WIDTH) as f32 + 0.5) / WIDTH as f32, ((index / WIDTH) as f32 + 0.5) / (WIDTH / 2) as f32);
        let direction = toward(-u * TAU, (0.5 - v) * PI);
        // The dome is darkest just above the horizon, which gives metal and glass an edge to show.
        let dome = 0.14 + 0.1 * smooth_step(direction.y / 0.8) + 0.2 * smooth_step(-direction.y / 0.3);
        let glow = |&(center, axes, halves, radiance): &(Vec3, [Vec3; 2], [f32; 2], f32)| {
            let within = |axis: usize| smooth_step((halves[axis] - direction.dot(axes[axis]).abs()) / 0.08 + 0.5);
            if direction.dot(center) > 0.0 { radiance * within(0) * within(1) } else { 0.0 }
        };
        dome + boxes.iter().map(glow).sum::<f32>()
    };
    Image::new(WIDTH, WIDTH / 2, 1, Texels::Floats((0..WIDTH * WIDTH / 2).map(texel).collect()))
}

/// What the ray caster has in its place: ambient light, and two lights that go with the camera. Ambient light gets a
/// larger share where occlusion gives it some shape.
pub fn stand_ins(intensity: Color, view: &View, occluded: bool) -> (Color, [Sun; 2]) {
    let [ambient, key, fill] = if occluded { [0.6, 0.42, 0.06] } else { [0.22, 0.72, 0.18] };
    let sun = |right: f32, up: f32, share: f32| {
        let toward = (view.right * right - view.down * up - view.forward).normalize();
        Sun { toward, intensity: intensity * share, versine: 0.0 }
    };
    (intensity * ambient, [sun(-0.5, 0.75, key), sun(1.2, -0.1, fill)])
}
