//! How the mouse moves a camera. Distances on the screen are shares of the window's height.

use glam::Vec2;
use tsuya::Camera;

/// About the point that it looks at, by half a turn for the window's height.
pub fn orbit(camera: &Camera, drag: Vec2) -> Camera {
    camera.clone().orbited(-180.0 * drag.x, 180.0 * drag.y)
}

/// The point that it looks at follows the mouse.
pub fn pan(camera: &Camera, drag: Vec2) -> Camera {
    camera.clone().panned(-drag.x, -drag.y)
}

/// Moves in by some notches of the wheel.
pub fn zoom(camera: &Camera, notches: f32) -> Camera {
    camera.clone().zoomed(0.88_f32.powf(-notches))
}

/// Opens or closes the lens by a step. Below a small size it is a pinhole.
pub fn stop(camera: &Camera, opens: bool) -> Camera {
    let least = camera.focus() / 250.0;
    let aperture = if opens { (camera.aperture() * 1.5).max(1.01 * least) } else { camera.aperture() / 1.5 };
    camera.clone().with_aperture(if aperture < least { 0.0 } else { aperture })
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn the_scene_follows_the_mouse() {
        let camera = Camera::look_at([0.0, 0.0, 2.0], [0.0; 3]).with_fov(90.0);
        let eye = |camera: Camera| Vec3::from(camera.position());
        assert!(eye(orbit(&camera, Vec2::X * 0.5)).abs_diff_eq(Vec3::NEG_X * 2.0, 1e-5));
        assert!(eye(orbit(&camera, Vec2::Y * 9.0)).abs_diff_eq(Vec3::new(0.0, 2.0, 0.04), 1e-3));
        assert!(eye(pan(&camera, Vec2::new(0.25, 0.5))).abs_diff_eq(Vec3::new(-1.0, 2.0, 2.0), 1e-5));
        assert!(eye(zoom(&camera, 1.0)).z < 2.0 && stop(&stop(&camera, true), false).aperture() == 0.0);
    }
}
