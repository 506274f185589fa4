//! How the mouse moves a camera. Distances on the screen are shares of the window's height.

use std::f32::consts::PI;

use glam::{Quat, Vec2};
use tsuya_scene::Camera;

/// In radians: how near the view may come to straight up or down.
const POLE: f32 = 0.02;

/// About the point that it looks at.
pub fn orbit(camera: &Camera, drag: Vec2) -> Camera {
    let ([right, down, _], offset) = (camera.axes().map(|axis| axis.as_vec3()), camera.from - camera.at);
    // A camera that is level turns about the world's vertical, however its `up` leans.
    let up = if right.y.abs() < 1e-3 && down.y <= 1e-3 { glam::Vec3::Y } else { camera.up.normalize() };
    let (from_pole, mirror) = (offset.angle_between(up), if camera.mirrored { -1.0 } else { 1.0 });
    let tilt = (from_pole - drag.y * PI).clamp(POLE, PI - POLE) - from_pole;
    let turn = Quat::from_axis_angle(up, -drag.x * PI * mirror) * Quat::from_axis_angle(right * mirror, tilt);
    Camera { from: camera.at + turn * offset, up, ..camera.clone() }
}

/// The point that it looks at follows the mouse.
pub fn pan(camera: &Camera, drag: Vec2) -> Camera {
    let [right, down, _] = camera.axes().map(|axis| axis.as_vec3());
    let is_parallel = camera.projection == tsuya_scene::Projection::Orthographic;
    let span = camera.pixel_size(1).y as f32 * if is_parallel { 1.0 } else { camera.from.distance(camera.at) };
    let shift = (right * drag.x + down * drag.y) * -span;
    Camera { from: camera.from + shift, at: camera.at + shift, ..camera.clone() }
}

/// Moves in by some notches of the wheel. What was sharp stays so.
pub fn zoom(camera: &Camera, notches: f32) -> Camera {
    let (factor, offset) = (0.88_f32.powf(notches), camera.from - camera.at);
    if let Some(height) = camera.height {
        return Camera { height: Some(height * factor), ..camera.clone() };
    }
    let focus = camera.focus.map(|focus| (focus - offset.length() * (1.0 - factor)).max(0.01 * offset.length()));
    Camera { from: camera.at + offset * factor, focus, ..camera.clone() }
}

/// Opens or closes the lens by a step. Below a small size it is a pinhole.
pub fn stop(camera: &Camera, opens: bool) -> Camera {
    let least = camera.focus_distance() / 250.0;
    let aperture = if opens { (camera.aperture * 1.5).max(1.01 * least) } else { camera.aperture / 1.5 };
    Camera { aperture: if aperture < least { 0.0 } else { aperture }, ..camera.clone() }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn the_scene_follows_the_mouse() {
        let camera = Camera { fov: 90.0, ..Camera::look_at(Vec3::Z * 2.0, Vec3::ZERO) };
        assert!(orbit(&camera, Vec2::X * 0.5).from.abs_diff_eq(Vec3::NEG_X * 2.0, 1e-5));
        assert!(orbit(&camera, Vec2::Y * 9.0).from.abs_diff_eq(Vec3::new(0.0, 2.0, 2.0 * POLE), 1e-3));
        assert!(pan(&camera, Vec2::new(0.25, 0.5)).at.abs_diff_eq(Vec3::new(-1.0, 2.0, 0.0), 1e-5));
        assert!(zoom(&camera, 1.0).from.z < 2.0 && stop(&stop(&camera, true), false).aperture == 0.0);
    }
}
