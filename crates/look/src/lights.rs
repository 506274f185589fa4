//! A subject's own lights.

use glam::{Affine3A, Vec3};
use tsuya_scene::{Cone, Light};

/// The `lights` of a model that is placed by `transform`, where they light it as before, times `strength`.
pub fn placed_lights(lights: &[Light], transform: Affine3A, strength: f32) -> impl Iterator<Item = Light> {
    let growth = transform.matrix3.determinant().abs().powf(2.0 / 3.0);
    lights.iter().filter(move |_| strength > 0.0).map(move |light| match *light {
        Light::Ambient { intensity } => Light::Ambient { intensity: intensity * strength },
        Light::Directional { direction, intensity, angle } => Light::Directional {
            direction: transform.transform_vector3(direction),
            intensity: intensity * strength,
            angle,
        },
        Light::Point { position, intensity, cone } => Light::Point {
            position: transform.transform_point3(position),
            intensity: intensity * strength * growth,
            cone: cone.map(|cone| Cone { direction: transform.transform_vector3(cone.direction), ..cone }),
        },
    })
}

/// What `lights` are multiplied by to give about `wanted` of white to a subject of this `size` at `center`.
pub(crate) fn strength(lights: impl Iterator<Item = Light>, center: Vec3, size: f32, wanted: f32) -> f32 {
    let at_subject = |light: Light| match light {
        Light::Point { position, intensity, .. } => {
            intensity.max_element() / position.distance(center).max(0.25 * size).powi(2)
        }
        Light::Ambient { intensity } | Light::Directional { intensity, .. } => intensity.max_element(),
    };
    let total: f32 = lights.map(at_subject).sum();
    if total > 0.0 { (wanted / total).min(1e12) } else { 0.0 }
}
